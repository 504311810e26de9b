/* The table of built-in point functions, and the files of point/ compiled in double precision for
 * the interpreter and the set-up. */
#include "codelets/operator/qfunction.h"

#include <math.h>
#include <string.h>

typedef double starsolve_real;
#define SS_INLINE static inline __attribute__((always_inline))
#define SS_UNROLL _Pragma("GCC unroll 9")
#include "codelets/operator/point/geometry.h"

#include "codelets/operator/point/builtin.h"

SS_INLINE void derive(starsolve_evaluation evaluation, int d, int s, const double *jacobian,
                      double weight, double *out) {
  if (evaluation == STARSOLVE_MEASURE)
    ss_at_measure(d, s, jacobian, weight, out);
  else if (evaluation == STARSOLVE_INVERSE_JACOBIAN)
    ss_at_inverse(d, s, jacobian, weight, out);
  else if (evaluation == STARSOLVE_METRIC)
    ss_at_metric(d, s, jacobian, weight, out);
  else if (evaluation == STARSOLVE_JACOBIAN)
    memcpy(out, jacobian, sizeof *out * d * s);
  else if (s == d + 1)
    ss_at_normal(d, s, jacobian, weight, out);
}

/* Constant sizes spare the divisions in the loops' indices. */
void ss_geometric_factor(starsolve_evaluation evaluation, int32_t dimension, int32_t space,
                         const double *jacobian, double weight, double *out) {
  if (dimension == 3)
    derive(evaluation, 3, 3, jacobian, weight, out);
  else if (dimension == 2 && space == 3)
    derive(evaluation, 2, 3, jacobian, weight, out);
  else if (dimension == 2)
    derive(evaluation, 2, 2, jacobian, weight, out);
  else
    derive(evaluation, 1, space, jacobian, weight, out);
}

/* Defines `name`, which inlines ss_at_`name` with each dimension as a constant. */
#define SPECIALIZE(name)                                                                           \
  static void name(int d, int components, int factors, const double *parameters,                   \
                   const double *const *in, double *const *out) {                                  \
    d == 3   ? ss_at_##name(3, components, factors, parameters, in, out)                           \
    : d == 2 ? ss_at_##name(2, components, factors, parameters, in, out)                           \
             : ss_at_##name(1, components, factors, parameters, in, out);                          \
  }

SPECIALIZE(scale)
SPECIALIZE(mass)
SPECIALIZE(diffusion)
SPECIALIZE(helmholtz)
SPECIALIZE(elasticity)
SPECIALIZE(load)

const ss_builtin ss_builtin_scale = {
    "scale", "ss_at_scale", scale, {{STARSOLVE_VALUE}, {STARSOLVE_VALUE}}, .factors = 0};

const ss_builtin ss_builtins[] = {
    {"mass",
     "ss_at_mass",
     mass,
     {{STARSOLVE_VALUE, STARSOLVE_MEASURE}, {STARSOLVE_VALUE}},
     .factors = 1},
    {"diffusion",
     "ss_at_diffusion",
     diffusion,
     {{STARSOLVE_GRADIENT, STARSOLVE_METRIC}, {STARSOLVE_GRADIENT}},
     .factors = 1,
     .from_jacobian = "ss_at_curved_diffusion"},
    {"helmholtz",
     "ss_at_helmholtz",
     helmholtz,
     {{STARSOLVE_GRADIENT, STARSOLVE_METRIC, STARSOLVE_VALUE, STARSOLVE_MEASURE},
      {STARSOLVE_GRADIENT, STARSOLVE_VALUE}},
     .factors = 2},
    {"elasticity",
     "ss_at_elasticity",
     elasticity,
     {{STARSOLVE_GRADIENT, STARSOLVE_MEASURE, STARSOLVE_INVERSE_JACOBIAN}, {STARSOLVE_GRADIENT}},
     .factors = 2,
     .is_vector = true},
    {"load", "ss_at_load", load, {{STARSOLVE_MEASURE}, {STARSOLVE_VALUE}}, .factors = 0},
    {"boundary_mass",
     "ss_at_mass",
     mass,
     {{STARSOLVE_VALUE, STARSOLVE_MEASURE}, {STARSOLVE_VALUE}},
     .factors = 1,
     .on_boundary = true},
    {"boundary_load",
     "ss_at_load",
     load,
     {{STARSOLVE_MEASURE}, {STARSOLVE_VALUE}},
     .factors = 0,
     .on_boundary = true}};

const int32_t ss_builtin_count = sizeof ss_builtins / sizeof *ss_builtins;
