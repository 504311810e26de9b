/* CG as it is usually written with cuSPARSE and cuBLAS, on one rank. It also prints the bandwidth
 * of a copy on the same GPU. */
#include "bench/krylov/driver.h"
#include "bench/problem.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <stdio.h>
#include <stdlib.h>

const char driver_name[] = "cuSPARSE";
const bool driver_has_threads = false;

static const double one = 1, zero = 0;
static cublasHandle_t blas;
static cusparseHandle_t sparse;
static cusparseSpMatDescr_t matrix;
static cusparseDnVecDescr_t p_vector, q_vector;
static double *b, *x, *r, *z, *p, *q, *weights, tolerance;
static void *workspace;
static int32_t n, most_iterations;

#define CHECK(call) ((call) ? die("%s failed", #call) : (void)0)

/* `values` may be NULL. */
static void *upload(const void *values, int64_t count, size_t size) {
  void *copy = NULL;
  CHECK(cudaMalloc(&copy, (size_t)count * size + 1));
  if (values)
    CHECK(cudaMemcpy(copy, values, (size_t)count * size, cudaMemcpyHostToDevice));
  return copy;
}

static void print_bandwidth(void) {
  const int64_t bytes = INT64_C(1) << 30, copies = 20;
  char *both = upload(NULL, 2 * bytes, 1);
  cudaEvent_t start = NULL, end = NULL;
  float milliseconds = 0;
  CHECK(cudaEventCreate(&start) || cudaEventCreate(&end) || cudaMemset(both, 0x5b, (size_t)bytes));
  for (int64_t copy = -1; copy < copies; copy++) {
    if (copy == 0)
      CHECK(cudaEventRecord(start, NULL));
    CHECK(cudaMemcpyAsync(both + bytes, both, (size_t)bytes, cudaMemcpyDeviceToDevice, NULL));
  }
  CHECK(cudaEventRecord(end, NULL) || cudaEventSynchronize(end) ||
        cudaEventElapsedTime(&milliseconds, start, end));
  printf("a copy on this GPU: %.0f GB/s, read plus written\n",
         (double)(2 * bytes * copies) / milliseconds / 1e6);
}

void driver_set_up(const rows *system, const char *options, double rtol, int32_t limit) {
  const int32_t entries = system->start[system->count];
  size_t bytes = 0;
  (void)options;
  if (system->count != system->n)
    die("this driver takes one rank");
  n = system->n;
  tolerance = rtol;
  most_iterations = limit;
  double *inverses = allocate(n, sizeof *inverses);
  for (int32_t i = 0; i < n; i++)
    for (int32_t k = system->start[i]; k < system->start[i + 1]; k++)
      if (system->index[k] == i)
        inverses[i] = 1 / system->values[k];
  weights = upload(inverses, n, sizeof(double));
  free(inverses);
  b = upload(system->b, n, sizeof(double));
  double **work[] = {&x, &r, &z, &p, &q};
  for (size_t k = 0; k < sizeof work / sizeof *work; k++)
    *work[k] = upload(NULL, n, sizeof(double));
  CHECK(cublasCreate(&blas) || cusparseCreate(&sparse));
  CHECK(cusparseCreateCsr(&matrix, n, n, entries, upload(system->start, n + 1, 4),
                          upload(system->index, entries, 4), upload(system->values, entries, 8),
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                          CUDA_R_64F));
  CHECK(cusparseCreateDnVec(&p_vector, n, p, CUDA_R_64F) ||
        cusparseCreateDnVec(&q_vector, n, q, CUDA_R_64F));
  CHECK(cusparseSpMV_bufferSize(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, p_vector,
                                &zero, q_vector, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
  workspace = upload(NULL, (int64_t)bytes, 1);
#if CUSPARSE_VERSION >= 12300
  CHECK(cusparseSpMV_preprocess(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, p_vector,
                                &zero, q_vector, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, workspace));
#endif
}

int32_t driver_solve(void) {
  double norm = 0, rho = 0, curvature = 0;
  int32_t iterations = 0;
  CHECK(cudaMemset(x, 0, (size_t)n * sizeof *x) || cudaMemset(p, 0, (size_t)n * sizeof *p));
  CHECK(cublasDcopy(blas, n, b, 1, r, 1) || cublasDnrm2(blas, n, r, 1, &norm));
  for (const double target = tolerance * norm; norm > target && iterations < most_iterations;
       iterations++) {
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
  return iterations;
}

void driver_finish(double *solution) {
  CHECK(cudaMemcpy(solution, x, (size_t)n * sizeof *x, cudaMemcpyDeviceToHost));
  print_bandwidth();
  CHECK(cudaDeviceReset());
}
