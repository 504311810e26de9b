/* Options: one table serves the API, the environment and the command line. */
#ifndef SS_BASE_OPTIONS_H
#define SS_BASE_OPTIONS_H

#include "src/base/error.h"

#include <stdbool.h>

/* Each lists the values of one option, in the table's order. */
enum { SS_DEVICE_AUTO, SS_DEVICE_CPU, SS_DEVICE_CUDA };
enum {
  SS_METHOD_AUTO,
  SS_METHOD_CHOLESKY,
  SS_METHOD_LDLT,
  SS_METHOD_LU,
  SS_METHOD_CG,
  SS_METHOD_MINRES,
  SS_METHOD_GMRES,
  SS_METHOD_FGMRES,
  SS_METHOD_BICGSTAB
};
enum {
  SS_PRECOND_AUTO,
  SS_PRECOND_NONE,
  SS_PRECOND_JACOBI,
  SS_PRECOND_POINT_BLOCK,
  SS_PRECOND_CHEBYSHEV,
  SS_PRECOND_IC,
  SS_PRECOND_ILU,
  SS_PRECOND_BLOCK_JACOBI,
  SS_PRECOND_AMG,
  SS_PRECOND_PMG
};
/* The option inner_precond has no block_jacobi, so its next value is amg. */
enum { SS_INNER_PRECOND_AMG = SS_PRECOND_BLOCK_JACOBI };
enum { SS_GEOMETRY_AUTO, SS_GEOMETRY_AFFINE, SS_GEOMETRY_RECOMPUTED, SS_GEOMETRY_STORED };
enum { SS_KERNEL_AUTO, SS_KERNEL_GENERATED, SS_KERNEL_INTERPRETED };
enum { SS_PMG_COARSE_AUTO, SS_PMG_COARSE_CHOLESKY, SS_PMG_COARSE_AMG };
enum { SS_FUSE_YES, SS_FUSE_NO };
enum { SS_GUESS_ZERO, SS_GUESS_GIVEN };
enum { SS_PRECISION_FULL, SS_PRECISION_MIXED };
enum { SS_PLACEMENT_AUTO, SS_PLACEMENT_FREE };
enum {
  SS_ORDERING_AUTO,
  SS_ORDERING_DISSECTION,
  SS_ORDERING_METIS,
  SS_ORDERING_AMD,
  SS_ORDERING_NATURAL
};

/* The value of a number that is left to the library. */
#define SS_AUTO (-1)

typedef struct ss_options {
  int32_t device, method, ordering, precision, placement;
  int32_t refine, panel_width;
  double rtol, pivot_threshold, task_flops;
  int32_t precond, guess, max_iterations, restart, blocks, fuse;
  int32_t point_size, chebyshev_degree, subdomains, inner_method, inner_precond, inner_iterations;
  double atol, inner_rtol;
  int32_t geometry, kernel, repeatable;
  int32_t amg_degree, amg_coarsest;
  double amg_threshold;
  int32_t pmg_smoothing, pmg_coarse;

  /* These have no key. */
  int32_t backward_only; /* a solve may have a large residual, as in a condition estimate */
  int32_t is_strict;     /* made by ss_strict_options() */
} ss_options;

/* The defaults, overridden by STARSOLVE_OPTIONS. */
starsolve_status ss_options_from_environment(ss_options *options);

/* Applies all of `text`, which may be NULL, or on an error none of it. */
starsolve_status ss_options_parse(ss_options *options, const char *text);

static inline bool ss_options_is_iterative(int32_t method) {
  return method >= SS_METHOD_CG;
}

/* The word for a value of the option method, or precond. */
const char *ss_options_method_name(int32_t method);
const char *ss_options_precond_name(int32_t precond);

/* Whether an analysis made under one set of options also serves the other. */
bool ss_options_same_analysis(const ss_options *a, const ss_options *b);

#endif
