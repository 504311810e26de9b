/* The L2 norm and the H1 seminorm of a function or of its error, by Gauss quadrature with one
 * point more than the operators'. The cells' contributions are added in order, so the result
 * does not depend on the cores. */
#include "src/base/memory.h"
#include "src/space/samples.h"
#include "src/space/space.h"
#include "src/task/runtime/trace.h"

#include <math.h>
#include <string.h>

typedef struct {
  const starsolve_space *space;
  const double *u;
  starsolve_position_callback exact;
  void *user;
  bool with_gradient;
  int32_t list;
  ss_cell_sampler sampler;
  double (*contributions)[2];
} integral;

static starsolve_status sample_exact(const integral *work, const ss_samples *samples, int32_t q,
                                     double *exact) {
  const int32_t used = (work->with_gradient ? 4 : 1) * work->space->components;
  double x[3];
  ss_samples_position(samples, q, x);
  return ss_sample_function(work->exact, work->user, "the exact solution", x,
                            (UINT64_C(1) << used) - 1, exact);
}

/* |grad e|^2 at a point, where `exact` has three derivatives for each component. */
static double slope_squared(const integral *work, const ss_samples *samples, int32_t q,
                            const double *exact) {
  const int32_t d = work->space->mesh->dimension;
  double inverse[9], sum = 0;
  ss_samples_factor(samples, q, STARSOLVE_INVERSE_JACOBIAN, inverse);
  for (int32_t c = 0; c < work->space->components; c++)
    for (int32_t i = 0; i < d; i++) {
      double slope = -exact[3 * c + i];
      for (int32_t j = 0; j < d; j++)
        slope += samples->derivatives[(c * d + j) * samples->points + q] * inverse[j * d + i];
      sum += slope * slope;
    }
  return sum;
}

static starsolve_status add_cell(const void *argument, ss_samples *samples, int32_t cell) {
  const integral *work = argument;
  const int32_t components = work->space->components;
  double exact[4 * SS_MOST_COMPONENTS] = {0}, of_values = 0, of_slopes = 0;
  ss_samples_locate(samples, &work->space->mesh->cells[work->list], cell, NULL,
                    SS_SAMPLE_DERIVATIVES | (work->exact ? SS_SAMPLE_VALUES : 0));
  ss_samples_evaluate(samples, work->u, ss_nodes_cell(&work->space->nodes, work->list, cell),
                      SS_SAMPLE_VALUES | (work->with_gradient ? SS_SAMPLE_DERIVATIVES : 0));
  for (int32_t q = 0; q < samples->points; q++) {
    const double measure = ss_samples_measure(samples, q);
    if (work->exact)
      SS_CHECK(sample_exact(work, samples, q, exact));
    for (int32_t c = 0; c < components; c++) {
      const double error = samples->values[c * samples->points + q] - exact[c];
      of_values += measure * error * error;
      exact[c] = 0;
    }
    if (work->with_gradient) {
      of_slopes += measure * slope_squared(work, samples, q, exact + components);
      memset(exact, 0, sizeof exact);
    }
  }
  work->contributions[cell][0] = of_values;
  work->contributions[cell][1] = of_slopes;
  return STARSOLVE_SUCCESS;
}

static starsolve_status add_list(integral work, double sums[2]) {
  const starsolve_space *space = work.space;
  const ss_cells *cells = &space->mesh->cells[work.list];
  /* On a straight simplex the square of a function of the space needs no point more. */
  const bool is_polynomial =
      !work.exact && space->mesh->degree == 1 && ss_shape_is_simplex(cells->shape);
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_cell_sampler_create(space->mesh, cells->shape, space->nodes.degree, space->components,
                                space->nodes.degree + 2 - is_polynomial, &work.sampler));
  SS_TRY(SS_NEW_ZEROED(work.contributions, cells->count));
  SS_TRY(ss_samples_for(space->context, &work.sampler, (int32_t)cells->count,
                        12 * (int64_t)work.sampler.geometry->tables.points, add_cell, &work));
  for (int64_t cell = 0; cell < cells->count; cell++) {
    sums[0] += work.contributions[cell][0];
    sums[1] += work.contributions[cell][1];
  }
done:
  ss_cell_sampler_free(&work.sampler);
  ss_free(work.contributions);
  return status;
}

starsolve_status starsolve_space_norm(const starsolve_space *space, const starsolve_vector *u,
                                      starsolve_position_callback exact, void *user, double *l2,
                                      double *h1) {
  SS_PHASE("norm");
  SS_REQUIRE(space);
  ss_space_values values = {0};
  double sums[2] = {0, 0};
  const bool with_gradient = ss_ranks_combine(space->context, SS_REDUCE_MAX, h1 != NULL);
  starsolve_status status = ss_space_read(space, STARSOLVE_SUCCESS, u, &values);
  integral work = {.space = space,
                   .u = values.data,
                   .exact = exact,
                   .user = user,
                   .with_gradient = with_gradient};
  for (; !status && work.list < space->mesh->lists; work.list++)
    status = add_list(work, sums);
  ss_space_release(&values);
  SS_CHECK(ss_ranks_agree(space->context, status));
  ss_ranks_all_reduce(space->context, SS_REDUCE_SUM, sums, 2);
  if (l2)
    *l2 = sqrt(sums[0]);
  if (h1)
    *h1 = sqrt(sums[1]);
  return STARSOLVE_SUCCESS;
}
