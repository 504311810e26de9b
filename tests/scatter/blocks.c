/* The layer that graphs use: several blocks, recorded programs, and sums over the ranks. */
#include "tests/scatter/model.h"

#include "src/base/memory.h"
#include "src/comm/channel.h"
#include "src/comm/forest/scatter.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK = 2, REPLAYS = 6 };

typedef struct {
  array model;
  ss_column column;
  ss_slab whole; /* if the blocks lie in one slab */
} twin;

static char *own_block(const twin *both, int32_t b, char *own) {
  return own + both->column.cut.start[b] * ss_scalar_size(both->model.scalar);
}

static twin twin_create(const setting *where, const model *graph, const int64_t *start,
                        int32_t blocks, bool one_slab, bool has_value) {
  static uint64_t seed;
  twin made = {
      array_create(graph, start, STARSOLVE_F64, BLOCK, STARSOLVE_OP_SUM, draw(&seed)), {0}, NULL};
  ss_cut cut = ss_cut_evenly(own_count(graph, start), blocks);
  for (int32_t b = 0; b <= blocks; b++)
    cut.start[b] *= BLOCK;
  if (one_slab)
    made.whole = ss_slab_create(where->context->pool, 8 * cut.start[blocks], NULL);
  made.column = one_slab ? ss_column_over(ss_span_of(made.whole), STARSOLVE_F64, &cut)
                         : ss_column_create(where->context->pool, STARSOLVE_F64, &cut);
  for (int32_t b = 0; b < (one_slab ? 1 : blocks) && has_value; b++) {
    const int64_t bytes = 8 * (one_slab ? cut.start[blocks] : ss_cut_rows(&cut, b));
    must(ss_slab_write(made.column.spans[b].slab, bytes, 1,
                       own_block(&made, b, array_at(&made.model, start[graph->rank])), bytes));
  }
  return made;
}

static bool twin_settle(twin *both) {
  const ss_cut *cut = &both->column.cut;
  char *own = must_allocate(8 * cut->start[cut->blocks]);
  for (int32_t b = 0; b < (both->whole ? 1 : cut->blocks); b++) {
    const int64_t bytes = 8 * (both->whole ? cut->start[cut->blocks] : ss_cut_rows(cut, b));
    must(ss_slab_read(both->column.spans[b].slab, bytes, 1, own_block(both, b, own), bytes));
  }
  const bool same = array_matches(&both->model, own);
  if (both->whole)
    ss_slab_destroy(both->whole);
  else
    ss_column_destroy(&both->column);
  free(own);
  free(both->model.bytes);
  return same;
}

static starsolve_status round_trip(ss_scatter *scatter, ss_queue queue, const twin *roots,
                                   const twin *leaves) {
  SS_CHECK(ss_scatter_begin(scatter, queue, SS_TO_LEAVES, STARSOLVE_OP_REPLACE, &roots->column,
                            &leaves->column));
  SS_CHECK(ss_scatter_end(scatter, queue));
  SS_CHECK(ss_scatter_begin(scatter, queue, SS_TO_ROOTS, STARSOLVE_OP_SUM, &leaves->column,
                            &roots->column));
  return ss_scatter_end(scatter, queue);
}

/* Each rank has its own numbers of blocks. Leaves that are all overwritten start without a value.
 */
static bool replays(const setting *where, shape form, uint32_t turn) {
  const int32_t counts[] = {1, 3, 2, SS_MOST_BLOCKS};
  const ss_queue queue = ss_context_queue(where->context, 0);
  model graph = model_create(where->rank, where->ranks, form, turn ? 200 : 8, NULL, turn);
  twin roots = twin_create(where, &graph, graph.root_start, counts[(turn + 3 + where->rank) % 4],
                           turn == 1, true);
  twin leaves = twin_create(where, &graph, graph.place_start, counts[(turn + where->rank) % 4],
                            turn == 2, form < DENSE || form > SHIFT);
  starsolve_forest *forest = NULL;
  ss_scatter *scatter = NULL;
  ss_program *program = NULL;
  must(model_to_forest(&graph, where->context, turn, &forest));
  must(ss_scatter_open(forest, STARSOLVE_SUCCESS, STARSOLVE_F64, BLOCK, queue.place,
                       &roots.column.cut, &leaves.column.cut, &scatter));
  starsolve_forest_destroy(forest);
  const int64_t tasks = queue.sequence->tasks[0] + queue.sequence->tasks[1];
  if (turn % 2)
    must(round_trip(scatter, queue, &roots, &leaves));
  must(ss_program_begin(queue.sequence, true, &program));
  must(ss_program_end(program, round_trip(scatter, queue, &roots, &leaves)));
  ss_program_submit(program, 1);
  must(ss_sequence_wait(queue.sequence, NULL));
  ss_memory_fail_after(1);
  ss_program_submit(program, REPLAYS - 1);
  must(ss_sequence_wait(queue.sequence, NULL));
  bool same = ss_memory_fail_after(0) == 1;
  same &= form != EMPTY || tasks == queue.sequence->tasks[0] + queue.sequence->tasks[1];
  for (uint32_t k = 0; k < REPLAYS + turn % 2; k++) {
    model_broadcast(&graph, STARSOLVE_OP_REPLACE, &roots.model, &leaves.model);
    model_reduce(&graph, STARSOLVE_OP_SUM, &leaves.model, &roots.model);
  }
  ss_program_destroy(program);
  ss_scatter_close(scatter);
  same &= twin_settle(&roots);
  same &= twin_settle(&leaves);
  free(graph.root_of);
  return same;
}

static void test_runs_are_not_packed(const setting *where) {
  const ss_queue queue = ss_context_queue(where->context, 0);
  model graph = model_create(where->rank, where->ranks, SHIFT, 100, NULL, 1);
  twin roots = twin_create(where, &graph, graph.root_start, 1, false, true);
  twin leaves = twin_create(where, &graph, graph.place_start, 1, false, false);
  starsolve_forest *forest = NULL;
  ss_scatter *scatter = NULL;
  must(model_to_forest(&graph, where->context, 0, &forest));
  must(ss_scatter_open(forest, STARSOLVE_SUCCESS, STARSOLVE_F64, BLOCK, queue.place,
                       &roots.column.cut, &leaves.column.cut, &scatter));
  int64_t tasks = -queue.sequence->tasks[0] - queue.sequence->tasks[1];
  must(ss_scatter_begin(scatter, queue, SS_TO_LEAVES, STARSOLVE_OP_REPLACE, &roots.column,
                        &leaves.column));
  must(ss_scatter_end(scatter, queue));
  must(ss_sequence_wait(queue.sequence, NULL));
  tasks += queue.sequence->tasks[0] + queue.sequence->tasks[1];
  model_broadcast(&graph, STARSOLVE_OP_REPLACE, &roots.model, &leaves.model);
  bool same = twin_settle(&roots);
  same &= twin_settle(&leaves);
  report(where, same && tasks == (where->ranks == 1 || queue.place == SS_ON_CUDA),
         "a run takes no task between the cores of two ranks, and else one copy");
  ss_scatter_close(scatter);
  starsolve_forest_destroy(forest);
  free(graph.root_of);
}

static void test_sums(const setting *where) {
  ss_sequence *sequence = &where->context->sequence;
  double values[] = {1, where->rank + 1}, factor = 1;
  ss_channel *channel = NULL;
  ss_slab slab = ss_slab_create(where->context->pool, sizeof values, NULL);
  must(ss_slab_write(slab, sizeof values, 1, values, sizeof values));
  must(ss_channel_create(where->context, STARSOLVE_SUCCESS, 0, &channel));
  for (int32_t k = 0; k < 3 * SS_MOST_REQUESTS; k++) {
    must(ss_channel_submit_sum(channel, sequence, ss_span_of(slab), 2));
    factor *= where->ranks;
  }
  must(ss_slab_read(slab, sizeof values, 1, values, sizeof values));
  report(where, values[0] == factor && values[1] == factor * (where->ranks + 1) / 2,
         "a channel sums over the ranks");
  ss_channel_destroy(channel);
  ss_slab_destroy(slab);
}

void test_blocks(const setting *where) {
  must(ss_sequence_wait(&where->context->sequence, NULL));
  bool same = true;
  for (shape form = 0; form < SHAPES; form++)
    for (uint32_t turn = 0; turn < 4; turn++)
      same &= replays(where, form, turn);
  report(where, same, "programs over several blocks, which allocate nothing as they run");
  test_runs_are_not_packed(where);
  test_sums(where);
}
