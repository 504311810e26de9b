// Where a tensor operand lies in shared memory, and which thread has which line of it.
//
// A tile is one component of one cell, with (i, j, k) along the axes (x, y, z). A quadrilateral
// has no y, and a line has only z. There are up to three planes of tiles: the values, and the
// derivatives along x and along y. src/operator/cuda/banks.c mirrors this file to choose
// strides.
#pragma once

#include "codelets/operator/cuda/access.cuh"
#include "codelets/operator/cuda/contraction.cuh"

namespace ss {

template <class F>
struct Tiles {
  static constexpr int32_t P = F::nodes_1d, Q = points_1d;
  static constexpr int32_t nodes_x = dimension > 1 ? P : 1, nodes_y = dimension > 2 ? P : 1;
  static constexpr int32_t points_x = dimension > 1 ? Q : 1, points_y = dimension > 2 ? Q : 1;
  static constexpr int32_t count = cells * F::pass_width, plane = count * F::tile_stride;
  static constexpr int32_t y_lines = count * nodes_x * P, x_lines = count * points_y * P;
  static constexpr int32_t y_trips = (y_lines + threads - 1) / threads;
  static constexpr int32_t x_trips = (x_lines + threads - 1) / threads;

  struct YLine {
    bool exists;
    int32_t cell, component;
    int64_t node;
    Real *at;
  };

  // Neighbouring threads get nodes that are likely to be neighbours in the vector.
  SS_INLINE YLine y_line(int32_t trip) {
    constexpr uint32_t inner = F::interleaved ? F::pass_width : 1, outer = F::pass_width / inner;
    const uint32_t line = trip * threads + threadIdx.x, rest = line / inner;
    const int32_t i = rest % nodes_x, k = rest / nodes_x % P;
    const int32_t component = line % inner + rest / (nodes_x * P) % outer;
    const int32_t cell = rest / (nodes_x * P * outer);
    return {(trip + 1) * threads <= y_lines || line < y_lines, cell, component,
            k * nodes_x * nodes_y + i,
            work + (cell * F::pass_width + component) * F::tile_stride + k * F::k_stride + i};
  }

  SS_INLINE bool has_x_line(int32_t trip) {
    return (trip + 1) * threads <= x_lines || trip * threads + threadIdx.x < x_lines;
  }

  SS_INLINE Real *x_line(int32_t trip) {
    const uint32_t line = trip * threads + threadIdx.x;
    return work + line / F::tile_period % count * F::tile_stride +
           line / F::k_period % P * F::k_stride + line / F::j_period % points_y * F::j_stride;
  }

  SS_INLINE Real *z_line(int32_t component) {
    const uint32_t row = own_row();
    return work + (own_cell() * F::pass_width + component) * F::tile_stride +
           row / points_x * F::j_stride + row % points_x;
  }
};

template <int32_t N>
SS_INLINE Line<N> load_line(const Real *from, int32_t stride) {
  Line<N> line;
#pragma unroll
  for (int32_t i = 0; i < N; i++)
    line.at[i] = from[i * stride];
  return line;
}

template <int32_t N>
SS_INLINE void store_line(Real *to, int32_t stride, const Line<N> &line) {
#pragma unroll
  for (int32_t i = 0; i < N; i++)
    to[i * stride] = line.at[i];
}

// What tensor inputs and outputs have in common. A pass takes F::pass_width components.
template <class F>
struct TensorOperand : Operand {
  using S = Tiles<F>;
  using C = Contraction<F>;
  static constexpr bool has_value = F::value_at >= 0, has_derivative = F::derivative_at >= 0;
  static constexpr int32_t passes = F::components / F::pass_width;

  uint32_t places[S::y_trips][S::nodes_y];
  Line<S::Q> values[F::components], derivatives[F::components][dimension];

  SS_METHOD void clear() {
    reset(values);
    reset(derivatives);
  }

  SS_METHOD void locate_pass(const Arguments &on, Batch batch, int32_t first) {
    reset(places);
#pragma unroll
    for (int32_t trip = 0; trip < S::y_trips; trip++) {
      const auto line = S::y_line(trip);
      if (line.exists)
#pragma unroll
        for (int32_t j = 0; j < S::nodes_y; j++)
          places[trip][j] = Access<F>::locate(on, batch.number(line.cell), first + line.component,
                                              line.node + j * S::nodes_x);
    }
  }
};

} // namespace ss
