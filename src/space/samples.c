/* Evaluates the geometry and a function of the space at a cell's quadrature points, and
 * integrates against the basis. */
#include "src/space/samples.h"

#include "codelets/operator/tables.h"
#include "src/base/memory.h"
#include "src/operator/term/host.h"

#include <float.h>
#include <math.h>
#include <string.h>

starsolve_status ss_cell_sampler_create(const starsolve_mesh *mesh, starsolve_cell shape,
                                        int32_t degree, int32_t components, int32_t points,
                                        ss_cell_sampler *sampler) {
  *sampler = (ss_cell_sampler){.axes = mesh->dimension, .components = components};
  SS_CHECK(starsolve_basis_create_lagrange(mesh->context, shape, degree, STARSOLVE_GAUSS,
                                           SS_MAX(points, 1), &sampler->functions));
  SS_CHECK(starsolve_basis_create_lagrange(mesh->context, shape, mesh->degree, STARSOLVE_GAUSS,
                                           SS_MAX(points, 1), &sampler->geometry));
  if (points > 0)
    return ss_basis_first_gradients(sampler->geometry, &sampler->gradients);
  starsolve_basis *plain = sampler->geometry;
  sampler->geometry = NULL;
  const starsolve_status status = ss_basis_at_nodes(plain, sampler->functions, &sampler->geometry);
  starsolve_basis_destroy(plain);
  return status;
}

void ss_cell_sampler_free(ss_cell_sampler *sampler) {
  starsolve_basis_destroy(sampler->functions);
  starsolve_basis_destroy(sampler->geometry);
  ss_free(sampler->gradients);
}

typedef struct {
  const ss_cell_sampler *sampler;
  ss_samples_body body;
  const void *argument;
} loop;

static starsolve_status run_items(const void *argument, ss_range run) {
  const loop *work = argument;
  const ss_tables *functions = &work->sampler->functions->tables,
                  *geometry = &work->sampler->geometry->tables;
  const int64_t points = geometry->points, components = work->sampler->components;
  ss_samples samples = {.sampler = work->sampler, .points = points};
  SS_CHECK(SS_NEW(samples.x, (12 + 4 * components) * points + components * functions->nodes +
                                 ss_tables_scratch(functions) + ss_tables_scratch(geometry)));
  samples.jacobian = samples.x + 3 * points;
  samples.values = samples.jacobian + 9 * points;
  samples.derivatives = samples.values + components * points;
  samples.nodal = samples.derivatives + 3 * components * points;
  samples.scratch = samples.nodal + components * functions->nodes;
  starsolve_status status = STARSOLVE_SUCCESS;
  for (int32_t item = run.begin; !status && item < run.end; item++)
    status = work->body(work->argument, &samples, item);
  ss_free(samples.x);
  return status;
}

starsolve_status ss_samples_for(starsolve_context *context, const ss_cell_sampler *sampler,
                                int32_t count, int64_t size, ss_samples_body body,
                                const void *argument) {
  return ss_for_items(context, count, size, run_items, &(loop){sampler, body, argument});
}

/* Whether a coordinate, less that of the first node, is an affine function up to rounding. */
static bool is_affine(const starsolve_basis *geometry, double origin, const double *nodal) {
  if (geometry->degree > 1 || ss_shape_is_simplex(geometry->cell))
    return geometry->degree == 1;
  for (int32_t n = 3; n < geometry->tables.nodes; n++) {
    const int32_t lowest = n & -n;
    if (fabs(nodal[n] - nodal[lowest] - nodal[n - lowest]) >
        2 * DBL_EPSILON * (fabs(origin) + fabs(nodal[n])))
      return false;
  }
  return true;
}

static void set_affine_jacobian(ss_samples *samples, double nodal[3][SS_MOST_GEOMETRY_NODES]) {
  const ss_cell_sampler *sampler = samples->sampler;
  const int32_t d = sampler->geometry->tables.dimension, nodes = sampler->geometry->tables.nodes;
  double jacobian[9] = {0};
  for (int32_t axis = 0, k = 0; axis < sampler->axes; axis++)
    for (int32_t j = 0; j < d; j++, k++) {
      for (int32_t n = 1; n < nodes; n++)
        jacobian[k] += nodal[axis][n] * sampler->gradients[j * nodes + n];
      samples->jacobian[k * samples->points] = jacobian[k];
    }
  ss_geometric_factor(STARSOLVE_MEASURE, d, sampler->axes, jacobian, 1, &samples->volume);
}

/* Coordinates are taken from the first node, which keeps the digits of a small cell far out. */
void ss_samples_locate(ss_samples *samples, const ss_cells *cells, int32_t cell,
                       const int32_t *on_side, uint32_t wanted) {
  const ss_tables *tables = ss_basis_host_tables(samples->sampler->geometry);
  const int64_t axes = samples->sampler->axes, points = samples->points;
  const double *coordinates = cells->coordinates + (int64_t)cell * cells->nodes * axes;
  double nodal[3][SS_MOST_GEOMETRY_NODES] = {{0}};
  samples->is_affine = wanted & SS_SAMPLE_DERIVATIVES;
  for (int64_t axis = 0; axis < axes; axis++) {
    const double origin = coordinates[(on_side ? on_side[0] : 0) * axes + axis];
    double *x = samples->x + axis * points;
    for (int32_t n = 0; n < tables->nodes; n++)
      nodal[axis][n] = coordinates[(on_side ? on_side[n] : n) * axes + axis] - origin;
    samples->is_affine =
        samples->is_affine && is_affine(samples->sampler->geometry, origin, nodal[axis]);
    if (wanted & SS_SAMPLE_VALUES) {
      ss_tables_evaluate(tables, false, nodal[axis], x, samples->scratch);
      for (int64_t q = 0; q < points; q++)
        x[q] += origin;
    }
  }
  if (samples->is_affine)
    set_affine_jacobian(samples, nodal);
  else if (wanted & SS_SAMPLE_DERIVATIVES)
    for (int64_t axis = 0; axis < axes; axis++)
      ss_tables_evaluate(tables, true, nodal[axis],
                         samples->jacobian + axis * tables->dimension * points, samples->scratch);
}

void ss_samples_evaluate(ss_samples *samples, const double *u, const int32_t *nodes,
                         uint32_t wanted) {
  const ss_tables *tables = ss_basis_host_tables(samples->sampler->functions);
  const int64_t components = samples->sampler->components, points = samples->points;
  for (int64_t c = 0; c < components; c++) {
    double *nodal = samples->nodal + c * tables->nodes;
    for (int32_t n = 0; n < tables->nodes; n++)
      nodal[n] = u[nodes[n] * components + c];
    if (wanted & SS_SAMPLE_VALUES)
      ss_tables_evaluate(tables, false, nodal, samples->values + c * points, samples->scratch);
    if (wanted & SS_SAMPLE_DERIVATIVES)
      ss_tables_evaluate(tables, true, nodal, samples->derivatives + c * tables->dimension * points,
                         samples->scratch);
  }
}

/* The derivatives follow the values in memory. */
void ss_samples_integrate(ss_samples *samples, uint32_t wanted, double *nodal) {
  const ss_tables *tables = ss_basis_host_tables(samples->sampler->functions);
  const int32_t components = samples->sampler->components;
  const ss_kernel_operand operand = {.basis = tables,
                                     .nodes = tables->nodes,
                                     .components = components,
                                     .value_at = wanted & SS_SAMPLE_VALUES ? 0 : -1,
                                     .derivative_at =
                                         wanted & SS_SAMPLE_DERIVATIVES ? components : -1};
  ss_operand_integrate(&operand, tables->points, samples->values, nodal, samples->scratch);
}

/* The function is symmetric, so its outputs are the same evaluations of u as its inputs. */
void ss_samples_apply(ss_samples *samples, const ss_builtin *builtin, const double *factors,
                      const double *u, const int32_t *nodes, double *nodal) {
  const starsolve_evaluation *inputs = builtin->arguments[SS_IN],
                             *outputs = builtin->arguments[SS_OUT];
  const int32_t d = samples->sampler->axes, components = samples->sampler->components;
  const int64_t points = samples->points;
  /* At one point: the values and then the derivatives, as in `samples`. */
  double given[4 * SS_MOST_COMPONENTS] = {0}, made[4 * SS_MOST_COMPONENTS] = {0},
                   geometric[SS_MOST_ARGUMENTS][9];
  const double *in[SS_MOST_ARGUMENTS];
  double *out[SS_MOST_ARGUMENTS];
  uint32_t wanted = 0;
  for (int32_t i = 0; inputs[i]; i++)
    in[i] = !ss_is_of_field(inputs[i])     ? geometric[i]
            : inputs[i] == STARSOLVE_VALUE ? given
                                           : given + components;
  for (int32_t o = 0; outputs[o]; o++) {
    out[o] = outputs[o] == STARSOLVE_VALUE ? made : made + components;
    wanted |= outputs[o] == STARSOLVE_VALUE ? SS_SAMPLE_VALUES : SS_SAMPLE_DERIVATIVES;
  }
  const int32_t first = wanted & SS_SAMPLE_VALUES ? 0 : components;
  const int32_t end = wanted & SS_SAMPLE_DERIVATIVES ? components * (1 + d) : components;
  ss_samples_evaluate(samples, u, nodes, wanted);
  for (int64_t q = 0; q < points; q++) {

    for (int32_t i = 0; inputs[i]; i++)
      if (!ss_is_of_field(inputs[i]))
        ss_samples_factor(samples, (int32_t)q, inputs[i], geometric[i]);
    for (int32_t k = first; k < end; k++)
      given[k] = samples->values[k * points + q];
    builtin->function(d, components, 0, factors, in, out);
    for (int32_t k = first; k < end; k++)
      samples->values[k * points + q] = made[k];
  }
  ss_samples_integrate(samples, wanted, nodal);
}

void ss_samples_factor(const ss_samples *samples, int32_t point, starsolve_evaluation evaluation,
                       double *factor) {
  const starsolve_basis *geometry = samples->sampler->geometry;
  const int32_t d = geometry->tables.dimension, axes = samples->sampler->axes;
  double jacobian[9];
  for (int32_t k = 0; k < d * axes; k++)
    jacobian[k] = samples->jacobian[k * samples->points + (samples->is_affine ? 0 : point)];
  ss_geometric_factor(evaluation, d, axes, jacobian, geometry->weights[point], factor);
}

starsolve_status ss_sample_refuse(const char *what, const double x[3], double value) {
  return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "%s is %g at (%g, %g, %g)", what, value, x[0], x[1],
                  x[2]);
}
