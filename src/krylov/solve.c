/* Iterative solves, column by column, with the message for one that fails; and an inner iteration
 * as the preconditioner of another. */
#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/krylov/iterative.h"
#include "src/krylov/probe.h"
#include "src/task/runtime/trace.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct {
  const char *name;
  starsolve_status status;
  const char *remedy;
} reasons[] = {
    [SS_REASON_CONVERGED] = {"converged", STARSOLVE_SUCCESS, ""},
    [SS_REASON_ROUNDING] = {"rounding limit", STARSOLVE_SUCCESS, ""},
    [SS_REASON_LIMIT] = {"iteration limit", STARSOLVE_ERROR_TOLERANCE,
                         "raise max_iterations, or try a stronger precond"},
    [SS_REASON_STAGNATION] =
        {"stagnation", STARSOLVE_ERROR_TOLERANCE,
         "the true residual has stopped falling, perhaps at the limit of rounding; raise rtol "
         "above it, or try a stronger precond"},
    [SS_REASON_BREAKDOWN] =
        {"breakdown", STARSOLVE_ERROR_BREAKDOWN,
         "the matrix may be singular; if it is not, try another method or precond"},
    [SS_REASON_INDEFINITE_MATRIX] = {"indefinite matrix", STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE,
                                     "the matrix is not positive definite; unless it is singular, "
                                     "try method=minres or method=gmres"},
    [SS_REASON_INDEFINITE_PRECONDITIONER] =
        {"indefinite preconditioner", STARSOLVE_ERROR_BREAKDOWN,
         "this method needs a positive definite preconditioner"},
    [SS_REASON_NOT_FINITE] = {"not finite", STARSOLVE_ERROR_BREAKDOWN,
                              "the iteration met NaN or infinity: in the guess, from a callback, "
                              "or by diverging, as it may if the matrix is singular"},
    [SS_REASON_NOT_LINEAR] = {"not linear", STARSOLVE_ERROR_ARGUMENT,
                              "A times zero is not zero; move the constant part to b"},
    [SS_REASON_STOPPED] = {"stopped", STARSOLVE_ERROR_STOPPED, "the monitor asked for that"},
    [SS_REASON_INCONSISTENT] = {"inconsistent", STARSOLVE_ERROR_SINGULAR,
                                "balance b, or give inconsistency=1 to drop that part and solve "
                                "the least-squares problem"},
};

static double tolerance_of(const starsolve_solver *solver) {
  if (solver->options.rtol != SS_AUTO)
    return solver->options.rtol;
  return ss_scalar_is_single(solver->matrix->scalar) ? 1e-4 : 1e-8;
}

static ss_krylov_goal goal_of(const starsolve_solver *solver) {
  return (ss_krylov_goal){.rtol = tolerance_of(solver),
                          .atol = solver->options.atol,
                          .limit = solver->options.max_iterations,
                          .inconsistency = ss_allowed_inconsistency(
                              &solver->options, solver->matrix->scalar, tolerance_of(solver)),
                          .monitor = solver->monitor,
                          .user = solver->monitor_user};
}

static starsolve_status agree_on_goal(const starsolve_solver *solver) {
  const ss_krylov_goal goal = goal_of(solver);
  int64_t shared[] = {goal.limit, solver->options.guess, 0, 0};
  memcpy(&shared[2], &goal.rtol, sizeof goal.rtol);
  memcpy(&shared[3], &goal.atol, sizeof goal.atol);
  if (!ss_ranks_agree_on(solver->matrix->context, STARSOLVE_SUCCESS, "", shared, SS_LENGTH(shared)))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "the ranks must agree on rtol, atol, max_iterations and guess");
}

/* The residual of CG or BiCGStab often rises for a while before it falls. */
static bool has_diverged(const ss_krylov_outcome *outcome) {
  const bool is_early = outcome->reason == SS_REASON_LIMIT && outcome->iterations < 100;
  return outcome->growth > (is_early ? 100 : outcome->reason == SS_REASON_LIMIT ? 1 : 2);
}

static void write_remedy(const ss_krylov_method *method, const ss_krylov_outcome *outcome,
                         char *text, size_t size) {
  const double left = outcome->small_rows_lag
                          ? fmax(outcome->equilibrated_residual, outcome->penalty_residual)
                          : outcome->residual;
  const bool diverged = has_diverged(outcome);
  const char *own = diverged ? method->if_diverged : method->if_stagnated;
  if (!diverged && (outcome->reason != SS_REASON_STAGNATION || left < 1e-2))
    snprintf(text, size, "%s", reasons[outcome->reason].remedy);
  else
    snprintf(text, size,
             "%sthe matrix may be singular, with b outside its range%s; if it is not, %s",
             diverged ? "" : "the true residual has stopped falling, so ",
             own ? "" : ", or too ill-conditioned for this precision",
             own ? own : "try a stronger precond");
}

static starsolve_status explain(const starsolve_solver *solver, ss_krylov_outcome outcome,
                                bool asymmetric, int64_t column, int64_t columns) {
  const ss_iterative *state = solver->state;
  char where[48] = "", finding[96] = "", remedy[256];
  write_remedy(state->method, &outcome, remedy, sizeof remedy);
  if (columns > 1)
    snprintf(where, sizeof where, " in column %" PRId64,
             column + ss_index_base(solver->matrix->flags));
  if (outcome.reason == SS_REASON_INCONSISTENT)
    return SS_ERROR(reasons[outcome.reason].status,
                    "the system is inconsistent%s: a share of %.2g of b lies along the declared "
                    "null space, outside the range of A, and %.2g is allowed; %s",
                    where, outcome.inconsistency, goal_of(solver).inconsistency, remedy);
  if (outcome.growth > 0 && outcome.growth < 1.01)
    snprintf(finding, sizeof finding, "x is the initial guess; ");
  else if (outcome.growth > 0)
    snprintf(finding, sizeof finding, "the residual grew %.3g times, so x is the initial guess; ",
             outcome.growth);
  else if (outcome.small_rows_lag &&
           outcome.equilibrated_residual < fmin(outcome.penalty_residual, 1e-2))
    snprintf(finding, sizeof finding, "without the large rows' share of b that ratio is %.3g; ",
             outcome.penalty_residual);
  else if (outcome.small_rows_lag)
    snprintf(finding, sizeof finding, "with each row divided by its size that ratio is %.3g; ",
             outcome.equilibrated_residual);
  return SS_ERROR(
      reasons[outcome.reason].status,
      "%s ended%s after %d iterations (%s), with |b - A x| / |b| = %.3g and rtol = %.3g: %s%s",
      state->method->name, where, outcome.iterations, reasons[outcome.reason].name,
      outcome.residual, tolerance_of(solver), finding,
      asymmetric ? "this method needs a Hermitian matrix, and this one is not; try method=gmres"
                 : remedy);
}

/* Whether a method for Hermitian matrices has failed on one that is not. */
static starsolve_status find_asymmetry(starsolve_solver *solver, ss_reason reason,
                                       bool *asymmetric) {
  const ss_iterative *state = solver->state;
  *asymmetric = false;
  if (state->method->needs == SS_GENERAL_MATRIX || solver->matrix->hermitian ||
      reason == SS_REASON_STOPPED || reason == SS_REASON_NOT_LINEAR ||
      reason == SS_REASON_INCONSISTENT)
    return STARSOLVE_SUCCESS;
  return ss_probe_asymmetry(solver->matrix, state->map,
                            (ss_queue){&solver->sequence, state->place, 0, 0}, asymmetric);
}

static void keep_worst(starsolve_solver *solver, ss_krylov_outcome outcome) {
  const double norm = ((const ss_iterative *)solver->state)->norm;
  ss_results *results = &solver->results;
  const long double size =
      (long double)norm * outcome.largest_solution + outcome.largest_right_side;
  results->iterations = fmax(results->iterations, outcome.iterations);
  results->residual = fmax(results->residual, outcome.residual);
  if (!isnan(norm))
    results->backward_error =
        fmax(results->backward_error, !isfinite(outcome.residual) ? INFINITY
                                      : outcome.largest_residual == 0
                                          ? 0
                                          : (double)(outcome.largest_residual / size));
  if (!results->reason || outcome.reason != SS_REASON_CONVERGED)
    results->reason = reasons[outcome.reason].name;
}

/* Whether a preconditioner in single precision may be what ended the iteration. */
static bool needs_full_precision(const ss_iterative *state, const ss_krylov_outcome *outcome) {
  return state->stats.mixed && reasons[outcome->reason].status &&
         outcome->reason != SS_REASON_LIMIT && outcome->reason != SS_REASON_STOPPED &&
         outcome->reason != SS_REASON_INCONSISTENT && !isinf(outcome->largest_right_side);
}

/* In a slender or stiff finite-element problem |A| |x| is far above |b|, so rounding alone can keep
 * the residual above the default tolerance. CG stagnates only after meeting it in its own
 * recurrence. */
static double fallback_tolerance(const starsolve_solver *solver) {
  const ss_iterative *state = solver->state;
  return solver->options.rtol == SS_AUTO && solver->matrix->discretization &&
                 state->method->needs == SS_DEFINITE_MATRIX
             ? 1e-5
             : 0;
}

static starsolve_status iterate(starsolve_solver *solver, const starsolve_vector *b,
                                const starsolve_vector *x, int64_t column,
                                ss_krylov_outcome *outcome) {
  const ss_iterative *state = solver->state;
  const ss_column right_side =
      ss_column_over(ss_vector_span(b, column), b->scalar, &state->map->rows);
  const ss_column solution =
      ss_column_over(ss_vector_span(x, column), x->scalar, &state->map->rows);
  ss_krylov_goal goal = goal_of(solver);
  goal.guess = solver->options.guess == SS_GUESS_GIVEN ? &solution : NULL;
  goal.column = column;
  goal.phase = "solve";
  goal.fallback_rtol = fallback_tolerance(solver);
  SS_CHECK(ss_krylov_solve(state->krylov, &goal, &right_side, outcome));
  const starsolve_status status = reasons[outcome->reason].status;
  if ((status && status != STARSOLVE_ERROR_TOLERANCE && status != STARSOLVE_ERROR_STOPPED) ||
      needs_full_precision(state, outcome))
    return STARSOLVE_SUCCESS;
  ss_sequence_record(&solver->sequence, ss_sequence_peek(&b->context->sequence));
  ss_sequence_record(&solver->sequence,
                     ss_krylov_submit_result(state->krylov, &solver->sequence, &solution));
  return ss_ranks_agree(solver->matrix->context, ss_sequence_wait(&solver->sequence, NULL));
}

/* precision=mixed falls back to full. method=auto goes on from CG to MINRES when the matrix turns
 * out to be indefinite. */
static starsolve_status solve_column(starsolve_solver *solver, const starsolve_vector *b,
                                     const starsolve_vector *x, int64_t column,
                                     ss_krylov_outcome *outcome) {
  for (;;) {
    SS_CHECK(ss_iterative_enter(solver));
    const starsolve_status status = iterate(solver, b, x, column, outcome);
    ss_iterative_leave(solver);
    if (!status && needs_full_precision(solver->state, outcome)) {
      ss_iterative_release(solver);
      solver->fell_back = true;
      continue;
    }
    if (status || outcome->reason != SS_REASON_INDEFINITE_MATRIX ||
        solver->options.method != SS_METHOD_AUTO)
      return status;
    ss_iterative_release(solver);
    ((ss_iterative *)solver->state)->method = ss_krylov_method_for(SS_HERMITIAN_MATRIX);
  }
}

/* A column that only misses the tolerance does not stop the others. */
static starsolve_status solve_columns(starsolve_solver *solver, const starsolve_vector *b,
                                      const starsolve_vector *x) {
  ss_krylov_outcome worst = {.reason = SS_REASON_CONVERGED}, outcome = worst;
  int64_t worst_column = 0;
  if (b->columns == 0)
    keep_worst(solver, outcome);
  for (int64_t column = 0; column < b->columns; column++) {
    SS_CHECK(solve_column(solver, b, x, column, &outcome));
    if (isinf(outcome.largest_right_side))
      return ss_solver_refuse_right_side(solver, b, column);
    keep_worst(solver, outcome);
    if (!reasons[outcome.reason].status)
      continue;
    worst = outcome;
    worst_column = column;
    if (reasons[outcome.reason].status != STARSOLVE_ERROR_TOLERANCE)
      break;
  }
  if (!reasons[worst.reason].status)
    return STARSOLVE_SUCCESS;
  bool asymmetric = false;
  SS_CHECK(find_asymmetry(solver, worst.reason, &asymmetric));
  return explain(solver, worst, asymmetric, worst_column, b->columns);
}

starsolve_status ss_iterative_solve(starsolve_solver *solver, ss_transposition transposition,
                                    const starsolve_vector *b, starsolve_vector *x) {
  if (transposition != SS_PLAIN)
    return SS_ERROR(STARSOLVE_ERROR_STATE,
                    "only a direct method solves with the transpose or the adjoint");
  SS_CHECK(agree_on_goal(solver));
  SS_CHECK(ss_iterative_set_up(solver));
  SS_PHASE("solve");
  const double start = ss_clock_seconds();
  const starsolve_status status = solve_columns(solver, b, x);
  ss_iterative_note_iterations(solver);
  solver->results.solve_seconds = ss_clock_seconds() - start;
  ss_context_report(solver->matrix->context, "solve", 1);
  return status;
}

typedef struct {
  ss_map base;
  starsolve_solver *solver;
} inverse;

typedef struct {
  starsolve_solver *solver;
  ss_span b, x;
} inner_solve;

/* An inner iteration gives what it has reached. The outer one judges that, NaN included. */
static starsolve_status solve_inside(const void *arguments, ss_sequence *sequence) {
  const inner_solve *work = arguments;
  starsolve_solver *solver = work->solver;
  const ss_iterative *state = solver->state;
  const ss_column b = ss_column_over(work->b, solver->matrix->scalar, &state->map->rows);
  const ss_column x = ss_column_over(work->x, solver->matrix->scalar, &state->map->rows);
  ss_krylov_goal goal = goal_of(solver);
  goal.is_inner = true;
  ss_krylov_outcome outcome;
  starsolve_status status = ss_krylov_solve(state->krylov, &goal, &b, &outcome);
  if (!status &&
      (outcome.reason == SS_REASON_INDEFINITE_MATRIX || outcome.reason == SS_REASON_STOPPED))
    status = explain(solver, outcome, false, 0, 1);
  if (status)
    return SS_ERROR(status, "in the preconditioner: %s", starsolve_error_detail());
  return ss_krylov_submit_result(state->krylov, sequence, &x);
}

static starsolve_status apply_inverse(ss_map *map, ss_queue queue, const ss_column *x,
                                      const ss_column *y, const ss_span *dots) {
  const inner_solve work = {((inverse *)map)->solver, x->spans[0], y->spans[0]};
  (void)dots;
  return ss_program_call(queue.sequence, solve_inside, &work, sizeof work, NULL, 0);
}

static void close_inverse(ss_map *map) {
  ss_iterative_leave(((inverse *)map)->solver);
  ss_free(map);
}

starsolve_status ss_iterative_open_inverse(starsolve_solver *solver, ss_map **map) {
  const ss_cut cut = ss_cut_evenly(solver->matrix->rows.own, 1);
  const ss_map start = {.apply = apply_inverse, .close = close_inverse, .varies = true};
  SS_CHECK(agree_on_goal(solver));
  SS_CHECK(ss_iterative_enter(solver));
  const starsolve_status status =
      ss_precond_create_map(solver->matrix->context, &cut, sizeof(inverse), start, map);
  if (status)
    ss_iterative_leave(solver);
  else
    ((inverse *)*map)->solver = solver;
  return status;
}
