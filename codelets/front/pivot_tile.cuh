// The pivoted factorization of a diagonal tile in shared memory, by all the warps of a block.
//
// Nothing is exchanged: masks say which rows and columns are left. A pivot p at (r, q) does
//   M(i, c) -= M(i, q) M(r, c) / p   for i != r and c != q, unless row i and column c are both
//   done.
// Applied to the rows that are done, this builds U^-1 in their place, and applied to such columns
// L^-1, each line still to be divided by its -p. What a pivot reads of its own row and column is
// not written, so it takes one barrier. Every warp takes the same decisions for itself.
//
// The symmetric forms need only U^-1. They rotate a 2 x 2 pivot by 45 degrees, which moves its
// large coupling to the diagonal and makes it two ordinary pivots.
#pragma once

#include "codelets/common/fronts.h"
#include "codelets/front/pivot_math.cuh"

namespace ss {

template <typename T>
struct Square {
  T *values;
  int32_t stride;

  __device__ T &operator()(int32_t i, int32_t j) const {
    return values[i + j * stride];
  }
};

// Each thread has one, and lanes of the same number agree. The tile is read in whole batches of
// rows and columns, so its storage must extend that far. If `Whole`, it is padded with zeros to
// SS_STEP of them, and there is a warp for each batch.
template <typename T, bool Whole>
struct PivotTile {
  // A pivot is at least this share of the rest of its row and column.
  static constexpr Real<T> dominance = 0.4F;
  static constexpr int32_t most_warps = 8, batch = 4;

  const ss_form form;
  const int32_t order, warp, warps;
  const Square<T> tile;
  const int32_t lane = static_cast<int32_t>(threadIdx.x) % warp_size;
  const uint32_t whole = all_lanes >> (warp_size - order);

  uint32_t rows_left = whole, columns_left = whole;
  uint32_t firsts = 0, nulls = 0, flips = 0, negatives = 0; // a bit for each turn
  int32_t row = lane, column = lane;                        // of the pivot of turn `lane`
  T pivot = {};                                             // and its value
  int32_t row_turn = lane, column_turn = lane;              // that took row and column `lane`
  T rotation = {};                                          // if `lane` is the second of a pair

  __device__ T reflect(T value) const {
    return form == SS_LDLT ? value : conj(value);
  }

  __device__ bool has(uint32_t mask, int32_t bit) const {
    return mask >> bit & 1;
  }

  // Leaves the multipliers of the rows below: H^-H in the tile, and for LU G^-H in `second_side`.
  // The column for a turn stays where that turn's pivot was. There are barriers at both ends. A
  // `Whole` tile needs storage in `second_side` for every form.
  __device__ __forceinline__ void factor(Square<T> second_side) {
    __syncthreads();
    int32_t turn = 0;
    if constexpr (Whole)
      turn = form == SS_LU ? 0 : take_leading_pivots(second_side);
#pragma unroll 1
    for (; turn < order; turn++) // most tiles need nothing else
      if (!eliminate(turn, turn, true))
        break;
    const bool is_in_order = turn == order;
    // A weak diagonal entry of a symmetric form waits, or it would cause a search at every turn.
    uint32_t ahead = all_lanes;
    for (int32_t r = turn, q = turn, follower = -1, settled = 0; turn < order;) {
      if (!eliminate(r, q, turn >= settled)) {
        ahead = form == SS_LU ? all_lanes : ~1U << r;
        settled = choose(turn, &r, &q, &follower);
        continue;
      }
      row = lane == turn ? r : row;
      column = lane == turn ? q : column;
      row_turn = lane == r ? turn : row_turn;
      column_turn = lane == q ? turn : column_turn;
      r = follower < 0 ? first_of(rows_left, ahead) : follower;
      q = follower < 0 ? first_of(columns_left, ahead) : follower;
      follower = -1;
      turn++;
    }
    finish(second_side, is_in_order);
  }

  // Writes the lane's record, but for `largest` and its delay.
  __device__ void describe(ss_pivot_record *record) const {
    const T factor = has(flips, lane) ? -pivot : pivot;
    record->real = re(factor);
    record->imaginary = im(factor);
    record->sign = has(negatives, lane) ? -1 : 1;
    record->row = static_cast<uint8_t>(row);
    record->column = static_cast<uint8_t>(column);
    record->pair = has(firsts, lane)        ? SS_PAIR_FIRST
                   : has(firsts << 1, lane) ? SS_PAIR_SECOND
                                            : SS_UNPAIRED;
    record->is_null = has(nulls, lane);
  }

  // Stores one side's inverse, given the other's multipliers, with `count` warps of which this is
  // number `first`. The lane's row is multiplied by `scale`.
  __device__ void store(Square<T> other, Real<T> scale, T *corner, int64_t stride, int32_t first,
                        int32_t count) const {
    for (int32_t j = first; j < order && lane < order; j += count)
      corner[lane + j * stride] = reflect(other(j, column)) * scale;
  }

  // The steps of `factor`.

  __device__ int32_t first_of(uint32_t mask, uint32_t preferred) const {
    return __ffs(mask & preferred ? mask & preferred : mask) - 1;
  }

  __device__ T pivot_at(int32_t r, int32_t q) const {
    return form == SS_LDLH ? make<T>(re(tile(r, q))) : tile(r, q);
  }

  __device__ Real<T> null_size() const {
    return static_cast<Real<T>>(ss_null_pivot(sizeof(Real<T>) == sizeof(float)));
  }

  __device__ bool outweighs(T candidate, T in_column, T in_row) const {
    const Real<T> bound = size_of(candidate) * (1 / dominance);
    return !(size_of(candidate) > null_size()) |
           (has(rows_left, lane) & (size_of(in_column) > bound)) |
           (has(columns_left, lane) & (size_of(in_row) > bound));
  }

  // Takes a pivot, unless it is tested and found weak. A symmetric form reads the pivot's row from
  // its column, and stores that for U^-1: rounding makes the two differ, by as much as a tiny
  // pivot.
  __device__ __forceinline__ bool eliminate(int32_t r, int32_t q, bool tests) {
    const bool is_lu = form == SS_LU, exists = Whole || lane < order;
    const int32_t i = exists ? lane : r, step = is_lu ? tile.stride : 1;
    const uint32_t later = columns_left & ~(1U << q), changing = is_lu ? whole & ~(1U << q) : later;
    const bool mirrors = !is_lu && lane == r;
    const uint32_t written = i == r && !mirrors ? 0 : has(rows_left, lane) ? changing : later;
    const T value = pivot_at(r, q), own = tile(i, q), quotient = own * reciprocal(value);
    const T multiplier = mirrors ? make<T>(-1) : quotient;
    const bool is_weak = outweighs(value, own, is_lu ? tile(r, exists ? lane : q) : own);
    const T *across = is_lu ? &tile(r, 0) : &tile(0, q);
    const auto update = [&](int32_t first, uint32_t columns) {
      T *entries = &tile(i, first), values[batch];
#pragma unroll
      for (int32_t e = 0; e < batch; e++) {
        const T above = across[(first + e) * step], old = entries[e * tile.stride];
        values[e] = (mirrors ? T{} : old) - multiplier * (form == SS_LDLH ? conj(above) : above);
      }
#pragma unroll
      for (int32_t e = 0; e < batch; e++)
        if (has(columns >> first, e))
          entries[e * tile.stride] = values[e];
    };
    const bool fails = __any_sync(all_lanes, is_weak) & tests;
    if constexpr (Whole)
      update(warp * batch, fails ? 0 : written); // with no branch, its loads overlap the test
    if (fails)
      return false;
#pragma unroll 1
    for (int32_t first = warp * batch; !Whole && first < order; first += warps * batch)
      if (exists && (changing >> first) % (1U << batch) != 0)
        update(first, written);
    rows_left &= ~(1U << r);
    columns_left = later;
    __syncthreads();
    return true;
  }

  // Does what `eliminate` would along the diagonal of a symmetric form, up to the first weak entry,
  // and returns their number. Each warp keeps a batch of columns in registers and takes their
  // pivots alone, so a batch needs one barrier. From a weak entry on, the multipliers are 0.
  __device__ __forceinline__ int32_t take_leading_pivots(Square<T> multipliers) {
    __shared__ int32_t taken_after[most_warps];
    const int32_t first = warp * batch;
    T entries[batch] = {};
    const auto update = [&](int32_t e, bool mirrors, T multiplier, T above) {
      entries[e] =
          (mirrors ? T{} : entries[e]) - multiplier * (form == SS_LDLH ? conj(above) : above);
    };
#pragma unroll
    for (int32_t e = 0; e < batch; e++)
      entries[e] = tile(lane, first + e);
    int32_t taken = 0, owner = 0;
#pragma unroll 1
    for (; taken == owner * batch && taken < order; owner++) {
      if (warp == owner) {
#pragma unroll
        for (int32_t k = 0; k < batch; k++) {
          const int32_t q = first + k;
          const T own = tile(lane, q) = entries[k], diagonal = shuffle(own, q);
          const T value = form == SS_LDLH ? make<T>(re(diagonal)) : diagonal;
          const T quotient = own * reciprocal(value), rest = lane < q ? T{} : own;
          const bool goes = !__any_sync(all_lanes, outweighs(value, rest, rest)) & (taken == q);
          const T multiplier = multipliers(lane, q) = !goes       ? T{}
                                                      : lane == q ? make<T>(-1)
                                                                  : quotient;
          taken += goes;
#pragma unroll
          for (int32_t e = k + 1; e < batch; e++)
            update(e, goes && lane == q, multiplier, shuffle(own, first + e));
        }
        if (lane == 0)
          taken_after[owner] = taken;
      }
      __syncthreads();
      taken = taken_after[owner];
      if (warp > owner) {
#pragma unroll
        for (int32_t k = 0; k < batch; k++) {
          const int32_t q = owner * batch + k;
#pragma unroll
          for (int32_t e = 0; e < batch; e++)
            update(e, lane == q && q < taken, multipliers(lane, q), tile(first + e, q));
        }
      }
    }
    if (taken < order) {
#pragma unroll
      for (int32_t e = 0; e < batch; e++)
        if (warp >= owner)
          tile(lane, first + e) = entries[e];
      __syncthreads();
    }
    rows_left = columns_left = taken < order ? whole >> taken << taken : 0;
    return taken;
  }

  // The size of the best entry that is left, with its column and row in the last ten bits. In a
  // symmetric form an entry off the diagonal counts for `dominance` of its size.
  __device__ __forceinline__ uint32_t search() const {
    __shared__ uint32_t found[most_warps];
    uint32_t best = 0;
#pragma unroll 4
    for (int32_t first = 0; first < (Whole ? SS_STEP : order); first += warps) {
      const int32_t c = first + warp;
      const bool is_left = has(rows_left, lane) && has(columns_left, c);
      const Real<T> weight = form == SS_LU || c == lane ? 1 : dominance;
      const T entry = is_left ? tile(lane, c) : T{};
      const T value = form == SS_LDLH && c == lane ? make<T>(re(entry)) : entry;
      best = max(best, size_bits(value * weight) >> 10 << 10 | c << 5 | lane);
    }
    best = warp_maximum(best);
    if (lane == 0)
      found[warp] = best;
    __syncthreads();
    return warp_maximum(lane < warps ? found[lane] : 0);
  }

  // Complete pivoting. Returns the turn before which no more pivots need a test.
  __device__ __forceinline__ int32_t choose(int32_t turn, int32_t *r, int32_t *q,
                                            int32_t *follower) {
    const uint32_t best = search();
    const int32_t best_row = best % warp_size, best_column = best / warp_size % warp_size;
    if (best >> 10 <= size_bits(null_size() * (form == SS_LU ? 1 : dominance)) >> 10) {
      for (int32_t c = warp; c < order; c += warps)
        if (has(rows_left, lane) && has(columns_left, c))
          tile(lane, c) = make<T>(rank_in(rows_left, lane) == rank_in(columns_left, c));
      __syncthreads();
      nulls = all_lanes << turn;
      return order;
    }
    *q = best_column;
    if (form == SS_LU || best_row == best_column) {
      *r = best_row;
      flips |= (rank_in(rows_left, *r) + rank_in(columns_left, *q)) % 2U << turn;
      return turn + 1;
    }
    rotate(best_column, best_row);
    *r = best_column;
    *follower = best_row;
    firsts |= 1U << turn;
    return turn + 2;
  }

  __device__ int32_t rank_in(uint32_t mask, int32_t bit) const {
    return __popc(mask & ((1U << bit) - 1));
  }

  // Columns a and b become (a + s b) / sqrt(2) and (a - s b) / sqrt(2), and so do the rows. The
  // phase s makes the coupling add to the mean of their diagonal entries.
  __device__ __forceinline__ void rotate(int32_t a, int32_t b) {
    const T coupling = tile(b, a), sum = pivot_at(a, a) + pivot_at(b, b);
    const T phase = form == SS_LDLT ? make<T>(1) : phase_of(coupling);
    const T s = re(conj(sum) * (conj(phase) * coupling)) < 0 ? -phase : phase;
    rotation = lane == b ? s : rotation;
    __syncthreads();
    if (warp == 0) {
      if (lane == 0)
        tile(a, b) = reflect(coupling);
      for (int32_t by_rows = 0; by_rows < 2; by_rows++) {
        __syncwarp();
        if (lane < order) {
          T &first = by_rows ? tile(a, lane) : tile(lane, a);
          T &second = by_rows ? tile(b, lane) : tile(lane, b);
          const T kept = first, turned = second * (by_rows ? reflect(s) : s);
          first = (kept + turned) * static_cast<Real<T>>(M_SQRT1_2);
          second = (kept - turned) * static_cast<Real<T>>(M_SQRT1_2);
        }
      }
    }
    __syncthreads();
  }

  // 1 / sqrt(pivot) for SS_LDLT, and otherwise 1 / sqrt(|pivot|).
  __device__ T scale_of(T phase) const {
    const Real<T> shrink = rsqrt(re(pivot * conj(phase)));
    if (!Traits<T>::is_complex || form != SS_LDLT)
      return make<T>(shrink);
    const T halfway = re(phase) < 0 ? make<T>(im(phase), 1 - re(phase)) : phase + make<T>(1);
    return conj(phase_of(halfway)) * shrink;
  }

  // Scales the inverted triangles, and undoes the rotations.
  __device__ __forceinline__ void finish(Square<T> second_side, bool is_in_order) {
    pivot = lane < order ? pivot_at(row, column) : make<T>(1);
    negatives = __ballot_sync(all_lanes, form == SS_LDLH && re(pivot) < 0);
    const T divisor = -reciprocal(pivot), phase = phase_of(pivot), scale = scale_of(phase);
    if (form == SS_LU) {
      const T own = shuffle(divisor, row_turn), turned = scale * phase;
      const int32_t source = shuffle(column, row_turn);
      for (int32_t k = warp; k < order; k += warps) {
        const int32_t r = shuffle(row, k), q = shuffle(column, k);
        const T factor = shuffle(turned, k);
        if (lane < order)
          second_side(lane, q) = row_turn < k    ? conj(tile(r, source) * own) * factor
                                 : row_turn == k ? factor
                                                 : T{};
      }
    }
    __syncthreads();
    if (is_in_order)
      scale_in_place(divisor, scale);
    else
      scale_by_turns(divisor, scale);
    __syncthreads();
  }

  __device__ __forceinline__ void scale_in_place(T divisor, T scale) const {
#pragma unroll 4
    for (int32_t k = warp; k < order; k += warps) {
      const T value = (lane < k ? tile(lane, k) * divisor : make<T>(lane == k)) * shuffle(scale, k);
      if (lane < order)
        tile(lane, k) = value;
    }
  }

  __device__ __forceinline__ void scale_by_turns(T divisor, T scale) const {
    const T own = shuffle(divisor, column_turn);
    const bool is_first = has(firsts, column_turn), is_second = has(firsts << 1, column_turn);
    const int32_t source = shuffle(row, column_turn);
    const int32_t other_of_pair = shuffle(column, column_turn + is_first - is_second);
    for (int32_t k = warp; k < order; k += warps) {
      const int32_t q = shuffle(column, k);
      T value = lane < order && column_turn < k ? tile(source, q) * own : make<T>(column_turn == k);
      value = value * shuffle(scale, k);
      if (firsts) {
        const T other = shuffle(value, other_of_pair);
        const T mixed = is_first ? other + value : (other - value) * rotation;
        value = is_first || is_second ? mixed * static_cast<Real<T>>(M_SQRT1_2) : value;
      }
      __syncwarp();
      if (lane < order)
        tile(lane, q) = value;
    }
  }
};

} // namespace ss
