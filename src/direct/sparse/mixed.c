/* Mixed-precision iterative refinement (Langou and others): the factor is that of a scaled A,
 * rounded to single precision. It solves only for corrections, and residuals stay in double
 * precision. Cholesky's scale is a power of four near 1 / |A|, so that its square root is exact. */
#include "codelets/vector/convert.h"
#include "codelets/vector/vector.h"
#include "src/direct/sparse/sparse.h"

#include <math.h>

starsolve_scalar ss_mixed_factor_scalar(const starsolve_solver *solver) {
  const starsolve_scalar scalar = solver->matrix->csr.shape.scalar;
  if (solver->options.precision != SS_PRECISION_MIXED || solver->fell_back)
    return scalar;
  return ss_scalar_is_complex(scalar) ? STARSOLVE_C32 : STARSOLVE_F32;
}

starsolve_status ss_mixed_submit_values(starsolve_solver *solver) {
  ss_sparse_state *sparse = solver->state;
  const ss_factor_plan *plan = ss_sparse_plan(solver);
  const ss_csr *matrix = &solver->matrix->csr;
  const double norm = sparse->found.norm;
  sparse->scale = norm >= DBL_MIN ? ldexp(1, -2 * (ilogb(norm) / 2)) : 1;
  const ss_conversion narrowing = {.to_single = true,
                                   .reals =
                                       (int64_t)matrix->shape.nnz * ss_scalar_parts(plan->scalar),
                                   .columns = 1,
                                   .scale = sparse->scale};
  return ss_convert_submit((ss_queue){&solver->sequence, plan->place, 0, 0}, narrowing,
                           ss_span_of(matrix->values), ss_span_of(sparse->prepared->slab), NULL);
}

starsolve_status ss_mixed_submit_solve(starsolve_solver *solver, const ss_refinement *method,
                                       int64_t columns, ss_slab b, ss_slab x, bool add) {
  ss_sparse_state *sparse = solver->state;
  const ss_factor_plan *plan = ss_sparse_plan(solver);
  const ss_queue queue = {&solver->sequence, plan->place, 0, 0};
  const int64_t reals = (int64_t)plan->n * ss_scalar_parts(plan->scalar);
  /* Each column is divided by its residual's norm, so that it neither overflows nor underflows. */
  const ss_conversion narrowing = {
      .to_single = true, .reals = reals, columns, 1, SS_OVER_NORM, SS_RESIDUAL_NORMS};
  const ss_conversion adding = {.from_single = true,
                                .adds = true,
                                reals,
                                columns,
                                sparse->scale,
                                SS_TIMES_NORM,
                                SS_RESIDUAL_NORMS};
  SS_CHECK(ss_ranks_agree(solver->group, ss_solver_keep_vector(solver, plan->scalar, plan->n,
                                                               columns, &sparse->narrow)));
  ss_slab narrow = sparse->narrow->slab, norms = sparse->direct.norms->slab;
  if (!add) { /* x = 0, whose residual is b */
    const ss_residual_job job = {.vectors = columns, .enough = 1};
    SS_CHECK(
        ss_ranks_agree(solver->group, ss_fill_submit(queue, solver->matrix->scalar,
                                                     plan->n * columns, (ss_number){0, 0}, x)));
    SS_CHECK(ss_ranks_agree(
        solver->group,
        method->submit_residual(solver, method, job, b, x, sparse->direct.residual->slab, norms)));
  }
  SS_CHECK(ss_ranks_agree(
      solver->group, ss_convert_submit(queue, narrowing, ss_span_of(sparse->direct.residual->slab),
                                       ss_span_of(narrow), norms)));
  SS_CHECK(ss_factor_submit_solve(sparse->factor, queue.sequence, columns, narrow, narrow,
                                  (ss_solve_kind){.transposition = method->transposition}));
  return ss_ranks_agree(solver->group,
                        ss_convert_submit(queue, adding, ss_span_of(narrow), ss_span_of(x), norms));
}

void ss_mixed_fall_back(starsolve_solver *solver) {
  ss_sparse_state *sparse = solver->state;
  ss_sparse_drop_analysis(solver);
  starsolve_vector_destroy(sparse->prepared);
  starsolve_vector_destroy(sparse->narrow);
  sparse->prepared = sparse->narrow = NULL;
  solver->fell_back = true;
}
