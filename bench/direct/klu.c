/* KLU (Davis and Palamadai Natarajan), with its defaults: the block triangular form, and AMD on
 * each block. New values keep the first pivots, by klu_refactor(); with --refactor=no they get
 * their own, by klu_factor(). */
#include "bench/direct/sequential.h"

#include <klu.h>

static const problem *matrix;
static klu_common common;
static klu_symbolic *symbolic;
static klu_numeric *numeric;
static bool keeps_pivots;

static void check(const char *step) {
  if (common.status != KLU_OK)
    die("KLU's %s failed with status %d", step, common.status);
}

void driver_start(void) {
  keeps_pivots = !setting_is("--refactor", "no");
  klu_defaults(&common);
  record_text("version", "KLU %d.%d.%d", KLU_MAIN_VERSION, KLU_SUB_VERSION, KLU_SUBSUB_VERSION);
}

void lu_analyse(const problem *source, double *values) {
  (void)values;
  matrix = source;
  symbolic = klu_analyze(matrix->n, matrix->start, matrix->index, &common);
  check("analysis");
}

void lu_factor(double *values, bool again) {
  if (again && keeps_pivots) {
    klu_refactor(matrix->start, matrix->index, values, symbolic, numeric, &common);
  } else {
    klu_free_numeric(&numeric, &common);
    numeric = klu_factor(matrix->start, matrix->index, values, symbolic, &common);
  }
  check("factorization");
}

void lu_solve(double *x) {
  klu_solve(symbolic, numeric, matrix->n, 1, x, &common);
  check("solve");
}

/* With the entries outside the diagonal blocks, which the others hold in L or U. */
double lu_entries(void) {
  return (double)numeric->lnz + numeric->unz + numeric->nzoff - matrix->n;
}

void lu_free(void) {
  klu_free_numeric(&numeric, &common);
  klu_free_symbolic(&symbolic, &common);
}
