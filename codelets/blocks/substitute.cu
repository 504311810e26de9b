// The CUDA kernels of substitute. All small blocks take one launch, with no barrier.
//
// A warp takes a group of blocks and one right-hand side, by a ticket from a counter, so whatever
// it waits for is with a warp that is running. Each lane has a row. It first adds up the couplings
// to other groups, for which it waits by reading: z starts with all bits set, a NaN that is never
// stored. The group's own dependencies are then resolved in shared memory.
#include "codelets/blocks/arguments.h"
#include "codelets/common/buffers.cuh"
#include "codelets/common/pending.cuh"

#include <algorithm>

using namespace ss;

namespace {

constexpr int32_t batch = 4;     // couplings whose loads a lane overlaps
constexpr int32_t long_row = 64; // one with more couplings gets the whole warp
constexpr int32_t stage_threads = 128;
static_assert(SS_GROUP_ROWS == warp_size && SS_STEP <= warp_size);

__device__ bool contains(ss_range range, int32_t i) {
  return i >= range.begin && i < range.end;
}

__device__ int32_t lane_of_thread() {
  return static_cast<int32_t>(threadIdx.x) % warp_size;
}

template <typename T>
using Square = T[warp_size][warp_size]; // by columns: a lane's row is in one bank

// A row's couplings: their sum over other groups, and a bit for each within its own.
template <typename T>
struct Coupled {
  T sum;
  uint32_t inner;
};

// One right-hand side of the task.
template <typename T>
struct Column {
  const Buffers &buffers;
  const ss_substitute_arguments &task;
  int32_t c;
  ss_range awaited, group; // the rows that this launch computes, and this warp

  __device__ T *solution(int32_t row) const {
    return buffers.get<T>(SS_SUBSTITUTE_SOLUTION) + int64_t{row} * task.columns.count + c;
  }

  __device__ T right_side(int32_t place) const {
    const T *b = buffers.get<T>(SS_SUBSTITUTE_RIGHT_SIDE);
    const T value = b[(task.columns.first + c) * task.columns.rows + place];
    return task.conjugates ? conj(value) : value;
  }

  // Takes every stride-th coupling of a lane's row. Those within the group go to `square`.
  __device__ Coupled<T> add_up(int64_t begin, int32_t end, int32_t stride, int32_t lane,
                               T (*square)[warp_size]) const {
    const ss_coupling *couplings = buffers.get<ss_coupling>(SS_SUBSTITUTE_COUPLINGS);
    const T *values = buffers.get<T>(SS_SUBSTITUTE_VALUES);
    Coupled<T> found = {};
    for (int64_t first = begin; first < end; first += batch * stride) {
      ss_coupling terms[batch];
      T value[batch], known[batch];
#pragma unroll
      for (int32_t k = 0; k < batch; k++)
        terms[k] = first + k * stride < end ? couplings[first + k * stride] : ss_coupling{-1, 0};
#pragma unroll
      for (int32_t k = 0; k < batch; k++) {
        const bool is_outer = terms[k].row >= 0 && !contains(group, terms[k].row);
        value[k] = terms[k].row >= 0 ? load_read_only(values + terms[k].value) : T{};
        known[k] = is_outer ? poll(solution(terms[k].row)) : T{};
      }
#pragma unroll
      for (int32_t k = 0; k < batch; k++) {
        value[k] = task.is_adjoint ? conj(value[k]) : value[k];
        while (is_pending(known[k]) && contains(awaited, terms[k].row))
          known[k] = poll(solution(terms[k].row));
        if (contains(group, terms[k].row)) {
          square[terms[k].row - group.begin][lane] = value[k];
          found.inner |= 1U << (terms[k].row - group.begin);
        } else {
          found.sum = found.sum + value[k] * conj(known[k]);
        }
      }
    }
    return found;
  }

  // For a whole warp. A lane without a row gives -1.
  __device__ Coupled<T> couple(int32_t row, T (*square)[warp_size]) const {
    const int32_t *start = buffers.get<int32_t>(SS_SUBSTITUTE_START), lane = lane_of_thread();
    const int32_t begin = row < 0 ? 0 : start[row], end = row < 0 ? 0 : start[row + 1];
    const bool is_long = end - begin > long_row;
    Coupled<T> found = add_up(begin, is_long ? begin : end, 1, lane, square);
    for (uint32_t left = __ballot_sync(all_lanes, is_long); left; left &= left - 1) {
      const int32_t owner = __ffs(static_cast<int32_t>(left)) - 1;
      const int64_t first = int64_t{shuffle(begin, owner)} + lane;
      Coupled<T> part = add_up(first, shuffle(end, owner), warp_size, owner, square);
      for (int32_t distance = warp_size / 2; distance > 0; distance /= 2) {
        part.sum = part.sum + shuffle(part.sum, lane ^ distance);
        part.inner |= shuffle(part.inner, lane ^ distance);
      }
      found = lane == owner ? part : found;
    }
    return found;
  }
};

// A lane's row of a block's matrix, times the values of that block's lanes.
template <typename T>
__device__ T multiply(const Square<T> &square, T *vector, ss_range block, bool takes_part, T own) {
  const int32_t lane = lane_of_thread();
  T sum = {};
  if (takes_part)
    vector[lane] = own;
  __syncwarp();
  for (int32_t j = block.begin; takes_part && j < block.end; j++)
    sum = sum + square[j][lane] * vector[j];
  __syncwarp();
  return sum;
}

template <typename T>
__device__ void solve_group(const Column<T> &column) {
  // The first has the couplings within the group, around the blocks' first inverse factors.
  __shared__ Square<T> first, second;
  __shared__ T vector[warp_size];
  const Buffers &buffers = column.buffers;
  const int32_t lane = lane_of_thread(), row = column.group.begin + lane;
  const bool has_row = row < column.group.end;
  ss_range block = {0, 0};
  T t = {};
  if (has_row) {
    const ss_block_row own = buffers.get<ss_block_row>(SS_SUBSTITUTE_ROWS)[row];
    const int32_t place = buffers.get<int32_t>(SS_SUBSTITUTE_ORDER)[row];
    const int32_t sides =
        SS_SUBSTITUTE_FACTOR + 2 * (own.cluster - column.task.small.clusters.begin);
    const T *g = buffers.get<T>(sides) + own.tile, *h = buffers.get<T>(sides + 1) + own.tile;
    block = {lane - own.place, lane - own.place + own.size};
#pragma unroll 4
    for (int32_t j = 0; j < own.size; j++) {
      first[block.begin + j][lane] = load_read_only(g + own.place + j * own.size);
      second[block.begin + j][lane] = conj(load_read_only(h + j + own.place * own.size));
    }
    t = convert<T>(convert<Wide<T>>(column.right_side(place)) *
                   buffers.get<double>(SS_SUBSTITUTE_SCALES)[place]);
  }
  Coupled<T> coupled = column.couple(has_row ? row : -1, first);
  t = t - coupled.sum;
  __syncwarp();
  const uint32_t block_lanes =
      has_row ? all_lanes >> (warp_size - (block.end - block.begin)) << block.begin : 0;
  for (uint32_t done = __ballot_sync(all_lanes, !has_row); done != all_lanes;) {
    const uint32_t waiting = __ballot_sync(all_lanes, coupled.inner != 0);
    const bool is_ready = !(done >> lane & 1) && !(waiting & block_lanes);
    const T x =
        multiply(second, vector, block, is_ready, multiply(first, vector, block, is_ready, t));
    if (is_ready) {
      vector[lane] = x;
      publish(column.solution(row), conj(x));
    }
    __syncwarp();
    done |= __ballot_sync(all_lanes, is_ready);
    for (uint32_t known = coupled.inner & done; known; known &= known - 1) {
      const int32_t j = __ffs(static_cast<int32_t>(known)) - 1;
      t = t - first[j][lane] * vector[j];
    }
    coupled.inner &= ~done;
  }
  __syncwarp();
}

template <typename T>
__global__ void __launch_bounds__(warp_size)
    solve_small(const __grid_constant__ Buffers buffers,
                const __grid_constant__ ss_substitute_arguments task, uint32_t *counter) {
  const ss_range groups = task.small.groups;
  const int32_t *start = buffers.get<int32_t>(SS_SUBSTITUTE_GROUPS);
  for (;;) {
    const uint32_t ticket = shuffle(threadIdx.x == 0 ? atomicAdd(counter, 1) : 0, 0);
    const uint32_t columns = task.columns.count, turn = ticket / columns;
    if (turn >= static_cast<uint32_t>(groups.end - groups.begin))
      return;
    const int32_t group = task.is_adjoint ? groups.end - 1 - turn : groups.begin + turn;
    solve_group(Column<T>{buffers, task, static_cast<int32_t>(ticket % columns), task.small.rows,
                          ss_range{start[group], start[group + 1]}});
  }
}

template <typename T>
__global__ void __launch_bounds__(stage_threads)
    start_stage(const __grid_constant__ Buffers buffers,
                const __grid_constant__ ss_substitute_arguments task) {
  const Column<T> column = {buffers, task, static_cast<int32_t>(blockIdx.y), {0, 0}, {0, 0}};
  const int64_t row = task.next.begin + int64_t{blockIdx.x} * stage_threads + threadIdx.x;
  const T sum = column.couple(row < task.next.end ? static_cast<int32_t>(row) : -1, nullptr).sum;
  if (row >= task.next.end)
    return;
  const int32_t place = buffers.get<int32_t>(SS_SUBSTITUTE_ORDER)[row];
  if (place >= task.columns.rows) // a spare unknown
    return;
  const double inverse = 1 / buffers.get<double>(SS_SUBSTITUTE_SCALES)[place];
  buffers.get<T>(SS_SUBSTITUTE_NEXT)[column.c * task.columns.rows + place] =
      column.right_side(place) - convert<T>(convert<Wide<T>>(sum) * inverse);
}

// Enough warps to have the next few levels loaded. More would only crowd the cache with their
// polling.
int32_t warps_for(const ss_substitute_arguments &task, int32_t processors) {
  constexpr int64_t levels_ahead = 16, most_on_a_processor = 12;
  const int64_t groups = task.small.groups.end - task.small.groups.begin;
  const int64_t busy = std::min(groups, levels_ahead * groups / task.small.levels + 4);
  return static_cast<int32_t>(
      std::min(busy * task.columns.count, most_on_a_processor * processors));
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_substitute_cuda) {
  const auto &task = *static_cast<const ss_substitute_arguments *>(arguments);
  const int64_t row_bytes = task.columns.count * ss_scalar_size(task.scalar);
  const int32_t first_work = ss_substitute_first_work(&task);
  const int32_t small = task.small.rows.end - task.small.rows.begin;
  cudaStream_t stream = ss_device_stream(worker);
  char *z = static_cast<char *>(buffers[SS_SUBSTITUTE_SOLUTION]);
  auto *counter = reinterpret_cast<uint32_t *>(z + task.rows * row_bytes);
  Buffers described;
  SS_CHECK(describe_buffers(worker, buffers, first_work, &described));
  for (int32_t s = 0; s < task.sweeps; s++)
    SS_CHECK(ss_device_check(
        cudaMemcpyAsync(z + task.first_pivot[s] * row_bytes, buffers[first_work + s],
                        (task.first_pivot[s + 1] - task.first_pivot[s]) * row_bytes,
                        cudaMemcpyDeviceToDevice, stream)));
  if (small > 0) {
    SS_CHECK(ss_device_check(
        cudaMemsetAsync(z + task.small.rows.begin * row_bytes, 0xff, small * row_bytes, stream)));
    SS_CHECK(ss_device_check(cudaMemsetAsync(counter, 0, sizeof *counter, stream)));
  }
  dispatch(task.scalar, [&](auto zero) {
    using T = decltype(zero);
    const dim3 grid(blocks_of(task.next.end - task.next.begin, stage_threads), task.columns.count);
    if (small > 0)
      solve_small<T><<<warps_for(task, ss_device_processors(worker)), warp_size, 0, stream>>>(
          described, task, counter);
    if (grid.x > 0)
      start_stage<T><<<grid, stage_threads, 0, stream>>>(described, task);
  });
  return STARSOLVE_SUCCESS;
}
