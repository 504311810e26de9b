/* The indices of a cell set's operands, and a colouring of its cells in which no two of one
 * colour write the same row. */
#ifndef SS_OPERATOR_PLAN_COLOURING_H
#define SS_OPERATOR_PLAN_COLOURING_H

#include "src/operator/plan/plan.h"

/* One indexed operand of a cell set. */
typedef struct ss_index_map {
  const starsolve_restriction *restriction; /* NULL if the operand is not indexed */
  const bool *mask;
  const ss_row_set *halo; /* or NULL, and the values start at the global row `base` */
  int64_t base, extent;
  int64_t key; /* of an output: where its values start among those of all outputs */
} ss_index_map;

/* A cell's indices for its first `components`. */
void ss_cell_indices(const ss_index_map *index_map, int32_t cell, int32_t components,
                     uint32_t *indices);

/* What some cells write. */
typedef struct ss_write_set {
  const ss_index_map *outputs;
  int32_t output_count, count;
  const int32_t *cells;
  int64_t keys;
  uint32_t *indices; /* space for any one operand of a cell */
} ss_write_set;

/* Runs of `size` cells, such that those of one colour write different keys. */
typedef struct ss_colouring {
  int32_t size, colours;
  uint8_t *of_runs; /* NULL if there is one colour; the caller frees it */
} ss_colouring;

/* It has no colours if that takes more than `most`, which is at most 255. */
starsolve_status ss_colour_cells(const ss_write_set *writes, int32_t size, int32_t most,
                                 ss_colouring *colouring);

/* A colouring for the cores, and the cells in one range. */
starsolve_status ss_colour_cells_for_cores(const ss_write_set *writes, int32_t lanes,
                                           int64_t cell_work, ss_colouring *colouring,
                                           int32_t *range_size);

/* Sorts the cells by colour into `order`, each colour filled up to whole batches, which makes
 * `slots` of them, and gives the loop a phase for each colour. */
starsolve_status ss_sort_cells_by_colour(const ss_write_set *writes, ss_colouring colouring,
                                         int32_t range_size, ss_pool *pool, ss_cell_loop *loop,
                                         ss_host_array *order, int32_t *slots);

/* pack.c: makes the arrays of a cell set whose cells are in order.  */
starsolve_status ss_cell_set_pack(ss_cell_set *set, const ss_index_map *index_maps, int32_t slots);

#endif
