/* cuDSS 0.7 or later, with its analysis on all cores through the GNU OpenMP layer.
 *
 * Option: matching=no, which shortens the analysis where the diagonal is good without. */
#include "bench/driver.h"
#include "bench/memory.h"

#include <cudss.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* 0.8 gave the row starts a type of their own, and added a default matching and a flop count. */
#define SINCE_0_8 (CUDSS_VERSION >= 800)
#if SINCE_0_8
#define INDEX_TYPES CUDSS_R_32I, CUDSS_R_32I
#define VALUE_TYPE CUDSS_R_64F
#else
#define INDEX_TYPES CUDA_R_32I
#define VALUE_TYPE CUDA_R_64F
#endif

static cudssHandle_t handle;
static cudssConfig_t config;
static cudssData_t data;
static cudssMatrix_t matrix, b, x; /* b and x stand in during the phases that solve nothing */
static cudssMatrix_t solve_b, solve_x;
static int64_t n;
static bool matches;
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

void driver_start(bool on_device, const char *options, char *version, size_t size) {
  matches = strcmp(options, "matching=no") != 0;
  if (matches && *options)
    die("\"%s\" is not matching=no", options);
  if (!on_device)
    die("cuDSS needs --device=cuda");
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
  snprintf(version, size, "cuDSS %d.%d.%d, %.100s%s", major, minor, patch, gpu.name,
           matches ? "" : ", no matching");
}

void driver_stop(void) {
  CHECK(cudssDestroy(handle));
}

static cudssMatrix_t wrap(double *values, int64_t columns) {
  cudssMatrix_t dense = NULL;
  CHECK(cudssMatrixCreateDn(&dense, n, columns, n, values, VALUE_TYPE, CUDSS_LAYOUT_COL_MAJOR));
  return dense;
}

void driver_load(const problem *source, double *values) {
  n = source->n;
  const int64_t entries = source->start[n];
  row_start = memory_lend(source->start, (size_t)(n + 1) * sizeof(int32_t));
  column_index = memory_lend(source->index, (size_t)entries * sizeof(int32_t));
  double *zeros = allocate(2 * n, sizeof *zeros);
  stand_ins = memory_lend(zeros, 2 * (size_t)n * sizeof *zeros);
  free(zeros);
  b = wrap(stand_ins, 1);
  x = wrap((double *)stand_ins + n, 1);
  const cudssMatrixType_t types[] = {[BY_CHOLESKY] = CUDSS_MTYPE_SPD,
                                     [BY_LDLT] = CUDSS_MTYPE_SYMMETRIC,
                                     [BY_LU] = CUDSS_MTYPE_GENERAL};
  const cudssMatrixViewType_t view = source->method == BY_LU ? CUDSS_MVIEW_FULL : CUDSS_MVIEW_UPPER;
  CHECK(cudssMatrixCreateCsr(&matrix, n, n, entries, row_start, NULL, column_index, values,
                             INDEX_TYPES, VALUE_TYPE, types[source->method], view,
                             CUDSS_BASE_ZERO));
  CHECK(cudssConfigCreate(&config));
#if SINCE_0_8
  /* A positive definite matrix needs no matching, which would only lengthen the analysis. */
  const cudssMatchingAlg_t matching = CUDSS_MATCHING_ALG_NONE;
  if (source->method == BY_CHOLESKY || !matches)
    CHECK(cudssConfigSet(config, CUDSS_CONFIG_MATCHING_ALG, &matching, sizeof matching));
#endif
  CHECK(cudssDataCreate(handle, &data));
}

void driver_unload(void) {
  memory_synchronize();
  CHECK(cudssDataDestroy(handle, data));
  CHECK(cudssConfigDestroy(config));
  CHECK(cudssMatrixDestroy(matrix));
  CHECK(cudssMatrixDestroy(b));
  CHECK(cudssMatrixDestroy(x));
  memory_reclaim(NULL, row_start, 0);
  memory_reclaim(NULL, column_index, 0);
  memory_reclaim(NULL, stand_ins, 0);
}

void driver_analyse(void) {
  CHECK(cudssExecute(handle, CUDSS_PHASE_ANALYSIS, config, data, matrix, x, b));
}

void driver_factor(void) {
  CHECK(cudssExecute(handle, CUDSS_PHASE_FACTORIZATION, config, data, matrix, x, b));
}

void driver_refactor(double *values) {
  CHECK(cudssMatrixSetValues(matrix, values));
  const cudssStatus_t status =
      cudssExecute(handle, CUDSS_PHASE_REFACTORIZATION, config, data, matrix, x, b);
  if (status == CUDSS_STATUS_NOT_SUPPORTED)
    driver_factor();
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

void driver_count(double *factor_entries, double *flops) {
  int info = 0;
  size_t written = 0;
  CHECK(cudssDataGet(handle, data, CUDSS_DATA_INFO, &info, sizeof info, &written));
  if (info != 0)
    die("cuDSS's factorization failed at minor %d", info);
  int perturbed = 0;
  if (cudssDataGet(handle, data, CUDSS_DATA_NPIVOTS, &perturbed, sizeof perturbed, &written) ==
      CUDSS_STATUS_SUCCESS)
    harness_print("perturbed_pivots", perturbed);
  *factor_entries = get_count(CUDSS_DATA_LU_NNZ);
#if SINCE_0_8
  *flops = get_count(CUDSS_DATA_FLOPS);
#else
  *flops = 0;
#endif
}

bool driver_refine(int32_t steps) {
  CHECK(cudssConfigSet(config, CUDSS_CONFIG_IR_N_STEPS, &steps, sizeof steps));
  return true;
}

void driver_begin_solves(int32_t columns, double *right_sides, double *solutions) {
  solve_b = wrap(right_sides, columns);
  solve_x = wrap(solutions, columns);
}

void driver_solve(void) {
  const cudssStatus_t status =
      cudssExecute(handle, CUDSS_PHASE_SOLVE, config, data, matrix, solve_x, solve_b);
#if CUDSS_VERSION_MAJOR >= 1
  if (status == CUDSS_STATUS_IR_FAILED) /* the harness judges the accuracy */
    return;
#endif
  check(status, "the solve");
}

void driver_end_solves(void) {
  CHECK(cudssMatrixDestroy(solve_b));
  CHECK(cudssMatrixDestroy(solve_x));
}
