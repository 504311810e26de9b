/* restrict_modes, factor_modes: the tentative prolongation T of smoothed aggregation. On each
 * aggregate the modes B are factored as B = Q R: Q is the aggregate's block of T, and R its rows of
 * the next level's modes. A row that is coupled to no other is left out.
 * coarse_diagonal: 1 for an unknown of the next level that T does not use.
 * adjoint: the values of P^H.
 * Each submit function lists its buffers. */
#include "codelets/amg/items_cpu.h"

#define SS_TEMPLATE "codelets/amg/modes_passes.h"
#include "codelets/common/instantiate.h"

SS_ITEMS_CODELET(restrict_modes, ss_tentative_arguments);
SS_ITEMS_CODELET(factor_modes, ss_tentative_arguments);
SS_ITEMS_CODELET(coarse_diagonal, ss_coarse_diagonal_arguments);
SS_ITEMS_CODELET(adjoint, ss_pattern_arguments);

starsolve_status ss_restrict_modes_submit(ss_queue queue, const ss_level_rows *level,
                                          const ss_block_rows *tentative) {
  ss_tentative_arguments on = {{0, tentative->scalar},
                               .rows = tentative->rows,
                               .point_size = level->point_size,
                               .mode_count = level->mode_count};
  const ss_operand operands[] = {{level->matrix.start, STARPU_R}, {level->matrix.index, STARPU_R},
                                 {level->strength, STARPU_R},     {level->aggregate, STARPU_R},
                                 {level->modes, STARPU_R},        {tentative->start, STARPU_R},
                                 {tentative->index, STARPU_W},    {tentative->values, STARPU_W}};
  return SS_SUBMIT(restrict_modes_codelet, queue, on, operands, (int64_t)on.rows * on.mode_count);
}

starsolve_status ss_factor_modes_submit(ss_queue queue, const ss_block_rows *tentative,
                                        const ss_block_rows *members, ss_slab coarse_modes) {
  ss_tentative_arguments on = {{0, tentative->scalar},
                               .rows = tentative->rows,
                               .mode_count = tentative->width,
                               .aggregates = members->rows};
  const ss_operand operands[] = {[5] = {tentative->start, STARPU_R}, {0},
                                 {tentative->values, STARPU_RW},     {members->start, STARPU_R},
                                 {members->index, STARPU_R},         {coarse_modes, STARPU_W}};
  return SS_SUBMIT(factor_modes_codelet, queue, on, operands,
                   (int64_t)on.rows * on.mode_count * on.mode_count);
}

starsolve_status ss_coarse_diagonal_submit(ss_queue queue, const ss_block_rows *coarse,
                                           int32_t mode_count, ss_slab coarse_modes,
                                           bool hermitian) {
  ss_coarse_diagonal_arguments on = {
      {0, coarse->scalar}, .rows = coarse->rows, .mode_count = mode_count, .hermitian = hermitian};
  const ss_operand operands[] = {{coarse->start, STARPU_R},
                                 {coarse->index, STARPU_R},
                                 {coarse->values, STARPU_RW},
                                 {coarse_modes, STARPU_R}};
  return SS_SUBMIT(coarse_diagonal_codelet, queue, on, operands, on.rows);
}

starsolve_status ss_adjoint_submit(ss_queue queue, const ss_block_rows *matrix, bool negates,
                                   const ss_block_rows *result) {
  ss_pattern_arguments on = {{0, matrix->scalar},
                             .columns = matrix->columns,
                             .nnz = matrix->nnz,
                             .width = matrix->width,
                             .negates = negates};
  const ss_operand operands[] = {{matrix->start, STARPU_R},  {matrix->index, STARPU_R},
                                 {matrix->values, STARPU_R}, {result->start, STARPU_R},
                                 {result->index, STARPU_R},  {result->values, STARPU_W}};
  return SS_SUBMIT(adjoint_codelet, queue, on, operands, result->nnz);
}
