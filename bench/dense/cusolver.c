/* cuSOLVER's dense Cholesky and LU. They work in place, so a factorization starts with a copy. */
#include "bench/system/driver.h"

#include <cusolverDn.h>

#define CHECK(call) ((call) ? die("%s failed", #call) : (void)0)

static const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
static cusolverDnHandle_t handle;
static double *given, *factors, *work, *b, *x, seconds_alone;
static int n, columns, work_size, *pivots, *info;
static bool pivoted;

void driver_start(void) {
  CHECK(cusolverDnCreate(&handle));
  record_text("version", "cuSOLVER %d.%d", CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR);
}

void driver_stop(void) {
  CHECK(cusolverDnDestroy(handle));
}

static void load(const problem *source, double *values) {
  if (source->storage != DENSE)
    die("cuSOLVER needs a dense matrix");
  n = source->n;
  given = values;
  pivoted = source->kind != DEFINITE;
  CHECK(cudaMalloc((void **)&factors, sizeof *factors * source->entries));
  CHECK(cudaMalloc((void **)&pivots, sizeof *pivots * (n + 1)));
  info = pivots + n;
  CHECK(pivoted ? cusolverDnDgetrf_bufferSize(handle, n, n, factors, n, &work_size)
                : cusolverDnDpotrf_bufferSize(handle, lower, n, factors, n, &work_size));
  CHECK(cudaMalloc((void **)&work, sizeof *work * work_size));
}

static void refactor(double *values) {
  device_copy(factors, values, sizeof *values * n * n);
  const double start = clock_start();
  CHECK(pivoted ? cusolverDnDgetrf(handle, n, n, factors, n, work, pivots, info)
                : cusolverDnDpotrf(handle, lower, n, factors, n, work, work_size, info));
  seconds_alone = clock_stop(start);
}

static void factor(void) {
  refactor(given);
}

static void begin_solves(int32_t count, double *right_sides, double *solutions) {
  columns = count;
  b = right_sides;
  x = solutions;
}

static void solve(void) {
  device_copy(x, b, sizeof *x * n * columns);
  CHECK(pivoted ? cusolverDnDgetrs(handle, CUBLAS_OP_N, n, columns, factors, n, pivots, x, n, info)
                : cusolverDnDpotrs(handle, lower, n, columns, factors, n, x, n, info));
}

static void report(void) {
  record("factor_alone", seconds_alone);
}

static void unload(void) {
  CHECK(cudaFree(factors) || cudaFree(pivots) || cudaFree(work));
}

const solver_driver driver = {.load = load,
                              .factor = factor,
                              .refactor = refactor,
                              .begin_solves = begin_solves,
                              .solve = solve,
                              .report = report,
                              .unload = unload};
