/* A point function with its arguments bound to places in a kernel's `in` and `out`: what libCEED
 * calls a QFunction. The interpreter applies it from this description, and the generators get it
 * as the text of ss_point(). */
#ifndef SS_CODELETS_OPERATOR_QFUNCTION_H
#define SS_CODELETS_OPERATOR_QFUNCTION_H

#include "codelets/operator/generated.h"

#include <starsolve/function.h>

enum { SS_MOST_ARGUMENTS = 16, SS_MOST_ARGUMENT_SIZE = 256 };

/* A function of point/builtin.h, for cells of `dimension`. */
typedef void ss_builtin_function(int dimension, int components, int factors,
                                 const double *parameters, const double *const *in,
                                 double *const *out);

/* A built-in point function. */
typedef struct ss_builtin {
  const char *name;   /* for starsolve_function_create_builtin() */
  const char *symbol; /* in point/builtin.h */
  ss_builtin_function *function;
  starsolve_evaluation arguments[2][5]; /* the inputs before the coefficient, and the outputs; each
                                           list ends with 0 */
  int32_t factors;  /* that a coefficient multiplies; 0 for one on each component */
  bool on_boundary; /* it is for the faces of cells */
  bool is_vector;   /* u has a component for each axis */
  /* NULL, or a cheaper form for one component that takes a square Jacobian in place of the metric.
   */
  const char *from_jacobian;
} ss_builtin;

/* builtin.c: those that users can name, and v = coefficient u, for transfers. */
extern const ss_builtin ss_builtins[], ss_builtin_scale;
extern const int32_t ss_builtin_count;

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
  const ss_builtin *builtin;
  starsolve_point_callback callback;
  ss_point_function compiled;
  int32_t dimension, space, components, factors; /* as in point/builtin.h */
  int32_t input_count, output_count, in_size, out_size, weight_at;
  ss_qfunction_argument inputs[SS_MOST_ARGUMENTS], outputs[SS_MOST_ARGUMENTS];
  int32_t paired_at[SS_MOST_ARGUMENTS]; /* the input that multiplies an output in x . A x, or -1 */
} ss_qfunction;

/* Does what ss_point() does. */
double ss_qfunction_apply(const ss_qfunction *qfunction, const double *parameters, const double *in,
                          double *out);

/* Its values at `count` unit inputs: that for place i of `in` starts at out[i * out_size]. Those
 * places hold zeros, and are left so. */
void ss_qfunction_columns(const ss_qfunction *qfunction, const double *parameters, int32_t count,
                          const int32_t *places, double *in, double *out);

/* builtin.c: the Jacobian itself, or a geometric factor that is derived from it. */
void ss_geometric_factor(starsolve_evaluation evaluation, int32_t dimension, int32_t space,
                         const double *jacobian, double weight, double *out);

#endif
