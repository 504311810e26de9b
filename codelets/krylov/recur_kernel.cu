// The CUDA kernels of recur and total. One thread runs a method's scalar recurrences, so that an
// iteration on a GPU never waits for the host.
#include "codelets/common/scalar.cuh"
#include "codelets/krylov/bicgstab_scalars.h"
#include "codelets/krylov/cg_scalars.h"
#include "codelets/krylov/gmres_scalars.h"
#include "codelets/krylov/minres_scalars.h"

using namespace ss;

namespace {

template <typename Kernel>
starsolve_status launch(Kernel kernel, const void *arguments, void *const *buffers,
                        ss_device_worker *worker) {
  const auto &task = *static_cast<const ss_recur_arguments *>(arguments);
  kernel<<<1, 1, 0, ss_device_stream(worker)>>>(
      task, static_cast<ss_krylov_state *>(buffers[0]), static_cast<const ss_number *>(buffers[1]),
      static_cast<ss_number *>(task.restart ? buffers[2] : nullptr));
  return STARSOLVE_SUCCESS;
}

struct Blocks {
  ss_number *sums[16];
};

__global__ void total(ss_total_arguments task, const __grid_constant__ Blocks of) {
  for (int32_t k = threadIdx.x; k < task.count; k += blockDim.x)
    for (int32_t block = 1; block < task.blocks; block++)
      of.sums[0][k] = ss_plus(of.sums[0][k], of.sums[block][k]);
}

} // namespace

// Defines NAME_cuda, which runs the function NAME on the GPU.
#define ON_GPU(name)                                                                               \
  static __global__ void name##_kernel(ss_recur_arguments task, ss_krylov_state *state,            \
                                       const ss_number *sums, ss_number *table) {                  \
    if (ss_recurrence_is_due(task, state))                                                         \
      name(task, state, sums, table);                                                              \
  }                                                                                                \
  SS_CUDA_IMPLEMENTATION(name##_cuda) {                                                            \
    return launch(name##_kernel, arguments, buffers, worker);                                      \
  }

ON_GPU(ss_bicgstab_recur)
ON_GPU(ss_cg_recur)
ON_GPU(ss_gmres_recur)
ON_GPU(ss_minres_recur)

SS_CUDA_IMPLEMENTATION(ss_total_cuda) {
  const auto &task = *static_cast<const ss_total_arguments *>(arguments);
  Blocks of = {};
  for (int32_t block = 0; block < task.blocks; block++)
    of.sums[block] = static_cast<ss_number *>(buffers[block]);
  total<<<1, warp_size, 0, ss_device_stream(worker)>>>(task, of);
  return STARSOLVE_SUCCESS;
}
