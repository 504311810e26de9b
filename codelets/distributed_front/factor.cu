// The CUDA kernels that factor a distributed front: the extend-add of subblocks, and the
// triangular solve for a slice.
#include "codelets/common/scalar.cuh"
#include "codelets/distributed_front/arguments.h"

using namespace ss;

namespace {

constexpr int32_t threads = 128;

// A thread block owns one column of the target and takes the subblocks in order, so it needs no
// atomics.
template <typename T>
__global__ void __launch_bounds__(threads)
    add_block(ss_add_block_arguments task, const ss_subblock *subblocks, const ss_row_map *row_maps,
              const int32_t *maps, const T *source, T *target) {
  const int32_t column = task.target.origin + static_cast<int32_t>(blockIdx.x);
  for (int32_t p = task.subblock_begin; p < task.subblock_end; p++) {
    const ss_subblock subblock = subblocks[p];
    const int32_t j = subblock.map < 0
                          ? column - subblock.target_column
                          : ss_map_lower_bound(maps + subblock.map, subblock.columns, column);
    if (j < 0 || j >= subblock.columns || (subblock.map >= 0 && maps[subblock.map + j] != column))
      continue;
    const int64_t from = ss_add_block_from(&task, &subblock, j),
                  to = ss_add_block_to(&task, &subblock, maps, j);
    for (int32_t i = static_cast<int32_t>(threadIdx.x); i < subblock.rows; i += threads) {
      const ss_row_map row_map = row_maps[subblock.row_maps + i];
      const bool exists = row_map.row >= subblock.first_column + j;
      const T value =
          exists ? source[from + (task.mode == SS_ADD_BLOCK_UNPACK ? i : row_map.from)] : T{};
      if (task.mode == SS_ADD_BLOCK_PACK)
        target[to + i] = value;
      else if (exists)
        target[to + row_map.to] = target[to + row_map.to] + value;
    }
    __syncthreads();
  }
}

// NaN gives infinity. Numbers that are not negative have the order of their bits.
template <typename T>
__device__ __forceinline__ void record_largest(T value, float *largest) {
  const auto real = static_cast<float>(fabs(re(value)));
  const auto imaginary = static_cast<float>(fabs(im(value)));
  int32_t bits = __float_as_int(isnan(real + imaginary) ? INFINITY : fmaxf(real, imaginary));
  for (int32_t distance = 1; distance < warp_size; distance *= 2)
    bits = max(bits, __shfl_xor_sync(all_lanes, bits, distance));
  if (threadIdx.x % warp_size == 0)
    atomicMax(reinterpret_cast<int32_t *>(largest), bits);
}

// The columns under one tile, a row for each thread: by substitution for Cholesky, and otherwise
// as a product with the stored inverse.
template <typename T>
__global__ void __launch_bounds__(threads)
    divide(ss_form form, int32_t side, const T *diagonal, int64_t order, int32_t count, T *slice,
           int64_t rows, ss_pivot_record *records) {
  __shared__ T tile[SS_STEP][SS_STEP + 1];
  for (int32_t e = static_cast<int32_t>(threadIdx.x); e < SS_STEP * SS_STEP; e += threads) {
    const int32_t i = e % SS_STEP, k = e / SS_STEP;
    const bool exists = i < count && k < count && (form != SS_CHOLESKY || k <= i);
    const T value = exists ? diagonal[i + k * order] : T{};
    tile[i][k] = form == SS_LDLT ? value : conj(value);
  }
  __syncthreads();
  const int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x;
  T row[SS_STEP];
#pragma unroll
  for (int32_t k = 0; k < SS_STEP; k++)
    row[k] = i < rows && k < count ? slice[i + k * rows] : T{};
#pragma unroll 1
  for (int32_t j = 0; j < count; j++) {
    T sum{}, own{};
#pragma unroll
    for (int32_t k = 0; k < SS_STEP; k++) {
      own = k == j ? row[k] : own;
      if (form != SS_CHOLESKY || k < j)
        sum = sum + row[k] * tile[j][k];
    }
    if (form == SS_CHOLESKY) {
      sum = (own - sum) * (1 / re(tile[j][j]));
#pragma unroll
      for (int32_t k = 0; k < SS_STEP; k++)
        row[k] = k == j ? sum : row[k];
    } else {
      sum = sum * static_cast<Real<T>>(records[j].sign);
      record_largest(sum, &records[j].largest[side]);
    }
    if (i < rows)
      slice[i + j * rows] = sum;
  }
}

// Writes the spare rows' entries for the delayed pivots of the tile from column `origin`.
template <typename T>
__global__ void couple(ss_trsm_arguments task, const ss_pivot_record *records, int32_t origin,
                       T *slice) {
  const int32_t j = origin + static_cast<int32_t>(threadIdx.x);
  const int32_t row =
      j < task.columns && records[j].is_delayed ? ss_trsm_spare_row(&task, records, j) : -1;
  if (row >= 0)
    slice[row + int64_t{j} * task.rows] =
        make<T>(static_cast<Real<T>>(ss_delay_coupling(&records[j])));
}

template <typename T>
starsolve_status launch_trsm(const ss_trsm_arguments &task, void *const *buffers,
                             ss_device_worker *worker) {
  const int32_t sides = ss_form_sides(task.common.form);
  const int64_t rows = task.rows, order = task.columns;
  cudaStream_t stream = ss_device_stream(worker);
  auto *records = reinterpret_cast<ss_pivot_record *>(static_cast<T *>(buffers[sides]) +
                                                      ss_records_start(rows * order));
  if (task.common.form != SS_CHOLESKY)
    SS_CHECK(ss_device_check(
        cudaMemcpyAsync(records, static_cast<T *>(buffers[0]) + ss_records_start(order * order),
                        order * sizeof *records, cudaMemcpyDeviceToDevice, stream)));
  for (int32_t side = 0; side < sides; side++) {
    T *diagonal = static_cast<T *>(buffers[sides - 1 - side]);
    T *slice = static_cast<T *>(buffers[sides + side]);
    void *const operands[] = {slice, slice, diagonal};
    for (int32_t j = 0; j < order; j += SS_STEP) {
      divide<<<blocks_of(rows, threads), threads, 0, stream>>>(
          task.common.form, side, diagonal + j * (order + 1), order, min(SS_STEP, task.columns - j),
          slice + j * rows, rows, records + j);
      if (task.first_spare > 0)
        couple<<<1, SS_STEP, 0, stream>>>(task, records, j, slice);
      const ss_update_arguments trail = ss_trsm_trail(&task, j / SS_STEP);
      if (trail.columns > 0)
        SS_CHECK(ss_update_cuda(&trail, operands, worker));
    }
  }
  return STARSOLVE_SUCCESS;
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_add_block_cuda) {
  const auto &task = *static_cast<const ss_add_block_arguments *>(arguments);
  cudaStream_t stream = ss_device_stream(worker);
  if (task.overwrite && task.mode != SS_ADD_BLOCK_PACK)
    SS_CHECK(ss_device_check(
        cudaMemsetAsync(buffers[SS_ADD_BLOCK_TARGET], 0,
                        ss_extent_size(task.target) * ss_scalar_size(task.scalar), stream)));
  dispatch(task.scalar, [&](auto zero) {
    using T = decltype(zero);
    add_block<<<task.target.columns, threads, 0, stream>>>(
        task, static_cast<const ss_subblock *>(buffers[SS_ADD_BLOCK_SUBBLOCKS]),
        static_cast<const ss_row_map *>(buffers[SS_ADD_BLOCK_ROW_MAPS]),
        static_cast<const int32_t *>(buffers[SS_ADD_BLOCK_MAPS]),
        static_cast<const T *>(buffers[SS_ADD_BLOCK_SOURCE]),
        static_cast<T *>(buffers[SS_ADD_BLOCK_TARGET]));
  });
  return STARSOLVE_SUCCESS;
}

SS_CUDA_IMPLEMENTATION(ss_trsm_cuda) {
  const auto &task = *static_cast<const ss_trsm_arguments *>(arguments);
  return dispatch(task.common.scalar,
                  [&](auto zero) { return launch_trsm<decltype(zero)>(task, buffers, worker); });
}
