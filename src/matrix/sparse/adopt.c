/* Makes a sparse matrix of compressed rows on the host. On one rank they become its arrays; on
 * several, each rank splits its rows at its own columns. */
#include "src/base/memory.h"
#include "src/matrix/sparse/distributed.h"
#include "src/matrix/sparse/exchange.h"

#include <string.h>

/* In the global order, the lower ranks' ghosts come before the own columns. */
static int32_t read_row(const void *source, int32_t row, int64_t *columns, void *values) {
  const ss_host_csr *rows = source;
  const int32_t begin = rows->start[row], end = rows->start[row + 1];
  const int64_t size = ss_scalar_size(rows->scalar);
  int32_t lower = end, higher = end, count = 0;
  for (; lower > begin && rows->index[lower - 1] >= rows->own; lower--)
    if (ss_host_csr_column(rows, rows->index[lower - 1]) >= rows->first)
      higher = lower - 1;
  const ss_range runs[] = {{lower, higher}, {begin, lower}, {higher, end}};
  for (const ss_range *run = runs; run < runs + SS_LENGTH(runs); run++) {
    if (values && run->begin < run->end)
      memcpy((char *)values + count * size, (const char *)rows->values + run->begin * size,
             (size_t)(ss_range_size(*run) * size));
    for (int32_t p = run->begin; p < run->end; p++)
      columns[count++] = ss_host_csr_column(rows, rows->index[p]);
  }
  return count;
}

static starsolve_status adopt(starsolve_context *context, uint32_t flags, ss_host_csr *rows,
                              starsolve_matrix **matrix) {
  const int32_t nnz = rows->start[rows->rows];
  SS_CHECK(ss_matrix_begin(context, rows->scalar, rows->rows, rows->own, nnz, matrix));
  starsolve_matrix *made = *matrix;
  made->csr.shape.nnz = nnz;
  made->flags = flags;
  made->host.start = rows->start;
  made->host.index = rows->index;
  made->host.values = rows->values;
  rows->borrowed = true;
  return ss_matrix_finish(made);
}

starsolve_status ss_sparse_adopt(starsolve_context *context, starsolve_status status,
                                 bool hermitian, ss_host_csr *rows, starsolve_matrix **matrix) {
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
