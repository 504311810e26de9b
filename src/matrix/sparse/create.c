/* The public calls that make a sparse matrix from CSR, CSC or COO arrays. They check the arrays,
 * and pass them to compress.c on one rank or to assemble.c on several. */
#include "src/base/memory.h"
#include "src/matrix/sparse/distributed.h"

#include <inttypes.h>

static starsolve_status check_starts(const ss_entries *in, int64_t lines, int64_t *entries) {
  const char *name = in->storage == SS_CSR ? "row_start" : "column_start";
  const int32_t base = ss_index_base(in->flags);
  int64_t previous = ss_index_at(in->major.data, in->flags, 0);
  if (previous != base)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%s[0] is %" PRId64 ", but must be %d; check STARSOLVE_ONE_BASED and "
                    "STARSOLVE_INDEX64",
                    name, previous, base);
  for (int64_t line = 1; line <= lines; line++) {
    const int64_t start = ss_index_at(in->major.data, in->flags, line);
    if (start < previous)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "%s[%" PRId64 "] is %" PRId64 ", less than the %" PRId64 " before it", name,
                      line, start, previous);
    previous = start;
  }
  *entries = previous - base;
  return STARSOLVE_SUCCESS;
}

static starsolve_status check_request(const starsolve_context *context,
                                      const ss_matrix_request *asked) {
  SS_CHECK(ss_flags_check(asked->flags, 2 * STARSOLVE_OWN_SIZES - 1));
  SS_CHECK(ss_scalar_check(asked->scalar));
  /* Totals over several ranks may be of any size. */
  const bool own = context->ranks == 1 || (asked->flags & STARSOLVE_OWN_SIZES) || asked->rows < 0 ||
                   asked->columns < 0;
  return ss_matrix_check_size(asked->scalar, own || asked->storage == SS_CSR ? asked->rows : 0,
                              own || asked->storage == SS_CSC ? asked->columns : 0, asked->entries);
}

/* Brings the arrays to the host, and counts the entries. */
static starsolve_status open_arrays(const ss_matrix_request *asked, ss_entries *in,
                                    int64_t *entries) {
  static const char *const major_names[] = {"row_start", "column_start", "row_index"};
  const ss_compression form = asked->storage;
  const int64_t lines = form == SS_CSR ? asked->rows : asked->columns;
  const int64_t index_size = ss_index_size(asked->flags);
  *entries = asked->entries;
  SS_CHECK(ss_array_open(asked->major, form == SS_COO ? *entries : lines + 1, index_size,
                         major_names[form], &in->major));
  if (form != SS_COO)
    SS_CHECK(check_starts(in, lines, entries));
  SS_CHECK(ss_matrix_check_size(asked->scalar, form == SS_COO ? 0 : lines, 0, *entries));
  SS_CHECK(ss_array_open(asked->minor, *entries, index_size,
                         form == SS_CSC ? "row_index" : "column_index", &in->minor));
  return ss_array_open(asked->values, *entries, ss_scalar_size(asked->scalar), "values",
                       &in->values);
}

static starsolve_status compress(starsolve_context *context, const ss_matrix_request *asked,
                                 const ss_entries *in, int64_t entries, starsolve_matrix **matrix) {
  if (ss_flags_is_triangle(asked->flags) && asked->rows != asked->columns)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a matrix given as a triangle must be square, not %" PRId64 " x %" PRId64,
                    asked->rows, asked->columns);
  SS_CHECK(ss_matrix_begin(context, asked->scalar, asked->rows, asked->columns, entries, matrix));
  SS_CHECK(ss_matrix_compress(in, *matrix));
  if (asked->once)
    ss_matrix_drop_value_map(*matrix);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_matrix_from_arrays(starsolve_context *context, starsolve_status status,
                                       const ss_matrix_request *request,
                                       starsolve_matrix **matrix) {
  ss_entries in = {
      .storage = request->storage, .flags = request->flags, .any_values = request->any_values};
  int64_t entries = 0;
  *matrix = NULL;
  status = status ? status : check_request(context, request);
  status = status ? status : ss_matrix_from_device(context, request, matrix);
  if (*matrix)
    goto done;
  SS_TRY(ss_ranks_agree(context, status ? status : open_arrays(request, &in, &entries)));
  SS_TRY((context->ranks > 1 ? ss_distributed_assemble : compress)(context, request, &in, entries,
                                                                   matrix));
done:
  ss_free(in.major.copy);
  ss_free(in.minor.copy);
  ss_free(in.values.copy);
  return ss_matrix_destroy_on_failure(status, matrix);
}

static starsolve_status create(starsolve_context *context, starsolve_scalar scalar,
                               ss_compression form, int64_t rows, int64_t columns, int64_t entries,
                               const void *major, const void *minor, const void *values,
                               uint32_t flags, starsolve_matrix **matrix) {
  const ss_matrix_request request = {scalar, form,   rows,  columns, entries, major,
                                     minor,  values, flags, false,   false};
  if (matrix)
    *matrix = NULL;
  if (!context)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the new matrix's context is NULL");
  if (!matrix)
    return ss_ranks_agree(
        context, SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the place for the new matrix is NULL"));
  return ss_matrix_from_arrays(context, STARSOLVE_SUCCESS, &request, matrix);
}

starsolve_status starsolve_matrix_create_csr(starsolve_context *context, starsolve_scalar scalar,
                                             int64_t rows, int64_t columns, const void *row_start,
                                             const void *column_index, const void *values,
                                             uint32_t flags, starsolve_matrix **matrix) {
  return create(context, scalar, SS_CSR, rows, columns, 0, row_start, column_index, values, flags,
                matrix);
}

starsolve_status starsolve_matrix_create_csc(starsolve_context *context, starsolve_scalar scalar,
                                             int64_t rows, int64_t columns,
                                             const void *column_start, const void *row_index,
                                             const void *values, uint32_t flags,
                                             starsolve_matrix **matrix) {
  return create(context, scalar, SS_CSC, rows, columns, 0, column_start, row_index, values, flags,
                matrix);
}

starsolve_status starsolve_matrix_create_coo(starsolve_context *context, starsolve_scalar scalar,
                                             int64_t rows, int64_t columns, int64_t entries,
                                             const void *row_index, const void *column_index,
                                             const void *values, uint32_t flags,
                                             starsolve_matrix **matrix) {
  return create(context, scalar, SS_COO, rows, columns, entries, row_index, column_index, values,
                flags, matrix);
}
