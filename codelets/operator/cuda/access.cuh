// Which cells and points a thread has, and how it reaches an operand's values.
//
// A thread block takes `cells` cells at a time: a batch. Each cell has `rows` threads, and the
// thread of row r holds the points r, r + rows, ..., up to `depth` of them. These constants, and a
// structure F of constants for each operand, come from src/operator/cuda/source.c.
#pragma once

namespace ss {

extern __shared__ __align__(16) Real work[];

SS_INLINE int32_t own_cell() {
  return cells_first ? threadIdx.x % cells : threadIdx.x / rows;
}

SS_INLINE int32_t own_row() {
  return cells_first ? threadIdx.x / cells : threadIdx.x % rows;
}

SS_INLINE bool has_points() {
  return cells * rows == threads || threadIdx.x < cells * rows;
}

struct Batch {
  uint32_t first, last;

  SS_METHOD bool has(int32_t cell) const {
    return first + cell < last;
  }
  // Past the end of the run, the last cell is read again.
  SS_METHOD uint32_t number(int32_t cell) const {
    return min(first + cell, last - 1);
  }
};

using Arguments = ss_cuda_arguments;

// Some threads skip the assignment that follows. Without this the compiler would keep the old value
// in registers for them, all through the batch.
template <class T, int32_t N>
SS_INLINE void reset(T (&array)[N]) {
#pragma unroll
  for (int32_t i = 0; i < N; i++)
    array[i] = {};
}

template <class T, int32_t M, int32_t N>
SS_INLINE void reset(T (&array)[M][N]) {
#pragma unroll
  for (int32_t i = 0; i < M; i++)
    reset(array[i]);
}

// The steps of a batch, in their order. Each kind of operand takes part in some of them.
struct Operand {
  SS_METHOD void locate(const Arguments &, Batch) {}   // loads indices
  SS_METHOD void fetch(const Arguments &, Batch) {}    // loads values
  SS_METHOD void prefetch(const Arguments &, Batch) {} // of the next batch
  SS_METHOD void clear() {}                            // forgets the last batch's points
  SS_METHOD void evaluate(const Arguments &, Batch) {} // by all threads together
  SS_METHOD void open() {}                             // before a thread's first point
  SS_METHOD void get(const Arguments &, Batch, int32_t, Real *) {}
  SS_METHOD void put(const Arguments &, Batch, int32_t, const Real *) {}
  SS_METHOD void close() {}                             // after its last
  SS_METHOD void integrate(const Arguments &, Batch) {} // by all threads together
};

template <class F>
struct Access {
  static constexpr int32_t index_sets = F::index_each ? F::components : 1;

  SS_INLINE int64_t grouped(uint32_t cell, int32_t sets, int64_t item) {
    return int64_t{cell / lanes} * (sets * F::nodes * lanes) + cell % lanes + item * lanes;
  }

  // The one load that an address depends on: an index, or else the cell's number.
  SS_INLINE uint32_t locate(const Arguments &on, uint32_t cell, int32_t component, int64_t node) {
    if constexpr (F::access == indexed)
      return __ldg(on.operands[F::slot].indices +
                   grouped(cell, index_sets, (F::index_each ? component * F::nodes : 0) + node));
    else if constexpr (F::access == strided)
      return __ldg(on.cells + cell);
    else
      return cell;
  }

  SS_INLINE Real *address(const Arguments &on, uint32_t place, int32_t component, int64_t node) {
    const ss_operand_data &data = on.operands[F::slot];
    Real *const values = static_cast<Real *>(data.values);
    if constexpr (F::access == packed)
      return values + grouped(place, F::components, component * F::nodes + node);
    else if constexpr (F::access == strided)
      return values + place * data.cell_stride + node * data.node_stride +
             component * data.component_stride;
    else if constexpr (F::index_each || F::components == 1)
      return values + (place & index_mask);
    else
      return values + component * (F::interleaved ? 1 : data.component_stride) +
             (place & index_mask);
  }

  SS_INLINE Real oriented(uint32_t place, Real value) {
    return F::oriented && place & index_negated ? -value : value;
  }

  // Data at the points is read once, and should not push the vectors out of the cache.
  SS_INLINE Real read(const Arguments &on, uint32_t place, int32_t component, int64_t node) {
    const Real *const from = address(on, place, component, node);
    if constexpr (F::access == indexed)
      return oriented(place, place & index_skip ? Real{0} : __ldg(from));
    else
      return F::nodes == points ? __ldcs(from) : __ldg(from);
  }

  // A plain store where no other cell writes is no faster: the cache does the addition.
  SS_INLINE void add(const Arguments &on, uint32_t place, int32_t component, int64_t node,
                     Real value) {
    Real *const to = address(on, place, component, node);
    if constexpr (F::access == strided)
      *to = on.adds ? *to + value : value;
    else
      add_if(!(place & index_skip), to, oriented(place, value));
  }

  // A batch's indices, or its packed values, lie in one piece.
  SS_INLINE void prefetch(const Arguments &on, Batch batch) {
    if (F::access == strided || threadIdx.x != 0 || !batch.has(0))
      return;
    const int32_t sets = F::access == packed ? F::components : index_sets;
    const int64_t begin = grouped(batch.first, sets, 0);
    const int64_t end = grouped(batch.number(cells - 1), sets, sets * F::nodes - 1) + 1;
    const ss_operand_data &data = on.operands[F::slot];
    const Real *const values = static_cast<const Real *>(data.values);
    if constexpr (F::access == packed)
      prefetch_bytes(values + begin, values + end);
    else
      prefetch_bytes(data.indices + begin, data.indices + end);
  }
};

} // namespace ss
