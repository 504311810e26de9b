/* Compressed sparse rows in host memory. They hold the arrays of every sparse matrix of one rank,
 * and the operands of the transposes and products in src/matrix/sparse. No result depends on the
 * number of cores. */
#ifndef SS_MATRIX_HOST_CSR_H
#define SS_MATRIX_HOST_CSR_H

#include "src/base/scalar.h"
#include "src/task/jobs.h"

#include <string.h>

/* Its entries are dense blocks, each stored by rows, and usually 1 x 1. Rows and columns count
 * blocks. A column below `own` is this rank's, and global column first + c; the others are ghosts.
 */
typedef struct ss_host_csr {
  starsolve_scalar scalar;
  int32_t height, width; /* of a block */
  int32_t rows, own, columns;
  int64_t first;
  int64_t *ghosts; /* the global column of own, own + 1 and so on, increasing */
  int32_t *start, *index;
  void *values;
  bool borrowed; /* the last three are another's */
} ss_host_csr;

static inline int64_t ss_host_csr_block_bytes(const ss_host_csr *matrix) {
  return (int64_t)matrix->height * matrix->width * ss_scalar_size(matrix->scalar);
}

static inline int64_t ss_host_csr_column(const ss_host_csr *matrix, int32_t column) {
  return column < matrix->own ? matrix->first + column : matrix->ghosts[column - matrix->own];
}

/* Whatever makes one of these leaves it fit to be freed after a failure. */
void ss_host_csr_free(ss_host_csr *matrix);

/* A matrix with the blocks and columns of `like`, and zeroed starts for `rows` rows. */
starsolve_status ss_host_csr_begin(const ss_host_csr *like, int64_t rows, ss_host_csr *made);
/* start[i + 1] holds the length of row i. Sums them, and allocates the entries. */
starsolve_status ss_host_csr_allocate(ss_host_csr *made);

/* A constant size makes the usual copy one instruction. */
static inline void ss_copy_bytes(void *target, const void *source, int64_t bytes) {
  if (bytes == sizeof(double))
    memcpy(target, source, sizeof(double));
  else
    memcpy(target, source, (size_t)bytes);
}

#endif
