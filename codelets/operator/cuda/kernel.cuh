// The fused kernel of codelets/operator/kernel.h. The grid fills the GPU once, and each thread
// block walks over batches of cells, so that the sum of ss_point() has a fixed order.
#pragma once

#include "codelets/common/reduce.cuh"
#include "codelets/operator/cuda/dense.cuh"
#include "codelets/operator/cuda/pointwise.cuh"
#include "codelets/operator/cuda/tensor_input.cuh"
#include "codelets/operator/cuda/tensor_output.cuh"
#include "codelets/operator/cuda/trilinear.cuh"

// It comes last in the source, where a user's macros can do no harm.
SS_INLINE starsolve_real ss_point(const starsolve_real *parameters, const starsolve_real *in,
                                  starsolve_real *out);

namespace ss {

template <class... Operands>
SS_INLINE Real visit_points(const Arguments &on, Batch batch, Operands &...operands) {
  Real dot = 0;
  (operands.open(), ...);
#pragma unroll(unrolled ? depth : 1)
  for (int32_t step = 0; step < depth; step++) {
    if (rows * (step + 1) > points && own_row() + rows * step >= points)
      continue;
    Real in[in_size + 1], out[out_size + 1];
    (operands.get(on, batch, step, in), ...);
    dot += ss_point(static_cast<const Real *>(on.parameters), in, out);
    (operands.put(on, batch, step, out), ...);
  }
  (operands.close(), ...);
  return batch.has(own_cell()) ? dot : 0;
}

// A gather is two loads, one after the other. So `ahead` of the two are made for the next batch
// while this one is being finished.
template <class... Operands>
SS_INLINE void run(const Arguments &on, Operands... operands) {
  double dot[1] = {};
  Batch batch = {on.first + blockIdx.x * cells, on.last};
  if constexpr (ahead > 0)
    (operands.locate(on, batch), ...);
  if constexpr (ahead > 1)
    (operands.fetch(on, batch), ...);
  while (batch.has(0)) {
    const Batch next = {batch.first + gridDim.x * cells, on.last};
    if constexpr (ahead < 1)
      (operands.locate(on, batch), ...);
    if constexpr (ahead < 2)
      (operands.fetch(on, batch), ...);
    (operands.prefetch(on, batch, next), ...);
    if constexpr (unrolled && !in_place)
      (operands.clear(), ...);
    (operands.evaluate(on, batch), ...);
    if constexpr (ahead == 2)
      (operands.locate(on, next), ...);
    if constexpr (!in_place && points_1d > 0)
      __syncthreads();
    if (has_points())
      dot[0] += visit_points(on, batch, operands...);
    if constexpr (!in_place && points_1d > 0)
      __syncthreads();
    if constexpr (ahead == 1)
      (operands.locate(on, next), ...);
    if constexpr (ahead == 2)
      (operands.fetch(on, next), ...);
    (operands.integrate(on, batch), ...);
    batch = next;
  }
  if constexpr (gives_dot)
    if (on.dot && grid_sum(dot, on.scratch))
      *on.dot += dot[0];
}

} // namespace ss
