/* Seeded systems on any number of ranks, and their residuals by code that the library does not
 * share. */
#ifndef TESTS_KRYLOV_PROBLEM_H
#define TESTS_KRYLOV_PROBLEM_H

#include "tests/ranks.h"
#include "tests/systems.h"

typedef enum { DEFINITE, INDEFINITE, UNSYMMETRIC, FIVE_VALUES } problem_kind;

/* Every rank knows all entries, and holds its own rows of b and x. */
typedef struct {
  test_system all;
  starsolve_matrix *matrix;
  int first, rows;
  void *b, *x;
} problem;

static inline void add_stencil(test_system *a, problem_kind kind, int i, int side) {
  const double diagonal = 4.5 + random_below(64) / 16.0;
  add_entry(a, i, i,
            kind == FIVE_VALUES                ? 1 + i % 5
            : kind == INDEFINITE && i % 3 == 0 ? -diagonal
                                               : diagonal);
  for (int step = 1; step <= side && step <= i && kind != FIVE_VALUES; step *= side) {
    const double complex value = 0.25 * random_value(a->scalar) - 0.75;
    add_entry(a, i, i - step, value);
    add_entry(a, i - step, i, kind == UNSYMMETRIC ? random_value(a->scalar) / 2 : conj(value));
  }
}

/* With no rows yet. */
static inline test_system blank_system(starsolve_scalar scalar, int capacity) {
  test_system a = {.scalar = scalar, .capacity = capacity};
  a.row = zeros((size_t)capacity, sizeof *a.row);
  a.column = zeros((size_t)capacity, sizeof *a.column);
  a.value = zeros((size_t)capacity, sizeof *a.value);
  return a;
}

/* With a random b. Ranks start at multiples of `unit`, and the second of several has no rows. */
static inline problem distribute(starsolve_context *context, test_system all, int unit) {
  const starsolve_scalar scalar = all.scalar;
  const int n = all.n;
  const int owners = ranks > 2 ? ranks - 1 : ranks, place = ranks > 2 && rank > 1 ? rank - 1 : rank;
  problem p = {.all = all, .first = n / unit * place / owners * unit};
  p.rows = ranks > 2 && rank == 1
               ? 0
               : (place + 1 == owners ? n : n / unit * (place + 1) / owners * unit) - p.first;
  void *values = narrow(scalar, p.all.value, (size_t)p.all.entries);
  MUST(starsolve_matrix_create_coo(context, scalar, p.rows, p.rows, rank == 0 ? p.all.entries : 0,
                                   p.all.row, p.all.column, values, STARSOLVE_OWN_SIZES,
                                   &p.matrix));
  free(values);
  char *b = random_array(scalar, (size_t)n);
  memmove(b, b + (size_t)p.first * size_of(scalar), (size_t)p.rows * size_of(scalar));
  p.b = b;
  p.x = zeros((size_t)n, size_of(scalar));
  return p;
}

static inline problem make_problem(starsolve_context *context, problem_kind kind,
                                   starsolve_scalar scalar, int n) {
  test_system all = blank_system(scalar, 5 * n);
  all.n = n;
  random_state = 7 + (uint64_t)n;
  for (int i = 0; i < n; i++)
    add_stencil(&all, kind, i, 11);
  return distribute(context, all, 2);
}

static inline void free_problem(problem *p) {
  starsolve_matrix_destroy(p->matrix);
  free_system(&p->all);
  free(p->b);
  free(p->x);
}

/* y = A x for the rank's rows; y is a new array of all n. */
static inline double complex *product_of(const problem *p, const void *x) {
  double complex *whole = zeros((size_t)p->all.n, sizeof *whole),
                 *y = zeros((size_t)p->all.n, sizeof *y);
  for (int i = 0; i < p->rows; i++)
    whole[p->first + i] = widen(p->all.scalar, x, (size_t)i);
  ranks_sum((double *)whole, 2 * p->all.n);
  for (int k = 0; k < p->all.entries; k++)
    y[p->all.row[k]] += p->all.value[k] * whole[p->all.column[k]];
  free(whole);
  return y;
}

/* b is A times a random vector. The problem takes the entries over. */
static inline problem consistent_problem(starsolve_context *context, test_system *all, int unit) {
  random_state = 3;
  problem p = distribute(context, *all, unit);
  double complex *b = product_of(&p, p.b);
  free(p.b);
  p.b = narrow(p.all.scalar, b + p.first, (size_t)p.rows);
  free(b);
  return p;
}

/* |b - A x| / |b|, with both divided by `scale` first. */
static inline double scaled_residual_of(const problem *p, const void *b, const void *x,
                                        double scale) {
  double complex *y = product_of(p, x);
  double squares[2] = {0, 0};
  for (int i = 0; i < p->rows; i++) {
    const double complex given = widen(p->all.scalar, b, (size_t)i);
    squares[0] += pow(cabs(given - y[p->first + i]) / scale, 2);
    squares[1] += pow(cabs(given) / scale, 2);
  }
  free(y);
  ranks_sum(squares, 2);
  return sqrt(squares[0] / squares[1]);
}

static inline double residual_of(const problem *p) {
  return scaled_residual_of(p, p->b, p->x, 1);
}

static const char *device = "cpu";

__attribute__((format(printf, 2, 3))) static inline starsolve_solver *
solver_with(starsolve_matrix *matrix, const char *format, ...) {
  char options[400];
  const int used = snprintf(options, sizeof options, "device=%s ", device);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(options + used, sizeof options - (size_t)used, format, arguments);
  va_end(arguments);
  starsolve_solver *solver = NULL;
  MUST(starsolve_solver_create(matrix, options, &solver));
  return solver;
}

static inline starsolve_status solve(starsolve_solver *solver, problem *p) {
  return starsolve_solver_solve_array(solver, 1, p->b, p->x);
}

static inline double number_of(const starsolve_solver *solver, const char *name) {
  double value = NAN;
  return starsolve_solver_get_stat(solver, name, &value) ? NAN : value;
}

static inline bool text_is(const starsolve_solver *solver, const char *name, const char *expected) {
  const char *text = NULL;
  return !starsolve_solver_get_stat_text(solver, name, &text) && strcmp(text, expected) == 0;
}

/* Runs `cases` on the cores, and on the GPU if there is one. */
static inline int run_on_each_device(void (*cases)(starsolve_context *context)) {
  ranks_begin();
  starsolve_context *context = ranks_context(NULL);
  cases(context);
  device = "cuda";
  if (context_stat(context, "workers.cuda") > 0)
    cases(context);
  else if (rank == 0)
    tap_skip("the same on a GPU", "no GPU");
  starsolve_context_destroy(context);
  return ranks_finish();
}

#endif
