/* transpose: the pattern of A^T, by a counting sort whose threads fill each row in no set order,
 * after which the row is sorted.
 * expand: a pattern of blocks as one of single entries.
 * tiles: the runs of rows that a GPU's thread blocks multiply.
 * extremes: the least and the largest of the sizes of rows.
 * Each submit function lists its buffers. */
#include "codelets/amg/items_cpu.h"

#define Typed(name) name

static void sort_rows(const void *arguments, ss_range rows) {
  const ss_pattern_arguments *on = arguments;
  for (int32_t j = rows.begin; j < rows.end; j++) {
    const int32_t begin = on->result_start[j], count = on->result_start[j + 1] - begin;
    ss_items_sort(memcpy(on->result_index + begin, on->slots + begin, count * sizeof *on->slots),
                  count);
  }
}

static void sort_slots(const ss_pattern_arguments *on, ss_device_worker *worker) {
  SS_EACH(sort_rows, on->columns, on->nnz);
}

#include "codelets/amg/pattern_passes.h"

SS_PATTERN_CODELET(transpose, ss_pattern_arguments);
SS_PATTERN_CODELET(expand, ss_pattern_arguments);
SS_PATTERN_CODELET(extremes, ss_extremes_arguments);
SS_PATTERN_CODELET(tiles, ss_tiles_arguments);

starsolve_status ss_transpose_submit(ss_queue queue, const ss_block_rows *matrix,
                                     const ss_block_rows *result, ss_slab slots, ss_slab cursors) {
  ss_pattern_arguments on = {.rows = matrix->rows, .columns = result->rows, .nnz = matrix->nnz};
  const ss_operand operands[] = {{matrix->start, STARPU_R}, {matrix->index, STARPU_R}, {0},
                                 {result->start, STARPU_W}, {result->index, STARPU_W}, {0},
                                 {slots, STARPU_W},         {cursors, STARPU_W}};
  return SS_SUBMIT(transpose_codelet, queue, on, operands, 4 * (int64_t)on.nnz);
}

starsolve_status ss_expand_submit(ss_queue queue, const ss_block_rows *matrix, int32_t height,
                                  int32_t width, const ss_block_rows *result) {
  ss_pattern_arguments on = {
      .rows = matrix->rows, .nnz = matrix->nnz, .height = height, .width = width};
  const ss_operand operands[] = {{matrix->start, STARPU_R},
                                 {matrix->index, STARPU_R},
                                 {0},
                                 {result->start, STARPU_W},
                                 {result->index, STARPU_W}};
  return SS_SUBMIT(expand_codelet, queue, on, operands, result->nnz);
}

starsolve_status ss_tiles_submit(ss_queue queue, const ss_block_rows *matrix, ss_slab run_start,
                                 ss_slab tiles, ss_slab totals) {
  ss_tiles_arguments on = {.rows = matrix->rows, .runs = ss_tiled_runs(matrix->rows)};
  const ss_operand operands[] = {
      {matrix->start, STARPU_R}, {run_start, STARPU_W}, {tiles, STARPU_W}, {totals, STARPU_W}};
  return SS_SUBMIT(tiles_codelet, queue, on, operands, on.rows);
}

starsolve_status ss_extremes_submit(ss_queue queue, int32_t count, ss_slab numbers, ss_slab bits) {
  ss_extremes_arguments on = {.count = count};
  const ss_operand operands[] = {{count > 0 ? numbers : NULL, STARPU_R}, {bits, STARPU_W}};
  return SS_SUBMIT(extremes_codelet, queue, on, operands, count);
}
