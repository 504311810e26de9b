#include "bench/problem.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  _Exit(1); /* the solver's threads may still run */
}

void *allocate(int64_t count, size_t size) {
  void *array = calloc((size_t)count + 1, size);
  if (!array)
    die("out of memory");
  return array;
}

/* The high half of a 64-bit linear congruential generator, with Knuth's constants. */
uint64_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return *state >> 32;
}

typedef struct entry {
  int32_t row, column;
  double value;
} entry;

typedef struct entries {
  int64_t n, count, capacity;
  entry *items;
  bool whole; /* or else each stands for its mirror image too */
} entries;

static entries entries_create(double n, double capacity) {
  if (n < 1 || n >= INT32_MAX || capacity < 0 || capacity >= INT32_MAX)
    die("the matrix is empty, or too large for 32-bit indices");
  return (entries){(int64_t)n, 0, (int64_t)capacity, allocate((int64_t)capacity, sizeof(entry)),
                   false};
}

static void add(entries *list, int64_t row, int64_t column, double value) {
  if (row < 0 || column < 0 || row >= list->n || column >= list->n || list->count == list->capacity)
    die("an entry lies outside the sizes in the file's header");
  list->items[list->count++] = (entry){(int32_t)row, (int32_t)column, value};
}

/* `unknowns` a node on a k x k x depth grid, coupled to the nodes within `reach` axis steps. */
static entries make_grid(int64_t k, int64_t depth, int32_t unknowns, int32_t reach,
                         double diagonal) {
  const double n = (double)k * (double)k * (double)depth * unknowns;
  entries list = entries_create(n, n * unknowns * (reach == 1 ? 4 : 14));
  for (int64_t node = 0; node < k * k * depth; node++)
    for (int32_t step = 13; step < 27; step++) { /* the node itself, then its later neighbours */
      const int32_t dx = step % 3 - 1, dy = step / 3 % 3 - 1, dz = step / 9 - 1;
      if (abs(dx) + abs(dy) + abs(dz) > reach)
        continue;
      const int64_t x = node % k + dx, y = node / k % k + dy, z = node / (k * k) + dz;
      if (x < 0 || x >= k || y < 0 || y >= k || z >= depth)
        continue;
      for (int32_t pair = 0; pair < unknowns * unknowns; pair++) {
        const int64_t i = node * unknowns + pair / unknowns;
        const int64_t j = ((z * k + y) * k + x) * unknowns + pair % unknowns;
        if (i <= j)
          add(&list, i, j, i == j ? diagonal : -1);
      }
    }
  return list;
}

/* Three velocities and a pressure in each cell. */
static entries make_stokes(int64_t k) {
  const double cells = (double)k * (double)k * (double)k;
  entries list = entries_create(4 * cells, 18 * cells);
  const int64_t strides[] = {1, k, k * k};
  for (int64_t cell = 0; cell < k * k * k; cell++)
    for (int32_t velocity = 0; velocity < 3; velocity++) {
      const int64_t row = 4 * cell + velocity;
      add(&list, row, row, 6);
      add(&list, row, 4 * cell + 3, 1);
      for (int32_t axis = 0; axis < 3; axis++) {
        if (cell / strides[axis] % k == k - 1)
          continue;
        add(&list, row, row + 4 * strides[axis], -1);
        if (axis == velocity)
          add(&list, row, 4 * (cell + strides[axis]) + 3, -1);
      }
    }
  return list;
}

static entries make_convection(int64_t k) {
  const double n = (double)k * (double)k * (double)k;
  entries list = entries_create(n, 7 * n);
  list.whole = true;
  const int64_t strides[] = {1, k, k * k};
  for (int64_t node = 0; node < k * k * k && k > 0; node++) {
    const int64_t at[] = {node % k, node / k % k, node / k / k};
    add(&list, node, node, 6);
    for (int32_t axis = 0; axis < 3; axis++) {
      const double flow =
          4 * (double)(at[(axis + 1) % 3] - at[(axis + 2) % 3]) / (double)(2 * k + 1);
      if (at[axis] > 0)
        add(&list, node, node - strides[axis], -1 - flow);
      if (at[axis] < k - 1)
        add(&list, node, node + strides[axis], -1 + flow);
    }
  }
  return list;
}

static double next_number(gzFile file) {
  int c = gzgetc(file);
  for (bool comment = false; c >= 0 && (comment || c <= ' ' || c == '%'); c = gzgetc(file))
    comment = c == '%' || (comment && c != '\n');
  char word[64], *end = NULL;
  size_t length = 0;
  for (; c > ' ' && length + 1 < sizeof word; c = gzgetc(file))
    word[length++] = (char)c;
  word[length] = 0;
  const double value = strtod(word, &end);
  if (length == 0 || *end || !isfinite(value))
    die("expected a number in the file, but found \"%s\"", word);
  return value;
}

static int64_t next_integer(gzFile file) {
  return (int64_t)fmax(-1, fmin(next_number(file), INT32_MAX));
}

/* After the line "%%Graph": n, the number of edges, and for each vertex the number of its later
 * neighbours and the gaps from each to the next. The matrix is the Laplacian plus 0.01 I. */
static entries read_graph(gzFile file) {
  const int64_t n = next_integer(file), edges = next_integer(file);
  entries list = entries_create((double)n, (double)(n + edges));
  for (int64_t i = 0; i < n; i++)
    add(&list, i, i, 0.01);
  for (int64_t i = 0; i < n; i++)
    for (int64_t left = next_integer(file), j = i; left > 0; left--) {
      j += next_integer(file);
      add(&list, i, j, -1);
      list.items[i].value++;
      list.items[j].value++;
    }
  return list;
}

/* Of a general file, only the lower triangle is used unless it is wanted `whole`. */
static entries read_market(gzFile file, bool general, bool whole) {
  const int64_t n = next_integer(file), columns = next_integer(file), count = next_integer(file);
  if (n != columns)
    die("the matrix is not square");
  entries list = entries_create((double)n, (double)count);
  list.whole = general && whole;
  for (int64_t k = 0; k < count; k++) {
    const int64_t i = next_integer(file), j = next_integer(file);
    const double value = next_number(file);
    if (!general || whole || i >= j)
      add(&list, i - 1, j - 1, value);
  }
  return list;
}

static entries load(const char *name, bool whole) {
  gzFile file = gzopen(name, "rb");
  if (!file) {
    const char *colon = strchr(name, ':');
    const int64_t k = colon ? strtoll(colon + 1, NULL, 10) : 0;
    if (strncmp(name, "lap2d:", 6) == 0)
      return make_grid(k, 1, 1, 1, 4);
    if (strncmp(name, "lap3d:", 6) == 0)
      return make_grid(k, k, 1, 1, 6);
    if (strncmp(name, "block3d:", 8) == 0)
      return make_grid(k, k, 3, 3, 80);
    if (strncmp(name, "shifted3d:", 10) == 0)
      return make_grid(k, k, 1, 1, 4.7);
    if (strncmp(name, "saddle3d:", 9) == 0)
      return make_stokes(k);
    if (strncmp(name, "convection3d:", 13) == 0)
      return make_convection(k);
    die("%s is neither a readable file nor a model problem", name);
  }
  char banner[256] = "";
  gzgets(file, banner, sizeof banner);
  const bool is_graph = strncmp(banner, "%%Graph", 7) == 0;
  if (!is_graph && (!strcasestr(banner, "coordinate") ||
                    !(strcasestr(banner, "real") || strcasestr(banner, "integer"))))
    die("%s is not a real Matrix Market coordinate file or a graph file", name);
  const entries list =
      is_graph ? read_graph(file) : read_market(file, strcasestr(banner, "general") != NULL, whole);
  gzclose(file);
  return list;
}

/* Adds the zeros that the diagonal lacks and, if it is wanted `whole`, the other triangle. */
static entries complete(entries list, bool whole) {
  const bool mirrors = whole && !list.whole;
  entries full = entries_create((double)list.n, (double)(list.count * (1 + mirrors) + list.n));
  bool *has_diagonal = allocate(list.n, sizeof *has_diagonal);
  for (const entry *item = list.items; item < list.items + list.count; item++) {
    add(&full, item->row, item->column, item->value);
    if (item->row == item->column)
      has_diagonal[item->row] = true;
    else if (mirrors)
      add(&full, item->column, item->row, item->value);
  }
  for (int64_t i = 0; i < list.n; i++)
    if (!has_diagonal[i])
      add(&full, i, i, 0);
  full.whole = whole;
  free(has_diagonal);
  free(list.items);
  return full;
}

/* Renumbers the unknowns, and moves a triangle's entries above the diagonal. */
static void renumber(entries *list, uint64_t seed) {
  int32_t *place = allocate(list->n, sizeof *place);
  uint64_t state = seed;
  for (int32_t i = 0; i < list->n; i++) {
    const int32_t j = seed ? (int32_t)(next_random(&state) * (uint64_t)(i + 1) >> 32) : i;
    place[i] = place[j];
    place[j] = i;
  }
  for (entry *item = list->items; item < list->items + list->count; item++) {
    const int32_t i = place[item->row], j = place[item->column];
    *item = i < j || list->whole ? (entry){i, j, item->value} : (entry){j, i, item->value};
  }
  free(place);
}

static problem gather_rows(const entries *list, factorization method) {
  problem matrix = {(int32_t)list->n, allocate(list->n + 1, sizeof(int32_t)),
                    allocate(list->count, sizeof(int32_t)), allocate(list->count, sizeof(double)),
                    method};
  int32_t *filled = allocate(list->n, sizeof *filled);
  for (int64_t k = 0; k < list->count; k++)
    matrix.start[list->items[k].row + 1]++;
  for (int32_t i = 0; i < matrix.n; i++)
    matrix.start[i + 1] += matrix.start[i];
  for (const entry *item = list->items; item < list->items + list->count; item++) {
    const int32_t first = matrix.start[item->row];
    int32_t at = first + filled[item->row]++;
    for (; at > first && matrix.index[at - 1] >= item->column; at--) {
      if (matrix.index[at - 1] == item->column)
        die("the file holds an entry twice");
      matrix.index[at] = matrix.index[at - 1];
      matrix.values[at] = matrix.values[at - 1];
    }
    matrix.index[at] = item->column;
    matrix.values[at] = item->value;
  }
  for (int32_t i = 0; i < matrix.n && method == BY_CHOLESKY; i++)
    if (matrix.values[matrix.start[i]] <= 0)
      die("a diagonal entry is not positive, so the matrix is not positive definite");
  free(filled);
  return matrix;
}

factorization problem_method(const char *name) {
  if (strncmp(name, "shifted3d:", 10) == 0 || strncmp(name, "saddle3d:", 9) == 0)
    return BY_LDLT;
  return strncmp(name, "convection3d:", 13) == 0 ? BY_LU : BY_CHOLESKY;
}

problem problem_create(const char *name, uint64_t seed) {
  return problem_create_for(BY_CHOLESKY, name, seed);
}

problem problem_create_for(factorization method, const char *name, uint64_t seed) {
  entries list = load(name, method == BY_LU);
  if (list.whole && method != BY_LU)
    die("%s is not symmetric, so it needs LU", name);
  list = complete(list, method == BY_LU);
  renumber(&list, seed);
  const problem matrix = gather_rows(&list, method);
  free(list.items);
  return matrix;
}

void problem_free(problem *matrix) {
  free(matrix->start);
  free(matrix->index);
  free(matrix->values);
}

static double norm(const double *vector, int32_t n) {
  double largest = 0;
  for (int32_t i = 0; i < n; i++)
    largest = isnan(vector[i]) ? INFINITY : fmax(largest, fabs(vector[i]));
  return largest;
}

double problem_backward_error(const problem *matrix, const double *values, const double *b,
                              const double *x) {
  const int32_t n = matrix->n;
  double *residual = allocate(n, sizeof *residual), *row_sum = allocate(n, sizeof *row_sum);
  memcpy(residual, b, (size_t)n * sizeof *b);
  for (int32_t i = 0; i < n; i++)
    for (int32_t k = matrix->start[i]; k < matrix->start[i + 1]; k++) {
      const int32_t j = matrix->index[k];
      residual[i] -= values[k] * x[j];
      row_sum[i] += fabs(values[k]);
      if (j != i && matrix->method != BY_LU) {
        residual[j] -= values[k] * x[i];
        row_sum[j] += fabs(values[k]);
      }
    }
  const double error = norm(residual, n) / (norm(row_sum, n) * norm(x, n) + norm(b, n));
  free(residual);
  free(row_sum);
  return isnan(error) ? INFINITY : error;
}
