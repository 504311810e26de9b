// The parts of a residual's kernel that sparse and dense matrices share.
#pragma once

#include "codelets/common/largest.cuh"
#include "codelets/common/overlap.cuh"
#include "codelets/common/residual.h"

namespace ss {

template <typename Norms>
__global__ void clear_norms(int64_t vectors, Norms *norms) {
  await_earlier_launches();
  for (int64_t v = threadIdx.x; v < vectors; v += blockDim.x)
    norms[v] = {};
}

// Each row of the grid takes a share of the vectors.
template <typename T>
__global__ void measure_vectors(int32_t n, int64_t vectors, const T *x, ss_residual_norms *norms) {
  await_earlier_launches();
  for (int64_t v = blockIdx.y; v < vectors; v += gridDim.y) {
    double largest = 0;
    for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n;
         i += int64_t{gridDim.x} * blockDim.x)
      largest = ss_larger_size(largest, magnitude(x[v * n + i]));
    raise_to(&norms[v].solution, bits_of(largest));
  }
}

// Clears the norms, and finds that of x.
template <typename T>
void begin_norms(int32_t n, int64_t vectors, const T *x, ss_residual_norms *norms, Stream stream) {
  constexpr int32_t threads = 256;
  const dim3 grid(min(blocks_of(n, 4 * threads), 1024), min(vectors, int64_t{1024}));
  launch_early(stream, clear_norms<ss_residual_norms>, 1, threads, 0, vectors, norms);
  if (n > 0 && vectors > 0)
    launch_early(stream, measure_vectors<T>, grid, threads, 0, n, vectors, x, norms);
}

template <typename T>
__device__ ss_residual_limits limits_of(int32_t n, const ss_residual_norms *norms) {
  return ss_residual_limits_of(sizeof(Real<T>) == sizeof(float), n, norms->solution);
}

// Raises the norms in memory to those that a whole warp has found.
__device__ inline void raise_norms(ss_residual_norms *norms, const ss_residual_norms &found) {
  raise_to(&norms->residual, bits_of(found.residual));
  raise_to(&norms->right_side, bits_of(found.right_side));
  raise_to(&norms->scaled_residual, bits_of(found.scaled_residual));
  raise_to(&norms->scaled_right_side, bits_of(found.scaled_right_side));
  raise_to(&norms->componentwise, bits_of(found.componentwise));
  raise_to(&norms->first_category, bits_of(found.first_category));
}

// A number of this size with the sign of b.
template <typename W>
__device__ W with_sign_of(W b, double size) {
  const double modulus = magnitude(b);
  return modulus > 0 ? b * (size / modulus) : make<W>(size);
}

} // namespace ss
