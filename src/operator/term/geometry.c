/* Checks the cells' Jacobians, finds the affine cells, and computes the geometric factors that
 * point functions take, such as w det(J) and w det(J) inverse(J' J). */
#include "codelets/operator/tables.h"
#include "src/base/memory.h"
#include "src/operator/term/term.h"
#include "src/vector/vector.h"

#include <math.h>
#include <string.h>

void ss_geometry_nodes(const ss_geometry *geometry, int32_t cell, bool centred, double *nodal) {
  const int64_t nodes = geometry->basis->tables.nodes;
  const double *x = geometry->coordinates + cell * nodes * geometry->space;
  for (int32_t i = 0; i < geometry->space; i++, x += nodes)
    for (int64_t n = 0; n < nodes; n++)
      *nodal++ = centred ? x[n] - x[0] : x[n];
}

/* Space for the Jacobians at the points of `tables`, then for the nodes, then for the contraction.
 */
static int64_t scratch_for(const ss_tables *tables) {
  return 9 * (int64_t)tables->points + 3 * (int64_t)tables->nodes + ss_tables_scratch(tables);
}

int64_t ss_geometry_scratch(const ss_term *term) {
  return term->geometry.basis ? scratch_for(&term->geometry.basis->tables) : 0;
}

/* Leaves the Jacobians or the positions at the start of `scratch`. */
static void evaluate(const ss_geometry *geometry, const ss_tables *tables, int32_t cell,
                     bool derivative, double *scratch) {
  const int64_t points = tables->points, nodes = tables->nodes;
  double *nodal = scratch + 9 * points;
  ss_geometry_nodes(geometry, cell, derivative, nodal);
  for (int64_t i = 0; i < geometry->space; i++)
    ss_tables_evaluate(tables, derivative, nodal + i * nodes,
                       scratch + i * points * (derivative ? tables->dimension : 1),
                       nodal + 3 * nodes);
}

/* The Jacobian at the first point. */
static void first_jacobian(const ss_geometry *geometry, int32_t cell, double jacobian[9]) {
  const int64_t nodes = geometry->basis->tables.nodes, d = geometry->basis->tables.dimension;
  const double *x = geometry->coordinates + cell * nodes * geometry->space;
  for (int32_t i = 0; i < geometry->space; i++, x += nodes)
    for (int64_t j = 0; j < d; j++) {
      double sum = 0;
      for (int64_t n = 1; n < nodes; n++)
        sum += (x[n] - x[0]) * geometry->gradients[j * nodes + n];
      *jacobian++ = sum;
    }
}

void ss_geometry_factors(const ss_term *term, int32_t geometry, int32_t cell, double *factors,
                         double *scratch) {
  const ss_point_layout *layout = &term->point_layouts[geometry];
  const ss_tables *tables = ss_basis_host_tables(term->geometry.basis);
  const int32_t d = tables->dimension, space = term->geometry.space;
  const int64_t points = tables->points;
  double jacobian[9], derived[9];
  if (geometry == SS_GEOMETRY_AFFINE) {
    first_jacobian(&term->geometry, cell, jacobian);
    for (starsolve_evaluation e = STARSOLVE_MEASURE; e <= STARSOLVE_NORMAL; e++)
      if (layout->factor_at[e] >= 0)
        ss_geometric_factor(e, d, space, jacobian, 1, factors + layout->factor_at[e]);
    return;
  }
  if (layout->factor_at[STARSOLVE_POSITION] >= 0) {
    evaluate(&term->geometry, tables, cell, false, scratch);
    memcpy(factors + layout->factor_at[STARSOLVE_POSITION] * points, scratch,
           sizeof *factors * space * points);
  }
  evaluate(&term->geometry, tables, cell, true, scratch);
  for (starsolve_evaluation e = STARSOLVE_MEASURE; e <= STARSOLVE_NORMAL; e++) {
    const int32_t at = layout->factor_at[e], size = ss_geometric_size(e, d, space);
    for (int64_t q = 0; at >= 0 && q < points; q++) {
      for (int32_t k = 0; k < d * space; k++)
        jacobian[k] = scratch[k * points + q];
      ss_geometric_factor(e, d, space, jacobian, term->rule->weights[q], derived);
      for (int32_t k = 0; k < size; k++)
        factors[(at + k) * points + q] = derived[k];
    }
  }
}

typedef enum { AFFINE, NEARLY_AFFINE, CURVED, NOT_FINITE, DEGENERATE, TANGLED } cell_class;

/* The signed volume that J's columns span, as a vector: it has one number if J is square. */
static inline void orient(int32_t d, int32_t space, const double *J, int64_t step, double n[3]) {
  const int64_t row = d * step;
  const double a[] = {J[0], space > 1 ? J[row] : 0, space > 2 ? J[2 * row] : 0};
  if (d == 1) {
    memcpy(n, a, sizeof a);
    return;
  }
  const double b[] = {J[step], J[row + step], space > 2 ? J[2 * row + step] : 0};
  const double x = a[1] * b[2] - a[2] * b[1], y = a[2] * b[0] - a[0] * b[2];
  const double z = a[0] * b[1] - a[1] * b[0];
  n[0] = d == 2 ? x : x * J[2 * step] + y * J[row + 2 * step] + z * J[2 * row + 2 * step];
  n[1] = d == 2 ? y : 0;
  n[2] = d == 2 ? z : 0;
}

static double dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Either orientation will do, if it is the same everywhere. At a node, unlike a quadrature point,
 * the volume may vanish. `noise` is the rounding error of the coordinates. */
static cell_class classify_jacobian(const ss_tables *tables, int32_t space, const double *J,
                                    double noise, bool at_nodes) {
  const int64_t points = tables->points;
  const int32_t d = tables->dimension;
  double length = 0, change = 0, largest[3] = {0, 0, 0}, n[3];
  for (int64_t k = 0; k < (int64_t)d * space; k++)
    for (int64_t q = 0; q < points; q++) {
      length = SS_MAX(length, fabs(J[k * points + q]));
      change = SS_MAX(change, fabs(J[k * points + q] - J[k * points]));
    }
  const int64_t distinct = change <= noise ? 1 : points;
  for (int64_t q = 0; q < distinct; q++) {
    orient(d, space, J + q, points, n);
    if (dot(n, n) > dot(largest, largest))
      memcpy(largest, n, sizeof n);
  }
  const double area = (d > 1 ? length : 1) * (d > 2 ? length : 1), least = noise * area;
  /* A multilinear cell's J stays between its values at the nodes, and each of 9 entries changes the
   * volume by at most 2 areas. */
  orient(d, space, J, points, n);
  if (at_nodes && tables->nodes == 1 << d && distinct > 1 && sqrt(dot(n, n)) > 20 * change * area)
    return NEARLY_AFFINE;
  bool vanishes = false;
  for (int64_t q = 0; q < distinct; q++) {
    orient(d, space, J + q, points, n);
    const double along = dot(n, largest), square = dot(n, n);
    if (!(square > least * least))
      vanishes = true;
    else if (along < 0 && along * along > 0.8 * square * dot(largest, largest))
      return TANGLED;
  }
  if (vanishes && (!at_nodes || distinct == 1))
    return DEGENERATE;
  return distinct == 1 ? AFFINE : CURVED;
}

typedef struct {
  const ss_geometry *geometry;
  const starsolve_restriction *restriction;
  const double *local;
  starsolve_basis *at_nodes; /* NULL for a user's tables */
  uint8_t *classes;
} classification;

static cell_class classify_cell(const classification *work, int32_t cell, double *scratch) {
  const ss_geometry *geometry = work->geometry;
  const int64_t size = ss_restriction_cell_size(work->restriction);
  double *x = geometry->coordinates + cell * size, reach = 0;
  ss_restriction_gather(work->restriction, cell, work->local, x);
  for (int64_t k = 0; k < size; k++) {
    if (!isfinite(x[k]))
      return NOT_FINITE;
    reach = SS_MAX(reach, fabs(x[k]));
  }
  const double degree = SS_MAX(geometry->basis->degree, 1);
  const double noise = 8 * DBL_EPSILON * degree * degree * reach;
  if (geometry->basis->degree == 1 && ss_shape_is_simplex(geometry->basis->cell)) {
    const ss_tables *tables = &geometry->basis->tables;
    first_jacobian(geometry, cell, scratch);
    return classify_jacobian(
        &(ss_tables){.dimension = tables->dimension, .nodes = tables->nodes, .points = 1},
        geometry->space, scratch, noise, false);
  }
  cell_class found = CURVED;
  for (int32_t at_nodes = work->at_nodes != NULL; found == CURVED && at_nodes >= 0; at_nodes--) {
    const ss_tables *tables = ss_basis_host_tables(at_nodes ? work->at_nodes : geometry->basis);
    evaluate(geometry, tables, cell, true, scratch);
    found = classify_jacobian(tables, geometry->space, scratch, noise, at_nodes);
  }
  return found;
}

static starsolve_status classify_cells(const void *argument, ss_range run) {
  const classification *work = argument;
  double *scratch = NULL;
  SS_CHECK(SS_NEW(scratch, scratch_for(&work->geometry->basis->tables) +
                               (work->at_nodes ? scratch_for(&work->at_nodes->tables) : 0)));
  for (int32_t cell = run.begin; cell < run.end; cell++) {
    work->classes[cell] = (uint8_t)classify_cell(work, cell, scratch);
    work->geometry->affine[cell] = work->classes[cell] == AFFINE;
  }
  ss_free(scratch);
  return STARSOLVE_SUCCESS;
}

static starsolve_status report(const ss_term *term, const uint8_t *classes) {
  static const char *const faults[] = {
      [NEARLY_AFFINE] = "is not affine; geometry=auto takes any cell",
      [CURVED] = "is not affine; geometry=auto takes any cell",
      [NOT_FINITE] = "has a coordinate that is NaN or infinite",
      [DEGENERATE] = "is degenerate: its Jacobian is singular",
      [TANGLED] = "is tangled: its Jacobian changes sign; check the order of its nodes"};
  const cell_class worst = term->options.geometry == SS_GEOMETRY_AFFINE ? AFFINE : CURVED;
  for (int32_t cell = 0; cell < term->cells; cell++)
    if (classes[cell] > worst)
      return SS_ERROR(classes[cell] == NOT_FINITE ? STARSOLVE_ERROR_NOT_FINITE
                                                  : STARSOLVE_ERROR_ARGUMENT,
                      "cell %d (counting from 0) %s", cell, faults[classes[cell]]);
  return STARSOLVE_SUCCESS;
}

static starsolve_status classify(ss_term *term, classification *work) {
  ss_geometry *geometry = &term->geometry;
  SS_CHECK(SS_NEW(geometry->coordinates,
                  (int64_t)term->cells * ss_restriction_cell_size(work->restriction)));
  SS_CHECK(SS_NEW(geometry->affine, term->cells));
  SS_CHECK(SS_NEW(work->classes, term->cells));
  SS_CHECK(ss_basis_first_gradients(geometry->basis, &geometry->gradients));
  if (geometry->basis->cell)
    SS_CHECK(ss_basis_at_nodes(geometry->basis, geometry->basis, &work->at_nodes));
  SS_CHECK(
      ss_for_items(term->context, term->cells, 9 * (int64_t)term->points, classify_cells, work));
  return report(term, work->classes);
}

/* Doubles that no other rank needs are read where they are. */
starsolve_status ss_geometry_create(ss_term *term, const starsolve_field *field) {
  const starsolve_restriction *restriction = ss_restriction_root(field->restriction);
  const starsolve_vector *vector = field->vector;
  classification work = {.geometry = &term->geometry, .restriction = restriction};
  starsolve_status status = STARSOLVE_SUCCESS;
  double *copy = NULL;
  term->geometry.basis = ss_basis_retain(field->basis);
  term->geometry.space = restriction->components;
  if (!restriction->offsets && vector->scalar == STARSOLVE_F64) {
    work.local = (const double *)((char *)ss_slab_acquire(vector->slab, STARPU_R) + vector->offset);
    status = ss_sequence_peek(&term->context->sequence);
    status = status ? status : classify(term, &work);
    ss_slab_release(vector->slab);
  } else {
    status = ss_ghosts_read(&restriction->ghosts, status, vector, &copy);
    work.local = copy;
    status = status ? status : classify(term, &work);
  }
  starsolve_basis_destroy(work.at_nodes);
  ss_free(work.classes);
  ss_free(copy);
  return ss_ranks_agree(term->context, status);
}

void ss_geometry_free(ss_geometry *geometry) {
  starsolve_basis_destroy(geometry->basis);
  ss_free(geometry->coordinates);
  ss_free(geometry->gradients);
  ss_free(geometry->affine);
}

/* The Jacobian of a multilinear cell costs less than the loads of three numbers a point. */
int32_t ss_geometry_choose(const ss_term *term, const int32_t *cells, int32_t count) {
  const int32_t stored = term->point_layouts[SS_GEOMETRY_STORED].factor_count;
  if (stored == 0)
    return SS_GEOMETRY_STORED;
  if (term->options.geometry != SS_GEOMETRY_AUTO)
    return term->options.geometry;
  int32_t affine = 0;
  while (affine < count && term->geometry.affine[cells ? cells[affine] : affine])
    affine++;
  if (affine == count)
    return SS_GEOMETRY_AFFINE;
  return term->geometry.basis->tables.nodes_1d == 2 && stored >= 3 ? SS_GEOMETRY_RECOMPUTED
                                                                   : SS_GEOMETRY_STORED;
}
