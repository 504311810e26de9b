/* Fetches the rows of a matrix's ghost columns from their owners, and returns rows to be
 * added to their owners'. */
#include "src/matrix/sparse/exchange.h"

#include "src/base/memory.h"
#include "src/matrix/sparse/product.h"

#include <string.h>

starsolve_status ss_exchange_create(starsolve_context *context, starsolve_status status,
                                    const ss_host_csr *matrix, ss_ghosts *exchange) {
  *exchange =
      (ss_ghosts){.context = context, .layout = {.first = matrix->first, .own = matrix->own}};
  for (int32_t g = 0; !status && g < matrix->columns - matrix->own; g++)
    status = ss_row_set_add(&exchange->list, matrix->ghosts[g]);
  return ss_ghosts_connect(exchange, status);
}

/* Rows in a message: their lengths, their global columns and their blocks. */
typedef struct {
  ss_by_rank lengths, columns, blocks;
} packed_rows;

/* Sends each rank its group of the own rows in `list`, or without items of the ghosts' rows. */
static starsolve_status send_rows(const ss_ghosts *exchange, starsolve_status status,
                                  const ss_host_csr *matrix, ss_by_rank list,
                                  packed_rows *received) {
  const starsolve_context *context = exchange->context;
  const int64_t *rows = list.items, first = exchange->layout.first, own = exchange->layout.own;
  const int64_t count = list.start[context->ranks], bytes = ss_host_csr_block_bytes(matrix);
  int32_t *lengths = NULL;
  int64_t *columns = NULL, *starts = NULL, entries = 0;
  char *blocks = NULL;
  status = status ? status : SS_NEW(lengths, count);
  for (int64_t k = 0; !status && k < count; k++) {
    const int64_t i = rows ? rows[k] - first : own + k;
    entries += lengths[k] = matrix->start[i + 1] - matrix->start[i];
  }
  if (!status && (SS_NEW(columns, entries) || SS_NEW(blocks, entries * bytes) ||
                  SS_NEW_ZEROED(starts, context->ranks + 1)))
    status = STARSOLVE_ERROR_MEMORY;
  for (int64_t rank = 0, k = 0, next = 0; !status && rank < context->ranks; starts[++rank] = next)
    for (; k < list.start[rank + 1]; k++) {
      const int32_t p = matrix->start[rows ? rows[k] - first : own + k];
      memcpy(blocks + next * bytes, (const char *)matrix->values + p * bytes,
             (size_t)(lengths[k] * bytes));
      for (int32_t e = 0; e < lengths[k]; e++)
        columns[next++] = ss_host_csr_column(matrix, matrix->index[p + e]);
    }
  SS_TRY(ss_ranks_all_to_all(context, status, sizeof *lengths, (ss_by_rank){lengths, list.start},
                             &received->lengths));
  SS_TRY(ss_ranks_all_to_all(context, status, sizeof *columns, (ss_by_rank){columns, starts},
                             &received->columns));
  SS_TRY(
      ss_ranks_all_to_all(context, status, bytes, (ss_by_rank){blocks, starts}, &received->blocks));
done:
  ss_free(lengths);
  ss_free(columns);
  ss_free(blocks);
  ss_free(starts);
  return status;
}

static bool is_own(const ss_host_csr *matrix, int64_t column) {
  return column >= matrix->first && column < matrix->first + matrix->own;
}

static int32_t local_column(const ss_host_csr *matrix, int64_t column) {
  if (is_own(matrix, column))
    return (int32_t)(column - matrix->first);
  return matrix->own +
         (int32_t)ss_count_less(matrix->ghosts, matrix->columns - matrix->own, column);
}

/* Gives `wider` the ghosts of `matrix` and those among `count` more columns. */
static starsolve_status unite_ghosts(const ss_host_csr *matrix, const int64_t *more, int64_t count,
                                     ss_host_csr *wider) {
  int64_t listed = matrix->columns - matrix->own;
  SS_CHECK(SS_NEW(wider->ghosts, listed + count));
  for (int64_t g = 0; g < listed; g++)
    wider->ghosts[g] = matrix->ghosts[g];
  for (int64_t k = 0; k < count; k++)
    if (!is_own(matrix, more[k]))
      wider->ghosts[listed++] = more[k];
  ss_row_set united = {wider->ghosts, listed, listed};
  ss_row_set_sort(&united);
  wider->columns = (int32_t)(wider->own + united.count);
  return ss_matrix_check_size(matrix->scalar, 0, wider->own + united.count, 0);
}

/* Keeps the first `kept` rows, and puts the received ones below them. */
static starsolve_status append(int32_t ranks, int32_t kept, const packed_rows *received,
                               ss_host_csr *matrix) {
  const int64_t rows = received->lengths.start[ranks], entries = received->columns.start[ranks];
  const int64_t *columns = received->columns.items, bytes = ss_host_csr_block_bytes(matrix);
  const int32_t before = matrix->start[kept];
  ss_host_csr like = *matrix, made = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(unite_ghosts(matrix, columns, entries, &like));
  SS_TRY(ss_host_csr_begin(&like, kept + rows, &made));
  for (int32_t i = 0; i < kept; i++)
    made.start[i + 1] = matrix->start[i + 1] - matrix->start[i];
  memcpy(made.start + kept + 1, received->lengths.items, (size_t)rows * sizeof *made.start);
  SS_TRY(ss_host_csr_allocate(&made));
  for (int32_t p = 0; p < before; p++)
    made.index[p] = local_column(&made, ss_host_csr_column(matrix, matrix->index[p]));
  for (int64_t k = 0; k < entries; k++)
    made.index[before + k] = local_column(&made, columns[k]);
  memcpy(made.values, matrix->values, (size_t)(before * bytes));
  memcpy((char *)made.values + before * bytes, received->blocks.items, (size_t)(entries * bytes));
done:
  ss_free(like.ghosts);
  ss_host_csr_free(matrix);
  *matrix = made;
  return status;
}

/* The result is not agreed. */
static starsolve_status exchange_rows(const ss_ghosts *exchange, starsolve_status status,
                                      ss_by_rank list, ss_host_csr *matrix) {
  packed_rows received = {0};
  status = send_rows(exchange, status, matrix, list, &received);
  if (!status)
    status = append(exchange->context->ranks, (int32_t)exchange->layout.own, &received, matrix);
  ss_by_rank_free(&received.lengths);
  ss_by_rank_free(&received.columns);
  ss_by_rank_free(&received.blocks);
  return status;
}

/* By insertion, since a row has few entries. */
static starsolve_status sort_rows(int32_t first, ss_host_csr *matrix) {
  const int64_t bytes = ss_host_csr_block_bytes(matrix);
  char *values = matrix->values, *block = NULL;
  SS_CHECK(SS_NEW(block, bytes));
  for (int32_t i = first; i < matrix->rows; i++)
    for (int32_t p = matrix->start[i] + 1; p < matrix->start[i + 1]; p++) {
      const int32_t column = matrix->index[p];
      int32_t hole = p;
      for (; hole > matrix->start[i] && matrix->index[hole - 1] > column; hole--)
        matrix->index[hole] = matrix->index[hole - 1];
      matrix->index[hole] = column;
      memcpy(block, values + p * bytes, (size_t)bytes);
      memmove(values + (hole + 1) * bytes, values + hole * bytes, (size_t)((p - hole) * bytes));
      memcpy(values + hole * bytes, block, (size_t)bytes);
    }
  ss_free(block);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_exchange_fetch_rows(const ss_ghosts *exchange, starsolve_status status,
                                        ss_host_csr *matrix) {
  if (exchange->context->ranks == 1)
    return status;
  status = exchange_rows(exchange, status, exchange->requested, matrix);
  return ss_ranks_agree(exchange->context,
                        status ? status : sort_rows((int32_t)exchange->layout.own, matrix));
}

/* Multiplies by the transpose of the matrix of ones that sends each row to its owner's. */
static starsolve_status add_up(const ss_ghosts *exchange, ss_host_csr *matrix) {
  const int64_t *targets = exchange->requested.items;
  const int32_t own = (int32_t)exchange->layout.own;
  const ss_host_csr like = {matrix->scalar, 1, 1, .own = own, .columns = own};
  ss_host_csr sends = {0}, collects = {0}, sum = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_host_csr_begin(&like, matrix->rows, &sends));
  for (int32_t i = 0; i < sends.rows; i++)
    sends.start[i + 1] = 1;
  SS_TRY(ss_host_csr_allocate(&sends));
  for (int32_t i = 0; i < sends.rows; i++) {
    sends.index[i] = i < own ? i : (int32_t)(targets[i - own] - exchange->layout.first);
    ss_scalar_store(sends.scalar, sends.values, i, (ss_number){1, 0});
  }
  SS_TRY(ss_host_csr_transpose(exchange->context, &sends, false, sends.rows, 0, &collects));
  SS_TRY(ss_host_csr_multiply(exchange->context,
                              (ss_host_product){&collects, matrix, .sorts = true}, &sum));
done:
  ss_host_csr_free(&sends);
  ss_host_csr_free(&collects);
  ss_host_csr_free(matrix);
  *matrix = sum;
  return status;
}

starsolve_status ss_exchange_return_rows(const ss_ghosts *exchange, starsolve_status status,
                                         ss_host_csr *matrix) {
  if (exchange->context->ranks == 1)
    return status;
  status = exchange_rows(exchange, status, (ss_by_rank){NULL, exchange->start}, matrix);
  return ss_ranks_agree(exchange->context, status ? status : add_up(exchange, matrix));
}
