/* cuDSS 1.0, with its analysis on all cores through the GNU OpenMP layer. Diagonal blocks with one
 * pattern become its uniform batch.
 *
 * --matching=no shortens the analysis where the diagonal is good without. */
#include "bench/system/driver.h"

#include <cudss.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cudssHandle_t handle;
static cudssConfig_t config;
static cudssData_t data;
static cudssMatrix_t matrix, b, x; /* b and x stand in during the phases that solve nothing */
static cudssMatrix_t solve_b, solve_x;
static int64_t n; /* of one block */
static int blocks;
static void *row_start, *column_index, *stand_ins;

#define CHECK(call) check(call, #call)
static void check(cudssStatus_t status, const char *call) {
  if (status != CUDSS_STATUS_SUCCESS)
    die("%s failed with status %d (%s)", call, (int)status, cudaGetErrorString(cudaGetLastError()));
}

/* The layer lies beside the library, and has the same major version. */
static void use_threads(void) {
  Dl_info library;
  if (!dladdr(dlsym(RTLD_DEFAULT, "cudssCreate"), &library))
    die("cannot tell where libcudss is");
  const char *slash = strrchr(library.dli_fname, '/');
  static char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*slibcudss_mtlayer_gomp.so.%d",
           slash ? (int)(slash + 1 - library.dli_fname) : 0, library.dli_fname,
           CUDSS_VERSION_MAJOR);
  /* Never closed: cudssDestroy() would else unload OpenMP under its spinning threads. */
  if (!dlopen(path, RTLD_NOW))
    die("cannot load cuDSS's threading layer: %s", dlerror());
  CHECK(cudssSetThreadingLayer(handle, path));
}

void driver_start(void) {
  struct cudaDeviceProp gpu;
  const cudaError_t error = cudaGetDeviceProperties(&gpu, 0);
  if (error != cudaSuccess)
    die("no GPU: %s", cudaGetErrorString(error));
  CHECK(cudssCreate(&handle));
  use_threads();
  int major = 0, minor = 0, patch = 0;
  CHECK(cudssGetProperty(MAJOR_VERSION, &major));
  CHECK(cudssGetProperty(MINOR_VERSION, &minor));
  CHECK(cudssGetProperty(PATCH_LEVEL, &patch));
  record_text("version", "cuDSS %d.%d.%d, %s", major, minor, patch, gpu.name);
}

void driver_stop(void) {
  CHECK(cudssDestroy(handle));
}

static cudssMatrix_t wrap(double *values, int64_t columns) {
  cudssMatrix_t dense = NULL;
  CHECK(cudssMatrixCreateDn(&dense, n, columns, n, values, CUDSS_R_64F, CUDSS_LAYOUT_COL_MAJOR));
  return dense;
}

static void load(const problem *source, double *values) {
  blocks = source->blocks;
  n = source->n / blocks;
  const int64_t entries = source->start[n];
  row_start = device_lend(source->start, (size_t)(n + 1) * sizeof(int32_t));
  column_index = device_lend(source->index, (size_t)entries * sizeof(int32_t));
  if (cudaMalloc(&stand_ins, 2 * sizeof(double) * source->n) != cudaSuccess)
    die("the GPU is out of memory");
  b = wrap(stand_ins, 1);
  x = wrap((double *)stand_ins + source->n, 1);
  const cudssMatrixType_t types[] = {[DEFINITE] = CUDSS_MTYPE_SPD,
                                     [SYMMETRIC] = CUDSS_MTYPE_SYMMETRIC,
                                     [GENERAL] = CUDSS_MTYPE_GENERAL};
  const cudssMatrixViewType_t view =
      source->storage == UPPER ? CUDSS_MVIEW_UPPER : CUDSS_MVIEW_FULL;
  CHECK(cudssMatrixCreateCsr(&matrix, n, n, entries, row_start, NULL, column_index, values,
                             CUDSS_R_32I, CUDSS_R_32I, CUDSS_R_64F, types[source->kind], view,
                             CUDSS_BASE_ZERO));
  CHECK(cudssConfigCreate(&config));
  if (blocks > 1)
    CHECK(cudssConfigSet(config, CUDSS_CONFIG_UBATCH_SIZE, &blocks, sizeof blocks));
  /* A positive definite matrix needs no matching, which would only lengthen the analysis. */
  const cudssMatchingAlg_t matching = CUDSS_MATCHING_ALG_NONE;
  if (source->kind == DEFINITE || setting_is("--matching", "no"))
    CHECK(cudssConfigSet(config, CUDSS_CONFIG_MATCHING_ALG, &matching, sizeof matching));
  CHECK(cudssDataCreate(handle, &data));
}

static void unload(void) {
  device_synchronize();
  CHECK(cudssDataDestroy(handle, data));
  CHECK(cudssConfigDestroy(config));
  CHECK(cudssMatrixDestroy(matrix));
  CHECK(cudssMatrixDestroy(b));
  CHECK(cudssMatrixDestroy(x));
  device_reclaim(NULL, row_start, 0);
  device_reclaim(NULL, column_index, 0);
  device_reclaim(NULL, stand_ins, 0);
}

static void analyse(void) {
  CHECK(cudssExecute(handle, CUDSS_PHASE_ANALYSIS, config, data, matrix, x, b));
}

static void factor(void) {
  CHECK(cudssExecute(handle, CUDSS_PHASE_FACTORIZATION, config, data, matrix, x, b));
}

static void refactor(double *values) {
  CHECK(cudssMatrixSetValues(matrix, values));
  const cudssStatus_t status =
      cudssExecute(handle, CUDSS_PHASE_REFACTORIZATION, config, data, matrix, x, b);
  if (status == CUDSS_STATUS_NOT_SUPPORTED)
    factor();
  else
    check(status, "the refactorization");
}

/* The times do not depend on a count, so one that is refused is left at 0. */
static double get_count(cudssDataParam_t which) {
  int64_t count = 0;
  size_t written = 0;
  const cudssStatus_t status = cudssDataGet(handle, data, which, &count, sizeof count, &written);
  if (status != CUDSS_STATUS_SUCCESS)
    return 0;
  /* The header does not give the type. Read as an integer, a double of 2 or more is past 2^62. */
  double real = 0;
  memcpy(&real, &count, sizeof real);
  return count >> 62 ? real : (double)count;
}

static void report(void) {
  if (blocks > 1)
    return;
  size_t written = 0;
  int perturbed = 0;
  if (cudssDataGet(handle, data, CUDSS_DATA_NPIVOTS, &perturbed, sizeof perturbed, &written) ==
      CUDSS_STATUS_SUCCESS)
    record("perturbed", perturbed);
  record("factor_nnz", get_count(CUDSS_DATA_LU_NNZ));
  record("flops", get_count(CUDSS_DATA_FLOPS));
}

static void refine(int32_t steps) {
  CHECK(cudssConfigSet(config, CUDSS_CONFIG_IR_N_STEPS, &steps, sizeof steps));
}

static void begin_solves(int32_t columns, double *right_sides, double *solutions) {
  if (blocks > 1 && columns > 1)
    die("a batch has one right-hand side here; leave out --columns");
  solve_b = wrap(right_sides, columns);
  solve_x = wrap(solutions, columns);
}

static void solve(void) {
  const cudssStatus_t status =
      cudssExecute(handle, CUDSS_PHASE_SOLVE, config, data, matrix, solve_x, solve_b);
  if (status != CUDSS_STATUS_IR_FAILED) /* the measurement judges the answer */
    check(status, "the solve");
}

static void end_solves(void) {
  CHECK(cudssMatrixDestroy(solve_b));
  CHECK(cudssMatrixDestroy(solve_x));
}

const solver_driver driver = {.load = load,
                              .analyse = analyse,
                              .factor = factor,
                              .refactor = refactor,
                              .refine = refine,
                              .begin_solves = begin_solves,
                              .solve = solve,
                              .end_solves = end_solves,
                              .report = report,
                              .unload = unload};
