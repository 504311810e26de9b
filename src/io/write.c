/* Writes a sparse matrix or a vector in the Matrix Market format. The ranks send their entries
 * to the first, a batch at a time. */
#include "src/io/sink.h"
#include "src/io/table.h"

#include "src/base/memory.h"
#include "src/matrix/sparse/row_block.h"
#include "src/task/runtime/trace.h"
#include "src/vector/vector.h"

#include <inttypes.h>

enum { BATCH = 1 << 15 };

typedef struct {
  int64_t row, column;
  ss_number value;
} item;

typedef struct writer {
  starsolve_context *context;
  starsolve_scalar scalar;
  ss_symmetry symmetry;
  int64_t rows, columns;
  int64_t passes;  /* over the ranks: one for a matrix, one for each column of a vector */
  int64_t *starts; /* of each rank's items in a pass */
  bool has_failed; /* and all ranks know */
  /* This rank's next item is values[next]. A matrix has one row there at a time. */
  char *values;
  int64_t next;
  const ss_row_reader *source; /* NULL for a vector */
  int64_t *row_columns, first_row;
  int32_t rows_read, length;
} writer;

/* Reads the next row, and counts the entries of it that are written. */
static void read_row(writer *out, void *values) {
  const int64_t row = out->first_row + out->rows_read;
  out->length = out->source->read(out->source->source, out->rows_read++, out->row_columns, values);
  while (out->symmetry != SS_GENERAL && out->length > 0 && out->row_columns[out->length - 1] > row)
    out->length--;
  out->next = 0;
}

static item next_item(writer *out) {
  while (out->source && out->next == out->length)
    read_row(out, out->values);
  const int64_t k = out->next++;
  return (item){out->first_row + out->rows_read - 1, out->source ? out->row_columns[k] : 0,
                ss_scalar_load(out->scalar, out->values, k)};
}

static starsolve_status print_header(ss_sink *sink, const writer *out) {
  SS_CHECK(ss_sink_print(
      sink, "%%%%MatrixMarket matrix %s %s %s\n", out->source ? "coordinate" : "array",
      ss_scalar_is_complex(out->scalar) ? "complex" : "real", ss_symmetry_name(out->symmetry)));
  SS_CHECK(ss_sink_print(sink, "%" PRId64 " %" PRId64, out->rows, out->columns));
  return out->source ? ss_sink_print(sink, " %" PRId64 "\n", out->starts[out->context->ranks])
                     : ss_sink_print(sink, "\n");
}

static starsolve_status print_item(ss_sink *sink, const writer *out, item entry) {
  const int digits = ss_scalar_is_single(out->scalar) ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
  if (out->source)
    SS_CHECK(ss_sink_print(sink, "%" PRId64 " %" PRId64 " ", entry.row + 1, entry.column + 1));
  if (ss_scalar_is_complex(out->scalar))
    return ss_sink_print(sink, "%.*g %.*g\n", digits, entry.value.real, digits,
                         entry.value.imaginary);
  return ss_sink_print(sink, "%.*g\n", digits, entry.value.real);
}

/* Moves the next `count` items of one rank to the file. */
static starsolve_status pass_batch(ss_sink *sink, writer *out, int32_t from, int64_t count) {
  const starsolve_context *context = out->context;
  const int64_t own = from == context->rank ? count : 0;
  item *items = NULL;
  ss_by_rank received;
  starsolve_status status = SS_NEW(items, own);
  for (int64_t k = 0; !status && k < own; k++)
    items[k] = next_item(out);
  status = ss_ranks_gather(context, status, items, own, sizeof *items, &received);
  out->has_failed = status;
  for (int64_t k = 0; sink && !status && k < count; k++)
    status = print_item(sink, out, ((const item *)received.items)[k]);
  ss_free(items);
  ss_by_rank_free(&received);
  return status;
}

/* Only the first rank has a sink. The argument is the address of a pointer to the writer. */
static starsolve_status print(ss_sink *sink, const void *argument) {
  writer *out = *(writer *const *)argument;
  if (sink)
    SS_CHECK(print_header(sink, out));
  for (int64_t pass = 0; pass < out->passes; pass++)
    for (int32_t rank = 0; rank < out->context->ranks; rank++)
      for (int64_t left = out->starts[rank + 1] - out->starts[rank]; left > 0; left -= BATCH)
        SS_CHECK(pass_batch(sink, out, rank, SS_MIN(left, BATCH)));
  return STARSOLVE_SUCCESS;
}

/* If the file fails, the first rank's last agreement meets the one that starts the next batch. */
static starsolve_status write_items(writer *out, starsolve_status status, int64_t own,
                                    const char *path) {
  SS_CHECK(ss_ranks_starts(out->context, status, own, &out->starts));
  status = out->context->rank == 0 ? ss_sink_write_file(path, print, &out) : print(NULL, &out);
  ss_free(out->starts);
  return out->has_failed ? status : ss_ranks_agree(out->context, status);
}

static ss_symmetry symmetry_of(uint32_t flags, starsolve_scalar scalar) {
  if (!ss_flags_is_triangle(flags))
    return SS_GENERAL;
  if (flags & STARSOLVE_SKEW)
    return SS_SKEW;
  return ss_scalar_is_complex(scalar) && !(flags & STARSOLVE_SYMMETRIC) ? SS_HERMITIAN
                                                                        : SS_SYMMETRIC;
}

static starsolve_status check_path(const char *path) {
  return path ? STARSOLVE_SUCCESS : SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the path to write is NULL");
}

starsolve_status starsolve_matrix_write(const starsolve_matrix *matrix, const char *path) {
  SS_REQUIRE(matrix);
  if (!ss_matrix_is_sparse(matrix))
    return ss_matrix_refuse(matrix, "be written as a coordinate file");
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_held_rows held;
  ss_rows_hold(matrix, true, &held);
  writer out = {.context = matrix->context,
                .scalar = matrix->scalar,
                .symmetry = symmetry_of(matrix->flags, matrix->scalar),
                .rows = matrix->rows.total,
                .columns = matrix->columns.total,
                .passes = 1,
                .source = &held.rows,
                .first_row = matrix->rows.first};
  int64_t own = 0;
  SS_TRY(check_path(path));
  SS_TRY(ss_sequence_peek(&matrix->context->sequence));
  SS_TRY(SS_NEW(out.row_columns, held.rows.longest));
  SS_TRY(SS_NEW(out.values, held.rows.longest * ss_scalar_size(matrix->scalar)));
  for (; out.rows_read < matrix->rows.own; own += out.length)
    read_row(&out, NULL);
  out.rows_read = out.length = 0;
done:
  status = write_items(&out, status, own, path);
  ss_rows_release(&held);
  ss_free(out.row_columns);
  ss_free(out.values);
  return status;
}

starsolve_status starsolve_vector_write(const starsolve_vector *vector, const char *path) {
  SS_PHASE("write");
  SS_REQUIRE(vector);
  starsolve_status status = STARSOLVE_SUCCESS;
  writer out = {.context = vector->context,
                .scalar = vector->scalar,
                .rows = vector->layout.total,
                .columns = vector->columns,
                .passes = vector->layout.total > 0 ? vector->columns : 0};
  SS_TRY(check_path(path));
  SS_TRY(ss_vector_check_numbers(vector, "a vector to be written"));
  SS_TRY(SS_NEW(out.values, ss_vector_bytes(vector)));
  SS_TRY(starsolve_vector_get_values(vector, 0, out.values));
done:
  status = ss_ranks_agree_on(vector->context, status, "the number of columns", &vector->columns, 1);
  status = status ? status : write_items(&out, status, vector->rows, path);
  ss_free(out.values);
  return status;
}
