/* survey: the signs on the diagonal of A, and whether A is Hermitian.
 * check_rows: whether a caller's arrays can be stored as they are.
 * Buffers: A (3, R), what is found (W). */
#include "codelets/amg/items_cpu.h"

#define SS_TEMPLATE "codelets/amg/survey_passes.h"
#include "codelets/common/instantiate.h"

SS_ITEMS_CODELET(survey, ss_survey_arguments);
SS_ITEMS_CODELET(check_rows, ss_check_rows_arguments);

starsolve_status ss_survey_submit(ss_queue queue, const ss_block_rows *matrix, double tolerance,
                                  ss_slab findings) {
  ss_survey_arguments on = {
      {0, matrix->scalar}, .rows = matrix->rows, .nnz = matrix->nnz, .tolerance = tolerance};
  const ss_operand operands[] = {{matrix->start, STARPU_R},
                                 {matrix->index, STARPU_R},
                                 {matrix->values, STARPU_R},
                                 {findings, STARPU_W}};
  return SS_SUBMIT(survey_codelet, queue, on, operands, matrix->nnz);
}

starsolve_status ss_check_rows_submit(ss_queue queue, const ss_block_rows *matrix,
                                      ss_slab is_faulty) {
  ss_check_rows_arguments on = {
      {0, matrix->scalar}, .rows = matrix->rows, .columns = matrix->columns, .nnz = matrix->nnz};
  const ss_operand operands[] = {{matrix->start, STARPU_R},
                                 {matrix->index, STARPU_R},
                                 {matrix->values, STARPU_R},
                                 {is_faulty, STARPU_W}};
  return SS_SUBMIT(check_rows_codelet, queue, on, operands, matrix->nnz);
}
