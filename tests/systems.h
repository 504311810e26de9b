/* Seeded Hermitian positive definite systems, and checks that share no code with the library. */
#ifndef TESTS_SYSTEMS_H
#define TESTS_SYSTEMS_H

#include "tests/tap.h"

#include <complex.h>
#include <float.h>
#include <math.h>

static const starsolve_scalar scalars[] = {STARSOLVE_F32, STARSOLVE_F64, STARSOLVE_C32,
                                           STARSOLVE_C64};
static const char *const scalar_names[] = {"auto", "f32", "f64", "c32", "c64"};

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline bool is_complex(starsolve_scalar scalar) {
  return scalar == STARSOLVE_C32 || scalar == STARSOLVE_C64;
}

static inline bool is_single(starsolve_scalar scalar) {
  return scalar == STARSOLVE_F32 || scalar == STARSOLVE_C32;
}

static inline double epsilon_of(starsolve_scalar scalar) {
  return is_single(scalar) ? FLT_EPSILON : DBL_EPSILON;
}

static inline size_t size_of(starsolve_scalar scalar) {
  return (size_t)(is_single(scalar) ? 4 : 8) * (is_complex(scalar) ? 2 : 1);
}

static inline void *zeros(size_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  if (!memory)
    abort();
  return memory;
}

static uint64_t random_state = 1;

static inline uint32_t random_below(uint32_t bound) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(random_state >> 33) % bound;
}

/* In [-1, 1), and exact in single precision. */
static inline double complex random_value(starsolve_scalar scalar) {
  const double real = random_below(4096) / 2048.0 - 1, imaginary = random_below(4096) / 2048.0 - 1;
  return is_complex(scalar) ? real + imaginary * I : real;
}

/* A new array of the scalar type. */
static inline void *narrow(starsolve_scalar scalar, const double complex *values, size_t count) {
  void *array = zeros(count, size_of(scalar));
  for (size_t i = 0; i < count; i++) {
    if (scalar == STARSOLVE_F32)
      ((float *)array)[i] = (float)creal(values[i]);
    else if (scalar == STARSOLVE_F64)
      ((double *)array)[i] = creal(values[i]);
    else if (scalar == STARSOLVE_C32)
      ((float complex *)array)[i] = (float complex)values[i];
    else
      ((double complex *)array)[i] = values[i];
  }
  return array;
}

static inline double complex widen(starsolve_scalar scalar, const void *array, size_t i) {
  if (is_complex(scalar))
    return is_single(scalar) ? ((const float complex *)array)[i]
                             : ((const double complex *)array)[i];
  return is_single(scalar) ? ((const float *)array)[i] : ((const double *)array)[i];
}

static inline void *random_array(starsolve_scalar scalar, size_t count) {
  double complex *values = zeros(count, sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = random_value(scalar);
  void *array = narrow(scalar, values, count);
  free(values);
  return array;
}

/* The lower triangle as triples, with duplicates. The first n are the diagonal. */
typedef struct {
  starsolve_scalar scalar;
  int n, entries, capacity;
  int *row, *column;
  double complex *value;
} test_system;

static inline void add_entry(test_system *a, int i, int j, double complex value) {
  if (a->entries == a->capacity)
    abort();
  a->row[a->entries] = i;
  a->column[a->entries] = j;
  a->value[a->entries++] = value;
}

/* Keeps the diagonal dominant. */
static inline void couple(test_system *a, int i, int j) {
  const double complex value = random_value(a->scalar);
  if (i == j)
    return;
  add_entry(a, i > j ? i : j, i > j ? j : i, value);
  a->value[i] += ceil(16 * cabs(value)) / 16;
  a->value[j] += ceil(16 * cabs(value)) / 16;
}

typedef enum { DIAGONAL, CHAIN, ARROW, DENSE, GRID, ISLANDS, RANDOM, COMB } family;
static const char *const family_names[] = {"diagonal", "chain",   "arrow",  "dense",
                                           "grid",     "islands", "random", "comb"};

static inline void couple_unknown(test_system *a, family kind, int i) {
  const int side = (int)cbrt(a->n), hub = a->n / 5;
  if (kind == CHAIN && i > 0)
    couple(a, i, i - 1);
  if (kind == ARROW)
    couple(a, i, a->n / 2);
  for (int j = 0; j < i && kind == DENSE; j++)
    couple(a, i, j);
  for (int step = 1, d = 0; d < 3 && kind == GRID; d++, step *= side)
    if (i >= step && (d == 2 || i / step % side > 0))
      couple(a, i, i - step);
  for (int k = 0; k < 3 && kind == ISLANDS && i % 7 > 0; k++)
    couple(a, i, i % 7 + 7 * (int)random_below((uint32_t)i / 7 + 1));
  for (int k = 0; k < 2 && kind == RANDOM; k++)
    couple(a, i, (int)random_below((uint32_t)a->n));
  /* One dense front with hundreds of small children. */
  for (int k = 0; k < (i < hub ? i : 5) && kind == COMB; k++)
    couple(a, i, i < hub ? k : (int)random_below((uint32_t)hub));
}

static inline test_system make_system(family kind, int n, starsolve_scalar scalar) {
  const int capacity = kind == DENSE ? n * (n + 1) / 2 : 6 * n + (kind == COMB ? n * n / 25 : 0);
  test_system a = {scalar,
                   n,
                   0,
                   capacity,
                   zeros((size_t)capacity, sizeof(int)),
                   zeros((size_t)capacity, sizeof(int)),
                   zeros((size_t)capacity, sizeof(double complex))};
  random_state = (uint64_t)n * 8 + kind;
  for (int i = 0; i < n; i++)
    add_entry(&a, i, i, 0.25 + random_below(8) / 8.0);
  for (int i = 0; i < n; i++)
    couple_unknown(&a, kind, i);
  return a;
}

static inline void free_system(test_system *a) {
  free(a->row);
  free(a->column);
  free(a->value);
}

static inline starsolve_matrix *matrix_of(starsolve_context *context, const test_system *a) {
  starsolve_matrix *matrix = NULL;
  void *values = narrow(a->scalar, a->value, (size_t)a->entries);
  MUST(starsolve_matrix_create_coo(context, a->scalar, a->n, a->n, a->entries, a->row, a->column,
                                   values, STARSOLVE_LOWER, &matrix));
  free(values);
  return matrix;
}

static inline void update_matrix(starsolve_matrix *matrix, const test_system *a) {
  void *values = narrow(a->scalar, a->value, (size_t)a->entries);
  MUST(starsolve_matrix_set_values(matrix, values));
  free(values);
}

/* NaN wins. */
static inline double worse(double a, double b) {
  return a > b || isnan(a) ? a : b;
}

/* The worst column's |b - A x| / (|A| |x| + |b|), in extended precision. */
static inline double backward_error(const test_system *a, int columns, const void *b,
                                    const void *x) {
  const size_t n = (size_t)a->n;
  long double complex *r = zeros(n, sizeof *r);
  double *row_sum = zeros(n, sizeof *row_sum), worst = 0;
  for (int e = 0; e < a->entries; e++) {
    row_sum[a->row[e]] += cabs(a->value[e]);
    row_sum[a->column[e]] += e < a->n ? 0 : cabs(a->value[e]);
  }
  for (size_t first = 0; first < n * (size_t)columns; first += n) {
    double norm_a = 0, norm_r = 0, norm_x = 0, norm_b = 0;
    for (size_t i = 0; i < n; i++)
      r[i] = widen(a->scalar, b, first + i);
    for (int e = 0; e < a->entries; e++) {
      const size_t i = (size_t)a->row[e], j = (size_t)a->column[e];
      r[i] -= (long double complex)a->value[e] * widen(a->scalar, x, first + j);
      if (i != j)
        r[j] -= (long double complex)conj(a->value[e]) * widen(a->scalar, x, first + i);
    }
    for (size_t i = 0; i < n; i++) {
      norm_a = worse(norm_a, row_sum[i]);
      norm_r = worse(norm_r, (double)cabsl(r[i]));
      norm_x = worse(norm_x, cabs(widen(a->scalar, x, first + i)));
      norm_b = worse(norm_b, cabs(widen(a->scalar, b, first + i)));
    }
    worst = worse(worst, norm_r / (norm_a * norm_x + norm_b));
  }
  free(r);
  free(row_sum);
  return worst;
}

/* Solves for random right-hand sides. Infinity if the library reports a failure. */
static inline double solve_and_check(starsolve_solver *solver, const test_system *a, int columns) {
  const size_t count = (size_t)a->n * (size_t)columns;
  void *b = random_array(a->scalar, count), *x = zeros(count, size_of(a->scalar));
  const starsolve_status status = starsolve_solver_solve_array(solver, columns, b, x);
  if (status)
    tap_note("%s", starsolve_error_detail());
  const double error = status ? INFINITY : backward_error(a, columns, b, x);
  free(b);
  free(x);
  return error;
}

static inline double stat_of(const starsolve_solver *solver, const char *name) {
  double value = NAN;
  starsolve_solver_get_stat(solver, name, &value);
  return value;
}

static inline double context_stat(const starsolve_context *context, const char *name) {
  double value = NAN;
  MUST(starsolve_context_get_stat(context, name, &value));
  return value;
}

/* The places where a solver can run here. Those that are missing are reported as skipped. */
static inline int list_places(const starsolve_context *context, const char *places[3]) {
  const bool cpu = context_stat(context, "workers.cpu") > 0;
  const bool cuda = context_stat(context, "workers.cuda") > 0;
  int count = 0;
  if (cpu)
    places[count++] = "device=cpu";
  if (cuda)
    places[count++] = "device=cuda";
  else
    tap_skip("the same on a GPU", "no GPU");
  if (cpu && cuda)
    places[count++] = "placement=free";
  return count;
}

/* Cuts even a small problem into many forests and panels. */
#define FINE_TASKS "task_flops=1e5 panel_width=64"

static inline starsolve_solver *solver_of(starsolve_matrix *matrix, const char *place,
                                          const char *more) {
  starsolve_solver *solver = NULL;
  MUST(starsolve_solver_create(matrix, place, &solver));
  MUST(starsolve_solver_set_options(solver, more));
  return solver;
}

#endif
