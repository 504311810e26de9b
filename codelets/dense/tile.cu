// The tile kernels on a GPU: cuBLAS, cuSOLVER's LU, the fronts' Cholesky, and our own for pivots.
#include "codelets/common/launch.cuh"
#include "codelets/common/reduce.cuh"
#include "codelets/dense/tile.h"
#include "codelets/front/launch.cuh"

#include <cusolverDn.h>

#include <tuple>

using namespace ss;

namespace {

constexpr int32_t threads = SS_SWAP_GROUP;
constexpr cublasOperation_t forms[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

template <typename T>
constexpr size_t type_index = 2 * Traits<T>::is_complex + (sizeof(Real<T>) == sizeof(double));

// The libraries' name for T, and the one of four routines that takes it.
template <typename T>
using Native =
    std::tuple_element_t<type_index<T>, std::tuple<float, double, cuComplex, cuDoubleComplex>>;

template <typename T, typename... Routines>
auto pick(Routines... routines) {
  return std::get<type_index<T>>(std::make_tuple(routines...));
}

#define ROUTINE(library, name)                                                                     \
  pick<T>(library##S##name, library##D##name, library##C##name, library##Z##name)

template <typename T>
Native<T> *values_of(ss_tile tile) {
  return static_cast<Native<T> *>(tile.values);
}

template <typename T>
Native<T> constant(double value) {
  if constexpr (Traits<T>::is_complex)
    return {static_cast<Real<T>>(value), 0};
  else
    return static_cast<T>(value);
}

// Unless the result is empty, calls `body` with a zero of its type and the worker's handle.
template <typename Body>
starsolve_status with_cublas(ss_device_worker *worker, ss_tile result, Body body) {
  cublasHandle_t handle = nullptr;
  if (result.rows == 0 || result.columns == 0)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_device_cublas(worker, &handle));
  return ss_device_check_cublas(
      dispatch(result.scalar, [&](auto zero) { return body(zero, handle); }));
}

starsolve_status multiply(ss_device_worker *worker, ss_tile_product p) {
  const int32_t depth = p.a_form ? p.a.rows : p.a.columns;
  const int64_t size = ss_scalar_size(p.c.scalar);
  if (depth == 0 && p.beta == 0 && p.c.rows > 0)
    return ss_device_check(cudaMemset2DAsync(p.c.values, p.c.stride * size, 0, p.c.rows * size,
                                             p.c.columns, ss_device_stream(worker)));
  if (depth == 0)
    return STARSOLVE_SUCCESS;
  return with_cublas(worker, p.c, [&](auto zero, cublasHandle_t handle) {
    using T = decltype(zero);
    const Native<T> alpha = constant<T>(p.alpha), beta = constant<T>(p.beta);
    if (p.c.columns == 1 && p.b_form == SS_AS_IS)
      return ROUTINE(cublas, gemv)(handle, forms[p.a_form], p.a.rows, p.a.columns, &alpha,
                                   values_of<T>(p.a), p.a.stride, values_of<T>(p.b), 1, &beta,
                                   values_of<T>(p.c), 1);
    return ROUTINE(cublas, gemm)(handle, forms[p.a_form], forms[p.b_form], p.c.rows, p.c.columns,
                                 depth, &alpha, values_of<T>(p.a), p.a.stride, values_of<T>(p.b),
                                 p.b.stride, &beta, values_of<T>(p.c), p.c.stride);
  });
}

starsolve_status herk(ss_device_worker *worker, ss_tile a, ss_tile c) {
  return with_cublas(worker, c, [&](auto zero, cublasHandle_t handle) {
    using T = decltype(zero);
    const Real<T> alpha = -1, beta = 1;
    return pick<T>(cublasSsyrk, cublasDsyrk, cublasCherk,
                   cublasZherk)(handle, lower, CUBLAS_OP_N, c.rows, a.columns, &alpha,
                                values_of<T>(a), a.stride, &beta, values_of<T>(c), c.stride);
  });
}

starsolve_status trsm(ss_device_worker *worker, ss_trsm_kind how, ss_tile t, ss_tile b) {
  const auto half = ss_trsm_is_upper(how) ? CUBLAS_FILL_MODE_UPPER : lower;
  const auto diagonal = ss_trsm_is_unit(how) ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
  const auto form = ss_trsm_is_adjoint(how) ? CUBLAS_OP_C : CUBLAS_OP_N;
  return with_cublas(worker, b, [&](auto zero, cublasHandle_t handle) {
    using T = decltype(zero);
    const Native<T> one = constant<T>(1);
    if (b.columns == 1)
      return ROUTINE(cublas, trsv)(handle, half, form, diagonal, b.rows, values_of<T>(t), t.stride,
                                   values_of<T>(b), 1);
    return ROUTINE(cublas, trsm)(handle, CUBLAS_SIDE_LEFT, half, form, diagonal, b.rows, b.columns,
                                 &one, values_of<T>(t), t.stride, values_of<T>(b), b.stride);
  });
}

starsolve_status copy(ss_device_worker *worker, bool add, ss_tile a, ss_tile b) {
  const int64_t size = ss_scalar_size(b.scalar);
  if (!add && b.rows > 0 && b.columns > 0)
    return ss_device_check(cudaMemcpy2DAsync(b.values, b.stride * size, a.values, a.stride * size,
                                             b.rows * size, b.columns, cudaMemcpyDeviceToDevice,
                                             ss_device_stream(worker)));
  return with_cublas(worker, b, [&](auto zero, cublasHandle_t handle) {
    using T = decltype(zero);
    const Native<T> one = constant<T>(1);
    return ROUTINE(cublas, geam)(handle, CUBLAS_OP_N, CUBLAS_OP_N, b.rows, b.columns, &one,
                                 values_of<T>(a), a.stride, &one, values_of<T>(b), b.stride,
                                 values_of<T>(b), b.stride);
  });
}

// cuSOLVER's LU turns NaN into 0, so overflow is looked for before it. A thread block for each
// column.
template <typename T>
__global__ void mark_overflows(ss_tile a, int32_t *marks) {
  const T *column = static_cast<const T *>(a.values) + int64_t{blockIdx.x} * a.stride;
  bool found = false;
  for (int32_t i = threadIdx.x; i < a.rows; i += threads)
    found |= !isfinite(re(column[i])) || !isfinite(im(column[i]));
  found = __syncthreads_or(found);
  if (threadIdx.x == 0)
    marks[blockIdx.x] = found;
}

// One thread block. The marks are where the moves of the rows will be. After NaN, the search for a
// pivot may have ended anywhere.
template <typename T>
__global__ void report_pivots(bool pivoted, ss_tile a, int32_t *pivots, ss_pivot_report *report) {
  __shared__ int32_t failed;
  const auto pivot = [&](int32_t k) {
    return static_cast<const T *>(a.values)[k * (a.stride + int64_t{1})];
  };
  const int32_t info = pivoted ? pivots[3 * a.columns] : 0, *marks = pivots + a.columns;
  if (threadIdx.x == 0)
    failed = info > 0 ? min(info, a.columns) - 1 : a.columns;
  __syncthreads();
  double sum = 0, half_turns = 0;
  for (int32_t k = threadIdx.x; k < a.columns; k += threads) {
    const double size = magnitude(pivot(k));
    if (size == 0 || !isfinite(size) || (pivoted && marks[k]))
      atomicMin(&failed, k);
    sum += log(size);
    if (!pivoted)
      continue;
    pivots[k] = min(max(pivots[k], k + 1), a.rows);
    half_turns += ss_half_turns(re(pivot(k)), im(pivot(k))) + (pivots[k] != k + 1);
  }
  sum = block_sum(sum);
  half_turns = block_sum(half_turns);
  if (threadIdx.x == 0 && failed < a.columns)
    *report = {0, failed, !isfinite(magnitude(pivot(failed))) || (pivoted && marks[failed]), 0};
  else if (threadIdx.x == 0)
    *report = {sum, -1, false, half_turns};
  __syncthreads();
  for (int32_t k = threadIdx.x; pivoted && k < a.columns; k += threads)
    ss_trace_swaps(pivots, a.columns, k, pivots + a.columns + 2 * k);
}

template <typename T>
starsolve_status factor_lu(ss_device_worker *worker, ss_tile a, int32_t *pivots, void *workspace) {
  cusolverDnHandle_t handle = nullptr;
  SS_CHECK(ss_device_cusolver(worker, &handle));
  launch_kernel(mark_overflows<T>, a.columns, threads, worker, a, pivots + a.columns);
  return ss_device_check_cusolver(ROUTINE(cusolverDn, getrf)(
      handle, a.rows, a.columns, values_of<T>(a), a.stride, static_cast<Native<T> *>(workspace),
      pivots, pivots + 3 * a.columns));
}

starsolve_status factor(ss_device_worker *worker, bool pivoted, ss_tile a, int32_t *pivots,
                        void *workspace, ss_pivot_report *report) {
  return dispatch(a.scalar, [&](auto zero) {
    using T = decltype(zero);
    if (pivoted)
      SS_CHECK(factor_lu<T>(worker, a, pivots, workspace));
    else // the padding passes for further rows, on which no other row depends
      launch_cholesky({a.scalar, ss_device_stream(worker)}, a.values, a.stride, a.columns);
    return launch_kernel(report_pivots<T>, 1, threads, worker, pivoted, a, pivots, report);
  });
}

// A thread block for each column. A row that two moves name gets the same value from both.
template <typename T>
__global__ void move_rows(bool undo, const int32_t *pivots, int32_t width, ss_tile b) {
  T *column = static_cast<T *>(b.values) + int64_t{blockIdx.x} * b.stride;
  const int32_t *moves = pivots + width, groups = blocks_of(width, threads);
  for (int32_t turn = 0; turn < groups; turn++) {
    const int32_t k = (undo ? groups - 1 - turn : turn) * threads + threadIdx.x;
    T upper_value{}, lower_value{};
    if (k < width) {
      upper_value = column[undo ? k : moves[2 * k]];
      lower_value = column[undo ? pivots[k] - 1 : moves[2 * k + 1]];
    }
    __syncthreads();
    if (k < width) {
      column[undo ? moves[2 * k] : k] = upper_value;
      column[undo ? moves[2 * k + 1] : pivots[k] - 1] = lower_value;
    }
    __syncthreads();
  }
}

starsolve_status swap_rows(ss_device_worker *worker, bool undo, const int32_t *pivots,
                           int32_t width, ss_tile b) {
  return dispatch(b.scalar, [&](auto zero) {
    return launch_kernel(move_rows<decltype(zero)>, b.columns, threads, worker, undo, pivots, width,
                         b);
  });
}

// A thread block for each column.
template <typename R>
__global__ void conjugate_columns(ss_tile b) {
  auto *column = static_cast<Complex<R> *>(b.values) + int64_t{blockIdx.x} * b.stride;
  for (int32_t i = threadIdx.x; i < b.rows; i += threads)
    column[i] = conj(column[i]);
}

starsolve_status conjugate(ss_device_worker *worker, ss_tile b) {
  const auto kernel =
      ss_scalar_is_single(b.scalar) ? conjugate_columns<float> : conjugate_columns<double>;
  return launch_kernel(kernel, ss_scalar_is_complex(b.scalar) ? b.columns : 0, threads, worker, b);
}

} // namespace

starsolve_status ss_tile_cuda_workspace(ss_device_worker *worker, ss_tile a, int64_t *bytes) {
  cusolverDnHandle_t handle = nullptr;
  SS_CHECK(ss_device_cusolver(worker, &handle));
  int count = 0;
  SS_CHECK(ss_device_check_cusolver(dispatch(a.scalar, [&](auto zero) {
    using T = decltype(zero);
    return ROUTINE(cusolverDn, getrf_bufferSize)(handle, a.rows, a.columns, values_of<T>(a),
                                                 a.stride, &count);
  })));
  *bytes = count * ss_scalar_size(a.scalar);
  return STARSOLVE_SUCCESS;
}

const ss_tile_kernels *ss_tile_cuda_kernels() {
  static const ss_tile_kernels kernels = {multiply, herk, trsm, factor, swap_rows, copy, conjugate};
  return &kernels;
}
