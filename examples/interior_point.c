/* Mehrotra's primal-dual interior-point method, for the linear program
 *
 *   minimize c'x  subject to  A x = b, x >= 0,   whose dual is   A'y + z = c, z >= 0.
 *
 * Each iteration factors one KKT matrix and solves with it twice. Only its values change:
 *
 *   [ -Z/X  A' ] [dx]   [ c - A'y - z - t/x ]
 *   [   A   0  ] [dy] = [ b - A x           ],   dz = (t - z dx) / x,
 *
 * where t is the change that is wanted in the products x z.
 *
 * The program is a transportation problem. Sources and sinks lie along a road, each has or needs
 * one unit, and moving a unit costs the square of the distance. Crossing routes never pay, so
 * source i serves sink i, half a step away, and the least cost is SITES / 4. */
#include <math.h>
#include <starsolve.h>
#include <stdio.h>
#include <stdlib.h>

/* The last sink's constraint follows from the others, and is left out. */
enum { SITES = 40, N = SITES * SITES, M = 2 * SITES - 1, MOST_ITERATIONS = 50 };

/* The KKT matrix's lower triangle, as triples: N on the diagonal, and then those of A. */
static int32_t row[3 * N], column[3 * N];
static double value[3 * N];
static int64_t entries;

static double b[M], c[N], x[N], y[M], z[N];
static double residual[N + M], target[N], step[N + M], dz[N]; /* `step` is dx and then dy */

static void check(starsolve_status status) {
  if (status == STARSOLVE_SUCCESS)
    return;
  fprintf(stderr, "%s: %s\n", starsolve_status_string(status), starsolve_error_detail());
  exit(EXIT_FAILURE);
}

static void add_entry(int32_t i, int32_t j, double v) {
  row[entries] = i;
  column[entries] = j;
  value[entries++] = v;
}

static void define_program(void) {
  for (int32_t j = 0; j < N; j++)
    add_entry(j, j, -1);
  for (int32_t j = 0; j < N; j++) {
    const int32_t source = j / SITES, sink = j % SITES;
    c[j] = pow(sink + 0.5 - source, 2);
    add_entry(N + source, j, 1);
    if (SITES + sink < M)
      add_entry(N + SITES + sink, j, 1);
  }
  for (int32_t i = 0; i < M; i++)
    b[i] = 1;
}

static double dot(const double *u, const double *v) {
  double sum = 0;
  for (int32_t j = 0; j < N; j++)
    sum += u[j] * v[j];
  return sum;
}

/* Computes c - A'y - z and b - A x, and returns their largest entry. */
static double find_residuals(void) {
  double largest = 0;
  for (int32_t i = 0; i < N + M; i++)
    residual[i] = i < N ? c[i] - z[i] : b[i - N];
  for (int64_t k = N; k < entries; k++) {
    residual[column[k]] -= value[k] * y[row[k] - N];
    residual[row[k]] -= value[k] * x[column[k]];
  }
  for (int32_t i = 0; i < N + M; i++)
    largest = fmax(largest, fabs(residual[i]));
  return largest;
}

static void find_direction(starsolve_solver *solver) {
  for (int32_t i = 0; i < N + M; i++)
    step[i] = i < N ? residual[i] - target[i] / x[i] : residual[i];
  check(starsolve_solver_solve_array(solver, 1, step, step));
  for (int32_t j = 0; j < N; j++)
    dz[j] = (target[j] - z[j] * step[j]) / x[j];
}

/* The length, at most 1, that takes v + length dv this fraction of the way to the boundary. */
static double step_length(const double *v, const double *dv, double fraction) {
  double length = 1;
  for (int32_t j = 0; j < N; j++)
    if (dv[j] < 0)
      length = fmin(length, -fraction * v[j] / dv[j]);
  return length;
}

static void iterate(starsolve_matrix *kkt, starsolve_solver *solver) {
  for (int32_t j = 0; j < N; j++)
    value[j] = -z[j] / x[j];
  check(starsolve_matrix_set_values(kkt, value));
  check(starsolve_solver_factor(solver));

  /* The predictor aims at x z = 0. */
  for (int32_t j = 0; j < N; j++)
    target[j] = -x[j] * z[j];
  find_direction(solver);
  double primal = step_length(x, step, 1), dual = step_length(z, dz, 1), predicted = 0;
  for (int32_t j = 0; j < N; j++)
    predicted += (x[j] + primal * step[j]) * (z[j] + dual * dz[j]);

  /* The corrector aims at x z = sigma mu, and makes up for the predictor's second-order term. */
  const double gap = dot(x, z), mu = gap / N, sigma = pow(predicted / gap, 3);
  for (int32_t j = 0; j < N; j++)
    target[j] += sigma * mu - step[j] * dz[j];
  find_direction(solver);
  primal = step_length(x, step, 0.99);
  dual = step_length(z, dz, 0.99);
  for (int32_t j = 0; j < N; j++) {
    x[j] += primal * step[j];
    z[j] += dual * dz[j];
  }
  for (int32_t i = 0; i < M; i++)
    y[i] += dual * step[N + i];
}

int main(void) {
  const double tolerance = 1e-8;
  starsolve_context *context = NULL;
  starsolve_matrix *kkt = NULL;
  starsolve_solver *solver = NULL;
  define_program();
  check(starsolve_context_create(NULL, &context));
  check(starsolve_matrix_create_coo(context, STARSOLVE_F64, N + M, N + M, entries, row, column,
                                    value, STARSOLVE_LOWER, &kkt));
  check(starsolve_solver_create(kkt, "method=ldlt", &solver));

  /* Any positive start will do, feasible or not. */
  for (int32_t j = 0; j < N; j++) {
    x[j] = 1;
    z[j] = SITES;
  }
  int32_t iterations = 0;
  for (; find_residuals() > tolerance || dot(x, z) > tolerance * dot(c, x); iterations++) {
    if (iterations == MOST_ITERATIONS) {
      fprintf(stderr, "no optimum after %d iterations\n", MOST_ITERATIONS);
      return EXIT_FAILURE;
    }
    iterate(kkt, solver);
  }
  printf("%d iterations: cost %.6f, expected %.6f\n", iterations, dot(c, x), SITES / 4.0);

  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(kkt);
  starsolve_context_destroy(context);
  return EXIT_SUCCESS;
}
