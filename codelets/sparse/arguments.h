/* What the CPU and CUDA sides of the sparse matrix codelets share.
 * A matrix takes three buffers, first in each task: row starts, column indices, values. */
#ifndef SS_CODELETS_SPARSE_ARGUMENTS_H
#define SS_CODELETS_SPARSE_ARGUMENTS_H

#include "codelets/common/residual.h"

typedef struct ss_csr_shape {
  starsolve_scalar scalar;
  int32_t rows, columns, nnz;
} ss_csr_shape;

typedef struct ss_residual_arguments {
  ss_csr_shape shape;
  ss_residual_job job;
  int32_t longest_row;
} ss_residual_arguments;

/* On a GPU a thread block multiplies a tile at a time: up to SS_CSR_TILE_ROWS rows whose entries
 * end within SS_CSR_TILE_ENTRIES of the last multiple of SS_CSR_TILE_ALIGNMENT before them, or one
 * longer row. */
enum {
  SS_CSR_TILE_ROWS = 256,
  SS_CSR_TILE_ENTRIES = 8 * SS_CSR_TILE_ROWS,
  SS_CSR_TILE_ALIGNMENT = 32
};

/* Where a tile starts. */
typedef struct ss_csr_tile {
  int32_t row, entry;
} ss_csr_tile;

typedef struct ss_csr_multiply_arguments {
  ss_csr_shape shape;
  int64_t vectors; /* packed; several have no `adds` and no `dots` */
  int32_t tiles, longest_row;
  bool adds, dots;
} ss_csr_multiply_arguments;

/* The addresses of a multiplication. Those that it does not use are NULL. */
typedef struct ss_csr_multiply_buffers {
  const int32_t *start, *index, *rows;
  const ss_csr_tile *tiles;
  const void *values, *x, *own_x;
  void *y;
  ss_number *dot;
} ss_csr_multiply_buffers;

static inline ss_csr_multiply_buffers
ss_csr_multiply_buffers_of(const ss_csr_multiply_arguments *task, void *const *buffers) {
  ss_csr_multiply_buffers on;
  on.start = (const int32_t *)buffers[0];
  on.index = (const int32_t *)buffers[1];
  on.values = buffers[2];
  on.tiles = (const ss_csr_tile *)buffers[3];
  on.x = buffers[4];
  on.y = buffers[5];
  on.rows = task->adds ? (const int32_t *)buffers[6] : NULL;
  on.dot = task->dots ? (ss_number *)buffers[task->adds ? 7 : 6] : NULL;
  on.own_x = task->dots ? buffers[task->adds ? 8 : 4] : NULL;
  return on;
}

typedef struct ss_csr_diagonal_arguments {
  ss_csr_shape shape;
  int32_t size;
} ss_csr_diagonal_arguments;

typedef struct ss_csr_measures {
  double largest_sum; /* of a row's magnitudes; NaN if one is */
  double squares;     /* the sum of the squares of the scaled magnitudes */
} ss_csr_measures;

typedef struct ss_csr_measure_arguments {
  ss_csr_shape shape;
  double scale;
  bool keeps, continues;
} ss_csr_measure_arguments;

typedef struct ss_csr_scale_arguments {
  ss_csr_shape shape;
  ss_number factor;
  int32_t rows, left, right; /* their buffers, or 0 */
} ss_csr_scale_arguments;

/* Each fault is nnz minus the first position that has it, or 0: the largest value wins. */
typedef struct ss_inspection {
  double norm; /* the largest row sum of magnitudes */
  uint32_t not_finite, not_hermitian, not_symmetric;
  uint32_t not_positive; /* 1 if the real part of a diagonal entry is not */
} ss_inspection;

typedef struct ss_inspect_arguments {
  ss_csr_shape shape;
  bool mirrored;    /* off the diagonal, it is Hermitian by construction */
  double tolerance; /* of A(i,j) - conj(A(j,i)), against these two and the smaller diagonal */
  int32_t longest_row;
} ss_inspect_arguments;

/* The position of entry (row, column), or -1. */
SS_SHARED int32_t ss_csr_find(const int32_t *start, const int32_t *index, int32_t row,
                              int32_t column) {
  int32_t low = start[row], count = start[row + 1] - low;
  for (; count > 1; count -= count / 2) /* without a branch to mispredict */
    low += index[low + count / 2] <= column ? count / 2 : 0;
  return count > 0 && index[low] == column ? low : -1;
}

/* What becomes of a value that is reflected across the diagonal. */
typedef enum ss_mirror { SS_MIRROR_CONJUGATE, SS_MIRROR_SAME, SS_MIRROR_NEGATE } ss_mirror;

typedef struct ss_gather_arguments {
  ss_csr_shape shape;
  ss_mirror mirror;
  bool duplicates;
  int64_t given; /* positions from here on are those of the received values */
} ss_gather_arguments;

SS_CUDA_IMPLEMENTATION(ss_residual_cuda);
SS_CUDA_IMPLEMENTATION(ss_inspect_cuda);
SS_CUDA_IMPLEMENTATION(ss_gather_cuda);
SS_CUDA_IMPLEMENTATION(ss_csr_multiply_cuda);
SS_CUDA_IMPLEMENTATION(ss_csr_diagonal_cuda);
SS_CUDA_IMPLEMENTATION(ss_csr_measure_cuda);
SS_CUDA_IMPLEMENTATION(ss_csr_scale_cuda);

#endif
