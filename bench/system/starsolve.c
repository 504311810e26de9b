/* StarSolve on a sparse or dense system. Unless the options name a method, it is the factorization
 * that suits the kind of matrix. */
#include "bench/harness/context.h"
#include "bench/system/driver.h"

#include <starsolve/dense.h>

static const problem *pattern;
static starsolve_matrix *matrix;
static starsolve_solver *solver;
static starsolve_vector *b, *x;
static double *solution;
static int32_t vector_columns;

static void load(const problem *source, double *values) {
  const char *const methods[] = {
      [DEFINITE] = "method=cholesky", [SYMMETRIC] = "method=ldlt", [GENERAL] = "method=lu"};
  pattern = source;
  if (source->storage == DENSE)
    check(starsolve_matrix_create_dense(context, STARSOLVE_F64, source->n, source->n, 0, values,
                                        source->kind == GENERAL ? 0 : STARSOLVE_LOWER, &matrix));
  else
    check(starsolve_matrix_create_csr(context, STARSOLVE_F64, source->rows, source->n,
                                      source->own_start, source->index + source->first_entry,
                                      values + source->first_entry,
                                      source->storage == UPPER ? STARSOLVE_UPPER : 0, &matrix));
  check(starsolve_solver_create(matrix, setting("method", NULL) ? NULL : methods[source->kind],
                                &solver));
}

static void analyse(void) {
  check(starsolve_solver_analyse(solver));
}

static void factor(void) {
  check(starsolve_solver_factor(solver));
}

static void refactor(double *values) {
  check(starsolve_matrix_set_values(matrix, values + pattern->first_entry));
  factor();
}

static void destroy_vectors(void) {
  check(starsolve_vector_destroy(b));
  check(starsolve_vector_destroy(x));
  b = x = NULL;
  vector_columns = 0;
}

/* Waits until the values are where the peers get theirs. */
static void settle(const starsolve_vector *vector) {
  const starsolve_memory side = on_gpu() ? STARSOLVE_MEMORY_DEVICE : STARSOLVE_MEMORY_HOST;
  void *values = NULL;
  check(starsolve_vector_acquire(vector, side, STARSOLVE_ACCESS_READ, NULL, &values));
  check(starsolve_vector_release(vector));
}

/* The vectors are kept from one solve to the next, as a user's are. */
static void begin_solves(int32_t columns, double *right_sides, double *solutions) {
  solution = solutions;
  if (columns != vector_columns) {
    destroy_vectors();
    check(starsolve_vector_create(context, STARSOLVE_F64, pattern->rows, columns, &b));
    check(starsolve_vector_create(context, STARSOLVE_F64, pattern->rows, columns, &x));
    vector_columns = columns;
  }
  check(starsolve_vector_set_values(b, pattern->n, right_sides + pattern->first_row));
  check(starsolve_vector_fill(x, 0, 0));
  settle(b);
  settle(x);
}

static void solve(void) {
  check_solve(starsolve_solver_solve(solver, b, x));
}

static void end_solves(void) {
  check(starsolve_vector_get_values(x, pattern->n, solution + pattern->first_row));
}

static double factorizations(void) {
  double count = 0;
  return starsolve_solver_get_stat(solver, "factorizations", &count) == STARSOLVE_SUCCESS ? count
                                                                                          : 0;
}

static void report(void) {
  record_stat(iterates() ? "iterations" : "refinements", solver, "iterations");
  record_stat("order", solver, "seconds.order");
  record_stat("factor_alone", solver, "seconds.factor");
  record_stat("factor_nnz", solver, "factor_nnz");
  record_stat("flops", solver, "factor_flops");
  record_stat("delayed", solver, "delayed_pivots");
  if (ranks_count() > 1)
    record_stat("share", solver, "factor_share");
}

static void unload(void) {
  destroy_vectors();
  check(starsolve_solver_destroy(solver));
  check(starsolve_matrix_destroy(matrix));
}

const solver_driver driver = {.load = load,
                              .analyse = analyse,
                              .factor = factor,
                              .refactor = refactor,
                              .begin_solves = begin_solves,
                              .solve = solve,
                              .end_solves = end_solves,
                              .factorizations = factorizations,
                              .report = report,
                              .unload = unload};
