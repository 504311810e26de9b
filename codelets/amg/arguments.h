/* What the CPU and CUDA sides of multigrid's set-up share. Each codelet's file gives its formula
 * and the access to its buffers. */
#ifndef SS_CODELETS_AMG_ARGUMENTS_H
#define SS_CODELETS_AMG_ARGUMENTS_H

#include "codelets/amg/items.h"

#include <float.h>
#include <math.h>

/* The strength of an entry. Each class takes part in all that the weaker ones do. */
enum {
  SS_ENTRY_ZERO,
  SS_ENTRY_LUMPED, /* the Galerkin product; the filtered matrix has it on the diagonal */
  SS_ENTRY_KEPT,   /* the filtered matrix, which smooths the prolongation */
  SS_ENTRY_STRONG, /* the aggregates; higher values are stronger still */
  SS_ENTRY_DIAGONAL = 255
};

/* A point that is in no aggregate: it needs none, or it has none yet. */
enum { SS_POINT_ISOLATED = -1, SS_POINT_FREE = -2 };

/* A survey gives the number of rows minus the first row that has each of these, or 0. */
enum {
  SS_FOUND_ZERO,         /* on the diagonal */
  SS_FOUND_POSITIVE,     /* real part on the diagonal */
  SS_FOUND_NOT_POSITIVE, /* the same */
  SS_FOUND_NOT_HERMITIAN,
  SS_FINDINGS
};

typedef struct ss_survey_arguments {
  ss_operands operands;
  const int32_t *start, *index;
  const void *values;
  uint64_t *findings;
  int32_t rows, nnz;
  double tolerance; /* negative if the matrix is known to be Hermitian */
} ss_survey_arguments;

/* How far new values are from the strength of the old ones. */
typedef struct ss_drift {
  int32_t rows;     /* in which a strong entry has become far weaker, or a weak one the strongest */
  int32_t nonzeros; /* rows in which a zero is one no longer */
} ss_drift;

typedef struct ss_strength_arguments {
  ss_operands operands;
  const int32_t *start, *index;
  const void *values;
  const int64_t *ghosts;
  const void *mode;
  double *inverse_roots;
  uint8_t *strength;
  int32_t *aggregate;
  void *weight, *centre;
  ss_drift *drift;
  int32_t rows, columns, nnz, point_size;
  bool lumps; /* there is one unknown at a point, and one mode */
  double threshold, largest, damping;
} ss_strength_arguments;

/* Of each phase. Hardly a point could still be a root after so many. */
enum { SS_AGGREGATE_ROUNDS = 6 };

typedef struct ss_aggregate_totals {
  int32_t aggregates, rows; /* that are in one */
} ss_aggregate_totals;

typedef struct ss_strong_graph {
  const int32_t *start, *index;
  const uint8_t *strength;
} ss_strong_graph;

typedef struct ss_aggregate_arguments {
  ss_operands operands;
  ss_strong_graph graphs[2]; /* of A, and perhaps of its adjoint */
  int32_t *aggregate, *neighbours, *degree, *joined;
  uint64_t *bids;
  uint8_t *weights, *stands;
  int32_t *tentative_start;
  ss_aggregate_totals *totals;
  int32_t rows, nnz, point_size;
  int32_t turn; /* the round, counted over both phases */
} ss_aggregate_arguments;

typedef struct ss_tentative_arguments {
  ss_operands operands;
  const int32_t *start, *index;
  const uint8_t *strength;
  const int32_t *aggregate;
  const void *modes;
  const int32_t *tentative_start;
  int32_t *tentative_index;
  void *tentative;
  const int32_t *member_start, *members;
  void *coarse_modes;
  int32_t rows, point_size, mode_count, aggregates;
} ss_tentative_arguments;

typedef struct ss_coarse_diagonal_arguments {
  ss_operands operands;
  const int32_t *start, *index;
  void *values;
  const void *modes;
  int32_t rows, mode_count;
  bool hermitian;
} ss_coarse_diagonal_arguments;

/* An operation that makes the result from one matrix. */
typedef struct ss_pattern_arguments {
  ss_operands operands;
  const int32_t *start, *index;
  const void *values;
  int32_t *result_start, *result_index;
  void *result_values;
  int32_t *slots, *cursors;
  int32_t rows, columns, nnz, height, width;
  bool negates;
} ss_pattern_arguments;

typedef struct ss_tile_totals {
  uint64_t tiles, longest_row;
} ss_tile_totals;

/* No tile reaches across a multiple of so many rows. */
enum { SS_TILED_RUN = 4 * SS_CSR_TILE_ROWS };

typedef struct ss_tiles_arguments {
  ss_operands operands;
  const int32_t *start;
  int32_t *run_start;
  ss_csr_tile *tiles;
  ss_tile_totals *totals;
  int32_t rows, runs;
} ss_tiles_arguments;

typedef struct ss_invert_level_arguments {
  ss_operands operands;
  const int32_t *start, *index;
  const void *values, *sizes;
  void *dense;
  int32_t *inverse_start, *inverse_index;
  void *inverse;
  int32_t *has_failed;
  double shift;
  int32_t rows, pivot; /* the latter is set on the way */
} ss_invert_level_arguments;

typedef struct ss_extremes_arguments {
  ss_operands operands;
  const double *numbers;
  uint64_t *bits;
  int32_t count;
} ss_extremes_arguments;

typedef struct ss_check_rows_arguments {
  ss_operands operands;
  const int32_t *start, *index;
  const void *values;
  uint64_t *is_faulty;
  int32_t rows, columns, nnz;
} ss_check_rows_arguments;

typedef enum ss_product_stage {
  SS_PRODUCT_COUNT,
  SS_PRODUCT_LIST,
  SS_PRODUCT_SUM
} ss_product_stage;

typedef struct ss_sparse_product_arguments {
  ss_operands operands;
  const int32_t *left_start, *left_index;
  const void *left;
  const uint8_t *strength;
  const void *weight, *centre;
  const int32_t *right_start, *right_index;
  const void *right;
  int32_t *start, *index;
  void *values;
  int32_t *places, *total;
  ss_product_stage stage;
  int32_t rows, columns, left_nnz, nnz, width, parts;
  uint8_t least;
} ss_sparse_product_arguments;

SS_SHARED bool ss_product_takes(const ss_sparse_product_arguments *on, int32_t p) {
  return !on->strength || on->strength[p] >= on->least;
}

typedef struct ss_lanczos_arguments {
  starsolve_scalar scalar;
  int64_t rows, first_row;
  int32_t slot;
  bool scaled;
} ss_lanczos_arguments;

/* v(j+1) = product A S v(j) - current v(j) - previous v(j-1). */
typedef struct ss_lanczos_factors {
  double product, current, previous;
} ss_lanczos_factors;

/* They are zero unless the slot is 2j + 2, and once the basis is exhausted. */
SS_SHARED ss_lanczos_factors ss_lanczos_factors_of(const double *table, int32_t slot) {
  ss_lanczos_factors by = {0, 0, 0};
  if (slot == 0 || slot % 2 || !(table[slot - 2] > 0))
    return by;
  by.product = 1 / sqrt(table[slot - 2]);
  by.current = table[slot - 1] / table[slot - 2] * by.product;
  by.previous = slot > 2 ? sqrt(table[slot - 2]) / sqrt(table[slot - 4]) : 0;
  return by;
}

SS_CUDA_IMPLEMENTATION(ss_amg_lanczos_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_extremes_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_check_rows_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_invert_level_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_survey_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_inverse_roots_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_strength_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_jacobi_weights_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_aggregate_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_restrict_modes_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_factor_modes_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_coarse_diagonal_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_transpose_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_adjoint_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_expand_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_tiles_cuda);
SS_CUDA_IMPLEMENTATION(ss_amg_product_cuda);

#endif
