/* Chebyshev's iteration for A x = b on S A, where S is diagonal. It is a preconditioner if its
 * interval covers most of the spectrum, and a smoother if it covers the upper end. */
#ifndef SS_PRECOND_CHEBYSHEV_H
#define SS_PRECOND_CHEBYSHEV_H

#include "src/precond/precond.h"

typedef struct ss_chebyshev {
  ss_map *matrix;
  const ss_column *scale; /* S, or NULL for the identity */
  double lower, upper;    /* the interval: of one sign, and |lower| < |upper| */
  int32_t degree;
  ss_column product, other; /* workspace, cut like the matrix */
  /* A step for each of the polynomial's roots. That passes over one vector fewer and leaves `other`
   * alone, but magnifies rounding errors by about the square of the degree. */
  bool by_roots;
} ss_chebyshev;

/* An iteration on the request's map. The caller destroys its two columns. */
ss_chebyshev ss_chebyshev_create(const ss_precond_request *request, const ss_column *scale,
                                 double lower, double upper, int32_t degree);

/* Multiplies the error of x by T((upper + lower - 2 S A) / (upper - lower)), scaled to be 1 at 0,
 * where T is Chebyshev's polynomial of that degree. `from_zero` takes x for zero, and spares a
 * product. Collective, and fit to be recorded. */
starsolve_status ss_chebyshev_submit(const ss_chebyshev *iteration, ss_queue queue,
                                     const ss_column *b, const ss_column *x, bool from_zero);

#endif
