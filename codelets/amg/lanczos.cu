// The sums of a step of Lanczos's method, on a GPU.
#include "codelets/amg/arguments.h"
#include "codelets/common/launch.cuh"
#include "codelets/common/reduce.cuh"
#include "codelets/precond/arguments.h"

#include <algorithm>

using namespace ss;

namespace {

constexpr int32_t threads = 256, most_blocks = 1024;

template <typename T>
__global__ void lanczos(ss_lanczos_arguments task, double *table, T *z, const T *product,
                        const T *v, T *w, const T *scale, ss_device_scratch *scratch) {
  const ss_lanczos_factors by = ss_lanczos_factors_of(table, task.slot);
  double sums[1] = {0};
  for (int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x; i < task.rows;
       i += int64_t{gridDim.x} * threads) {
    if (task.slot % 2) {
      sums[0] += re(conj(convert<Wide<T>>(z[i])) * convert<Wide<T>>(product[i]));
      continue;
    }
    const double size = scale ? re(scale[i]) : 1;
    Wide<T> value = task.slot == 0 ? convert<Wide<T>>(ss_seed_at(task.first_row + i) / sqrt(size))
                                   : convert<Wide<T>>(product[i]) * by.product -
                                         convert<Wide<T>>(v[i]) * by.current;
    if (task.slot > 2)
      value = value - convert<Wide<T>>(w[i]) * by.previous;
    w[i] = convert<T>(value);
    z[i] = convert<T>(value * size);
    sums[0] += re(conj(value) * (value * size));
  }
  if (grid_sum(sums, scratch))
    table[task.slot] = sums[0];
}

} // namespace

// Without rows one block still runs, to write a sum of zero.
SS_CUDA_IMPLEMENTATION(ss_amg_lanczos_cuda) {
  const auto &task = *static_cast<const ss_lanczos_arguments *>(arguments);
  const int32_t blocks = std::clamp(blocks_of(task.rows, threads), 1, most_blocks);
  return dispatch(task.scalar, [&](auto zero) {
    return launch_kernel(lanczos<decltype(zero)>, blocks, threads, worker, task, buffers[0],
                         buffers[1], buffers[2], buffers[3], buffers[4],
                         buffer_if(task.scaled, buffers, 5), ss_device_get_scratch(worker));
  });
}
