/* Solves, and refines until the backward error  |b - A x| / (|A| |x| + |b|)  meets the tolerance.
 */
#include "src/solver/refine.h"

#include "codelets/vector/vector.h"
#include "src/runtime/activity.h"
#include "src/runtime/clock.h"
#include "src/runtime/memory.h"
#include "src/runtime/trace.h"

#include <inttypes.h>
#include <math.h>

static starsolve_status keep_like_b(const starsolve_solver *solver, int64_t columns,
                                    starsolve_vector **kept) {
  return ss_solver_keep_vector(solver, solver->matrix->scalar, solver->matrix->rows.own, columns,
                               kept);
}

/* In long double, |A| |x| cannot overflow and make any residual look small. */
static double backward_error(ss_residual_norms norms, double matrix_norm) {
  if (!isfinite(norms.residual) || !isfinite(norms.solution))
    return INFINITY;
  if (norms.residual == 0)
    return 0;
  return (double)(norms.residual / ((long double)matrix_norm * norms.solution + norms.right_side));
}

/* The worst column's backward error, and what refinement goes by. With a single-precision factor,
 * that is at least the same error with A's rows scaled to 1: one huge row would hide the others. */
typedef struct {
  double backward, remaining;
} errors;

/* Leaves b - A x in the solver's residual. */
static starsolve_status measure(starsolve_solver *solver, const ss_refinement *method,
                                const starsolve_vector *b, const starsolve_vector *x,
                                errors *worst) {
  starsolve_status status = method->submit_residual(solver, method, b->columns, b->slab, x->slab);
  const starsolve_status waited = ss_sequence_wait(&solver->sequence, "solve");
  status = status ? status : waited;
  SS_CHECK(
      ss_ranks_agree(solver->group, status ? status : ss_sequence_peek(&b->context->sequence)));
  const ss_residual_norms *norms = ss_slab_acquire(solver->norms->slab, STARPU_R);
  int64_t column = 0;
  for (*worst = (errors){0, 0}; column < b->columns && isfinite(norms[column].right_side);
       column++) {
    const ss_residual_norms own = norms[column];
    const double row_scaled = own.row_scaled > 0 ? own.row_scaled / own.solution / 2 : 0;
    worst->backward = fmax(worst->backward, backward_error(own, method->norm));
    worst->remaining = fmax(worst->remaining, fmax(worst->backward, row_scaled));
  }
  ss_slab_release(solver->norms->slab);
  /* Workers of different kinds round differently, but all ranks must take the same steps. */
  double largest[] = {worst->backward, worst->remaining};
  ss_ranks_combine(solver->group, SS_COMBINE_MAX, largest, SS_LENGTH(largest));
  *worst = (errors){largest[0], largest[1]};
  return column < b->columns ? ss_solver_refuse_right_side(solver, b, column) : STARSOLVE_SUCCESS;
}

static double tolerance_of(const starsolve_solver *solver) {
  if (solver->options.rtol != SS_AUTO)
    return solver->options.rtol;
  return ss_scalar_is_single(solver->matrix->scalar) ? 5e-6 : 1e-14;
}

/* A full factor gives a first solution; a mixed one starts from zero, and corrects that. */
static starsolve_status submit_step(starsolve_solver *solver, const ss_refinement *method,
                                    const starsolve_vector *b, starsolve_vector *x, bool first) {
  if (!method->fall_back)
    return method->submit_solve(solver, method, b->columns,
                                first ? b->slab : solver->residual->slab, x->slab, !first);
  if (first) {
    SS_CHECK(ss_ranks_agree(
        solver->group, ss_fill_submit((ss_queue){&solver->sequence, method->place, 0, 0}, x->scalar,
                                      x->rows * x->columns, (ss_number){0, 0}, x->slab)));
    SS_CHECK(measure(solver, method, b, x, &(errors){0, 0}));
  }
  return ss_mixed_submit_correction(solver, method->transposition, x);
}

static starsolve_status refine(starsolve_solver *solver, const ss_refinement *method,
                               const starsolve_vector *b, starsolve_vector *x) {
  const double tolerance = tolerance_of(solver), least_gain = 0.7;
  errors error = {INFINITY, INFINITY};
  double previous = INFINITY;
  int32_t steps = -1;
  do {
    previous = error.remaining;
    ss_iteration_begin(++steps);
    const starsolve_status status = submit_step(solver, method, b, x, steps == 0);
    ss_iteration_end();
    SS_CHECK(status);
    SS_CHECK(measure(solver, method, b, x, &error));
  } while (steps < solver->options.least_steps ||
           (error.remaining > tolerance && error.remaining < least_gain * previous &&
            steps < solver->options.refine));
  solver->results.backward_error = error.backward;
  solver->results.iterations = steps;
  if (error.remaining <= tolerance)
    return STARSOLVE_SUCCESS;
  if (isinf(error.backward))
    return SS_ERROR(STARSOLVE_ERROR_TOLERANCE,
                    "the solution overflows: the matrix is nearly singular, or b needs scaling");
  return SS_ERROR(STARSOLVE_ERROR_TOLERANCE,
                  "the backward error is %.3g after %d steps of refinement, but rtol is %.3g",
                  error.backward, steps, tolerance);
}

static starsolve_status solve_and_refine(starsolve_solver *solver, ss_refinement *method,
                                         const starsolve_vector *b, starsolve_vector *x) {
  SS_CHECK(ss_ranks_agree(solver->group, keep_like_b(solver, b->columns, &solver->residual)));
  SS_CHECK(ss_ranks_agree(solver->group,
                          ss_solver_keep_vector(solver, STARSOLVE_F64,
                                                sizeof(ss_residual_norms) / sizeof(double),
                                                b->columns, &solver->norms)));
  const starsolve_status status = refine(solver, method, b, x);
  if (status != STARSOLVE_ERROR_TOLERANCE || !method->fall_back)
    return status;
  SS_CHECK(method->fall_back(solver, method));
  return refine(solver, method, b, x);
}

/* Vectors that find no room on the GPU would overflow to the host, and slow a solve down to the
 * speed of the bus. One with a paged factor has that speed already. */
static starsolve_status check_room(const starsolve_solver *solver, ss_place place,
                                   const starsolve_vector *b) {
  const double bytes = 3 * (double)ss_vector_bytes(b), certain = 64e6;
  if (!(place & SS_ON_CUDA) || bytes < certain || solver->analysis.plan.paging.arena > 0 ||
      (solver->residual && solver->residual->columns == b->columns))
    return STARSOLVE_SUCCESS;
  const double available =
      (double)ss_device_free_bytes() + (double)ss_pool_held(b->context->pool, true);
  if (bytes <= available)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "%" PRId64 " right-hand sides need %.2f GB, but the GPU has %.2f GB beside the "
                  "factor; solve for fewer at a time",
                  b->columns, bytes / 1e9, available / 1e9);
}

static starsolve_status solve_factored(starsolve_solver *solver, ss_refinement *method,
                                       const starsolve_vector *b, starsolve_vector *x) {
  if (b->rows == 0 || b->columns == 0) {
    solver->results.backward_error = solver->results.iterations = 0;
    return STARSOLVE_SUCCESS;
  }
  SS_CHECK(ss_ranks_agree(solver->group, check_room(solver, method->place, b)));
  if (x == solver->x || (x != b && !method->fall_back))
    return solve_and_refine(solver, method, b, x);
  /* In place, b is needed to the end; and a fall-back may yet refuse the matrix. */
  const int64_t count = b->rows * b->columns;
  SS_CHECK(ss_ranks_agree(solver->group, keep_like_b(solver, b->columns, &solver->x)));
  const starsolve_status status = solve_and_refine(solver, method, b, solver->x);
  if (!status || status == STARSOLVE_ERROR_TOLERANCE)
    SS_CHECK(ss_ranks_agree(solver->group,
                            ss_copy_submit((ss_queue){&x->context->sequence, method->place, 0, 0},
                                           b->scalar, count, solver->x->slab, x->slab)));
  return status;
}

starsolve_status ss_refined_solve(starsolve_solver *solver, ss_refinement method,
                                  const starsolve_vector *b, starsolve_vector *x) {
  SS_PHASE("solve");
  const double start = ss_clock_seconds();
  ss_activity_hold();
  const starsolve_status status = solve_factored(solver, &method, b, x);
  ss_activity_release();
  solver->results.solve_seconds = ss_clock_seconds() - start;
  ss_context_report(solver->group, "solve", 1);
  return status;
}
