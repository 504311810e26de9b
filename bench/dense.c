/* Times the dense factorizations in double precision, beside one call of cuSOLVER on the whole
 * matrix. Each figure is the least of three runs after a first, with the matrix already in place.
 *
 *   dense N OPTIONS...    such as: dense 8192 device=cuda "device=cuda panel_width=1024" */
#include "src/matrix/matrix.h"
#include "src/runtime/clock.h"

#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <math.h>
#include <starsolve.h>
#include <starsolve/dense.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 4 };

#define MUST(call) must((int)(call), #call)

static void must(int status, const char *call) {
  if (!status)
    return;
  fprintf(stderr, "%s: status %d: %s\n", call, status, starsolve_error_detail());
  exit(1);
}

/* Random. Cholesky takes the lower triangle, whose diagonal is then raised to make it definite. */
static void fill(double *a, size_t n, bool pivoted) {
  uint64_t state = 1;
  for (size_t k = 0; k < n * n; k++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    a[k] = (double)(state >> 11) * 0x1p-52 - 1;
  }
  for (size_t k = 0; k < n && !pivoted; k++)
    a[k * (n + 1)] += 2 * sqrt((double)n);
}

static void print(const char *who, int n, bool pivoted, double seconds) {
  printf("%-8s n=%d %-36s %8.1f ms %7.2f Tflop/s", pivoted ? "lu" : "cholesky", n, who,
         1e3 * seconds, (pivoted ? 2 : 1) * pow(n, 3) / 3 / seconds / 1e12);
}

static void time_cusolver(const double *given, int n, bool pivoted) {
  const size_t bytes = (size_t)n * (size_t)n * sizeof *given;
  cusolverDnHandle_t handle = NULL;
  double *a = NULL, *work = NULL, least = INFINITY;
  int *pivots = NULL, size = 0, info = 0;
  MUST(cusolverDnCreate(&handle));
  MUST(cudaMalloc((void **)&a, bytes));
  MUST(cudaMalloc((void **)&pivots, ((size_t)n + 1) * sizeof *pivots));
  MUST(pivoted ? cusolverDnDgetrf_bufferSize(handle, n, n, a, n, &size)
               : cusolverDnDpotrf_bufferSize(handle, CUBLAS_FILL_MODE_LOWER, n, a, n, &size));
  MUST(cudaMalloc((void **)&work, (size_t)size * sizeof *work));
  for (int run = 0; run < RUNS; run++) {
    MUST(cudaMemcpy(a, given, bytes, cudaMemcpyDefault));
    MUST(cudaDeviceSynchronize());
    const double start = ss_clock_seconds();
    MUST(pivoted
             ? cusolverDnDgetrf(handle, n, n, a, n, work, pivots, pivots + n)
             : cusolverDnDpotrf(handle, CUBLAS_FILL_MODE_LOWER, n, a, n, work, size, pivots + n));
    MUST(cudaMemcpy(&info, pivots + n, sizeof info, cudaMemcpyDefault));
    MUST(info);
    least = run ? fmin(least, ss_clock_seconds() - start) : least;
  }
  print("cuSOLVER", n, pivoted, least);
  putchar('\n');
  cudaFree(a), cudaFree(work), cudaFree(pivots);
  cusolverDnDestroy(handle);
}

/* The time includes the look at every value, and the copy of the matrix into the factor. */
static void time_ours(const double *given, int n, bool pivoted, const char *options) {
  starsolve_context *context = NULL;
  starsolve_matrix *matrix = NULL;
  starsolve_solver *solver = NULL;
  double *x = malloc((size_t)n * sizeof *x), least = INFINITY, first = 0, norm = 0;
  double seconds = 0, error = 0, steps = 0;
  MUST(starsolve_context_create(options, &context));
  MUST(starsolve_matrix_create_dense(context, STARSOLVE_F64, n, n, 0, given,
                                     pivoted ? 0 : STARSOLVE_LOWER, &matrix));
  MUST(starsolve_solver_create(matrix, NULL, &solver));
  for (int run = 0; run < RUNS; run++) {
    MUST(starsolve_matrix_scale(matrix, 2, 0));
    MUST(matrix->kind->norm(matrix, &norm)); /* waits for that */
    const double start = ss_clock_seconds();
    MUST(starsolve_solver_factor(solver));
    seconds = ss_clock_seconds() - start;
    least = run ? fmin(least, seconds) : least;
    first = run ? first : seconds;
    MUST(starsolve_solver_solve_array(solver, 1, given + n / 2, x));
  }
  MUST(starsolve_solver_get_stat(solver, "seconds.solve", &seconds));
  MUST(starsolve_solver_get_stat(solver, "backward_error", &error));
  MUST(starsolve_solver_get_stat(solver, "iterations", &steps));
  print(options, n, pivoted, least);
  printf("  first %.0f ms; solve %.1f ms, %.0f steps, error %.0e\n", 1e3 * first, 1e3 * seconds,
         steps, error);
  fflush(stdout);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  starsolve_context_destroy(context);
  free(x);
}

int main(int count, char **words) {
  const int n = count > 2 ? (int)strtol(words[1], NULL, 10) : 0;
  double *host = n > 1 ? malloc((size_t)n * (size_t)n * sizeof *host) : NULL, *device = NULL;
  if (!host) {
    fputs("usage: dense N OPTIONS..., for an N that fits in memory\n", stderr);
    return 2;
  }
  const size_t bytes = (size_t)n * (size_t)n * sizeof *host;
  starsolve_context *keeps_starpu = NULL;
  /* This comes first, because StarPU resets the GPU when it calibrates a new machine. */
  MUST(starsolve_context_create(NULL, &keeps_starpu));
  const bool has_gpu = cudaMalloc((void **)&device, bytes) == cudaSuccess;
  for (int pivoted = 0; pivoted < 2; pivoted++) {
    fill(host, (size_t)n, pivoted);
    if (has_gpu)
      MUST(cudaMemcpy(device, host, bytes, cudaMemcpyDefault));
    for (int k = 2; k < count; k++)
      time_ours(has_gpu ? device : host, n, pivoted, words[k]);
    if (has_gpu)
      time_cusolver(device, n, pivoted);
  }
  starsolve_context_destroy(keeps_starpu);
  cudaFree(device);
  free(host);
  return 0;
}
