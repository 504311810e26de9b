/* Singular systems: multigrid with nothing declared, and every method with a declared null space.
 */
#include "tests/krylov/problem.h"

static const char *const methods[] = {"cg", "minres", "gmres", "fgmres", "bicgstab"};

static void add_edge(test_system *a, int i, int j, double weight) {
  add_entry(a, i, i, weight);
  add_entry(a, j, j, weight);
  add_entry(a, i, j, -weight);
  add_entry(a, j, i, -weight);
}

/* Appends a Laplacian with only fluxes. Its weights are not exact in binary, and its sums are
 * rounded. */
static void add_grid(test_system *a, int nx, int ny, int nz, double weight) {
  const int first = a->n;
  for (int i = 0; i < nx * ny * nz; i++) {
    if (i % nx > 0)
      add_edge(a, first + i, first + i - 1, weight);
    if (i / nx % ny > 0)
      add_edge(a, first + i, first + i - nx, weight);
    if (i / nx / ny > 0)
      add_edge(a, first + i, first + i - nx * ny, weight);
  }
  a->n += nx * ny * nz;
}

static problem grid_problem(starsolve_context *context, starsolve_scalar scalar, const int sides[3],
                            double weight) {
  test_system a = blank_system(scalar, 12 * sides[0] * sides[1] * sides[2]);
  add_grid(&a, sides[0], sides[1], sides[2], weight);
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the problem takes the entries over. */
  return consistent_problem(context, &a, 1);
}

/* A solve of A x = A v, for a random v. Gives the iterations, or infinity if it is not right. */
static double iterations_of(problem *p, const char *options) {
  starsolve_solver *solver = solver_with(p->matrix, "max_iterations=200 %s", options);
  const starsolve_status status = solve(solver, p);
  if (status && rank == 0)
    tap_note("%s", starsolve_error_detail());
  const double residual = residual_of(p), iterations = number_of(solver, "iterations");
  starsolve_solver_destroy(solver);
  return !status && residual <= (is_single(p->all.scalar) ? 1.1e-4 : 1.1e-8) ? iterations
                                                                             : INFINITY;
}

/* Adds a constant, which is outside the range. */
static void unbalance(problem *p, double amount) {
  double complex *b = zeros((size_t)p->rows, sizeof *b);
  for (int i = 0; i < p->rows; i++)
    b[i] = widen(p->all.scalar, p->b, (size_t)i) + amount;
  free(p->b);
  p->b = narrow(p->all.scalar, b, (size_t)p->rows);
  free(b);
}

static void check_grids(starsolve_context *context) {
  static const int sides[][3] = {{2, 1, 1},   {40, 1, 1},  {2000, 1, 1}, {12, 11, 1},
                                 {23, 23, 1}, {31, 30, 1}, {64, 64, 1},  {131, 90, 1},
                                 {7, 7, 7},   {9, 9, 9},   {16, 16, 16}, {23, 21, 20}};
  const int stride = ranks > 1 ? COUNT(scalars) : 1;
  for (int s = 0; s < COUNT(scalars); s++) {
    double most = 0;
    for (int g = s % stride; g < COUNT(sides); g += stride) {
      problem p = grid_problem(context, scalars[s], sides[g], (g + s) % 3 ? 0.1 * (g + 1) : 1e7);
      most = fmax(most, iterations_of(&p, g % 4 == 3 ? "precond=amg blocks=2" : "precond=amg"));
      free_problem(&p);
    }
    all_ok(most <= (is_single(scalars[s]) ? 8 : 15),
           "%s %s: grids with only fluxes take at most %g iterations", device,
           scalar_names[scalars[s]], most);
  }
}

/* The small parts shrink to a point on the way down. One part is fixed, and the units differ. */
static void check_parts(starsolve_context *context, starsolve_scalar scalar) {
  test_system a = blank_system(scalar, 100000);
  add_grid(&a, 50, 50, 1, 0.3);
  add_entry(&a, 0, 0, 1);
  for (int part = 0; part < 40; part++)
    add_grid(&a, 2 + part % 5, 1 + part % 7, 1, 0.1 * pow(3, part % 4));
  add_grid(&a, 40, 30, 1, 7.7);
  add_grid(&a, 10, 10, 10, 0.7);
  problem p = consistent_problem(context, &a, 1);
  const double iterations =
      fmax(iterations_of(&p, "precond=amg"), iterations_of(&p, "precond=amg amg_coarsest=10"));
  all_ok(iterations <= 16, "%s %s: 42 floating parts take %g iterations", device,
         scalar_names[scalar], iterations);
  free_problem(&p);
}

enum { SIDE = 8, NODES = SIDE * SIDE * SIDE };

static int coordinate(int node, int axis) {
  return node / (axis == 0 ? 1 : axis == 1 ? SIDE : SIDE * SIDE) % SIDE;
}

static void add_spring(test_system *a, int from, int to) {
  int step[3], length = 0;
  for (int axis = 0; axis < 3; axis++) {
    step[axis] = coordinate(to, axis) - coordinate(from, axis);
    length += step[axis] * step[axis];
  }
  for (int k = 0; k < 9 && length <= 2; k++) {
    const int i = k / 3, j = k % 3;
    const double stiffness = 0.3 * step[i] * step[j] / length;
    add_entry(a, 3 * from + i, 3 * from + j, stiffness);
    add_entry(a, 3 * to + i, 3 * to + j, stiffness);
    add_entry(a, 3 * from + i, 3 * to + j, -stiffness);
    add_entry(a, 3 * to + i, 3 * from + j, -stiffness);
  }
}

/* The rank's rows of `count` whole columns. */
static starsolve_vector *vector_of(starsolve_context *context, const problem *p,
                                   const double complex *columns, int count) {
  double complex *own = zeros((size_t)p->rows * count, sizeof *own);
  for (int k = 0; k < p->rows * count; k++)
    own[k] = columns[k / p->rows * p->all.n + p->first + k % p->rows];
  void *values = narrow(p->all.scalar, own, (size_t)p->rows * count);
  starsolve_vector *vector = NULL;
  MUST(starsolve_vector_create_from(context, p->all.scalar, p->rows, count, 0, values, &vector));
  free(own), free(values);
  return vector;
}

/* The largest cosine between x and one of the columns. */
static double share_along(const problem *p, const double complex *columns, int count) {
  double largest = 0;
  for (int k = 0; k < count; k++) {
    double sums[4] = {0};
    for (int i = 0; i < p->rows; i++) {
      const double complex x = widen(p->all.scalar, p->x, (size_t)i),
                           v = columns[k * p->all.n + p->first + i];
      sums[0] += creal(conj(v) * x), sums[1] += cimag(conj(v) * x);
      sums[2] += creal(conj(v) * v), sums[3] += creal(conj(x) * x);
    }
    ranks_sum(sums, 4);
    largest = fmax(largest, hypot(sums[0], sums[1]) / sqrt(sums[2] * sums[3]));
  }
  return largest;
}

/* A lattice of springs that nothing holds. The seventh mode repeats the first. */
static void check_elasticity(starsolve_context *context, starsolve_scalar scalar) {
  const int n = 3 * NODES;
  test_system a = blank_system(scalar, 9 * 36 * NODES);
  double complex *modes = zeros(7 * (size_t)n, sizeof *modes);
  a.n = n;
  for (int node = 0; node < NODES; node++) {
    for (int other = 0; other < node; other++)
      add_spring(&a, other, node);
    for (int axis = 0; axis < 3; axis++) {
      modes[axis * n + 3 * node + axis] = 1;
      modes[(3 + axis) * n + 3 * node + axis] = coordinate(node, (axis + 1) % 3);
      modes[(3 + axis) * n + 3 * node + (axis + 1) % 3] = -coordinate(node, axis);
    }
    modes[6 * n + 3 * node] = 0.3;
  }
  problem p = consistent_problem(context, &a, 3);
  const double plain = iterations_of(&p, "precond=amg point_size=3");
  starsolve_vector *rigid = vector_of(context, &p, modes, 6),
                   *repeated = vector_of(context, &p, modes, 7);
  MUST(starsolve_matrix_set_near_null_space(p.matrix, 3, rigid));
  const double with_modes =
      fmax(iterations_of(&p, "precond=amg"), iterations_of(&p, "precond=amg amg_coarsest=6"));
  all_ok(plain <= 30 && with_modes <= 16,
         "%s %s: a free body takes %g iterations, and %g with its modes", device,
         scalar_names[scalar], plain, with_modes);
  MUST(starsolve_matrix_set_null_space(p.matrix, STARSOLVE_PLAIN, repeated));
  const double declared = iterations_of(&p, "precond=amg blocks=2");
  all_ok(share_along(&p, modes, 6) <= 10 * epsilon_of(scalar) && declared <= 16,
         "with them declared null, x has no rigid motion");
  starsolve_vector_destroy(rigid);
  starsolve_vector_destroy(repeated);
  free(modes);
  free_problem(&p);
}

static void check_inconsistent(starsolve_context *context, starsolve_scalar scalar) {
  problem p = grid_problem(context, scalar, (const int[]){31, 30, 1}, 0.1);
  unbalance(&p, 1e-2);
  bool refused = true;
  for (int m = 0; m < COUNT(methods); m++) {
    starsolve_solver *solver =
        solver_with(p.matrix, "method=%s precond=amg max_iterations=40", methods[m]);
    refused &= solve(solver, &p) != STARSOLVE_SUCCESS;
    MUST(starsolve_solver_set_options(solver, "null_space=constant"));
    memset(p.x, 0, (size_t)p.rows * size_of(scalar));
    refused &= solve(solver, &p) == STARSOLVE_ERROR_SINGULAR &&
               strstr(starsolve_error_detail(), "inconsistency=1") &&
               text_is(solver, "reason", "inconsistent");
    refused &= residual_of(&p) == 1;
    starsolve_solver_destroy(solver);
  }
  all_ok(refused, "%s %s: an inconsistent system is refused by every method", device,
         scalar_names[scalar]);
  starsolve_solver *solver =
      solver_with(p.matrix, "precond=amg null_space=constant inconsistency=1");
  MUST(solve(solver, &p));
  MUST(starsolve_matrix_scale(p.matrix, 1, 0)); /* a second set-up */
  const starsolve_status status = solve(solver, &p);
  unbalance(&p, -1e-2);
  all_ok(residual_of(&p) <= (is_single(scalar) ? 1.1e-4 : 1.1e-8) && !status,
         "unless least squares are asked for");
  memset(p.b, 0, (size_t)p.rows * size_of(scalar));
  unbalance(&p, 0.7);
  bool is_zero = !solve(solver, &p);
  for (int i = 0; i < p.rows; i++)
    is_zero &= widen(scalar, p.x, (size_t)i) == 0;
  all_ok(is_zero, "and then a b that is all null gives zero");
  starsolve_solver_destroy(solver);
  free_problem(&p);
}

/* A = U L V^H for a floating grid L and diagonal U and V. Its null vectors are 1 / conj(V) on the
 * right and 1 / conj(U) on the left. */
static problem scaled_grid(starsolve_context *context, starsolve_scalar scalar, bool hermitian,
                           double complex null[2][143]) {
  test_system a = blank_system(scalar, 12 * 143);
  add_grid(&a, 13, 11, 1, 1);
  random_state = 5;
  for (int i = 0; i < a.n; i++) {
    null[0][i] = 1 / conj(1 + random_value(scalar) / 4);
    null[1][i] = hermitian ? null[0][i] : null[0][i] * (1 + random_value(scalar) / 4);
  }
  for (int k = 0; k < a.entries; k++)
    a.value[k] *= conj(1 / null[1][a.row[k]]) * (1 / null[0][a.column[k]]);
  return consistent_problem(context, &a, 1);
}

static void declare(starsolve_context *context, const problem *p, starsolve_transposition side,
                    const double complex *column) {
  starsolve_vector *basis = vector_of(context, p, column, 1);
  MUST(starsolve_matrix_set_null_space(p->matrix, side, basis));
  starsolve_vector_destroy(basis);
}

/* x starts with a large null component. */
static void check_methods(starsolve_context *context, starsolve_scalar scalar, int s) {
  static const char *const preconds[] = {"none", "jacobi", "chebyshev", "jacobi blocks=3"};
  bool right = true;
  for (int m = 0; m < COUNT(methods); m++) {
    double complex null[2][143];
    char options[100];
    problem p = scaled_grid(context, scalar, m < 2, null);
    declare(context, &p, STARSOLVE_PLAIN, null[0]);
    if (m >= 2 && (m + s) % 2)
      declare(context, &p, STARSOLVE_ADJOINT, null[1]);
    free(p.x);
    p.x = narrow(scalar, null[0] + p.first, (size_t)p.rows);
    snprintf(options, sizeof options, "method=%s guess=given precond=%s", methods[m],
             preconds[(m + s) % 4]);
    right &= isfinite(iterations_of(&p, options));
    right &= share_along(&p, null[0], 1) <= 10 * epsilon_of(scalar);
    free_problem(&p);
  }
  all_ok(right, "%s %s: every method gives the solution of least norm", device,
         scalar_names[scalar]);
}

static void check_declarations(starsolve_context *context) {
  double complex null[2][143];
  problem p = scaled_grid(context, STARSOLVE_F64, false, null);
  starsolve_solver *solver = solver_with(p.matrix, "method=gmres");
  MUST(solve(solver, &p));
  declare(context, &p, STARSOLVE_PLAIN, null[1]);
  all_fail(solve(solver, &p), STARSOLVE_ERROR_ARGUMENT, "is not one: A shrinks",
           "%s: a wrong null space is refused", device);
  MUST(starsolve_matrix_set_null_space(p.matrix, STARSOLVE_PLAIN, NULL));
  declare(context, &p, STARSOLVE_ADJOINT, null[0]);
  all_fail(solve(solver, &p), STARSOLVE_ERROR_ARGUMENT, "the adjoint of A",
           "and so is a wrong left one");
  declare(context, &p, STARSOLVE_ADJOINT, null[1]);
  MUST(solve(solver, &p));
  MUST(starsolve_matrix_scale(p.matrix, 3, 0));
  MUST(solve(solver, &p));
  unbalance(&p, 1e-6);
  all_fail(solve(solver, &p), STARSOLVE_ERROR_SINGULAR, "inconsistent",
           "the left one tests b, also with new values");
  null[0][142] = NAN;
  starsolve_vector *basis = vector_of(context, &p, null[0], 1);
  all_fail(starsolve_matrix_set_null_space(p.matrix, STARSOLVE_PLAIN, basis),
           STARSOLVE_ERROR_NOT_FINITE, "row 142", "NaN is refused");
  all_fail(starsolve_matrix_set_null_space(p.matrix, STARSOLVE_TRANSPOSED, NULL),
           STARSOLVE_ERROR_ARGUMENT, "STARSOLVE_ADJOINT", "and so is the transpose");
  starsolve_vector_destroy(basis);
  starsolve_solver_destroy(solver);
  free_problem(&p);
}

static void cases(starsolve_context *context) {
  check_grids(context);
  for (int s = 0; s < COUNT(scalars); s++) {
    if (ranks > 1 && is_single(scalars[s]) != is_complex(scalars[s]))
      continue;
    check_parts(context, scalars[s]);
    check_elasticity(context, scalars[s]);
    check_inconsistent(context, scalars[s]);
    check_methods(context, scalars[s], s);
  }
  check_declarations(context);
}

int main(void) {
  return run_on_each_device(cases);
}
