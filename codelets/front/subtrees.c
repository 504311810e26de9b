/* forest: the multifrontal factorization of a cluster of subtrees, children before parents. For
 * each front F,
 *   F = its entries of A + the extend-add of its children's contribution blocks,
 *   F = [L11; L21] S [R11; R21]^H + [0 0; 0 its contribution block].
 * Buffers: the tables (4, R), A's values (R); for each side its entries (R), factor (W), scratch
 * for inner blocks (W), output for the roots' blocks (W) and other clusters' blocks (R); a token
 * (W). */
#include "codelets/front/kernels.h"
#include "src/base/memory.h"

#include <string.h>

typedef struct {
  const ss_subtrees_arguments *task;
  const ss_front_kernels *kernels;
  void *const *buffers;
  int64_t size;
  int32_t side_stride;
} subtrees;

static char *address(const subtrees *work, int32_t side, int32_t buffer, int64_t offset) {
  return (char *)work->buffers[buffer + side * work->side_stride] + offset * work->size;
}

static void add_children(const subtrees *work, int32_t side, const ss_front *front,
                         const ss_target_panel *target) {
  const ss_contribution *contributions = work->buffers[SS_SUBTREES_CONTRIBUTIONS];
  for (int32_t s = front->contribution_begin; s < front->contribution_end; s++)
    work->kernels->extend_add(&contributions[s], address(work, side, contributions[s].buffer, 0),
                              work->buffers[SS_SUBTREES_MAPS], target);
}

static void *assemble(const subtrees *work, int32_t side, const ss_front *front, int32_t entry) {
  const ss_entry *entries = work->buffers[SS_SUBTREES_ENTRIES + side * work->side_stride];
  char *panel = address(work, side, SS_SUBTREES_FACTOR, front->factor);
  const char *values = work->buffers[SS_SUBTREES_VALUES];
  /* A's values are far apart, so ask early for those of the next fronts. */
  const int64_t ahead = 96, end = SS_MIN(front->entry_end + ahead, work->task->entry_end);
  for (int64_t e = entry + ahead; e < end; e++)
    __builtin_prefetch(values + entries[e].value * work->size);
  memset(panel, 0, (size_t)(work->size * front->rows * front->pivots));
  work->kernels->scatter(entries + entry, front->entry_end - entry,
                         work->buffers[SS_SUBTREES_VALUES],
                         address(work, side, SS_SUBTREES_FACTOR, 0));
  add_children(work, side, front,
               &(ss_target_panel){panel, 0, front->pivots, front->rows, SS_ONE_STRIP});
  return panel;
}

/* block = -L21 S R21^H + the children's blocks. The product comes first, so the block needs no
 * zeros; each strip is finished in cache. */
static void write_block(const subtrees *work, int32_t side, const ss_front *front, const char *own,
                        const char *other, const ss_pivot_record *records) {
  const int32_t rows = front->rows, pivots = front->pivots, order = rows - pivots;
  const int32_t width = work->task->block_width;
  char *block =
      address(work, side, front->is_root ? SS_SUBTREES_OUTPUT : SS_SUBTREES_SCRATCH, front->block);
  for (int32_t j = 0; j < order; j += width) {
    const int32_t columns = SS_MIN(width, order - j);
    const int64_t below = (pivots + j) * work->size;
    char *strip = block + (ss_strip_column(order, width, j) + j) * work->size;
    work->kernels->update(work->task->common.form, records,
                          &(ss_product){order - j, columns, pivots, own + below, other + below,
                                        strip, rows, rows, order - j, true, true});
    add_children(work, side, front,
                 &(ss_target_panel){strip, pivots + j, columns, order - j, SS_ONE_STRIP});
  }
}

static int32_t factor_singletons(const subtrees *work, int32_t f, int32_t entry, ss_tally *tally) {
  const ss_front *front = (const ss_front *)work->buffers[SS_SUBTREES_FRONTS] + f;
  if (front->rows > 1 || work->task->common.form != SS_LU)
    return 0;
  const ss_singletons run = {
      front,
      work->task->front_end - f,
      entry,
      work->buffers[SS_SUBTREES_ENTRIES],
      work->buffers[SS_SUBTREES_VALUES],
      {address(work, 0, SS_SUBTREES_FACTOR, 0), address(work, 1, SS_SUBTREES_FACTOR, 0)}};
  return ss_singletons_factor(work->task->common.scalar, &run, tally);
}

static void subtrees_cpu(const void *arguments, void *const *buffers) {
  const ss_subtrees_arguments *task = arguments;
  const subtrees work = {task, ss_front_kernels_for(task->common.scalar), buffers,
                         ss_scalar_size(task->common.scalar), ss_subtrees_side_stride(task)};
  const int32_t last = ss_form_sides(task->common.form) - 1;
  ss_tally tally = SS_EMPTY_TALLY;

  for (int32_t f = task->front_begin, entry = task->entry_begin; f < task->front_end; f++) {
    const int32_t singletons = factor_singletons(&work, f, entry, &tally);
    f += singletons;
    entry += singletons;
    if (f == task->front_end)
      break;
    const ss_front *front = (const ss_front *)buffers[SS_SUBTREES_FRONTS] + f;
    ss_pivot_record *records =
        (ss_pivot_record *)address(&work, 0, SS_SUBTREES_FACTOR, front->records);
    void *panels[2] = {NULL, NULL};
    for (int32_t side = 0; side <= last; side++)
      panels[side] = assemble(&work, side, front, entry);
    entry = front->entry_end;
    ss_front_factor(&task->common, front->rows, front->pivots, front->first, panels,
                    (ss_spare_rows){front->first_spare, front->spare, false}, records, &tally);
    for (int32_t side = 0; side <= last; side++)
      write_block(&work, side, front, panels[side], panels[last - side], records);
  }
  ss_tally_report(&tally, &task->common);
}

static ss_codelet codelet = {.name = "forest",
                             .colour = 0x2a9d8f,
                             .cpu = subtrees_cpu,
                             .cuda = SS_IF_CUDA(ss_subtrees_cuda),
                             .skip = ss_factor_skip,
                             .finish = ss_factor_note_failure};

/* No pivot of a pivoted form fails a task, so this one may be fused with others. */
static ss_codelet pivoted = {.name = "forest",
                             .colour = 0x2a9d8f,
                             .cpu = subtrees_cpu,
                             .cuda = SS_IF_CUDA(ss_subtrees_cuda)};

starsolve_status ss_subtrees_submit(ss_queue queue, const ss_subtrees_arguments *arguments,
                                    ss_cost cost, const ss_slab *slabs, ss_slab token) {
  const int32_t side_stride = ss_subtrees_side_stride(arguments);
  const int32_t count = SS_SUBTREES_ENTRIES + ss_form_sides(arguments->common.form) * side_stride;
  ss_task *task = ss_task_create(arguments->common.form == SS_CHOLESKY ? &codelet : &pivoted,
                                 arguments, sizeof *arguments, count + 1);
  for (int32_t i = 0; i < count; i++) {
    const int32_t role = i < SS_SUBTREES_ENTRIES + side_stride ? i : i - side_stride;
    const bool writes = role >= SS_SUBTREES_FACTOR && role < SS_SUBTREES_INPUTS;
    ss_task_use(task, slabs[i], writes ? STARPU_W : STARPU_R);
  }
  ss_task_use_token(task, token, STARPU_W);
  return ss_task_submit(task, queue, cost);
}
