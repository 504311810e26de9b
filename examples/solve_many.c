/* Factor once, solve many times: the heat equation u_t = u_xx + u_yy on the unit square, by
 * implicit Euler steps  (I + dt L) u' = u.  A new step size is a refactorization, with no new
 * analysis. u stays in a vector, so on a GPU it never leaves the device between steps. */
#include <math.h>
#include <starsolve.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 149, N = SIDE * SIDE, STEPS = 20 };

static const double pi = 3.14159265358979323846, h = 1.0 / (SIDE + 1);
static int32_t row[3 * N], column[3 * N];
static double value[3 * N], heat[N];

static void check(starsolve_status status) {
  if (status == STARSOLVE_SUCCESS)
    return;
  fprintf(stderr, "%s: %s\n", starsolve_status_string(status), starsolve_error_detail());
  exit(EXIT_FAILURE);
}

/* The lower triangle of I + dt L, as triples. Returns their number. */
static int64_t assemble(double dt) {
  int64_t entries = 0;
  for (int32_t i = 0; i < N; i++) {
    const int32_t neighbour[] = {i, i % SIDE > 0 ? i - 1 : -1, i - SIDE};
    for (int32_t k = 0; k < 3; k++) {
      if (neighbour[k] < 0)
        continue;
      row[entries] = i;
      column[entries] = neighbour[k];
      value[entries++] = k == 0 ? 1 + 4 * dt / (h * h) : -dt / (h * h);
    }
  }
  return entries;
}

int main(void) {
  const double step_sizes[] = {1e-4, 1e-3};
  starsolve_context *context = NULL;
  starsolve_matrix *a = NULL;
  starsolve_solver *solver = NULL;
  starsolve_vector *u = NULL;
  for (int32_t y = 0; y < SIDE; y++)
    for (int32_t x = 0; x < SIDE; x++)
      heat[y * SIDE + x] = sin(pi * h * (x + 1)) * sin(pi * h * (y + 1));

  check(starsolve_context_create(NULL, &context));
  check(starsolve_matrix_create_coo(context, STARSOLVE_F64, N, N, assemble(step_sizes[0]), row,
                                    column, value, STARSOLVE_LOWER, &a));
  check(starsolve_solver_create(a, NULL, &solver));
  check(starsolve_vector_create(context, STARSOLVE_F64, N, 1, &u));
  check(starsolve_vector_set_values(u, 0, heat));

  /* This start is an eigenvector of L, so each step divides it by a known number. */
  const double eigenvalue = 8 * pow(sin(pi * h / 2) / h, 2);
  double expected = 1, error = 0;
  for (int32_t phase = 0; phase < 2; phase++) {
    assemble(step_sizes[phase]);
    check(starsolve_matrix_set_values(a, value));
    check(starsolve_solver_factor(solver));
    for (int32_t step = 0; step < STEPS; step++)
      check(starsolve_solver_solve(solver, u, u));
    check(starsolve_solver_get_stat(solver, "backward_error", &error));
    check(starsolve_vector_get_values(u, 0, heat));
    expected /= pow(1 + step_sizes[phase] * eigenvalue, STEPS);
    printf("dt = %g: centre %.9f, expected %.9f, backward error %.0e\n", step_sizes[phase],
           heat[N / 2], expected, error);
  }

  starsolve_vector_destroy(u);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(a);
  starsolve_context_destroy(context);
  return EXIT_SUCCESS;
}
