// An input that is trilinear on each hexahedron, as most geometry is.
//
// One thread turns a component's 8 vertex values into the coefficients of 1, x, y, xy, z, xz, yz
// and xyz. Along a line of points the value and the derivatives are then linear in z, so that each
// costs one multiply-add at most. The table has the points of one direction.
#pragma once

#include "codelets/operator/cuda/access.cuh"

namespace ss {

template <class F>
struct TrilinearInput : Operand {
  static constexpr int32_t tiles = cells * F::components, trips = (tiles + threads - 1) / threads;

  struct Linear {
    Real constant, slope;
    SS_METHOD Real at(Real z) const {
      return constant + z * slope;
    }
  };

  Real vertices[trips][8];
  Linear value[F::components], along_x[F::components], along_y[F::components];

  // The last threads take them, because the first have lines of the other inputs.
  SS_INLINE uint32_t tile(int32_t trip) {
    return (trip + 1) * threads - 1 - threadIdx.x;
  }

  SS_METHOD void prefetch(const Arguments &on, Batch next) {
    Access<F>::prefetch(on, next);
  }

  SS_METHOD void fetch(const Arguments &on, Batch batch) {
    reset(vertices);
#pragma unroll
    for (int32_t trip = 0; trip < trips; trip++)
      if (tile(trip) < tiles) {
        const Real *const from = static_cast<const Real *>(__builtin_assume_aligned(
            Access<F>::address(on, batch.number(tile(trip) / F::components),
                               tile(trip) % F::components, 0),
            16));
#pragma unroll
        for (int32_t n = 0; n < 8; n++)
          vertices[trip][n] = from[n];
      }
  }

  SS_METHOD void evaluate(const Arguments &, Batch) {
#pragma unroll
    for (int32_t trip = 0; trip < trips; trip++) {
      if (tile(trip) >= tiles)
        continue;
      Real *const terms = vertices[trip];
#pragma unroll
      for (int32_t bit = 1; bit < 8; bit *= 2)
#pragma unroll
        for (int32_t n = 0; n < 8; n++)
          if (n & bit) {
            const Real low = terms[n - bit], high = terms[n];
            terms[n - bit] = high + low;
            terms[n] = high - low;
          }
#pragma unroll
      for (int32_t n = 0; n < 8; n++)
        work[F::work_at + tile(trip) * trilinear_stride + n] = terms[n] * Real{0.125};
    }
  }

  SS_METHOD void open() {
    const Real x = ss_tables[F::table + own_row() % points_1d];
    const Real y = ss_tables[F::table + own_row() / points_1d];
#pragma unroll
    for (int32_t c = 0; c < F::components; c++) {
      const Real *const of =
          work + F::work_at + (own_cell() * F::components + c) * trilinear_stride;
      along_x[c] = {of[1] + y * of[3], of[5] + y * of[7]};
      along_y[c] = {of[2] + x * of[3], of[6] + x * of[7]};
      value[c] = {of[0] + y * of[2] + x * along_x[c].constant,
                  of[4] + y * of[6] + x * along_x[c].slope};
    }
  }

  SS_METHOD void get(const Arguments &, Batch, int32_t step, Real *in) {
    const Real z = ss_tables[F::table + step];
#pragma unroll
    for (int32_t c = 0; c < F::components; c++) {
      if constexpr (F::value_at >= 0)
        in[F::value_at + c] = value[c].at(z);
      if constexpr (F::derivative_at >= 0) {
        in[F::derivative_at + 3 * c] = along_x[c].at(z);
        in[F::derivative_at + 3 * c + 1] = along_y[c].at(z);
        in[F::derivative_at + 3 * c + 2] = value[c].slope;
      }
    }
  }
};

} // namespace ss
