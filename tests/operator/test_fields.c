/* Less usual fields: mixed, many, on a surface, periodic; and transfers in three dimensions. */
#include "tests/operator/box.h"

#include <pthread.h>

static const box plate = {STARSOLVE_CELL_QUADRILATERAL, {5, 4, 1}, 0.06, false};
static const space quadratic = {
    .degree = 2, .components = 1, .quadrature = STARSOLVE_GAUSS, .points = 4};
static const char *how;

static starsolve_matrix *make(starsolve_function *function, int64_t count,
                              const starsolve_field *fields) {
  starsolve_matrix *op = NULL;
  MUST(starsolve_operator_create(function, STARSOLVE_F64, count, fields, how, &op));
  starsolve_function_destroy(function);
  return op;
}

static double error_of_entries(const starsolve_matrix *op, int64_t first, int64_t rows) {
  starsolve_matrix *assembled = NULL;
  MUST(starsolve_operator_assemble(op, &assembled));
  starsolve_vector *x = rough_vector(STARSOLVE_F64, first, rows);
  starsolve_vector *y = applied(op, x), *z = applied(assembled, x);
  double error = distance(y, 1, z);
  MUST(starsolve_matrix_get_diagonal(op, y));
  MUST(starsolve_matrix_get_diagonal(assembled, z));
  error = worse(error, distance(y, 1, z));
  starsolve_matrix_destroy(assembled);
  DESTROY(x, y, z);
  return error;
}

/* grad u : grad v - p div v - 2 q div u */
POINT_FUNCTION(
    flow, const starsolve_real *K = in[3], w = in[2][0];
    for (int c = 0; c < 2; c++) for (int i = 0; i < 2; i++) {
      const starsolve_real slope = in[0][c + c] * K[i] + in[0][c + c + 1] * K[2 + i];
      const starsolve_real stress = slope - (c == i ? in[1][0] : 0);
      out[0][c + c] += w * stress * K[i];
      out[0][c + c + 1] += w * stress * K[2 + i];
      out[1][0] -= c == i ? 2 * w * slope : 0;
    });

/* Each node has rows for u, u and p. Only the corners' p is used, with a basis of plain tables. */
static void check_mixed(void) {
  space all = make_space(&plate, like(&quadratic, 2, 3)),
        linear = make_space(&plate, like(&quadratic, 1, 1));
  const int64_t cells = own_cells(&plate), *numbers = all.numbers + 9 * first_cell(&plate, rank);
  int64_t velocities[20 * 9], pressures[20 * 4], rows = 0;
  double values[16 * 4], derivatives[2 * 16 * 4], weights[16];
  for (int64_t k = 0; k < 9 * cells; k++)
    velocities[k] = 3 * numbers[k];
  for (int64_t k = 0; k < 4 * cells; k++)
    pressures[k] = 3 * numbers[k / 4 * 9 + k % 2 * 2 + k % 4 / 2 * 6] + 2;
  starsolve_restriction *u = NULL, *p = NULL;
  starsolve_basis *tables = NULL;
  starsolve_function *function = NULL;
  MUST(starsolve_restriction_create(context, cells, 9, 2, 1, all.rows, velocities,
                                    STARSOLVE_INDEX64, &u));
  MUST(starsolve_restriction_create(context, cells, 4, 1, 1, all.rows, pressures, STARSOLVE_INDEX64,
                                    &p));
  MUST(starsolve_basis_get_tables(linear.basis, values, derivatives, weights));
  MUST(starsolve_basis_create_tables(context, STARSOLVE_H1, 2, 4, 16, values, derivatives, weights,
                                     &tables));
  starsolve_vector *x = make_coordinates(&plate, &all);
  const starsolve_argument arguments[] = {{"u", STARSOLVE_GRADIENT, 4},
                                          {"p", STARSOLVE_VALUE, 1},
                                          {NULL, STARSOLVE_MEASURE, 1},
                                          {NULL, STARSOLVE_INVERSE_JACOBIAN, 4}};
  const starsolve_field fields[] = {
      {"u", u, all.basis, NULL}, {"p", p, tables, NULL}, {"geometry", u, all.basis, x}};
  MUST(starsolve_function_create(context, "flow", flow_source, flow, 4, arguments, 2, arguments, 0,
                                 &function));
  starsolve_matrix *op = make(function, 3, fields);
  double *state = read_vector(x, &rows);
  for (int64_t i = 2; i < rows; i += 3)
    state[i] = 1;
  MUST(starsolve_vector_set_values(x, 0, state));
  const double error =
      worse(relative(energy(x, op, x), 2 - 2 - 4), error_of_entries(op, all.first, rows));
  all_ok(error < 1e-13, "%s: two active fields in one vector, to %.0e", how, error);
  starsolve_matrix_destroy(op), starsolve_basis_destroy(tables);
  starsolve_restriction_destroy(u), starsolve_restriction_destroy(p);
  free(state), free_space(&all), free_space(&linear), DESTROY(x);
}

POINT_FUNCTION(many, for (int k = 0; k < 16; k++) out[k][0] = in[15][0] * in[k % 15][0] * (k + 1););

/* Input k is k + 1 times a rough vector, so output k is a multiple of the last, which is y. */
static void check_many(void) {
  space s = make_space(
      &plate, (space){.degree = 1, .components = 1, .quadrature = STARSOLVE_GAUSS, .points = 2});
  char names[31][16];
  starsolve_argument arguments[32] = {[15] = {NULL, STARSOLVE_WEIGHT, 1}};
  starsolve_field fields[31];
  starsolve_function *function = NULL;
  for (int32_t k = 0; k < 31; k++) {
    snprintf(names[k], sizeof names[k], "f%d", k);
    fields[k] =
        field_of(names[k], &s, k < 30 ? rough_vector(STARSOLVE_F64, s.first, s.rows) : NULL);
    arguments[k + (k >= 15)] = (starsolve_argument){names[k], STARSOLVE_VALUE, 1};
    if (k < 15)
      MUST(starsolve_vector_scale(fields[k].vector, k + 1, 0));
  }
  MUST(starsolve_function_create(context, "many", many_source, many, 16, arguments, 16,
                                 arguments + 16, 0, &function));
  starsolve_matrix *op = make(function, 31, fields);
  starsolve_vector *y = applied(op, NULL), *ones = make_vector(STARSOLVE_F64, s.rows, NULL);
  double error = 0;
  for (int32_t k = 0; k < 15; k++)
    error = worse(error, distance(fields[15 + k].vector, (k + 1) * (k + 1) / 16., y));
  /* A node's function has an integral of 1 on each reference cell that has it. */
  MUST(starsolve_restriction_get_multiplicity(s.restriction, fields[15].vector));
  MUST(starsolve_vector_fill(ones, 1, 0));
  error = worse(error, relative(dot(ones, y), 16 * dot(fields[15].vector, fields[0].vector)));
  all_ok(error < 1e-13, "%s: 16 inputs and 16 outputs, to %.0e", how, error);
  starsolve_matrix_destroy(op);
  for (int32_t k = 0; k < 30; k++)
    DESTROY(fields[k].vector);
  free_space(&s), DESTROY(y, ones);
}

/* The square of u's gradient, by the inverse Jacobian and by the metric, and the normal. */
POINT_FUNCTION(on_surface, const starsolve_real *du = in[0], *K = in[2], *G = in[3];
               for (int i = 0; i < 3; i++) out[0][0] +=
               in[1][0] * (du[0] * K[i] + du[1] * K[3 + i]) * (du[0] * K[i] + du[1] * K[3 + i]);
               out[0][0] +=
               10 * (G[0] * du[0] * du[0] + 2 * G[1] * du[0] * du[1] + G[2] * du[1] * du[1]);
               out[0][0] += in[1][0] * (in[4][0] + 3 * in[4][1] + 10 * in[4][2]););

/* On the plane z = x + 2 y, with u = x. */
static void check_surface(void) {
  space s = make_space(&plate, like(&quadratic, 1, 1)),
        nodes = make_space(&plate, like(&quadratic, 1, 3));
  starsolve_vector *coordinates = make_coordinates(&plate, &nodes);
  int64_t rows = 0;
  double *x = read_vector(coordinates, &rows), *u = zeros(s.rows, sizeof *u);
  for (int64_t n = 0; n < s.rows; n++)
    u[n] = x[3 * n], x[3 * n + 2] = x[3 * n] + 2 * x[3 * n + 1];
  MUST(starsolve_vector_set_values(coordinates, 0, x));
  starsolve_vector *in = make_vector(STARSOLVE_F64, s.rows, u),
                   *ones = make_vector(STARSOLVE_F64, s.rows, NULL);
  const starsolve_argument arguments[] = {
      {"u", STARSOLVE_GRADIENT, 2},          {NULL, STARSOLVE_MEASURE, 1},
      {NULL, STARSOLVE_INVERSE_JACOBIAN, 6}, {NULL, STARSOLVE_METRIC, 3},
      {NULL, STARSOLVE_NORMAL, 3},           {"u", STARSOLVE_VALUE, 1}};
  starsolve_function *function = NULL;
  MUST(starsolve_function_create(context, "on_surface", on_surface_source, on_surface, 5, arguments,
                                 1, arguments + 5, 0, &function));
  starsolve_matrix *op =
      make(function, 2,
           (starsolve_field[]){field_of("u", &s, NULL), field_of("geometry", &nodes, coordinates)});
  MUST(starsolve_vector_fill(ones, 1, 0));
  const double error = relative(energy(ones, op, in), sqrt(6) * 11 * 5 / 6 + 3);
  all_ok(error < 1e-13, "%s: a surface in space, to %.0e", how, error);
  starsolve_matrix_destroy(op);
  free(x), free(u), free_space(&s), free_space(&nodes), DESTROY(coordinates, in, ones);
}

typedef struct {
  starsolve_matrix *op;
  starsolve_vector *x, *y;
} job;

static void *add_often(void *argument) {
  const job *work = argument;
  for (int32_t turn = 0; turn < 20; turn++)
    MUST(starsolve_operator_apply_add(work->op, work->x, work->y));
  return NULL;
}

/* Each rank has one cell of length 2, whose ends are one row. */
static void check_periodic(void) {
  const int32_t offsets[] = {3 * rank, 3 * rank + 1, 3 * rank + 2, 3 * rank};
  starsolve_restriction *ring = NULL, *ends = NULL;
  starsolve_basis *cubic = NULL, *linear = NULL;
  starsolve_solver *solver = NULL;
  starsolve_matrix *sum = NULL;
  char options[100];
  MUST(starsolve_restriction_create(context, 1, 4, 1, 1, 3, offsets, 0, &ring));
  MUST(starsolve_restriction_create_strided(context, 1, 2, 1, 0, 0, 0, &ends));
  MUST(
      starsolve_basis_create_lagrange(context, STARSOLVE_CELL_LINE, 3, STARSOLVE_GAUSS, 4, &cubic));
  MUST(starsolve_basis_create_lagrange(context, STARSOLVE_CELL_LINE, 1, STARSOLVE_GAUSS, 4,
                                       &linear));
  starsolve_vector *coordinates = make_vector(STARSOLVE_F32, 2, (double[]){1, 3});
  starsolve_vector *ones = make_vector(STARSOLVE_F64, 3, (double[]){1, 1, 1}),
                   *x = make_vector(STARSOLVE_F64, 3, NULL);
  const starsolve_field fields[] = {{"u", ring, cubic, NULL},
                                    {"geometry", ends, linear, coordinates}};
  snprintf(options, sizeof options, "%s repeatable=yes", how);
  starsolve_matrix *op = make_builtin("helmholtz", STARSOLVE_F64, 2, fields, options);
  double error =
      worse(relative(energy(ones, op, ones), 2 * ranks), error_of_entries(op, offsets[0], 3));
  all_ok(error < 1e-13, "%s: a cell that has a row twice, to %.0e", how, error);

  starsolve_vector *b = applied(op, ones);
  MUST(starsolve_operator_create_sum(2, (starsolve_matrix *[]){op, op}, &sum));
  MUST(starsolve_solver_create(sum, "precond=ic rtol=1e-13", &solver));
  MUST(starsolve_solver_solve(solver, b, x));
  error = distance(ones, 2, x);
  MUST(starsolve_operator_set_parameters(op, 2, (double[]){1, 50}));
  MUST(starsolve_solver_solve(solver, b, x));
  double iterations = 0;
  MUST(starsolve_solver_get_stat(solver, "iterations", &iterations));
  all_ok(worse(error, distance(ones, 100, x)) < 1e-12 && iterations == 1,
         "%s: a solver of a sum sets up again when a part has changed", how);
  if (ranks == 1) {
    job jobs[] = {{op, ones, make_vector(STARSOLVE_F64, 3, NULL)},
                  {op, x, make_vector(STARSOLVE_F64, 3, NULL)}};
    pthread_t thread;
    const bool started = pthread_create(&thread, NULL, add_often, &jobs[0]) == 0;
    add_often(&jobs[1]);
    all_ok(started && pthread_join(thread, NULL) == 0 && distance(jobs[0].y, 1000, b) < 1e-13 &&
               distance(jobs[1].y, 10, b) < 1e-11,
           "%s: two threads apply one operator", how);
    DESTROY(jobs[0].y, jobs[1].y);
  }
  starsolve_solver_destroy(solver), starsolve_matrix_destroy(sum), starsolve_matrix_destroy(op);
  starsolve_restriction_destroy(ring), starsolve_restriction_destroy(ends);
  starsolve_basis_destroy(cubic), starsolve_basis_destroy(linear);
  DESTROY(coordinates, ones, x, b);
}

/* Down undoes up, and each transpose is one. */
static void check_transfer(starsolve_cell cell, starsolve_scalar scalar, int64_t components) {
  const box mesh = {cell, {3, 2, 2}, 0, false};
  space coarse = make_space(&mesh, like(&quadratic, 2, components)),
        fine = make_space(&mesh, like(&quadratic, 3, components));
  const starsolve_field low = field_of("", &coarse, NULL), high = field_of("", &fine, NULL);
  starsolve_matrix *up = NULL, *transpose = NULL, *down = NULL;
  MUST(starsolve_operator_create_transfer(&low, &high, scalar, how, &up, &transpose));
  MUST(starsolve_operator_create_transfer(&high, &low, scalar, how, &down, NULL));
  starsolve_vector *x = rough_vector(scalar, coarse.first, coarse.rows), *y = applied(up, x),
                   *back = applied(down, y);
  const double error = worse(distance(x, 1, back), relative(energy(x, transpose, y), dot(y, y)));
  all_ok(error < (scalar == STARSOLVE_F32 ? 2e-6 : 1e-13), "%s: transfers on %s, to %.0e", how,
         is_simplex(&mesh) ? "tetrahedra" : "hexahedra", error);
  starsolve_matrix_destroy(up), starsolve_matrix_destroy(transpose), starsolve_matrix_destroy(down);
  free_space(&coarse), free_space(&fine), DESTROY(x, y, back);
}

int main(void) {
  ranks_begin();
  context = ranks_context(NULL);
  const char *const hows[] = {"kernel=interpreted blocks=2", "device=cpu kernel=generated",
                              "device=cuda kernel=generated"};
  for (int32_t k = 0; k < (has_gpu() ? 3 : ranks > 1 ? 1 : 2); k++) {
    how = hows[k];
    check_mixed();
    check_many();
    check_surface();
    check_periodic();
    check_transfer(STARSOLVE_CELL_HEXAHEDRON, STARSOLVE_F32, 3);
    if (k != 1 || getenv("STARSOLVE_TEST_SWEEP"))
      check_transfer(STARSOLVE_CELL_TETRAHEDRON, STARSOLVE_F64, 1);
  }
  if (rank == 0 && !has_gpu())
    tap_skip("the same on a GPU", "no GPU");
  starsolve_context_destroy(context);
  return ranks_finish();
}
