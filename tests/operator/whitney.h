/* A user's own tables: the edge and face elements of lowest degree on tetrahedra. */
#ifndef TESTS_OPERATOR_WHITNEY_H
#define TESTS_OPERATOR_WHITNEY_H

#include "tests/operator/agreement.h"

/* Piola's maps take a face element's value and an edge element's curl through J / det J. Inputs:
 * the value, the derivative, the weight, the measure, the Jacobian, the metric. */
POINT_FUNCTION(
    face_energy, const starsolve_real scale = in[2][0] * in[2][0] / in[3][0], *J = in[4];
    for (int i = 0; i < 9; i += 3) {
      const starsolve_real u = J[i] * in[0][0] + J[i + 1] * in[0][1] + J[i + 2] * in[0][2];
      for (int j = 0; j < 3; j++)
        out[0][j] += p[0] * scale * J[i + j] * u;
    } out[1][0] = p[1] * scale * in[1][0];);

POINT_FUNCTION(
    edge_energy, const starsolve_real scale = in[2][0] * in[2][0] / in[3][0], *J = in[4],
    *G = in[5], *u = in[0];
    out[0][0] = p[0] * (G[0] * u[0] + G[1] * u[1] + G[2] * u[2]);
    out[0][1] = p[0] * (G[1] * u[0] + G[3] * u[1] + G[4] * u[2]);
    out[0][2] = p[0] * (G[2] * u[0] + G[4] * u[1] + G[5] * u[2]); for (int i = 0; i < 9; i += 3) {
      const starsolve_real curl = J[i] * in[1][0] + J[i + 1] * in[1][1] + J[i + 2] * in[1][2];
      for (int j = 0; j < 3; j++)
        out[1][j] += p[1] * scale * J[i + j] * curl;
    });

/* The vertices of the edges and of the faces. */
static const int32_t corners[2][6][3] = {{{0, 1}, {2, 0}, {0, 3}, {1, 2}, {3, 1}, {2, 3}},
                                         {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}}};

static double cross(const double *a, const double *b, int32_t i) {
  return a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static starsolve_basis *whitney_basis(const starsolve_basis *linear, bool faces) {
  enum { POINTS = 8 };
  static const double slopes[4][3] = {{-1, -1, -1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  const int32_t nodes = faces ? 4 : 6;
  double hats[POINTS][4], weights[POINTS], values[3 * POINTS * 6] = {0},
                                                               derivatives[3 * POINTS * 6] = {0};
  MUST(starsolve_basis_get_tables(linear, (double *)hats, NULL, weights));
  for (int32_t k = 0; k < 3 * POINTS * nodes; k++) {
    const int32_t i = k / nodes / POINTS, q = k / nodes % POINTS, *v = corners[faces][k % nodes];
    for (int32_t turn = 0; faces && turn < 3; turn++)
      values[k] +=
          2 * hats[q][v[turn]] * cross(slopes[v[(turn + 1) % 3]], slopes[v[(turn + 2) % 3]], i);
    if (faces) {
      derivatives[k % (POINTS * nodes)] +=
          6 * slopes[v[0]][i] * cross(slopes[v[1]], slopes[v[2]], i);
    } else {
      values[k] = hats[q][v[0]] * slopes[v[1]][i] - hats[q][v[1]] * slopes[v[0]][i];
      derivatives[k] = 2 * cross(slopes[v[0]], slopes[v[1]], i);
    }
  }
  starsolve_basis *basis = NULL;
  MUST(starsolve_basis_create_tables(context, faces ? STARSOLVE_HDIV : STARSOLVE_HCURL, 3, nodes,
                                     POINTS, values, derivatives, weights, &basis));
  return basis;
}

/* An edge's or a face's number and sign, and the field's integral over it. The field is
 * (1, 2, 3) + x for faces, and (1 - y, 2 + x, 3) for edges. */
static double locate(const box *mesh, int64_t cell, bool faces, int32_t node, int64_t *number,
                     int8_t *sign) {
  const int32_t count = 2 + faces;
  double x[3][3] = {{0}}, middle[3] = {0}, field[3] = {1, 2, 3}, integral = 0;
  int64_t vertices[3];
  for (int32_t k = 0; k < count; k++) {
    const int32_t v = corners[faces][node][k];
    to_boxes(mesh, cell, (double[]){v == 1, v == 2, v == 3}, x[k]);
    vertices[k] = lattice_number(mesh, 1, x[k]);
    for (int32_t i = 0; i < 3; i++)
      middle[i] += x[k][i] / count;
    to_space(mesh, x[k]);
    for (int32_t i = 0; i < 3; i++)
      field[i] += (faces ? x[k][i] : i == 0 ? -x[k][1] : i == 1 ? x[k][0] : 0) / count;
  }
  *number = lattice_number(mesh, count, middle);
  *sign = 1;
  for (int32_t k = 1; k < count; k++) {
    for (int32_t j = 0; j < k; j++)
      *sign = (int8_t)(vertices[j] > vertices[k] ? -*sign : *sign);
    for (int32_t i = 0; i < 3; i++)
      x[k][i] -= x[0][i];
  }
  for (int32_t i = 0; i < 3; i++)
    integral += field[i] * (faces ? cross(x[1], x[2], i) / 2 : x[1][i]);
  return *sign * integral;
}

static void check_whitney(bool faces, starsolve_scalar scalar, const char *options) {
  const box mesh = {STARSOLVE_CELL_TETRAHEDRON, {3, 2, 2}, 0.06, false};
  space vertices = make_space(
      &mesh, (space){.degree = 1, .components = 3, .quadrature = STARSOLVE_GAUSS, .points = 2});
  space s = {.components = 1, .nodes = faces ? 4 : 6, .size = lattice_size(&mesh, 2 + faces)};
  const int64_t count = cells_of(&mesh) * s.nodes;
  int8_t *signs = zeros(count, 1);
  double *values = zeros(s.size, sizeof *values);
  s.numbers = zeros(count, sizeof *s.numbers);
  for (int64_t k = 0; k < count; k++) {
    const double value =
        locate(&mesh, k / s.nodes, faces, (int32_t)(k % s.nodes), &s.numbers[k], &signs[k]);
    values[s.numbers[k]] = value;
  }
  s.basis = whitney_basis(vertices.basis, faces);
  restrict_space(&mesh, &s);
  starsolve_restriction *oriented = NULL;
  MUST(starsolve_restriction_create_oriented(s.restriction,
                                             signs + first_cell(&mesh, rank) * s.nodes, &oriented));
  starsolve_restriction *constrained = constrain(&s, oriented, 5, false);
  starsolve_vector *coordinates = make_coordinates(&mesh, &vertices);
  starsolve_vector *smooth = make_vector(scalar, s.rows, values + s.first);

  const starsolve_argument arguments[] = {
      {"u", STARSOLVE_VALUE, 3},
      {"u", faces ? STARSOLVE_DIVERGENCE : STARSOLVE_CURL, faces ? 1 : 3},
      {NULL, STARSOLVE_WEIGHT, 1},
      {NULL, STARSOLVE_MEASURE, 1},
      {NULL, STARSOLVE_JACOBIAN, 9},
      {NULL, STARSOLVE_METRIC, 6}};
  problem p = {
      .scalar = scalar,
      .field_count = 2,
      .fields = {{"u", oriented, s.basis, NULL}, field_of("geometry", &vertices, coordinates)},
      .constrained = constrained,
      .options = options,
      .smooth = smooth,
      .exact = parameters[0] * (faces ? 21 : 47. / 3) + parameters[1] * (faces ? 9 : 4),
      .scale = 1,
      .assembles = true};
  snprintf(p.name, sizeof p.name, "%s tables, %s %s", faces ? "H(div)" : "H(curl)",
           ss_scalar_name(scalar), options);
  MUST(starsolve_function_create(context, faces ? "face_energy" : "edge_energy",
                                 faces ? face_energy_source : edge_energy_source,
                                 faces ? face_energy : edge_energy, 6 - faces, arguments, 2,
                                 arguments, STARSOLVE_FUNCTION_SYMMETRIC, &p.function));
  check_agreement(&p, 2);
  starsolve_function_destroy(p.function);
  starsolve_vector_destroy(smooth);
  starsolve_vector_destroy(coordinates);
  starsolve_restriction_destroy(oriented);
  starsolve_restriction_destroy(constrained);
  free_space(&s), free_space(&vertices);
  free(signs), free(values);
}

#endif
