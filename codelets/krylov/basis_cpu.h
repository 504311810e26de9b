/* Template: the CPU kernels of basis. */
#include "codelets/vector/dot_cpu.h"

SS_VECTORIZED static void Typed(project)(const void *arguments, void *const *buffers, int64_t first,
                                         int32_t count, ss_number *sums) {
  const projection *work = arguments;
  const int32_t columns = ss_gmres_of(buffers[0])->columns;
  const T *basis = (const T *)buffers[2] + first, *w = (const T *)buffers[3] + first;
  for (int32_t k = work->first; k < work->first + work->count; k++)
    Typed(add_dot)(count, k < columns ? basis + k * work->stride : w, w, &sums[k - work->first]);
}

/* w += sign times the first `columns` columns, weighted. */
static SS_ALWAYS_INLINE void Typed(add_columns)(int32_t count, const T *basis, int64_t stride,
                                                int32_t columns, const ss_number *weights,
                                                REAL sign, T *w) {
  int32_t k = 0;
  for (; k + 2 <= columns; k += 2, basis += 2 * stride) {
    const T one = sign * Typed(value_of)(weights[k]),
            other = sign * Typed(value_of)(weights[k + 1]);
#pragma omp simd
    for (int32_t i = 0; i < count; i++)
      w[i] += one * basis[i] + other * basis[stride + i];
  }
  if (k == columns)
    return;
  const T last = sign * Typed(value_of)(weights[k]);
#pragma omp simd
  for (int32_t i = 0; i < count; i++)
    w[i] += last * basis[i];
}

SS_VECTORIZED static void Typed(update)(const void *arguments, void *const *buffers, int64_t first,
                                        int32_t count, ss_number *sums) {
  const ss_basis_arguments *task = arguments;
  const ss_krylov_state *state = buffers[0];
  T *basis = (T *)buffers[2] + first, *w = (T *)buffers[3] + first;
  T *present = basis + (ss_gmres_of(state)->columns - 1) * task->stride;
  const bool expands = task->operation == SS_BASIS_EXPAND;
  if (expands)
    memset(w, 0, (size_t)count * sizeof *w);
  Typed(add_columns)(count, basis, task->stride, ss_basis_terms(task->operation, state), buffers[4],
                     expands ? 1 : -1, w);
  if (task->operation == SS_BASIS_SUBTRACT)
    Typed(add_dot)(count, w, w, sums);
  if (task->operation == SS_BASIS_KEEP)
    memcpy(present, w, (size_t)count * sizeof *w);
  if (task->operation != SS_BASIS_EXTEND)
    return;
  T *v = (T *)buffers[5] + first;
  const REAL scale = (REAL)ss_gmres_of(state)->scale;
#pragma omp simd
  for (int32_t i = 0; i < count; i++)
    present[i] = v[i] = scale * w[i];
}
