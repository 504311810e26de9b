/* Smoothed-aggregation algebraic multigrid (Vanek, Mandel and Brezina): the hierarchy. It coarsens
 * until a level is small enough to factor. On several ranks or blocks, the small levels are
 * agglomerated on the first rank, in a hierarchy of their own. */
#include "src/precond/amg/amg.h"

#include "src/precond/amg/coarsen.h"
#include "src/precond/multigrid/coarse.h"
#include "src/precond/multigrid/cycle.h"
#include "src/precond/multigrid/null_pivots.h"
#include "src/precond/spectrum.h"

#include <inttypes.h>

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

/* What the set-up carries from level to level. The sums are over those passed. */
typedef struct {
  ss_precond_request request; /* for the present level */
  int32_t blocks;
  struct {
    int64_t levels, rows, entries, last_rows;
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
    return 0.4;
  return at->sums.levels == 0 ? 0.2 : 0.1;
}

/* The caller knows nothing of a coarse level's entries. */
static starsolve_status name_level(const builder *at, starsolve_status status) {
  if (status != STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE || at->sums.levels == 0)
    return status;
  return SS_ERROR(status,
                  "precond=amg needs a positive definite matrix, but this one is singular or "
                  "indefinite%s: its coarse level %" PRId64 ", of %" PRId64
                  " rows, is not definite",
                  ss_scalar_is_single(at->request.matrix->scalar) ? " in single precision" : "",
                  at->sums.levels, at->request.matrix->rows.total);
}

static starsolve_status factor(builder *at, ss_map **map) {
  const ss_cut cut = ss_cut_evenly(at->request.matrix->rows.own, at->blocks);
  ss_precond_request request = at->request;
  request.map = &(ss_map){.rows = cut, .columns = cut};
  SS_CHECK(name_level(at, ss_coarsest_open(&request, map)));
  count_level(at);
  return STARSOLVE_SUCCESS;
}

/* NOLINTBEGIN(misc-no-recursion): a gathered level is not distributed, so it is gathered only once.
 */
static starsolve_status build(builder *at, starsolve_matrix *gathered, ss_map **map);

static starsolve_status agglomerate(builder *at, ss_map **map) {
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

/* The coarse matrix goes to the next level. `stalls` is as in ss_coarsening. */
static starsolve_status smooth_and_coarsen(const builder *at, ss_level *level, bool *stalls) {
  const int32_t degree = (int32_t)ss_option_value(at->request.options, &degree_option);
  ss_coarsening made;
  SS_CHECK(ss_level_smooth(at->request, at->blocks, degree, 0.5 / (1 + degree), level));
  const starsolve_status status = ss_amg_coarsen(at->request.matrix, modes_of(at), threshold_of(at),
                                                 level->smoother.upper / SS_SPECTRUM_MARGIN, &made);
  level->matrices[SS_LEVEL_P] = made.prolongation;
  level->matrices[SS_LEVEL_R] = made.restriction;
  level[1].matrices[SS_LEVEL_A] = made.coarse;
  *stalls = made.stalls;
  if (!status && made.coarse)
    SS_CHECK(ss_level_carry_sizes(&at->request, made.restriction, made.coarse));
  return status || !made.coarse ? status
                                : ss_level_join(at->request.queue.place, at->blocks, level);
}

static starsolve_status add_levels(builder *at, ss_hierarchy *self) {
  const int64_t worth_distributing = 100000; /* entries */
  for (const starsolve_matrix *matrix = at->request.matrix; matrix;) {
    const bool is_distributed = matrix->context->ranks > 1 || at->blocks > 1;
    bool stalls = false;
    at->request.matrix = matrix;
    SS_CHECK(name_level(at, ss_amg_check(matrix)));
    if ((double)matrix->rows.total <= ss_option_value(at->request.options, &coarsest_option) ||
        at->sums.levels == SS_MOST_LEVELS - 1)
      return factor(at, &self->coarsest);
    if (is_distributed && self->count > 0 && matrix->nnz < worth_distributing)
      return agglomerate(at, &self->coarsest);
    SS_CHECK(smooth_and_coarsen(at, &self->levels[self->count], &stalls));
    if (stalls)
      return agglomerate(at, &self->coarsest);
    count_level(at);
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

starsolve_status ss_amg_open(const ss_precond_request *request, ss_precond_stats *stats,
                             ss_map **map) {
  const starsolve_matrix *matrix = request->matrix;
  builder at = {*request, request->map ? request->map->rows.blocks : 1, {0}};
  double norm = 0;
  SS_CHECK(ss_ranks_agree(matrix->context, check_request(&at)));
  SS_CHECK(matrix->kind->norm(matrix, &norm)); /* names an entry that is not finite */
  SS_CHECK(build(&at, NULL, map));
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
};
