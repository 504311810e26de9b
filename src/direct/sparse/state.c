/* Creates the state of a sparse direct solver, and drops it in parts. */
#include "src/base/memory.h"
#include "src/direct/sparse/sparse.h"

starsolve_status ss_sparse_create_state(starsolve_solver *solver) {
  ss_sparse_state *sparse = NULL;
  if (solver->state)
    return STARSOLVE_SUCCESS;
  const starsolve_status status = ss_ranks_agree(solver->group, SS_NEW_ZEROED(sparse, 1));
  if (status) {
    ss_free(sparse);
    return status;
  }
  sparse->direct.rank = sparse->order_seconds = sparse->factorizations = NAN;
  sparse->inspected_version = -1;
  sparse->inspection_slab =
      ss_slab_create(solver->matrix->context->pool, sizeof sparse->inspection, &sparse->inspection);
  solver->state = sparse;
  return STARSOLVE_SUCCESS;
}

/* A failure skips the tasks behind it, and the inspection may have been one of them. */
starsolve_status ss_sparse_await(starsolve_solver *solver, const char *phase) {
  const starsolve_status status = ss_sequence_wait(&solver->sequence, phase);
  if (status)
    ss_sparse_of(solver)->inspected_version = -1;
  return status;
}

void ss_sparse_drop_plan(starsolve_solver *solver) {
  ss_sparse_await(solver, NULL);
  ss_direct_forget_factor(solver->state);
  ss_factor_destroy(ss_sparse_of(solver)->factor);
  ss_plan_free(ss_sparse_plan(solver));
  ss_sparse_of(solver)->factor = NULL;
  solver->stage = SS_STAGE_NEW;
}

void ss_sparse_drop_analysis(starsolve_solver *solver) {
  ss_sparse_drop_plan(solver);
  ss_pivoting_free(&ss_sparse_of(solver)->pivoting);
  ss_sparse_of(solver)->is_indefinite = false;
}

void ss_sparse_reset(starsolve_solver *solver) {
  ss_sparse_state *sparse = solver->state;
  if (!solver->state)
    return;
  ss_sparse_drop_analysis(solver);
  ss_slab_destroy(sparse->inspection_slab);
  starsolve_vector_destroy(sparse->prepared);
  starsolve_vector_destroy(sparse->scale_history);
  starsolve_vector_destroy(sparse->narrow);
  for (int32_t t = 0; t <= SS_ADJOINT; t++)
    starsolve_matrix_destroy(sparse->transposed[t].matrix);
  ss_direct_free(solver);
}
