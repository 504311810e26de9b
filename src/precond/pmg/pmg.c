/* p-multigrid: a V-cycle over the polynomial degrees of a finite-element problem. Each level has
 * half the degree of the one before, rounded up. All are matrix-free but the last, of degree 1. */
#include "src/precond/pmg/parts.h"

#include <math.h>
#include <stdio.h>

static int32_t next_degree(int32_t degree) {
  return (degree + 1) / 2;
}

/* The levels follow the solver's options for operators, and are laid out for its workers and blocks
 * from the start. */
static void write_options(const ss_precond_request *request, char *text, size_t size) {
  static const char *const kernels[] = {"auto", "generated", "interpreted"};
  const ss_options *options = request->options;
  const ss_place place = request->queue.place;
  snprintf(text, size, "kernel=%s repeatable=%s blocks=%d%s", kernels[options->kernel],
           options->repeatable ? "yes" : "no", request->map->rows.blocks,
           place == SS_ON_CUDA  ? " device=cuda"
           : place == SS_ON_CPU ? " device=cpu"
                                : "");
}

static starsolve_status add_level(const ss_precond_request *request,
                                  ss_discretization *discretization, starsolve_scalar scalar,
                                  int32_t degree, ss_hierarchy *self, double *rows) {
  const starsolve_matrix *finest = request->matrix;
  ss_level *level = &self->levels[self->count++];
  starsolve_matrix **made = level->matrices;
  ss_precond_request own = *request;
  char options[96];
  write_options(request, options, sizeof options);
  if (degree < discretization->degree || scalar != finest->scalar)
    SS_CHECK(discretization->level(discretization, degree, scalar, options, &made[SS_LEVEL_A]));
  SS_CHECK(discretization->transfer(discretization, next_degree(degree), degree, scalar, options,
                                    &made[SS_LEVEL_P], &made[SS_LEVEL_R]));
  own.matrix = made[SS_LEVEL_A] ? made[SS_LEVEL_A] : finest;
  *rows += (double)own.matrix->rows.total;
  SS_CHECK(ss_pmg_smooth(&own, degree, level));
  return ss_level_join(request->queue.place, request->map->rows.blocks, level);
}

/* A power of two for the right-hand sides of a cycle in single precision, or 0 if the matrix does
 * not suit that. The Krylov methods start within 1e8 of 1 and fall from there. With entries of size
 * a, a right-hand side near the root of a keeps itself and its solution equally far from both
 * ends of the range. */
static starsolve_status choose_scale(const ss_precond_request *request, double *scale) {
  const starsolve_matrix *matrix = request->matrix;
  const double limit = 1e20, fall = 0x1p26;
  double largest[2] = {1, 1}; /* of the diagonal, and of its inverse */
  ss_slab slab =
      ss_slab_create(matrix->context->pool, matrix->rows.own * (int64_t)sizeof(double), NULL);
  const starsolve_status status =
      ss_precond_wait(request, matrix->kind->diagonal(matrix, request->queue, 1, ss_span_of(slab)));
  if (!status) {
    const double *diagonal = ss_slab_acquire(slab, STARPU_R);
    for (int64_t i = 0; i < matrix->rows.own; i++) {
      largest[0] = fmax(largest[0], diagonal[i]);
      largest[1] = fmax(largest[1], 1 / diagonal[i]);
    }
    ss_slab_release(slab);
    ss_ranks_all_reduce(matrix->context, SS_REDUCE_MAX, largest, 2);
  }
  ss_slab_destroy(slab);
  *scale =
      fmax(largest[0], largest[1]) < limit ? ldexp(fall, ilogb(largest[0] / largest[1]) / 4) : 0;
  return status;
}

static starsolve_status tune(const ss_precond_request *request, bool mixed, ss_hierarchy *self) {
  double factor = 0;
  SS_CHECK(ss_pmg_try_cycle(request, &self->map, &self->levels[0], &factor));
  if (mixed && !(factor < 1))
    return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "the cycle diverges in single precision");
  ss_pmg_retune(request->options, factor, self->levels, self->count);
  return STARSOLVE_SUCCESS;
}

/* `linear` is the matrix of degree 1. A `scale` of 0 means double precision. */
static starsolve_status open_cycle(const ss_precond_request *request,
                                   ss_discretization *discretization, starsolve_matrix *linear,
                                   double scale, ss_precond_stats *stats, ss_map **map) {
  const starsolve_matrix *finest = request->matrix;
  const bool mixed = scale > 0;
  starsolve_context *context = finest->context;
  starsolve_status status = STARSOLVE_SUCCESS;
  double rows = 0;
  SS_CHECK(ss_hierarchy_create(context, &request->map->rows, map));
  ss_hierarchy *self = (ss_hierarchy *)*map;
  for (int32_t degree = discretization->degree; degree > 1; degree = next_degree(degree))
    SS_TRY(add_level(request, discretization, mixed ? STARSOLVE_F32 : STARSOLVE_F64, degree, self,
                     &rows));
  SS_TRY(ss_pmg_open_linear(request, discretization, linear, stats, &self->coarsest));
  self->map.rows = self->map.columns =
      (self->count ? self->levels[0].maps[SS_LEVEL_A] : self->coarsest)->rows;
  if (self->count > 0) {
    const ss_cut *cut = &self->levels[self->count - 1].coarse_b.cut;
    SS_TRY(mixed ? ss_map_adapt(context, STARSOLVE_F64, 1, cut, &self->coarsest)
                 : ss_map_recut(context, cut, &self->coarsest));
    SS_TRY(tune(request, mixed, self));
  }
  SS_TRY(mixed ? ss_map_adapt(context, STARSOLVE_F32, scale, &request->map->rows, map)
               : ss_map_recut(context, &request->map->rows, map));
  rows += stats->grid_complexity * (double)linear->rows.total;
  stats->levels += self->count;
  stats->grid_complexity = rows / (double)finest->rows.total;
  stats->operator_complexity = NAN;
done:
  if (status) {
    ss_sequence_wait(request->queue.sequence, NULL);
    ss_map_close(*map);
    *map = NULL;
  }
  return status;
}

static starsolve_status open_pmg(const ss_precond_request *request, ss_precond_stats *stats,
                                 ss_map **map) {
  ss_discretization *discretization = request->matrix->discretization, *derived = NULL;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_matrix *linear = NULL;
  double scale = 0;
  if (!discretization) {
    SS_CHECK(ss_discretization_derive(request->matrix, &derived));
    discretization = derived;
  }
  SS_TRY(discretization->assemble(discretization, &linear));
  if (request->mixed && discretization->degree > 1 && !derived)
    SS_TRY(choose_scale(&(ss_precond_request){.matrix = linear, .queue = request->queue}, &scale));
  status = open_cycle(request, discretization, linear, scale, stats, map);
  if (status == STARSOLVE_ERROR_NOT_FINITE && scale > 0) {
    scale = 0;
    status = open_cycle(request, discretization, linear, scale, stats, map);
  }
  if (!status && stats->levels > 1)
    status = ss_pmg_add_subdomain(request, discretization, map);
done:
  stats->mixed = scale > 0;
  if (derived)
    derived->destroy(derived);
  starsolve_matrix_destroy(linear);
  return status;
}

static double bytes(const starsolve_matrix *matrix, const ss_options *options) {
  const ss_discretization *discretization = matrix->discretization;
  (void)options;
  if (!discretization)
    return 0;
  const double rows = (double)matrix->rows.own, vector = rows * sizeof(double);
  const double linear_rows = rows / pow(discretization->degree, discretization->dimension);
  const double linear_entries =
      linear_rows * discretization->components * pow(3, discretization->dimension);
  return (discretization->degree > 1 ? 9 * vector + 0.3 * matrix->bytes : 0) + 30 * linear_entries;
}

const ss_precond ss_pmg_precond = {
    .name = "pmg",
    .options = {&ss_pmg_smoothing_option, &ss_pmg_coarse_option},
    .needs = SS_NEEDS_DISCRETIZATION,
    .open = open_pmg,
    .bytes = bytes,
    .implies = SS_IMPLIES_DEFINITE_SYSTEM,
    .preference = 2,
    .fills_device = true,
    .has_mixed = true,
    .is_never_inner = true,
};
