/* What the CPU and CUDA sides of the codelets for a front on a grid of ranks share. */
#ifndef SS_CODELETS_GRID_ARGUMENTS_H
#define SS_CODELETS_GRID_ARGUMENTS_H

#include "codelets/front/arguments.h"
#include "codelets/grid/cycle.h"
#include "codelets/triangular/arguments.h"

/* A column-major array: a front's columns from `origin`, and one suit's rows from `first`. */
typedef struct ss_window {
  int32_t origin, columns, first, rows;
} ss_window;

SS_SHARED int64_t ss_window_size(ss_window window) {
  return (int64_t)window.rows * window.columns;
}

/* A row of a child's block, and where it is in its suit of the source and of the target. */
typedef struct ss_spot {
  int32_t row, from, to;
} ss_spot;

/* A run of a block's columns, in the rows of a run of spots. Only its part of the lower triangle
 * counts. In a message it is a rectangle. */
typedef struct ss_parcel {
  int64_t offset;       /* in the source, less the position of the source's first row */
  int32_t order, width; /* of the source's strips */
  int64_t packed, spots;
  int64_t map; /* of its first column; or -1, and its columns go from `target_column` on */
  int32_t rows, columns;
  int32_t first_column, source_column, target_column; /* in the block, the source and the target */
} ss_parcel;

typedef enum ss_carrying { SS_CARRY_ACROSS, SS_CARRY_PACK, SS_CARRY_UNPACK } ss_carrying;

enum { SS_CARRY_PARCELS, SS_CARRY_SPOTS, SS_CARRY_MAPS, SS_CARRY_SOURCE, SS_CARRY_TARGET };

typedef struct ss_carry_arguments {
  starsolve_scalar scalar;
  ss_carrying how;
  ss_window target;
  int32_t parcel_begin, parcel_end;
  bool overwrite;
} ss_carry_arguments;

/* Where column j of a parcel starts in the source's buffer, and in the target's. */
SS_SHARED int64_t ss_carry_from(const ss_carry_arguments *task, const ss_parcel *parcel,
                                int32_t j) {
  if (task->how == SS_CARRY_UNPACK)
    return parcel->packed + (int64_t)j * parcel->rows;
  return parcel->offset + ss_strip_column(parcel->order, parcel->width, parcel->source_column + j);
}

SS_SHARED int64_t ss_carry_to(const ss_carry_arguments *task, const ss_parcel *parcel,
                              const int32_t *maps, int32_t j) {
  if (task->how == SS_CARRY_PACK)
    return parcel->packed + (int64_t)j * parcel->rows;
  const int64_t column = parcel->map < 0 ? parcel->target_column + j : maps[parcel->map + j];
  return (column - task->target.origin) * task->target.rows - task->target.first;
}

/* Its buffers are the corner of each side, and then the slice of each. */
typedef struct ss_below_arguments {
  ss_factor_common common;
  int32_t rows, columns;
} ss_below_arguments;

/* The update of later columns that follows a step of `below`. It has no columns after the last. */
static inline ss_update_arguments ss_below_trail(const ss_below_arguments *task, int32_t step) {
  const int32_t next = (step + 1) * SS_STEP, depth = ss_trail_depth(step);
  const int32_t rows = task->rows, order = task->columns;
  const int64_t each = (int64_t)sizeof(ss_note) / ss_scalar_size(task->common.scalar);
  const int64_t left = next - depth, notes = ss_notes_start((int64_t)order * order) + left * each;
  const ss_update_arguments update = {task->common,
                                      rows,
                                      order - next < depth ? order - next : depth,
                                      depth,
                                      {left * rows, rows},
                                      {left * order + next, order},
                                      {(int64_t)next * rows, rows},
                                      task->common.form == SS_LDLH ? notes : 0,
                                      SS_UPDATE_B,
                                      false};
  return update;
}

/* In a solve each rank of the grid has a vector with all of the front's rows, stored as in
 * codelets/triangular, and then a panel's worth of sums. */
typedef enum ss_leg {
  SS_LEG_START,  /* the pivots' rows get their values, and going forward, the others zeros */
  SS_LEG_LINKS,  /* it takes its children's vectors or, going backward, gives them */
  SS_LEG_ADD,    /* `count` rows from `row` take another rank's */
  SS_LEG_CORNER, /* the solve with a panel's corner */
  SS_LEG_SLICE   /* the product with a slice */
} ss_leg;

/* The vector is the first buffer. Then come: for START, the order, the scales and b; for LINKS, the
 * links, the maps and the children's outputs; for the others, one more. */
enum { SS_LEG_VECTOR, SS_LEG_OTHER };
enum { SS_LEG_ORDER = 1, SS_LEG_SCALES, SS_LEG_RIGHT_SIDE };
enum { SS_LEG_LINK_TABLE = 1, SS_LEG_MAPS, SS_LEG_CHILDREN };

typedef struct ss_leg_arguments {
  starsolve_scalar scalar;
  ss_form form;
  ss_leg leg;
  bool backward;
  bool conjugates, starts; /* as in a sweep */
  bool fresh;              /* the sums, or the rows that ADD writes, have no value yet */
  ss_columns columns;
  ss_cycle cycle;
  int32_t first_pivot;
  int32_t link_begin, link_end, first_child, children; /* `first_child` is its links' buffer */
  int32_t row, count;
  ss_window window;
  int32_t first_block; /* of a slice */
} ss_leg_arguments;

SS_CUDA_IMPLEMENTATION(ss_carry_cuda);
SS_CUDA_IMPLEMENTATION(ss_below_cuda);
SS_CUDA_IMPLEMENTATION(ss_leg_cuda);

#endif
