/* Cells, or their sides, evaluated at points on the host, for loads and norms. */
#ifndef SS_SPACE_SAMPLES_H
#define SS_SPACE_SAMPLES_H

#include "src/mesh/mesh.h"
#include "src/operator/element/basis.h"
#include "src/operator/element/function.h"

#include <math.h>
#include <starsolve/space.h>

enum { SS_MOST_COMPONENTS = 9 };

/* The functions of a space and of the geometry, at the same points. */
typedef struct ss_cell_sampler {
  starsolve_basis *functions, *geometry;
  int32_t axes, components;
  double *gradients; /* of the geometry, at the first point */
} ss_cell_sampler;

/* With `points` Gauss points in each direction, or if that is 0 at the space's nodes. It is to be
 * freed also after a failure. */
starsolve_status ss_cell_sampler_create(const starsolve_mesh *mesh, starsolve_cell shape,
                                        int32_t degree, int32_t components, int32_t points,
                                        ss_cell_sampler *sampler);
void ss_cell_sampler_free(ss_cell_sampler *sampler);

/* One thread's arrays. All but `nodal` have the point as their last index. */
typedef struct ss_samples {
  const ss_cell_sampler *sampler;
  int64_t points;
  double *x, *jacobian;         /* [axis], and [axis][reference axis] */
  double *nodal;                /* [component][node] */
  double *values, *derivatives; /* [component], and [component][reference axis] */
  double *scratch;
  bool is_affine; /* `jacobian` is then set at the first point alone */
  double volume;  /* of an affine cell, over that of the reference cell */
} ss_samples;

typedef starsolve_status (*ss_samples_body)(const void *argument, ss_samples *samples,
                                            int32_t item);

/* Calls `body` for each of `count` items, as ss_for_items() does, with its thread's arrays. */
starsolve_status ss_samples_for(starsolve_context *context, const ss_cell_sampler *sampler,
                                int32_t count, int64_t size, ss_samples_body body,
                                const void *argument);

enum { SS_SAMPLE_VALUES = 1, SS_SAMPLE_DERIVATIVES = 2 };

/* Sets `x`, `jacobian` or both, as `wanted` says. `on_side` is NULL, or the cell's geometry nodes
 * that lie on the side. */
void ss_samples_locate(ss_samples *samples, const ss_cells *cells, int32_t cell,
                       const int32_t *on_side, uint32_t wanted);

/* Sets `values`, `derivatives` or both from a function's values at a cell's `nodes`. */
void ss_samples_evaluate(ss_samples *samples, const double *u, const int32_t *nodes,
                         uint32_t wanted);

/* The transpose: sets nodal[component][node] from `values`, `derivatives` or both. */
void ss_samples_integrate(ss_samples *samples, uint32_t wanted, double *nodal);

/* Sets nodal[component][node] to the product of u with the element matrix of a built-in function,
 * on a cell whose `jacobian` is set. */
void ss_samples_apply(ss_samples *samples, const ss_builtin *builtin, const double *factors,
                      const double *u, const int32_t *nodes, double *nodal);

static inline void ss_samples_position(const ss_samples *samples, int32_t point, double x[3]) {
  for (int32_t axis = 0; axis < 3; axis++)
    x[axis] = axis < samples->sampler->axes ? samples->x[axis * samples->points + point] : 0;
}

/* A geometric factor at a point of a cell whose `jacobian` is set, as a point function gets it. */
void ss_samples_factor(const ss_samples *samples, int32_t point, starsolve_evaluation evaluation,
                       double *factor);

static inline double ss_samples_measure(const ss_samples *samples, int32_t point) {
  double measure = samples->volume * samples->sampler->geometry->weights[point];
  if (!samples->is_affine)
    ss_samples_factor(samples, point, STARSOLVE_MEASURE, &measure);
  return measure;
}

starsolve_status ss_sample_refuse(const char *what, const double x[3], double value);

/* Calls a user's function for `values` that are zeros, and refuses those in the bits of `used` that
 * are then not finite. */
static inline starsolve_status ss_sample_function(starsolve_position_callback function, void *user,
                                                  const char *what, const double x[3],
                                                  uint64_t used, double *values) {
  function(x, values, user);
  for (; used; used &= used - 1)
    if (!isfinite(values[__builtin_ctzll(used)]))
      return ss_sample_refuse(what, x, values[__builtin_ctzll(used)]);
  return STARSOLVE_SUCCESS;
}

#endif
