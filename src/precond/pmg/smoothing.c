/* How much the levels smooth.
 *
 * A smoother's ripple is the most that it leaves of an error on its interval. A longer interval
 * reaches errors that stretched cells hide from the lower degrees, for a larger ripple; and a
 * ripple is free for as long as the whole cycle does no better. So a trial of the cycle sets it. */
#include "codelets/precond/precond.h"
#include "codelets/vector/vector.h"
#include "src/base/memory.h"
#include "src/precond/kinds.h"
#include "src/precond/pmg/parts.h"

#include <math.h>

enum { TRIAL_CYCLES = 3 };

/* Where an interval starts, as a fraction of where it ends. */
static double near_fraction(int32_t steps, double ripple) {
  const double root = tanh(acosh(1 / ripple) / (2 * steps));
  return root * root;
}

/* Nodes crowd towards a cell's sides as the degree grows, and the diagonal then smooths less. */
static int32_t steps_for(const ss_options *options, int32_t degree) {
  return options->pmg_smoothing == SS_AUTO ? 2 + (degree + 1) / 2 : options->pmg_smoothing;
}

static const double least_ripple = 0.2, most_ripple = 0.8;

starsolve_status ss_pmg_smooth(const ss_precond_request *request, int32_t degree, ss_level *level) {
  const int32_t steps = steps_for(request->options, degree);
  SS_CHECK(ss_level_smooth(request, steps, near_fraction(steps, least_ripple), 0, level));
  level->smoother.by_roots = request->matrix->scalar == STARSOLVE_F64;
  return STARSOLVE_SUCCESS;
}

typedef struct {
  ss_column r, z;
  ss_number sums[SS_MOST_BLOCKS];
  ss_slab sum_slabs[SS_MOST_BLOCKS];
  ss_program *turn;
} trial;

/* z = M r, their dot product, and r -= A z. */
static starsolve_status submit_turn(const trial *work, ss_queue queue, ss_map *cycle,
                                    const ss_chebyshev *finest) {
  const ss_column *r = &work->r, *product = &finest->product;
  SS_CHECK(cycle->apply(cycle, queue, r, &work->z, NULL));
  SS_CHECK(ss_project_submit(queue, (ss_projection){.source = r, .v = r, .w = r, .u = &work->z},
                             work->sum_slabs));
  SS_CHECK(finest->matrix->apply(finest->matrix, queue, &work->z, product, NULL));
  return ss_pmg_combine(queue, -1, product, 1, r);
}

static starsolve_status run_trial(const ss_precond_request *request, ss_map *cycle,
                                  const ss_level *finest, trial *work, double *left) {
  const starsolve_context *context = request->matrix->context;
  const ss_queue queue = request->queue;
  double squares[TRIAL_CYCLES] = {0};
  starsolve_status status = ss_program_begin(queue.sequence, true, &work->turn);
  if (!status)
    status = ss_program_end(work->turn, submit_turn(work, queue, cycle, &finest->smoother));
  if (!status)
    status = ss_seed_submit(queue, request->matrix->rows.first, &finest->scale, &work->r);
  SS_CHECK(ss_precond_settle(request, status));
  for (int32_t k = 0; k < TRIAL_CYCLES; k++) {
    ss_program_submit(work->turn, 1);
    SS_CHECK(ss_precond_settle(request, STARSOLVE_SUCCESS));
    for (int32_t b = 0; b < work->r.cut.blocks; b++) {
      squares[k] += ((const ss_number *)ss_slab_acquire(work->sum_slabs[b], STARPU_R))->real;
      ss_slab_release(work->sum_slabs[b]);
    }
  }
  ss_ranks_all_reduce(context, SS_REDUCE_SUM, squares, TRIAL_CYCLES);
  const double last = squares[TRIAL_CYCLES - 1];
  *left = last == 0 ? 0 : sqrt(last / squares[TRIAL_CYCLES - 2]);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_pmg_try_cycle(const ss_precond_request *request, ss_map *cycle,
                                  const ss_level *finest, double *left) {
  ss_pool *pool = request->matrix->context->pool;
  trial work = {.r = ss_column_create(pool, finest->scale.scalar, &cycle->rows),
                .z = ss_column_create(pool, finest->scale.scalar, &cycle->rows)};
  for (int32_t b = 0; b < cycle->rows.blocks; b++)
    work.sum_slabs[b] = ss_slab_create(pool, sizeof work.sums[b], &work.sums[b]);
  const starsolve_status status = run_trial(request, cycle, finest, &work, left);
  ss_program_destroy(work.turn);
  for (int32_t b = 0; b < cycle->rows.blocks; b++)
    ss_slab_destroy(work.sum_slabs[b]);
  ss_column_destroy(&work.r);
  ss_column_destroy(&work.z);
  return status;
}

/* So short a trial falls short of what later cycles leave. Where the smoother limits the cycle,
 * more steps save about as many iterations as they cost products, and the rest of an iteration is
 * done less often. Stretched cells hinder the lower degrees just as much, so they get as many. */
void ss_pmg_retune(const ss_options *options, double left, ss_level *levels, int32_t count) {
  const double shortfall = 1.3, hard = 0.4;
  const double ripple = fmin(fmax(shortfall * left, least_ripple), most_ripple);
  const int32_t doubled = 2 * levels[0].smoother.degree;
  for (int32_t l = 0; l < count; l++) {
    ss_chebyshev *smoother = &levels[l].smoother;
    if (left > hard && options->pmg_smoothing == SS_AUTO)
      smoother->degree = doubled;
    smoother->near = smoother->far * near_fraction(smoother->degree, ripple);
  }
}
