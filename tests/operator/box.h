/* Meshes of the unit interval, square and cube, with Lagrange spaces, spread over the ranks.
 * Simplices follow the paths along a box's edges, so half of them are inside out. */
#ifndef TESTS_OPERATOR_BOX_H
#define TESTS_OPERATOR_BOX_H

#include "tests/ranks.h"

#include <math.h>

static starsolve_context *context;

/* A point function as source and as a callback. */
typedef double starsolve_real;
#define POINT_FUNCTION(name, ...)                                                                  \
  static void name(const starsolve_real *p, const starsolve_real *const *in,                       \
                   starsolve_real *const *out) {                                                   \
    (void)p;                                                                                       \
    __VA_ARGS__                                                                                    \
  }                                                                                                \
  static const char name##_source[] =                                                              \
      "void " #name "(const starsolve_real *p, const starsolve_real *const *in, "                  \
      "starsolve_real *const *out) {" #__VA_ARGS__ "}"

#define COUNT(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

typedef struct {
  starsolve_cell cell;
  int64_t boxes[3]; /* 1 along the axes that it does not have */
  double bend;      /* it moves the nodes, but leaves the faces in their planes */
  bool shuffled;
} box;

static inline void *zeros(int64_t count, size_t size) {
  void *array = calloc((size_t)count + 1, size);
  if (!array)
    abort();
  return array;
}

static inline bool is_simplex(const box *mesh) {
  return mesh->cell >= STARSOLVE_CELL_TRIANGLE;
}

static inline int32_t dimension_of(const box *mesh) {
  return (int32_t)mesh->cell - (is_simplex(mesh) ? 2 : 0);
}

static inline int64_t cells_of(const box *mesh) {
  const int64_t each = !is_simplex(mesh) ? 1 : dimension_of(mesh) == 2 ? 2 : 6;
  return each * mesh->boxes[0] * mesh->boxes[1] * mesh->boxes[2];
}

/* Where a rank's share starts. Of four ranks, `idle` has none. */
static inline int64_t share(int64_t total, int32_t r, int32_t idle) {
  return ranks == 4 ? total * (r - (r > idle)) / 3 : total * r / ranks;
}

static inline int64_t first_cell(const box *mesh, int32_t r) {
  return share(cells_of(mesh), r, 2);
}

/* From a cell's reference coordinates, from 0 to 1, to coordinates in which a box has size 1. */
static inline void to_boxes(const box *mesh, int64_t cell, const double *reference, double x[3]) {
  static const int32_t paths[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1},
                                      {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
  const int64_t each = cells_of(mesh) / (mesh->boxes[0] * mesh->boxes[1] * mesh->boxes[2]);
  cell = mesh->shuffled ? cell * 7919 % cells_of(mesh) : cell;
  for (int64_t axis = 0, rest = cell / each; axis < 3; rest /= mesh->boxes[axis++])
    x[axis] = (double)(rest % mesh->boxes[axis]);
  for (int32_t k = 0; k < dimension_of(mesh); k++)
    for (int32_t step = is_simplex(mesh) ? 0 : k; step <= k; step++)
      x[paths[cell % each][step]] += reference[k];
}

static inline void to_space(const box *mesh, double x[3]) {
  double flat[3];
  for (int32_t i = 0; i < 3; i++)
    flat[i] = x[i] / (double)mesh->boxes[i];
  for (int32_t i = 0; i < 3; i++)
    x[i] = flat[i] + mesh->bend * sin(M_PI * flat[i]) *
                         cos(2 * flat[(i + 1) % 3] + 3 * flat[(i + 2) % 3] + i);
}

/* A node's place on the lattice that has `degree` steps in a box. */
static inline int64_t lattice_number(const box *mesh, int64_t degree, const double x[3]) {
  int64_t number = 0;
  for (int32_t axis = dimension_of(mesh) - 1; axis >= 0; axis--)
    number = number * (mesh->boxes[axis] * degree + 1) + llround(x[axis] * (double)degree);
  return number;
}

static inline int64_t lattice_size(const box *mesh, int64_t degree) {
  const double corner[] = {(double)mesh->boxes[0], (double)mesh->boxes[1], (double)mesh->boxes[2]};
  return lattice_number(mesh, degree, corner) + 1;
}

static inline int64_t *number_nodes(const box *mesh, int64_t degree, int64_t nodes) {
  const int32_t d = dimension_of(mesh);
  int64_t *numbers = zeros(cells_of(mesh) * nodes, sizeof *numbers), *next = numbers;
  for (int64_t cell = 0; cell < cells_of(mesh); cell++)
    for (int64_t k = 0; k <= (d > 2 ? degree : 0); k++)
      for (int64_t j = 0; j <= (d > 1 ? degree : 0); j++)
        for (int64_t i = 0; i <= degree && (!is_simplex(mesh) || i + j + k <= degree); i++) {
          const double p = (double)degree,
                       reference[] = {(double)i / p, (double)j / p, (double)k / p};
          double x[3];
          to_boxes(mesh, cell, reference, x);
          *next++ = lattice_number(mesh, degree, x);
        }
  return numbers;
}

/* Its components are interleaved, unless they lie `apart`. */
typedef struct {
  int64_t degree, components;
  starsolve_quadrature quadrature;
  int64_t points;
  bool apart;
  /* The rest is filled in. */
  int64_t nodes, size, first, rows; /* of a cell; of the lattice; this rank's rows */
  int64_t *numbers;                 /* of the nodes of all ranks' cells */
  starsolve_basis *basis;
  starsolve_restriction *restriction;
} space;

static inline int64_t row_of(const space *s, int64_t number, int64_t component) {
  return s->apart ? number + component * s->size : number * s->components + component;
}

/* For one whose sizes and numbers are set. */
static inline void restrict_space(const box *mesh, space *s) {
  const int64_t first = first_cell(mesh, rank), cells = first_cell(mesh, rank + 1) - first;
  int64_t *offsets = zeros(cells * s->nodes, sizeof *offsets);
  s->first = share(s->size, rank, 1) * s->components;
  s->rows = share(s->size, rank + 1, 1) * s->components - s->first;
  for (int64_t k = 0; k < cells * s->nodes; k++)
    offsets[k] = row_of(s, s->numbers[first * s->nodes + k], 0);
  MUST(starsolve_restriction_create(context, cells, s->nodes, s->components, row_of(s, 0, 1),
                                    s->rows, offsets, STARSOLVE_INDEX64, &s->restriction));
  free(offsets);
}

static inline space make_space(const box *mesh, space s) {
  MUST(starsolve_basis_create_lagrange(context, mesh->cell, s.degree, s.quadrature, s.points,
                                       &s.basis));
  MUST(starsolve_basis_get_shape(s.basis, NULL, &s.nodes, NULL));
  s.size = lattice_size(mesh, s.degree);
  s.numbers = number_nodes(mesh, s.degree, s.nodes);
  restrict_space(mesh, &s);
  return s;
}

static inline space like(const space *s, int64_t degree, int64_t components) {
  return (space){
      .degree = degree, .components = components, .quadrature = s->quadrature, .points = s->points};
}

static inline void free_space(space *s) {
  free(s->numbers);
  starsolve_basis_destroy(s->basis);
  starsolve_restriction_destroy(s->restriction);
}

/* From doubles, or zeros if they are NULL. */
static inline starsolve_vector *make_vector(starsolve_scalar scalar, int64_t rows,
                                            const double *values) {
  starsolve_vector *vector = NULL;
  float *singles = zeros(rows, sizeof *singles);
  for (int64_t i = 0; values && i < rows; i++)
    singles[i] = (float)values[i];
  MUST(starsolve_vector_create(context, scalar, rows, 1, &vector));
  if (values)
    MUST(starsolve_vector_set_values(vector, 0,
                                     scalar == STARSOLVE_F32 ? (const void *)singles : values));
  free(singles);
  return vector;
}

static inline double *read_vector(const starsolve_vector *vector, int64_t *rows) {
  starsolve_scalar scalar = STARSOLVE_F64;
  MUST(starsolve_vector_get_shape(vector, &scalar, rows, NULL));
  double *values = zeros(*rows, sizeof *values);
  float *singles = zeros(*rows, sizeof *singles);
  MUST(starsolve_vector_get_values(vector, 0, scalar == STARSOLVE_F32 ? (void *)singles : values));
  for (int64_t i = 0; scalar == STARSOLVE_F32 && i < *rows; i++)
    values[i] = singles[i];
  free(singles);
  return values;
}

static inline starsolve_vector *rough_vector(starsolve_scalar scalar, int64_t first, int64_t rows) {
  double *values = zeros(rows, sizeof *values);
  for (int64_t i = 0; i < rows; i++)
    values[i] = sin(0.7 * (double)((first + i) * (first + i) % 1009) + 1);
  starsolve_vector *vector = make_vector(scalar, rows, values);
  free(values);
  return vector;
}

static inline double dot(const starsolve_vector *x, const starsolve_vector *y) {
  int64_t rows = 0;
  double *a = read_vector(x, &rows), *b = read_vector(y, &rows), sum = 0;
  for (int64_t i = 0; i < rows; i++)
    sum += a[i] * b[i];
  free(a), free(b);
  ranks_sum(&sum, 1);
  return sum;
}

/* |x - factor y| / |x|, which is NaN if x is zero. */
static inline double distance(const starsolve_vector *x, double factor, const starsolve_vector *y) {
  int64_t rows = 0;
  double *a = read_vector(x, &rows), *b = read_vector(y, &rows), sums[2] = {0, 0};
  for (int64_t i = 0; i < rows; i++) {
    sums[0] += (a[i] - factor * b[i]) * (a[i] - factor * b[i]);
    sums[1] += a[i] * a[i];
  }
  free(a), free(b);
  ranks_sum(sums, 2);
  return sqrt(sums[0] / sums[1]);
}

/* Where a space's nodes are when the mesh has its degree: its components are the axes. */
static inline starsolve_vector *make_coordinates(const box *mesh, const space *s) {
  const int32_t d = dimension_of(mesh);
  double *nodes = zeros(s->nodes * d, sizeof *nodes), *values = zeros(s->rows, sizeof *values);
  MUST(starsolve_basis_get_positions(s->basis, nodes, NULL));
  for (int64_t k = 0; !is_simplex(mesh) && k < s->nodes * d; k++)
    nodes[k] = (nodes[k] + 1) / 2;
  for (int64_t k = 0; k < cells_of(mesh) * s->nodes; k++) {
    double x[3];
    to_boxes(mesh, k / s->nodes, nodes + k % s->nodes * d, x);
    to_space(mesh, x);
    for (int64_t c = 0; c < s->components; c++) {
      const int64_t row = row_of(s, s->numbers[k], c) - s->first;
      if (row >= 0 && row < s->rows)
        values[row] = x[c];
    }
  }
  starsolve_vector *vector = make_vector(STARSOLVE_F64, s->rows, values);
  free(nodes), free(values);
  return vector;
}

static inline starsolve_field field_of(const char *name, const space *s, starsolve_vector *vector) {
  return (starsolve_field){name, s->restriction, s->basis, vector};
}

/* Constrains every `step`-th node in all components, and if `ragged` some other single rows. Each
 * rank names rows of any rank. */
static inline starsolve_restriction *constrain(const space *s, const starsolve_restriction *base,
                                               int64_t step, bool ragged) {
  int64_t *rows = zeros(s->size * s->components, sizeof *rows), count = 0;
  starsolve_restriction *constrained = NULL;
  for (int64_t n = rank; n < s->size; n += ranks)
    for (int64_t c = 0; c < s->components; c++)
      if (n % step == 0 || (ragged && (n + c) % 11 == 0))
        rows[count++] = row_of(s, n, c) + 1;
  MUST(starsolve_restriction_create_constrained(
      base, count, rows, STARSOLVE_INDEX64 | STARSOLVE_ONE_BASED, &constrained));
  free(rows);
  return constrained;
}

static inline starsolve_matrix *make_builtin(const char *name, starsolve_scalar scalar,
                                             int64_t count, const starsolve_field *fields,
                                             const char *options) {
  starsolve_function *function = NULL;
  starsolve_matrix *op = NULL;
  MUST(starsolve_function_create_builtin(context, name, &function));
  MUST(starsolve_operator_create(function, scalar, count, fields, options, &op));
  starsolve_function_destroy(function);
  return op;
}

static inline starsolve_vector *applied(const starsolve_matrix *a, const starsolve_vector *x) {
  starsolve_scalar scalar = STARSOLVE_F64;
  int64_t rows = 0;
  MUST(starsolve_matrix_get_shape(a, &scalar, &rows, NULL));
  starsolve_vector *y = rough_vector(scalar, 5, rows);
  MUST(x ? starsolve_matrix_apply(a, x, y) : starsolve_operator_apply(a, NULL, y));
  return y;
}

/* y . A x */
static inline double energy(const starsolve_vector *y, const starsolve_matrix *a,
                            const starsolve_vector *x) {
  starsolve_vector *product = applied(a, x);
  const double value = dot(y, product);
  starsolve_vector_destroy(product);
  return value;
}

/* Over all ranks. */
static inline double stat_of(const starsolve_matrix *op, const char *name) {
  double value = 0;
  MUST(starsolve_operator_get_stat(op, name, &value));
  ranks_sum(&value, 1);
  return value;
}

static inline bool has_gpu(void) {
  double workers = 0;
  MUST(starsolve_context_get_stat(context, "workers.cuda", &workers));
  return workers > 0;
}

static inline double relative(double value, double exact) {
  return fabs(value - exact) / fabs(exact);
}

static inline int64_t own_cells(const box *mesh) {
  return first_cell(mesh, rank + 1) - first_cell(mesh, rank);
}

static inline void destroy_all(starsolve_vector *const *vectors) {
  while (*vectors)
    starsolve_vector_destroy(*vectors++);
}
#define DESTROY(...) destroy_all((starsolve_vector *[]){__VA_ARGS__, NULL})

/* The larger, or NaN. */
static inline double worse(double a, double b) {
  return a > b || isnan(a) ? a : b;
}

#endif
