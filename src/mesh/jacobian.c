/* Samples each cell's Jacobian determinant, to reflect the cells that are inverted, refuse those
 * that are tangled or flat, and integrate the mesh's measure. */
#include "src/mesh/build.h"
#include "src/operator/element/quadrature.h"
#include "src/operator/term/host.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_POINTS = 125, RUN_CELLS = 256 };

/* The Gauss-Lobatto rule, collapsed on a simplex. It is exact for the Jacobian, and it has points
 * at the corners and on the edges, where a cell folds first. */
typedef struct {
  int32_t points, nodes, dimension;
  double weights[MOST_POINTS], gradients[MOST_POINTS][SS_MOST_GEOMETRY_NODES][3];
  int32_t mirror[SS_MOST_GEOMETRY_NODES], mirror_corner[SS_MOST_CORNERS];
} sample_points;

/* The node that takes this one's place when the first two axes trade places. */
static int32_t mirror_of(starsolve_cell shape, int32_t degree, int32_t node) {
  int32_t steps[3];
  ss_shape_steps(shape, degree, node, steps);
  return ss_shape_node(shape, degree, (int32_t[]){steps[1], steps[0], steps[2]});
}

static void prepare(starsolve_cell shape, int32_t degree, sample_points *p) {
  const bool simplex = ss_shape_is_simplex(shape), affine = simplex && degree == 1;
  const ss_rule rule = ss_rule_lobatto(2 * degree + 1);
  const int32_t d = ss_shape_dimension(shape);
  p->dimension = d;
  p->nodes = ss_shape_nodes(shape, degree);
  p->points = affine ? 1 : rule.count * rule.count * (d == 3 ? rule.count : 1);
  for (int32_t q = 0; q < p->points; q++) {
    double point[3] = {0}, values[SS_MOST_GEOMETRY_NODES], left = 1, weight = 1;
    for (int32_t axis = 0, rest = q; axis < d; axis++, rest /= rule.count) {
      point[axis] = left * (1 + rule.points[rest % rule.count]) / 2;
      weight *= affine ? 1.0 / (axis + 1) : left * rule.weights[rest % rule.count] / 2;
      left -= simplex ? point[axis] : 0;
    }
    p->weights[q] = weight;
    ss_shape_evaluate(shape, degree, point, values, p->gradients[q][0]);
  }
  for (int32_t node = 0; node < p->nodes; node++)
    p->mirror[node] = mirror_of(shape, degree, node);
  for (int32_t corner = 0; corner < ss_shape_corners(shape); corner++)
    p->mirror_corner[corner] = mirror_of(shape, 1, corner);
}

typedef struct {
  double least, most, integral;
  double scale; /* the largest product of the lengths of J's columns, which bounds det J */
} jacobian_range;

static jacobian_range sample_jacobian(const sample_points *p, const double *x) {
  const int64_t d = p->dimension;
  jacobian_range s = {INFINITY, -INFINITY, 0, 0};
  for (int32_t q = 0; q < p->points; q++) {
    double j[3][3] = {{0}, {0}, {0, 0, d == 2}}, scale = 1;
    for (int32_t node = 1; node < p->nodes; node++)
      for (int32_t axis = 0; axis < d; axis++)
        for (int32_t k = 0; k < 3; k++)
          j[axis][k] += (x[node * d + axis] - x[axis]) * p->gradients[q][node][k];
    const double det = j[0][0] * (j[1][1] * j[2][2] - j[1][2] * j[2][1]) -
                       j[0][1] * (j[1][0] * j[2][2] - j[1][2] * j[2][0]) +
                       j[0][2] * (j[1][0] * j[2][1] - j[1][1] * j[2][0]);
    for (int32_t k = 0; k < 3; k++)
      scale *= sqrt(j[0][k] * j[0][k] + j[1][k] * j[1][k] + j[2][k] * j[2][k]);
    s = (jacobian_range){SS_MIN(s.least, det), SS_MAX(s.most, det),
                         s.integral + p->weights[q] * det, SS_MAX(s.scale, scale)};
  }
  return s;
}

static void reflect_cell(const sample_points *p, const ss_cells *cells, int64_t *vertices,
                         double *x) {
  const int64_t d = p->dimension;
  int64_t old_vertices[SS_MOST_CORNERS];
  double old_x[3 * SS_MOST_GEOMETRY_NODES];
  memcpy(old_vertices, vertices, sizeof *vertices * cells->corners);
  memcpy(old_x, x, sizeof *x * cells->nodes * d);
  for (int32_t corner = 0; corner < cells->corners; corner++)
    vertices[corner] = old_vertices[p->mirror_corner[corner]];
  for (int32_t node = 0; node < cells->nodes; node++)
    memcpy(x + node * d, old_x + p->mirror[node] * d, sizeof *x * d);
}

/* A Jacobian that only touches zero, as at a straight angle, is let through. */
static starsolve_status check_jacobian(jacobian_range s, const ss_cells *cells, int64_t cell) {
  const char *name = ss_shape_name(cells->shape);
  if (!isfinite(s.scale) || !isfinite(s.integral))
    return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "the size of %s %" PRId64 " overflows", name,
                    cells->tags[cell]);
  if (SS_MIN(s.most, -s.least) > 1e-9 * s.scale)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%s %" PRId64 " is tangled: its Jacobian changes sign, from %.3g to %.3g", name,
                    cells->tags[cell], s.least, s.most);
  if (fabs(s.integral) <= 1e-14 * s.scale)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s %" PRId64 " is flat: it has no %s", name,
                    cells->tags[cell], ss_shape_dimension(cells->shape) == 2 ? "area" : "volume");
  return STARSOLVE_SUCCESS;
}

/* Of a run of cells. Runs have one length, so the measure does not depend on the cores. */
typedef struct {
  long double measure;
  double low[3], high[3];
} extent;

static const extent no_extent = {
    0, {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

typedef struct {
  const sample_points *points;
  const ss_cells *cells;
  extent *runs;
} orientation;

static void widen(extent *box, int32_t dimension, const double *low, const double *high) {
  for (int32_t axis = 0; axis < dimension; axis++) {
    box->low[axis] = SS_MIN(box->low[axis], low[axis]);
    box->high[axis] = SS_MAX(box->high[axis], high[axis]);
  }
}

static starsolve_status orient_runs(const void *argument, ss_range runs) {
  const orientation *work = argument;
  const ss_cells *cells = work->cells;
  const int32_t d = work->points->dimension;
  for (int64_t run = runs.begin; run < runs.end; run++) {
    extent box = no_extent;
    for (int64_t cell = run * RUN_CELLS; cell < SS_MIN((run + 1) * RUN_CELLS, cells->count);
         cell++) {
      double *x = cells->coordinates + cell * cells->nodes * d;
      const jacobian_range s = sample_jacobian(work->points, x);
      SS_CHECK(check_jacobian(s, cells, cell));
      if (s.integral < 0)
        reflect_cell(work->points, cells, cells->vertices + cell * cells->corners, x);
      box.measure += fabs(s.integral);
      for (int32_t node = 0; node < cells->nodes; node++, x += d)
        widen(&box, d, x, x);
    }
    work->runs[run] = box;
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status orient_list(const starsolve_mesh *mesh, const ss_cells *cells,
                                    extent *whole) {
  const int32_t runs = (int32_t)((cells->count + RUN_CELLS - 1) / RUN_CELLS);
  starsolve_status status = STARSOLVE_SUCCESS;
  sample_points *points = NULL;
  extent *extents = NULL;
  SS_TRY(SS_NEW(points, 1));
  SS_TRY(SS_NEW(extents, runs));
  prepare(cells->shape, mesh->degree, points);
  SS_TRY(ss_for_items(mesh->context, runs, (int64_t)RUN_CELLS * 4 * points->points * points->nodes,
                      orient_runs, &(orientation){points, cells, extents}));
  for (int32_t run = 0; run < runs; run++) {
    whole->measure += extents[run].measure;
    widen(whole, mesh->dimension, extents[run].low, extents[run].high);
  }
done:
  ss_free(points);
  ss_free(extents);
  return status;
}

starsolve_status ss_mesh_orient(starsolve_mesh *mesh) {
  extent whole = no_extent;
  for (int32_t list = 0; list < mesh->lists; list++)
    SS_CHECK(orient_list(mesh, &mesh->cells[list], &whole));
  mesh->measure = (double)whole.measure;
  memcpy(mesh->low, whole.low, sizeof *whole.low * mesh->dimension);
  memcpy(mesh->high, whole.high, sizeof *whole.high * mesh->dimension);
  return STARSOLVE_SUCCESS;
}
