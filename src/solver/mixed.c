/* Mixed precision: the factor is that of s A rounded to single precision, where s is a power of
 * four near 1 / |A|. It only ever solves for corrections; residuals stay in double precision. */
#include "codelets/vector/vector.h"
#include "src/runtime/memory.h"
#include "src/solver/solver.h"

#include <math.h>

starsolve_scalar ss_mixed_factor_scalar(const starsolve_solver *solver) {
  const starsolve_scalar scalar = solver->matrix->csr.shape.scalar;
  if (solver->options.precision != SS_PRECISION_MIXED || solver->fell_back)
    return scalar;
  return ss_scalar_is_complex(scalar) ? STARSOLVE_C32 : STARSOLVE_F32;
}

starsolve_status ss_mixed_submit_factor(starsolve_solver *solver) {
  const ss_plan *plan = &solver->analysis.plan;
  const ss_csr *matrix = &solver->matrix->csr;
  const double norm = solver->inspection.norm;
  solver->scale = norm >= DBL_MIN ? ldexp(1, -2 * (ilogb(norm) / 2)) : 1;
  SS_CHECK(
      ss_solver_keep_vector(solver, plan->scalar, matrix->shape.nnz, 1, &solver->narrow_values));
  SS_CHECK(ss_convert_submit((ss_queue){&solver->sequence, plan->place, 0, 0}, false,
                             (int64_t)matrix->shape.nnz * ss_scalar_parts(plan->scalar), 1,
                             solver->scale, matrix->values, solver->narrow_values->slab, NULL));
  return ss_factor_submit(solver->factor, &solver->sequence, solver->narrow_values->slab);
}

starsolve_status ss_mixed_submit_correction(starsolve_solver *solver, starsolve_vector *x) {
  const ss_plan *plan = &solver->analysis.plan;
  const ss_queue queue = {&solver->sequence, plan->place, 0, 0};
  const int64_t reals = x->rows * ss_scalar_parts(plan->scalar);
  SS_CHECK(ss_solver_keep_vector(solver, plan->scalar, x->rows, x->columns, &solver->narrow));
  ss_slab narrow = solver->narrow->slab, norms = solver->norms->slab;
  SS_CHECK(
      ss_convert_submit(queue, false, reals, x->columns, 1, solver->residual->slab, narrow, norms));
  SS_CHECK(ss_factor_submit_solve(solver->factor, queue.sequence, x->columns, narrow, narrow,
                                  (ss_solve_kind){0}));
  return ss_convert_submit(queue, true, reals, x->columns, solver->scale, narrow, x->slab, norms);
}

starsolve_status ss_mixed_fall_back(starsolve_solver *solver) {
  ss_solver_reset(solver);
  starsolve_vector_destroy(solver->narrow_values);
  starsolve_vector_destroy(solver->narrow);
  solver->narrow_values = solver->narrow = NULL;
  solver->fell_back = true;
  return ss_cholesky_factor_begin(solver);
}
