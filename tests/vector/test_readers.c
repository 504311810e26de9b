/* Calls that only read a vector do not wait for the caller's own acquire for reading. */
#include "tests/ranks.h"

#include <unistd.h>

enum { ROWS = 8, PATIENCE_SECONDS = 60 };

/* Enough for any bookkeeping that is done once in so many reads. */
enum { REPEATS = 200 };

/* tridiag(-1, 3, -1), so that neighbouring ranks send each other values straight from x. */
static starsolve_matrix *create_tridiagonal(starsolve_context *context) {
  const int32_t total = ranks * ROWS;
  int32_t start[ROWS + 1] = {0}, column[3 * ROWS], count = 0;
  double value[3 * ROWS];
  for (int32_t i = rank * ROWS; i < (rank + 1) * ROWS; i++) {
    for (int32_t j = i > 0 ? i - 1 : 0; j <= i + 1 && j < total; j++) {
      column[count] = j;
      value[count++] = i == j ? 3 : -1;
    }
    start[i % ROWS + 1] = count;
  }
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_csr(context, STARSOLVE_F64, ROWS, total, start, column, value, 0,
                                   &matrix));
  return matrix;
}

/* Whether y = A x for an x of ones: 2 in the first and last rows, and 1 between them. */
static bool has_row_sums(const starsolve_vector *y) {
  double values[ROWS];
  bool right = true;
  MUST(starsolve_vector_get_values(y, 0, values));
  for (int32_t i = rank * ROWS; i < (rank + 1) * ROWS; i++)
    right &= values[i % ROWS] == 1 + (i == 0) + (i == ranks * ROWS - 1);
  return right;
}

static void test_products(starsolve_matrix *matrix, starsolve_vector *ones, starsolve_vector *y) {
  bool right = true;
  void *values = NULL;
  MUST(starsolve_vector_acquire(ones, STARSOLVE_MEMORY_HOST, STARSOLVE_ACCESS_READ, NULL, &values));
  for (int32_t turn = 0; turn < REPEATS; turn++) {
    MUST(starsolve_vector_fill(y, 0, 0));
    MUST(starsolve_matrix_apply_as(matrix, turn % 2 ? STARSOLVE_TRANSPOSED : STARSOLVE_PLAIN, ones,
                                   y));
    right &= has_row_sums(y);
  }
  MUST(starsolve_vector_release(ones));
  all_ok(right, "products with a vector that is acquired for reading");
}

static void test_solve(starsolve_matrix *matrix, const char *options, const starsolve_vector *b,
                       starsolve_vector *x) {
  starsolve_solver *solver = NULL;
  double solution[ROWS];
  bool right = true;
  void *values = NULL;
  MUST(starsolve_solver_create(matrix, options, &solver));
  MUST(starsolve_vector_fill(x, 0, 0));
  MUST(starsolve_vector_acquire(b, STARSOLVE_MEMORY_HOST, STARSOLVE_ACCESS_READ, NULL, &values));
  MUST(starsolve_solver_solve(solver, b, x));
  MUST(starsolve_vector_get_values(x, 0, solution));
  MUST(starsolve_vector_release(b));
  for (int32_t i = 0; i < ROWS; i++)
    right &= solution[i] > 1 - 1e-6 && solution[i] < 1 + 1e-6;
  all_ok(right, "%s, with a right-hand side that is acquired for reading", options);
  MUST(starsolve_solver_destroy(solver));
}

int main(void) {
  alarm(PATIENCE_SECONDS); /* the fault is a deadlock */
  ranks_begin();
  starsolve_context *context = ranks_context("device=cpu");
  starsolve_matrix *matrix = create_tridiagonal(context);
  starsolve_vector *x = NULL, *y = NULL;
  MUST(starsolve_vector_create(context, STARSOLVE_F64, ROWS, 1, &x));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, ROWS, 1, &y));
  MUST(starsolve_vector_fill(x, 1, 0));
  test_products(matrix, x, y);
  test_solve(matrix, "method=cholesky", y, x);
  test_solve(matrix, "method=cg", y, x);
  MUST(starsolve_vector_destroy(x));
  MUST(starsolve_vector_destroy(y));
  MUST(starsolve_matrix_destroy(matrix));
  MUST(starsolve_context_destroy(context));
  return ranks_finish();
}
