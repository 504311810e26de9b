/* Checks a mesh by integrals, which it computes with the bases of starsolve/basis.h. */
#ifndef TESTS_MESH_AUDIT_H
#define TESTS_MESH_AUDIT_H

#include "tests/mesh/sample.h"

#define HOLDS(condition) holds(condition, #condition, __LINE__)

static bool holds(bool condition, const char *text, int line) {
  if (!condition)
    tap_note("rank %d, line %d: not %s", rank, line, text);
  return condition;
}

static bool is_near(double found, double wanted) {
  return fabs(found - wanted) <= 1e-11 * SS_MAX(fabs(wanted), 1);
}

static double stat_of(const starsolve_mesh *mesh, const char *name) {
  double value = 0;
  MUST(starsolve_mesh_get_stat(mesh, name, &value));
  return value;
}

typedef struct {
  int64_t nodes, points;
  double values[27 * 27], slopes[3 * 27 * 27], weights[27];
} tables;

static const tables *tables_of(const starsolve_mesh *mesh, starsolve_cell shape) {
  static tables all[STARSOLVE_CELL_TETRAHEDRON + 1][2];
  tables *t = &all[shape][mesh->degree - 1];
  starsolve_basis *basis = NULL;
  if (t->nodes)
    return t;
  MUST(starsolve_basis_create_lagrange(mesh->context, shape, mesh->degree, STARSOLVE_GAUSS,
                                       mesh->degree + 1, &basis));
  MUST(starsolve_basis_get_shape(basis, NULL, &t->nodes, &t->points));
  MUST(starsolve_basis_get_tables(basis, t->values, t->slopes, t->weights));
  starsolve_basis_destroy(basis);
  return t;
}

/* Over cells: their measure, and how many points have a Jacobian that is not positive. Over sides:
 * x . n / d, whose integral round a domain is its measure, and the normal's first component. */
enum { MEASURE, NOT_POSITIVE, NORMAL_X, INTEGRALS };

static void integrate_part(const starsolve_mesh *mesh, ss_group_member member, double *sums) {
  const starsolve_cell cell = mesh->cells[member.list].shape,
                       shape = ss_part_shape(cell, member.part);
  const tables *t = tables_of(mesh, shape);
  const double *x = ss_member_coordinates(mesh, member);
  const int64_t d = mesh->dimension, own = ss_shape_dimension(shape);
  int32_t nodes[27];
  ss_part_nodes(cell, member.part, mesh->degree, nodes);
  for (int64_t q = 0; q < t->points; q++) {
    double position[3] = {0}, u[3][3] = {{0}, {0, 0, own < 2}, {0, 0, own < 3}}, det = 0, flux = 0;
    for (int64_t n = 0; n < t->nodes; n++)
      for (int axis = 0; axis < d; axis++) {
        position[axis] += t->values[q * t->nodes + n] * x[nodes[n] * d + axis];
        for (int k = 0; k < own; k++)
          u[k][axis] += t->slopes[(k * t->points + q) * t->nodes + n] * x[nodes[n] * d + axis];
      }
    for (int k = 0; k < 3; k++) {
      const double normal =
          u[0][(k + 1) % 3] * u[1][(k + 2) % 3] - u[0][(k + 2) % 3] * u[1][(k + 1) % 3];
      det += normal * u[2][k];
      flux += normal * position[k] / (double)d;
      sums[NORMAL_X] += k ? 0 : t->weights[q] * normal;
    }
    sums[MEASURE] += t->weights[q] * (own == d ? det : flux);
    sums[NOT_POSITIVE] += det <= 0;
  }
}

/* `group` is NULL for all cells. */
static double integrate(const starsolve_mesh *mesh, const ss_group *group, int which) {
  double sums[INTEGRALS] = {0};
  for (int32_t k = 0; k < (group ? group->count : ss_mesh_own_cells(mesh)); k++)
    integrate_part(mesh, group ? group->members[k] : ss_mesh_cell(mesh, k), sums);
  ranks_sum(sums, INTEGRALS);
  return sums[which];
}

/* Whether a vertex's number means one place on all ranks, and whether their count is right. */
static bool vertices_agree(const starsolve_mesh *mesh) {
  double(*sums)[4] = calloc((size_t)mesh->vertex_bound, sizeof *sums);
  bool agree = true;
  int64_t used = 0;
  for (int pass = 0; pass < 2; pass++) {
    for (int32_t k = 0; k < ss_mesh_own_cells(mesh); k++) {
      const ss_group_member cell = ss_mesh_cell(mesh, k);
      for (int corner = 0; corner < mesh->cells[cell.list].corners; corner++) {
        double *sum = sums[ss_member_vertices(mesh, cell)[corner]];
        int32_t node = 0;
        ss_part_nodes(mesh->cells[cell.list].shape, (uint8_t)(1 << corner), mesh->degree, &node);
        const double *x = ss_member_coordinates(mesh, cell) + (int64_t)node * mesh->dimension;
        sum[3] += !pass;
        for (int axis = 0; axis < mesh->dimension; axis++)
          if (pass)
            agree &= is_near(x[axis], sum[axis] / sum[3]);
          else
            sum[axis] += x[axis];
      }
    }
    if (!pass)
      ranks_sum(sums[0], 4 * (int)mesh->vertex_bound);
  }
  for (int64_t vertex = 0; vertex < mesh->vertex_bound; vertex++)
    used += sums[vertex][3] > 0;
  free(sums);
  return agree && used == mesh->vertices;
}

static bool is_sound(const starsolve_mesh *mesh, double measure) {
  bool sound = HOLDS(is_near(stat_of(mesh, "measure"), measure));
  sound &= HOLDS(is_near(integrate(mesh, NULL, MEASURE), measure));
  sound &= HOLDS(integrate(mesh, NULL, NOT_POSITIVE) == 0);
  sound &= HOLDS(is_near(integrate(mesh, &mesh->boundary, MEASURE), measure));
  sound &= HOLDS(vertices_agree(mesh));
  return sound;
}

static const ss_group *group_of(const starsolve_mesh *mesh, const char *key) {
  const ss_group *found[4];
  int32_t count = 0;
  MUST(ss_mesh_find_groups(mesh, key, 0, 3, found, &count));
  return found[0];
}

/* Whether all of a group's nodes are where the sample's map takes the x axis, or its origin. */
static bool lies_on_axis(const starsolve_mesh *mesh, const sample *s, const ss_group *group) {
  const int64_t d = mesh->dimension;
  bool on = true;
  for (const ss_group_member *m = group->members; m < group->members + group->count; m++) {
    int32_t nodes[3];
    for (int k = ss_part_nodes(mesh->cells[m->list].shape, m->part, mesh->degree, nodes);
         k-- > 0;) {
      const double *x = ss_member_coordinates(mesh, *m) + nodes[k] * d;
      on &= is_near(x[d - 1], s->curved * x[0] * x[0] / 4) && (d == 2 || x[1] == 0) &&
            (group->dimension || x[0] == 0);
    }
  }
  return on;
}

static bool is_sample(const starsolve_mesh *mesh, const sample *s, int refined) {
  const int d = s->of.dimension, n = s->of.side << refined;
  const double width = 1.0 / s->of.side, bend = measure_of(s) - 1;
  bool same = is_sound(mesh, measure_of(s));
  same &= HOLDS(stat_of(mesh, "dimension") == d && stat_of(mesh, "degree") == 1 + s->curved);
  same &= HOLDS(stat_of(mesh, "cells") == s->cells << d * refined);
  same &= HOLDS(stat_of(mesh, "vertices") == pow(n + 1, d));
  same &= HOLDS(stat_of(mesh, "boundary_sides") == (2 * d * s->left_sides << (d - 1) * refined));
  same &= HOLDS(stat_of(mesh, "min.x") == 0 && stat_of(mesh, "max.y") == 1 + s->curved / 4.0);
  same &= HOLDS(stat_of(mesh, "groups") == NEAR);
  same &= HOLDS(group_of(mesh, "origin")->total == 1 && group_of(mesh, "x axis")->total == n);
  same &= HOLDS(lies_on_axis(mesh, s, group_of(mesh, "1")) &&
                lies_on_axis(mesh, s, group_of(mesh, "2")));
  same &= HOLDS(is_near(integrate(mesh, group_of(mesh, "left"), NORMAL_X), -1));
  same &= HOLDS(group_of(mesh, group_names[ALL])->total == s->cells << d * refined);
  same &= HOLDS(
      is_near(integrate(mesh, group_of(mesh, "near"), MEASURE), width + bend * width * width));
  return same;
}

#endif
