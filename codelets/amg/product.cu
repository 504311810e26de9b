// The product C = A B of two sparse matrices on a GPU, without a hash table or an atomic sum.
// The columns of a row of C come from merging the rows of B that it takes (Gremse et al.), or from
// a bitmap if those are many. Each value is then the dot product of a row of A with a column of B,
// whose entries are found by bisection.
#include "codelets/amg/items.cuh"

using namespace ss;

namespace {

using Product = ss_sparse_product_arguments;

constexpr int32_t cursors = 4; // rows of B that one lane merges
constexpr int32_t none = INT32_MAX;

// Rows of A with more entries than the lanes have cursors are left to mark_columns.
template <bool Lists>
__global__ void merge_columns(Product on) {
  const int64_t i = own_item();
  const int32_t begin = i < on.rows ? on.left_start[i] : 0;
  const int32_t length = i < on.rows ? on.left_start[i + 1] - begin : 0;
  const bool merges = i < on.rows && length <= cursors * LANES;
  int32_t next[cursors], end[cursors], head[cursors];
#pragma unroll
  for (int32_t k = 0; k < cursors; k++) {
    const int32_t entry = k * LANES + LANE;
    next[k] = end[k] = 0;
    if (merges && entry < length && ss_product_takes(&on, begin + entry)) {
      const int32_t j = on.left_index[begin + entry];
      next[k] = on.right_start[j];
      end[k] = on.right_start[j + 1];
    }
    head[k] = next[k] < end[k] ? on.right_index[next[k]] : none;
  }
  int32_t place = Lists && merges ? on.start[i] : 0;
  for (;;) {
    int32_t least = none;
#pragma unroll
    for (int32_t k = 0; k < cursors; k++)
      least = min(least, head[k]);
    for (int32_t step = LANES / 2; step > 0; step /= 2)
      least = min(least, __shfl_xor_sync(all_lanes, least, step));
    if (__all_sync(all_lanes, least == none))
      break;
    if (Lists && LANE == 0 && least != none)
      on.index[place] = least;
    place += least != none;
#pragma unroll
    for (int32_t k = 0; k < cursors; k++)
      if (head[k] == least && least != none)
        head[k] = ++next[k] < end[k] ? __ldg(&on.right_index[next[k]]) : none;
  }
  if (!Lists && merges && LANE == 0)
    on.start[i + 1] = place;
}

constexpr int32_t mark_threads = 256, mark_warps = mark_threads / warp_size;
constexpr int32_t window_words = 2048, window = 32 * window_words; // columns

// The sum over the threads before this one, and in `total` over all.
__device__ int32_t sum_before(int32_t own, int32_t &total) {
  __shared__ int32_t of_warps[mark_warps];
  const int32_t lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
  int32_t sum = own;
  for (int32_t step = 1; step < warp_size; step *= 2) {
    const int32_t lower = __shfl_up_sync(all_lanes, sum, step);
    sum += lane >= step ? lower : 0;
  }
  if (lane == warp_size - 1)
    of_warps[warp] = sum;
  __syncthreads();
  total = 0;
  for (int32_t w = 0; w < mark_warps; w++) {
    sum += w < warp ? of_warps[w] : 0;
    total += of_warps[w];
  }
  return sum - own;
}

// The thread block marks the columns of row i in a window, which moves on to the next column that
// is left.
template <bool Lists>
__device__ void mark_row(const Product &on, int32_t i) {
  constexpr int32_t lanes = 8; // for a row of B
  __shared__ uint32_t bits[window_words];
  __shared__ int32_t beyond;
  const int32_t thread = threadIdx.x, last = on.left_start[i + 1];
  int32_t place = Lists ? on.start[i] : 0;
  for (int32_t low = 0; low != none;) {
    const int32_t words = min(window_words, blocks_of(on.columns - low, 32));
    __syncthreads();
    for (int32_t w = thread; w < words; w += mark_threads)
      bits[w] = 0;
    if (thread == 0)
      beyond = none;
    __syncthreads();
    int32_t least = none;
    for (int64_t p = on.left_start[i] + thread / lanes; p < last; p += mark_threads / lanes) {
      if (!ss_product_takes(&on, static_cast<int32_t>(p)))
        continue;
      const int32_t j = on.left_index[p], end = on.right_start[j + 1];
      for (int64_t q = int64_t{on.right_start[j]} + thread % lanes; q < end; q += lanes) {
        const int32_t offset = on.right_index[q] - low;
        if (offset >= window)
          least = min(least, offset + low);
        else if (offset >= 0)
          atomicOr(&bits[offset / 32], 1U << offset % 32);
      }
    }
    if (least != none)
      atomicMin(&beyond, least);
    __syncthreads();
    const int32_t share = blocks_of(words, mark_threads);
    const int32_t from = thread * share, to = min(from + share, words);
    int32_t own = 0, total = 0;
    for (int32_t w = from; w < to; w++)
      own += __popc(bits[w]);
    int32_t next = place + sum_before(own, total);
    for (int32_t w = from; Lists && w < to; w++)
      for (uint32_t left = bits[w]; left; left &= left - 1)
        on.index[next++] = low + 32 * w + __ffs(left) - 1;
    place += total;
    low = beyond;
  }
  if (!Lists && thread == 0)
    on.start[i + 1] = place;
}

// Rows are dealt to the thread blocks in turn. Each takes those longer than `merged`.
template <bool Lists>
__global__ void __launch_bounds__(mark_threads) mark_columns(Product on, int32_t merged) {
  __shared__ int32_t waiting[mark_threads], count;
  for (int64_t first = blockIdx.x; first < on.rows; first += int64_t{gridDim.x} * mark_threads) {
    const int64_t i = first + int64_t{gridDim.x} * threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 0)
      count = 0;
    __syncthreads();
    if (i < on.rows && on.left_start[i + 1] - on.left_start[i] > merged)
      waiting[atomicAdd(&count, 1)] = static_cast<int32_t>(i);
    __syncthreads();
    for (int32_t k = 0; k < count; k++)
      mark_row<Lists>(on, waiting[k]);
  }
}

template <bool Lists>
void find_columns(const Product &on, ss_device_worker *worker) {
  if (on.rows == 0)
    return;
  const cudaStream_t stream = ss_device_stream(worker);
  const int32_t lanes = lanes_for(on.rows, on.left_nnz);
  merge_columns<Lists>
      <<<blocks_of(on.rows, item_threads / lanes), threads_for(lanes), 0, stream>>>(on);
  mark_columns<Lists>
      <<<std::min(on.rows, 8 * ss_device_processors(worker)), mark_threads, 0, stream>>>(
          on, cursors * lanes);
}

// An item is an entry of C, of whose block it has `Width` values, from blockIdx.y times that on.
template <typename T, int32_t Width>
__global__ void sum_entries(Product on) {
  if (own_item() >= on.nnz)
    return;
  const int32_t entry = static_cast<int32_t>(own_item()), first = blockIdx.y * Width;
  const int32_t i = ss_row_of_entry(on.start, on.rows, entry), column = on.index[entry];
  const T *left = static_cast<const T *>(on.left), *right = static_cast<const T *>(on.right);
  const int32_t last = on.left_start[i + 1];
  T sums[Width] = {};
  for (int32_t p = on.left_start[i] + LANE; p < last; p += LANES) {
    if (!ss_product_takes(&on, p))
      continue;
    const int32_t j = on.left_index[p];
    const int64_t q = ss_csr_find(on.right_start, on.right_index, j, column);
    if (q < 0)
      continue;
    T factor = left[p];
    if (on.weight)
      factor = j == i ? static_cast<const T *>(on.centre)[i]
                      : static_cast<const T *>(on.weight)[i] * factor;
#pragma unroll
    for (int32_t c = 0; c < Width; c++)
      if (first + c < on.width)
        sums[c] = sums[c] + factor * right[q * on.width + first + c];
  }
#pragma unroll
  for (int32_t c = 0; c < Width; c++) {
    const Wide<T> sum = lane_sum(convert<Wide<T>>(sums[c]));
    if (LANE == 0 && first + c < on.width)
      static_cast<T *>(on.values)[int64_t{entry} * on.width + first + c] = convert<T>(sum);
  }
}

// Lanes share an entry only if the entries are too few to fill the GPU. That depends on the sizes
// alone, so the sums have the same bits on any GPU.
template <typename T, int32_t Width>
void launch_sums(const Product &on, ss_device_worker *worker) {
  const int64_t enough_threads = 1 << 20;
  const int32_t lanes =
      std::min(lanes_for(on.rows, on.left_nnz / 4), lanes_for(on.nnz, 2 * enough_threads));
  const dim3 grid(blocks_of(on.nnz, item_threads / lanes), blocks_of(on.width, Width));
  if (on.nnz > 0)
    sum_entries<T, Width><<<grid, threads_for(lanes), 0, ss_device_stream(worker)>>>(on);
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_amg_product_cuda) {
  constexpr int32_t rigid_motions = 6;
  const Product on = bind_operands<Product>(arguments, buffers);
  if (on.stage == SS_PRODUCT_SUM)
    dispatch(on.operands.scalar, [&](auto zero) {
      if (on.width == 1)
        launch_sums<decltype(zero), 1>(on, worker);
      else
        launch_sums<decltype(zero), rigid_motions>(on, worker);
    });
  if (on.stage == SS_PRODUCT_LIST)
    find_columns<true>(on, worker);
  if (on.stage != SS_PRODUCT_COUNT)
    return STARSOLVE_SUCCESS;
  SS_CLEAR(on.start, 1);
  find_columns<false>(on, worker);
  SS_SUM_UP(on.start, on.rows + 1);
  return ss_device_check(cudaMemcpyAsync(on.total, on.start + on.rows, sizeof *on.total,
                                         cudaMemcpyDefault, ss_device_stream(worker)));
}
