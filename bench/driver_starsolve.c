#include "bench/driver.h"
#include "bench/ranks.h"

#include <starsolve.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef BENCH_MPI
#include <starsolve/mpi.h>
#endif

static starsolve_context *context;
static starsolve_matrix *matrix;
static starsolve_solver *solver;
static starsolve_vector *b, *x;
static const problem *pattern;
static double *first_values, *solution;
static int32_t *own_start, solved_columns;

static int32_t first_row(int32_t rank) {
  return (int32_t)((int64_t)pattern->n * rank / ranks_count());
}

static int32_t rows_of(int32_t rank) {
  return first_row(rank + 1) - first_row(rank);
}

static int32_t first_entry(void) {
  return pattern->start[first_row(ranks_own())];
}

static void check(starsolve_status status) {
  if (status != STARSOLVE_SUCCESS)
    die("%s: %s", starsolve_status_string(status), starsolve_error_detail());
}

void driver_start(bool on_device, const char *options, char *version, size_t size) {
  char all[1024];
  snprintf(all, sizeof all, "device=%s %s", on_device ? "cuda" : "cpu", options);
#ifdef BENCH_MPI
  if (ranks_count() > 1)
    check(starsolve_context_create_mpi(MPI_COMM_WORLD, all, &context));
#endif
  if (!context)
    check(starsolve_context_create(all, &context));
  const char *gpu = "";
  double cores = 0;
  check(starsolve_context_get_stat_text(context, "device", &gpu));
  check(starsolve_context_get_stat(context, "workers.cpu", &cores));
  snprintf(version, size, "StarSolve %s, %d x %.0f CPU workers%s%s", starsolve_version_string(),
           ranks_count(), cores, on_device ? ", " : "", on_device ? gpu : "");
}

void driver_stop(void) {
  check(starsolve_context_destroy(context));
}

void driver_load(const problem *source, double *values) {
  pattern = source;
  first_values = values;
  own_start = allocate(rows_of(ranks_own()) + 1, sizeof *own_start);
  for (int32_t i = 0; i <= rows_of(ranks_own()); i++)
    own_start[i] = pattern->start[first_row(ranks_own()) + i] - first_entry();
}

void driver_unload(void) {
  check(starsolve_solver_destroy(solver));
  check(starsolve_matrix_destroy(matrix));
  free(own_start);
}

/* Making the matrix is timed too: the peers read the caller's arrays within their analysis. */
void driver_analyse(void) {
  const char *const methods[] = {
      [BY_CHOLESKY] = "method=cholesky", [BY_LDLT] = "method=ldlt", [BY_LU] = "method=lu"};
  check(starsolve_matrix_create_csr(context, STARSOLVE_F64, rows_of(ranks_own()), pattern->n,
                                    own_start, pattern->index + first_entry(),
                                    first_values + first_entry(),
                                    pattern->method == BY_LU ? 0 : STARSOLVE_UPPER, &matrix));
  check(starsolve_solver_create(matrix, methods[pattern->method], &solver));
  check(starsolve_solver_analyse(solver));
}

void driver_factor(void) {
  check(starsolve_solver_factor(solver));
}

void driver_refactor(double *values) {
  check(starsolve_matrix_set_values(matrix, values + first_entry()));
  check(starsolve_solver_factor(solver));
}

void driver_count(double *factor_entries, double *flops) {
  check(starsolve_solver_get_stat(solver, "factor_nnz", factor_entries));
  check(starsolve_solver_get_stat(solver, "factor_flops", flops));
  const char *const counts[] = {"factorizations", "delayed_pivots", "factor_share"};
  for (size_t k = 0; k < sizeof counts / sizeof *counts; k++) {
    double count = 0;
    if (starsolve_solver_get_stat(solver, counts[k], &count) == STARSOLVE_SUCCESS)
      harness_print(counts[k], count);
  }
}

bool driver_refine(int32_t steps) {
  (void)steps;
  return false;
}

void driver_begin_solves(int32_t columns, double *right_sides, double *solutions) {
  solution = solutions;
  solved_columns = columns;
  check(starsolve_vector_create(context, STARSOLVE_F64, rows_of(ranks_own()), columns, &b));
  check(starsolve_vector_create(context, STARSOLVE_F64, rows_of(ranks_own()), columns, &x));
  check(starsolve_vector_set_values(b, pattern->n, right_sides + first_row(ranks_own())));
}

void driver_solve(void) {
  check(starsolve_solver_solve(solver, b, x));
}

void driver_end_solves(void) {
  check(starsolve_vector_get_values(x, pattern->n, solution + first_row(ranks_own())));
  for (int64_t column = 0; column < solved_columns; column++)
    for (int32_t rank = 0; rank < ranks_count(); rank++)
      ranks_broadcast(solution + column * pattern->n + first_row(rank), rows_of(rank), rank);
  check(starsolve_vector_destroy(b));
  check(starsolve_vector_destroy(x));
}
