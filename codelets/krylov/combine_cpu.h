/* Template: the CPU kernel of combine. */
#include "codelets/vector/dot_cpu.h"

SS_VECTORIZED static void Typed(combine)(const void *arguments, void *const *buffers, int64_t first,
                                         int32_t count, ss_number *sums) {
  const ss_krylov_combine_arguments *task = arguments;
  const ss_krylov_state *state = buffers[0];
  T *y = (T *)buffers[2] + first, factor[3] = {0, 0, 0};
  const T *x[3] = {y, y, y};
  for (int32_t k = 0; k < task->terms; k++) {
    x[k] = (const T *)buffers[3 + k] + first;
    factor[k] = Typed(value_of)(state->coefficients[task->coefficient[k]]);
  }
  if (task->terms == 1) {
#pragma omp simd
    for (int32_t i = 0; i < count; i++)
      y[i] = factor[0] * x[0][i];
  }
  if (task->terms == 2) {
#pragma omp simd
    for (int32_t i = 0; i < count; i++)
      y[i] = factor[0] * x[0][i] + factor[1] * x[1][i];
  }
  if (task->terms == 3) {
#pragma omp simd
    for (int32_t i = 0; i < count; i++)
      y[i] = factor[0] * x[0][i] + factor[1] * x[1][i] + factor[2] * x[2][i];
  }
  for (int32_t k = 0; k < task->dots; k++)
    Typed(add_dot)(count, (const T *)buffers[3 + task->terms + k] + first, y, &sums[k]);
}
