/* CG with Jacobi as it is usually written with cuSPARSE and cuBLAS, on one rank. It also records
 * the bandwidth of a copy on the same GPU. */
#include "bench/system/driver.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <stdlib.h>

#define CHECK(call) ((call) ? die("%s failed", #call) : (void)0)

enum { COPIED_BYTES = 1 << 30 };

static const double one = 1, zero = 0;
static cublasHandle_t blas;
static cusparseHandle_t sparse;
static cusparseSpMatDescr_t matrix;
static cusparseDnVecDescr_t p_vector, q_vector;
static double *b, *x, *r, *z, *p, *q, *weights;
static void *row_start, *column_index, *workspace;
static char *copied;
static int32_t n, iterations;

void driver_start(void) {
  if (!setting_is("method", "cg") || !setting_is("precond", "jacobi"))
    die("this driver has only method=cg precond=jacobi");
  CHECK(cublasCreate(&blas) || cusparseCreate(&sparse));
  record_text("version", "cuSPARSE %d.%d", CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR);
}

void driver_stop(void) {
  CHECK(cublasDestroy(blas) || cusparseDestroy(sparse));
}

static void load(const problem *source, double *values) {
  size_t bytes = 0;
  n = source->n;
  double *inverses = allocate(n, sizeof *inverses);
  for (int32_t i = 0; i < n; i++)
    for (int32_t k = source->start[i]; k < source->start[i + 1]; k++)
      if (source->index[k] == i)
        inverses[i] = 1 / source->values[k];
  weights = device_lend(inverses, sizeof *inverses * n);
  free(inverses);
  row_start = device_lend(source->start, sizeof(int32_t) * (n + 1));
  column_index = device_lend(source->index, sizeof(int32_t) * source->entries);
  double **work[] = {&r, &z, &p, &q};
  for (size_t k = 0; k < sizeof work / sizeof *work; k++)
    CHECK(cudaMalloc((void **)work[k], sizeof(double) * n));
  CHECK(cusparseCreateCsr(&matrix, n, n, source->entries, row_start, column_index, values,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                          CUDA_R_64F));
  CHECK(cusparseCreateDnVec(&p_vector, n, p, CUDA_R_64F) ||
        cusparseCreateDnVec(&q_vector, n, q, CUDA_R_64F));
  CHECK(cusparseSpMV_bufferSize(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, p_vector,
                                &zero, q_vector, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
  CHECK(cudaMalloc(&workspace, bytes + 1));
#if CUSPARSE_VERSION >= 12300
  CHECK(cusparseSpMV_preprocess(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, p_vector,
                                &zero, q_vector, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, workspace));
#endif
}

static void begin_solves(int32_t columns, double *right_side, double *solution) {
  (void)columns;
  b = right_side;
  x = solution;
}

static void solve(void) {
  const double limit = setting_number("max_iterations", 10000);
  double norm = 0, rho = 0, curvature = 0;
  CHECK(cudaMemset(x, 0, sizeof *x * n) || cudaMemset(p, 0, sizeof *p * n));
  CHECK(cublasDcopy(blas, n, b, 1, r, 1) || cublasDnrm2(blas, n, r, 1, &norm));
  const double target = setting_number("rtol", 1e-8) * norm;
  for (iterations = 0; norm > target && iterations < limit; iterations++) {
    const double old_rho = rho;
    CHECK(cublasDdgmm(blas, CUBLAS_SIDE_LEFT, n, 1, r, n, weights, 1, z, n) ||
          cublasDdot(blas, n, r, 1, z, 1, &rho));
    const double beta = iterations > 0 ? rho / old_rho : 0;
    CHECK(cublasDscal(blas, n, &beta, p, 1) || cublasDaxpy(blas, n, &one, z, 1, p, 1));
    CHECK(cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, p_vector, &zero,
                       q_vector, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, workspace));
    CHECK(cublasDdot(blas, n, p, 1, q, 1, &curvature));
    const double alpha = rho / curvature, minus_alpha = -alpha;
    CHECK(cublasDaxpy(blas, n, &alpha, p, 1, x, 1) ||
          cublasDaxpy(blas, n, &minus_alpha, q, 1, r, 1));
    CHECK(cublasDnrm2(blas, n, r, 1, &norm));
  }
}

static void copy(int64_t count) {
  for (int64_t k = 0; k < count; k++)
    CHECK(cudaMemcpyAsync(copied + COPIED_BYTES, copied, COPIED_BYTES, cudaMemcpyDefault, NULL));
}

static void report(void) {
  record("iterations", iterations);
  CHECK(cudaMalloc((void **)&copied, 2 * (size_t)COPIED_BYTES) ||
        cudaMemset(copied, 0x5b, COPIED_BYTES));
  record("copy_rate", 2.0 * COPIED_BYTES / time_batches(copy));
  CHECK(cudaFree(copied));
}

static void unload(void) {
  CHECK(cusparseDestroySpMat(matrix) || cusparseDestroyDnVec(p_vector) ||
        cusparseDestroyDnVec(q_vector));
  void *const arrays[] = {r, z, p, q, weights, row_start, column_index, workspace};
  for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
    CHECK(cudaFree(arrays[k]));
}

const solver_driver driver = {
    .load = load, .begin_solves = begin_solves, .solve = solve, .report = report, .unload = unload};
