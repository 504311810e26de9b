/* An estimate of the relative error in a solution: how far x moves when A changes by its rounding
 * errors,  |A^-1 (epsilon sign(r) |A| |x|)| / |x|.  That is Skeel's condition number times epsilon,
 * with the signs of the residual, which are as good as random. */
#include "src/direct/common/refine.h"
#include "src/task/program.h"

enum { PERTURBATION, CHANGE, NORMS_OF_X, NORMS_OF_CHANGE, VECTORS };
_Static_assert((int32_t)VECTORS == (int32_t)SS_ESTIMATE_VECTORS, "the state keeps them all");

/* The residual's pass finds the norms too. */
static starsolve_status submit(starsolve_solver *solver, const ss_refinement *method,
                               const starsolve_vector *x, starsolve_vector *const *own) {
  const ss_residual_job job = {.vectors = x->columns, .perturbs = true, .enough = 1};
  ss_slab r = own[PERTURBATION]->slab, signs = ss_direct_of(solver)->residual->slab;
  ss_slab change = own[CHANGE]->slab;
  SS_CHECK(
      ss_ranks_agree(solver->group, method->submit_residual(solver, method, job, signs, x->slab, r,
                                                            own[NORMS_OF_X]->slab)));
  SS_CHECK(method->submit_solve(solver, method, x->columns, r, change, false));
  return method->submit_residual(solver, method, job, signs, change, r, own[NORMS_OF_CHANGE]->slab);
}

/* On one GPU it is a single task, like a step of refinement. */
static starsolve_status run(starsolve_solver *solver, const ss_refinement *method,
                            const starsolve_vector *x, starsolve_vector *const *own) {
  ss_program *program = NULL;
  if (method->is_one_sweep && solver->options.fuse == SS_FUSE_YES)
    SS_CHECK(ss_program_begin(&solver->sequence, true, &program));
  starsolve_status status = submit(solver, method, x, own);
  if (program && !ss_program_end(program, status))
    ss_program_submit(program, 1);
  status = ss_direct_await(solver, status);
  ss_program_destroy(program);
  return status;
}

/* A matrix that needs this needs it in every solve, so the vectors of one column are kept. */
starsolve_status ss_forward_error_estimate(starsolve_solver *solver, const ss_refinement *method,
                                           const starsolve_vector *x, double *error) {
  starsolve_vector **own = ss_direct_of(solver)->estimate;
  starsolve_status status = ss_solver_keep_columns(solver, x->columns, &own[CHANGE]);
  status = status ? status : ss_solver_keep_columns(solver, x->columns, &own[PERTURBATION]);
  for (int32_t v = NORMS_OF_X; v < VECTORS && !status; v++)
    status = ss_solver_keep_vector(solver, STARSOLVE_F64, SS_RESIDUAL_NORMS, x->columns, &own[v]);
  SS_TRY(ss_ranks_agree(solver->group, status));
  SS_TRY(run(solver, method, x, own));
  const ss_residual_norms *of_x = ss_slab_acquire(own[NORMS_OF_X]->slab, STARPU_R);
  const ss_residual_norms *of_change = ss_slab_acquire(own[NORMS_OF_CHANGE]->slab, STARPU_R);
  *error = 0;
  for (int64_t column = 0; column < x->columns; column++)
    if (of_x[column].solution > 0)
      *error = ss_larger_size(*error, of_change[column].solution / of_x[column].solution);
  ss_slab_release(own[NORMS_OF_X]->slab);
  ss_slab_release(own[NORMS_OF_CHANGE]->slab);
  ss_ranks_all_reduce(solver->group, SS_REDUCE_MAX, error, 1);
done:
  for (int32_t v = 0; v < VECTORS && x->columns > 1; v++) {
    starsolve_vector_destroy(own[v]);
    own[v] = NULL;
  }
  return status;
}
