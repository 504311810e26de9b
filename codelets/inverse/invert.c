/* invert: completes the squares of a cluster's fronts, parents first, by the formulas in
 * arguments.h; picks the wanted entries from them; and extracts the parts that the fronts' children
 * need. Buffers: the tables (5, R), the roots' squares (RW, or W at the top of the tree), scratch
 * for the other squares (W), the picked entries (W), the factor (R), other clusters' roots (W), a
 * token (W).
 */
#include "codelets/common/blas.h"
#include "codelets/common/team.h"
#include "codelets/inverse/inverse.h"

#include <string.h>

static ss_tile block_of(ss_tile tile, int32_t row, int32_t rows, int32_t column, int32_t columns) {
  return ss_tile_columns(ss_tile_rows(tile, row, rows), column, columns);
}

#define SS_TEMPLATE "codelets/inverse/invert_cpu.h"
#include "codelets/common/instantiate.h"

static void invert_cpu(const void *arguments, void *const *buffers) {
  static void (*const complete[])(const ss_invert_arguments *, const ss_inverted_front *,
                                  void *const *) = SS_TYPED_TABLE(, complete);
  static const ss_parallel_body extract[] = SS_TYPED_TABLE(, extract);
  const ss_invert_arguments *task = arguments;
  const int64_t size = ss_scalar_size(task->scalar);
  for (const ss_inverted_level *level = task->levels; level < task->levels + task->level_count;
       level++) {
    for (int32_t f = level->front; f < level[1].front; f++)
      /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the table has all four types */
      complete[task->scalar](task, &task->fronts[f], buffers);
    ss_pick((ss_pick_arguments){task->scalar, level[1].place - level->place},
            (const int64_t *)buffers[SS_INVERT_PLACES] + level->place,
            buffers[task->fronts[level->front].square.buffer],
            (char *)buffers[SS_INVERT_PICKED] + (level->place - task->levels->place) * size);
    for (int32_t h = level->extraction; h < level[1].extraction; h++) {
      const double count = task->extractions[h].count;
      ss_team_run(ss_parallel_parts(count * count * (double)size), extract[task->scalar],
                  &task->extractions[h], buffers);
    }
  }
}

static ss_codelet codelet = {
    .name = "invert", .colour = 0x718355, .cpu = invert_cpu, .cuda = SS_IF_CUDA(ss_invert_cuda)};

starsolve_status ss_invert_submit(ss_queue queue, const ss_invert_arguments *arguments,
                                  ss_cost cost, const ss_slab *slabs, ss_slab token) {
  const int32_t panels = ss_form_sides(arguments->form) * arguments->panels;
  ss_task *task = ss_task_create(&codelet, arguments, sizeof *arguments,
                                 SS_INVERT_FACTOR + panels + arguments->outputs + 1);
  ss_task_use_all(task, slabs, SS_INVERT_ROOTS, STARPU_R);
  ss_task_use(task, slabs[SS_INVERT_ROOTS], arguments->is_top ? STARPU_W : STARPU_RW);
  ss_task_use_all(task, slabs + SS_INVERT_SCRATCH, SS_INVERT_FACTOR - SS_INVERT_SCRATCH, STARPU_W);
  ss_task_use_all(task, slabs + SS_INVERT_FACTOR, panels, STARPU_R);
  ss_task_use_all(task, slabs + SS_INVERT_FACTOR + panels, arguments->outputs, STARPU_W);
  ss_task_use_token(task, token, STARPU_W);
  return ss_task_submit(task, queue, cost);
}
