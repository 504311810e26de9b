/* From a caller's CSR, CSC or COO arrays to sorted compressed rows of both triangles. */
#include "src/matrix/matrix.h"
#include "src/runtime/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { CSR, CSC, COO } storage;

/* The caller's arrays. The major ones are starts, or for COO the rows. */
typedef struct {
  storage form;
  uint32_t layout;
  ss_array major, minor, values;
} input;

/* Walks the entries in the caller's order. Rows and columns are as the caller wrote them. */
typedef struct {
  int64_t position, line, row, column;
} cursor;

static inline void move_to(const input *in, int64_t position, cursor *at) {
  const int32_t base = ss_index_base(in->layout);
  const int64_t minor = ss_index_at(in->minor.data, in->layout, position);
  while (in->form != COO && ss_index_at(in->major.data, in->layout, at->line + 1) - base <= position)
    at->line++;
  const int64_t major =
      in->form == COO ? ss_index_at(in->major.data, in->layout, position) : at->line + base;
  at->position = position;
  at->row = in->form == CSC ? minor : major;
  at->column = in->form == CSC ? major : minor;
}

static bool is_triangle(uint32_t layout) {
  return layout & (STARSOLVE_LOWER | STARSOLVE_UPPER);
}

static starsolve_status check_starts(const input *in, int64_t lines, int64_t *entries) {
  const char *name = in->form == CSR ? "row_start" : "column_start";
  const int32_t base = ss_index_base(in->layout);
  int64_t previous = ss_index_at(in->major.data, in->layout, 0);
  if (previous != base)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%s[0] is %" PRId64 ", but must be %d; check STARSOLVE_ONE_BASED and "
                    "STARSOLVE_INDEX64",
                    name, previous, base);
  for (int64_t line = 1; line <= lines; line++) {
    const int64_t start = ss_index_at(in->major.data, in->layout, line);
    if (start < previous)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "%s[%" PRId64 "] is %" PRId64 ", less than the %" PRId64 " before it", name,
                      line, start, previous);
    previous = start;
  }
  *entries = previous - base;
  return STARSOLVE_SUCCESS;
}

static inline starsolve_status check_entry(const input *in, ss_csr_shape shape, cursor at) {
  const int32_t base = ss_index_base(in->layout);
  const ss_number value = ss_scalar_load(shape.scalar, in->values.data, at.position);
  starsolve_status status = STARSOLVE_ERROR_ARGUMENT;
  const char *fault = NULL;
  if (at.row < base || at.row - base >= shape.rows || at.column < base ||
      at.column - base >= shape.columns)
    fault = "is outside the matrix";
  else if ((in->layout & STARSOLVE_LOWER) && at.row < at.column)
    fault = "is above the diagonal, but the layout is STARSOLVE_LOWER";
  else if ((in->layout & STARSOLVE_UPPER) && at.row > at.column)
    fault = "is below the diagonal, but the layout is STARSOLVE_UPPER";
  else if ((in->layout & STARSOLVE_SKEW) && at.row == at.column)
    fault = "is on the diagonal, but the layout is STARSOLVE_SKEW";
  else if (!isfinite(value.real) || !isfinite(value.imaginary)) {
    fault = isnan(value.real) || isnan(value.imaginary) ? "is NaN" : "is infinite";
    status = STARSOLVE_ERROR_NOT_FINITE;
  }
  if (!fault)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(status,
                  "entry %" PRId64 ", at row %" PRId64 " and column %" PRId64
                  ", %s (the matrix is %d x %d, counting from %d)",
                  at.position + base, at.row, at.column, fault, shape.rows, shape.columns, base);
}

/* Checks every entry and sets the row starts, with duplicates still apart. `in_order` tells
 * whether the caller's order is already ours. */
static starsolve_status count_rows(const input *in, starsolve_matrix *matrix, bool *in_order) {
  const ss_csr_shape shape = matrix->csr.shape;
  const int32_t base = ss_index_base(in->layout);
  SS_CHECK(SS_NEW_ZEROED(matrix->row_start, shape.rows + 1));
  uint32_t *count = (uint32_t *)matrix->row_start + 1;
  int64_t total = 0, previous = -1;
  *in_order = !is_triangle(in->layout);
  cursor at = {0};
  for (int64_t position = 0; position < matrix->entries; position++) {
    move_to(in, position, &at);
    SS_CHECK(check_entry(in, shape, at));
    const bool reflected = is_triangle(in->layout) && at.row != at.column;
    count[at.row - base]++;
    if (reflected)
      count[at.column - base]++;
    total += 1 + reflected;
    const int64_t place = at.row << 32 | at.column;
    *in_order = *in_order && place > previous;
    previous = place;
  }
  SS_CHECK(ss_matrix_check_size(shape.scalar, shape.rows, shape.columns, total));
  for (int32_t i = 0; i < shape.rows; i++)
    matrix->row_start[i + 1] += matrix->row_start[i];
  return STARSOLVE_SUCCESS;
}

static int compare_keys(const void *first, const void *second) {
  const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
  return (a > b) - (a < b);
}

static void sort_keys(uint64_t *keys, int32_t count) {
  const int32_t short_row = 48;
  int32_t sorted = 1;
  while (sorted < count && keys[sorted - 1] < keys[sorted])
    sorted++;
  if (sorted < count && count > short_row) {
    qsort(keys, (size_t)count, sizeof *keys, compare_keys);
    return;
  }
  for (; sorted < count; sorted++) {
    const uint64_t key = keys[sorted];
    int32_t hole = sorted;
    for (; hole > 0 && keys[hole - 1] > key; hole--)
      keys[hole] = keys[hole - 1];
    keys[hole] = key;
  }
}

/* A key is a column above a source, so that duplicates are summed in the caller's order.
 * Returns the number of distinct places. */
static int32_t sort_into_rows(const input *in, const starsolve_matrix *matrix, int32_t *next,
                              uint64_t *keys) {
  const int32_t base = ss_index_base(in->layout), rows = matrix->csr.shape.rows;
  const int32_t *start = matrix->row_start;
  memcpy(next, start, (size_t)rows * sizeof *next);
  cursor at = {0};
  for (int64_t position = 0; position < matrix->entries; position++) {
    move_to(in, position, &at);
    const uint64_t row = (uint64_t)(at.row - base), column = (uint64_t)(at.column - base);
    keys[next[row]++] = column << 32 | (uint64_t)(2 * position);
    if (is_triangle(in->layout) && row != column)
      keys[next[column]++] = row << 32 | (uint64_t)(2 * position + 1);
  }
  int32_t distinct = 0;
  for (int32_t i = 0; i < rows; i++) {
    sort_keys(keys + start[i], start[i + 1] - start[i]);
    for (int32_t q = start[i]; q < start[i + 1]; q++)
      distinct += q == start[i] || keys[q] >> 32 != keys[q - 1] >> 32;
  }
  return distinct;
}

static starsolve_status merge_duplicates(const uint64_t *keys, int32_t nnz,
                                         starsolve_matrix *matrix) {
  const int32_t rows = matrix->csr.shape.rows, total = matrix->row_start[rows];
  ss_origins *origins = &matrix->origins;
  SS_CHECK(SS_NEW(matrix->column_index, nnz));
  SS_CHECK(SS_NEW(origins->source, total));
  if (nnz < total)
    SS_CHECK(SS_NEW(origins->start, nnz + 1));
  for (int32_t i = 0, p = 0, q = 0; i < rows; i++) {
    for (const int32_t first = q; q < matrix->row_start[i + 1]; q++) {
      origins->source[q] = (uint32_t)keys[q];
      if (q > first && keys[q] >> 32 == keys[q - 1] >> 32)
        continue;
      if (origins->start)
        origins->start[p] = q;
      matrix->column_index[p++] = (int32_t)(keys[q] >> 32);
    }
    matrix->row_start[i + 1] = p;
  }
  if (origins->start)
    origins->start[nnz] = total;
  return STARSOLVE_SUCCESS;
}

static starsolve_status reorder_pattern(const input *in, starsolve_matrix *matrix) {
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *next = NULL;
  uint64_t *keys = NULL;
  SS_TRY(SS_NEW(next, matrix->csr.shape.rows));
  SS_TRY(SS_NEW(keys, matrix->row_start[matrix->csr.shape.rows]));
  SS_TRY(merge_duplicates(keys, sort_into_rows(in, matrix, next, keys), matrix));
done:
  ss_free(next);
  ss_free(keys);
  return status;
}

static starsolve_status copy_pattern(const input *in, starsolve_matrix *matrix) {
  SS_CHECK(SS_NEW(matrix->column_index, matrix->entries));
  cursor at = {0};
  for (int64_t position = 0; position < matrix->entries; position++) {
    move_to(in, position, &at);
    matrix->column_index[position] = (int32_t)(at.column - ss_index_base(in->layout));
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status fill(const input *in, starsolve_matrix *matrix) {
  ss_csr_shape *shape = &matrix->csr.shape;
  const size_t size = (size_t)ss_scalar_size(shape->scalar);
  bool in_order = false;
  matrix->layout = in->layout;
  if (in->layout & (STARSOLVE_SYMMETRIC | STARSOLVE_SKEW))
    matrix->origins.mirror = in->layout & STARSOLVE_SKEW ? SS_MIRROR_NEGATE : SS_MIRROR_SAME;
  SS_CHECK(count_rows(in, matrix, &in_order));
  SS_CHECK(in_order ? copy_pattern(in, matrix) : reorder_pattern(in, matrix));
  shape->nnz = matrix->row_start[shape->rows];
  matrix->values = ss_memory_allocate(shape->nnz, size, false);
  if (!matrix->values)
    return STARSOLVE_ERROR_MEMORY;
  if (!in_order)
    ss_gather_now(*shape, &matrix->origins, in->values.data, matrix->values);
  else if (shape->nnz > 0)
    memcpy(matrix->values, in->values.data, shape->nnz * size);
  ss_matrix_publish(matrix);
  return STARSOLVE_SUCCESS;
}

static starsolve_status create(starsolve_context *context, starsolve_scalar scalar, storage form,
                               int64_t rows, int64_t columns, int64_t entries, const void *major,
                               const void *minor, const void *values, uint32_t layout,
                               starsolve_matrix **matrix) {
  static const char *const major_names[] = {"row_start", "column_start", "row_index"};
  if (!matrix)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the place for the new matrix is NULL");
  *matrix = NULL;
  if (!context)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the new matrix's context is NULL");
  SS_CHECK(ss_layout_check(layout, 2 * STARSOLVE_SKEW - 1));
  SS_CHECK(ss_matrix_check_size(scalar, rows, columns, entries));
  if (is_triangle(layout) && rows != columns)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a matrix given as a triangle must be square, not %" PRId64 " x %" PRId64, rows,
                    columns);

  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_matrix *made = NULL;
  input in = {.form = form, .layout = layout};
  const int64_t lines = form == CSR ? rows : columns, index_size = ss_index_size(layout);
  SS_TRY(ss_array_open(major, form == COO ? entries : lines + 1, index_size, major_names[form],
                       &in.major));
  if (form != COO)
    SS_TRY(check_starts(&in, lines, &entries));
  SS_TRY(ss_matrix_begin(context, scalar, rows, columns, entries, &made));
  SS_TRY(ss_array_open(minor, entries, index_size, form == CSC ? "row_index" : "column_index",
                       &in.minor));
  SS_TRY(ss_array_open(values, entries, ss_scalar_size(scalar), "values", &in.values));
  SS_TRY(fill(&in, made));
  *matrix = made;
done:
  if (status)
    starsolve_matrix_destroy(made);
  ss_free(in.major.copy);
  ss_free(in.minor.copy);
  ss_free(in.values.copy);
  return status;
}

starsolve_status starsolve_matrix_create_csr(starsolve_context *context, starsolve_scalar scalar,
                                             int64_t rows, int64_t columns, const void *row_start,
                                             const void *column_index, const void *values,
                                             uint32_t layout, starsolve_matrix **matrix) {
  return create(context, scalar, CSR, rows, columns, 0, row_start, column_index, values, layout,
                matrix);
}

starsolve_status starsolve_matrix_create_csc(starsolve_context *context, starsolve_scalar scalar,
                                             int64_t rows, int64_t columns,
                                             const void *column_start, const void *row_index,
                                             const void *values, uint32_t layout,
                                             starsolve_matrix **matrix) {
  return create(context, scalar, CSC, rows, columns, 0, column_start, row_index, values, layout,
                matrix);
}

starsolve_status starsolve_matrix_create_coo(starsolve_context *context, starsolve_scalar scalar,
                                             int64_t rows, int64_t columns, int64_t entries,
                                             const void *row_index, const void *column_index,
                                             const void *values, uint32_t layout,
                                             starsolve_matrix **matrix) {
  return create(context, scalar, COO, rows, columns, entries, row_index, column_index, values,
                layout, matrix);
}
