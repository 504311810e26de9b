/* The hierarchy: coarsen until a level is small enough to factor. On several ranks or blocks, the
 * first rank takes over from a small level on, with a hierarchy of its own. */
#include "src/precond/amg/amg.h"

#include "src/base/memory.h"
#include "src/precond/amg/coarsen.h"
#include "src/precond/amg/gather.h"

#include <inttypes.h>

/* What a level's smoother and transfers rest on. */
typedef struct {
  ss_coarsening step;
  ss_map *matrix, *prolongation, *restriction;
} stage;

typedef struct {
  ss_map map;
  starsolve_matrix *gathered; /* NULL, or the finest matrix, which is then the hierarchy's own */
  int32_t count;
  ss_level levels[SS_MOST_LEVELS];
  stage stages[SS_MOST_LEVELS];
  ss_map *coarsest;
} hierarchy;

/* What the set-up carries from level to level. The sums are over those passed. */
typedef struct {
  ss_precond_request request; /* for the present level */
  ss_inverse_opener open_inverse;
  int32_t blocks;
  struct {
    int64_t levels, rows, entries, last_rows;
  } sums;
} descent;

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  const hierarchy *self = (const hierarchy *)map;
  (void)dots;
  return ss_cycle_submit(self->levels, self->count, self->coarsest, queue, x, y);
}

static void close_hierarchy(ss_map *map) {
  hierarchy *self = (hierarchy *)map;
  ss_map_close(self->coarsest);
  for (int32_t l = SS_MOST_LEVELS - 1; l >= 0; l--) {
    ss_level_free(&self->levels[l]);
    ss_map_close(self->stages[l].matrix);
    ss_map_close(self->stages[l].prolongation);
    ss_map_close(self->stages[l].restriction);
    ss_coarsening_free(&self->stages[l].step);
  }
  starsolve_matrix_destroy(self->gathered);
  ss_free(self);
}

static void count_level(descent *at) {
  at->sums.levels++;
  at->sums.entries += at->request.matrix->nnz;
  at->sums.rows += at->sums.last_rows = at->request.matrix->rows.total;
}

static ss_modes modes_of(const descent *at) {
  const ss_modes given = at->request.matrix->modes;
  return given.point_size ? given : (ss_modes){at->request.options->point_size, 0, NULL};
}

/* On a thin cell the couplings across corners are a quarter of the strong ones, and must not count.
 * With several modes nothing is lumped, so small aggregates would fill the next levels. */
static double threshold_of(const descent *at) {
  const ss_modes modes = modes_of(at);
  if (at->request.options->amg_threshold >= 0)
    return at->request.options->amg_threshold;
  if (modes.point_size == 1 && modes.count <= 1)
    return 0.4;
  return at->sums.levels == 0 ? 0.2 : 0.1;
}

static starsolve_status open_map(const descent *at, const starsolve_matrix *matrix, ss_map **map) {
  return matrix->kind->open(matrix, (ss_map_use){SS_PLAIN, at->request.queue.place, at->blocks, 1},
                            map);
}

/* The caller knows nothing of a coarse level's entries. */
static starsolve_status blame(const descent *at, starsolve_status status) {
  if (status != STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE || at->sums.levels == 0)
    return status;
  return SS_ERROR(status,
                  "precond=amg needs a positive definite matrix, but this one is singular or "
                  "indefinite%s: its coarse level %" PRId64 ", of %" PRId64
                  " rows, is not definite",
                  ss_scalar_is_single(at->request.matrix->scalar) ? " in single precision" : "",
                  at->sums.levels, at->request.matrix->rows.total);
}

static starsolve_status factor(descent *at, ss_map **map) {
  const ss_cut cut = ss_cut_evenly(at->request.matrix->rows.own, at->blocks);
  ss_precond_request request = at->request;
  request.map = &(ss_map){.rows = cut, .columns = cut};
  SS_CHECK(blame(at, ss_coarsest_open(&request, at->open_inverse, map)));
  count_level(at);
  return STARSOLVE_SUCCESS;
}

/* NOLINTBEGIN(misc-no-recursion): a gathered level is not spread, so it is gathered only once. */
static starsolve_status build(descent *at, starsolve_matrix *gathered, ss_map **map);

static starsolve_status hand_over(descent *at, ss_map **map) {
  const starsolve_matrix *matrix = at->request.matrix;
  const ss_cut cut = ss_cut_evenly(matrix->rows.own, at->blocks);
  starsolve_matrix *whole = NULL;
  ss_map *inner = NULL;
  SS_CHECK(ss_gather_matrix(matrix, &whole));
  at->request.matrix = whole;
  at->blocks = 1;
  const starsolve_status status = whole ? build(at, whole, &inner) : STARSOLVE_SUCCESS;
  ss_ranks_broadcast(matrix->context, 0, &at->sums, sizeof at->sums);
  return ss_gather_map(matrix, status, at->request.queue.place, &cut, inner, map);
}

static starsolve_status smooth_and_coarsen(descent *at, stage *made, ss_level *level) {
  const double smoothed_fraction = 0.5 / (1 + at->request.options->amg_degree);
  ss_precond_request request = at->request;
  SS_CHECK(open_map(at, request.matrix, &made->matrix));
  request.map = made->matrix;
  SS_CHECK(ss_level_smooth(&request, request.options->amg_degree, smoothed_fraction, 0, level));
  SS_CHECK(ss_amg_coarsen(request.matrix, modes_of(at), threshold_of(at),
                          level->smoother.far / SS_SPECTRUM_MARGIN, &made->step));
  if (!made->step.coarse)
    return STARSOLVE_SUCCESS;
  SS_CHECK(open_map(at, made->step.prolongation, &made->prolongation));
  SS_CHECK(open_map(at, made->step.restriction, &made->restriction));
  ss_level_join(level, request.matrix->context->pool, made->prolongation, made->restriction);
  return STARSOLVE_SUCCESS;
}

static starsolve_status descend(descent *at, hierarchy *self) {
  const int64_t worth_spreading = 100000; /* entries */
  for (const starsolve_matrix *matrix = at->request.matrix; matrix;) {
    const bool is_spread = matrix->context->ranks > 1 || at->blocks > 1;
    stage *made = &self->stages[self->count];
    at->request.matrix = matrix;
    SS_CHECK(blame(at, ss_amg_check(matrix)));
    if (matrix->rows.total <= at->request.options->amg_coarsest ||
        at->sums.levels == SS_MOST_LEVELS - 1)
      return factor(at, &self->coarsest);
    if (is_spread && self->count > 0 && matrix->nnz < worth_spreading)
      return hand_over(at, &self->coarsest);
    SS_CHECK(smooth_and_coarsen(at, made, &self->levels[self->count]));
    if (made->step.stalls)
      return hand_over(at, &self->coarsest);
    count_level(at);
    self->count++;
    matrix = made->step.coarse;
  }
  return STARSOLVE_SUCCESS;
}

/* It takes `gathered` over, after a failure too. */
static starsolve_status build(descent *at, starsolve_matrix *gathered, ss_map **map) {
  const ss_cut cut = ss_cut_evenly(at->request.matrix->rows.own, at->blocks);
  hierarchy *self = NULL;
  starsolve_status status = ss_ranks_agree(at->request.matrix->context, SS_NEW_ZEROED(self, 1));
  if (status) {
    starsolve_matrix_destroy(gathered);
    ss_free(self);
    return status;
  }
  self->map = (ss_map){.apply = apply, .close = close_hierarchy, .rows = cut, .columns = cut};
  self->gathered = gathered;
  status = descend(at, self);
  if (status)
    close_hierarchy(&self->map);
  else
    *map = &self->map;
  return status;
}

/* NOLINTEND(misc-no-recursion) */

static starsolve_status check_request(const descent *at) {
  const starsolve_matrix *matrix = at->request.matrix;
  const int32_t point_size = modes_of(at).point_size;
  if (!ss_matrix_is_sparse(matrix))
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "precond=amg needs a sparse matrix, not %s; give one with "
                    "starsolve_solver_set_precond_source",
                    matrix->kind->name);
  if (matrix->rows.own % point_size != 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "point_size=%d does not divide the %" PRId64 " rows%s", point_size,
                    matrix->rows.own, matrix->context->ranks > 1 ? " of this rank" : "");
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_amg_open(const ss_precond_request *request, ss_inverse_opener open_inverse,
                             ss_multigrid_facts *facts, ss_map **map) {
  const starsolve_matrix *matrix = request->matrix;
  const ss_options *options = request->options;
  descent at = {*request, open_inverse, request->map ? request->map->rows.blocks : 1, {0}};
  const int64_t agreed[] = {options->amg_degree, options->amg_coarsest,
                            (int64_t)(1e9 * options->amg_threshold), options->point_size};
  double norm = 0;
  *map = NULL;
  SS_CHECK(ss_ranks_agree_on(matrix->context, check_request(&at), "the options of precond=amg",
                             agreed, SS_LENGTH(agreed)));
  SS_CHECK(matrix->kind->norm(matrix, &norm)); /* names an entry that is not finite */
  SS_CHECK(build(&at, NULL, map));
  *facts = (ss_multigrid_facts){
      (double)at.sums.levels, matrix->nnz > 0 ? (double)at.sums.entries / (double)matrix->nnz : 1,
      matrix->nnz > 0 ? (double)at.sums.rows / (double)matrix->rows.total : 1,
      (double)at.sums.last_rows};
  return STARSOLVE_SUCCESS;
}

/* The coarse matrices and the two transfers come to about twice the matrix. */
double ss_amg_bytes(const starsolve_matrix *matrix) {
  return 2 * matrix->bytes + 4 * (double)matrix->rows.own * (double)ss_scalar_size(matrix->scalar);
}
