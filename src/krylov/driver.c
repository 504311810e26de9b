/* Drives a Krylov method, and tests its convergence. A solve is a sequence of restart cycles. Each
 * starts from the true residual, runs until its own recurrence stops it, and is then judged by the
 * true residual again. Within a cycle the host submits many iterations at a time, and reads the
 * method's state only between these batches.
 *
 * A few large rows can make |r| <= rtol |b| hold while the others are not solved at all. So x must
 * also have a small normwise backward error (Rigal and Gaches) in the system W A x = W b, where W
 * divides each row by its size. No scaling of the rows changes that system, and of all scalings it
 * has the least condition number (van der Sluis). Where some rows are penalties, x must also pass
 * the test of penalty.c. A solve that meets only the first test goes on in weighted cycles, whose
 * norm combines them. */
#include "codelets/vector/vector.h"
#include "src/base/memory.h"
#include "src/krylov/method.h"
#include "src/krylov/penalty.h"
#include "src/task/runtime/activity.h"
#include "src/task/runtime/trace.h"

#include <float.h>
#include <math.h>

/* 2-norms of a residual: of scale r, of unit W r, and of r over the tolerances of penalty.c,
 * which is 0 until the first test has passed. */
typedef struct {
  double plain, equilibrated, excess;
} norms;

typedef struct {
  ss_krylov *krylov;
  const ss_krylov_goal *goal;
  const ss_column *b;
  ss_program *residual_program;
  double scale, unit; /* powers of two that keep the squares of b and of W b in range */
  norms right_side, initial, residual;
  double solution;   /* |unit x|, or its least since the cycles became weighted */
  double target;     /* for the plain norm */
  double row_weight; /* of the equilibrated norm in a cycle's; 0 unless the cycle is weighted */
  ss_slab sizes;     /* NULL, or what replaces the row sizes in the weights */
  ss_measures measures;
  int32_t iterations;
  bool monitored; /* some rank has a monitor */
} solve;

static double combined(const solve *work, norms of) {
  return work->row_weight > 0
             ? hypot(hypot(of.plain, work->row_weight * of.equilibrated), work->target * of.excess)
             : of.plain;
}

/* How far the second test may trail the first: a fifth of rtol's digits. That spares rows of much
 * the same size any further iteration. */
static double allowance(double rtol) {
  return rtol > 0 ? pow(rtol, -0.2) : 1;
}

/* A singular system gives a huge x, whose backward error is small whatever its residual. So |x|
 * counts only while its rounding errors are within the tolerance, and for no more than half of
 * rtol's digits. */
static double equilibrated_target(const solve *work, double rtol) {
  const double epsilon =
      ss_scalar_is_single(work->krylov->setup.scalar) ? FLT_EPSILON : DBL_EPSILON;
  const double right_side = work->right_side.equilibrated,
               least = rtol * allowance(rtol) * right_side;
  return epsilon * work->solution > least
             ? least
             : fmin(least + rtol * work->solution, sqrt(rtol) * right_side);
}

static bool is_solved(const solve *work, double rtol) {
  return work->residual.plain <= work->goal->atol * work->scale ||
         (work->residual.plain <= rtol * work->right_side.plain &&
          work->residual.equilibrated <= equilibrated_target(work, rtol) &&
          work->residual.excess <= 1);
}

/* Records r = scale (b - A x), or r = scale b, and their norms. */
static starsolve_status record_measure(solve *work, bool has_solution) {
  ss_krylov *krylov = work->krylov;
  ss_program_destroy(work->residual_program);
  krylov->status =
      ss_program_begin(krylov->setup.queue.sequence, krylov->setup.fuses, &work->residual_program);
  if (!krylov->status) {
    if (has_solution)
      ss_step_multiply(krylov, &krylov->x, &krylov->r, false);
    for (int32_t b = 0; b < krylov->cut.blocks; b++) {
      const ss_krylov_block block = ss_step_block(krylov, b);
      ss_step_note(krylov, ss_measure_submit(&block, work->scale, work->unit,
                                             ss_sizes_of(krylov->setup.row_sizes, &krylov->cut, b),
                                             work->b->spans[b], krylov->r.spans[b],
                                             has_solution ? &krylov->x.spans[b] : NULL,
                                             krylov->measures[b]));
    }
    krylov->status = ss_program_end(work->residual_program, krylov->status);
  }
  const starsolve_status status = krylov->status;
  krylov->status = STARSOLVE_SUCCESS;
  return ss_ranks_agree(krylov->setup.context, status);
}

/* Computes the true residual, and reduces its norms over blocks and ranks. */
static starsolve_status measure(solve *work) {
  ss_krylov *krylov = work->krylov;
  double largest[3] = {0, 0, 0}, squares[SS_SQUARES] = {0};
  ss_program_submit(work->residual_program, 1);
  SS_CHECK(ss_krylov_wait(krylov));
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_measures own = *(const ss_measures *)ss_slab_acquire(krylov->measures[b], STARPU_R);
    ss_slab_release(krylov->measures[b]);
    const double sizes[] = {own.residual, own.right_side, own.solution};
    for (int32_t k = 0; k < 3; k++)
      largest[k] = isnan(sizes[k]) ? INFINITY : fmax(largest[k], sizes[k]);
    for (int32_t k = 0; k < SS_SQUARES; k++)
      squares[k] += own.squares[k];
  }
  ss_ranks_all_reduce(krylov->setup.context, SS_REDUCE_MAX, largest, 3);
  ss_ranks_all_reduce(krylov->setup.context, SS_REDUCE_SUM, squares, SS_SQUARES);
  work->measures = (ss_measures){largest[0], largest[1], largest[2], {0}};
  work->right_side = (norms){sqrt(squares[SS_SQUARES_B]), sqrt(squares[SS_SQUARES_WB]), 0};
  /* x cannot pass the second test by growing, as it does along a singular matrix's null space. */
  work->solution =
      fmin(sqrt(squares[SS_SQUARES_X]), work->row_weight > 0 ? work->solution : INFINITY);
  /* Squares may underflow, but no residual is smaller than its largest entry. */
  work->residual =
      isinf(largest[2]) || isnan(squares[SS_SQUARES_R])
          ? (norms){INFINITY, INFINITY, 0}
          : (norms){fmax(sqrt(squares[SS_SQUARES_R]), largest[0]), sqrt(squares[SS_SQUARES_WR]), 0};
  return STARSOLVE_SUCCESS;
}

/* Measures the initial residual, and chooses the scales. */
static starsolve_status measure_start(solve *work) {
  const bool guessed = work->goal->guess != NULL;
  const double moderate = 1e8, far = 1e100;
  work->scale = work->unit = 1;
  SS_CHECK(record_measure(work, guessed));
  SS_CHECK(measure(work));
  const double largest = work->measures.right_side, equilibrated = work->right_side.equilibrated;
  if (largest > 0 && isfinite(largest)) {
    if (largest > moderate || largest < 1 / moderate)
      work->scale = ldexp(1, -SS_MAX(SS_MIN(ilogb(largest), 1000), -1000));
    work->unit = equilibrated > far ? 0x1p-600 : equilibrated < 1 / far ? 0x1p600 : 1;
  }
  if (work->scale != 1 || work->unit != 1) {
    SS_CHECK(record_measure(work, guessed));
    SS_CHECK(measure(work));
  }
  work->target = fmax(work->goal->rtol * work->right_side.plain, work->goal->atol * work->scale);
  work->initial = work->residual;
  return guessed ? STARSOLVE_SUCCESS : record_measure(work, true);
}

/* It takes four products, so it waits until the first test has passed. */
static starsolve_status measure_excess(solve *work) {
  const ss_krylov_setup *setup = &work->krylov->setup;
  const double rtol = work->goal->rtol, plain = work->residual.plain;
  const bool is_due = work->row_weight > 0
                          ? isfinite(plain)
                          : plain <= work->target && plain > work->goal->atol * work->scale;
  if (!ss_has_penalty_rows(setup->size_range, rtol) || work->goal->is_inner || !is_due)
    return STARSOLVE_SUCCESS;
  if (!work->sizes)
    work->sizes = ss_slab_create(setup->context->pool,
                                 setup->size_range.rows.own * (int64_t)sizeof(double), NULL);
  const ss_penalty_test test = {work->b, rtol, work->scale,
                                equilibrated_target(work, rtol) / allowance(rtol) / work->unit};
  return ss_penalty_measure(work->krylov, test, work->sizes, &work->residual.excess);
}

static void restore_guess(const solve *work) {
  ss_krylov *krylov = work->krylov;
  if (!work->goal->guess) {
    ss_step_zero(krylov, &krylov->x);
    return;
  }
  ss_step_copy(krylov, work->goal->guess, &krylov->x);
  ss_step_note(
      krylov, ss_projector_submit(krylov->setup.projectors.right, krylov->setup.queue, &krylov->x));
}

/* After the first measure: replaces b by its part within the range, and gives the share of the
 * rest. The first pass may cancel most of b, and a second removes its rounding errors, or finds
 * that nothing else is left. */
static starsolve_status project_right_side(solve *work, double *share) {
  ss_krylov *krylov = work->krylov;
  const ss_krylov_setup *setup = &krylov->setup;
  ss_step_copy(krylov, work->b, &krylov->b);
  ss_step_note(krylov, ss_projector_submit(setup->projectors.left, setup->queue, &krylov->b));
  SS_CHECK(ss_krylov_wait(krylov));
  const double removed = ss_projector_removed(setup->projectors.left) * work->scale;
  *share = removed > work->goal->atol * work->scale ? removed / work->right_side.plain : 0;
  ss_ranks_all_reduce(setup->context, SS_REDUCE_MAX, share, 1);
  ss_step_note(krylov, ss_projector_submit(setup->projectors.left, setup->queue, &krylov->b));
  SS_CHECK(ss_krylov_wait(krylov));
  const double noise = 4 * ss_scalar_epsilon(setup->scalar) * work->measures.right_side;
  work->b = &krylov->b;
  SS_CHECK(measure_start(work));
  if (work->measures.right_side > noise)
    return STARSOLVE_SUCCESS;
  ss_step_zero(krylov, &krylov->b);
  SS_CHECK(ss_krylov_wait(krylov));
  return measure_start(work);
}

/* Sets the weights so that a residual whose combined norm meets the target meets both tests, the
 * second without its allowance. */
static starsolve_status weigh_rows(solve *work) {
  const double rtol = work->goal->rtol;
  ss_krylov *krylov = work->krylov;
  SS_CHECK(ss_krylov_prepare_weighted(krylov));
  work->row_weight = allowance(rtol) * work->target / equilibrated_target(work, rtol);
  ss_step_set_weights(krylov, work->row_weight * (work->unit / work->scale),
                      work->sizes ? work->sizes : krylov->setup.row_sizes);
  return ss_krylov_wait(krylov);
}

static const ss_krylov_programs *programs_of(const solve *work) {
  return &work->krylov->programs[work->row_weight > 0];
}

static bool is_told_to_stop(const solve *work, int32_t iterations, double residual) {
  const ss_krylov_goal *goal = work->goal;
  int64_t stop = goal->monitor && goal->monitor(goal->column, iterations,
                                                residual / work->right_side.plain, goal->user) != 0;
  if (work->monitored)
    ss_ranks_all_reduce_integers(work->krylov->setup.context, SS_REDUCE_MAX, &stop, 1);
  return stop;
}

/* Reading the state costs about 0.1 ms, and each iteration past the last costs its products. So a
 * batch lasts a few times that, and no longer than the rate of convergence so far promises to need.
 */
static int64_t batch_size(const solve *work, const ss_krylov_state *state, int32_t submitted) {
  const ss_krylov *krylov = work->krylov;
  const double least_seconds = 3e-4, most_seconds = 3e-2, most_iterations = 128;
  if (work->monitored || krylov->setup.calls_back)
    return 1;
  const double seconds = ss_program_seconds(programs_of(work)->iterations[0]);
  const double rate = log(combined(work, work->initial) / state->residual) / state->iterations;
  double size = SS_MIN(0.25 * state->iterations, most_seconds / seconds);
  if (rate > 0)
    size = fmin(size, 0.5 * log(state->residual / state->target) / rate);
  size = fmin(fmax(size, least_seconds / seconds),
              fmin(most_iterations, state->limit - state->iterations));
  if (krylov->setup.sizes.restart > 0)
    size = fmin(size, krylov->setup.sizes.restart - submitted);
  return (int64_t)fmax(size, 1);
}

static void report_progress(const solve *work, double residual) {
  const double initial = combined(work, work->initial);
  const double fraction = log(initial / residual) / log(initial / work->target);
  if (work->goal->phase)
    ss_context_report(work->krylov->setup.context, work->goal->phase,
                      fraction > 0 ? fmin(fraction, 0.99) : 0);
}

/* Ranks whose arithmetic differs in the last bit may not stop at the same iteration. The first that
 * stops ends the cycle for all. */
static starsolve_status run_cycle(solve *work, double target, ss_reason *reason) {
  ss_krylov *krylov = work->krylov;
  const ss_krylov_programs *programs = programs_of(work);
  ss_krylov_state state = {.running = 1,
                           .iterations = work->iterations,
                           .limit = work->goal->limit,
                           .target = target,
                           .residual = combined(work, work->residual),
                           .unscale = 1 / work->scale,
                           .coefficients = {[SS_ONE] = {1, 0}}};
  *(ss_krylov_state *)ss_slab_acquire(krylov->state_slab, STARPU_W) = state;
  ss_slab_release(krylov->state_slab);
  ss_program_submit(programs->start, 1);
  for (int32_t submitted = 0;;) {
    int64_t agreed[] = {state.reason, state.iterations, -batch_size(work, &state, submitted)};
    ss_ranks_all_reduce_integers(krylov->setup.context, SS_REDUCE_MAX, agreed, SS_LENGTH(agreed));
    const bool stopped =
        agreed[1] > work->iterations && is_told_to_stop(work, (int32_t)agreed[1], state.residual);
    const int32_t batch = (int32_t)-agreed[2];
    work->iterations = (int32_t)agreed[1];
    *reason = stopped ? SS_REASON_STOPPED : (ss_reason)agreed[0];
    if (*reason != SS_REASON_NONE)
      break;
    const bool alternates = programs->iterations[1];
    const int32_t at_once = alternates ? 1 : batch;
    for (const int32_t first = submitted; submitted < first + batch; submitted += at_once) {
      ss_iteration_begin(work->iterations + submitted - first + 1);
      ss_program_submit(programs->iterations[alternates ? submitted % 2 : 0], at_once);
      ss_iteration_end();
    }
    SS_CHECK(ss_krylov_wait(krylov));
    state = *(const ss_krylov_state *)ss_slab_acquire(krylov->state_slab, STARPU_R);
    ss_slab_release(krylov->state_slab);
    report_progress(work, state.residual);
  }
  ss_program_submit(programs->finish, 1);
  SS_CHECK(measure(work));
  return measure_excess(work);
}

/* A cycle that ends early, by a breakdown or because its residual has drifted from the true one, is
 * followed by another, for as long as that gains something. */
static starsolve_status run_cycles(solve *work, ss_reason *reason) {
  const int32_t most_idle = 3;
  const double rtol = work->goal->rtol;
  norms best = work->residual;
  double target = work->target;
  int32_t idle_cycles = 0;
  *reason = is_told_to_stop(work, 0, work->residual.plain) ? SS_REASON_STOPPED : SS_REASON_RESTART;
  /* Once weighted, GMRES goes on through its restarts to the target, as the others do. */
  while (!is_solved(work, rtol) || (work->row_weight > 0 && *reason == SS_REASON_RESTART)) {
    const int32_t before = work->iterations;
    if (!isfinite(work->residual.plain))
      *reason = SS_REASON_NOT_FINITE;
    if (*reason != SS_REASON_CONVERGED && *reason != SS_REASON_RESTART &&
        *reason != SS_REASON_BREAKDOWN)
      break;
    if (before >= work->goal->limit) {
      *reason = SS_REASON_LIMIT;
      break;
    }
    if (idle_cycles >= most_idle) {
      *reason = *reason == SS_REASON_BREAKDOWN ? *reason : SS_REASON_STAGNATION;
      break;
    }
    if (work->row_weight > 0 || work->residual.plain <= work->target)
      SS_CHECK(weigh_rows(work));
    SS_CHECK(run_cycle(work, target, reason));
    const double now = combined(work, work->residual), least = combined(work, best);
    const bool gained = now < (*reason == SS_REASON_RESTART ? 1 - 1e-9 : 0.9) * least;
    idle_cycles = gained ? 0 : work->iterations == before ? most_idle : idle_cycles + 1;
    best = now < least ? work->residual : best;
    if (*reason == SS_REASON_CONVERGED && now > work->target)
      target = work->target / 2;
  }
  if (!isfinite(work->residual.plain))
    *reason = SS_REASON_NOT_FINITE;
  else if (is_solved(work, rtol))
    *reason = SS_REASON_CONVERGED;
  else if (*reason == SS_REASON_STAGNATION && is_solved(work, work->goal->fallback_rtol))
    *reason = SS_REASON_ROUNDING;
  return STARSOLVE_SUCCESS;
}

/* How many times further from meeting either test x is than the start was. */
static double growth_of(const solve *work) {
  const double passes = equilibrated_target(work, work->goal->rtol);
  return fmax(work->residual.plain / fmax(work->initial.plain, work->target),
              work->residual.equilibrated / fmax(work->initial.equilibrated, passes));
}

static starsolve_status run(solve *work, ss_krylov_outcome *outcome) {
  ss_krylov *krylov = work->krylov;
  restore_guess(work);
  int64_t monitored = work->goal->monitor != NULL;
  ss_ranks_all_reduce_integers(krylov->setup.context, SS_REDUCE_MAX, &monitored, 1);
  work->monitored = monitored;
  if (ss_ranks_agree(krylov->setup.context, krylov->status))
    return ss_krylov_wait(krylov);
  SS_CHECK(measure_start(work));
  *outcome = (ss_krylov_outcome){.reason = SS_REASON_NOT_FINITE,
                                 .residual = INFINITY,
                                 .largest_right_side = work->measures.right_side};
  if (isinf(work->measures.right_side))
    return STARSOLVE_SUCCESS;
  if (krylov->setup.projectors.left)
    SS_CHECK(project_right_side(work, &outcome->inconsistency));
  if (outcome->inconsistency > work->goal->inconsistency && !work->goal->is_inner) {
    outcome->reason = SS_REASON_INCONSISTENT;
    return STARSOLVE_SUCCESS;
  }
  if (work->measures.right_side == 0) {
    ss_step_zero(krylov, &krylov->x);
    SS_CHECK(measure(work));
    *outcome = (ss_krylov_outcome){.reason = SS_REASON_CONVERGED};
    if (work->residual.plain != 0)
      *outcome = (ss_krylov_outcome){
          .reason = isfinite(work->residual.plain) ? SS_REASON_NOT_LINEAR : SS_REASON_NOT_FINITE,
          .residual = INFINITY};
    return STARSOLVE_SUCCESS;
  }
  SS_CHECK(measure_excess(work));
  SS_CHECK(run_cycles(work, &outcome->reason));
  if ((outcome->reason == SS_REASON_LIMIT || outcome->reason == SS_REASON_STAGNATION) &&
      !work->goal->is_inner && growth_of(work) > 1) {
    outcome->growth = growth_of(work);
    restore_guess(work);
    SS_CHECK(measure(work));
  }
  outcome->iterations = work->iterations;
  outcome->residual = work->residual.plain / work->right_side.plain;
  outcome->equilibrated_residual = work->residual.equilibrated / work->right_side.equilibrated;
  outcome->penalty_residual = work->goal->rtol * work->residual.excess;
  outcome->small_rows_lag =
      work->residual.plain <= work->target && !is_solved(work, work->goal->rtol);
  outcome->largest_residual = work->measures.residual / work->scale;
  outcome->largest_solution = work->measures.solution;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_krylov_solve(ss_krylov *krylov, const ss_krylov_goal *goal, const ss_column *b,
                                 ss_krylov_outcome *outcome) {
  solve work = {.krylov = krylov, .goal = goal, .b = b};
  ss_activity_hold();
  const starsolve_status status = run(&work, outcome);
  ss_program_destroy(work.residual_program);
  ss_slab_destroy(work.sizes);
  ss_activity_release();
  return status;
}

starsolve_status ss_krylov_submit_result(ss_krylov *krylov, ss_sequence *sequence,
                                         const ss_column *x) {
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    ss_krylov_block block = ss_step_block(krylov, b);
    block.queue.sequence = sequence;
    SS_CHECK(ss_span_copy_submit(block.queue, block.scalar, block.rows, krylov->x.spans[b],
                                 x->spans[b]));
  }
  return STARSOLVE_SUCCESS;
}
