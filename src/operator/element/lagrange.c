/* Lagrange bases. On lines, quadrilaterals and hexahedra they are tensor products on the
 * Gauss-Lobatto-Legendre nodes. On simplices they are the complete polynomials on the nodes of
 * Blyth and Pozrikidis, found by inverting a Vandermonde matrix, with Stroud's conical product
 * rule for quadrature. */
#include "src/base/memory.h"
#include "src/operator/element/basis.h"
#include "src/operator/element/shape.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_SIMPLEX_NODES = 35 };

static int32_t power(int32_t base, int32_t exponent) {
  return base * (exponent > 1 ? base : 1) * (exponent > 2 ? base : 1);
}

/* The Lagrange polynomials on `nodes`, or their derivatives, at `points`. */
static void tabulate_1d(const ss_rule *nodes, const ss_rule *points, bool derivative,
                        double *table) {
  for (int32_t q = 0; q < points->count; q++)
    for (int32_t n = 0; n < nodes->count; n++) {
      long double value = 1, slope = 0;
      for (int32_t m = 0; m < nodes->count; m++) {
        if (m == n)
          continue;
        const long double gap = (long double)nodes->points[n] - nodes->points[m];
        const long double factor = ((long double)points->points[q] - nodes->points[m]) / gap;
        slope = slope * factor + value / gap;
        value *= factor;
      }
      *table++ = (double)(derivative ? slope : value);
    }
}

/* `weights` may be NULL. */
static void tensor_rule(const ss_rule *rule, int32_t dimension, double *positions,
                        double *weights) {
  for (int32_t point = 0; point < power(rule->count, dimension); point++) {
    double weight = 1;
    for (int32_t axis = 0, q = point; axis < dimension; axis++, q /= rule->count) {
      *positions++ = rule->points[q % rule->count];
      weight *= rule->weights[q % rule->count];
    }
    if (weights)
      weights[point] = weight;
  }
}

static starsolve_status make_tensor(int32_t d, int32_t degree, const ss_rule *rule,
                                    starsolve_basis **basis) {
  const ss_rule nodes = ss_rule_lobatto(degree + 1);
  const int64_t size = (int64_t)nodes.count * rule->count;
  SS_CHECK(ss_basis_begin((ss_tables){.dimension = d,
                                      .nodes = power(nodes.count, d),
                                      .points = power(rule->count, d),
                                      .nodes_1d = nodes.count,
                                      .points_1d = rule->count,
                                      .value_size = 1,
                                      .derivative_size = d},
                          basis));
  starsolve_basis *made = *basis;
  made->rule = *rule;
  made->tables.is_identity = rule->count == nodes.count && rule->points[0] == -1;
  tabulate_1d(&nodes, rule, false, made->storage[0]);
  tabulate_1d(&nodes, rule, true, made->storage[0] + size);
  if (rule->count >= nodes.count) {
    tabulate_1d(rule, rule, true, made->storage[0] + 2 * size);
    made->tables.collocated = made->storage[0] + 2 * size;
  }
  tensor_rule(&nodes, d, made->node_positions, NULL);
  tensor_rule(rule, d, made->point_positions, made->weights);
  return STARSOLVE_SUCCESS;
}

/* Blyth and Pozrikidis's nodes, which depend only on the edge or the face that they lie on. */
static void place_node(int32_t d, int32_t degree, const int32_t index[3], double *position) {
  const ss_rule line = ss_rule_lobatto(degree + 1);
  const int32_t all[4] = {index[0], index[1], index[2], degree - index[0] - index[1] - index[2]};
  double missing = 1;
  int32_t vertices = 0;
  for (int32_t v = 0; v < 4; v++) {
    missing -= (1 + line.points[all[v]]) / 2;
    vertices += all[v] > 0;
  }
  for (int32_t axis = 0; axis < d; axis++)
    position[axis] = all[axis] ? (1 + line.points[all[axis]]) / 2 + missing / vertices : 0;
}

/* A monomial about the simplex's middle, or its derivative along `axis` if that is not -1. */
static long double monomial(int32_t d, const int32_t exponents[3], int32_t axis, const double *x) {
  long double product = axis < 0 ? 1 : exponents[axis];
  for (int32_t a = 0; a < d; a++)
    for (int32_t k = a == axis; k < exponents[a]; k++)
      product *= x[a] - 0.25L;
  return product;
}

/* Gauss-Jordan elimination: [M | I] becomes [I | inverse(M)]. */
static void invert(int32_t n, long double m[][2 * MOST_SIMPLEX_NODES]) {
  for (int32_t k = 0; k < n; k++) {
    int32_t best = k;
    for (int32_t i = k; i < n; i++)
      best = fabsl(m[i][k]) > fabsl(m[best][k]) ? i : best;
    const long double pivot = m[best][k];
    for (int32_t j = 0; j < 2 * n; j++) {
      const long double scaled = m[best][j] / pivot;
      m[best][j] = m[k][j];
      m[k][j] = scaled;
    }
    for (int32_t i = 0; i < n; i++) {
      const long double factor = i == k ? 0 : m[i][k];
      for (int32_t j = 0; j < 2 * n; j++)
        m[i][j] -= factor * m[k][j];
    }
  }
}

static void tabulate_simplex(starsolve_basis *basis, int32_t degree) {
  const int32_t d = basis->tables.dimension, nodes = basis->tables.nodes;
  int32_t lattice[MOST_SIMPLEX_NODES][3]; /* the nodes' steps, and the monomials' exponents */
  long double m[MOST_SIMPLEX_NODES][2 * MOST_SIMPLEX_NODES] = {{0}}, terms[MOST_SIMPLEX_NODES];
  for (int32_t n = 0; n < nodes; n++)
    ss_shape_steps(basis->cell, degree, n, lattice[n]);
  for (int64_t n = 0; n < nodes; n++) {
    place_node(d, degree, lattice[n], basis->node_positions + n * d);
    for (int32_t k = 0; k < nodes; k++)
      m[n][k] = monomial(d, lattice[k], -1, basis->node_positions + n * d);
    m[n][nodes + n] = 1;
  }
  invert(nodes, m);
  double *table = basis->storage[0];
  for (int32_t axis = -1; axis < d; axis++)
    for (int64_t q = 0; q < basis->tables.points; q++) {
      for (int32_t k = 0; k < nodes; k++)
        terms[k] = monomial(d, lattice[k], axis, basis->point_positions + q * d);
      for (int32_t n = 0; n < nodes; n++) {
        long double sum = 0;
        for (int32_t k = 0; k < nodes; k++)
          sum += terms[k] * m[k][nodes + n];
        *table++ = (double)sum;
      }
    }
}

static starsolve_status begin_simplex(starsolve_cell cell, int32_t degree, int32_t points,
                                      starsolve_basis **basis) {
  const int32_t d = ss_shape_dimension(cell);
  return ss_basis_begin((ss_tables){.dimension = d,
                                    .nodes = ss_shape_nodes(cell, degree),
                                    .points = points,
                                    .value_size = 1,
                                    .derivative_size = d},
                        basis);
}

/* A cube's rule, collapsed onto the simplex. Each axis's weight function is its factor of that
 * map's Jacobian. */
static void collapse_rule(int32_t count, starsolve_basis *basis) {
  const int32_t d = basis->tables.dimension;
  const ss_rule rules[] = {ss_rule_gauss(count, 0), ss_rule_gauss(count, 1),
                           ss_rule_gauss(count, 2)};
  for (int32_t point = 0; point < basis->tables.points; point++) {
    double left = 1, weight = 1;
    for (int32_t axis = d - 1; axis >= 0; axis--) {
      const int32_t q = (axis ? point / power(count, axis) : point) % count;
      const double fraction = (1 + rules[axis].points[q]) / 2;
      basis->point_positions[point * d + axis] = left * fraction;
      left *= 1 - fraction;
      weight *= rules[axis].weights[q] / (2 << axis);
    }
    basis->weights[point] = weight;
  }
}

static starsolve_status finish(starsolve_status status, starsolve_cell cell, int32_t degree,
                               starsolve_basis **basis) {
  if (!status) {
    (*basis)->cell = cell;
    (*basis)->degree = degree;
    if (ss_shape_is_simplex(cell))
      tabulate_simplex(*basis, degree);
    status = ss_basis_finish(*basis);
  }
  if (status) {
    starsolve_basis_destroy(*basis);
    *basis = NULL;
  }
  return status;
}

starsolve_status ss_basis_at_nodes(const starsolve_basis *functions, const starsolve_basis *nodes,
                                   starsolve_basis **basis) {
  const int32_t d = functions->tables.dimension, count = nodes->tables.nodes;
  const ss_rule line = ss_rule_lobatto(nodes->degree + 1);
  const bool simplex = ss_shape_is_simplex(functions->cell);
  const starsolve_status status =
      simplex ? begin_simplex(functions->cell, functions->degree, count, basis)
              : make_tensor(d, functions->degree, &line, basis);
  if (!status && simplex) {
    memcpy((*basis)->point_positions, nodes->node_positions, sizeof(double) * count * d);
    memset((*basis)->weights, 0, sizeof(double) * count);
  }
  return finish(status, functions->cell, functions->degree, basis);
}

starsolve_status ss_basis_on_lattice(starsolve_cell cell, int32_t degree, int32_t lattice_degree,
                                     starsolve_basis **basis) {
  const int32_t d = ss_shape_dimension(cell), count = ss_shape_nodes(cell, lattice_degree);
  const bool simplex = ss_shape_is_simplex(cell);
  ss_rule line = {.count = lattice_degree + 1};
  for (int32_t k = 0; k < line.count; k++)
    line.points[k] = 2.0 * k / lattice_degree - 1;
  const starsolve_status status =
      simplex ? begin_simplex(cell, degree, count, basis) : make_tensor(d, degree, &line, basis);
  for (int32_t point = 0; !status && simplex && point < count; point++) {
    int32_t steps[3];
    ss_shape_steps(cell, lattice_degree, point, steps);
    for (int32_t axis = 0; axis < d; axis++)
      (*basis)->point_positions[point * d + axis] = (double)steps[axis] / lattice_degree;
  }
  return finish(status, cell, degree, basis);
}

starsolve_status starsolve_basis_create_lagrange(starsolve_context *context, starsolve_cell cell,
                                                 int64_t degree, starsolve_quadrature quadrature,
                                                 int64_t points, starsolve_basis **basis) {
  SS_REQUIRE_RESULT(basis);
  SS_REQUIRE(context);
  if (cell < STARSOLVE_CELL_LINE || cell > STARSOLVE_CELL_TETRAHEDRON)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%d is not a starsolve_cell", (int)cell);
  const bool lobatto = quadrature == STARSOLVE_LOBATTO;
  const int32_t d = ss_shape_dimension(cell),
                most = ss_shape_is_simplex(cell) ? SS_MOST_SIMPLEX_DEGREE : SS_MOST_DEGREE;
  if (quadrature != STARSOLVE_GAUSS && (!lobatto || ss_shape_is_simplex(cell)))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the quadrature on this cell is %s, not %d",
                    ss_shape_is_simplex(cell) ? "STARSOLVE_GAUSS"
                                              : "STARSOLVE_GAUSS or STARSOLVE_LOBATTO",
                    (int)quadrature);
  if (degree < 1 || degree > most)
    return SS_ERROR(degree < 1 ? STARSOLVE_ERROR_ARGUMENT : STARSOLVE_ERROR_UNSUPPORTED,
                    "the degree on this cell is from 1 to %d, not %" PRId64, most, degree);
  if (points < 1 + lobatto || points > SS_MOST_POINTS_1D)
    return SS_ERROR(points < 2 ? STARSOLVE_ERROR_ARGUMENT : STARSOLVE_ERROR_UNSUPPORTED,
                    "this rule has %d to %d points in each direction, not %" PRId64, 1 + lobatto,
                    SS_MOST_POINTS_1D, points);

  const int32_t count = (int32_t)points, p = (int32_t)degree;
  const ss_rule rule = lobatto ? ss_rule_lobatto(count) : ss_rule_gauss(count, 0);
  const starsolve_status status = ss_shape_is_simplex(cell)
                                      ? begin_simplex(cell, p, power(count, d), basis)
                                      : make_tensor(d, p, &rule, basis);
  if (!status && ss_shape_is_simplex(cell))
    collapse_rule(count, *basis);
  return finish(status, cell, p, basis);
}
