/* The stages, the errors and the statistics that the sparse and the dense engine share. */
#include "src/direct/common/state.h"

#include "src/base/memory.h"
#include "src/direct/common/deflation/deflation.h"
#include "src/task/program.h"

#include <inttypes.h>

static void forget_singularity(ss_direct *direct) {
  ss_deflation_destroy(direct->deflation);
  direct->deflation = NULL;
  direct->singularity = SS_UNTESTED;
}

void ss_direct_forget_factor(ss_direct *direct) {
  forget_singularity(direct);
  if (direct->queries)
    direct->free_queries(direct->queries);
  direct->queries = NULL;
  ss_program_destroy(direct->probe.first_step);
  direct->probe.first_step = NULL;
  direct->probe.is_expected = direct->probe.has_begun = false;
}

void ss_direct_free(starsolve_solver *solver) {
  ss_direct *direct = solver->state;
  ss_direct_forget_factor(direct);
  starsolve_vector_destroy(direct->residual);
  starsolve_vector_destroy(direct->norms);
  for (int32_t v = 0; v < SS_LENGTH(direct->probe.vectors); v++)
    starsolve_vector_destroy(direct->probe.vectors[v]);
  for (int32_t v = 0; v < SS_ESTIMATE_VECTORS; v++)
    starsolve_vector_destroy(direct->estimate[v]);
  ss_free(direct);
  solver->state = NULL;
}

void ss_direct_begin(starsolve_solver *solver) {
  solver->stage = SS_MIN(solver->stage, SS_STAGE_ANALYSED);
  solver->results.failed_column = ss_direct_of(solver)->rank = NAN;
  forget_singularity(solver->state);
}

void ss_direct_submitted(starsolve_solver *solver) {
  forget_singularity(solver->state);
  ss_direct_of(solver)->probe.steps = -1;
  ss_direct_of(solver)->probe.first_residual = ss_direct_of(solver)->probe.rate = 0;
  solver->version = solver->matrix->version;
  solver->stage = SS_STAGE_SUBMITTED;
}

void ss_direct_finished(starsolve_solver *solver) {
  solver->results.factor_seconds =
      SS_MAX(solver->sequence.drained_at - ss_direct_of(solver)->factor_started, 0);
}

starsolve_status ss_direct_await(starsolve_solver *solver, starsolve_status status) {
  const starsolve_status waited = ss_sequence_wait(&solver->sequence, NULL);
  return ss_ranks_agree(solver->group, status ? status : waited);
}

void ss_direct_set_determinant(ss_direct *direct, double log_abs, bool is_negative, double angle) {
  const double sign = is_negative ? -1 : 1;
  direct->log_abs_det = log_abs;
  direct->sign_real = sign * cos(angle);
  direct->sign_imaginary = angle == 0 ? 0 : sign * sin(angle);
}

starsolve_status ss_direct_refuse_indefinite(starsolve_solver *solver, int32_t column,
                                             const char *remedy) {
  const int32_t base = ss_index_base(solver->matrix->flags);
  solver->results.failed_column = column + base;
  return SS_ERROR(STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE,
                  "the matrix is not positive definite%s: the pivot of column %d, counting from "
                  "%d, is not positive%s",
                  ss_scalar_is_single(solver->matrix->scalar) ? " in single precision" : "",
                  column + base, base, remedy);
}

starsolve_status ss_direct_check_columns(int64_t columns) {
  if (columns <= SS_MATRIX_LIMIT)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "one solve takes up to %d right-hand sides, not %" PRId64, SS_MATRIX_LIMIT,
                  columns);
}

/* The factor's determinant is not that of A. */
static void describe_deflated(const ss_deflation *deflation, double n,
                              ss_description *description) {
  description->rank = n - ss_deflation_dimension(deflation);
  if (deflation->sides > 1 || deflation->negative < 0)
    return;
  description->positive = description->rank - deflation->negative;
  description->negative = deflation->negative;
  description->zero = ss_deflation_dimension(deflation);
}

void ss_direct_describe(const starsolve_solver *solver, bool is_hermitian,
                        ss_description *description) {
  const ss_direct *direct = solver->state;
  description->is_singular = direct->singularity == SS_SINGULAR;
  if (direct->deflation && solver->version == solver->matrix->version)
    describe_deflated(direct->deflation, (double)solver->matrix->rows.own, description);
  if (direct->deflation || !ss_solver_is_factored(solver))
    return;
  description->rank = direct->rank;
  if (description->is_singular)
    return;
  description->log_abs_det = direct->log_abs_det;
  description->sign_real = direct->sign_real;
  description->sign_imaginary = direct->sign_imaginary;
  if (!is_hermitian)
    return;
  /* Sylvester's law of inertia: A has as many negative eigenvalues as negative pivots. */
  description->positive = (double)(solver->matrix->rows.own - direct->negative);
  description->negative = direct->negative;
  description->zero = 0;
}
