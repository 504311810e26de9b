/* ILU and IC: Gaussian elimination, row by row (the IKJ form), that drops whatever falls
 * outside the pattern. */
#include "codelets/precond/setup.h"
#include "codelets/sparse/arguments.h"

#define SS_TEMPLATE "codelets/precond/incomplete_cpu.h"
#include "codelets/common/instantiate.h"

ss_pivot_fault ss_incomplete_factor(const ss_incomplete *factors, ss_range block, double shift,
                                    int32_t *row) {
  static ss_pivot_fault (*const typed[])(const ss_incomplete *, ss_range, double, int32_t *) =
      SS_TYPED_TABLE(, factor);
  for (int32_t i = block.begin; i < block.end; i++)
    factors->where[i] = -1;
  return typed[factors->scalar](factors, block, shift, row);
}
