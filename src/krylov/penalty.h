/* The test of a residual where penalty rows inflate |b|. */
#ifndef SS_KRYLOV_PENALTY_H
#define SS_KRYLOV_PENALTY_H

#include "src/krylov/krylov.h"
#include "src/precond/precond.h"

/* `sizes` has a double for each of the rank's rows, and its tasks have succeeded. Collective. */
starsolve_status ss_size_range_find(const ss_precond_request *request, ss_slab sizes,
                                    ss_size_range *range);

bool ss_has_penalty_rows(ss_size_range range, double rtol);

typedef struct ss_penalty_test {
  const ss_column *b;
  double rtol;
  double scale;        /* the workspace's r is scale (b - A x) */
  double equilibrated; /* the value of |W r| at which the next cycle aims */
} ss_penalty_test;

/* Sets `excess` to |r ./ t| for the workspace's x, which passes if that is at most 1. Writes to
 * `sizes` the row sizes s for which |r ./ s| = hypot(|W r|, equilibrated |r ./ t|). Overwrites the
 * workspace's weights. Collective. */
starsolve_status ss_penalty_measure(ss_krylov *krylov, ss_penalty_test test, ss_slab sizes,
                                    double *excess);

#endif
