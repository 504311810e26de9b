/* Quadrature rules on -1 to 1, with their points in rising order. */
#ifndef SS_OPERATOR_ELEMENT_QUADRATURE_H
#define SS_OPERATOR_ELEMENT_QUADRATURE_H

#include <stdint.h>

enum { SS_MOST_POINTS_1D = 20 };

typedef struct ss_rule {
  int32_t count;
  double points[SS_MOST_POINTS_1D], weights[SS_MOST_POINTS_1D];
} ss_rule;

/* The Gauss-Jacobi rule for the weight function (1 - x)^alpha. */
ss_rule ss_rule_gauss(int32_t count, int32_t alpha);

/* The Gauss-Lobatto-Legendre rule, of at least 2 points. */
ss_rule ss_rule_lobatto(int32_t count);

#endif
