/* Point functions: what an operator computes at each quadrature point. */
#ifndef STARSOLVE_FUNCTION_H
#define STARSOLVE_FUNCTION_H

#include <starsolve/core.h>

/** It never changes, and serves both real scalar types. No call here is collective. */
typedef struct starsolve_function starsolve_function;

/** What a function gets of a field, or what its output is tested against. Cells have d dimensions
 * and lie in a space of s; J is the Jacobian dx/dX, and w the quadrature weight. */
typedef enum starsolve_evaluation {
  /* Component after component. Derivatives are along the reference cell's axes X. */
  STARSOLVE_VALUE = 1,
  STARSOLVE_GRADIENT = 2,
  STARSOLVE_DIVERGENCE = 3,
  STARSOLVE_CURL = 4,
  /* The rest are inputs that need no name. All but the first come from the field "geometry". */
  STARSOLVE_WEIGHT = 5,           /**< 1 number: w */
  STARSOLVE_POSITION = 6,         /**< s numbers: x */
  STARSOLVE_MEASURE = 7,          /**< 1 number: w |det J|, or w sqrt(det J'J) if d < s */
  STARSOLVE_JACOBIAN = 8,         /**< s d numbers: dx_i/dX_j at [i * d + j] */
  STARSOLVE_INVERSE_JACOBIAN = 9, /**< d s numbers: dX_j/dx_i at [j * s + i] */
  STARSOLVE_METRIC = 10,          /**< the measure times inverse(J'J): its upper triangle by rows */
  STARSOLVE_NORMAL = 11           /**< s = d + 1 numbers: the unit normal, by the right-hand rule */
} starsolve_evaluation;

/** One input or output: `size` numbers at each point. Several may name the same field. */
typedef struct starsolve_argument {
  const char *field;
  starsolve_evaluation evaluation;
  int64_t size;
} starsolve_argument;

/** The function at one point: in[i] is input i, and out[i] is output i, which starts as zeros.
 * `parameters` is its context, as set by starsolve_operator_set_parameters(). Many threads may call
 * it at once, and it must not call the library. */
typedef void (*starsolve_point_callback)(const double *parameters, const double *const *in,
                                         double *const *out);

/** What the caller knows of a function; combine them with |. */
enum starsolve_function_property {
  STARSOLVE_FUNCTION_SYMMETRIC = 1 << 0 /**< it is linear, and its operators are symmetric */
};

/** Creates a function with up to 16 inputs and 16 outputs, from `source`, `callback` or both.
 *
 * `source` is C text that defines a function called `name`, with the callback's parameters but
 * `starsolve_real` for `double`. It is compiled as C for the cores and as C++ for a GPU. It may
 * use <math.h>'s functions and define helpers, and includes nothing. Messages call its file `name`,
 * unless it has a #line of its own.
 *
 * `callback` runs on the cores when there is no source or no compiler. */
STARSOLVE_API starsolve_status starsolve_function_create(
    starsolve_context *context, const char *name, const char *source,
    starsolve_point_callback callback, int64_t input_count, const starsolve_argument *inputs,
    int64_t output_count, const starsolve_argument *outputs, uint32_t properties,
    starsolve_function **function);

/** Creates a built-in function, for any dimension and number of components. It is the integral of
 *
 *   "mass", "boundary_mass"   a u . v
 *   "diffusion"               a grad u : grad v
 *   "helmholtz"               a grad u : grad v + b u . v
 *   "elasticity"              a div u div v + 2 b strain(u) : strain(v)
 *   "load", "boundary_load"   (a, b, ...) . v
 *
 * with the fields "u" (not for a load), "v" (by default like "u") and "geometry". The factors a,
 * b, ... are the parameters, at first 1, times the components of the field "coefficient" if there
 * is one. The boundary forms need cells of one dimension less than the space. */
STARSOLVE_API starsolve_status starsolve_function_create_builtin(starsolve_context *context,
                                                                 const char *name,
                                                                 starsolve_function **function);

/** Drops the caller's reference. */
STARSOLVE_API starsolve_status starsolve_function_destroy(starsolve_function *function);

#endif
