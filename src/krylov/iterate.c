/* The host's part in an iteration. A solve goes in rounds. Each starts from the true residual, runs
 * until its own recurrence stops it, and is then judged by the true residual again. Within a round
 * the host submits many turns at a time, and looks at the state only between these batches. */
#include "codelets/vector/vector.h"
#include "src/krylov/steps.h"
#include "src/runtime/activity.h"
#include "src/runtime/memory.h"
#include "src/runtime/trace.h"

#include <math.h>

typedef struct {
  ss_krylov *krylov;
  const ss_krylov_goal *goal;
  const ss_column *b;
  ss_program *confirm;
  double scale;                       /* a power of two that brings b near 1 */
  double right_side, target, initial; /* scaled 2-norms, as is the next */
  double residual;
  ss_measures measures;
  int32_t iterations;
  bool watched; /* some rank has a monitor */
} solve;

/* Waits for the tasks, and tells every rank of a failure on any. */
static starsolve_status settle(ss_krylov *krylov) {
  starsolve_context *context = krylov->setup.context;
  ss_sequence *sequence = krylov->setup.queue.sequence;
  ss_sequence_record(sequence, krylov->status);
  krylov->status = STARSOLVE_SUCCESS;
  const starsolve_status status = ss_sequence_wait(sequence, NULL);
  return ss_ranks_agree(context, status ? status : ss_sequence_peek(&context->sequence));
}

/* Records r = scale (b - A x), or r = scale b, and their norms. */
static starsolve_status record_measure(solve *work, bool has_solution) {
  ss_krylov *krylov = work->krylov;
  ss_program_destroy(work->confirm);
  krylov->status =
      ss_program_begin(krylov->setup.queue.sequence, krylov->setup.fuses, &work->confirm);
  if (!krylov->status) {
    if (has_solution)
      ss_step_multiply(krylov, &krylov->x, &krylov->r, false);
    for (int32_t b = 0; b < krylov->cut.blocks; b++) {
      const ss_krylov_block block = ss_step_block(krylov, b);
      ss_step_note(krylov, ss_measure_submit(
                               &block, work->scale, work->b->spans[b], krylov->r.spans[b],
                               has_solution ? &krylov->x.spans[b] : NULL, krylov->measures[b]));
    }
    krylov->status = ss_program_end(work->confirm, krylov->status);
  }
  const starsolve_status status = krylov->status;
  krylov->status = STARSOLVE_SUCCESS;
  return ss_ranks_agree(krylov->setup.context, status);
}

static starsolve_status measure(solve *work) {
  ss_krylov *krylov = work->krylov;
  double largest[3] = {0, 0, 0}, squares[2] = {0, 0};
  ss_program_submit(work->confirm, 1);
  SS_CHECK(settle(krylov));
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_measures own = *(const ss_measures *)ss_slab_acquire(krylov->measures[b], STARPU_R);
    ss_slab_release(krylov->measures[b]);
    const double sizes[] = {own.residual, own.right_side, own.solution};
    for (int32_t k = 0; k < 3; k++)
      largest[k] = isnan(sizes[k]) ? INFINITY : fmax(largest[k], sizes[k]);
    squares[0] += own.residual_squares;
    squares[1] += own.right_side_squares;
  }
  ss_ranks_combine(krylov->setup.context, SS_COMBINE_MAX, largest, 3);
  ss_ranks_combine(krylov->setup.context, SS_COMBINE_SUM, squares, 2);
  work->measures = (ss_measures){largest[0], largest[1], largest[2], squares[0], squares[1]};
  /* Squares may underflow, but no residual is smaller than its largest entry. */
  work->residual =
      isinf(largest[2]) || isnan(squares[0]) ? INFINITY : fmax(sqrt(squares[0]), largest[0]);
  return STARSOLVE_SUCCESS;
}

static starsolve_status measure_first(solve *work) {
  const bool guessed = work->goal->guess != NULL;
  const double moderate = 1e8;
  work->scale = 1;
  SS_CHECK(record_measure(work, guessed));
  SS_CHECK(measure(work));
  const double largest = work->measures.right_side;
  if (largest > 0 && isfinite(largest) && (largest > moderate || largest < 1 / moderate)) {
    work->scale = ldexp(1, -SS_MAX(SS_MIN(ilogb(largest), 1000), -1000));
    SS_CHECK(record_measure(work, guessed));
    SS_CHECK(measure(work));
  }
  work->right_side = sqrt(work->measures.right_side_squares);
  work->target = fmax(work->goal->rtol * work->right_side, work->goal->atol * work->scale);
  work->initial = work->residual;
  return guessed ? STARSOLVE_SUCCESS : record_measure(work, true);
}

static bool is_told_to_stop(const solve *work, int32_t iterations, double residual) {
  const ss_krylov_goal *goal = work->goal;
  int64_t stop = goal->monitor && goal->monitor(goal->column, iterations,
                                                residual / work->right_side, goal->user) != 0;
  if (work->watched)
    ss_ranks_combine_integers(work->krylov->setup.context, SS_COMBINE_MAX, &stop, 1);
  return stop;
}

/* Looking costs about 0.1 ms, and each turn past the last costs its products. So a batch takes a
 * few times the first, and no more turns than the rate of convergence so far promises to need. */
static int64_t batch_size(const solve *work, const ss_krylov_state *state, int32_t turns) {
  const ss_krylov *krylov = work->krylov;
  const double least_seconds = 3e-4, most_seconds = 3e-2, most_turns = 128;
  if (work->watched || krylov->setup.calls_back)
    return 1;
  const double seconds = ss_program_seconds(krylov->turns[0]);
  const double rate = log(work->initial / state->residual) / state->iterations;
  double size = SS_MIN(0.25 * state->iterations, most_seconds / seconds);
  if (rate > 0)
    size = fmin(size, 0.5 * log(state->residual / state->target) / rate);
  size =
      fmin(fmax(size, least_seconds / seconds), fmin(most_turns, state->limit - state->iterations));
  if (krylov->table)
    size = fmin(size, krylov->setup.restart - turns);
  return (int64_t)fmax(size, 1);
}

static void report_progress(const solve *work, double residual) {
  const double fraction = log(work->initial / residual) / log(work->initial / work->target);
  if (work->goal->phase)
    ss_context_report(work->krylov->setup.context, work->goal->phase,
                      fraction > 0 ? fmin(fraction, 0.99) : 0);
}

/* Ranks whose arithmetic differs in the last bit may not stop at the same turn. They go by the
 * first. */
static starsolve_status run_round(solve *work, double target, ss_reason *reason) {
  ss_krylov *krylov = work->krylov;
  ss_krylov_state state = {.running = 1,
                           .iterations = work->iterations,
                           .limit = work->goal->limit,
                           .target = target,
                           .residual = work->residual,
                           .unscale = 1 / work->scale,
                           .coefficients = {[SS_ONE] = {1, 0}}};
  *(ss_krylov_state *)ss_slab_acquire(krylov->state_slab, STARPU_W) = state;
  ss_slab_release(krylov->state_slab);
  ss_program_submit(krylov->start, 1);
  for (int32_t turns = 0;;) {
    int64_t agreed[] = {state.reason, state.iterations, -batch_size(work, &state, turns)};
    ss_ranks_combine_integers(krylov->setup.context, SS_COMBINE_MAX, agreed, SS_LENGTH(agreed));
    const bool stopped =
        agreed[1] > work->iterations && is_told_to_stop(work, (int32_t)agreed[1], state.residual);
    const int32_t batch = (int32_t)-agreed[2];
    work->iterations = (int32_t)agreed[1];
    *reason = stopped ? SS_REASON_STOPPED : (ss_reason)agreed[0];
    if (*reason != SS_REASON_NONE)
      break;
    const int32_t at_once = krylov->period == 1 ? batch : 1;
    for (const int32_t first = turns; turns < first + batch; turns += at_once) {
      ss_iteration_begin(work->iterations + turns - first + 1);
      ss_program_submit(krylov->turns[turns % krylov->period], at_once);
      ss_iteration_end();
    }
    SS_CHECK(settle(krylov));
    state = *(const ss_krylov_state *)ss_slab_acquire(krylov->state_slab, STARPU_R);
    ss_slab_release(krylov->state_slab);
    report_progress(work, state.residual);
  }
  ss_program_submit(krylov->finish, 1);
  return measure(work);
}

/* A round that ends early, by a breakdown or because its residual has drifted from the true one, is
 * followed by another, for as long as that gains something. */
static starsolve_status run_rounds(solve *work, ss_reason *reason) {
  const int32_t patience = 3;
  double best = work->residual, target = work->target;
  int32_t idle_rounds = 0;
  *reason = is_told_to_stop(work, 0, work->residual) ? SS_REASON_STOPPED : SS_REASON_RESTART;
  while (work->residual > work->target) {
    const int32_t before = work->iterations;
    if (!isfinite(work->residual))
      *reason = SS_REASON_NOT_FINITE;
    if (*reason != SS_REASON_CONVERGED && *reason != SS_REASON_RESTART &&
        *reason != SS_REASON_BREAKDOWN)
      return STARSOLVE_SUCCESS;
    if (before >= work->goal->limit) {
      *reason = SS_REASON_LIMIT;
      return STARSOLVE_SUCCESS;
    }
    if (idle_rounds >= patience) {
      *reason = *reason == SS_REASON_BREAKDOWN ? *reason : SS_REASON_STAGNATION;
      return STARSOLVE_SUCCESS;
    }
    SS_CHECK(run_round(work, target, reason));
    const bool gained = work->residual < (*reason == SS_REASON_RESTART ? 1 - 1e-9 : 0.9) * best;
    idle_rounds = gained ? 0 : work->iterations == before ? patience : idle_rounds + 1;
    best = fmin(best, work->residual);
    if (*reason == SS_REASON_CONVERGED)
      target = work->target / 2;
  }
  *reason = isfinite(work->residual) ? SS_REASON_CONVERGED : SS_REASON_NOT_FINITE;
  return STARSOLVE_SUCCESS;
}

static starsolve_status run(solve *work, ss_krylov_outcome *outcome) {
  ss_krylov *krylov = work->krylov;
  if (work->goal->guess)
    ss_step_copy(krylov, work->goal->guess, &krylov->x);
  else
    ss_step_zero(krylov, &krylov->x);
  int64_t watched = work->goal->monitor != NULL;
  ss_ranks_combine_integers(krylov->setup.context, SS_COMBINE_MAX, &watched, 1);
  work->watched = watched;
  if (ss_ranks_agree(krylov->setup.context, krylov->status))
    return settle(krylov);
  SS_CHECK(measure_first(work));
  *outcome = (ss_krylov_outcome){.reason = SS_REASON_NOT_FINITE,
                                 .residual = INFINITY,
                                 .largest_right_side = work->measures.right_side};
  if (isinf(work->measures.right_side))
    return STARSOLVE_SUCCESS;
  if (work->measures.right_side == 0) {
    ss_step_zero(krylov, &krylov->x);
    SS_CHECK(measure(work));
    *outcome = (ss_krylov_outcome){.reason = SS_REASON_CONVERGED};
    if (work->residual != 0)
      *outcome = (ss_krylov_outcome){.reason = isfinite(work->residual) ? SS_REASON_NOT_LINEAR
                                                                        : SS_REASON_NOT_FINITE,
                                     .residual = INFINITY};
    return STARSOLVE_SUCCESS;
  }
  SS_CHECK(run_rounds(work, &outcome->reason));
  outcome->iterations = work->iterations;
  outcome->residual = work->residual / work->right_side;
  outcome->largest_residual = work->measures.residual / work->scale;
  outcome->largest_solution = work->measures.solution;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_krylov_solve(ss_krylov *krylov, const ss_krylov_goal *goal, const ss_column *b,
                                 ss_krylov_outcome *outcome) {
  solve work = {.krylov = krylov, .goal = goal, .b = b};
  ss_activity_hold();
  const starsolve_status status = run(&work, outcome);
  ss_program_destroy(work.confirm);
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
