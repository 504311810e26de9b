/* CHOLMOD, with its own choice of ordering and method, and 64-bit indices for factors past 2^31. */
#include "bench/system/driver.h"

#include <cholmod.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static cholmod_common common;
static cholmod_sparse matrix;
static cholmod_factor *cholesky;
static cholmod_dense b, *x, *work[2];
static double *solution;

static void check(bool ok, const char *step) {
  if (!ok || common.status != CHOLMOD_OK)
    die("CHOLMOD's %s failed with status %d", step, common.status);
}

static void find(const char *name, void *function) {
  const void *address = dlsym(RTLD_DEFAULT, name);
  memcpy(function, (const void *)&address, sizeof address);
}

/* CHOLMOD's OpenMP threads spin against those of an OpenBLAS that has its own, which can double the
 * time. It is fastest with its few OpenMP loops on one thread. */
static void leave_cores_to_blas(void) {
  const int own_threads = 1;
  int (*get_parallel)(void) = NULL;
  void (*set_levels)(int) = NULL;
  find("openblas_get_parallel", (void *)&get_parallel);
  find("omp_set_max_active_levels", (void *)&set_levels);
  if (get_parallel && set_levels && get_parallel() == own_threads)
    set_levels(0);
}

void driver_start(void) {
  check(cholmod_l_start(&common), "start");
  leave_cores_to_blas();
  common.print = 0;
  int parts[3];
  cholmod_l_version(parts);
  const char *(*describe_blas)(void) = NULL;
  find("openblas_get_config", (void *)&describe_blas);
  record_text("version", "CHOLMOD %d.%d.%d, %s", parts[0], parts[1], parts[2],
              describe_blas ? describe_blas() : "a BLAS other than OpenBLAS");
}

void driver_stop(void) {
  cholmod_l_finish(&common);
}

static void load(const problem *source, double *values) {
  if (source->kind != DEFINITE)
    die("CHOLMOD needs a positive definite matrix");
  const size_t n = (size_t)source->n;
  matrix = (cholmod_sparse){.nrow = n,
                            .ncol = n,
                            .nzmax = (size_t)source->start[n],
                            .p = widen(source->start, source->n + 1),
                            .i = widen(source->index, source->start[n]),
                            .x = values,
                            .stype = -1,
                            .itype = CHOLMOD_LONG,
                            .xtype = CHOLMOD_REAL,
                            .dtype = CHOLMOD_DOUBLE,
                            .sorted = 1,
                            .packed = 1};
}

static void unload(void) {
  cholmod_l_free_factor(&cholesky, &common);
  free(matrix.p);
  free(matrix.i);
}

static void analyse(void) {
  cholesky = cholmod_l_analyze(&matrix, &common);
  check(cholesky != NULL, "analysis");
}

static void factor(void) {
  check(cholmod_l_factorize(&matrix, cholesky, &common), "factorization");
}

static void refactor(double *values) {
  matrix.x = values;
  factor();
}

static void report(void) {
  record("factor_nnz", common.lnz);
  record("flops", common.fl);
}

static void begin_solves(int32_t columns, double *right_sides, double *solutions) {
  solution = solutions;
  b = (cholmod_dense){.nrow = matrix.nrow,
                      .ncol = (size_t)columns,
                      .nzmax = matrix.nrow * (size_t)columns,
                      .d = matrix.nrow,
                      .x = right_sides,
                      .xtype = CHOLMOD_REAL,
                      .dtype = CHOLMOD_DOUBLE};
}

/* solve2 keeps its workspace from call to call. */
static void solve(void) {
  check(cholmod_l_solve2(CHOLMOD_A, cholesky, &b, NULL, &x, NULL, &work[0], &work[1], &common),
        "solve");
}

static void end_solves(void) {
  memcpy(solution, x->x, b.nzmax * sizeof *solution);
  cholmod_l_free_dense(&x, &common);
  cholmod_l_free_dense(&work[0], &common);
  cholmod_l_free_dense(&work[1], &common);
}

const solver_driver driver = {.load = load,
                              .analyse = analyse,
                              .factor = factor,
                              .refactor = refactor,
                              .begin_solves = begin_solves,
                              .solve = solve,
                              .end_solves = end_solves,
                              .report = report,
                              .unload = unload};
