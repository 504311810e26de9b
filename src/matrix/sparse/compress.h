/* From a caller's CSR, CSC or COO arrays to sorted compressed rows of both triangles. */
#ifndef SS_MATRIX_SPARSE_COMPRESS_H
#define SS_MATRIX_SPARSE_COMPRESS_H

#include "src/matrix/sparse/sparse.h"

#include <inttypes.h>
#include <math.h>

typedef enum ss_compression { SS_CSR, SS_CSC, SS_COO } ss_compression;

/* The caller's arrays, on the host. The major one has starts that never fall, or COO's rows. */
typedef struct ss_entries {
  ss_compression storage;
  uint32_t flags;
  ss_array major, minor, values;
  bool any_values; /* they are another matrix's, so NaN and infinity pass */
} ss_entries;

/* Walks the entries in the caller's order. A line is a row of CSR or a column of CSC. Rows and
 * columns are as the caller wrote them. */
typedef struct ss_entry_cursor {
  int64_t position, line, row, column;
  int64_t first_line; /* the global number of line 0 */
} ss_entry_cursor;

static inline void ss_entries_advance(const ss_entries *in, int64_t position, ss_entry_cursor *at) {
  const int32_t base = ss_index_base(in->flags);
  const int64_t minor = ss_index_at(in->minor.data, in->flags, position);
  while (in->storage != SS_COO &&
         ss_index_at(in->major.data, in->flags, at->line + 1) - base <= position)
    at->line++;
  const int64_t major = in->storage == SS_COO ? ss_index_at(in->major.data, in->flags, position)
                                              : at->first_line + at->line + base;
  at->position = position;
  at->row = in->storage == SS_CSC ? minor : major;
  at->column = in->storage == SS_CSC ? major : minor;
}

/* Checks the entry at `position`, whose row and column are as the caller wrote them. */
static inline starsolve_status ss_entry_check(const ss_entries *in, starsolve_scalar scalar,
                                              int64_t rows, int64_t columns, int64_t position,
                                              int64_t row, int64_t column) {
  const int32_t base = ss_index_base(in->flags);
  const ss_number value = ss_scalar_load(scalar, in->values.data, position);
  starsolve_status status = STARSOLVE_ERROR_ARGUMENT;
  const char *fault = NULL;
  if (row < base || row - base >= rows || column < base || column - base >= columns)
    fault = "is outside the matrix";
  else if ((in->flags & STARSOLVE_LOWER) && row < column)
    fault = "is above the diagonal, but the layout is STARSOLVE_LOWER";
  else if ((in->flags & STARSOLVE_UPPER) && row > column)
    fault = "is below the diagonal, but the layout is STARSOLVE_UPPER";
  else if ((in->flags & STARSOLVE_SKEW) && row == column)
    fault = "is on the diagonal, but the layout is STARSOLVE_SKEW";
  else if ((!isfinite(value.real) || !isfinite(value.imaginary)) && !in->any_values) {
    fault = isnan(value.real) || isnan(value.imaginary) ? "is NaN" : "is infinite";
    status = STARSOLVE_ERROR_NOT_FINITE;
  }
  if (!fault)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(status,
                  "entry %" PRId64 ", at row %" PRId64 " and column %" PRId64
                  ", %s (the matrix is %" PRId64 " x %" PRId64 ", counting from %d)",
                  position + base, row, column, fault, rows, columns, base);
}

/* What a caller asks for. The arrays may be on a device. */
typedef struct ss_matrix_request {
  starsolve_scalar scalar;
  ss_compression storage;
  int64_t rows, columns, entries; /* `entries` counts for COO alone */
  const void *major, *minor, *values;
  uint32_t flags;
  bool any_values; /* as in ss_entries */
  bool once; /* the arrays are the library's own, so new values will come in the stored order */
} ss_matrix_request;

/* Collective; it agrees on `status` first. */
starsolve_status ss_matrix_from_arrays(starsolve_context *context, starsolve_status status,
                                       const ss_matrix_request *request, starsolve_matrix **matrix);

/* Leaves the matrix NULL, unless the values are on a GPU and the arrays can stay there. */
starsolve_status ss_matrix_from_device(starsolve_context *context, const ss_matrix_request *asked,
                                       starsolve_matrix **matrix);

/* Checks every entry, and fills in a matrix from ss_matrix_begin(). */
starsolve_status ss_matrix_compress(const ss_entries *entries, starsolve_matrix *matrix);

#endif
