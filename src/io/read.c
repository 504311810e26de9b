/* The public calls that read a matrix or a vector. The first rank reads the file, and the rows
 * are then distributed evenly. */
#include "src/io/table.h"

#include "src/base/memory.h"
#include "src/matrix/sparse/compress.h"
#include "src/task/runtime/trace.h"
#include "src/vector/vector.h"

#include <inttypes.h>
#include <string.h>

static uint32_t flags_of(const ss_table *table) {
  if (table->symmetry == SS_GENERAL)
    return STARSOLVE_ONE_BASED;
  const uint32_t flags =
      STARSOLVE_ONE_BASED | (table->upper_line ? STARSOLVE_UPPER : STARSOLVE_LOWER);
  if (table->symmetry == SS_SKEW)
    return flags | STARSOLVE_SKEW;
  /* Real symmetric data is Hermitian too, even when it is read as a complex type. */
  return table->symmetry == SS_SYMMETRIC && table->is_complex ? flags | STARSOLVE_SYMMETRIC : flags;
}

static starsolve_status prefix_path(const char *path, starsolve_status status) {
  return status == STARSOLVE_SUCCESS ? status
                                     : SS_ERROR(status, "%s: %s", path, starsolve_error_detail());
}

static starsolve_status check_arguments(const char *path, starsolve_scalar scalar,
                                        const void *result) {
  if (!path || !result)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the %s is NULL",
                    path ? "place for what is read" : "path to read");
  return scalar == STARSOLVE_SCALAR_AUTO ? STARSOLVE_SUCCESS : ss_scalar_check(scalar);
}

/* The first rank gets the file's table, and the others one with its header and no entries. */
static starsolve_status share_table(starsolve_context *context, starsolve_status status,
                                    const char *path, ss_table *table) {
  SS_CHECK(ss_ranks_agree_on(context, status, "the type", &(int64_t){table->scalar}, 1));
  SS_CHECK(ss_ranks_agree(context, context->rank == 0 ? ss_table_read(context, path, table)
                                                      : STARSOLVE_SUCCESS));
  ss_table header = *table;
  header.count = header.capacity = 0;
  header.row = header.column = NULL;
  header.values = NULL;
  ss_ranks_broadcast(context, 0, &header, sizeof header);
  if (context->rank > 0)
    *table = header;
  return STARSOLVE_SUCCESS;
}

/* Refuses what no solver can take, before memory is spent on the rows. Each row needs an entry, and
 * one off the diagonal of a triangle serves two. With singular=solve, rows may be empty. */
static starsolve_status check_solvable(const ss_table *table, const ss_options *options) {
  if (table->rows != table->columns)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the matrix has %" PRId64 " rows and %" PRId64
                    " columns, but a solver needs a square one",
                    table->rows, table->columns);
  int64_t entries = table->count;
  for (int64_t k = 0; table->symmetry != SS_GENERAL && k < table->count && entries < table->rows;
       k++)
    entries += table->row[k] != table->column[k];
  if (entries >= table->rows || options->singular == SS_SINGULAR_SOLVE)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(
      STARSOLVE_ERROR_SINGULAR,
      "the matrix is structurally singular: its entries allow a rank of at most %" PRId64
      " of %" PRId64 ", so some rows are empty; check the sizes in the file's header",
      entries, table->rows);
}

static starsolve_status read_matrix(starsolve_context *context, starsolve_scalar scalar,
                                    const char *path, bool for_solver, starsolve_matrix **matrix) {
  SS_PHASE("read");
  if (matrix)
    *matrix = NULL;
  SS_REQUIRE(context);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_table table = {.for_solver = for_solver, .scalar = scalar};
  SS_TRY(share_table(context, check_arguments(path, scalar, matrix), path, &table));
  if (for_solver)
    SS_TRY(prefix_path(path, ss_ranks_agree(context, context->rank == 0
                                                         ? check_solvable(&table, &context->options)
                                                         : STARSOLVE_SUCCESS)));
  const ss_matrix_request request = {.scalar = table.scalar,
                                     .storage = SS_COO,
                                     .rows = table.rows,
                                     .columns = table.columns,
                                     .entries = table.count,
                                     .major = table.row,
                                     .minor = table.column,
                                     .values = table.values,
                                     .flags = flags_of(&table),
                                     .once = true};
  SS_TRY(prefix_path(path, ss_matrix_from_arrays(context, STARSOLVE_SUCCESS, &request, matrix)));
done:
  ss_table_free(&table);
  return status;
}

starsolve_status starsolve_matrix_read(starsolve_context *context, starsolve_scalar scalar,
                                       const char *path, starsolve_matrix **matrix) {
  return read_matrix(context, scalar, path, false, matrix);
}

starsolve_status starsolve_matrix_read_for_solver(starsolve_context *context,
                                                  starsolve_scalar scalar, const char *path,
                                                  starsolve_matrix **matrix) {
  return read_matrix(context, scalar, path, true, matrix);
}

/* Sends each rank its rows of the first rank's table, a column at a time. */
static starsolve_status scatter_rows(const ss_table *table, starsolve_vector *vector) {
  starsolve_context *context = vector->context;
  const int64_t size = ss_scalar_size(table->scalar);
  int64_t *starts = NULL;
  SS_CHECK(ss_ranks_starts(context, STARSOLVE_SUCCESS, vector->rows, &starts));
  for (int32_t rank = 0; context->rank > 0 && rank <= context->ranks; rank++)
    starts[rank] = 0;
  starsolve_status status = STARSOLVE_SUCCESS;
  char *own = NULL;
  SS_TRY(ss_ranks_agree(context, SS_NEW(own, ss_vector_bytes(vector))));
  for (int64_t j = 0; j < table->columns && table->rows > 0; j++) {
    const ss_by_rank sent = {context->rank == 0 ? table->values + j * table->rows * size : own,
                             starts};
    ss_by_rank received;
    SS_TRY(ss_ranks_all_to_all(context, STARSOLVE_SUCCESS, size, sent, &received));
    memcpy(own + j * vector->rows * size, received.items, (size_t)(vector->rows * size));
    ss_by_rank_free(&received);
  }
  SS_TRY(ss_ranks_agree(context, starsolve_vector_set_values(vector, 0, own)));
done:
  ss_free(own);
  ss_free(starts);
  return status;
}

starsolve_status starsolve_vector_read(starsolve_context *context, starsolve_scalar scalar,
                                       const char *path, starsolve_vector **vector) {
  SS_PHASE("read");
  if (vector)
    *vector = NULL;
  SS_REQUIRE(context);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_table table = {.for_vector = true, .scalar = scalar};
  starsolve_vector *made = NULL;
  SS_TRY(share_table(context, check_arguments(path, scalar, vector), path, &table));
  SS_TRY(prefix_path(path, starsolve_vector_create(context, table.scalar,
                                                   ss_layout_even_share(context, table.rows),
                                                   table.columns, &made)));
  SS_TRY(context->ranks > 1 ? scatter_rows(&table, made)
                            : starsolve_vector_set_values(made, 0, table.values));
  *vector = made;
done:
  if (status)
    starsolve_vector_destroy(made);
  ss_table_free(&table);
  return status;
}
