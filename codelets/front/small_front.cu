// A whole small front in one block's shared memory: extend-add, factorization and update, with one
// pass over device memory. The front is a packed lower triangle; there is a thread for each row.
#include "codelets/front/small_front.cuh"

namespace ss {
namespace {

template <typename T>
struct Triangle {
  T *values;
  int32_t order;

  __device__ int32_t column(int32_t j) const {
    return j * (2 * order - j - 1) / 2;
  }

  __device__ T &operator()(int32_t i, int32_t j) const {
    return values[column(j) + i];
  }

  __device__ T in_panel(int32_t i, int32_t j) const {
    return (*this)(i, j);
  }
};

// Left-looking. Every thread works out the pivot for itself, so a column takes one barrier.
template <typename T>
__device__ void factor_panel(Triangle<T> front, int32_t pivots, T *panel, T *diagonal) {
  const int32_t i = static_cast<int32_t>(threadIdx.x);
  for (int32_t j = 0; j < pivots; j++) {
    if (i >= j && i < front.order) {
      Real<T> pivot = re(front(j, j));
      T value = front(i, j);
      const T *column = front.values;
#pragma unroll 4
      for (int32_t k = 0; k < j; k++) {
        const T multiplier = conj(column[j]);
        pivot -= re(column[j] * multiplier);
        value = value - column[i] * multiplier;
        column += front.order - k - 1;
      }
      const Real<T> inverse = rsqrt(pivot);
      if (i == j)
        diagonal[j] = value = make<T>(pivot * inverse); // NaN unless the pivot is positive
      else
        front(i, j) = value = value * inverse;
      panel[i + j * front.order] = value;
    }
    __syncthreads();
  }
}

template <typename T>
__global__ void __launch_bounds__(most_small_threads)
    small_fronts(const __grid_constant__ Batch batch) {
  extern __shared__ __align__(16) char memory[];
  __shared__ int32_t shared_columns[most_small_threads];
  const ss_front front = batch.front(batch.items[blockIdx.x].front);
  const Triangle<T> triangle = {reinterpret_cast<T *>(memory), front.rows};
  assemble_small<T>(batch, front, 0, triangle, shared_columns);
  factor_panel(triangle, front.pivots, batch.panel<T>(front), &batch.diagonal_at<T>(front.first));
  const auto right = [&](int32_t i, int32_t k) { return conj(triangle(i, k)); };
  write_block(triangle, right, front.pivots, batch.block<T>(front), batch.block_width);
}

} // namespace

void launch_small(Queue queue, const Batch &batch, int32_t items, int32_t values) {
  dispatch(queue.scalar, [&](auto zero) {
    launch_early(queue, small_fronts<decltype(zero)>, items, small_threads(batch.detail),
                 values * sizeof zero, batch);
  });
}

void preload_small(starsolve_scalar scalar) {
  dispatch(scalar, [](auto zero) { preload(small_fronts<decltype(zero)>); });
}

} // namespace ss
