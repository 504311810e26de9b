/* Chebyshev's iteration for S A x = S b, where S is diagonal, and the polynomial preconditioner
 * that it makes. The eigenvalues of S A that it damps lie in [centre - radius, centre + radius]. */
#include "src/precond/chebyshev.h"

#include "codelets/precond/precond.h"
#include "src/base/memory.h"
#include "src/precond/spectrum.h"

#include <math.h>

enum { MOST_ROOTS = 32 };

/* Leja's order: each is the furthest from those before it, so that no partial product is large. */
static void order_roots(int32_t degree, double *roots) {
  double distances[MOST_ROOTS];
  for (int32_t k = 0; k < degree; k++) {
    roots[k] = cos(acos(-1) * (k + 0.5) / degree);
    distances[k] = 1;
  }
  for (int32_t k = 1; k < degree; k++) {
    int32_t best = k;
    for (int32_t i = k; i < degree; i++) {
      distances[i] *= fabs(roots[i] - roots[k - 1]);
      if (distances[i] > distances[best] * (1 + 1e-9)) /* all ranks break a tie alike */
        best = i;
    }
    const double chosen = roots[best];
    roots[best] = roots[k];
    roots[k] = chosen;
    distances[best] = distances[k];
  }
}

/* Richardson steps x = x + S (b - A x) / root, one for each root of the polynomial. */
static starsolve_status submit_by_roots(const ss_chebyshev *iteration, ss_queue queue,
                                        const ss_column *b, const ss_column *x, bool from_zero) {
  const double centre = (iteration->upper + iteration->lower) / 2;
  const double radius = (iteration->upper - iteration->lower) / 2;
  double roots[MOST_ROOTS] = {0};
  order_roots(iteration->degree, roots);
  for (int32_t k = 0; k < iteration->degree; k++) {
    ss_relaxation step = {
        .weight = 1 / (centre + radius * roots[k]), .scale = iteration->scale, .b = b, .next = x};
    if (k > 0 || !from_zero) {
      step.current = x;
      step.product = &iteration->product;
      SS_CHECK(iteration->matrix->apply(iteration->matrix, queue, x, step.product, NULL));
    }
    SS_CHECK(ss_relax_submit(queue, step));
  }
  return STARSOLVE_SUCCESS;
}

/* The three-term recurrence. With rho(0) = radius / centre and rho(k) = 1 / (2 centre / radius -
 * rho(k-1)), x(1)   = x(0) + S (b - A x(0)) / centre, x(k+1) = x(k) + rho(k) rho(k-1) (x(k) -
 * x(k-1)) + (2 rho(k) / radius) S (b - A x(k)). Each iterate replaces the one before last, and the
 * last goes to x wherever the others were. */
starsolve_status ss_chebyshev_submit(const ss_chebyshev *iteration, ss_queue queue,
                                     const ss_column *b, const ss_column *x, bool from_zero) {
  if (iteration->by_roots && iteration->degree <= MOST_ROOTS)
    return submit_by_roots(iteration, queue, b, x, from_zero);
  const double centre = (iteration->upper + iteration->lower) / 2;
  const double radius = (iteration->upper - iteration->lower) / 2;
  double rho = radius / centre; /* T(k) / T(k+1), at centre / radius */
  ss_relaxation step = {.weight = 1 / centre, .scale = iteration->scale, .b = b};
  step.current = from_zero ? NULL : x;
  for (int32_t k = 0; k < iteration->degree; k++) {
    if (step.current) {
      step.product = &iteration->product;
      SS_CHECK(
          iteration->matrix->apply(iteration->matrix, queue, step.current, step.product, NULL));
    }
    step.next = step.current == x && k + 1 < iteration->degree ? &iteration->other : x;
    SS_CHECK(ss_relax_submit(queue, step));
    const double next_rho = 1 / (2 * centre / radius - rho);
    step.momentum = next_rho * rho;
    step.weight = 2 * next_rho / radius;
    step.previous = step.current;
    step.current = step.next;
    rho = next_rho;
  }
  return STARSOLVE_SUCCESS;
}

ss_chebyshev ss_chebyshev_create(const ss_precond_request *request, const ss_column *scale,
                                 double lower, double upper, int32_t degree) {
  ss_pool *pool = ss_precond_pool(request, true);
  const starsolve_scalar scalar = request->matrix->scalar;
  return (ss_chebyshev){request->map,
                        scale,
                        lower,
                        upper,
                        degree,
                        .product = ss_column_create(pool, scalar, &request->map->rows),
                        .other = ss_column_create(pool, scalar, &request->map->rows)};
}

static const ss_option degree_option = {
    "chebyshev_degree", "INTEGER", "4", "applications of the diagonal in precond=chebyshev", 1, 100,
    .before = "fuse"};

typedef struct {
  ss_map map;
  ss_column scale;
  ss_chebyshev iteration;
} polynomial;

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  (void)dots;
  return ss_chebyshev_submit(&((const polynomial *)map)->iteration, queue, x, y, true);
}

static void close_polynomial(ss_map *map) {
  polynomial *made = (polynomial *)map;
  ss_column_destroy(&made->iteration.product);
  ss_column_destroy(&made->iteration.other);
  ss_column_destroy(&made->scale);
  ss_free(made);
}

/* Where the interval starts, as a fraction of where it ends. With 1 / degree^2 the error falls to a
 * quarter on the interval, whatever the degree, and the eigenvalues below it gain nearly all that
 * they can. Complex eigenvalues need a shorter interval, around which the polynomial stays small.
 */
static double lower_fraction(int32_t degree, bool definite) {
  const double fraction = fmin(1.0 / (degree * degree), 0.5);
  return definite ? fraction : fmax(fraction, 0.1);
}

static starsolve_status open_polynomial(const ss_precond_request *request, ss_precond_stats *stats,
                                        ss_map **map) {
  const ss_map start = {.apply = apply, .close = close_polynomial};
  SS_CHECK(ss_precond_create_map(request->matrix->context, &request->map->rows, sizeof(polynomial),
                                 start, map));
  polynomial *made = (polynomial *)*map;
  const ss_column *scale = request->matrix->kind->diagonal ? &made->scale : NULL;
  if (request->matrix->kind->diagonal)
    SS_CHECK(ss_precond_inverse_diagonal(request, &made->scale));
  double dominant = 0;
  SS_CHECK(ss_spectrum_estimate(request, scale, &dominant));
  /* Below a positive interval the preconditioner is positive too, whatever the signs in A. */
  stats->largest_eigenvalue = request->definite ? fabs(dominant) : dominant;
  const double upper = dominant == 0 ? 1 : SS_SPECTRUM_MARGIN * stats->largest_eigenvalue;
  const int32_t degree = (int32_t)ss_option_value(request->options, &degree_option);
  const double lower = upper * lower_fraction(degree, request->definite);
  made->iteration = ss_chebyshev_create(request, scale, lower, upper, degree);
  return STARSOLVE_SUCCESS;
}

static double bytes(const starsolve_matrix *matrix, const ss_options *options) {
  (void)options;
  return 3 * ss_precond_vector_bytes(matrix);
}

const ss_precond ss_chebyshev_precond = {
    .name = "chebyshev",
    .options = {&degree_option},
    .open = open_polynomial,
    .bytes = bytes,
};
