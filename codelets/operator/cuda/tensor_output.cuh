// An output with a tensor basis: the stages of tensor_input.cuh, transposed and in reverse.
#pragma once

#include "codelets/operator/cuda/clearing.cuh"
#include "codelets/operator/cuda/tiles.cuh"

namespace ss {

template <class F>
struct TensorOutput : TensorOperand<F> {
  using T = TensorOperand<F>;
  using S = Tiles<F>;
  using C = Contraction<F>;

  uint32_t cleared = 0;

  SS_METHOD void put(const Arguments &, Batch, int32_t step, const Real *out) {
#pragma unroll
    for (int32_t c = 0; c < F::components; c++) {
      if constexpr (T::has_value)
        this->values[c].at[step] = out[F::value_at + c];
      if constexpr (T::has_derivative)
#pragma unroll
        for (int32_t axis = 0; axis < dimension; axis++)
          this->derivatives[c][axis].at[step] = out[F::derivative_at + c * dimension + axis];
    }
  }

  SS_METHOD void along_z(int32_t first) {
#pragma unroll
    for (int32_t c = 0; c < F::pass_width; c++) {
      const auto &values = this->values[first + c];
      const auto &derivatives = this->derivatives[first + c];
      Line<S::P> planes[dimension];
      if constexpr (T::has_value && T::has_derivative)
        planes[0] = C::merge(values, derivatives[dimension - 1]);
      else
        planes[0] = C::template to_nodes<T::has_derivative>(
            T::has_derivative ? derivatives[dimension - 1] : values);
      if constexpr (T::has_derivative && dimension == 3)
        unzip(C::template to_nodes<false>(zip(derivatives[0], derivatives[1])), planes[1],
              planes[2]);
      if constexpr (T::has_derivative && dimension == 2)
        planes[1] = C::template to_nodes<false>(derivatives[0]);
#pragma unroll
      for (int32_t plane = 0; plane < (T::has_derivative ? dimension : 1); plane++)
        store_line(S::z_line(c) + plane * S::plane, F::k_stride, planes[plane]);
    }
  }

  // Merges the plane of values with the plane of the derivative along the line.
  SS_INLINE Line<S::P> merge(const Real *at, int32_t plane, int32_t stride) {
    const auto line = load_line<S::Q>(at, stride);
    if constexpr (T::has_derivative)
      return C::merge(line, load_line<S::Q>(at + plane * S::plane, stride));
    else
      return C::template to_nodes<false>(line);
  }

  SS_INLINE void along_x(Real *at) {
    if constexpr (T::has_derivative && dimension == 3 && !F::is_identity) {
      Line<S::P> along_y;
      store_line(at, 1,
                 C::merge(load_line<S::Q>(at, 1), load_line<S::Q>(at + S::plane, 1),
                          load_line<S::Q>(at + 2 * S::plane, 1), along_y));
      store_line(at + 2 * S::plane, 1, along_y);
    } else {
      store_line(at, 1, merge(at, 1, 1));
    }
  }

  SS_INLINE Line<S::nodes_y> along_y(const Real *at) {
    if constexpr (dimension < 3)
      return {{*at}};
    else
      return merge(at, 2, F::j_stride);
  }

  SS_METHOD void close() {
    if constexpr (in_place)
      along_z(0);
  }

  SS_METHOD uint32_t last_row() const {
    uint32_t row = 0;
#pragma unroll
    for (int32_t k = 0; k < S::y_trips * S::nodes_y; k++)
      row = max(row, this->places[k / S::nodes_y][k % S::nodes_y] & index_mask);
    return row + F::components - 1;
  }

  SS_METHOD void scatter(const Arguments &on, Batch batch, int32_t first) {
#pragma unroll
    for (int32_t trip = 0; trip < S::y_trips; trip++) {
      const auto line = S::y_line(trip);
      if (!line.exists || !batch.has(line.cell))
        continue;
      const auto sums = along_y(line.at);
#pragma unroll
      for (int32_t j = 0; j < S::nodes_y; j++)
        Access<F>::add(on, this->places[trip][j], first + line.component,
                       line.node + j * S::nodes_x, sums.at[j]);
    }
  }

  SS_METHOD void integrate(const Arguments &on, Batch batch) {
#pragma unroll(unrolled ? T::passes : 1)
    for (int32_t first = 0; first < F::components; first += F::pass_width) {
      if (!in_place && has_points())
        along_z(first);
      if (first == 0 || F::index_each)
        this->locate_pass(on, batch, first);
      __syncthreads();
      if constexpr (dimension > 1) {
#pragma unroll
        for (int32_t trip = 0; trip < S::x_trips; trip++)
          if (S::has_x_line(trip))
            along_x(S::x_line(trip));
        __syncthreads();
      }
      if (clears && on.clearing.blocks > 0)
        await_zeros(on, last_row(), cleared);
      scatter(on, batch, first);
      if constexpr (!in_place)
        __syncthreads();
    }
  }
};

} // namespace ss
