/* Sparse matrices for multigrid's set-up, which runs on the host. No result depends on the number
 * of cores. */
#ifndef SS_PRECOND_AMG_ROWS_H
#define SS_PRECOND_AMG_ROWS_H

#include "src/base/scalar.h"
#include "src/task/jobs.h"

/* Compressed rows whose entries are dense blocks, each stored by rows. Rows and columns count
 * blocks. A column below `own` is this rank's, and global column first + c; the others are ghosts.
 */
typedef struct ss_block_rows {
  starsolve_scalar scalar;
  int32_t height, width; /* of a block */
  int32_t rows, own, columns;
  int64_t first;
  int64_t *ghosts; /* the global column of own, own + 1 and so on, increasing */
  int32_t *start, *index;
  void *values;
  bool borrowed; /* the last three are another's */
} ss_block_rows;

static inline int64_t ss_block_bytes(const ss_block_rows *matrix) {
  return (int64_t)matrix->height * matrix->width * ss_scalar_size(matrix->scalar);
}

static inline int64_t ss_global_column(const ss_block_rows *matrix, int32_t column) {
  return column < matrix->own ? matrix->first + column : matrix->ghosts[column - matrix->own];
}

/* Whatever makes one of these leaves it fit to be freed after a failure. */
void ss_block_rows_free(ss_block_rows *matrix);

/* A matrix with the blocks and columns of `like`, and room for the starts of `rows` rows. */
starsolve_status ss_block_rows_begin(const ss_block_rows *like, int64_t rows, ss_block_rows *made);
/* start[i + 1] holds the length of row i. Sums them, and makes room for the entries. */
starsolve_status ss_block_rows_allocate(ss_block_rows *made);

/* Calls `body` on the cores, for runs that cover 0 to count - 1 and take about `work` steps in all.
 */
typedef starsolve_status (*ss_run_body)(const void *argument, ss_range run);
starsolve_status ss_over_cores(starsolve_context *context, const char *name, int32_t count,
                               int64_t work, ss_run_body body, const void *argument);

/* The adjoint of the first `rows` rows, whose blocks have one row. They are global rows from
 * `first` on. Its rows are sorted. */
starsolve_status ss_block_rows_adjoint(starsolve_context *context, const ss_block_rows *matrix,
                                       int32_t rows, int64_t first, ss_block_rows *adjoint);

/* Turns the blocks into single entries, in the same order. */
starsolve_status ss_block_rows_expand(starsolve_context *context, ss_block_rows *matrix);

/* left times right, where a block of `left` has one column and multiplies a whole one of `right`.
 */
typedef struct ss_rows_product {
  const ss_block_rows *left, *right;
  bool sorts;
  const uint8_t *grades; /* NULL, or left's entries with a grade below `least` are left out */
  uint8_t least;
  /* Both NULL, or left's entries are single, and row i stands for e(i) - step(i) (row i + lump(i)
   * e(i)), where e(i) is that of the identity. */
  const double *step;
  const void *lump;
} ss_rows_product;

starsolve_status ss_block_rows_multiply(starsolve_context *context, ss_rows_product product,
                                        ss_block_rows *result);

#endif
