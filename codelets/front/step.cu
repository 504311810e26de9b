// One step of a panel: the Cholesky factor of a 32 x 32 diagonal tile, and the solve of the rows
// below it by substitution. A thread keeps one row in registers.
//
// Every block factors the diagonal tile for itself, which saves a launch on the critical path.
// None may then write it, as others still read it. Nothing later in the panel needs it either, so
// a last launch factors all diagonal tiles once more, to the same bits, and stores them.
#include "codelets/front/launch.cuh"

namespace ss {
namespace {

constexpr int32_t threads = warp_size + SS_STEP_ROWS;

template <typename T>
struct Factored {
  T column[SS_STEP][SS_STEP]; // conjugated
  Real<T> inverse[SS_STEP];
};

template <typename T>
__device__ __forceinline__ void eliminate(T (&row)[SS_STEP], int32_t j, const Factored<T> &tile) {
#pragma unroll
  for (int32_t c = j + 1; c < SS_STEP; c++)
    row[c] = row[c] - row[j] * tile.column[j][c];
}

// `corner` is the tile's first entry, with `rows` rows from there down. Stores the rows of `slice`,
// or, for slice -1, the tile. Returns the lane's diagonal entry in the first warp.
template <typename T>
__device__ __forceinline__ T step(T *corner, int64_t stride, int32_t rows, int32_t columns,
                                  int32_t slice) {
  __shared__ __align__(16) Factored<T> tile;
  const int32_t thread = static_cast<int32_t>(threadIdx.x);
  const bool on_diagonal = thread < warp_size;
  const int32_t i = on_diagonal ? thread : columns + slice * SS_STEP_ROWS + thread - warp_size;
  const int32_t width = on_diagonal ? (i < columns ? i + 1 : 0) : (i < rows ? columns : 0);
  T row[SS_STEP], diagonal{};
#pragma unroll
  for (int32_t j = 0; j < SS_STEP; j++)
    row[j] = j < width ? corner[i + j * stride] : T{};

  if (on_diagonal) {
#pragma unroll
    for (int32_t j = 0; j < SS_STEP; j++) {
      if (j >= columns)
        break;
      const Real<T> pivot = shuffle(re(row[j]), j), inverse = rsqrt(pivot);
      row[j] = row[j] * inverse;
      if (i == j) {
        row[j] = diagonal = make<T>(pivot * inverse); // NaN unless the pivot is positive
        tile.inverse[j] = inverse;
      }
      tile.column[j][i] = conj(row[j]);
      __syncwarp();
      eliminate(row, j, tile);
    }
  }
  __syncthreads();
  if (!on_diagonal) {
#pragma unroll
    for (int32_t j = 0; j < SS_STEP; j++) {
      if (j >= columns)
        break;
      row[j] = row[j] * tile.inverse[j];
      eliminate(row, j, tile);
    }
  }
  if (on_diagonal == (slice < 0)) {
#pragma unroll
    for (int32_t j = 0; j < SS_STEP; j++)
      if (j < width)
        corner[i + j * stride] = row[j];
  }
  return diagonal;
}

// Without items, the grid covers `single`: its slices, or its diagonal tiles.
template <typename T>
__global__ void __launch_bounds__(threads)
    steps(const __grid_constant__ Batch batch, Panel single) {
  const bool stores_diagonal = batch.kind == SS_LAUNCH_DIAGONAL;
  int32_t index = static_cast<int32_t>(blockIdx.x), first = 0;
  if (batch.items) {
    const ss_item item = batch.items[index];
    const ss_front &front = batch.front(item.front);
    single = {batch.panel<T>(front), nullptr, nullptr, front.rows, front.pivots};
    index = item.row;
    first = front.first;
  }
  await_earlier_launches();
  const int32_t origin = (stores_diagonal ? index : batch.detail) * SS_STEP;
  const int32_t columns = min(SS_STEP, single.columns - origin);
  const T diagonal = step(static_cast<T *>(single.values) + origin * (int64_t{single.rows} + 1),
                          single.rows, single.rows - origin, columns, stores_diagonal ? -1 : index);
  if (batch.items && stores_diagonal && static_cast<int32_t>(threadIdx.x) < columns)
    batch.diagonal_at<T>(first + origin + static_cast<int32_t>(threadIdx.x)) = diagonal;
}

} // namespace

void launch_step(Queue queue, const Batch &batch, Panel single, int32_t blocks) {
  const int32_t size = batch.kind == SS_LAUNCH_DIAGONAL ? warp_size : threads;
  if (blocks > 0)
    dispatch(queue.scalar, [&](auto zero) {
      launch_early(queue, steps<decltype(zero)>, blocks, size, 0, batch, single);
    });
}

void preload_steps(starsolve_scalar scalar) {
  dispatch(scalar, [](auto zero) { preload(steps<decltype(zero)>); });
}

} // namespace ss
