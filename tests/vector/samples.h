/* Vectors with known values, and their comparison with a reference in long double. */
#ifndef TESTS_VECTOR_SAMPLES_H
#define TESTS_VECTOR_SAMPLES_H

#include "src/base/scalar.h"
#include "tests/ranks.h"

#include <complex.h>
#include <math.h>

typedef long double complex exact;

static inline exact make_exact(long double real, long double imaginary) {
  return __builtin_complex(real, imaginary);
}

/* A vector, and the values that it should have, packed. */
typedef struct {
  starsolve_vector *vector;
  starsolve_scalar scalar;
  int64_t rows, columns, count;
  exact *model;
} sample;

static inline void *must_have(int64_t count, size_t size) {
  void *array = calloc((size_t)count + 1, size);
  if (!array)
    abort();
  return array;
}

static inline bool has_gpu(const starsolve_context *context) {
  double workers = 0;
  MUST(starsolve_context_get_stat(context, "workers.cuda", &workers));
  double without = workers == 0;
  ranks_sum(&without, 1);
  return without == 0;
}

/* From 0.5 to 1.5 in size, of either sign. */
static inline double next_random(void) {
  static uint64_t state = 1;
  state = state * UINT64_C(6364136223846793005) + 2 * (uint64_t)rank + 1;
  return (0.5 + (double)(state >> 12) * 0x1p-52) * (state >> 40 & 1 ? 1 : -1);
}

static inline exact load_exact(starsolve_scalar scalar, const void *array, int64_t index) {
  const ss_number number = ss_scalar_load(scalar, array, index);
  return make_exact(number.real, number.imaginary);
}

/* Random values times `size`. If it is `inner`, it is a slice of a vector of NaN that is gone. */
static inline sample make_sample(starsolve_context *context, starsolve_scalar scalar, int64_t rows,
                                 int64_t columns, bool inner, double size) {
  sample made = {NULL,    scalar,         rows,
                 columns, rows * columns, must_have(rows * columns, sizeof(exact))};
  void *values = must_have(made.count, 16);
  for (int64_t i = 0; i < made.count; i++) {
    const double real = size * next_random();
    ss_scalar_store(scalar, values, i, (ss_number){real, size * next_random()});
    made.model[i] = load_exact(scalar, values, i);
  }
  if (inner) {
    starsolve_vector *whole = NULL, *band = NULL;
    MUST(starsolve_vector_create(context, scalar, rows + 5, columns + 2, &whole));
    MUST(starsolve_vector_fill(whole, NAN, 0));
    MUST(starsolve_vector_slice_rows(whole, 3, rows, &band));
    MUST(starsolve_vector_slice_columns(band, 1, columns, &made.vector));
    MUST(starsolve_vector_destroy(whole));
    MUST(starsolve_vector_destroy(band));
    MUST(starsolve_vector_set_values(made.vector, 0, values));
  } else {
    MUST(starsolve_vector_create_from(context, scalar, rows, columns, 0, values, &made.vector));
  }
  free(values);
  return made;
}

static inline void free_sample(sample *made) {
  MUST(starsolve_vector_destroy(made->vector));
  free(made->model);
}

/* Whether each value is within rounding errors of `size` of the model, which then takes it. */
static inline bool follows_model(const sample *made, double size) {
  void *values = must_have(made->count, 16);
  const long double slack = 8 * size * ss_scalar_epsilon(made->scalar);
  bool follows = true;
  MUST(starsolve_vector_get_values(made->vector, 0, values));
  for (int64_t i = 0; i < made->count; i++) {
    const exact value = load_exact(made->scalar, values, i), gap = value - made->model[i];
    follows &= fabsl(creall(gap)) <= slack && fabsl(cimagl(gap)) <= slack;
    made->model[i] = value;
  }
  free(values);
  return follows;
}

#endif
