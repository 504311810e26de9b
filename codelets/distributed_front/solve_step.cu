// The CUDA kernel for the steps of a substitution through a distributed front. Each right-hand
// side has thread blocks of its own: several for a slice, and one for any other step.
#include "codelets/common/buffers.cuh"
#include "codelets/distributed_front/arguments.h"

using namespace ss;

namespace {

constexpr int32_t threads = 256, warps = threads / warp_size;

// One right-hand side, among others that lie between its rows.
template <typename T>
struct Column {
  T *first;
  int64_t stride;

  __device__ T &operator[](int64_t row) const {
    return first[row * stride];
  }

  __device__ Column from(int64_t row) const {
    return {first + row * stride, stride};
  }
};

__device__ __forceinline__ int32_t thread_index() {
  return static_cast<int32_t>(threadIdx.x);
}

// The sum of l[k step] x[k], over k from `begin` to before `end`, `skip` apart.
template <typename T>
__device__ __forceinline__ T dot(const T *l, int64_t step, Column<T> x, int32_t begin, int32_t end,
                                 int32_t skip) {
  T sum{};
#pragma unroll 4
  for (int32_t k = begin; k < end; k += skip)
    sum = sum + l[k * step] * x[k];
  return sum;
}

// The same down a column of L, by a warp.
template <typename T>
__device__ __forceinline__ T warp_dot(const T *l, Column<T> x, int32_t rows) {
  const int32_t lane = thread_index() % warp_size;
  T sum = dot(l, 1, x, lane, rows, warp_size);
  for (int32_t distance = 1; distance < warp_size; distance *= 2)
    sum = sum + shuffle(sum, lane ^ distance);
  return sum;
}

template <typename T>
__device__ void start(const ss_solve_step_arguments &task, const Buffers &buffers, Column<T> y) {
  const int32_t *order = buffers.get<int32_t>(SS_SOLVE_ORDER) + task.first_pivot;
  const T *b =
      buffers.get<T>(SS_SOLVE_RIGHT_SIDE) + (task.columns.first + blockIdx.y) * task.columns.rows;
  const bool conjugates = task.backward ? task.form != SS_LDLT : task.conjugates;
  for (int32_t i = thread_index(); i < task.layout.rows; i += threads) {
    T value{};
    if (i < task.layout.pivots && task.backward)
      value = task.starts ? b[task.first_pivot + i] : y[i];
    else if (i < task.layout.pivots && task.form == SS_CHOLESKY)
      value = b[order[i]];
    else if (i < task.layout.pivots && order[i] < task.columns.rows) // not a spare unknown
      value = convert<T>(convert<Wide<T>>(b[order[i]]) *
                         buffers.get<double>(SS_SOLVE_SCALES)[order[i]]);
    y[i] = conjugates ? conj(value) : value;
  }
}

template <typename T>
__device__ void child_vectors(const ss_solve_step_arguments &task, const Buffers &buffers,
                              Column<T> y) {
  for (int32_t index = task.child_begin; index < task.child_end; index++) {
    const ss_child_vector entry = buffers.get<ss_child_vector>(SS_SOLVE_CHILD_TABLE)[index];
    const int32_t *map = buffers.get<int32_t>(SS_SOLVE_MAPS) + entry.map;
    const Column<T> child = {
        buffers.get<T>(SS_SOLVE_OUTPUTS + entry.buffer - task.first_child) + blockIdx.y, y.stride};
    for (int32_t i = thread_index(); i < entry.count; i += threads)
      if (task.backward)
        child[entry.offset + i] = y[map[i]];
      else
        y[map[i]] = y[map[i]] + child[entry.offset + i];
    __syncthreads();
  }
}

// By the first warp, with a row in each lane. A pivoted form's tile is an inverse.
template <typename T>
__device__ void solve_tile(const ss_solve_step_arguments &task, const T *diagonal, int32_t count,
                           Column<T> y) {
  __shared__ T tile[SS_STEP][SS_STEP + 1]; // by rows of the matrix that is solved with
  for (int32_t e = thread_index(); e < SS_STEP * SS_STEP; e += threads) {
    const int32_t i = e % SS_STEP, k = e / SS_STEP;
    const bool exists = i < count && k < count && (task.form != SS_CHOLESKY || k <= i);
    (task.backward ? tile[k][i] : tile[i][k]) =
        exists ? diagonal[i + int64_t{k} * task.extent.rows] : T{};
  }
  __syncthreads();
  const int32_t lane = thread_index();
  if (lane < warp_size) {
    T value = lane < count ? y[lane] : T{}, sum{};
    for (int32_t turn = 0; turn < count; turn++) {
      const int32_t k = task.backward ? count - 1 - turn : turn;
      if (task.form == SS_CHOLESKY && lane == k)
        value = (value - sum) * (1 / re(tile[k][k]));
      sum = sum + tile[lane][k] * shuffle(value, k);
    }
    if (lane < count)
      y[lane] = task.form == SS_CHOLESKY ? value : sum;
  }
  __syncthreads();
}

template <typename T>
__device__ void diagonal(const ss_solve_step_arguments &task, const T *l, Column<T> vector) {
  const int32_t order = task.extent.rows, steps = blocks_of(order, SS_STEP);
  const auto *records =
      reinterpret_cast<const ss_pivot_record *>(l + ss_records_start(ss_extent_size(task.extent)));
  const Column<T> y = vector.from(task.extent.origin);
  for (int32_t i = thread_index(); i < order && task.backward; i += threads)
    y[i] = y[i] * static_cast<Real<T>>(task.form == SS_LDLH ? records[i].sign : 1) +
           (task.fresh ? T{} : vector[task.layout.rows + i]);
  for (int32_t turn = 0; turn < steps; turn++) {
    const int32_t j = (task.backward ? steps - 1 - turn : turn) * SS_STEP;
    const int32_t count = min(SS_STEP, order - j), next = j + count;
    const T *columns = l + int64_t{j} * order;
    __syncthreads();
    for (int32_t k = thread_index() / warp_size; k < count && task.backward; k += warps) {
      const T sum = warp_dot(columns + int64_t{k} * order + next, y.from(next), order - next);
      if (thread_index() % warp_size == 0)
        y[j + k] = y[j + k] - sum;
    }
    solve_tile(task, columns + j, count, y.from(j));
    for (int32_t i = next + thread_index(); i < order && !task.backward; i += threads)
      y[i] = y[i] - dot(columns + i, order, y.from(j), 0, count, 1);
  }
}

// Going forward a thread takes one row, and going backward a warp takes one column.
template <typename T>
__device__ void slice(const ss_solve_step_arguments &task, const T *l, Column<T> vector) {
  const ss_block_cyclic layout = task.layout;
  const int32_t own = static_cast<int32_t>(blockIdx.x) * threads + thread_index();
  const int32_t column = own / warp_size;
  if (task.backward && column >= task.extent.columns)
    return;
  T sum{};
  for (int32_t block = task.first_block, top = 0; top < task.extent.rows; block += layout.period) {
    const Column<T> rows = vector.from(ss_cyclic_start(layout, block));
    const int32_t height = ss_cyclic_height(layout, block);
    if (task.backward)
      sum = sum + warp_dot(l + int64_t{column} * task.extent.rows + top, rows, height);
    else if (own >= top && own < top + height)
      rows[own - top] =
          rows[own - top] - dot(l + own, task.extent.rows, vector.from(task.extent.origin), 0,
                                task.extent.columns, 1);
    top += height;
  }
  if (task.backward && own % warp_size == 0)
    vector[layout.rows + column] = (task.fresh ? T{} : vector[layout.rows + column]) - sum;
}

template <typename T>
__global__ void __launch_bounds__(threads)
    solve_step(const __grid_constant__ ss_solve_step_arguments task,
               const __grid_constant__ Buffers buffers) {
  const Column<T> vector = {buffers.get<T>(SS_SOLVE_VECTOR) + blockIdx.y, task.columns.count};
  T *other = buffers.get<T>(SS_SOLVE_OTHER);
  if (task.kind == SS_SOLVE_START)
    start(task, buffers, vector);
  else if (task.kind == SS_SOLVE_CHILDREN)
    child_vectors(task, buffers, vector);
  else if (task.kind == SS_SOLVE_DIAGONAL)
    diagonal(task, other, vector);
  else if (task.kind == SS_SOLVE_SLICE)
    slice(task, other, vector);
  else
    for (int32_t i = thread_index(); i < task.count; i += threads)
      vector[task.row + i] =
          (task.fresh ? T{} : vector[task.row + i]) + other[i * vector.stride + blockIdx.y];
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_solve_step_cuda) {
  const auto &task = *static_cast<const ss_solve_step_arguments *>(arguments);
  const int32_t count = task.kind == SS_SOLVE_START      ? SS_SOLVE_RIGHT_SIDE + 1
                        : task.kind == SS_SOLVE_CHILDREN ? SS_SOLVE_OUTPUTS + task.children
                                                         : SS_SOLVE_OTHER + 1;
  const int32_t blocks = task.kind != SS_SOLVE_SLICE ? 1
                         : task.backward             ? blocks_of(task.extent.columns, warps)
                                                     : blocks_of(task.extent.rows, threads);
  Buffers described;
  SS_CHECK(describe_buffers(worker, buffers, count, &described));
  dispatch(task.scalar, [&](auto zero) {
    solve_step<decltype(zero)>
        <<<dim3(blocks, task.columns.count), threads, 0, ss_device_stream(worker)>>>(task,
                                                                                     described);
  });
  return STARSOLVE_SUCCESS;
}
