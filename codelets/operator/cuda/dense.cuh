// Operands whose basis is a full table: simplices, H(div), H(curl) and any other of the user's.
//
// Neighbouring threads have neighbouring cells, so they read the same entry of the table, and
// consecutive words of shared memory. A cell with one row of threads needs no barrier. The tables
// are padded with zeros and ordered so that each thread reads its entries one after another.
#pragma once

#include "codelets/operator/cuda/access.cuh"

namespace ss {

template <class F>
struct DenseOperand : Operand {
  static constexpr int32_t value_size = F::value_at >= 0 ? F::value_size : 0;
  static constexpr int32_t derivative_size = F::derivative_at >= 0 ? F::derivative_size : 0;
  static constexpr int32_t size = value_size + derivative_size;
  static constexpr int32_t row_nodes = (F::nodes + rows - 1) / rows; // of the nodes, for each row
  static constexpr int32_t passes = F::components / F::pass_width;

  Real numbers[F::components][size][depth];

  SS_METHOD void clear() {
    reset(numbers);
  }

  // Where number k of a component is in `in` or `out`.
  SS_INLINE int32_t position(int32_t component, int32_t k) {
    return k < value_size ? F::value_at + component * value_size + k
                          : F::derivative_at + component * derivative_size + k - value_size;
  }

  SS_INLINE Real &staged(int32_t item, int32_t c) {
    return work[(item * F::pass_width + c) * cells + own_cell()];
  }

  SS_INLINE void barrier() {
    if constexpr (rows > 1)
      __syncthreads();
  }
};

// The table is at [node][k][row][step].
template <class F>
struct DenseInput : DenseOperand<F> {
  using D = DenseOperand<F>;

  SS_INLINE void gather(const Arguments &on, uint32_t cell, int32_t first) {
#pragma unroll(D::row_nodes < 16 ? D::row_nodes : 8)
    for (int32_t s = 0; s < D::row_nodes; s++) {
      const int32_t node = own_row() + rows * s;
      if (node < F::nodes)
#pragma unroll
        for (int32_t c = 0; c < F::pass_width; c++)
          D::staged(node, c) =
              Access<F>::read(on, Access<F>::locate(on, cell, first + c, node), first + c, node);
    }
  }

  SS_METHOD void multiply(int32_t first) {
    Real sums[F::pass_width][D::size][depth] = {};
#pragma unroll(rows == 1 && F::nodes <= 32 ? F::nodes : 2)
    for (int32_t node = 0; node < F::nodes; node++)
#pragma unroll
      for (int32_t k = 0; k < D::size; k++) {
        const Real *const entries =
            ss_tables + F::table + ((node * D::size + k) * rows + own_row()) * depth;
#pragma unroll(unrolled ? depth : 1)
        for (int32_t step = 0; step < depth; step++)
#pragma unroll
          for (int32_t c = 0; c < F::pass_width; c++)
            sums[c][k][step] += entries[step] * D::staged(node, c);
      }
#pragma unroll
    for (int32_t item = 0; item < F::pass_width * D::size; item++)
#pragma unroll(unrolled ? depth : 1)
      for (int32_t step = 0; step < depth; step++)
        this->numbers[first + item / D::size][item % D::size][step] =
            sums[item / D::size][item % D::size][step];
  }

  SS_METHOD void prefetch(const Arguments &on, Batch next) {
    Access<F>::prefetch(on, next);
  }

  SS_METHOD void evaluate(const Arguments &on, Batch batch) {
#pragma unroll(unrolled ? D::passes : 1)
    for (int32_t first = 0; first < F::components; first += F::pass_width) {
      if (has_points())
        gather(on, batch.number(own_cell()), first);
      D::barrier();
      if (has_points())
        multiply(first);
      D::barrier();
    }
  }

  SS_METHOD void get(const Arguments &, Batch, int32_t step, Real *in) {
#pragma unroll
    for (int32_t c = 0; c < F::components; c++)
#pragma unroll
      for (int32_t k = 0; k < D::size; k++)
        in[D::position(c, k)] = this->numbers[c][k][step];
  }
};

// The table is at [k][point][row][s], for the node row + rows * s.
template <class F>
struct DenseOutput : DenseOperand<F> {
  using D = DenseOperand<F>;
  static constexpr int32_t terms = D::size * points;

  SS_METHOD void put(const Arguments &, Batch, int32_t step, const Real *out) {
#pragma unroll
    for (int32_t c = 0; c < F::components; c++)
#pragma unroll
      for (int32_t k = 0; k < D::size; k++)
        this->numbers[c][k][step] = out[D::position(c, k)];
  }

  SS_METHOD void stage(int32_t first) {
#pragma unroll(unrolled ? depth : 1)
    for (int32_t step = 0; step < depth; step++) {
      const int32_t point = own_row() + rows * step;
      if (point < points)
#pragma unroll
        for (int32_t k = 0; k < D::size; k++)
#pragma unroll
          for (int32_t c = 0; c < F::pass_width; c++)
            D::staged(k * points + point, c) = this->numbers[first + c][k][step];
    }
  }

  SS_INLINE void scatter(const Arguments &on, uint32_t cell, int32_t first) {
    Real sums[D::row_nodes][F::pass_width] = {};
#pragma unroll(rows == 1 && terms <= 32 ? terms : 4)
    for (int32_t term = 0; term < terms; term++) {
      const Real *const entries = ss_tables + F::table + (term * rows + own_row()) * D::row_nodes;
#pragma unroll
      for (int32_t s = 0; s < D::row_nodes; s++)
#pragma unroll
        for (int32_t c = 0; c < F::pass_width; c++)
          sums[s][c] += entries[s] * D::staged(term, c);
    }
#pragma unroll
    for (int32_t s = 0; s < D::row_nodes; s++) {
      const int32_t node = own_row() + rows * s;
      if (node < F::nodes)
#pragma unroll
        for (int32_t c = 0; c < F::pass_width; c++)
          Access<F>::add(on, Access<F>::locate(on, cell, first + c, node), first + c, node,
                         sums[s][c]);
    }
  }

  SS_METHOD void integrate(const Arguments &on, Batch batch) {
#pragma unroll(unrolled ? D::passes : 1)
    for (int32_t first = 0; first < F::components; first += F::pass_width) {
      if (has_points())
        stage(first);
      D::barrier();
      if (has_points() && batch.has(own_cell()))
        scatter(on, batch.first + own_cell(), first);
      D::barrier();
    }
  }
};

} // namespace ss
