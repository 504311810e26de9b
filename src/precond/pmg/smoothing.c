/* Chooses the degrees and intervals of p-multigrid's Chebyshev smoothers.
 *
 * A smoother's ripple is the largest factor by which it multiplies an error on its interval. A
 * longer interval reaches errors that the lower degrees miss on stretched cells, but has a larger
 * ripple. That costs nothing while it is below the convergence factor of the whole cycle, so the
 * set-up measures that factor on a few cycles, and sets the ripple from it. */
#include "codelets/precond/precond.h"

#include "src/base/memory.h"
#include "src/precond/pmg/parts.h"
#include "src/precond/spectrum.h"

#include <math.h>

const ss_option ss_pmg_smoothing_option = {
    "pmg_smoothing",
    "auto|INTEGER",
    "auto",
    "Chebyshev steps before and after each correction in precond=pmg",
    1,
    50,
    .before = NULL};

enum { TRIAL_CYCLES = 3 };

/* lower / upper for an interval with that ripple, which is 1 / T((upper + lower) / (upper -
 * lower)). */
static double lower_fraction(int32_t steps, double ripple) {
  const double root = tanh(acosh(1 / ripple) / (2 * steps));
  return root * root;
}

/* Nodes crowd towards a cell's sides as the degree grows, and the diagonal then smooths less. */
static int32_t steps_for(const ss_options *options, int32_t degree) {
  const int32_t given = (int32_t)ss_option_value(options, &ss_pmg_smoothing_option);
  return given == SS_AUTO ? 2 + (degree + 1) / 2 : given;
}

static const double least_ripple = 0.2, most_ripple = 0.8;

starsolve_status ss_pmg_smooth(const ss_precond_request *request, int32_t degree, ss_level *level) {
  const int32_t steps = steps_for(request->options, degree);
  SS_CHECK(ss_level_smooth(*request, request->map->rows.blocks, steps,
                           lower_fraction(steps, least_ripple), level));
  level->smoother.by_roots = request->matrix->scalar == STARSOLVE_F64;
  return STARSOLVE_SUCCESS;
}

typedef struct {
  ss_column r, z;
  ss_block_sums sums;
  ss_program *iteration;
} trial;

/* z = M r, their dot product, and r -= A z. */
static starsolve_status submit_iteration(const trial *work, ss_queue queue, ss_map *cycle,
                                         const ss_chebyshev *finest) {
  const ss_column *r = &work->r, *product = &finest->product;
  SS_CHECK(cycle->apply(cycle, queue, r, &work->z, NULL));
  SS_CHECK(ss_project_submit(queue, (ss_projection){.source = r, .v = r, .w = r, .u = &work->z},
                             work->sums.slabs));
  SS_CHECK(finest->matrix->apply(finest->matrix, queue, &work->z, product, NULL));
  return ss_level_axpby(queue, -1, product, 1, r);
}

static starsolve_status run_trial(const ss_precond_request *request, ss_map *cycle,
                                  const ss_level *finest, trial *work, double *factor) {
  const starsolve_context *context = request->matrix->context;
  const ss_queue queue = request->queue;
  double squares[TRIAL_CYCLES] = {0};
  starsolve_status status = ss_program_begin(queue.sequence, true, &work->iteration);
  if (!status)
    status =
        ss_program_end(work->iteration, submit_iteration(work, queue, cycle, &finest->smoother));
  if (!status)
    status = ss_seed_submit(queue, request->matrix->rows.first, &finest->scale, &work->r);
  SS_CHECK(ss_precond_wait(request, status));
  for (int32_t k = 0; k < TRIAL_CYCLES; k++) {
    ss_program_submit(work->iteration, 1);
    SS_CHECK(ss_precond_wait(request, STARSOLVE_SUCCESS));
    squares[k] = ss_block_sums_reduce(context, &work->sums).real;
  }
  const double last = squares[TRIAL_CYCLES - 1];
  *factor = last == 0 ? 0 : sqrt(last / squares[TRIAL_CYCLES - 2]);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_pmg_try_cycle(const ss_precond_request *request, ss_map *cycle,
                                  const ss_level *finest, double *factor) {
  ss_pool *pool = request->matrix->context->pool;
  trial work = {.r = ss_column_create(pool, finest->scale.scalar, &cycle->rows),
                .z = ss_column_create(pool, finest->scale.scalar, &cycle->rows)};
  ss_block_sums_create(pool, cycle->rows.blocks, &work.sums);
  const starsolve_status status = run_trial(request, cycle, finest, &work, factor);
  ss_program_destroy(work.iteration);
  ss_block_sums_destroy(&work.sums);
  ss_column_destroy(&work.r);
  ss_column_destroy(&work.z);
  return status;
}

/* So short a trial underestimates the convergence factor. Where the smoother limits the cycle,
 * more steps save about as many iterations as they cost products, and the rest of an iteration is
 * done less often. Stretched cells hinder the lower degrees just as much, so they get as many. */
void ss_pmg_retune(const ss_options *options, double factor, ss_level *levels, int32_t count) {
  const double shortfall = 1.3, hard = 0.4;
  const double ripple = fmin(fmax(shortfall * factor, least_ripple), most_ripple);
  const int32_t doubled = 2 * levels[0].smoother.degree;
  for (int32_t l = 0; l < count; l++) {
    ss_chebyshev *smoother = &levels[l].smoother;
    if (factor > hard && ss_option_value(options, &ss_pmg_smoothing_option) == SS_AUTO)
      smoother->degree = doubled;
    smoother->lower = smoother->upper * lower_fraction(smoother->degree, ripple);
  }
}
