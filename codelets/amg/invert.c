/* invert_level: (C - shift S)^-1 for a small Hermitian matrix C, from its lower triangle, by
 * Gauss-Jordan sweeps in double precision. S is diagonal, and at least C's diagonal.
 * Buffers: C (3, R), perhaps S (R), a workspace (W), the inverse as full sparse rows (3, W), and
 * whether a pivot was not positive (W). */
#include "codelets/amg/items_cpu.h"

#define SS_TEMPLATE "codelets/amg/invert_passes.h"
#include "codelets/common/instantiate.h"

SS_ITEMS_CODELET(invert_level, ss_invert_level_arguments);

starsolve_status ss_invert_level_submit(ss_queue queue, const ss_block_rows *matrix, double shift,
                                        ss_slab sizes, ss_slab workspace,
                                        const ss_block_rows *inverse, ss_slab has_failed) {
  ss_invert_level_arguments on = {{0, matrix->scalar}, .rows = matrix->rows, .shift = shift};
  const ss_operand operands[] = {
      {matrix->start, STARPU_R},  {matrix->index, STARPU_R},   {matrix->values, STARPU_R},
      {sizes, STARPU_R},          {workspace, STARPU_W},       {inverse->start, STARPU_W},
      {inverse->index, STARPU_W}, {inverse->values, STARPU_W}, {has_failed, STARPU_W}};
  return SS_SUBMIT(invert_level_codelet, queue, on, operands, (int64_t)inverse->nnz * on.rows);
}
