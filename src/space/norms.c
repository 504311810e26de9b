/* The L2 norm and the H1 seminorm of a function or of its error, by Gauss quadrature with one
 * point more than the operators'. The cells' contributions are added in order, so the result
 * does not depend on the cores. */
#include "src/base/memory.h"
#include "src/operator/term/host.h"
#include "src/space/samples.h"
#include "src/space/space.h"
#include "src/task/runtime/trace.h"

#include <math.h>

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

static starsolve_status add_point(const integral *work, const ss_samples *samples, int32_t q,
                                  double sums[2]) {
  const int32_t components = work->space->components;
  double exact[4 * SS_MOST_COMPONENTS], x[3], inverse[3][3], gradient[3];
  const double measure = ss_samples_volume(samples, q, work->with_gradient ? inverse : NULL);
  if (work->exact) {
    const int32_t used = work->with_gradient ? 4 * components : components;
    ss_samples_position(samples, q, x);
    SS_CHECK(ss_sample_function(work->exact, work->user, "the exact solution", x, 4 * components,
                                (UINT64_C(1) << used) - 1, exact));
  }
  for (int32_t c = 0; c < components; c++) {
    const double error = samples->values[c * samples->points + q] - (work->exact ? exact[c] : 0);
    sums[0] += measure * error * error;
    if (!work->with_gradient)
      continue;
    ss_samples_gradient(samples, q, c, inverse, gradient);
    for (int32_t i = 0; i < work->space->mesh->dimension; i++) {
      const double slope = gradient[i] - (work->exact ? exact[components + 3 * c + i] : 0);
      sums[1] += measure * slope * slope;
    }
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status add_cells(void *argument, int32_t first, int32_t last) {
  const integral *work = argument;
  ss_samples samples;
  starsolve_status status = ss_samples_create(&work->sampler, &samples);
  for (int32_t cell = first; !status && cell < last; cell++) {
    ss_samples_locate(&samples, &work->space->mesh->cells[work->list], cell, NULL,
                      SS_SAMPLE_DERIVATIVES | (work->exact ? SS_SAMPLE_VALUES : 0));
    ss_samples_evaluate(&samples, work->u, ss_nodes_cell(&work->space->nodes, work->list, cell),
                        SS_SAMPLE_VALUES | (work->with_gradient ? SS_SAMPLE_DERIVATIVES : 0));
    for (int32_t q = 0; !status && q < samples.points; q++)
      status = add_point(work, &samples, q, work->contributions[cell]);
  }
  ss_samples_free(&samples);
  return status;
}

static starsolve_status add_list(integral work, double sums[2]) {
  const starsolve_space *space = work.space;
  const ss_cells *cells = &space->mesh->cells[work.list];
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_cell_sampler_create(space->mesh, cells->shape, space->nodes.degree, space->components,
                                space->nodes.degree + 2, &work.sampler));
  SS_TRY(SS_NEW_ZEROED(work.contributions, cells->count));
  SS_TRY(ss_for_items(space->context, (int32_t)cells->count,
                      12 * (int64_t)work.sampler.geometry->tables.points, add_cells, &work));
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
  double *values = NULL, sums[2] = {0, 0};
  int64_t with_gradient = h1 != NULL;
  ss_ranks_all_reduce_integers(space->context, SS_REDUCE_MAX, &with_gradient, 1);
  starsolve_status status = ss_space_read(space, STARSOLVE_SUCCESS, u, &values);
  integral work = {
      .space = space, .u = values, .exact = exact, .user = user, .with_gradient = with_gradient};
  for (; !status && work.list < space->mesh->lists; work.list++)
    status = add_list(work, sums);
  ss_free(values);
  SS_CHECK(ss_ranks_agree(space->context, status));
  ss_ranks_all_reduce(space->context, SS_REDUCE_SUM, sums, 2);
  if (l2)
    *l2 = sqrt(sums[0]);
  if (h1)
    *h1 = sqrt(sums[1]);
  return STARSOLVE_SUCCESS;
}
