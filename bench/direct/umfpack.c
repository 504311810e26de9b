/* UMFPACK (Davis), with its own choice of strategy and ordering, and 64-bit indices for factors
 * past 2 GB. */
#include "bench/direct/sequential.h"

#include <stdlib.h>
#include <string.h>
#include <umfpack.h>

static double control[UMFPACK_CONTROL], *work, entries;
static int64_t n, *start, *index_of, *index_work;
static void *symbolic, *numeric;

static void check(int64_t status, const char *step) {
  if (status != UMFPACK_OK)
    die("UMFPACK's %s failed with status %d", step, (int)status);
}

void driver_start(void) {
  umfpack_dl_defaults(control);
  control[UMFPACK_IRSTEP] = 0;
  record_text("version", "UMFPACK %d.%d.%d", UMFPACK_MAIN_VERSION, UMFPACK_SUB_VERSION,
              UMFPACK_SUBSUB_VERSION);
}

void lu_analyse(const problem *matrix, double *values) {
  n = matrix->n;
  start = widen(matrix->start, n + 1);
  index_of = widen(matrix->index, matrix->entries);
  index_work = allocate(n, sizeof *index_work);
  work = allocate(2 * n, sizeof *work);
  check(umfpack_dl_symbolic(n, n, start, index_of, values, &symbolic, control, NULL), "analysis");
}

void lu_factor(double *values, bool again) {
  double info[UMFPACK_INFO];
  if (again)
    umfpack_dl_free_numeric(&numeric);
  check(umfpack_dl_numeric(start, index_of, values, symbolic, &numeric, control, info),
        "factorization");
  entries = info[UMFPACK_LNZ] + info[UMFPACK_UNZ] - (double)n;
}

/* It needs the matrix only to refine. */
void lu_solve(double *x) {
  const double *b = memcpy(work + n, x, (size_t)n * sizeof *x);
  check(umfpack_dl_wsolve(UMFPACK_A, NULL, NULL, NULL, x, b, numeric, control, NULL, index_work,
                          work),
        "solve");
}

double lu_entries(void) {
  return entries;
}

void lu_free(void) {
  umfpack_dl_free_numeric(&numeric);
  umfpack_dl_free_symbolic(&symbolic);
  free(start);
  free(index_of);
  free(index_work);
  free(work);
}
