/* What the CPU and CUDA sides of the sparse matrix codelets share.
 * A matrix takes three buffers, first in each task: row starts, column indices, values. */
#ifndef SS_CODELETS_SPARSE_ARGUMENTS_H
#define SS_CODELETS_SPARSE_ARGUMENTS_H

#include "codelets/common/portable.h"

typedef struct ss_csr_shape {
  starsolve_scalar scalar;
  int32_t rows, columns, nnz;
} ss_csr_shape;

/* Rows longer than this are summed with compensation, or their rounding would pass for error. */
enum { SS_LONG_ROW = 256 };

/* Infinity norms of one column. NaN in the column gives NaN. */
typedef struct ss_residual_norms {
  double residual, solution, right_side;
  double row_scaled; /* of r(i) over the sum of row i of |A|, if asked for */
} ss_residual_norms;

typedef struct ss_product_arguments {
  ss_csr_shape shape;
  int64_t vectors;
  bool residual, scales_rows;
} ss_product_arguments;

/* Each fault is nnz minus the first position that has it, or 0: the largest value wins. */
typedef struct ss_inspection {
  double norm; /* the largest row sum of magnitudes */
  uint32_t not_finite, not_hermitian;
} ss_inspection;

typedef struct ss_inspect_arguments {
  ss_csr_shape shape;
  bool mirrored;    /* off the diagonal, it is Hermitian by construction */
  double tolerance; /* of A(i,j) - conj(A(j,i)), against these two and the smaller diagonal */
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
} ss_gather_arguments;

SS_CUDA_IMPLEMENTATION(ss_product_cuda);
SS_CUDA_IMPLEMENTATION(ss_inspect_cuda);
SS_CUDA_IMPLEMENTATION(ss_gather_cuda);

#endif
