/* Iterative refinement, and the rule by which every direct solve is accepted, after Arioli, Demmel
 * and Duff: the error in x is about its backward error times a condition number, so both are
 * bounded.
 *
 *   - A is not singular to working precision. That is tested once for each factor (singular.c).
 *     With singular=solve it may be, if b is in its range (deflation/solve.c).
 *   - The backward error is small: normwise,  |r| / (|A| |x| + |b|)  for r = b - A x, and
 *     componentwise, as in codelets/common/residual.h.
 *   - If a residual as large as its right-hand side shows that the units of x make A
 *     ill-conditioned, the estimated error in x is small (forward_error.c).
 *
 * Where x is zero, a row's terms are only rounding errors, and its componentwise error stays
 * near 1. Such rows, the second category, are measured against |x| instead. */
#include "src/direct/common/refine.h"

#include "codelets/vector/vector.h"
#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/direct/common/deflation/deflation.h"
#include "src/task/program.h"
#include "src/task/runtime/activity.h"
#include "src/task/runtime/trace.h"

#include <inttypes.h>
#include <math.h>

/* In long double, |A| |x| cannot overflow and make any residual look small. */
static double backward_error(ss_residual_norms norms, double matrix_norm) {
  if (!isfinite(norms.residual) || !isfinite(norms.solution))
    return INFINITY;
  if (norms.residual == 0)
    return 0;
  return (double)(norms.residual / ((long double)matrix_norm * norms.solution + norms.right_side));
}

static double ratio(double part, double whole) {
  return part == 0 ? 0 : isnan(part / whole) ? INFINITY : part / whole;
}

/* Each is the worst column's. */
typedef struct {
  double normwise;
  double componentwise; /* of Oettli and Prager */
  double sparse;        /* of Arioli, Demmel and Duff, over both categories */
  double residual;      /* |r| / |b|, with each row divided by its size */
} errors;

static void add_column(errors *worst, ss_residual_norms norms, double matrix_norm) {
  const double normwise = backward_error(norms, matrix_norm);
  const double componentwise = isinf(normwise) ? normwise : ratio(norms.componentwise, 1);
  const double sparse = fmax(norms.first_category, ratio(norms.scaled_residual, norms.solution));
  *worst = (errors){
      fmax(worst->normwise, normwise), fmax(worst->componentwise, componentwise),
      fmax(worst->sparse, isinf(componentwise) ? componentwise : fmin(sparse, componentwise)),
      fmax(worst->residual, ratio(norms.scaled_residual, norms.scaled_right_side))};
}

static double normwise_tolerance(const starsolve_solver *solver) {
  if (solver->options.rtol != SS_AUTO)
    return solver->options.rtol;
  return ss_scalar_is_single(solver->matrix->scalar) ? 5e-6 : 1e-14;
}

/* A stable factor meets this without refinement, though its fill adds errors that A's own entries
 * do not account for. */
static double componentwise_tolerance(const starsolve_solver *solver) {
  return fmax(normwise_tolerance(solver),
              ss_scalar_is_single(solver->matrix->scalar) ? 5e-5 : 1e-12);
}

/* x = A^-1 b or, to correct it, x += A^-1 r. Then r = b - A x. */
static starsolve_status submit_step(starsolve_solver *solver, const ss_refinement *method,
                                    bool corrects, const starsolve_vector *b, starsolve_vector *x) {
  const ss_residual_job job = {.vectors = b->columns,
                               .enough = componentwise_tolerance(solver) / 10,
                               .copy = b->columns == 1 ? method->copies : NULL};
  ss_slab r = ss_direct_of(solver)->residual->slab;
  SS_CHECK(
      method->submit_solve(solver, method, b->columns, corrects ? r : b->slab, x->slab, corrects));
  return method->submit_residual(solver, method, job, b->slab, x->slab, r,
                                 ss_direct_of(solver)->norms->slab);
}

/* On one GPU the step is a single task, which spares it the host between its kernels. */
static starsolve_status run_step(starsolve_solver *solver, const ss_refinement *method,
                                 bool corrects, const starsolve_vector *b, starsolve_vector *x) {
  ss_program *program = NULL;
  if (method->is_one_sweep && solver->options.fuse == SS_FUSE_YES)
    SS_CHECK(ss_program_begin(&solver->sequence, true, &program));
  starsolve_status status = submit_step(solver, method, corrects, b, x);
  if (program && !ss_program_end(program, status))
    ss_program_submit(program, 1);
  const starsolve_status waited = ss_sequence_wait(&solver->sequence, "solve");
  ss_program_destroy(program);
  status = status ? status : waited;
  return ss_ranks_agree(solver->group, status ? status : ss_sequence_peek(&b->context->sequence));
}

static starsolve_status take_step(starsolve_solver *solver, const ss_refinement *method,
                                  bool corrects, const starsolve_vector *b, starsolve_vector *x,
                                  errors *worst) {
  SS_CHECK(run_step(solver, method, corrects, b, x));
  const bool is_copied = method->copies && b->columns == 1;
  const ss_residual_norms *norms =
      is_copied ? method->copies : ss_slab_acquire(ss_direct_of(solver)->norms->slab, STARPU_R);
  int64_t column = 0;
  for (*worst = (errors){0}; column < b->columns && isfinite(norms[column].right_side); column++)
    add_column(worst, norms[column], method->norm);
  if (!is_copied)
    ss_slab_release(ss_direct_of(solver)->norms->slab);
  /* Workers of different kinds round differently, but all ranks must take the same steps. */
  ss_ranks_all_reduce(solver->group, SS_REDUCE_MAX, (double *)worst,
                      sizeof *worst / sizeof(double));
  return column < b->columns ? ss_solver_refuse_right_side(solver, b, column) : STARSOLVE_SUCCESS;
}

/* Whether an error is still too large, and the last step has taken 30% off it. */
static bool is_falling(double error, double previous, double tolerance) {
  return error > tolerance && error < 0.7 * previous;
}

static starsolve_status refuse_error(const starsolve_solver *solver, errors error) {
  const ss_results *results = &solver->results;
  if (isinf(error.normwise))
    return SS_ERROR(STARSOLVE_ERROR_TOLERANCE,
                    "the solution overflows: the matrix is nearly singular, or b needs scaling");
  if (error.normwise > normwise_tolerance(solver))
    return SS_ERROR(STARSOLVE_ERROR_TOLERANCE,
                    "the backward error is %.3g after %.0f steps of refinement, but rtol is %.3g",
                    error.normwise, results->iterations, normwise_tolerance(solver));
  return SS_ERROR(STARSOLVE_ERROR_TOLERANCE,
                  "the componentwise backward error is %.3g after %.0f steps of refinement, but "
                  "may be at most %.3g; %s",
                  results->componentwise_error, results->iterations,
                  componentwise_tolerance(solver),
                  results->iterations == solver->options.refine
                      ? "raise the option refine"
                      : "the factor is unstable: scale the matrix, or try another method");
}

/* Whether x meets the tolerance only as Arioli, Demmel and Duff measure it. Rounding errors also
 * reach the rows just above the second category, so the best factor that there can be gets more. */
static bool needs_second_category(const starsolve_solver *solver, const ss_refinement *method,
                                  errors error) {
  const double tolerance = componentwise_tolerance(solver), most = method->fall_back ? 0 : 1e-10;
  return error.componentwise > tolerance && error.sparse <= fmax(tolerance, most);
}

/* Small units can put any row in the second category. So that counts only once x has had the solves
 * that a random right-hand side needs; the probe stops at half the digits of double precision. 0 if
 * no number of solves is known to do. */
static int32_t solves_needed(const starsolve_solver *solver, const ss_refinement *method) {
  const ss_probing *probe = &ss_direct_of(solver)->probe;
  const int32_t probed = probe->has_growth ? 0 : probe->steps;
  return method->is_stable ? 1 : ss_scalar_is_single(solver->matrix->scalar) ? probed : 2 * probed;
}

/* Units can make the residual of a right x as large as b, but x is then right to many digits. And
 * an unsymmetric matrix can be far from singular, and yet magnify rounding errors beyond x; the
 * probe's residual is then about as large as the error. */
static starsolve_status check_forward_error(starsolve_solver *solver, const ss_refinement *method,
                                            const starsolve_vector *x, double residual) {
  const double like_b = 0.25, allowed = 0.01;
  const double probed = method->is_lu ? ss_direct_of(solver)->probe.first_residual : 0;
  double error = 0;
  if (residual > like_b || probed > allowed / 10)
    SS_CHECK(ss_forward_error_estimate(solver, method, x, &error));
  if (residual > like_b && ss_direct_of(solver)->singularity == SS_SINGULAR)
    return SS_ERROR(STARSOLVE_ERROR_TOLERANCE, "the residual is %.2g times b", residual);
  if (error <= (residual > like_b ? sqrt(ss_scalar_epsilon(x->scalar)) : allowed))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_TOLERANCE,
                  "the matrix is so nearly singular that rounding errors swamp the solution: they "
                  "may change x by %.2g of its size, and the residual is %.2g times b",
                  error, residual);
}

static starsolve_status judge(starsolve_solver *solver, const ss_refinement *method,
                              const starsolve_vector *x, errors error, int32_t steps) {
  const int32_t needed = solves_needed(solver, method);
  const bool is_sparse =
      needs_second_category(solver, method, error) && needed > 0 && steps + 1 >= needed;
  solver->results.iterations = steps;
  solver->results.backward_error = error.normwise;
  solver->results.componentwise_error = is_sparse ? error.sparse : error.componentwise;
  if (error.normwise > normwise_tolerance(solver) ||
      (error.componentwise > componentwise_tolerance(solver) && !is_sparse))
    return refuse_error(solver, error);
  return solver->options.backward_only ? STARSOLVE_SUCCESS
                                       : check_forward_error(solver, method, x, error.residual);
}

static starsolve_status refine(starsolve_solver *solver, const ss_refinement *method,
                               const starsolve_vector *b, starsolve_vector *x) {
  const double tolerance = componentwise_tolerance(solver);
  errors error = {0}, previous = {INFINITY, INFINITY, INFINITY, INFINITY};
  for (int32_t steps = 0;; steps++, previous = error) {
    ss_iteration_begin(steps);
    const starsolve_status status = take_step(solver, method, steps > 0, b, x, &error);
    ss_iteration_end();
    SS_CHECK(status);
    const bool goes_on =
        is_falling(error.normwise, previous.normwise, normwise_tolerance(solver)) ||
        is_falling(error.componentwise, previous.componentwise, tolerance) ||
        is_falling(error.sparse, previous.sparse, tolerance) ||
        (needs_second_category(solver, method, error) && steps + 1 < solves_needed(solver, method));
    if (!goes_on || steps == solver->options.refine)
      return judge(solver, method, x, error, steps);
  }
}

/* Corrections that weigh the rows cost more, so they are only the second attempt. */
static starsolve_status refine_deflated(starsolve_solver *solver, ss_refinement *method,
                                        const starsolve_vector *b, starsolve_vector *x) {
  ss_deflation *deflation = ss_direct_of(solver)->deflation;
  SS_CHECK(ss_deflation_apply_to(deflation, b->columns, method));
  for (;; deflation->weighs = true) {
    const starsolve_status status = refine(solver, method, b, x);
    const bool is_last = !status || deflation->weighs || deflation->nullity == 0;
    if (status && status != STARSOLVE_ERROR_TOLERANCE)
      return status;
    /* Where no x will do, any imbalance that is not a rounding error is the likely cause. */
    const double tolerance =
        status && is_last ? 4 * ss_scalar_epsilon(b->scalar) : componentwise_tolerance(solver);
    SS_CHECK(ss_deflation_check_consistency(deflation, method->transposition, b, x, tolerance));
    if (is_last)
      return status && ss_deflation_dimension(deflation) > 0
                 ? SS_ERROR(status, "the matrix is singular, and b may be inconsistent with it: %s",
                            starsolve_error_detail())
                 : status;
  }
}

/* A condition estimate may use the factor of a singular matrix, if no pivot has been replaced. */
static starsolve_status refine_tested(starsolve_solver *solver, ss_refinement *method,
                                      const starsolve_vector *b, starsolve_vector *x) {
  const ss_direct *direct = solver->state;
  SS_CHECK(solver->engine->test_singularity(solver));
  if (direct->singularity == SS_SINGULAR && solver->options.backward_only)
    return direct->nulls == 0 ? refine(solver, method, b, x) : ss_singularity_refuse(solver);
  if (ss_singularity_bars_solves(solver))
    return ss_singularity_refuse(solver);
  return direct->deflation ? refine_deflated(solver, method, b, x) : refine(solver, method, b, x);
}

/* A mixed factor that passes the probe shows that A is far from singular. */
static starsolve_status solve_and_refine(starsolve_solver *solver, ss_refinement *method,
                                         const starsolve_vector *b, starsolve_vector *x) {
  ss_direct *direct = solver->state;
  SS_CHECK(
      ss_ranks_agree(solver->group, ss_solver_keep_columns(solver, b->columns, &direct->residual)));
  SS_CHECK(
      ss_ranks_agree(solver->group, ss_solver_keep_vector(solver, STARSOLVE_F64, SS_RESIDUAL_NORMS,
                                                          b->columns, &direct->norms)));
  if (method->fall_back) {
    SS_CHECK(ss_probe(solver, method));
    const starsolve_status status =
        direct->probe.steps > 0 ? refine(solver, method, b, x) : STARSOLVE_ERROR_TOLERANCE;
    if (status != STARSOLVE_ERROR_TOLERANCE)
      return status;
    SS_CHECK(method->fall_back(solver, method));
  }
  return refine_tested(solver, method, b, x);
}

/* Vectors that do not fit on the GPU would overflow to the host, and slow a solve down to the
 * speed of the bus. One with a paged factor has that speed already. */
static starsolve_status check_device_memory(const starsolve_solver *solver,
                                            const ss_refinement *method, const starsolve_vector *b,
                                            int32_t copies) {
  const double bytes = copies * (double)ss_vector_bytes(b), certain = 64e6;
  if (!(method->place & SS_ON_CUDA) || bytes < certain || method->is_paged ||
      (ss_direct_of(solver)->residual && ss_direct_of(solver)->residual->columns == b->columns))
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
    solver->results.backward_error = solver->results.componentwise_error = 0;
    solver->results.iterations = 0;
    return STARSOLVE_SUCCESS;
  }
  /* In place, b is needed to the end; and x keeps its values if the system may yet be refused. */
  const bool writes_x = x == solver->x || (x != b && !method->fall_back &&
                                           solver->options.singular == SS_SINGULAR_REFUSE);
  SS_CHECK(ss_ranks_agree(solver->group,
                          check_device_memory(solver, method, b, 3 + (!writes_x && x != b))));
  if (writes_x)
    return solve_and_refine(solver, method, b, x);
  const int64_t count = b->rows * b->columns;
  SS_CHECK(ss_ranks_agree(solver->group, ss_solver_keep_columns(solver, b->columns, &solver->x)));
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
