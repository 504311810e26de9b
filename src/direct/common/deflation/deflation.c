/* Builds and destroys a deflation: the scales, the subspace, the rank and the inertia. */
#include "src/direct/common/deflation/deflation.h"

#include "src/matrix/sparse/transpose.h"
#include "src/task/runtime/activity.h"
#include "src/task/runtime/trace.h"

static void drop_work(ss_deflation *deflation) {
  for (int32_t w = 0; w < SS_WORK_BLOCKS; w++) {
    starsolve_vector_destroy(deflation->work[w]);
    deflation->work[w] = NULL;
  }
}

void ss_deflation_destroy(ss_deflation *deflation) {
  if (!deflation)
    return;
  drop_work(deflation);
  for (int32_t side = 0; side < 2; side++) {
    starsolve_vector_destroy(deflation->scales[side]);
    starsolve_vector_destroy(deflation->bases[side]);
    starsolve_vector_destroy(deflation->null_spaces[side]);
  }
  ss_free(deflation->is_used);
  starsolve_vector_destroy(deflation->mask);
  starsolve_vector_destroy(deflation->ritz_values);
  starsolve_vector_destroy(deflation->coefficients);
  starsolve_vector_destroy(deflation->norms);
  starsolve_matrix_destroy(deflation->adjoint);
  ss_free(deflation);
}

static starsolve_status build(ss_deflation *deflation) {
  const starsolve_solver *solver = deflation->on.solver;
  if (deflation->sides == 2)
    SS_CHECK(ss_ranks_agree(solver->group,
                            ss_sparse_transpose(solver->matrix, true, &deflation->adjoint)));
  SS_CHECK(ss_ranks_agree(solver->group, ss_deflation_equilibrate(deflation)));
  SS_CHECK(ss_ranks_agree(solver->group, ss_deflation_find_unused(deflation)));
  SS_CHECK(ss_block_keep(deflation->on, SS_MOST_DEFLATED, 1, &deflation->ritz_values));
  SS_CHECK(ss_deflation_search(deflation));
  SS_CHECK(ss_deflation_settle_rank(deflation));
  return deflation->sides == 1 ? ss_deflation_count_negative(deflation) : STARSOLVE_SUCCESS;
}

starsolve_status ss_deflation_create(starsolve_solver *solver, const ss_refinement *method,
                                     ss_deflation **deflation) {
  SS_PHASE("deflate");
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_deflation *made = NULL;
  ss_activity_hold();
  SS_TRY(ss_ranks_agree(solver->group, SS_NEW_ZEROED(made, 1)));
  made->on = (ss_algebra){solver, {&solver->sequence, method->place, 0, 0}};
  made->method = *method;
  made->sides = ss_direct_of(solver)->is_hermitian ? 1 : 2;
  SS_TRY(ss_direct_await(solver, build(made)));
  drop_work(made);
  *deflation = made;
  made = NULL;
done:
  ss_deflation_destroy(made);
  ss_activity_release();
  return status;
}

/* The squared norm of a row of V0. */
static double share_of(const ss_deflation *deflation, const void *values, int64_t row) {
  const starsolve_vector *basis = deflation->bases[0];
  double share = 0;
  for (int64_t j = deflation->regular; j < basis->columns; j++) {
    const ss_number value = ss_scalar_load(basis->scalar, values, row + j * basis->rows);
    share += value.real * value.real + value.imaginary * value.imaginary;
  }
  return share;
}

int64_t ss_deflation_dependent_column(const ss_deflation *deflation) {
  int64_t column = 0;
  if (deflation->unused > 0) {
    while (deflation->is_used[column])
      column++;
    return column;
  }
  const starsolve_vector *basis = deflation->bases[0];
  const void *values = ss_slab_acquire(basis->slab, STARPU_R);
  const double mean = (double)deflation->nullity / (double)basis->rows;
  while (column + 1 < basis->rows && share_of(deflation, values, column) < mean / 2)
    column++;
  ss_slab_release(basis->slab);
  return ss_ranks_combine(deflation->on.solver->group, SS_REDUCE_MAX, column);
}
