// The fused kernel of codelets/operator/kernel.h, with persistent thread blocks: the grid fills
// the GPU once, and each block loops over batches of cells. If the sum of ss_point() is wanted,
// batches are assigned cyclically, which fixes its order. Otherwise they may be assigned
// dynamically, which balances the load.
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

// One counter serves 200 million claims a second, which is too few. So blocks and batches form
// classes by their numbers. Every batch makes one claim, which wraps its class's counter to 0.
SS_INLINE uint32_t claim_batch(const Arguments &on, uint32_t block) {
  const uint32_t own = block % SS_CUDA_COUNTERS, last = (on.last - on.first - 1) / cells;
  return atomicInc(signals[on.stream].claimed[own], (last - own) / SS_CUDA_COUNTERS);
}

// A gather is two loads, one after the other. So `ahead` of the two are made for the next batch
// while this one is being finished.
template <class... Operands>
SS_INLINE double visit_batches(const Arguments &on, uint32_t block, uint32_t blocks,
                               Operands &...operands) {
  double dot = 0;
  __shared__ uint32_t claimed;
  const bool dynamic = in_place && on.dynamic;
  Batch batch = {on.first + block * cells, on.last}, next = {batch.first + blocks * cells, on.last};
  if constexpr (ahead > 0)
    (operands.locate(on, batch), ...);
  if constexpr (ahead > 1)
    (operands.fetch(on, batch), ...);
  while (batch.has(0)) {
    const uint32_t number = dynamic && threadIdx.x == 0 ? claim_batch(on, block) : 0;
    if constexpr (ahead < 1)
      (operands.locate(on, batch), ...);
    if constexpr (ahead < 2)
      (operands.fetch(on, batch), ...);
    (operands.prefetch(on, next), ...);
    if constexpr (unrolled && !in_place)
      (operands.clear(), ...);
    (operands.evaluate(on, batch), ...);
    if (dynamic && threadIdx.x == 0)
      claimed =
          on.first + (2 * blocks + number * SS_CUDA_COUNTERS + block % SS_CUDA_COUNTERS) * cells;
    if constexpr (ahead == 2)
      (operands.locate(on, next), ...);
    if constexpr (!in_place && points_1d > 0)
      __syncthreads();
    if (has_points())
      dot += visit_points(on, batch, operands...);
    if constexpr (!in_place && points_1d > 0)
      __syncthreads();
    if constexpr (ahead == 1)
      (operands.locate(on, next), ...);
    if constexpr (ahead == 2)
      (operands.fetch(on, next), ...);
    (operands.integrate(on, batch), ...);
    batch = next;
    next.first = dynamic ? claimed : next.first + blocks * cells;
  }
  return dot;
}

template <class... Operands>
SS_INLINE void run(const Arguments &on, Operands... operands) {
  const uint32_t clearing = clears ? on.clearing.blocks : 0;
  double dot[1] = {};
  if (blockIdx.x < clearing) {
    clear_chunks(on, static_cast<Real *>(on.operands[SS_CUDA_OPERANDS - 1].values));
  } else {
    dot[0] = visit_batches(on, blockIdx.x - clearing, gridDim.x - clearing, operands...);
    if (clearing > 0 && threadIdx.x == 0)
      request_zeros(on, on.clearing.rows);
  }
  if constexpr (gives_dot)
    if (on.dot && grid_sum(dot, on.scratch)) {
      on.dot[0] = clearing > 0 ? dot[0] : on.dot[0] + dot[0];
      on.dot[1] = 0;
    }
}

} // namespace ss
