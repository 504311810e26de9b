/* The tables of the multifrontal method (Duff and Reid; Liu), the same on the host and on a GPU.
 *
 * A front is a dense matrix of order `rows`, whose first `pivots` unknowns are fully summed and
 * are eliminated in it. Its first `pivots` columns are its panel, which becomes part of L. The
 * Schur complement, of order rows - pivots, is its contribution block, or block for short. The
 * block's relative map gives, in increasing order, the row of the parent front for each of its
 * rows, so that the extend-add is  parent(map(i), map(j)) += block(i, j).
 *
 * Offsets count values, not bytes. src/direct/plan/plan.h says how fronts form clusters. */
#ifndef SS_CODELETS_FRONTS_H
#define SS_CODELETS_FRONTS_H

#include "codelets/common/pivots.h"

typedef struct ss_front {
  int32_t first; /* its first pivot, in elimination order */
  int32_t pivots, rows;
  int32_t is_root; /* of its cluster: its block goes to the output, not the scratch */
  int64_t factor;  /* its panel, in the cluster's factor */
  int64_t records; /* in subtrees of a pivoted form, its pivots' records there */

  /* In the factorization. */
  int32_t entry_end; /* its entries of A start where the previous front's end */
  int32_t contribution_begin, contribution_end; /* its children's contribution blocks */
  int32_t small_end;                            /* those before it are small blocks */
  int64_t block;
  int32_t first_spare, spare; /* rows for its delayed pivots, as in codelets/front/delay.h */

  /* In a solve. */
  int32_t child_begin, child_end;    /* its children's vectors */
  int32_t panel_buffer, panel_width; /* further panels are in the buffers that follow */
  int32_t vector_buffer;
  int64_t vector; /* the first row there of its contribution to its parent */
} ss_front;

/* An operand of an extend-add: the first `columns` columns of a contribution block, or of a
 * trailing part of one, in one of a task's buffers. It is stored as strips of `width` columns. */
typedef struct ss_contribution {
  int64_t offset, map;
  int32_t buffer, order, columns, width;
} ss_contribution;

/* A GPU adds many whole blocks of up to this order together. */
enum { SS_SMALL_BLOCK = 24 };

/* A child's contribution to a right-hand side: `count` rows from row `offset` of one of the
 * task's buffers. The backward sweep returns the child's rows of x through it.
 * Up to SS_VECTOR_RUN rows may be a run of several children's, whose maps follow each other. */
enum { SS_VECTOR_RUN = 128 };

typedef struct ss_child_vector {
  int64_t offset, map;
  int32_t buffer, count;
} ss_child_vector;

/* The index of a value of A, and its offset in a slab of the factor. */
typedef struct ss_entry {
  uint32_t value, place;
} ss_entry;

/* A lower triangle of order n is stored as strips of `width` columns. Each is a column-major array
 * that starts at the row of its first column, so little more than half of the square is kept.
 * Entry (i, j) is at ss_strip_column(n, width, j) + i. */
#define SS_ONE_STRIP INT32_MAX

SS_SHARED int64_t ss_strip_column(int32_t order, int32_t width, int32_t column) {
  const int64_t top = column < width ? 0 : column - column % width;
  return top * order - top * (top - width) / 2 + (column - top) * (order - top) - top;
}

SS_SHARED int64_t ss_strip_size(int32_t order, int32_t width) {
  return order > 0 ? ss_strip_column(order, width, order - 1) + order : 0;
}

SS_SHARED int32_t ss_tiles(int32_t count, int32_t size) {
  return count / size + (count % size != 0);
}

/* Where the records of one of a front's panels are in that panel's slab, counted in values. */
SS_SHARED int64_t ss_front_records(const ss_front *front, int32_t panel) {
  if (front->panel_width == SS_ONE_STRIP)
    return front->records;
  const int32_t top = panel * front->panel_width, left = front->pivots - top;
  return ss_records_start((int64_t)(front->rows - top) *
                          (left < front->panel_width ? left : front->panel_width));
}

/* The first index at which a relative map reaches `row`, or `count`. */
SS_SHARED int32_t ss_map_lower_bound(const int32_t *map, int32_t count, int32_t row) {
  int32_t low = 0;
  for (int32_t high = count < row ? count : row; low < high;) {
    const int32_t middle = low + (high - low) / 2;
    if (map[middle] < row)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* A GPU runs a cluster as a list of kernel launches, each with one thread block for each item. */
typedef struct ss_item {
  int32_t front;
  uint16_t row, column; /* of a tile */
} ss_item;

/* Added to the column of an item of SS_LAUNCH_GATHER that is in the contribution block. */
enum { SS_ITEM_IN_BLOCK = 1 << 15 };

typedef enum ss_launch_kind {
  SS_LAUNCH_SMALL,       /* whole fronts in shared memory; threads for `detail` rows */
  SS_LAUNCH_GATHER,      /* extend-add into tiles of panels, and of blocks if `detail` is 1 */
  SS_LAUNCH_STEP,        /* elimination of the SS_STEP columns of step `detail` */
  SS_LAUNCH_DELAY,       /* the delay of the pivots that have failed in that step */
  SS_LAUNCH_TRAIL,       /* the trailing update of the panel after that step */
  SS_LAUNCH_BLOCK,       /* update of tiles of blocks, and extend-add unless `detail` is 1 */
  SS_LAUNCH_DIAGONAL,    /* the diagonal tiles of all steps, which the steps leave unwritten */
  SS_LAUNCH_LEAF_SWEEP,  /* a solve with tiny leaves, several in each warp */
  SS_LAUNCH_SMALL_SWEEP, /* a solve with small fronts, a warp for each */
  SS_LAUNCH_SWEEP        /* a solve with tiles of rows; `detail` is the warps for each */
} ss_launch_kind;

typedef struct ss_launch {
  ss_launch_kind kind;
  int32_t detail;
  int64_t first_item;
  int32_t items;
  int32_t values; /* of SS_LAUNCH_SMALL: the largest ss_small_front_size */
} ss_launch;

/* The columns of one elimination step, the rows that a thread block takes in it, and the order of a
 * tile of an update. */
enum { SS_STEP = 32, SS_STEP_ROWS = 128, SS_TILE = 64 };

/* The most rows of a front that fits a thread block's shared memory, with all its sides. */
SS_SHARED int32_t ss_small_front_limit(ss_form form, int64_t scalar_size) {
  const int64_t bytes = ss_form_sides(form) * scalar_size;
  return bytes > 16 ? 40 : bytes > 8 ? 64 : 96;
}

/* In shared memory a pivoted form keeps the whole panel, and reads its diagonal tile four rows
 * and columns at a time. An odd stride avoids bank conflicts. */
SS_SHARED int32_t ss_small_panel_stride(int32_t rows, int32_t pivots) {
  const int32_t padded = (pivots + 3) & ~3;
  return (rows > padded ? rows : padded) | 1;
}

/* The values that one side takes: that panel, and the triangle of the rest. */
SS_SHARED int32_t ss_small_front_size(ss_form form, int32_t rows, int32_t pivots) {
  const int32_t whole = form == SS_CHOLESKY ? 0 : pivots, rest = rows - whole;
  const int32_t stride = ss_small_panel_stride(rows, pivots);
  const int32_t triangle = rest * (rest + 1) / 2, padding = (-whole & 3) * stride;
  return whole * stride + (triangle > padding ? triangle : padding);
}

/* Panels are factored recursively. After `step`, the last 2^t steps update as many steps ahead,
 * where 2^t is the largest power of two that divides step + 1. This gives their columns. */
SS_SHARED int32_t ss_trail_depth(int32_t step) {
  return ((step + 1) & -(step + 1)) * SS_STEP;
}

#endif
