/* Between the library's sparse matrices and the set-up's. */
#include "src/base/memory.h"
#include "src/matrix/sparse/distributed.h"
#include "src/precond/amg/exchange.h"

#include <string.h>

/* Puts row i of a part at position `next`, and returns the position after it. */
static int32_t copy_part(const starsolve_matrix *part, const char *values, int32_t i, int32_t shift,
                         ss_block_rows *rows, int32_t next) {
  const int64_t size = ss_scalar_size(rows->scalar);
  const int32_t begin = part->row_start[i], length = part->row_start[i + 1] - begin;
  for (int32_t k = 0; k < length; k++)
    rows->index[next + k] = part->column_index[begin + k] + shift;
  memcpy((char *)rows->values + next * size, values + begin * size, (size_t)(length * size));
  return next + length;
}

starsolve_status ss_block_rows_of(const ss_held_rows *held, ss_block_rows *rows) {
  const ss_row_block *piece = &held->piece;
  const starsolve_matrix *inner = piece->inner, *outer = piece->outer;
  const int32_t count = inner->csr.shape.rows, own = inner->csr.shape.columns;
  const ss_block_rows like = {inner->scalar,
                              1,
                              1,
                              count,
                              own,
                              own + (int32_t)ss_row_block_ghosts(*piece),
                              piece->first_column,
                              piece->ghosts,
                              inner->row_start,
                              inner->column_index,
                              (void *)held->values[0],
                              true};
  if (!outer) {
    *rows = like;
    rows->ghosts = NULL;
    return STARSOLVE_SUCCESS;
  }
  SS_CHECK(ss_block_rows_begin(&like, count, rows));
  for (int32_t i = 0; i < count; i++)
    rows->start[i + 1] = inner->row_start[i + 1] - inner->row_start[i];
  for (int32_t k = 0; k < outer->csr.shape.rows; k++)
    rows->start[piece->rows[k] + 1] += outer->row_start[k + 1] - outer->row_start[k];
  SS_CHECK(ss_block_rows_allocate(rows));
  for (int32_t i = 0, k = 0; i < count; i++) {
    const int32_t next = copy_part(inner, held->values[0], i, 0, rows, rows->start[i]);
    if (next < rows->start[i + 1])
      copy_part(outer, held->values[1], k++, own, rows, next);
  }
  return STARSOLVE_SUCCESS;
}

/* In the global order, the lower ranks' ghosts come before the own columns. */
static int32_t read_row(const void *source, int32_t row, int64_t *columns, void *values) {
  const ss_block_rows *rows = source;
  const int32_t begin = rows->start[row], end = rows->start[row + 1];
  const int64_t size = ss_scalar_size(rows->scalar);
  int32_t lower = end, higher = end, count = 0;
  for (; lower > begin && rows->index[lower - 1] >= rows->own; lower--)
    if (ss_global_column(rows, rows->index[lower - 1]) >= rows->first)
      higher = lower - 1;
  const ss_range runs[] = {{lower, higher}, {begin, lower}, {higher, end}};
  for (const ss_range *run = runs; run < runs + SS_LENGTH(runs); run++) {
    if (values && run->begin < run->end)
      memcpy((char *)values + count * size, (const char *)rows->values + run->begin * size,
             (size_t)(ss_range_size(*run) * size));
    for (int32_t p = run->begin; p < run->end; p++)
      columns[count++] = ss_global_column(rows, rows->index[p]);
  }
  return count;
}

static starsolve_status adopt(starsolve_context *context, uint32_t flags, ss_block_rows *rows,
                              starsolve_matrix **matrix) {
  const int32_t nnz = rows->start[rows->rows];
  SS_CHECK(ss_matrix_begin(context, rows->scalar, rows->rows, rows->own, nnz, matrix));
  starsolve_matrix *made = *matrix;
  made->csr.shape.nnz = nnz;
  made->flags = flags;
  made->row_start = rows->start;
  made->column_index = rows->index;
  made->values = rows->values;
  rows->borrowed = true;
  return ss_matrix_finish(made);
}

starsolve_status ss_block_rows_publish(starsolve_context *context, starsolve_status status,
                                       bool hermitian, ss_block_rows *rows,
                                       starsolve_matrix **matrix) {
  const uint32_t flags = hermitian ? STARSOLVE_LOWER : 0;
  SS_CHECK(ss_ranks_agree(context, status));
  if (context->ranks == 1)
    return adopt(context, flags, rows, matrix);
  ss_row_reader source = {read_row, rows, 0};
  for (int32_t i = 0; i < rows->rows; i++)
    source.longest = SS_MAX(source.longest, rows->start[i + 1] - rows->start[i]);
  SS_CHECK(ss_distributed_begin(context, rows->scalar, flags, rows->rows, rows->own, matrix));
  return ss_distributed_fill(*matrix, STARSOLVE_SUCCESS, source);
}
