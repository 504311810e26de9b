/* What the CPU and CUDA sides of the block substitution share.
 *
 * Its rows are numbered in the order of a solve with B: first those of the small blocks, and then
 * the other pivots. The solution z has the layout of a sweep's work, and like that holds
 * conjugates. A solve with B^H goes through the rows backward, with couplings of its own. */
#ifndef SS_CODELETS_BLOCKS_ARGUMENTS_H
#define SS_CODELETS_BLOCKS_ARGUMENTS_H

#include "codelets/triangular/arguments.h"
#include "src/base/range.h"

/* An entry outside the diagonal blocks: the row of z that it multiplies, and its place among B's
 * values. */
typedef struct ss_coupling {
  int32_t row, value;
} ss_coupling;

/* A row of a small block, which is a front of one tile. */
typedef struct ss_block_row {
  int32_t cluster; /* whose part of the factor has the tile */
  uint32_t tile;   /* its offset there */
  uint8_t place, size;
} ss_block_row;

/* The most rows in a group: a run of whole small blocks that one warp solves with. */
enum { SS_GROUP_ROWS = 32 };

/* After the last come both sides of each cluster, the one that is applied first before the other,
 * and then the work of the sweeps that went before. */
enum {
  SS_SUBSTITUTE_ROWS,
  SS_SUBSTITUTE_GROUPS,
  SS_SUBSTITUTE_START, /* of each row's couplings */
  SS_SUBSTITUTE_COUPLINGS,
  SS_SUBSTITUTE_ORDER, /* each row's place in b, in the scales and in the next right-hand side */
  SS_SUBSTITUTE_SCALES,
  SS_SUBSTITUTE_VALUES,
  SS_SUBSTITUTE_RIGHT_SIDE,
  SS_SUBSTITUTE_SOLUTION, /* z, and one more row for a GPU's counter */
  SS_SUBSTITUTE_NEXT,
  SS_SUBSTITUTE_FACTOR
};

/* Small blocks that are solved with in one task. */
typedef struct ss_block_phase {
  ss_range rows, groups, clusters;
  int32_t levels; /* the blocks in the longest chain, at most */
} ss_block_phase;

typedef struct ss_substitute_arguments {
  starsolve_scalar scalar;
  bool is_adjoint;
  bool conjugates; /* it takes conj(b) */
  bool is_first;   /* z has no value yet */
  ss_columns columns;
  int64_t rows; /* of z */
  ss_block_phase small;
  ss_range next; /* the rows of the stage that follows */
  int32_t sweeps;
  const int32_t *first_pivot; /* of each of those that went before, and then their end */
} ss_substitute_arguments;

SS_SHARED int32_t ss_substitute_first_work(const ss_substitute_arguments *task) {
  return SS_SUBSTITUTE_FACTOR + 2 * (task->small.clusters.end - task->small.clusters.begin);
}

SS_CUDA_IMPLEMENTATION(ss_substitute_cuda);

#endif
