/* Smoothed-aggregation algebraic multigrid (Vanek, Mandel and Brezina): the hierarchy. It coarsens
 * until a level is small enough to factor. On several ranks or blocks, the small levels are
 * agglomerated on the first rank, in a hierarchy of their own. */
#include "src/precond/amg/amg.h"

#include "src/base/memory.h"
#include "src/precond/amg/coarsen.h"
#include "src/precond/amg/inverse.h"
#include "src/precond/multigrid/coarse.h"
#include "src/precond/multigrid/cycle.h"
#include "src/precond/multigrid/null_pivots.h"
#include "src/precond/spectrum.h"

#include <inttypes.h>
#include <math.h>

static const ss_option degree_option = {
    "amg_degree", "INTEGER",     "2", "of the Chebyshev smoother in precond=amg", 1,
    20,           .before = NULL};
static const ss_option threshold_option = {
    "amg_threshold",
    "auto|NUMBER",
    "auto",
    "precond=amg ignores couplings below this fraction of a point's strongest",
    0,
    1,
    .before = NULL};
static const ss_option coarsest_option = {
    "amg_coarsest", "INTEGER", "500", "precond=amg factors a level of at most so many rows", 1, 2e9,
    .before = NULL};

/* The cycle, and what its matrices borrow from. */
typedef struct {
  ss_map map;
  ss_map *cycle;
  ss_coarsening steps[SS_MOST_LEVELS];
  ss_level_inverse inverse;
  ss_amg_kind kind;
  ss_pool *pool; /* of all these */
} multigrid;

/* What the set-up carries from level to level. The sums are over those passed. */
typedef struct {
  ss_precond_request request; /* for the present level */
  multigrid *self;
  ss_amg_kind kind; /* of the present level */
  int32_t blocks;
  ss_slab modes; /* those of the present level, if it is coarse and was not gathered */
  int64_t finest_nnz;
  bool has_new_step; /* so the steps below it are out of date */
  struct {
    int64_t levels, rows, entries, last_rows, kept;
  } sums;
} builder;

static void count_level(builder *at) {
  at->sums.levels++;
  at->sums.entries += at->request.matrix->nnz;
  at->sums.rows += at->sums.last_rows = at->request.matrix->rows.total;
}

static ss_modes modes_of(const builder *at) {
  const ss_modes given = at->request.matrix->modes;
  return given.point_size ? given : (ss_modes){at->request.options->point_size, 0, NULL};
}

/* On a thin cell the couplings across corners are a quarter of the strong ones, and must not count.
 * With several modes nothing is lumped, so small aggregates would fill the next levels. */
static double threshold_of(const builder *at) {
  const ss_modes modes = modes_of(at);
  const double given = ss_option_value(at->request.options, &threshold_option);
  if (given >= 0)
    return given;
  if (modes.point_size == 1 && modes.count <= 1)
    return 0.42;
  return at->sums.levels == 0 ? 0.2 : 0.1;
}

/* The set-up's own tasks keep to one kind of worker. */
static ss_site site_of(const builder *at) {
  ss_queue queue = at->request.queue;
  queue.place =
      queue.place == SS_ON_CUDA || ss_runtime_machine()->cpu_workers == 0 ? SS_ON_CUDA : SS_ON_CPU;
  return (ss_site){queue, at->request.pool, at->request.scratch, NULL};
}

/* An allocation on a GPU takes as long as several products with a million rows. So a pool gets in
 * one piece about what it will need: so many times the finest matrix, and so many of its vectors.
 */
static starsolve_status reserve(const builder *at, ss_pool *pool, double times, double vectors) {
  const starsolve_matrix *matrix = at->request.matrix;
  const double bytes = times * matrix->bytes + vectors * ss_precond_vector_bytes(matrix);
  return site_of(at).queue.place == SS_ON_CUDA
             ? ss_pool_reserve(pool, ss_runtime_machine()->device_nodes[0], (int64_t)bytes)
             : STARSOLVE_SUCCESS;
}

/* The caller knows nothing of a coarse level's entries. */
static starsolve_status name_level(const builder *at, starsolve_status status) {
  if (status != STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE || at->sums.levels == 0)
    return status;
  return SS_ERROR(status,
                  "precond=amg needs a definite matrix, but this one is singular or "
                  "indefinite%s: its coarse level %" PRId64 ", of %" PRId64
                  " rows, is not definite",
                  ss_scalar_is_single(at->request.matrix->scalar) ? " in single precision" : "",
                  at->sums.levels, at->request.matrix->rows.total);
}

static starsolve_status factor(builder *at, ss_map **map) {
  const ss_cut cut = ss_cut_evenly(at->request.matrix->rows.own, at->blocks);
  ss_precond_request request = at->request;
  request.map = &(ss_map){.rows = cut, .columns = cut};
  const starsolve_matrix *matrix = request.matrix;
  ss_level_inverse *inverse = &at->self->inverse;
  if (site_of(at).queue.place == SS_ON_CUDA && at->sums.levels > 0 && !request.is_general &&
      matrix->context->ranks == 1 && at->blocks == 1 && matrix->rows.own <= SS_MOST_INVERTED_ROWS)
    SS_CHECK(ss_level_invert(site_of(at), matrix, inverse));
  if (inverse->matrix)
    SS_CHECK(inverse->matrix->kind->open(inverse->matrix,
                                         (ss_map_use){SS_PLAIN, request.queue.place, 1, 1}, map));
  else
    SS_CHECK(name_level(at, ss_coarsest_open(&request, map)));
  count_level(at);
  return STARSOLVE_SUCCESS;
}

/* NOLINTBEGIN(misc-no-recursion): a gathered level is not distributed, so it is gathered only once.
 */
static starsolve_status build(builder *at, starsolve_matrix *gathered, ss_map **map);

/* Gives a coarse matrix its modes on the host. */
static starsolve_status fetch_modes(const builder *at) {
  starsolve_matrix *matrix = at->self->steps[at->sums.levels - 1].matrices[SS_STEP_COARSE];
  ss_modes *modes = &matrix->modes;
  const int64_t bytes = modes->point_size * matrix->rows.own * ss_scalar_size(matrix->scalar);
  if (modes->values)
    return STARSOLVE_SUCCESS;
  SS_CHECK(SS_ALLOCATE(modes->values, bytes, 1, false));
  modes->count = modes->point_size;
  return ss_task_read(site_of(at), at->modes, (size_t)bytes, modes->values);
}

static starsolve_status agglomerate(builder *at, ss_map **map) {
  const starsolve_matrix *matrix = at->request.matrix;
  const ss_cut cut = ss_cut_evenly(matrix->rows.own, at->blocks);
  starsolve_matrix *whole = NULL;
  ss_map *inner = NULL;
  if (at->modes)
    SS_CHECK(ss_ranks_agree(matrix->context, fetch_modes(at)));
  for (int64_t l = at->sums.levels; l < SS_MOST_LEVELS; l++) /* the gathered matrix is a new one */
    ss_coarsening_free(&at->self->steps[l]);
  SS_CHECK(ss_gather_matrix(matrix, at->request.is_general, &whole));
  at->request.matrix = whole;
  at->modes = NULL;
  at->blocks = 1;
  const starsolve_status status = whole ? build(at, whole, &inner) : STARSOLVE_SUCCESS;
  ss_ranks_broadcast(matrix->context, 0, &at->sums, sizeof at->sums);
  return ss_gather_map(matrix, status, at->request.queue.place, &cut, inner, map);
}

/* The coarse levels together get twice the entries of the finest, and each at most this share of
 * what the ones above have left. */
static int64_t most_entries(const builder *at) {
  const double complexity = 3, share = 0.65;
  const double left =
      complexity * (double)at->finest_nnz - (double)(at->sums.entries + at->request.matrix->nnz);
  return (int64_t)fmax(share * left, 0);
}

static starsolve_status coarsen(builder *at, double largest, ss_coarsening *step) {
  const starsolve_matrix *matrix = at->request.matrix;
  const ss_modes modes = modes_of(at);
  const int64_t bytes = modes.count * matrix->rows.own * ss_scalar_size(matrix->scalar);
  ss_slab given =
      modes.values && !at->modes ? ss_slab_create(at->request.scratch, bytes, modes.values) : NULL;
  const ss_fine_level fine = {matrix,
                              site_of(at),
                              at->kind,
                              modes.point_size,
                              modes.count ? modes.count : modes.point_size,
                              at->modes ? at->modes : given,
                              threshold_of(at),
                              largest,
                              most_entries(at)};
  if (at->has_new_step)
    ss_coarsening_free(step);
  const starsolve_status status = ss_amg_coarsen(&fine, step, &at->has_new_step);
  ss_slab_destroy(given);
  at->sums.kept += !at->has_new_step;
  if (!status && step->matrices[SS_STEP_COARSE])
    step->matrices[SS_STEP_COARSE]->modes.point_size = fine.mode_count;
  return status;
}

/* The coarse matrix goes to the next level. */
static starsolve_status smooth_and_coarsen(builder *at, ss_level *level, ss_coarsening *step) {
  const int32_t degree = (int32_t)ss_option_value(at->request.options, &degree_option);
  /* Complex eigenvalues need a short interval, around which the polynomial stays small. */
  const double fraction = at->kind == SS_AMG_GENERAL ? 0.6 : 0.5 / (1 + degree);
  SS_CHECK(ss_level_smooth(at->request, at->blocks, degree, fraction, level));
  SS_CHECK(coarsen(at, level->smoother.upper / SS_SPECTRUM_MARGIN, step));
  if (!step->matrices[SS_STEP_COARSE])
    return STARSOLVE_SUCCESS;
  level->matrices[SS_LEVEL_P] = ss_matrix_retain(step->matrices[SS_STEP_P]);
  level->matrices[SS_LEVEL_R] = ss_matrix_retain(step->matrices[SS_STEP_R]);
  level[1].matrices[SS_LEVEL_A] = ss_matrix_retain(step->matrices[SS_STEP_COARSE]);
  SS_CHECK(ss_level_carry_sizes(&at->request, step->matrices[SS_STEP_R],
                                step->matrices[SS_STEP_COARSE]));
  return ss_level_join(at->request.queue.place, at->blocks, level);
}

/* A negative level is coarsened at any size, since only a positive one may be singular. */
static bool is_coarsest(const builder *at) {
  const double most_rows = ss_option_value(at->request.options, &coarsest_option);
  return at->kind != SS_AMG_NEGATIVE && ((double)at->request.matrix->rows.total <= most_rows ||
                                         at->sums.levels == SS_MOST_LEVELS - 1);
}

static starsolve_status add_levels(builder *at, ss_hierarchy *self) {
  const int64_t worth_distributing = 100000; /* entries */
  for (const starsolve_matrix *matrix = at->request.matrix; matrix;) {
    const bool is_distributed = matrix->context->ranks > 1 || at->blocks > 1;
    ss_coarsening *step = &at->self->steps[at->sums.levels];
    at->request.matrix = matrix;
    if (at->sums.levels > 0 && !at->request.is_general)
      SS_CHECK(name_level(at, ss_amg_classify(matrix, site_of(at), true, &(ss_amg_kind){0})));
    if (is_coarsest(at))
      return factor(at, &self->coarsest);
    if (is_distributed && self->count > 0 && matrix->nnz < worth_distributing)
      return agglomerate(at, &self->coarsest);
    SS_CHECK(smooth_and_coarsen(at, &self->levels[self->count], step));
    if (step->stalls)
      return agglomerate(at, &self->coarsest);
    count_level(at);
    at->modes = step->coarse_modes.slab;
    at->kind = at->kind == SS_AMG_GENERAL ? SS_AMG_GENERAL : SS_AMG_POSITIVE;
    at->request.is_general = at->kind == SS_AMG_GENERAL;
    matrix = self->levels[++self->count].matrices[SS_LEVEL_A];
  }
  return STARSOLVE_SUCCESS;
}

/* It takes `gathered` over, after a failure too: NULL, or the finest matrix. */
static starsolve_status build(builder *at, starsolve_matrix *gathered, ss_map **map) {
  const ss_cut cut = ss_cut_evenly(at->request.matrix->rows.own, at->blocks);
  const starsolve_status status = ss_hierarchy_create(at->request.matrix->context, &cut, map);
  if (status) {
    starsolve_matrix_destroy(gathered);
    return status;
  }
  ((ss_hierarchy *)*map)->levels[0].matrices[SS_LEVEL_A] = gathered;
  return add_levels(at, (ss_hierarchy *)*map);
}

/* NOLINTEND(misc-no-recursion) */

static starsolve_status check_request(const builder *at) {
  const starsolve_matrix *matrix = at->request.matrix;
  const int32_t point_size = modes_of(at).point_size;
  if (matrix->rows.own % point_size != 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "point_size=%d does not divide the %" PRId64 " rows%s", point_size,
                    matrix->rows.own, matrix->context->ranks > 1 ? " of this rank" : "");
  return STARSOLVE_SUCCESS;
}

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  ss_map *cycle = ((multigrid *)map)->cycle;
  return cycle->apply(cycle, queue, x, y, dots);
}

static void close_multigrid(ss_map *map) {
  multigrid *self = (multigrid *)map;
  ss_map_close(self->cycle);
  ss_level_inverse_free(&self->inverse);
  for (int32_t l = 0; l < SS_MOST_LEVELS; l++)
    ss_coarsening_free(&self->steps[l]);
  ss_pool_destroy(self->pool);
  ss_free(self);
}

/* Takes the steps of the last values, and their memory. */
static void inherit(multigrid *self, multigrid *previous) {
  ss_map_close(previous->cycle);
  ss_level_inverse_free(&previous->inverse);
  *self = (multigrid){self->map, NULL, .kind = previous->kind, .pool = previous->pool};
  memcpy(self->steps, previous->steps, sizeof self->steps);
  *previous = (multigrid){.map = previous->map};
}

/* A worker could not report a lack of memory, so slabs get theirs as tasks are submitted. */
static starsolve_status create_pool(ss_pool **pool) {
  SS_CHECK(ss_pool_create(true, pool));
  ss_pool_enable_preallocation(*pool);
  return STARSOLVE_SUCCESS;
}

static starsolve_status set_up(builder *at, bool must_be_positive) {
  multigrid *self = at->self;
  const starsolve_matrix *matrix = at->request.matrix;
  const ss_amg_kind before = self->kind;
  starsolve_status status = STARSOLVE_SUCCESS;
  if (!self->pool) {
    status = create_pool(&self->pool);
    status = status ? status : reserve(at, self->pool, 0.85, 16);
  }
  at->request.pool = self->pool;
  status = status ? status : create_pool(&at->request.scratch);
  status = status ? status : reserve(at, at->request.scratch, 1.25, 12);
  SS_CHECK(ss_ranks_agree(matrix->context, status));
  SS_CHECK(ss_amg_classify(matrix, site_of(at), must_be_positive, &self->kind));
  at->request.is_general = self->kind != SS_AMG_POSITIVE;
  at->request.may_be_singular &= self->kind != SS_AMG_GENERAL;
  at->kind = self->kind;
  at->has_new_step = self->kind != before;
  SS_CHECK(build(at, NULL, &self->cycle));
  for (int64_t l = at->sums.levels; l < SS_MOST_LEVELS; l++)
    ss_coarsening_free(&self->steps[l]);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_amg_open(const ss_precond_request *request, ss_precond_stats *stats,
                             ss_map **map) {
  const starsolve_matrix *matrix = request->matrix;
  builder at = {*request, .blocks = request->map ? request->map->rows.blocks : 1,
                .finest_nnz = matrix->nnz};
  const ss_cut cut = ss_cut_evenly(matrix->rows.own, at.blocks);
  double norm = 0;
  SS_CHECK(ss_ranks_agree(matrix->context, check_request(&at)));
  SS_CHECK(matrix->kind->norm(matrix, &norm)); /* names an entry that is not finite */
  SS_CHECK(ss_precond_create_map(matrix->context, &cut, sizeof(multigrid),
                                 (ss_map){.apply = apply, .close = close_multigrid}, map));
  at.self = (multigrid *)*map;
  at.request.previous = NULL;
  at.request.scratch = NULL;
  if (request->previous)
    inherit(at.self, (multigrid *)request->previous);
  const starsolve_status status =
      ss_precond_wait(request, set_up(&at, request->definite && !request->may_be_general));
  ss_pool_destroy(at.request.scratch);
  SS_CHECK(status);
  stats->is_general = at.self->kind != SS_AMG_POSITIVE;
  stats->kept_levels = (double)at.sums.kept;
  stats->levels = (double)at.sums.levels;
  stats->coarsest_rows = (double)at.sums.last_rows;
  stats->operator_complexity = matrix->nnz > 0 ? (double)at.sums.entries / (double)matrix->nnz : 1;
  stats->grid_complexity = matrix->nnz > 0 ? (double)at.sums.rows / (double)matrix->rows.total : 1;
  return STARSOLVE_SUCCESS;
}

/* The coarse matrices and the two transfers come to about twice the matrix. */
static double bytes(const starsolve_matrix *matrix, const ss_options *options) {
  (void)options;
  return 2 * matrix->bytes + 4 * ss_precond_vector_bytes(matrix);
}

const ss_precond ss_amg_precond = {
    .name = "amg",
    .options = {&degree_option, &threshold_option, &coarsest_option},
    .needs = SS_NEEDS_SPARSE_MATRIX,
    .open = ss_amg_open,
    .bytes = bytes,
    .implies = SS_IMPLIES_DEFINITE_SOURCE,
    .fills_device = true,
    .takes_previous = true,
};
