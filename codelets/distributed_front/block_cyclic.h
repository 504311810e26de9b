/* The block-cyclic distribution of a front's rows.
 *
 * The rows are cut into blocks where the columns are cut into panels: every `width` rows,
 * starting afresh after the pivots. Block row t is in row class t mod `period`. The period is a
 * multiple of the number of process rows, so a class lies in one process row. Its rows are
 * stored together, and a row's position is its local index among them. */
#ifndef SS_CODELETS_DISTRIBUTED_FRONT_BLOCK_CYCLIC_H
#define SS_CODELETS_DISTRIBUTED_FRONT_BLOCK_CYCLIC_H

#include "codelets/common/fronts.h"

typedef struct ss_block_cyclic {
  int32_t rows, pivots, width, period;
} ss_block_cyclic;

SS_SHARED int32_t ss_cyclic_block_of(ss_block_cyclic layout, int32_t row) {
  return row < layout.pivots
             ? row / layout.width
             : ss_tiles(layout.pivots, layout.width) + (row - layout.pivots) / layout.width;
}

SS_SHARED int32_t ss_cyclic_blocks(ss_block_cyclic layout) {
  return ss_cyclic_block_of(layout, layout.rows - 1) + 1;
}

/* The first row of a block; past the last one, the number of rows. */
SS_SHARED int32_t ss_cyclic_start(ss_block_cyclic layout, int32_t block) {
  const int32_t later = block - ss_tiles(layout.pivots, layout.width);
  const int32_t start = later < 0 ? block * layout.width : layout.pivots + later * layout.width;
  return start < layout.rows ? start : layout.rows;
}

SS_SHARED int32_t ss_cyclic_height(ss_block_cyclic layout, int32_t block) {
  return ss_cyclic_start(layout, block + 1) - ss_cyclic_start(layout, block);
}

/* The rows that a class has in the blocks before `block`. */
SS_SHARED int32_t ss_cyclic_before(ss_block_cyclic layout, int32_t row_class, int32_t block) {
  int32_t rows = 0;
  for (int32_t earlier = row_class; earlier < block; earlier += layout.period)
    rows += ss_cyclic_height(layout, earlier);
  return rows;
}

/* The local index of a row of the front, in its class. */
SS_SHARED int32_t ss_cyclic_position(ss_block_cyclic layout, int32_t row) {
  const int32_t block = ss_cyclic_block_of(layout, row);
  return ss_cyclic_before(layout, block % layout.period, block) + row -
         ss_cyclic_start(layout, block);
}

#endif
