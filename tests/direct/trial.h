/* A system with a known solution, on any number of ranks, in units that are then changed. */
#ifndef TESTS_DIRECT_TRIAL_H
#define TESTS_DIRECT_TRIAL_H

#include "tests/ranks.h"
#include "tests/systems.h"

#include <lapacke.h>

/* The solver gets R A C and R b, where R and C are powers of two. `x` solves A x = b. */
typedef struct {
  test_system a; /* every entry, without duplicates */
  double complex *b, *x;
  int *rows, *columns; /* the exponents in R and in C */
} trial;

static inline trial make_trial(starsolve_scalar scalar, int n, int capacity) {
  const size_t size = (size_t)n, most = (size_t)capacity;
  return (trial){{scalar, n, 0, capacity, zeros(most, sizeof(int)), zeros(most, sizeof(int)),
                  zeros(most, sizeof(double complex))},
                 zeros(size, sizeof(double complex)),
                 zeros(size, sizeof(double complex)),
                 zeros(size, sizeof(int)),
                 zeros(size, sizeof(int))};
}

static inline void free_trial(trial *t) {
  free_system(&t->a);
  free(t->b), free(t->x), free(t->rows), free(t->columns);
}

static inline double complex rounded(starsolve_scalar scalar, double complex value) {
  return is_single(scalar) ? (double complex)(float complex)value : value;
}

static inline void put(trial *t, int i, int j, double complex value) {
  add_entry(&t->a, i, j, rounded(t->a.scalar, value));
}

/* Sets b = A x. */
static inline void multiply_out(const trial *t) {
  for (int e = 0; e < t->a.entries; e++)
    t->b[t->a.row[e]] += t->a.value[e] * t->x[t->a.column[e]];
  for (int i = 0; i < t->a.n; i++)
    t->b[i] = rounded(t->a.scalar, t->b[i]);
}

/* Sets x by LAPACK, with each row divided by its largest entry, and gives the condition number. */
static inline double solve_densely(const trial *t) {
  const int n = t->a.n;
  double complex *dense = zeros((size_t)n * n, sizeof *dense);
  double *largest = zeros((size_t)n, sizeof *largest), reciprocal = 0;
  int *pivots = zeros((size_t)n, sizeof *pivots);
  for (int e = 0; e < t->a.entries; e++)
    largest[t->a.row[e]] = fmax(largest[t->a.row[e]], cabs(t->a.value[e]));
  for (int e = 0; e < t->a.entries; e++)
    dense[t->a.row[e] + t->a.column[e] * n] = t->a.value[e] / largest[t->a.row[e]];
  for (int i = 0; i < n; i++)
    t->x[i] = t->b[i] / largest[i];
  const double norm = LAPACKE_zlange(LAPACK_COL_MAJOR, 'I', n, n, dense, n);
  if (LAPACKE_zgesv(LAPACK_COL_MAJOR, n, 1, dense, n, pivots, t->x, n) == 0)
    LAPACKE_zgecon(LAPACK_COL_MAJOR, 'I', n, dense, n, norm, &reciprocal);
  free(dense), free(largest), free(pivots);
  return 1 / reciprocal;
}

static inline starsolve_matrix *scaled_matrix(starsolve_context *context, const trial *t,
                                              bool is_dense) {
  const test_system *a = &t->a;
  const size_t count = is_dense ? (size_t)a->n * a->n : (size_t)a->entries;
  double complex *scaled = zeros(count, sizeof *scaled);
  for (int e = 0; e < a->entries; e++)
    scaled[is_dense ? a->row[e] + a->column[e] * a->n : e] =
        a->value[e] * ldexp(1, t->rows[a->row[e]] + t->columns[a->column[e]]);
  void *values = narrow(a->scalar, scaled, count);
  starsolve_matrix *matrix = NULL;
  if (is_dense)
    MUST(starsolve_matrix_create_dense(context, a->scalar, a->n, a->n, 0, values, 0, &matrix));
  else
    MUST(starsolve_matrix_create_coo(context, a->scalar, a->n, a->n, rank == 0 ? a->entries : 0,
                                     a->row, a->column, values, 0, &matrix));
  free(scaled), free(values);
  return matrix;
}

typedef struct {
  starsolve_status status;
  double error;         /* against the trial's x, in its units */
  double componentwise; /* the backward error in the rows where b is not 0 */
  double reported, steps;
  double rank, negative, zero; /* NaN where the solver has none */
  char detail[256];
  bool keeps_x, has_determinant;
} outcome;

static inline void measure_solution(const trial *t, const double complex *x, outcome *found) {
  const size_t n = (size_t)t->a.n;
  long double complex *r = zeros(n, sizeof *r);
  double *terms = zeros(n, sizeof *terms), size = 0;
  for (int e = 0; e < t->a.entries; e++) {
    r[t->a.row[e]] += (long double complex)t->a.value[e] * x[t->a.column[e]];
    terms[t->a.row[e]] += cabs(t->a.value[e] * x[t->a.column[e]]);
  }
  for (size_t i = 0; i < n; i++) {
    if (t->b[i] != 0)
      found->componentwise =
          worse(found->componentwise, (double)cabsl(t->b[i] - r[i]) / (terms[i] + cabs(t->b[i])));
    found->error = worse(found->error, cabs(x[i] - t->x[i]));
    size = fmax(size, cabs(t->x[i]));
  }
  found->error /= size;
  free(r), free(terms);
}

static inline outcome run_trial(starsolve_context *context, const trial *t, const char *place,
                                const char *options, bool is_dense) {
  const starsolve_scalar scalar = t->a.scalar;
  const double mark = 7;
  starsolve_matrix *matrix = scaled_matrix(context, t, is_dense);
  starsolve_solver *solver = solver_of(matrix, place, options);
  starsolve_vector *b = NULL, *x = NULL;
  int64_t first = 0, own = 0;
  MUST(starsolve_matrix_get_shape(matrix, NULL, &own, NULL));
  MUST(starsolve_matrix_get_range(matrix, &first, NULL, NULL, NULL));
  MUST(starsolve_vector_create(context, scalar, own, 1, &b));
  MUST(starsolve_vector_create(context, scalar, own, 1, &x));
  double complex *whole = zeros((size_t)t->a.n, sizeof *whole);
  for (int64_t i = first; i < first + own; i++)
    whole[i] = t->b[i] * ldexp(1, t->rows[i]);
  void *values = narrow(scalar, whole + first, (size_t)own);
  MUST(starsolve_vector_set_values(b, 0, values));
  MUST(starsolve_vector_fill(x, mark, 0));
  outcome found = {.status = starsolve_solver_solve(solver, b, x), .keeps_x = true};
  snprintf(found.detail, sizeof found.detail, "%s",
           found.status ? starsolve_error_detail() : "success");
  MUST(starsolve_vector_get_values(x, 0, values));
  for (int64_t i = first; i < first + own; i++) {
    found.keeps_x &= widen(scalar, values, (size_t)(i - first)) == mark;
    whole[i] = widen(scalar, values, (size_t)(i - first)) * ldexp(1, t->columns[i]);
  }
  ranks_sum((double *)whole, 2 * t->a.n);
  measure_solution(t, whole, &found);
  found.reported = stat_of(solver, "componentwise_error");
  found.steps = stat_of(solver, "iterations");
  found.has_determinant = !isnan(stat_of(solver, "log_abs_det"));
  found.rank = stat_of(solver, "rank");
  found.negative = stat_of(solver, "inertia.negative");
  found.zero = stat_of(solver, "inertia.zero");
  free(values), free(whole);
  starsolve_vector_destroy(b), starsolve_vector_destroy(x);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  return found;
}

#endif
