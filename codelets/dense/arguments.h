/* What the CPU and CUDA sides of the codelets on a dense matrix share. It is stored by columns. */
#ifndef SS_CODELETS_DENSE_ARGUMENTS_H
#define SS_CODELETS_DENSE_ARGUMENTS_H

#include "codelets/dense/tile.h"
#include "codelets/sparse/arguments.h"

typedef struct ss_dense_shape {
  starsolve_scalar scalar;
  int32_t rows, columns;
} ss_dense_shape;

/* In place, the matrix is square; otherwise it is only transposed. */
typedef struct ss_arrange_arguments {
  ss_dense_shape shape;
  bool in_place, by_rows;
  bool from_lower, from_upper;
  ss_mirror mirror;
} ss_arrange_arguments;

/* Each fault is the number of entries from it to the end, going by rows, or 0: the largest wins. */
typedef struct ss_dense_inspection {
  double norm; /* the largest row sum of magnitudes */
  uint64_t not_finite, not_hermitian;
} ss_dense_inspection;

SS_SHARED uint64_t ss_dense_fault(ss_dense_shape shape, int64_t row, int64_t column) {
  return (uint64_t)((shape.rows - row) * shape.columns - column);
}

typedef struct ss_dense_inspect_arguments {
  ss_dense_shape shape;
  bool compares;    /* A with its adjoint */
  bool keeps_sums;  /* of the rows */
  double tolerance; /* as for a sparse matrix */
} ss_dense_inspect_arguments;

typedef struct ss_dense_diagonal_arguments {
  ss_dense_shape shape;
  int32_t size;
} ss_dense_diagonal_arguments;

typedef struct ss_dense_residual_arguments {
  ss_dense_shape shape;
  ss_residual_job job;
  ss_tile_form form; /* of A */
} ss_dense_residual_arguments;

typedef struct ss_dense_scale_arguments {
  ss_dense_shape shape;
  ss_number factor;
  bool has_left, has_right;
} ss_dense_scale_arguments;

typedef struct ss_dense_sums_arguments {
  ss_dense_shape shape;
  double unit; /* near the largest magnitude, so that no square overflows or vanishes */
} ss_dense_sums_arguments;

SS_CUDA_IMPLEMENTATION(ss_dense_scale_cuda);
SS_CUDA_IMPLEMENTATION(ss_dense_sums_cuda);
SS_CUDA_IMPLEMENTATION(ss_dense_arrange_cuda);
SS_CUDA_IMPLEMENTATION(ss_dense_inspect_cuda);
SS_CUDA_IMPLEMENTATION(ss_dense_diagonal_cuda);
SS_CUDA_IMPLEMENTATION(ss_dense_residual_cuda);

#endif
