// The CUDA kernels of arrange, inspect, diagonal, scale, sums and residual.
#include "codelets/common/launch.cuh"
#include "codelets/common/reduce.cuh"
#include "codelets/common/residual.cuh"
#include "codelets/dense/arguments.h"

using namespace ss;

namespace {

// A kernel that sums along rows gives a thread block 32 of them, and each warp a slice of columns.
constexpr int32_t threads = 256, side = 16, slices = 16, group = 4;

template <typename T>
__device__ T mirrored(ss_mirror mirror, T value) {
  return mirror == SS_MIRROR_CONJUGATE ? conj(value) : mirror == SS_MIRROR_NEGATE ? -value : value;
}

template <typename T>
__global__ void arrange(ss_arrange_arguments task, T *a, const T *source) {
  const int64_t rows = task.shape.rows, down = blocks_of(rows, side);
  const int64_t i = blockIdx.x % down * side + threadIdx.x;
  const int64_t j = blockIdx.x / down * side + threadIdx.y;
  if (i >= rows || j >= task.shape.columns || (task.in_place && i < j))
    return;
  T &below = a[i + j * rows];
  if (!task.in_place) {
    below = source[i * task.shape.columns + j];
  } else if (i > j) {
    T &above = a[j + i * rows];
    const T lower = task.by_rows ? above : below, upper = task.by_rows ? below : above;
    below = task.from_upper ? mirrored(task.mirror, upper) : lower;
    above = task.from_lower ? mirrored(task.mirror, lower) : upper;
  } else if (task.mirror == SS_MIRROR_NEGATE) {
    below = T{};
  }
}

// The sum over a row's slices, in the first warp.
template <typename T>
__device__ T sum_slices(T value) {
  __shared__ T of_slices[slices][warp_size];
  __syncthreads();
  of_slices[threadIdx.y][threadIdx.x] = value;
  __syncthreads();
  for (int32_t slice = 1; slice < slices && threadIdx.y == 0; slice++)
    value = value + of_slices[slice][threadIdx.x];
  return value;
}

template <typename T>
__device__ bool is_hermitian_at(const T *a, int64_t n, int64_t i, int64_t j, double tolerance) {
  const T value = a[i + j * n], mirror = conj(a[j + i * n]);
  if (re(value) == re(mirror) && im(value) == im(mirror))
    return true;
  const double diagonal = fmin(magnitude(a[i + i * n]), magnitude(a[j + j * n]));
  return magnitude(value - mirror) <=
         tolerance * fmax(diagonal, fmax(magnitude(value), magnitude(mirror)));
}

template <typename T>
__global__ void __launch_bounds__(warp_size *slices)
    inspect(ss_dense_inspect_arguments task, const T *a, ss_dense_inspection *found, double *sums) {
  const int64_t n = task.shape.rows, i = int64_t{blockIdx.x} * warp_size + threadIdx.x;
  double sum = 0;
  uint64_t not_finite = 0, not_hermitian = 0;
  for (int64_t j = threadIdx.y; i < n && j < task.shape.columns; j += slices) {
    const double size = magnitude(a[i + j * n]);
    sum += size;
    if (!not_finite && !isfinite(size))
      not_finite = ss_dense_fault(task.shape, i, j);
    if (task.compares && j >= i && !not_hermitian && !is_hermitian_at(a, n, i, j, task.tolerance))
      not_hermitian = ss_dense_fault(task.shape, i, j);
  }
  raise_to(&found->not_finite, not_finite);
  raise_to(&found->not_hermitian, not_hermitian);
  sum = sum_slices(sum);
  if (threadIdx.y == 0)
    raise_to(&found->norm, bits_of(sum));
  if (threadIdx.y == 0 && i < n && sums)
    sums[i] = sum;
}

template <typename T>
__global__ void diagonal(ss_dense_diagonal_arguments task, const T *a, T *target) {
  const int64_t place = int64_t{blockIdx.x} * threads + threadIdx.x;
  const int64_t i = place / task.size, j = i - i % task.size + place % task.size;
  if (i < task.shape.rows)
    target[place] = j < task.shape.columns ? a[i + j * task.shape.rows] : T{};
}

// This and the next have a thread block for each column.
template <typename T>
__global__ void scale(ss_dense_scale_arguments task, T *a, const T *left, const T *right) {
  using W = Wide<T>;
  const W factor = make<W>(task.factor.real, task.factor.imaginary);
  const W own = right ? factor * convert<W>(right[blockIdx.x]) : factor;
  T *column = a + int64_t{blockIdx.x} * task.shape.rows;
  for (int64_t i = threadIdx.x; i < task.shape.rows; i += threads)
    column[i] = convert<T>(convert<W>(column[i]) * (left ? own * convert<W>(left[i]) : own));
}

template <typename T>
__global__ void sum_columns(ss_dense_sums_arguments task, const T *a, double *sums) {
  double sizes = 0, squares = 0;
  for (int64_t i = threadIdx.x; i < task.shape.rows; i += threads) {
    const double size = magnitude(a[i + int64_t{blockIdx.x} * task.shape.rows]);
    sizes += size;
    squares += (size / task.unit) * (size / task.unit);
  }
  sizes = block_sum(sizes);
  squares = block_sum(squares);
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = sizes;
    sums[gridDim.x + blockIdx.x] = squares;
  }
}

// A thread block takes `group` vectors. If r is `ready`, it only takes the norms.
template <typename T>
__global__ void __launch_bounds__(warp_size *slices)
    residual(ss_dense_residual_arguments task, bool ready, const T *a, const T *x, const T *b, T *r,
             ss_residual_norms *norms, const double *row_sums) {
  using W = Wide<T>;
  constexpr int32_t run = 64 * slices, terms_at_once = 4 * slices;
  const int32_t n = task.shape.rows, down = blocks_of(n, warp_size);
  const int32_t i = blockIdx.x % down * warp_size + threadIdx.x, first = blockIdx.x / down * group;
  const int32_t count = min(group, static_cast<int32_t>(task.job.vectors) - first);
  const int64_t start = int64_t{first} * n;
  const int64_t row_step = task.form ? n : 1, column_step = task.form ? 1 : n;
  W sums[group] = {};
  for (int32_t begin = threadIdx.y; !ready && i < n && begin < n; begin += run) {
    W of_run[group] = {};
#pragma unroll 4
    for (int64_t j = begin; j < min(begin + run, n); j += slices) {
      const W stored = convert<W>(load_read_only(&a[i * row_step + j * column_step]));
      const W value = task.form == SS_AS_ADJOINT ? conj(stored) : stored;
#pragma unroll
      for (int32_t c = 0; c < group; c++)
        if (c < count)
          of_run[c] = of_run[c] + value * convert<W>(load_read_only(&x[start + c * n + j]));
    }
#pragma unroll
    for (int32_t c = 0; c < group; c++)
      sums[c] = sums[c] + of_run[c];
  }
#pragma unroll
  for (int32_t c = 0; c < group; c++) {
    if (c >= count)
      break;
    const W sum = sum_slices(sums[c]);
    const bool leads = threadIdx.y == 0 && i < n;
    const int64_t column = start + int64_t{c} * n;
    const W own_b = leads ? convert<W>(b[column + i]) : W{};
    const W difference = !leads ? W{} : ready ? convert<W>(r[column + i]) : own_b - sum;
    ss_residual_row row = {magnitude(difference), magnitude(own_b), 0, leads ? row_sums[i] : 1};
    const double needed =
        task.job.perturbs ? INFINITY : row.residual / task.job.enough - row.right_side;
    // From the diagonal on, where the large terms tend to be. Each round takes twice as many.
    for (int64_t done = 0, end = terms_at_once; done < n; done = end, end *= 2) {
      double products = 0;
      for (int64_t k = done + threadIdx.y; i < n && k < min(end, int64_t{n}); k += slices) {
        const int64_t along = i - threadIdx.x + k, j = along < n ? along : along - n;
        products += magnitude(a[i * row_step + j * column_step]) * magnitude(x[column + j]);
      }
      row.products += sum_slices(products);
      if (!__syncthreads_or(leads && row.products < needed))
        break;
    }
    if (threadIdx.y > 0)
      continue;
    const ss_residual_limits limits = limits_of<T>(n, &norms[first + c]);
    ss_residual_norms found = {};
    if (leads) {
      r[column + i] = convert<T>(
          task.job.perturbs ? with_sign_of(own_b, limits.epsilon * row.products) : difference);
      ss_residual_add_row(&found, row, limits);
    }
    raise_norms(&norms[first + c], found);
  }
}

starsolve_status subtract_runs(ss_device_worker *worker, ss_dense_residual_arguments task,
                               void *const *buffers) {
  const ss_tile_kernels *kernels = ss_tile_cuda_kernels();
  const int32_t n = task.shape.rows;
  const auto tile = [&](int32_t buffer) {
    return ss_tile_packed(task.shape.scalar, n, buffer ? static_cast<int32_t>(task.job.vectors) : n,
                          buffers[buffer]);
  };
  SS_CHECK(kernels->copy(worker, false, tile(2), tile(3)));
  for (int32_t first = 0; first < n; first += SS_LONG_ROW)
    SS_CHECK(kernels->multiply(
        worker, {task.form, SS_AS_IS, -1, 1,
                 (task.form ? ss_tile_rows : ss_tile_columns)(tile(0), first, SS_LONG_ROW),
                 ss_tile_rows(tile(1), first, SS_LONG_ROW), tile(3)}));
  return STARSOLVE_SUCCESS;
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_dense_arrange_cuda) {
  const auto &task = *static_cast<const ss_arrange_arguments *>(arguments);
  const int32_t blocks = blocks_of(task.shape.rows, side) * blocks_of(task.shape.columns, side);
  return dispatch(task.shape.scalar, [&](auto zero) {
    return launch_kernel(arrange<decltype(zero)>, blocks, dim3(side, side), worker, task,
                         buffers[0], buffer_if(!task.in_place, buffers, 1));
  });
}

SS_CUDA_IMPLEMENTATION(ss_dense_inspect_cuda) {
  const auto &task = *static_cast<const ss_dense_inspect_arguments *>(arguments);
  SS_CHECK(ss_device_check(
      cudaMemsetAsync(buffers[1], 0, sizeof(ss_dense_inspection), ss_device_stream(worker))));
  return dispatch(task.shape.scalar, [&](auto zero) {
    return launch_kernel(inspect<decltype(zero)>, blocks_of(task.shape.rows, warp_size),
                         dim3(warp_size, slices), worker, task, buffers[0], buffers[1],
                         buffer_if(task.keeps_sums, buffers, 2));
  });
}

SS_CUDA_IMPLEMENTATION(ss_dense_diagonal_cuda) {
  const auto &task = *static_cast<const ss_dense_diagonal_arguments *>(arguments);
  const int32_t blocks = blocks_of(int64_t{task.shape.rows} * task.size, threads);
  return dispatch(task.shape.scalar, [&](auto zero) {
    return launch_kernel(diagonal<decltype(zero)>, blocks, threads, worker, task, buffers[0],
                         buffers[1]);
  });
}

SS_CUDA_IMPLEMENTATION(ss_dense_scale_cuda) {
  const auto &task = *static_cast<const ss_dense_scale_arguments *>(arguments);
  return dispatch(task.shape.scalar, [&](auto zero) {
    return launch_kernel(scale<decltype(zero)>, task.shape.columns, threads, worker, task,
                         buffers[0], buffer_if(task.has_left, buffers, 1),
                         buffer_if(task.has_right, buffers, 1 + task.has_left));
  });
}

SS_CUDA_IMPLEMENTATION(ss_dense_sums_cuda) {
  const auto &task = *static_cast<const ss_dense_sums_arguments *>(arguments);
  return dispatch(task.shape.scalar, [&](auto zero) {
    return launch_kernel(sum_columns<decltype(zero)>, task.shape.columns, threads, worker, task,
                         buffers[0], buffers[1]);
  });
}

SS_CUDA_IMPLEMENTATION(ss_dense_residual_cuda) {
  const auto &task = *static_cast<const ss_dense_residual_arguments *>(arguments);
  const cudaStream_t stream = ss_device_stream(worker);
  const int64_t vectors = task.job.vectors;
  const bool by_cublas = vectors > 2 * group && !ss_scalar_is_single(task.shape.scalar);
  const int32_t blocks = blocks_of(task.shape.rows, warp_size) * blocks_of(vectors, group);
  auto *norms = static_cast<ss_residual_norms *>(buffers[4]);
  if (by_cublas)
    SS_CHECK(subtract_runs(worker, task, buffers));
  return dispatch(task.shape.scalar, [&](auto zero) -> starsolve_status {
    using T = decltype(zero);
    const T *x = static_cast<T *>(buffers[1]);
    begin_norms(task.shape.rows, vectors, x, norms, {stream, false});
    return launch_kernel(residual<T>, blocks, dim3(warp_size, slices), worker, task, by_cublas,
                         buffers[0], x, buffers[2], buffers[3], norms, buffers[5]);
  });
}
