/* A parallel loop over a task's rows on the cores, in runs that stay in the first-level cache. Its
 * sums are added in a fixed order, so their bits do not depend on the number of cores. */
#ifndef SS_CODELETS_COMMON_PASS_H
#define SS_CODELETS_COMMON_PASS_H

#include "codelets/common/blas.h"
#include "src/task/task.h"

enum { SS_PASS_SUMS = 8, SS_PASS_RUN = 512 };

/* Works on `count` rows from `first`, and adds to its part's sums. */
typedef void (*ss_pass_kernel)(const void *arguments, void *const *buffers, int64_t first,
                               int32_t count, ss_number *sums);

typedef struct ss_pass {
  starsolve_scalar scalar;
  int64_t rows;
  int32_t vectors;   /* values touched for each row, which sets the number of parts */
  int32_t sums;      /* at most SS_PASS_SUMS */
  ss_number *totals; /* where they go */
  bool maxima;       /* the imaginary parts are combined by their largest, with NaN above all */
} ss_pass;

void ss_pass_run(ss_pass_kernel kernel, ss_pass pass, const void *arguments, void *const *buffers);

/* The cost of a pass over so many vectors, with an operation for each value. */
static inline ss_cost ss_pass_cost(starsolve_scalar scalar, int64_t rows, int32_t vectors) {
  const double values = (double)rows * vectors;
  return (ss_cost){values * ss_scalar_flops(scalar), values * (double)ss_scalar_size(scalar), 1};
}

static inline double ss_larger(double a, double b) {
  return b > a || b != b ? b : a;
}

#endif
