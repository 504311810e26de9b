/* How the rows of a front that several ranks share are dealt out.
 *
 * They are cut into blocks where its columns are cut into panels, and block t is in suit t modulo
 * `suits`. The rows of one suit are counted on from block to block. */
#ifndef SS_CODELETS_GRID_CYCLE_H
#define SS_CODELETS_GRID_CYCLE_H

#include "codelets/common/fronts.h"

typedef struct ss_cycle {
  int32_t rows, pivots, width, suits;
} ss_cycle;

SS_SHARED int32_t ss_cycle_block_of(ss_cycle cycle, int32_t row) {
  return row < cycle.pivots
             ? row / cycle.width
             : ss_tiles(cycle.pivots, cycle.width) + (row - cycle.pivots) / cycle.width;
}

SS_SHARED int32_t ss_cycle_blocks(ss_cycle cycle) {
  return ss_cycle_block_of(cycle, cycle.rows - 1) + 1;
}

/* The first row of a block; past the last one, the number of rows. */
SS_SHARED int32_t ss_cycle_start(ss_cycle cycle, int32_t block) {
  const int32_t later = block - ss_tiles(cycle.pivots, cycle.width);
  const int32_t start = later < 0 ? block * cycle.width : cycle.pivots + later * cycle.width;
  return start < cycle.rows ? start : cycle.rows;
}

SS_SHARED int32_t ss_cycle_height(ss_cycle cycle, int32_t block) {
  return ss_cycle_start(cycle, block + 1) - ss_cycle_start(cycle, block);
}

/* The rows that a suit has in the blocks before `block`. */
SS_SHARED int32_t ss_cycle_before(ss_cycle cycle, int32_t suit, int32_t block) {
  int32_t rows = 0;
  for (int32_t earlier = suit; earlier < block; earlier += cycle.suits)
    rows += ss_cycle_height(cycle, earlier);
  return rows;
}

/* Where a row of the front is in its suit. */
SS_SHARED int32_t ss_cycle_position(ss_cycle cycle, int32_t row) {
  const int32_t block = ss_cycle_block_of(cycle, row);
  return ss_cycle_before(cycle, block % cycle.suits, block) + row - ss_cycle_start(cycle, block);
}

#endif
