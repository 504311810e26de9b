/* What is built on the kernels: restrictions, users' functions, sums, transfers and solves. */
#include "tests/operator/box.h"

static const box plate = {STARSOLVE_CELL_QUADRILATERAL, {5, 4, 1}, 0.06, false};
static space scalars, nodes;
static starsolve_field geometry;
static const char *how; /* the options of the operators being tested */

/* a + b x + c y at the nodes of a space of one component, through the coordinates' own. */
static starsolve_vector *plane(const space *s, double a, double b, double c) {
  space fine = make_space(&plate, like(s, s->degree, 2));
  const starsolve_field to = field_of("", &fine, NULL);
  starsolve_matrix *transfer = NULL;
  MUST(starsolve_operator_create_transfer(&geometry, &to, STARSOLVE_F64, "kernel=interpreted",
                                          &transfer, NULL));
  starsolve_vector *positions = applied(transfer, geometry.vector);
  int64_t rows = 0;
  double *x = read_vector(positions, &rows);
  for (int64_t i = 0; i < s->rows; i++)
    x[i] = a + b * x[2 * i] + c * x[2 * i + 1];
  starsolve_vector *vector = make_vector(STARSOLVE_F64, s->rows, x);
  free(x), free_space(&fine), DESTROY(positions);
  starsolve_matrix_destroy(transfer);
  return vector;
}

static void check_restrictions(void) {
  const int64_t cells = own_cells(&plate), count = cells * nodes.nodes;
  const int64_t *numbers = nodes.numbers + first_cell(&plate, rank) * nodes.nodes;
  int8_t *signs = zeros(count, 1);
  double *all = zeros(2 * nodes.size, sizeof *all), *uses = zeros(2 * nodes.size, sizeof *uses);
  double *expected = zeros(2 * count, sizeof *expected);
  for (int64_t k = 0; k < 2 * count; k++) {
    const int64_t node = k / 8 * 4 + k % 4, row = 2 * numbers[node] + k / 4 % 2;
    signs[node] = (int8_t)(node % 3 ? 1 : -1);
    expected[k] = numbers[node] % 7 ? (double)(signs[node] * (row + 1)) : 0;
    uses[row]++;
  }
  ranks_sum(uses, 2 * (int)nodes.size);
  for (int64_t row = 0; row < 2 * nodes.size; row++)
    all[row] = (double)row + 1;
  starsolve_restriction *constrained = constrain(&nodes, nodes.restriction, 7, false), *r = NULL;
  MUST(starsolve_restriction_create_oriented(constrained, signs, &r));
  starsolve_restriction_destroy(constrained);
  starsolve_vector *x = make_vector(STARSOLVE_F64, nodes.rows, all + nodes.first);
  starsolve_vector *y = make_vector(STARSOLVE_F64, 2 * count, NULL);
  starsolve_vector *wanted = make_vector(STARSOLVE_F64, 2 * count, expected);
  MUST(starsolve_restriction_apply(r, x, y));
  all_ok(distance(y, 1, wanted) == 0, "a restriction with signs and constraints");
  MUST(starsolve_restriction_apply_transpose(r, y, x));
  for (int64_t row = 0; row < 2 * nodes.size; row++)
    all[row] *= row / 2 % 7 ? uses[row] : 0;
  starsolve_vector *sums = make_vector(STARSOLVE_F64, nodes.rows, all + nodes.first);
  starsolve_vector *counts = make_vector(STARSOLVE_F64, nodes.rows, uses + nodes.first);
  all_ok(distance(x, 1, sums) == 0, "its transpose");
  MUST(starsolve_restriction_get_multiplicity(r, x));
  all_ok(distance(x, 1, counts) == 0, "its multiplicity");
  starsolve_restriction_destroy(r);
  DESTROY(x, y, wanted, sums, counts);
  free(signs), free(all), free(uses), free(expected);
}

/* The residual of -div((1 + p0 u^2) grad u) + p1 x, which also keeps u^2 and x at the points. */
POINT_FUNCTION(residual, const starsolve_real k = 1 + p[0] * pow(in[0][0], 2), *G = in[2];
               out[0][0] = k * (G[0] * in[1][0] + G[1] * in[1][1]);
               out[0][1] = k * (G[1] * in[1][0] + G[2] * in[1][1]);
               out[1][0] = p[1] * in[3][0] * in[4][0]; out[2][0] = in[0][0] * in[0][0];
               out[2][1] = in[4][0];);

static void check_nonlinear(void) {
  const starsolve_argument inputs[] = {{"u", STARSOLVE_VALUE, 1},
                                       {"u", STARSOLVE_GRADIENT, 2},
                                       {NULL, STARSOLVE_METRIC, 3},
                                       {NULL, STARSOLVE_MEASURE, 1},
                                       {NULL, STARSOLVE_POSITION, 2}};
  const starsolve_argument outputs[] = {
      {"u", STARSOLVE_GRADIENT, 2}, {"u", STARSOLVE_VALUE, 1}, {"kept", STARSOLVE_VALUE, 2}};
  const int64_t cells = own_cells(&plate);
  starsolve_function *function = NULL;
  starsolve_restriction *at_points = NULL;
  starsolve_matrix *op = NULL;
  MUST(starsolve_restriction_create_strided(context, cells, 16, 2, 32, 2, 1, &at_points));
  starsolve_vector *kept = rough_vector(STARSOLVE_F64, 0, 32 * cells),
                   *u = plane(&scalars, 0, 1, 1);
  const starsolve_field fields[] = {
      field_of("u", &scalars, NULL), {"kept", at_points, NULL, kept}, geometry};
  MUST(starsolve_function_create(context, "residual", residual_source, residual, 5, inputs, 3,
                                 outputs, 0, &function));
  MUST(starsolve_operator_create(function, STARSOLVE_F64, 3, fields, how, &op));
  double error = relative(energy(u, op, u), 2);
  MUST(starsolve_operator_set_parameters(op, 2, (double[]){3, 12}));
  error = worse(error, relative(energy(u, op, u), 2 + 2 * 3 * 7. / 6 + 7));
  all_ok(error < 1e-13, "%s: a nonlinear function follows its parameters, to %.0e", how, error);

  const starsolve_field loads[] = {
      field_of("v", &nodes, NULL), {"coefficient", at_points, NULL, kept}, geometry};
  starsolve_matrix *load = make_builtin("load", STARSOLVE_F64, 3, loads, how);
  starsolve_vector *y = make_vector(STARSOLVE_F64, scalars.rows, NULL);
  /* The integral of (u^2, x) . (x, y) */
  error = relative(energy(geometry.vector, load, NULL), 3. / 4 + 1. / 4);
  MUST(starsolve_operator_apply_add(op, u, y));
  error = worse(error, relative(energy(geometry.vector, load, NULL), 2));
  all_ok(error < 1e-13, "%s: a passive output is written, added to and read, to %.0e", how, error);
  all_fail(starsolve_operator_get_diagonal(op, 1, y), STARSOLVE_ERROR_ARGUMENT, "not linear",
           "%s: a nonlinear operator has no diagonal", how);
  starsolve_function_destroy(function);
  starsolve_restriction_destroy(at_points);
  starsolve_matrix_destroy(op), starsolve_matrix_destroy(load);
  DESTROY(kept, u, y);
}

/* The edges on the side x = 1, which the last rank has. */
static space right_side(const space *s) {
  const int64_t across = plate.boxes[0] * s->degree + 1,
                count = rank == ranks - 1 ? plate.boxes[1] : 0;
  int32_t offsets[4 * 3];
  space side = {0};
  for (int64_t k = 0; k < count * (s->degree + 1); k++)
    offsets[k] = (int32_t)row_of(s, (k - k / (s->degree + 1) + 1) * across - 1, 0);
  MUST(starsolve_basis_create_lagrange(context, STARSOLVE_CELL_LINE, s->degree, STARSOLVE_GAUSS, 3,
                                       &side.basis));
  MUST(starsolve_restriction_create(context, count, s->degree + 1, s->components, 1, s->rows,
                                    offsets, 0, &side.restriction));
  return side;
}

POINT_FUNCTION(outflow, out[0][0] = in[0][0] * (in[1][0] + 2 * in[1][1]););

static double solve_error(starsolve_matrix *op, const char *options, const starsolve_vector *b,
                          const starsolve_vector *exact, double *iterations) {
  starsolve_solver *solver = NULL;
  starsolve_vector *x = make_vector(STARSOLVE_F64, scalars.rows, NULL);
  MUST(starsolve_solver_create(op, options, &solver));
  MUST(starsolve_solver_set_options(solver, "rtol=1e-12"));
  MUST(starsolve_solver_solve(solver, b, x));
  MUST(starsolve_solver_get_stat(solver, "iterations", iterations));
  const double error = distance(exact, 1, x);
  starsolve_solver_destroy(solver);
  DESTROY(x);
  return error;
}

/* -div(k grad u) = 0 with k = 2 in each cell, u = 0 at x = 0, and k du/dn + 3 u = 5 at x = 1. */
static void check_sum(void) {
  const int64_t across = plate.boxes[0] * 2 + 1;
  int64_t left[9];
  for (int64_t j = 0; j < 9; j++)
    left[j] = j * across;
  space side = right_side(&scalars), side_nodes = right_side(&nodes);
  starsolve_restriction *fixed = NULL, *by_cell = NULL;
  MUST(starsolve_restriction_create_constrained(scalars.restriction, rank ? 0 : 9, left,
                                                STARSOLVE_INDEX64, &fixed));
  MUST(starsolve_restriction_create_strided(context, own_cells(&plate), 1, 1, 0, 0, 0, &by_cell));
  starsolve_vector *k = make_vector(STARSOLVE_F64, own_cells(&plate), NULL),
                   *exact = plane(&scalars, 0, 1, 0);
  const starsolve_field inside[] = {
      {"u", fixed, scalars.basis, NULL}, {"coefficient", by_cell, NULL, k}, geometry};
  const starsolve_field edge[] = {field_of("u", &side, NULL),
                                  field_of("geometry", &side_nodes, geometry.vector),
                                  field_of("v", &side, NULL)};
  starsolve_matrix *parts[] = {make_builtin("diffusion", STARSOLVE_F64, 3, inside, how),
                               make_builtin("boundary_mass", STARSOLVE_F64, 2, edge, how)};
  starsolve_matrix *load = make_builtin("boundary_load", STARSOLVE_F64, 2, edge + 1,
                                        "kernel=interpreted"),
                   *sum = NULL, *assembled = NULL;
  MUST(starsolve_operator_create_sum(2, parts, &sum));
  MUST(starsolve_vector_fill(k, 2, 0));
  MUST(starsolve_operator_update(parts[0]));
  MUST(starsolve_operator_set_parameters(parts[1], 1, (double[]){3}));
  MUST(starsolve_operator_set_parameters(load, 1, (double[]){5}));
  starsolve_matrix_destroy(parts[0]), starsolve_matrix_destroy(parts[1]);
  starsolve_vector *b = applied(load, NULL);
  const char *const methods[] = {"", "method=cg precond=jacobi blocks=3",
                                 "method=minres precond=chebyshev", "method=gmres precond=ilu",
                                 "method=bicgstab precond=none"};
  for (int32_t m = 0; m < (ranks > 2 ? 2 : COUNT(methods)); m++) {
    double iterations = 0;
    const double error = solve_error(sum, methods[m], b, exact, &iterations);
    all_ok(error < 1e-9, "%s: a sum with a boundary term, solved with '%s' to %.0e in %g steps",
           how, methods[m], error, iterations);
  }
  MUST(starsolve_operator_assemble(sum, &assembled));
  starsolve_vector *x = rough_vector(STARSOLVE_F64, scalars.first, scalars.rows);
  starsolve_vector *y = applied(sum, x), *z = applied(assembled, x);
  all_ok(distance(y, 1, z) < 1e-13, "%s: the sum is its assembled matrix", how);

  const starsolve_argument arguments[] = {
      {NULL, STARSOLVE_MEASURE, 1}, {NULL, STARSOLVE_NORMAL, 2}, {"v", STARSOLVE_VALUE, 1}};
  starsolve_function *function = NULL;
  starsolve_matrix *flux = NULL;
  MUST(starsolve_function_create(context, "outflow", outflow_source, outflow, 2, arguments, 1,
                                 arguments + 2, 0, &function));
  MUST(starsolve_operator_create(function, STARSOLVE_F64, 2, edge + 1, how, &flux));
  all_ok(relative(energy(exact, flux, NULL), 1) < 1e-13, "%s: the normal points out", how);
  starsolve_function_destroy(function);
  starsolve_matrix_destroy(flux), starsolve_matrix_destroy(assembled);
  starsolve_matrix_destroy(sum), starsolve_matrix_destroy(load);
  starsolve_restriction_destroy(fixed), starsolve_restriction_destroy(by_cell);
  free_space(&side), free_space(&side_nodes), DESTROY(k, exact, b, x, y, z);
}

/* P' A P is the coarse operator, also with constraints, if both use one rule. */
static void check_transfer(void) {
  space coarse = make_space(&plate, like(&scalars, 1, 1));
  starsolve_restriction *fixed = constrain(&coarse, coarse.restriction, 4, false);
  const starsolve_field from[] = {{"u", fixed, coarse.basis, NULL}, geometry};
  const starsolve_field to[] = {field_of("u", &scalars, NULL), geometry};
  starsolve_matrix *up = NULL, *down = NULL;
  starsolve_matrix *fine_op = make_builtin("helmholtz", STARSOLVE_F64, 2, to, "kernel=interpreted");
  starsolve_matrix *coarse_op =
      make_builtin("helmholtz", STARSOLVE_F64, 2, from, "kernel=interpreted");
  MUST(starsolve_operator_create_transfer(from, to, STARSOLVE_F64, how, &up, &down));
  starsolve_vector *x = rough_vector(STARSOLVE_F64, coarse.first, coarse.rows),
                   *fine = applied(up, x);
  starsolve_vector *product = applied(fine_op, fine), *back = applied(down, product),
                   *direct = applied(coarse_op, x);
  int64_t rows = 0;
  double *values = read_vector(direct, &rows);
  for (int64_t i = 0; i < rows; i++)
    values[i] = (coarse.first + i) % 4 ? values[i] : 0;
  MUST(starsolve_vector_set_values(direct, 0, values));
  const double error = distance(direct, 1, back);
  all_ok(error < 1e-13, "%s: transfers give the coarse operator, to %.0e", how, error);
  starsolve_matrix_destroy(up), starsolve_matrix_destroy(down);
  starsolve_matrix_destroy(fine_op), starsolve_matrix_destroy(coarse_op);
  starsolve_restriction_destroy(fixed);
  free(values), free_space(&coarse), DESTROY(x, fine, product, back, direct);
}

static double error_of_blocks(const starsolve_matrix *op, const space *s, int64_t size) {
  starsolve_matrix *assembled = NULL;
  double nnz = 0;
  MUST(starsolve_operator_assemble(op, &assembled));
  MUST(starsolve_matrix_get_stat(assembled, "nnz.own", &nnz));
  int64_t *start = zeros(s->rows + 1, sizeof *start), *column = zeros((int64_t)nnz, sizeof *column);
  double *values = zeros((int64_t)nnz, sizeof *values),
         *blocks = zeros(s->rows * size, sizeof *blocks);
  MUST(starsolve_matrix_get_csr(assembled, STARSOLVE_INDEX64, start, column, values));
  for (int64_t i = 0; i < s->rows; i++)
    for (int64_t k = start[i]; k < start[i + 1]; k++)
      if (column[k] / size == (s->first + i) / size)
        blocks[i * size + column[k] % size] = values[k];
  starsolve_vector *expected = make_vector(STARSOLVE_F64, s->rows * size, blocks);
  starsolve_vector *found = make_vector(STARSOLVE_F64, s->rows * size, NULL);
  MUST(starsolve_operator_get_diagonal(op, size, found));
  const double error = distance(expected, 1, found);
  free(start), free(column), free(values), free(blocks), DESTROY(expected, found);
  starsolve_matrix_destroy(assembled);
  return error;
}

/* Components that lie apart put different nodes in a block. */
static void check_point_blocks(bool apart) {
  space s = like(&scalars, 3, 2);
  s.apart = apart;
  s = make_space(&plate, s);
  starsolve_restriction *fixed = constrain(&s, s.restriction, 5, true);
  const starsolve_field fields[] = {{"u", fixed, s.basis, NULL}, geometry};
  starsolve_matrix *op = make_builtin("elasticity", STARSOLVE_F64, 2, fields, "kernel=interpreted");
  const double error = error_of_blocks(op, &s, 2);
  all_ok(error < 1e-13, "the blocks on the diagonal, components %s, to %.0e",
         apart ? "apart" : "together", error);
  starsolve_matrix_destroy(op);
  starsolve_restriction_destroy(fixed);
  free_space(&s);
}

/* A x for enough cells to keep many threads busy. `change` stays 0 if the bits repeat. */
static starsolve_vector *repeat(const char *options, bool shuffled, double *change) {
  const box mesh = {STARSOLVE_CELL_QUADRILATERAL, {150, 140, 1}, 0.06, shuffled};
  space s = make_space(&mesh, like(&scalars, 1, 1)),
        corners = make_space(&mesh, like(&scalars, 1, 2));
  const starsolve_field fields[] = {
      field_of("u", &s, NULL), field_of("geometry", &corners, make_coordinates(&mesh, &corners))};
  starsolve_matrix *op = make_builtin("diffusion", STARSOLVE_F64, 2, fields, options);
  starsolve_vector *x = rough_vector(STARSOLVE_F64, s.first, s.rows), *first = applied(op, x);
  for (int32_t turn = 0; turn < 10; turn++) {
    starsolve_vector *y = applied(op, x);
    *change = worse(*change, distance(first, 1, y));
    DESTROY(y);
  }
  *change += 21000 - stat_of(op, strstr(options, "cuda") ? "cells.cuda" : "cells.cpu");
  starsolve_matrix_destroy(op);
  free_space(&s), free_space(&corners), DESTROY(x, fields[1].vector);
  return first;
}

static void check_repeatable(const char *options) {
  double change = 0;
  starsolve_vector *in_order = repeat(options, false, &change),
                   *shuffled = repeat(options, true, &change);
  all_ok(change == 0, "%s: the same bits ten times", options);
  all_ok(distance(in_order, 1, shuffled) < 1e-14, "%s: the order of the cells only rounds",
         options);
  DESTROY(in_order, shuffled);
}

int main(void) {
  ranks_begin();
  context = ranks_context(NULL);
  scalars = make_space(
      &plate, (space){.degree = 2, .components = 1, .quadrature = STARSOLVE_GAUSS, .points = 4});
  nodes = make_space(&plate, like(&scalars, 1, 2));
  geometry = field_of("geometry", &nodes, make_coordinates(&plate, &nodes));
  check_restrictions();
  check_point_blocks(false);
  check_point_blocks(true);
  const char *const hows[] = {"kernel=interpreted blocks=3", "device=cpu kernel=generated",
                              "device=cuda kernel=generated",
                              "device=cuda kernel=generated blocks=2"};
  for (int32_t k = 0; k < (has_gpu() ? 4 : ranks > 2 ? 1 : 2); k++) {
    how = hows[k];
    check_nonlinear();
    check_sum();
    check_transfer();
  }
  if (ranks == 1)
    check_repeatable("device=cpu");
  if (has_gpu())
    check_repeatable("device=cuda repeatable=yes");
  else if (rank == 0)
    tap_skip("the same on a GPU", "no GPU");
  free_space(&scalars), free_space(&nodes), DESTROY(geometry.vector);
  starsolve_context_destroy(context);
  return ranks_finish();
}
