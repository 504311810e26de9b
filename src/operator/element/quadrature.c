/* Gauss-Jacobi and Gauss-Lobatto-Legendre quadrature. The points are roots of Jacobi
 * polynomials, found by Newton's method with deflation. */
#include "src/operator/element/quadrature.h"

#include <math.h>

/* The Jacobi polynomial of degree n, by its three-term recurrence. */
static long double jacobi(int32_t n, long double a, long double b, long double x) {
  long double before = 1, value = n == 0 ? 1 : (a - b + (a + b + 2) * x) / 2;
  for (int32_t k = 2; k <= n; k++) {
    const long double s = 2 * k + a + b;
    const long double next = ((s - 1) * (s * (s - 2) * x + a * a - b * b) * value -
                              2 * (k + a - 1) * (k + b - 1) * s * before) /
                             (2 * k * (k + a + b) * (s - 2));
    before = value;
    value = next;
  }
  return value;
}

/* P'(n; a, b) = (n + a + b + 1) / 2 P(n - 1; a + 1, b + 1) */
static long double slope(int32_t n, long double a, long double b, long double x) {
  return (n + a + b + 1) / 2 * jacobi(n - 1, a + 1, b + 1, x);
}

/* Newton's method, with the roots found so far divided out. */
static void find_roots(int32_t n, int32_t a, int32_t b, long double *roots) {
  for (int32_t k = 0; k < n; k++) {
    long double x = -cos((2 * k + 1) * M_PI / (2 * n)), step = 1;
    if (k > 0)
      x = (x + roots[k - 1]) / 2;
    for (int32_t pass = 0; pass < 100 && fabsl(step) > 1e-14; pass++) {
      long double poles = 0;
      for (int32_t j = 0; j < k; j++)
        poles += 1 / (x - roots[j]);
      const long double value = jacobi(n, a, b, x);
      step = value / (slope(n, a, b, x) - poles * value);
      x -= step;
    }
    roots[k] = x;
  }
  for (int32_t k = 0; a == b && 2 * k < n; k++)
    roots[n - 1 - k] = 2 * k + 1 == n ? 0 : -roots[k];
}

/* The roots of P = P(count; alpha, 0), with the weights 2^(alpha + 1) / ((1 - x^2) P'(x)^2). */
ss_rule ss_rule_gauss(int32_t count, int32_t alpha) {
  ss_rule rule = {.count = count};
  long double roots[SS_MOST_POINTS_1D] = {0};
  find_roots(count, alpha, 0, roots);
  for (int32_t k = 0; k < count; k++) {
    const long double x = roots[k], derivative = slope(count, alpha, 0, x);
    rule.points[k] = (double)x;
    rule.weights[k] = (double)((2 << alpha) / ((1 - x * x) * derivative * derivative));
  }
  return rule;
}

/* -1, 1 and the roots of L', with the weights 2 / (count (count - 1) L(x)^2). L is the Legendre
 * polynomial of degree count - 1. */
ss_rule ss_rule_lobatto(int32_t count) {
  ss_rule rule = {.count = count};
  long double roots[SS_MOST_POINTS_1D] = {-1};
  find_roots(count - 2, 1, 1, roots + 1);
  roots[count - 1] = 1;
  for (int32_t k = 0; k < count; k++) {
    const long double legendre = jacobi(count - 1, 0, 0, roots[k]);
    rule.points[k] = (double)roots[k];
    rule.weights[k] = (double)(2 / (count * (count - 1) * legendre * legendre));
  }
  return rule;
}
