/* Stories of operators, meshes, spaces and problems. */
#ifndef TESTS_FAULTS_ELEMENTS_H
#define TESTS_FAULTS_ELEMENTS_H

#include "tests/faults/data.h"

/* Each rank has a line from 0 to 2, in two cells of degree 1. */
static void make_line(stage *s) {
  const int32_t first = 3 * rank, offsets[] = {first, first + 1, first + 1, first + 2};
  CALL(starsolve_basis_create_lagrange(s->context, STARSOLVE_CELL_LINE, 1, STARSOLVE_GAUSS, 3,
                                       &s->basis[0]));
  CALL(starsolve_restriction_create(s->context, 2, 2, 1, 1, 3, offsets, 0, &s->restriction[0]));
  CALL(starsolve_vector_create_from(s->context, STARSOLVE_F64, 3, 1, 0, counting, &s->v[0]));
  CALL(starsolve_vector_create(s->context, STARSOLVE_F64, 3, 1, &s->v[1]));
}

static void play_parts(stage *s) {
  starsolve_restriction **r = s->restriction;
  double values[6] = {0}, derivatives[6] = {0}, weights[3] = {0}, points[3] = {0};
  const int8_t signs[] = {1, -1, 1, 1};
  int64_t count = 0;
  make_line(s);
  CALL(starsolve_basis_get_positions(s->basis[0], NULL, points));
  CALL(starsolve_basis_get_tables(s->basis[0], values, derivatives, weights));
  CALL(starsolve_basis_create_tables(s->context, STARSOLVE_H1, 1, 2, 3, values, derivatives,
                                     weights, &s->basis[1]));
  CALL(starsolve_basis_create_lagrange(s->context, STARSOLVE_CELL_TETRAHEDRON, 2, STARSOLVE_GAUSS,
                                       2, &s->basis[2]));
  CALL(starsolve_basis_get_shape(s->basis[2], NULL, &count, NULL));
  expect(s, (double)count + points[2] * points[2], 10.6, "the nodes and a point's square");
  CALL(starsolve_restriction_create_strided(s->context, 2, 2, 1, 0, 0, 0, &r[1]));
  CALL(starsolve_restriction_create_oriented(r[0], signs, &r[2]));
  CALL(starsolve_restriction_create_constrained(r[2], 1, &(int32_t){0}, 0, &r[3]));
  CALL(starsolve_restriction_get_shape(r[1], NULL, NULL, NULL, &count));
  CALL(starsolve_vector_create(s->context, STARSOLVE_F64, count, 1, &s->v[2]));
  CALL(starsolve_restriction_apply(r[3], s->v[0], s->v[2]));
  CALL(starsolve_restriction_apply_transpose(r[0], s->v[2], s->v[1]));
  CALL(starsolve_restriction_get_multiplicity(r[3], s->v[0]));
  for (int32_t k = 0; k < 3; k++)
    note_vector(s, s->v[k]);
}

static void weigh(const double *parameters, const double *const *in, double *const *out) {
  out[0][0] = parameters[0] * in[0][0] * in[1][0];
}

/* A failed call may have added a part, so both are repeated. */
static starsolve_status apply_and_add(const stage *s) {
  const starsolve_status status = starsolve_operator_apply(s->m[2], s->v[0], s->v[1]);
  return status ? status : starsolve_operator_apply_add(s->m[4], s->v[0], s->v[1]);
}

static void play_operators(stage *s) {
  static const char source[] =
      "void weigh(const starsolve_real *parameters, const starsolve_real *const *in,\n"
      "           starsolve_real *const *out) { out[0][0] = parameters[0] * in[0][0] * in[1][0]; }";
  static const starsolve_argument in[] = {{"u", STARSOLVE_VALUE, 1}, {NULL, STARSOLVE_MEASURE, 1}};
  starsolve_matrix **m = s->m;
  starsolve_vector **v = s->v;
  double cells = 0;
  make_line(s);
  const starsolve_field fields[] = {{"u", s->restriction[0], s->basis[0], NULL},
                                    {"geometry", s->restriction[0], s->basis[0], v[0]}};
  CALL(starsolve_function_create(s->context, "weigh", source, weigh, 2, in, 1, in,
                                 STARSOLVE_FUNCTION_SYMMETRIC, &s->function[0]));
  CALL(starsolve_function_create_builtin(s->context, "diffusion", &s->function[1]));
  CALL(starsolve_operator_create(s->function[0], STARSOLVE_F64, 2, fields, s->options, &m[0]));
  CALL(starsolve_operator_create(s->function[1], STARSOLVE_F64, 2, fields, NULL, &m[1]));
  CALL(starsolve_operator_create_sum(2, m, &m[2]));
  CALL(starsolve_operator_create_transfer(fields, fields, STARSOLVE_F64, NULL, &m[3], &m[4]));
  CALL(starsolve_operator_set_parameters(m[0], 1, counting + 2));
  CALL(starsolve_operator_update(m[0]));
  CALL(starsolve_operator_get_stat(m[0], "cells", &cells));
  expect(s, cells, 2, "the number of cells");
  CALL(apply_and_add(s));
  note_vector(s, v[1]);
  CALL(starsolve_operator_get_diagonal(m[2], 1, v[1]));
  CALL(starsolve_operator_assemble(m[2], &m[5]));
  CALL(starsolve_matrix_apply(m[5], v[1], v[0]));
  note_vector(s, v[0]);
}

static void note_mesh(stage *s, const starsolve_mesh *mesh) {
  double measure = 0;
  int64_t members = 0;
  CALL(starsolve_mesh_get_stat(mesh, "measure", &measure));
  CALL(starsolve_mesh_get_group(mesh, 0, NULL, NULL, NULL, &members));
  note(s, measure + 100 * (double)members);
}

static void play_meshes(stage *s) {
  static const double points[] = {0, 0, 1, 0, 1, 1, 0, 1, 2, 0.5};
  static const int32_t start[] = {0, 4, 7}, nodes[] = {0, 1, 2, 3, 1, 4, 2}, edge[] = {0, 2};
  const int64_t first = rank == 0;
  FILE *file = first ? fopen(file_named(s, ".msh"), "w") : NULL;
  if (file) {
    fputs("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n2 1 \"plate\"\n"
          "$EndPhysicalNames\n$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n$EndNodes\n"
          "$Elements\n2\n1 2 1 1 1 2 3\n2 2 1 1 1 3 4\n$EndElements\n",
          file);
    fclose(file);
  }
  CALL(starsolve_mesh_create(s->context, 2, 5 * first, points, 2 * first, start, nodes, 0,
                             &s->mesh[0]));
  CALL(starsolve_mesh_add_group(s->mesh[0], "base", 1, first, edge, nodes, 0));
  CALL(starsolve_mesh_create_refined(s->mesh[0], 1, &s->mesh[1]));
  CALL(starsolve_mesh_read(s->context, file_named(s, ".msh"), &s->mesh[2]));
  CALL(starsolve_mesh_write(s->mesh[1], file_named(s, ".pvtu")));
  note_mesh(s, s->mesh[1]);
  note_mesh(s, s->mesh[2]);
}

static void first_coordinate(const double *x, double *values, void *user) {
  (void)user;
  values[0] = x[0];
}

static void play_space(stage *s) {
  double coordinates[3 * 125] = {0}, l2 = 0, h1 = 0;
  int64_t nodes = 0;
  starsolve_field u, geometry;
  CALL(starsolve_mesh_create_model(s->context, "kershaw:2:0.5", &s->mesh[0]));
  CALL(starsolve_space_create(s->mesh[0], 2, 1, &s->space));
  CALL(starsolve_space_get_shape(s->space, NULL, NULL, NULL, &nodes));
  CALL(starsolve_space_get_coordinates(s->space, coordinates));
  CALL(starsolve_space_get_fields(s->space, STARSOLVE_CELL_HEXAHEDRON, &u, &geometry));
  CALL(starsolve_space_interpolate(s->space, first_coordinate, NULL, &s->v[0]));
  CALL(starsolve_space_norm(s->space, s->v[0], NULL, NULL, &l2, &h1));
  CALL(starsolve_space_write(s->space, s->v[0], "u", file_named(s, ".vtu")));
  expect(s, (double)nodes + l2 * l2 + h1, 125 + 1.0 / 3 + 1, "the nodes and the norms of x");
}

static void play_poisson(stage *s) {
  double error = 0;
  CALL(starsolve_mesh_create_model(s->context, "box:2", &s->mesh[0]));
  CALL(starsolve_problem_create(s->mesh[0], STARSOLVE_POISSON, 2, &s->problem));
  CALL(starsolve_problem_set_material(s->problem, "domain", counting + 1));
  CALL(starsolve_problem_set_flux(s->problem, "right", counting + 1, NULL, NULL));
  CALL(starsolve_problem_set_dirichlet(s->problem, "left", 0, NULL, first_coordinate, NULL));
  CALL(starsolve_problem_solve(s->problem, s->options, &s->v[0]));
  CALL(starsolve_problem_get_space(s->problem, &s->space));
  CALL(starsolve_space_norm(s->space, s->v[0], first_coordinate, NULL, &error, NULL));
  expect(s, error, 0, "the solution's error");
}

static void play_elasticity(stage *s) {
  CALL(starsolve_mesh_create_model(s->context, "box:1", &s->mesh[0]));
  CALL(starsolve_problem_create(s->mesh[0], STARSOLVE_ELASTICITY, 1, &s->problem));
  CALL(starsolve_problem_set_source(s->problem, NULL, counting, NULL, NULL));
  CALL(starsolve_problem_set_pressure(s->problem, "top", 2));
  CALL(starsolve_problem_set_dirichlet(s->problem, "left", 0, counting, NULL, NULL));
  CALL(starsolve_problem_get_system(s->problem, &s->m[0], &s->v[0], &s->v[1]));
  CALL(starsolve_problem_get_solver(s->problem, &s->solver[0]));
  CALL(starsolve_problem_solve(s->problem, s->options, &s->v[2]));
  for (int32_t k = 0; k < 3; k++)
    note_vector(s, s->v[k]);
}

#endif
