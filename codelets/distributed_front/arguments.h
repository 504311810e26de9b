/* What the CPU and CUDA sides of the codelets for a distributed front share. */
#ifndef SS_CODELETS_DISTRIBUTED_FRONT_ARGUMENTS_H
#define SS_CODELETS_DISTRIBUTED_FRONT_ARGUMENTS_H

#include "codelets/distributed_front/block_cyclic.h"
#include "codelets/front/arguments.h"
#include "codelets/triangular/arguments.h"

/* What a slab holds of a front, by columns: the columns from `origin`, and one row class's rows
 * from local index `first`. */
typedef struct ss_local_extent {
  int32_t origin, columns, first, rows;
} ss_local_extent;

SS_SHARED int64_t ss_extent_size(ss_local_extent extent) {
  return (int64_t)extent.rows * extent.columns;
}

/* A row of a contribution block, and its local indices in the source and in the target. */
typedef struct ss_row_map {
  int32_t row, from, to;
} ss_row_map;

/* A submatrix of a contribution block: a range of columns, and the rows of a range of row maps.
 * Only its part of the lower triangle counts, but in a message it is a whole rectangle. */
typedef struct ss_subblock {
  int64_t offset;       /* in the source, less the position of the source's first row */
  int32_t order, width; /* of the source's strips */
  int64_t packed, row_maps;
  int64_t map; /* of its first column; or -1, and its columns go from `target_column` on */
  int32_t rows, columns;
  int32_t first_column, source_column, target_column; /* in the block, the source and the target */
} ss_subblock;

typedef enum ss_add_block_mode {
  SS_ADD_BLOCK_LOCAL,
  SS_ADD_BLOCK_PACK,
  SS_ADD_BLOCK_UNPACK
} ss_add_block_mode;

enum {
  SS_ADD_BLOCK_SUBBLOCKS,
  SS_ADD_BLOCK_ROW_MAPS,
  SS_ADD_BLOCK_MAPS,
  SS_ADD_BLOCK_SOURCE,
  SS_ADD_BLOCK_TARGET
};

typedef struct ss_add_block_arguments {
  starsolve_scalar scalar;
  ss_add_block_mode mode;
  ss_local_extent target;
  int32_t subblock_begin, subblock_end;
  bool overwrite;
} ss_add_block_arguments;

/* Where column j of a subblock starts in the source's buffer, and in the target's. */
SS_SHARED int64_t ss_add_block_from(const ss_add_block_arguments *task, const ss_subblock *subblock,
                                    int32_t j) {
  if (task->mode == SS_ADD_BLOCK_UNPACK)
    return subblock->packed + (int64_t)j * subblock->rows;
  return subblock->offset +
         ss_strip_column(subblock->order, subblock->width, subblock->source_column + j);
}

SS_SHARED int64_t ss_add_block_to(const ss_add_block_arguments *task, const ss_subblock *subblock,
                                  const int32_t *maps, int32_t j) {
  if (task->mode == SS_ADD_BLOCK_PACK)
    return subblock->packed + (int64_t)j * subblock->rows;
  const int64_t column = subblock->map < 0 ? subblock->target_column + j : maps[subblock->map + j];
  return (column - task->target.origin) * task->target.rows - task->target.first;
}

/* Its buffers are the diagonal block of each side, and then the slice of each. */
typedef struct ss_trsm_arguments {
  ss_factor_common common;
  int32_t rows, columns;
  /* Where the slice lies, and the row of the front for the panel's first delayed pivot, or 0. */
  ss_block_cyclic layout;
  int32_t row_class, first, first_spare;
} ss_trsm_arguments;

/* Where in the slice the spare row of the panel's delayed pivot j is, or -1. */
SS_SHARED int32_t ss_trsm_spare_row(const ss_trsm_arguments *task, const ss_pivot_record *records,
                                    int32_t j) {
  int32_t row = task->first_spare;
  for (int32_t k = 0; k < j; k++)
    row += records[k].is_delayed;
  return ss_cyclic_block_of(task->layout, row) % task->layout.period == task->row_class
             ? ss_cyclic_position(task->layout, row) - task->first
             : -1;
}

/* The trailing update after a step of the triangular solve. It has no columns after the last
 * step. */
static inline ss_update_arguments ss_trsm_trail(const ss_trsm_arguments *task, int32_t step) {
  const int32_t next = (step + 1) * SS_STEP, depth = ss_trail_depth(step);
  const int32_t rows = task->rows, order = task->columns;
  const int64_t each = (int64_t)sizeof(ss_pivot_record) / ss_scalar_size(task->common.scalar);
  const int64_t left = next - depth,
                records = ss_records_start((int64_t)order * order) + left * each;
  const ss_update_arguments update = {task->common,
                                      rows,
                                      order - next < depth ? order - next : depth,
                                      depth,
                                      {left * rows, rows},
                                      {left * order + next, order},
                                      {(int64_t)next * rows, rows},
                                      task->common.form == SS_LDLH ? records : 0,
                                      SS_UPDATE_B,
                                      false};
  return update;
}

/* In a solve each rank of the grid has a vector with all of the front's rows, stored as in
 * codelets/triangular, and then partial sums for one panel's rows. */
typedef enum ss_solve_step_kind {
  SS_SOLVE_START,    /* the pivots' rows get their values, and going forward, the others zeros */
  SS_SOLVE_CHILDREN, /* it takes its children's vectors or, going backward, gives them */
  SS_SOLVE_ADD,      /* another rank's partial sums are added to `count` rows from `row` */
  SS_SOLVE_DIAGONAL, /* the solve with a panel's diagonal block */
  SS_SOLVE_SLICE     /* the product with a slice */
} ss_solve_step_kind;

/* The vector is the first buffer. Then come: for START, the order, the scales and b; for
 * CHILDREN, the table of child vectors, the maps and the children's outputs; for the others, one
 * more. */
enum { SS_SOLVE_VECTOR, SS_SOLVE_OTHER };
enum { SS_SOLVE_ORDER = 1, SS_SOLVE_SCALES, SS_SOLVE_RIGHT_SIDE };
enum { SS_SOLVE_CHILD_TABLE = 1, SS_SOLVE_MAPS, SS_SOLVE_OUTPUTS };

typedef struct ss_solve_step_arguments {
  starsolve_scalar scalar;
  ss_form form;
  ss_solve_step_kind kind;
  bool backward;
  bool conjugates, starts; /* as in a sweep */
  bool fresh;              /* the sums, or the rows that ADD writes, have no value yet */
  ss_columns columns;
  ss_block_cyclic layout;
  int32_t first_pivot;
  int32_t child_begin, child_end, first_child,
      children; /* `first_child` is a buffer of that table */
  int32_t row, count;
  ss_local_extent extent;
  int32_t first_block; /* of a slice */
} ss_solve_step_arguments;

SS_CUDA_IMPLEMENTATION(ss_add_block_cuda);
SS_CUDA_IMPLEMENTATION(ss_trsm_cuda);
SS_CUDA_IMPLEMENTATION(ss_solve_step_cuda);

#endif
