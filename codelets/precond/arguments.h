/* What the CPU and CUDA sides of the preconditioners' codelets share. Each codelet's file gives its
 * formula and its buffers. */
#ifndef SS_CODELETS_PRECOND_ARGUMENTS_H
#define SS_CODELETS_PRECOND_ARGUMENTS_H

#include "codelets/common/portable.h"

typedef struct ss_reciprocal_arguments {
  starsolve_scalar scalar;
  int64_t rows;
  bool of_magnitudes;
} ss_reciprocal_arguments;

typedef struct ss_relax_arguments {
  starsolve_scalar scalar;
  int64_t rows;
  double momentum, weight;
  bool scaled, has_current, has_previous;
} ss_relax_arguments;

typedef struct ss_points_arguments {
  starsolve_scalar scalar;
  int64_t rows;
  int32_t size;
} ss_points_arguments;

typedef struct ss_seed_arguments {
  starsolve_scalar scalar;
  int64_t rows, first_row;
  bool scaled;
} ss_seed_arguments;

/* A number in (-1, 1) that looks random. */
SS_SHARED double ss_seed_at(int64_t row) {
  uint64_t bits = (uint64_t)row + 1;
  for (int32_t k = 0; k < 3; k++) {
    bits *= 0x9e3779b97f4a7c15U;
    bits ^= bits >> 29;
  }
  return ((double)(bits >> 44) + 0.5) / (1 << 19) - 1;
}

typedef struct ss_project_arguments {
  starsolve_scalar scalar;
  int64_t rows;
  ss_number factor;
  bool scaled;
} ss_project_arguments;

/* Two triangular solves as one list of 2 * rows steps, each after those that it reads. Step s gives
 * row[s] the value
 *     (s < rows ? b[row[s]] : 0) - the sum of value[p] times what index[p] names,
 * for p from start[s] to start[s+1] - 1. Group g has the steps group[g] to group[g+1] - 1. */
typedef struct ss_sweeps_shape {
  starsolve_scalar scalar;
  int32_t rows, entries, groups;
  /* For a GPU, an index names an earlier step, and a group is for one warp. For cores, it names a
   * row, and the groups stage[t] to stage[t+1] - 1 are independent of each other. */
  bool for_gpu;
  int32_t stages;
  int32_t levels; /* the longest chain of steps, for a GPU */
} ss_sweeps_shape;

/* A warp has so many lanes, and each keeps so many entries in its registers. */
enum { SS_SWEEP_LANES = 32, SS_SWEEP_BATCH = 4 };

/* The lanes that each step gets in a group of `steps`. */
SS_SHARED int32_t ss_sweep_lanes(int32_t steps) {
  int32_t lanes = SS_SWEEP_LANES;
  while (lanes * steps > SS_SWEEP_LANES)
    lanes /= 2;
  return lanes;
}

/* The buffers of sweeps. */
enum {
  SS_SWEEP_START,
  SS_SWEEP_INDEX,
  SS_SWEEP_VALUE,
  SS_SWEEP_ROW,
  SS_SWEEP_GROUP,
  SS_SWEEP_STAGE,
  SS_SWEEP_TABLES,
  SS_SWEEP_B = SS_SWEEP_TABLES,
  SS_SWEEP_X,
  SS_SWEEP_WORK
};

/* A GPU's workspace has a value for each step, and then a counter. */
SS_SHARED int64_t ss_sweeps_work_values(ss_sweeps_shape shape) {
  return shape.for_gpu ? 2 * (int64_t)shape.rows + 1 : 0;
}

/* A value between these multiples of its size is a rounding error. */
typedef struct ss_null_range {
  double least, most;
} ss_null_range;

SS_SHARED bool ss_is_null(ss_null_range null, double value, double size) {
  return value >= null.least * size && value <= null.most * size;
}

typedef struct ss_coarse_sizes_arguments {
  starsolve_scalar scalar;
  int32_t rows, row_length; /* of the restriction; the second is a mean */
  ss_null_range null;
} ss_coarse_sizes_arguments;

/* Smoothing shortens a column of the prolongation, but not the null vector that it is part of. */
SS_SHARED double ss_coarse_size(double weighted_sum, double weights) {
  return weights > 0 && weights < 1 ? weighted_sum / weights : weighted_sum;
}

SS_CUDA_IMPLEMENTATION(ss_coarse_sizes_cuda);
SS_CUDA_IMPLEMENTATION(ss_reciprocal_cuda);
SS_CUDA_IMPLEMENTATION(ss_relax_cuda);
SS_CUDA_IMPLEMENTATION(ss_points_cuda);
SS_CUDA_IMPLEMENTATION(ss_seed_cuda);
SS_CUDA_IMPLEMENTATION(ss_project_cuda);
SS_CUDA_IMPLEMENTATION(ss_sweeps_cuda);

#endif
