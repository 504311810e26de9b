#include "src/precond/chebyshev.h"

#include "codelets/precond/precond.h"
#include "src/base/memory.h"
#include "src/precond/kinds.h"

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

static starsolve_status submit_by_roots(const ss_chebyshev *iteration, ss_queue queue,
                                        const ss_column *b, const ss_column *x, bool from_zero) {
  const double centre = (iteration->far + iteration->near) / 2;
  const double radius = (iteration->far - iteration->near) / 2;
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

/* Each iterate replaces the one before last, and the last goes to x wherever the others were. */
starsolve_status ss_chebyshev_submit(const ss_chebyshev *iteration, ss_queue queue,
                                     const ss_column *b, const ss_column *x, bool from_zero) {
  if (iteration->by_roots && iteration->degree <= MOST_ROOTS)
    return submit_by_roots(iteration, queue, b, x, from_zero);
  const double centre = (iteration->far + iteration->near) / 2;
  const double radius = (iteration->far - iteration->near) / 2;
  double ratio = radius / centre; /* T(k) / T(k+1), at centre / radius */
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
    const double next_ratio = 1 / (2 * centre / radius - ratio);
    step.momentum = next_ratio * ratio;
    step.weight = 2 * next_ratio / radius;
    step.previous = step.current;
    step.current = step.next;
    ratio = next_ratio;
  }
  return STARSOLVE_SUCCESS;
}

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
static double near_fraction(int32_t degree, bool definite) {
  const double fraction = fmin(1.0 / (degree * degree), 0.5);
  return definite ? fraction : fmax(fraction, 0.1);
}

starsolve_status ss_chebyshev_open(const ss_precond_request *request, double *largest_eigenvalue,
                                   ss_map **map) {
  const starsolve_matrix *matrix = request->matrix;
  polynomial *made = NULL;
  const starsolve_status status = SS_NEW_ZEROED(made, 1);
  if (!status) {
    made->map = (ss_map){.apply = apply, .close = close_polynomial, .varies = request->map->varies};
    *map = &made->map;
  }
  SS_CHECK(ss_ranks_agree(matrix->context, status));
  const ss_column *scale = matrix->kind->diagonal ? &made->scale : NULL;
  if (scale)
    SS_CHECK(ss_jacobi_scale(request, &made->scale));
  double dominant = 0;
  SS_CHECK(ss_spectrum_estimate(request, scale, &dominant));
  /* Below a positive interval the preconditioner is positive too, whatever the signs in A. */
  *largest_eigenvalue = request->definite ? fabs(dominant) : dominant;
  const double far = dominant == 0 ? 1 : SS_SPECTRUM_MARGIN * *largest_eigenvalue;
  const int32_t degree = request->options->chebyshev_degree;
  ss_pool *pool = matrix->context->pool;
  made->iteration =
      (ss_chebyshev){.matrix = request->map,
                     .scale = scale,
                     .near = far * near_fraction(degree, request->definite),
                     .far = far,
                     .degree = degree,
                     .product = ss_column_create(pool, matrix->scalar, &request->map->rows),
                     .other = ss_column_create(pool, matrix->scalar, &request->map->rows)};
  return STARSOLVE_SUCCESS;
}
