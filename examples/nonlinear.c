/* Solves -div((1 + a u^2) grad u) = 0 on the unit square, with u = 0 on the left side and 1 on the
 * right, by Newton's method. No matrix is formed: the residual and its derivative are operators
 * with point functions of our own. Since u + a u^3 / 3 is linear in x, the answer can be checked.
 */
#include <math.h>
#include <starsolve.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 12, DEGREE = 4, CELLS = SIDE * SIDE, ACROSS = SIDE * DEGREE + 1 };
enum { ROWS = ACROSS * ACROSS, NODES = (DEGREE + 1) * (DEGREE + 1) };

/* The metric G holds the quadrature weight and the shape of the cell. */
static const char source[] =
    "static void flux(const starsolve_real *G, starsolve_real x, starsolve_real y,\n"
    "                 starsolve_real *out) {\n"
    "  out[0] = G[0] * x + G[1] * y;\n"
    "  out[1] = G[1] * x + G[2] * y;\n"
    "}\n"
    "void residual(const starsolve_real *a, const starsolve_real *const *in,\n"
    "              starsolve_real *const *out) {\n"
    "  const starsolve_real u = in[1][0], *du = in[2], k = 1 + a[0] * u * u;\n"
    "  flux(in[0], k * du[0], k * du[1], out[0]);\n"
    "}\n"
    "void derivative(const starsolve_real *a, const starsolve_real *const *in,\n"
    "                starsolve_real *const *out) {\n"
    "  const starsolve_real u = in[1][0], *du = in[2], k = 1 + a[0] * u * u;\n"
    "  const starsolve_real dk = 2 * a[0] * u * in[3][0], *dw = in[4];\n"
    "  flux(in[0], k * dw[0] + dk * du[0], k * dw[1] + dk * du[1], out[0]);\n"
    "}\n";

static const starsolve_argument inputs[] = {{NULL, STARSOLVE_METRIC, 3},
                                            {"u", STARSOLVE_VALUE, 1},
                                            {"u", STARSOLVE_GRADIENT, 2},
                                            {"w", STARSOLVE_VALUE, 1},
                                            {"w", STARSOLVE_GRADIENT, 2}};

static void check(starsolve_status status) {
  if (status) {
    fprintf(stderr, "%s\n", starsolve_error_detail());
    exit(1);
  }
}

static void make_space(starsolve_context *context, int degree, int components,
                       starsolve_restriction **restriction, starsolve_basis **basis) {
  static int32_t offsets[CELLS * NODES];
  const int across = SIDE * degree + 1, nodes = (degree + 1) * (degree + 1);
  for (int k = 0; k < CELLS * nodes; k++) {
    const int cell = k / nodes, node = k % nodes;
    const int i = cell % SIDE * degree + node % (degree + 1);
    const int j = cell / SIDE * degree + node / (degree + 1);
    offsets[k] = (j * across + i) * components;
  }
  check(starsolve_restriction_create(context, CELLS, nodes, components, 1,
                                     (int64_t)across * across * components, offsets, 0,
                                     restriction));
  check(starsolve_basis_create_lagrange(context, STARSOLVE_CELL_QUADRILATERAL, degree,
                                        STARSOLVE_GAUSS, DEGREE + 2, basis));
}

/* The derivative has all five inputs, and the residual the first three. */
static starsolve_matrix *make_operator(starsolve_context *context, const char *name,
                                       int64_t input_count, const starsolve_field fields[3],
                                       double a) {
  starsolve_function *function;
  starsolve_matrix *op;
  check(starsolve_function_create(context, name, source, NULL, input_count, inputs, 1, &inputs[4],
                                  0, &function));
  check(starsolve_operator_create(function, STARSOLVE_F64, 3, fields, NULL, &op));
  check(starsolve_operator_set_parameters(op, 1, &a));
  starsolve_function_destroy(function);
  return op;
}

int main(void) {
  static double corners[SIDE + 1][SIDE + 1][2], x[ROWS], values[ROWS], nodes[NODES][2];
  static int32_t ends[ACROSS][2];
  const double a = 3;
  starsolve_context *context;
  starsolve_restriction *vertices, *all, *inner;
  starsolve_basis *bilinear, *basis;
  starsolve_vector *coordinates, *u, *r, *step;
  starsolve_solver *solver;
  check(starsolve_context_create(NULL, &context));
  make_space(context, 1, 2, &vertices, &bilinear);
  make_space(context, DEGREE, 1, &all, &basis);
  check(starsolve_basis_get_positions(basis, (double *)nodes, NULL));
  for (int j = 0; j <= SIDE; j++)
    for (int i = 0; i <= SIDE; i++)
      corners[j][i][0] = (double)i / SIDE, corners[j][i][1] = (double)j / SIDE;
  for (int row = 0; row < ROWS; row++) {
    const int i = row % ACROSS, cell = i / DEGREE;
    x[row] = (cell + (1 + nodes[i % DEGREE][0]) / 2) / SIDE;
  }
  for (int j = 0; j < ACROSS; j++)
    ends[j][0] = j * ACROSS, ends[j][1] = (j + 1) * ACROSS - 1;
  check(
      starsolve_restriction_create_constrained(all, sizeof ends / sizeof **ends, ends, 0, &inner));
  check(starsolve_vector_create(context, STARSOLVE_F64, sizeof corners / sizeof(double), 1,
                                &coordinates));
  check(starsolve_vector_create(context, STARSOLVE_F64, ROWS, 1, &u));
  check(starsolve_vector_create(context, STARSOLVE_F64, ROWS, 1, &r));
  check(starsolve_vector_create(context, STARSOLVE_F64, ROWS, 1, &step));
  check(starsolve_vector_set_values(coordinates, 0, corners));
  check(starsolve_vector_set_values(u, 0, x)); /* a guess with the right boundary values */

  /* u is read whole, and w, the step or the test function, leaves the two sides out. */
  starsolve_field fields[] = {{"u", all, basis, NULL},
                              {"w", inner, basis, NULL},
                              {"geometry", vertices, bilinear, coordinates}};
  starsolve_matrix *residual = make_operator(context, "residual", 3, fields, a);
  fields[0].vector = u;
  starsolve_matrix *derivative = make_operator(context, "derivative", 5, fields, a);
  check(starsolve_solver_create(derivative, "method=bicgstab precond=jacobi rtol=1e-6", &solver));

  double norm = 1, error = 0;
  for (int turn = 0; turn < 20; turn++) {
    check(starsolve_operator_apply(residual, u, r));
    check(starsolve_vector_norm(r, STARSOLVE_NORM_2, &norm));
    printf("step %d: residual %.1e\n", turn, norm);
    if (norm < 1e-10)
      break;
    check(starsolve_solver_solve(solver, r, step));
    check(starsolve_vector_axpy(u, -1, 0, step));
    check(starsolve_operator_update(derivative));
  }
  check(starsolve_vector_get_values(u, 0, values));
  for (int row = 0; row < ROWS; row++)
    error = fmax(error, fabs(values[row] + a * pow(values[row], 3) / 3 - (1 + a / 3) * x[row]));
  printf("largest error %.1e\n", error);

  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(residual), starsolve_matrix_destroy(derivative);
  starsolve_vector_destroy(coordinates), starsolve_vector_destroy(u);
  starsolve_vector_destroy(r), starsolve_vector_destroy(step);
  starsolve_restriction_destroy(vertices), starsolve_restriction_destroy(all);
  starsolve_restriction_destroy(inner);
  starsolve_basis_destroy(bilinear), starsolve_basis_destroy(basis);
  starsolve_context_destroy(context);
  return !(norm < 1e-10 && error < 1e-5);
}
