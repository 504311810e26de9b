/* A basis's storage and queries, the full tables of a tensor-product basis, and bases from a
 * user's tables. */
#include "src/operator/element/basis.h"

#include "codelets/operator/tables.h"
#include "src/base/memory.h"
#include "src/vector/indices.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_DENSE = 1 << 17, MOST_TABLE = 1 << 26 };

starsolve_status ss_basis_begin(ss_tables shape, starsolve_basis **basis) {
  SS_CHECK(SS_NEW_ZEROED(*basis, 1));
  starsolve_basis *made = *basis;
  const int64_t size = shape.nodes_1d ? (int64_t)shape.nodes_1d * shape.points_1d
                                      : (int64_t)shape.nodes * shape.points;
  made->references = 1;
  made->continuity = STARSOLVE_H1;
  made->tables = shape;
  SS_CHECK(SS_NEW(made->weights, shape.points));
  SS_CHECK(SS_NEW(made->node_positions, (int64_t)shape.nodes * shape.dimension));
  SS_CHECK(SS_NEW(made->point_positions, (int64_t)shape.points * shape.dimension));
  SS_CHECK(SS_NEW(made->storage[0], size * (shape.value_size + shape.derivative_size) +
                                        (int64_t)shape.points_1d * shape.points_1d));
  made->tables.values = made->storage[0];
  made->tables.derivatives = made->storage[0] + size * shape.value_size;
  return STARSOLVE_SUCCESS;
}

/* A tensor basis's values, or its derivatives along `axis` if that is not -1, for a whole cell. */
static void expand(const ss_tables *tables, int32_t axis, double *table) {
  const int32_t nodes = tables->nodes_1d, points = tables->points_1d;
  for (int32_t point = 0; point < tables->points; point++)
    for (int32_t node = 0; node < tables->nodes; node++) {
      double product = 1;
      for (int32_t a = 0, q = point, n = node; a < tables->dimension; a++, q /= points, n /= nodes)
        product *=
            (a == axis ? tables->derivatives : tables->values)[q % points * nodes + n % nodes];
      *table++ = product;
    }
}

starsolve_status ss_basis_finish(starsolve_basis *basis) {
  const ss_tables *tables = &basis->tables;
  const int64_t size = (int64_t)tables->nodes * tables->points;
  if (!tables->nodes_1d)
    basis->dense = *tables;
  if (!tables->nodes_1d || size > MOST_DENSE)
    return STARSOLVE_SUCCESS;
  SS_CHECK(SS_NEW(basis->storage[1], size * (1 + tables->dimension)));
  for (int32_t axis = -1; axis < tables->dimension; axis++)
    expand(tables, axis, basis->storage[1] + (1 + axis) * size);
  basis->dense = (ss_tables){.dimension = tables->dimension,
                             .nodes = tables->nodes,
                             .points = tables->points,
                             .value_size = 1,
                             .derivative_size = tables->dimension,
                             .values = basis->storage[1],
                             .derivatives = basis->storage[1] + size};
  return STARSOLVE_SUCCESS;
}

static starsolve_status copy_table(const double *given, int64_t count, const char *name,
                                   double *target) {
  ss_array array;
  starsolve_status status = ss_array_open(given, count, sizeof *given, name, &array);
  for (int64_t k = 0; !status && k < count; k++)
    if (!isfinite(target[k] = ((const double *)array.data)[k]))
      status = SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "the basis's %s[%" PRId64 "] is %g", name, k,
                        target[k]);
  ss_free(array.copy);
  return status;
}

starsolve_status starsolve_basis_create_tables(starsolve_context *context,
                                               starsolve_continuity continuity, int64_t dimension,
                                               int64_t nodes, int64_t points, const double *values,
                                               const double *derivatives, const double *weights,
                                               starsolve_basis **basis) {
  SS_REQUIRE_RESULT(basis);
  SS_REQUIRE(context);
  if (continuity < STARSOLVE_H1 || continuity > STARSOLVE_HCURL)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%d is not a continuity; give STARSOLVE_H1, _HDIV or _HCURL", (int)continuity);
  const int32_t least = continuity == STARSOLVE_HCURL ? 2 : 1;
  if (dimension < least || dimension > 3)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "this basis has %d to 3 dimensions, not %" PRId64,
                    least, dimension);
  if (nodes < 1 || points < 1 || nodes > MOST_TABLE / points)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a basis cannot have %" PRId64 " nodes and %" PRId64
                    " points: each must be at least 1, and their product at most %d",
                    nodes, points, MOST_TABLE);

  const int32_t d = (int32_t)dimension;
  const bool derives_d = continuity == STARSOLVE_H1 || (continuity == STARSOLVE_HCURL && d == 3);
  const ss_tables shape = {.dimension = d,
                           .nodes = (int32_t)nodes,
                           .points = (int32_t)points,
                           .value_size = continuity == STARSOLVE_H1 ? 1 : d,
                           .derivative_size = derives_d ? d : 1};
  const int64_t value_count = nodes * points * shape.value_size;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_basis *made = NULL;
  SS_TRY(ss_basis_begin(shape, &made));
  made->continuity = continuity;
  SS_TRY(copy_table(values, value_count, "values", made->storage[0]));
  SS_TRY(copy_table(derivatives, nodes * points * shape.derivative_size, "derivatives",
                    made->storage[0] + value_count));
  SS_TRY(copy_table(weights, points, "weights", made->weights));
  SS_TRY(ss_basis_finish(made));
  *basis = made;
done:
  if (status)
    starsolve_basis_destroy(made);
  return status;
}

starsolve_basis *ss_basis_retain(const starsolve_basis *basis) {
  starsolve_basis *counted = (starsolve_basis *)basis;
  if (counted)
    counted->references++;
  return counted;
}

starsolve_status starsolve_basis_destroy(starsolve_basis *basis) {
  if (!basis || --basis->references > 0)
    return STARSOLVE_SUCCESS;
  ss_free(basis->weights);
  ss_free(basis->node_positions);
  ss_free(basis->point_positions);
  ss_free(basis->storage[0]);
  ss_free(basis->storage[1]);
  ss_free(basis);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_basis_get_shape(const starsolve_basis *basis, int64_t *dimension,
                                           int64_t *nodes, int64_t *points) {
  SS_REQUIRE(basis);
  ss_give(dimension, basis->tables.dimension);
  ss_give(nodes, basis->tables.nodes);
  ss_give(points, basis->tables.points);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_basis_get_positions(const starsolve_basis *basis, double *nodes,
                                               double *points) {
  SS_REQUIRE(basis);
  const size_t each = sizeof(double) * basis->tables.dimension;
  if (!basis->cell)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a basis made from tables has no positions");
  if (nodes)
    memcpy(nodes, basis->node_positions, each * basis->tables.nodes);
  if (points)
    memcpy(points, basis->point_positions, each * basis->tables.points);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_basis_get_tables(const starsolve_basis *basis, double *values,
                                            double *derivatives, double *weights) {
  SS_REQUIRE(basis);
  const ss_tables *tables = &basis->tables;
  const int64_t size = (int64_t)tables->nodes * tables->points;
  if (weights)
    memcpy(weights, basis->weights, sizeof *weights * tables->points);
  if (values && tables->nodes_1d)
    expand(tables, -1, values);
  else if (values)
    memcpy(values, tables->values, sizeof *values * size * tables->value_size);
  for (int32_t axis = 0; derivatives && tables->nodes_1d && axis < tables->dimension; axis++)
    expand(tables, axis, derivatives + axis * size);
  if (derivatives && !tables->nodes_1d)
    memcpy(derivatives, tables->derivatives, sizeof *derivatives * size * tables->derivative_size);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_basis_first_gradients(const starsolve_basis *basis, double **gradients) {
  const ss_tables *tables = &basis->tables;
  const int64_t nodes = tables->nodes, points = tables->points;
  double *at_points = NULL;
  SS_CHECK(SS_NEW_ZEROED(*gradients, tables->dimension * nodes));
  SS_CHECK(SS_NEW_ZEROED(at_points, points + ss_tables_scratch(tables)));
  at_points[0] = 1;
  for (int32_t j = 0; j < tables->dimension; j++)
    ss_tables_integrate(tables, 1 + j, -1, at_points, *gradients + j * nodes, at_points + points);
  ss_free(at_points);
  return STARSOLVE_SUCCESS;
}
