/* forest: the whole factorization of a set of fronts, children before parents. For each front F,
 *   F = its entries of A + its children's blocks,   F = [L11; L21] [L11; L21]^H + [0 0; 0 block].
 * Buffers: the tables (5, R), A's values (R), factor (W), scratch for inner blocks (W), output for
 * the roots' blocks (W), other pieces' blocks (R), a ticket (W). */
#include "codelets/cholesky/kernels.h"
#include "src/runtime/memory.h"

#include <string.h>

static void add_children(const ss_front_kernels *kernels, void *const *buffers,
                         const ss_front *front, const ss_target *target) {
  const ss_source *sources = buffers[SS_FOREST_SOURCES];
  for (int32_t s = front->source_begin; s < front->source_end; s++)
    kernels->extend_add(&sources[s], buffers[sources[s].buffer], buffers[SS_FOREST_MAPS], target);
}

static void forest_cpu(const void *arguments, void *const *buffers) {
  const ss_forest_arguments *task = arguments;
  const ss_front_kernels *kernels = ss_front_kernels_for(task->common.scalar);
  const int64_t size = ss_scalar_size(task->common.scalar);
  const ss_front *fronts = buffers[SS_FOREST_FRONTS];
  const ss_entry *entries = buffers[SS_FOREST_ENTRIES];
  const int32_t width = task->block_width;
  ss_tally tally = SS_EMPTY_TALLY;

  for (int32_t f = task->front_begin, entry = task->entry_begin; f < task->front_end; f++) {
    const ss_front *front = &fronts[f];
    const int32_t rows = front->rows, pivots = front->pivots, order = rows - pivots;
    char *panel = (char *)buffers[SS_FOREST_FACTOR] + front->factor * size;
    char *block = (char *)buffers[front->is_root ? SS_FOREST_OUTPUT : SS_FOREST_SCRATCH] +
                  front->block * size;

    memset(panel, 0, (size_t)(size * rows * pivots));
    kernels->scatter(entries + entry, front->entry_end - entry, buffers[SS_FOREST_VALUES],
                     buffers[SS_FOREST_FACTOR]);
    entry = front->entry_end;
    add_children(kernels, buffers, front, &(ss_target){panel, 0, pivots, rows, SS_ONE_STRIP});
    kernels->factor(rows, pivots, panel, front->first, &tally);

    /* The product comes first, so the block needs no zeros; each strip is finished in cache. */
    for (int32_t j = 0; j < order; j += width) {
      const int32_t columns = SS_MIN(width, order - j);
      char *strip = block + (ss_strip_column(order, width, j) + j) * size;
      kernels->update(order - j, columns, pivots, panel + (pivots + j) * size, rows, strip,
                      order - j, true);
      add_children(kernels, buffers, front,
                   &(ss_target){strip, pivots + j, columns, order - j, SS_ONE_STRIP});
    }
  }
  ss_tally_report(&tally, &task->common);
}

static ss_codelet codelet = {.name = "forest",
                             .colour = 0x2a9d8f,
                             .cpu = forest_cpu,
                             .cuda = SS_IF_CUDA(ss_forest_cuda),
                             .skip = ss_factor_skip,
                             .finish = ss_factor_note_failure};

starsolve_status ss_forest_submit(ss_queue queue, const ss_forest_arguments *arguments,
                                  ss_cost cost, const ss_slab *slabs, const ss_slab *inputs,
                                  ss_slab ticket) {
  ss_task *task = ss_task_create(&codelet, arguments, sizeof *arguments,
                                 SS_FOREST_INPUTS + arguments->inputs + 1);
  ss_task_use_all(task, slabs, SS_FOREST_FACTOR, STARPU_R);
  ss_task_use_all(task, slabs + SS_FOREST_FACTOR, SS_FOREST_INPUTS - SS_FOREST_FACTOR, STARPU_W);
  ss_task_use_all(task, inputs, arguments->inputs, STARPU_R);
  ss_task_use_token(task, ticket, STARPU_W);
  return ss_task_submit(task, queue, cost);
}
