/* forest: the whole factorization of a set of fronts, children before parents. For each front F,
 *   F = its entries of A + its children's blocks,   F = [L11; L21] S [R11; R21]^H + [0 0; 0 block].
 * Buffers: the tables (4, R), A's values (R); for each side its entries (R), factor (W), scratch
 * for inner blocks (W), output for the roots' blocks (W) and other pieces' blocks (R); a ticket
 * (W). */
#include "codelets/front/kernels.h"
#include "src/base/memory.h"

#include <string.h>

typedef struct {
  const ss_forest_arguments *task;
  const ss_front_kernels *kernels;
  void *const *buffers;
  int64_t size;
  int32_t twin;
} forest;

static char *address(const forest *work, int32_t side, int32_t buffer, int64_t offset) {
  return (char *)work->buffers[buffer + side * work->twin] + offset * work->size;
}

static void add_children(const forest *work, int32_t side, const ss_front *front,
                         const ss_target *target) {
  const ss_source *sources = work->buffers[SS_FOREST_SOURCES];
  for (int32_t s = front->source_begin; s < front->source_end; s++)
    work->kernels->extend_add(&sources[s], address(work, side, sources[s].buffer, 0),
                              work->buffers[SS_FOREST_MAPS], target);
}

static void *assemble(const forest *work, int32_t side, const ss_front *front, int32_t entry) {
  const ss_entry *entries = work->buffers[SS_FOREST_ENTRIES + side * work->twin];
  char *panel = address(work, side, SS_FOREST_FACTOR, front->factor);
  memset(panel, 0, (size_t)(work->size * front->rows * front->pivots));
  work->kernels->scatter(entries + entry, front->entry_end - entry, work->buffers[SS_FOREST_VALUES],
                         address(work, side, SS_FOREST_FACTOR, 0));
  add_children(work, side, front, &(ss_target){panel, 0, front->pivots, front->rows, SS_ONE_STRIP});
  return panel;
}

/* The product comes first, so the block needs no zeros; each strip is finished in cache. */
static void write_block(const forest *work, int32_t side, const ss_front *front, const char *own,
                        const char *other, const ss_note *notes) {
  const int32_t rows = front->rows, pivots = front->pivots, order = rows - pivots;
  const int32_t width = work->task->block_width;
  char *block =
      address(work, side, front->is_root ? SS_FOREST_OUTPUT : SS_FOREST_SCRATCH, front->block);
  for (int32_t j = 0; j < order; j += width) {
    const int32_t columns = SS_MIN(width, order - j);
    const int64_t below = (pivots + j) * work->size;
    char *strip = block + (ss_strip_column(order, width, j) + j) * work->size;
    work->kernels->update(work->task->common.form, notes,
                          &(ss_product){order - j, columns, pivots, own + below, other + below,
                                        strip, rows, rows, order - j, true, true});
    add_children(work, side, front,
                 &(ss_target){strip, pivots + j, columns, order - j, SS_ONE_STRIP});
  }
}

static void forest_cpu(const void *arguments, void *const *buffers) {
  const ss_forest_arguments *task = arguments;
  const ss_form form = task->common.form;
  const forest work = {task, ss_front_kernels_for(task->common.scalar), buffers,
                       ss_scalar_size(task->common.scalar), ss_forest_twin(task)};
  const int32_t last = ss_form_sides(form) - 1;
  ss_tally tally = SS_EMPTY_TALLY;

  for (int32_t f = task->front_begin, entry = task->entry_begin; f < task->front_end; f++) {
    const ss_front *front = (const ss_front *)buffers[SS_FOREST_FRONTS] + f;
    ss_note *notes = (ss_note *)address(&work, 0, SS_FOREST_FACTOR, front->notes);
    void *panels[2] = {NULL, NULL};
    for (int32_t side = 0; side <= last; side++)
      panels[side] = assemble(&work, side, front, entry);
    entry = front->entry_end;
    if (form == SS_CHOLESKY) {
      work.kernels->factor(front->rows, front->pivots, panels[0], front->first, &tally);
    } else {
      work.kernels->factor_pivoted(form, front->rows, front->pivots, panels, notes);
      ss_tally_notes(&tally, &task->common, notes, front->pivots);
    }
    for (int32_t side = 0; side <= last; side++)
      write_block(&work, side, front, panels[side], panels[last - side], notes);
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
                                  ss_cost cost, const ss_slab *slabs, ss_slab ticket) {
  const int32_t twin = ss_forest_twin(arguments);
  const int32_t count = SS_FOREST_ENTRIES + ss_form_sides(arguments->common.form) * twin;
  ss_task *task = ss_task_create(&codelet, arguments, sizeof *arguments, count + 1);
  for (int32_t i = 0; i < count; i++) {
    const int32_t role = i < SS_FOREST_ENTRIES + twin ? i : i - twin;
    const bool writes = role >= SS_FOREST_FACTOR && role < SS_FOREST_INPUTS;
    ss_task_use(task, slabs[i], writes ? STARPU_W : STARPU_R);
  }
  ss_task_use_token(task, ticket, STARPU_W);
  return ss_task_submit(task, queue, cost);
}
