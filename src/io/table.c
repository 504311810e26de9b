/* Collects the entries that a format's reader finds, and checks them against the sizes and the
 * symmetry in the file's header. */
#include "src/io/table.h"

#include "src/base/memory.h"
#include "src/matrix/matrix.h"

#include <inttypes.h>

const char *ss_symmetry_name(ss_symmetry symmetry) {
  static const char *const names[] = {"general", "symmetric", "hermitian", "skew-symmetric"};
  return names[symmetry];
}

static starsolve_status reserve(ss_table *table, int64_t capacity) {
  SS_CHECK(ss_memory_resize(&table->values, capacity, (size_t)ss_scalar_size(table->scalar)));
  if (!table->dense) {
    SS_CHECK(ss_memory_resize(&table->row, capacity, sizeof *table->row));
    SS_CHECK(ss_memory_resize(&table->column, capacity, sizeof *table->column));
  }
  table->capacity = capacity;
  return STARSOLVE_SUCCESS;
}

static starsolve_status check_size(const ss_table *table, int64_t promised) {
  /* A solver's rows take memory only if the entries, in both triangles, can fill them. */
  if (table->for_solver && SS_MAX(table->rows, table->columns) <= SS_MATRIX_LIMIT &&
      promised < table->rows / 2)
    return ss_matrix_check_size(table->scalar, 0, 0, promised);
  if (!table->for_vector)
    return ss_matrix_check_size(table->scalar, table->rows, table->columns, promised);
  if (table->rows > SS_MATRIX_LIMIT || table->columns > SS_MATRIX_LIMIT)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "%" PRId64 " x %" PRId64 " is past the limit of %d rows or columns",
                    table->rows, table->columns, SS_MATRIX_LIMIT);
  /* One copy is read, and one is the vector's. */
  const double values = (double)table->rows * (double)table->columns;
  return ss_memory_check_fits(2 * values * (double)ss_scalar_size(table->scalar), "the vector");
}

starsolve_status ss_table_check_scalar(const ss_table *table, const ss_source *source) {
  if (table->is_complex && !ss_scalar_is_complex(table->scalar))
    return SS_SOURCE_ERROR(source, STARSOLVE_ERROR_ARGUMENT,
                           "the values are complex, which %s cannot hold; use c32 or c64",
                           ss_scalar_name(table->scalar));
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_table_begin(ss_table *table, const ss_source *source, int64_t promised) {
  if (table->scalar == STARSOLVE_SCALAR_AUTO)
    table->scalar = table->is_complex ? STARSOLVE_C64 : STARSOLVE_F64;
  SS_CHECK(ss_table_check_scalar(table, source));
  if (table->symmetry != SS_GENERAL && table->rows != table->columns)
    return SS_MALFORMED(source, "a %s matrix must be square, but this is %" PRId64 " x %" PRId64,
                        ss_symmetry_name(table->symmetry), table->rows, table->columns);
  const starsolve_status status = check_size(table, promised);
  if (status != STARSOLVE_SUCCESS) {
    ss_source_locate(source);
    return status;
  }
  /* Past this, the arrays grow only as entries really arrive. */
  return reserve(table, SS_MIN(promised, SS_MAX(source->file_bytes / 4, 1024)));
}

void ss_table_free(ss_table *table) {
  ss_free(table->row);
  ss_free(table->column);
  ss_free(table->values);
}

starsolve_status ss_table_append(ss_table *table) {
  if (table->count == table->capacity)
    SS_CHECK(reserve(table, SS_MAX(2 * table->capacity, 1024)));
  table->count++;
  return STARSOLVE_SUCCESS;
}

static starsolve_status refuse_index(const ss_source *source, const char *what, int64_t index,
                                     int64_t size) {
  return SS_MALFORMED(source, "the %s index %" PRId64 " is outside 1 to %" PRId64 "%s", what, index,
                      size, index == 0 ? "; indices in this format count from 1" : "");
}

starsolve_status ss_table_append_at(ss_table *table, const ss_source *source, int64_t row,
                                    int64_t column) {
  if (row < 1 || row > table->rows)
    return refuse_index(source, "row", row, table->rows);
  if (column < 1 || column > table->columns)
    return refuse_index(source, "column", column, table->columns);
  if (table->symmetry == SS_SKEW && row == column)
    return SS_MALFORMED(source,
                        "entry (%" PRId64 ", %" PRId64 ") is on the diagonal, which a "
                        "skew-symmetric file must leave out",
                        row, column);
  if (table->symmetry != SS_GENERAL && row != column) {
    const bool lower = row > column;
    int64_t *own = lower ? &table->lower_line : &table->upper_line;
    const int64_t other = lower ? table->upper_line : table->lower_line;
    if (other)
      return SS_MALFORMED(source,
                          "the file is marked %s but holds both triangles: entry (%" PRId64
                          ", %" PRId64 ") is %s the diagonal, and line %" PRId64
                          " has one %s it; keep one triangle, or mark the file general",
                          ss_symmetry_name(table->symmetry), row, column, lower ? "below" : "above",
                          other, lower ? "above" : "below");
    if (!*own)
      *own = source->line;
  }
  SS_CHECK(ss_table_append(table));
  table->row[table->count - 1] = (int32_t)row;
  table->column[table->count - 1] = (int32_t)column;
  return STARSOLVE_SUCCESS;
}
