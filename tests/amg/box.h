/* Trilinear finite elements on a box: Poisson's equation, or elasticity with its rigid motions. */
#ifndef TESTS_AMG_BOX_H
#define TESTS_AMG_BOX_H

#include "tests/ranks.h"

#include <complex.h>
#include <math.h>

/* The face x = 0 is fixed, and for elasticity the face y = 0 slides: those unknowns have rows of
 * the identity, with stored zeros. A complex matrix has each unknown turned by a phase. */
typedef struct box {
  starsolve_scalar scalar;
  int components; /* 1 or 3 */
  int nodes[3];
  double thinness; /* of the cells along z; 0 for cubes */
  bool floats;     /* nothing is fixed */
  bool shuffled;   /* neighbours have distant numbers */
} box;

static inline bool is_complex(starsolve_scalar scalar) {
  return scalar == STARSOLVE_C32 || scalar == STARSOLVE_C64;
}

static inline bool is_single(starsolve_scalar scalar) {
  return scalar == STARSOLVE_F32 || scalar == STARSOLVE_C32;
}

static inline void store(starsolve_scalar scalar, void *values, int64_t k, double complex value) {
  if (scalar == STARSOLVE_F32)
    ((float *)values)[k] = (float)creal(value);
  else if (scalar == STARSOLVE_F64)
    ((double *)values)[k] = creal(value);
  else if (scalar == STARSOLVE_C32)
    ((float complex *)values)[k] = (float complex)value;
  else
    ((double complex *)values)[k] = value;
}

static inline double complex load(starsolve_scalar scalar, const void *values, int64_t k) {
  if (is_complex(scalar))
    return is_single(scalar) ? ((const float complex *)values)[k]
                             : ((const double complex *)values)[k];
  return is_single(scalar) ? ((const float *)values)[k] : ((const double *)values)[k];
}

/* Where a rank's share of `count` starts. From three ranks on, the second has nothing. */
static inline int share_start(int count, int which) {
  return ranks < 3 ? count * which / ranks : count * (which - (which > 1)) / (ranks - 1);
}

static inline int box_points(const box *b) {
  return b->nodes[0] * b->nodes[1] * b->nodes[2];
}

static inline double box_spacing(const box *b, int axis) {
  return axis == 2 && b->thinness > 0 ? 1 / b->thinness : 1;
}

/* Its own inverse. Shuffling exchanges a random half of the points with their opposites. */
static inline int box_renumber(const box *b, int point) {
  const int opposite = box_points(b) - 1 - point;
  uint32_t hash = (uint32_t)(point < opposite ? point : opposite) * 2654435761U;
  hash = (hash ^ hash >> 15) * 2246822519U;
  return b->shuffled && hash >> 31 ? opposite : point;
}

static inline void box_place(const box *b, int point, int at[3]) {
  point = box_renumber(b, point);
  for (int axis = 0; axis < 3; point /= b->nodes[axis++])
    at[axis] = point % b->nodes[axis];
}

static inline bool box_is_fixed(const box *b, const int at[3], int component) {
  return !b->floats && (at[0] == 0 || (component == 1 && at[1] == 0));
}

static inline double complex box_phase(const box *b, int row) {
  return is_complex(b->scalar) ? cexp(0.7 * I * row) : 1;
}

/* The integral of (d/dx_s of the shape at `at`) times (d/dx_t of the one at `to`). */
static inline double box_integral(const box *b, const int at[3], const int to[3], int s, int t) {
  double product = 1;
  for (int axis = 0; axis < 3; axis++) {
    const double h = box_spacing(b, axis), step = to[axis] - at[axis];
    const double below = at[axis] > 0, above = at[axis] < b->nodes[axis] - 1;
    if (axis == s && axis == t)
      product *= step ? -1 / h : (below + above) / h;
    else if (axis == s || axis == t)
      product *= step ? (axis == t ? step : -step) / 2 : (below - above) / 2;
    else
      product *= step ? h / 6 : (below + above) * h / 3;
  }
  return product;
}

/* Poisson's ratio is 0.3. */
static inline double box_entry(const box *b, const int at[3], const int to[3], int s, int t) {
  const double lambda = 1.5;
  double sum = 0;
  for (int axis = 0; s == t && axis < 3; axis++)
    sum += box_integral(b, at, to, axis, axis);
  if (b->components == 3)
    sum += lambda * box_integral(b, at, to, s, t) + box_integral(b, at, to, t, s);
  return sum;
}

static inline starsolve_matrix *box_matrix(starsolve_context *context, const box *b) {
  const int size = b->components, first = size * share_start(box_points(b), rank);
  const int rows = size * share_start(box_points(b), rank + 1) - first;
  const size_t most = (size_t)rows * 27 * (size_t)size + 1;
  int32_t *start = calloc((size_t)rows + 1, sizeof *start), *index = calloc(most, sizeof *index),
          count = 0;
  void *values = calloc(most, sizeof(double complex));
  for (int i = first; i < first + rows; start[++i - first] = count)
    for (int k = 0; k < 27 * size; k++) {
      int at[3], to[3], point = 0;
      bool inside = true;
      box_place(b, i / size, at);
      for (int axis = 2, power = 9; axis >= 0; axis--, power /= 3) {
        to[axis] = at[axis] + k / size / power % 3 - 1;
        inside &= to[axis] >= 0 && to[axis] < b->nodes[axis];
        point = point * b->nodes[axis] + to[axis];
      }
      if (!inside)
        continue;
      const int j = index[count] = box_renumber(b, point) * size + k % size;
      const bool fixed = box_is_fixed(b, at, i % size) || box_is_fixed(b, to, k % size);
      const double entry = fixed ? i == j : box_entry(b, at, to, i % size, k % size);
      store(b->scalar, values, count++,
            i == j ? entry : box_phase(b, i) * entry * conj(box_phase(b, j)));
    }
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_csr(context, b->scalar, rows, (int64_t)size * box_points(b), start,
                                   index, values, 0, &matrix));
  free(start), free(index), free(values);
  return matrix;
}

static inline int box_mode_count(const box *b) {
  return b->components == 3 ? 6 : 1;
}

static inline double complex box_mode(const box *b, int row, int mode) {
  const int component = row % b->components, turn = (mode - component + 3) % 3;
  int at[3];
  box_place(b, row / b->components, at);
  if (mode < 3)
    return box_phase(b, row) * (component == mode);
  const int other = 3 - component - mode % 3;
  return turn == 0 ? 0
                   : box_phase(b, row) * (turn == 1 ? 1 : -1) * at[other] * box_spacing(b, other);
}

static inline void box_give_modes(starsolve_context *context, const box *b,
                                  starsolve_matrix *matrix) {
  int64_t rows = 0, first = 0;
  const int count = box_mode_count(b);
  MUST(starsolve_matrix_get_shape(matrix, NULL, &rows, NULL));
  MUST(starsolve_matrix_get_range(matrix, &first, NULL, NULL, NULL));
  void *values = calloc((size_t)(rows * count + 1), sizeof(double complex));
  for (int64_t k = 0; k < rows * count; k++)
    store(b->scalar, values, k, box_mode(b, (int)(first + k % rows), (int)(k / rows)));
  starsolve_vector *modes = NULL;
  MUST(starsolve_vector_create(context, b->scalar, rows, count, &modes));
  MUST(starsolve_vector_set_values(modes, 0, values));
  MUST(starsolve_matrix_set_near_null_space(matrix, b->components, modes));
  starsolve_vector_destroy(modes);
  free(values);
}

#endif
