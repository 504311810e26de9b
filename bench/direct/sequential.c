/* The driver of KLU, UMFPACK and SuperLU. All three get the same iterative refinement, in working
 * precision: x += A^-1 (b - A x). */
#include "bench/direct/sequential.h"

#include <stdlib.h>
#include <string.h>

static const problem *matrix;
static double *values, *right_sides, *solutions, *residual;
static int32_t steps, columns;

static void load(const problem *source, double *given) {
  matrix = source;
  values = given;
  residual = allocate(matrix->n, sizeof *residual);
}

static void unload(void) {
  lu_free();
  free(residual);
}

static void analyse(void) {
  lu_analyse(matrix, values);
}

static void factor(void) {
  lu_factor(values, false);
}

static void refactor(double *given) {
  values = given;
  lu_factor(values, true);
}

static void refine(int32_t count) {
  steps = count;
}

static void begin_solves(int32_t count, double *b, double *x) {
  columns = count;
  right_sides = b;
  solutions = x;
}

static void solve_column(const double *b, double *x) {
  const size_t bytes = (size_t)matrix->n * sizeof *x;
  lu_solve(memcpy(x, b, bytes));
  for (int32_t step = 0; step < steps; step++) {
    memcpy(residual, b, bytes);
    for (int32_t j = 0; j < matrix->n; j++)
      for (int32_t k = matrix->start[j]; k < matrix->start[j + 1]; k++)
        residual[matrix->index[k]] -= values[k] * x[j];
    lu_solve(residual);
    for (int32_t i = 0; i < matrix->n; i++)
      x[i] += residual[i];
  }
}

static void solve(void) {
  for (int64_t c = 0; c < columns; c++)
    solve_column(right_sides + c * matrix->n, solutions + c * matrix->n);
}

static void report(void) {
  record("factor_nnz", lu_entries());
}

const solver_driver driver = {.by_columns = true,
                              .load = load,
                              .analyse = analyse,
                              .factor = factor,
                              .refactor = refactor,
                              .refine = refine,
                              .begin_solves = begin_solves,
                              .solve = solve,
                              .report = report,
                              .unload = unload};

void driver_stop(void) {}
