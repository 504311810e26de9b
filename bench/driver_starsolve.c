#include "bench/driver.h"

#include <starsolve.h>
#include <stdio.h>

static starsolve_context *context;
static starsolve_matrix *matrix;
static starsolve_solver *solver;
static starsolve_vector *b, *x;
static const problem *pattern;
static double *first_values, *solution;

static void check(starsolve_status status) {
  if (status != STARSOLVE_SUCCESS)
    die("%s: %s", starsolve_status_string(status), starsolve_error_detail());
}

void driver_start(bool on_device, const char *options, char *version, size_t size) {
  char all[1024];
  snprintf(all, sizeof all, "method=cholesky device=%s %s", on_device ? "cuda" : "cpu", options);
  check(starsolve_context_create(all, &context));
  const char *gpu = "";
  double cores = 0;
  check(starsolve_context_get_stat_text(context, "device", &gpu));
  check(starsolve_context_get_stat(context, "workers.cpu", &cores));
  snprintf(version, size, "StarSolve %s, %.0f CPU workers%s%s", starsolve_version_string(), cores,
           on_device ? ", " : "", on_device ? gpu : "");
}

void driver_stop(void) {
  check(starsolve_context_destroy(context));
}

void driver_load(const problem *source, double *values) {
  pattern = source;
  first_values = values;
}

void driver_unload(void) {
  check(starsolve_solver_destroy(solver));
  check(starsolve_matrix_destroy(matrix));
}

/* Making the matrix is timed too: the peers read the caller's arrays within their analysis. */
void driver_analyse(void) {
  check(starsolve_matrix_create_csr(context, STARSOLVE_F64, pattern->n, pattern->n, pattern->start,
                                    pattern->index, first_values, STARSOLVE_UPPER, &matrix));
  check(starsolve_solver_create(matrix, NULL, &solver));
  check(starsolve_solver_analyse(solver));
}

void driver_factor(void) {
  check(starsolve_solver_factor(solver));
}

void driver_refactor(double *values) {
  check(starsolve_matrix_set_values(matrix, values));
  check(starsolve_solver_factor(solver));
}

void driver_count(double *factor_entries, double *flops) {
  check(starsolve_solver_get_stat(solver, "factor_nnz", factor_entries));
  check(starsolve_solver_get_stat(solver, "factor_flops", flops));
}

void driver_begin_solves(int32_t columns, double *right_sides, double *solutions) {
  solution = solutions;
  check(starsolve_vector_create(context, STARSOLVE_F64, pattern->n, columns, &b));
  check(starsolve_vector_create(context, STARSOLVE_F64, pattern->n, columns, &x));
  check(starsolve_vector_set_values(b, 0, right_sides));
}

void driver_solve(void) {
  check(starsolve_solver_solve(solver, b, x));
}

void driver_end_solves(void) {
  check(starsolve_vector_get_values(x, 0, solution));
  check(starsolve_vector_destroy(b));
  check(starsolve_vector_destroy(x));
}
