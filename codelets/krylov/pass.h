/* A pass over a block's rows on the cores, in runs short enough to stay in the first cache. */
#ifndef SS_CODELETS_KRYLOV_PASS_H
#define SS_CODELETS_KRYLOV_PASS_H

#include "codelets/common/blas.h"
#include "codelets/krylov/krylov.h"

enum { SS_PASS_SUMS = 8, SS_PASS_RUN = 512 };

/* Works on `count` rows from `first`, and adds to its part's sums. */
typedef void (*ss_pass_kernel)(const void *arguments, void *const *buffers, int64_t first,
                               int32_t count, ss_number *sums);

typedef struct ss_pass {
  ss_pass_kernel kernel;
  const void *arguments;
  void *const *buffers;
  int64_t rows;
  double bytes;
  int32_t sums;
  bool maxima; /* the imaginary parts are combined by their largest, with NaN above all */
} ss_pass;

void ss_pass_run(const ss_pass *pass, ss_number *totals);

static inline double ss_larger(double a, double b) {
  return b > a || b != b ? b : a;
}

#endif
