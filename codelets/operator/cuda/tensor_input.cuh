// Evaluates an input with a tensor basis at the points, by sum factorization. Each stage gives a
// thread whole lines along one axis, which it contracts in registers and writes back in place:
// first y, straight from the vector, then x, and last z, which leaves the thread with its own
// points.
#pragma once

#include "codelets/operator/cuda/tiles.cuh"

namespace ss {

template <class F>
struct TensorInput : TensorOperand<F> {
  using T = TensorOperand<F>;
  using S = Tiles<F>;
  using C = Contraction<F>;

  Line<S::nodes_y> nodal[S::y_trips];

  SS_METHOD void fetch_pass(const Arguments &on, int32_t first) {
    reset(nodal);
#pragma unroll
    for (int32_t trip = 0; trip < S::y_trips; trip++) {
      const auto line = S::y_line(trip);
      if (line.exists)
#pragma unroll
        for (int32_t j = 0; j < S::nodes_y; j++)
          nodal[trip].at[j] = Access<F>::read(on, this->places[trip][j], first + line.component,
                                              line.node + j * S::nodes_x);
    }
  }

  SS_INLINE void along_y(const Line<S::nodes_y> &line, Real *at) {
    if constexpr (dimension < 3) {
      *at = line.at[0];
    } else {
      store_line(at, F::j_stride, C::template to_points<false>(line));
      if constexpr (T::has_derivative)
        store_line(at + 2 * S::plane, F::j_stride, C::template to_points<true>(line));
    }
  }

  SS_INLINE void along_x(Real *at) {
    const auto line = load_line<S::P>(at, 1);
    if constexpr (T::has_derivative)
      store_line(at + S::plane, 1, C::template to_points<true>(line));
    if constexpr (T::has_derivative && dimension == 3 && !F::is_identity) {
      Line<S::Q> value, along_y;
      unzip(C::template to_points<false>(zip(line, load_line<S::P>(at + 2 * S::plane, 1))), value,
            along_y);
      store_line(at, 1, value);
      store_line(at + 2 * S::plane, 1, along_y);
    } else if constexpr (!F::is_identity) {
      store_line(at, 1, C::template to_points<false>(line));
    }
  }

  SS_METHOD void along_z(int32_t first) {
#pragma unroll
    for (int32_t c = 0; c < F::pass_width; c++) {
      const auto plane = [&](int32_t number) {
        return load_line<S::P>(S::z_line(c) + number * S::plane, F::k_stride);
      };
      auto &derivatives = this->derivatives[first + c];
      if constexpr (T::has_derivative && dimension == 3)
        unzip(C::template to_points<false>(zip(plane(1), plane(2))), derivatives[0],
              derivatives[1]);
      if constexpr (T::has_derivative && dimension == 2)
        derivatives[0] = C::template to_points<false>(plane(1));
      if constexpr (T::has_derivative)
        derivatives[dimension - 1] = C::template to_points<true>(plane(0));
      if constexpr (T::has_value)
        this->values[first + c] = C::template to_points<false>(plane(0));
    }
  }

  SS_METHOD void prefetch(const Arguments &on, Batch next) {
    Access<F>::prefetch(on, next);
  }

  SS_METHOD void locate(const Arguments &on, Batch batch) {
    this->locate_pass(on, batch, 0);
  }

  SS_METHOD void fetch(const Arguments &on, Batch) {
    fetch_pass(on, 0);
  }

  SS_METHOD void evaluate(const Arguments &on, Batch batch) {
#pragma unroll(unrolled ? T::passes : 1)
    for (int32_t first = 0; first < F::components; first += F::pass_width) {
#pragma unroll
      for (int32_t trip = 0; trip < S::y_trips; trip++)
        if (S::y_line(trip).exists)
          along_y(nodal[trip], S::y_line(trip).at);
      if (first + F::pass_width < F::components) {
        if constexpr (F::index_each)
          this->locate_pass(on, batch, first + F::pass_width);
        fetch_pass(on, first + F::pass_width);
      }
      __syncthreads();
      if constexpr (dimension > 1) {
#pragma unroll
        for (int32_t trip = 0; trip < S::x_trips; trip++)
          if (S::has_x_line(trip))
            along_x(S::x_line(trip));
        __syncthreads();
      }
      if constexpr (!in_place) {
        if (has_points())
          along_z(first);
        __syncthreads();
      }
    }
  }

  SS_METHOD void open() {
    if constexpr (in_place)
      along_z(0);
  }

  SS_METHOD void get(const Arguments &, Batch, int32_t step, Real *in) {
#pragma unroll
    for (int32_t c = 0; c < F::components; c++) {
      if constexpr (T::has_value)
        in[F::value_at + c] = this->values[c].at[step];
      if constexpr (T::has_derivative)
#pragma unroll
        for (int32_t axis = 0; axis < dimension; axis++)
          in[F::derivative_at + c * dimension + axis] = this->derivatives[c][axis].at[step];
    }
  }
};

} // namespace ss
