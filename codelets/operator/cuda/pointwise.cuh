// Operands without a basis, and the quadrature weight.
#pragma once

#include "codelets/operator/cuda/access.cuh"

namespace ss {

// One that is `preloaded` is loaded with the other inputs, and otherwise when its point is reached.
template <class F>
struct PointInput : Operand {
  static constexpr int32_t count = F::nodes == 1 ? 1 : depth;
  Real preloaded[F::preloaded ? count : 1][F::components];

  SS_INLINE void read(const Arguments &on, Batch batch, int32_t step, Real *to) {
    const uint32_t cell = batch.number(own_cell());
    const int64_t point = int64_t{own_row()} + rows * step;
    const int64_t node = F::nodes == 1 || (rows * depth > points && point >= points) ? 0 : point;
#pragma unroll
    for (int32_t c = 0; c < F::components; c++)
      to[c] = Access<F>::read(on, Access<F>::locate(on, cell, c, node), c, node);
  }

  SS_METHOD void fetch(const Arguments &on, Batch batch) {
    reset(preloaded);
    if (F::preloaded && has_points())
#pragma unroll
      for (int32_t step = 0; step < count; step++)
        read(on, batch, step, preloaded[step]);
  }

  SS_METHOD void get(const Arguments &on, Batch batch, int32_t step, Real *in) {
    if constexpr (F::preloaded)
#pragma unroll
      for (int32_t c = 0; c < F::components; c++)
        in[F::value_at + c] = preloaded[F::nodes == 1 ? 0 : step][c];
    else
      read(on, batch, step, in + F::value_at);
  }
};

template <class F>
struct PointOutput : Operand {
  SS_METHOD void put(const Arguments &on, Batch batch, int32_t step, const Real *out) {
    const int64_t node = int64_t{own_row()} + rows * step;
    if (!batch.has(own_cell()))
      return;
#pragma unroll
    for (int32_t c = 0; c < F::components; c++)
      Access<F>::add(on, Access<F>::locate(on, batch.first + own_cell(), c, node), c, node,
                     out[F::value_at + c]);
  }
};

struct Weight : Operand {
  Real of_row;

  SS_METHOD void open() {
    of_row = 1;
    if constexpr (points_1d > 0)
      for (uint32_t axis = 1, rest = opaque(own_row()); axis < dimension; axis++, rest /= points_1d)
        of_row *= ss_tables[weights + rest % points_1d];
  }

  SS_METHOD void get(const Arguments &, Batch, int32_t step, Real *in) {
    in[weight_at] = of_row * ss_tables[weights + (points_1d ? step : own_row() + rows * step)];
  }
};

} // namespace ss
