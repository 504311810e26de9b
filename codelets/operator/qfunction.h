/* How ss_point() is made of a point function: the interpreter follows it, and kernels get it as
 * text. */
#ifndef SS_CODELETS_OPERATOR_QFUNCTION_H
#define SS_CODELETS_OPERATOR_QFUNCTION_H

#include "codelets/operator/generated.h"

#include <starsolve/function.h>

enum { SS_MOST_ARGUMENTS = 16, SS_MOST_ARGUMENT_SIZE = 256 };

typedef enum ss_builtin {
  SS_BUILTIN_NONE,
  SS_BUILTIN_SCALE,
  SS_BUILTIN_MASS,
  SS_BUILTIN_DIFFUSION,
  SS_BUILTIN_HELMHOLTZ,
  SS_BUILTIN_ELASTICITY,
  SS_BUILTIN_LOAD
} ss_builtin;

typedef enum ss_argument_origin {
  SS_ARGUMENT_DIRECT,
  SS_ARGUMENT_WEIGHTED,     /* times the weight */
  SS_ARGUMENT_FROM_JACOBIAN /* from the Jacobian, which is what `at` finds, and the weight */
} ss_argument_origin;

typedef struct ss_qfunction_argument {
  ss_argument_origin origin;
  starsolve_evaluation evaluation;
  int32_t at, size; /* in `in` or `out` */
} ss_qfunction_argument;

typedef struct ss_qfunction {
  /* The interpreter takes the first of these that there is. */
  ss_builtin builtin;
  starsolve_point_callback callback;
  ss_point_function compiled;
  int32_t dimension, space, components, factors; /* as in point/builtin.h */
  int32_t input_count, output_count, in_size, out_size, weight_at;
  ss_qfunction_argument inputs[SS_MOST_ARGUMENTS], outputs[SS_MOST_ARGUMENTS];
  int32_t paired_at[SS_MOST_ARGUMENTS]; /* the input that an output meets in x . A x, or -1 */
} ss_qfunction;

/* ss_point(). */
double ss_qfunction_apply(const ss_qfunction *qfunction, const double *parameters, const double *in,
                          double *out);

/* The Jacobian itself, or what is derived from it. */
void ss_geometric_factor(starsolve_evaluation evaluation, int32_t dimension, int32_t space,
                         const double *jacobian, double weight, double *out);

#endif
