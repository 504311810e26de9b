/* Builds the roots' side of a star forest from the leaves' side, by one all-to-all exchange. */
#include "src/comm/forest/graph.h"

#include "src/base/memory.h"

#include <inttypes.h>
#include <string.h>

static starsolve_status allocate(starsolve_context *context, int64_t roots, int64_t places,
                                 int64_t leaves, ss_forest_graph **graph) {
  SS_CHECK(SS_NEW_ZEROED(*graph, 1));
  ss_forest_graph *made = *graph;
  made->references = 1;
  made->context = ss_context_retain(context);
  made->sides[SS_ROOTS].size = roots;
  made->sides[SS_LEAVES].size = places;
  pthread_mutex_init(&made->mutex, NULL);
  SS_CHECK(SS_NEW_ZEROED(made->sides[SS_LEAVES].start, context->ranks + 1));
  return SS_NEW(made->sides[SS_LEAVES].index, leaves);
}

static starsolve_status set_leaves(ss_forest_graph *graph, ss_forest_edge *leaves, int64_t count) {
  const ss_forest_side *side = &graph->sides[SS_LEAVES];
  SS_CHECK(SS_NEW(graph->root_index, count));
  SS_CHECK(ss_forest_sort_edges(leaves, count, SS_BY_GROUP));
  for (int64_t q = 0; q < count; q++) {
    side->start[leaves[q].group + 1]++;
    side->index[q] = leaves[q].to;
    graph->root_index[q] = leaves[q].from;
  }
  for (int32_t rank = 0; rank < graph->context->ranks; rank++)
    side->start[rank + 1] += side->start[rank];
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_graph_create(starsolve_context *context, starsolve_status status, int64_t roots,
                                 int64_t places, ss_forest_edge *leaves, int64_t count,
                                 ss_forest_graph **graph) {
  ss_forest_graph *made = *graph = NULL;
  ss_by_rank sent = {NULL, NULL}, received = {NULL, NULL};
  if (!status)
    status = allocate(context, roots, places, count, &made);
  if (!status)
    status = set_leaves(made, leaves, count);
  SS_TRY(ss_ranks_agree(context, status));
  sent = (ss_by_rank){made->root_index, made->sides[SS_LEAVES].start};
  SS_TRY(ss_ranks_all_to_all(context, status, sizeof(int32_t), sent, &received));
  made->sides[SS_ROOTS].start = received.start;
  made->sides[SS_ROOTS].index = received.items;
  if (ss_graph_edges(made, SS_ROOTS) > INT32_MAX)
    status = SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                      "the roots of one rank have %" PRId64 " leaves; the limit is %d",
                      ss_graph_edges(made, SS_ROOTS), INT32_MAX);
  SS_TRY(ss_ranks_agree(context, status));
  *graph = made;
done:
  if (status)
    ss_graph_release(made);
  return status;
}

starsolve_status ss_graph_create_slots(const ss_forest_graph *graph, ss_forest_graph **slots) {
  const ss_forest_side *roots = &graph->sides[SS_ROOTS], *leaves = &graph->sides[SS_LEAVES];
  const int64_t count = ss_graph_edges(graph, SS_ROOTS), starts = graph->context->ranks + 1;
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_forest_graph *made = *slots = NULL;
  int32_t *next = NULL;
  SS_TRY(allocate(graph->context, count, leaves->size, ss_graph_edges(graph, SS_LEAVES), &made));
  SS_TRY(SS_NEW(made->sides[SS_ROOTS].start, starts));
  SS_TRY(SS_NEW(made->sides[SS_ROOTS].index, count));
  SS_TRY(ss_graph_count_degrees(graph, &next));
  for (int32_t side = 0; side < 2; side++)
    memcpy(made->sides[side].start, graph->sides[side].start, (size_t)starts * sizeof(int64_t));
  memcpy(made->sides[SS_LEAVES].index, leaves->index,
         (size_t)ss_graph_edges(graph, SS_LEAVES) * sizeof(int32_t));
  for (int64_t root = 0; root < roots->size; root++)
    next[root + 1] += next[root];
  for (int64_t q = count; q-- > 0;)
    made->sides[SS_ROOTS].index[q] = --next[roots->index[q]];
  *slots = made;
done:
  ss_free(next);
  if (status)
    ss_graph_release(made);
  return status;
}

void ss_graph_release(ss_forest_graph *graph) {
  if (!graph || --graph->references > 0)
    return;
  for (int32_t side = 0; side < 2; side++) {
    ss_free(graph->sides[side].start);
    ss_free(graph->sides[side].index);
  }
  ss_free(graph->root_index);
  pthread_mutex_destroy(&graph->mutex);
  starsolve_context_destroy(graph->context);
  ss_free(graph);
}

starsolve_status ss_graph_count_degrees(const ss_forest_graph *graph, int32_t **degrees) {
  const ss_forest_side *roots = &graph->sides[SS_ROOTS];
  SS_CHECK(SS_NEW_ZEROED(*degrees, roots->size + 1));
  for (int64_t q = 0; q < ss_graph_edges(graph, SS_ROOTS); q++)
    (*degrees)[roots->index[q]]++;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_graph_list_leaves(const ss_forest_graph *graph, ss_forest_edge **leaves) {
  const ss_forest_side *side = &graph->sides[SS_LEAVES];
  SS_CHECK(SS_NEW(*leaves, ss_graph_edges(graph, SS_LEAVES)));
  for (int32_t rank = 0; rank < graph->context->ranks; rank++)
    for (int64_t q = side->start[rank]; q < side->start[rank + 1]; q++)
      (*leaves)[q] = (ss_forest_edge){graph->root_index[q], side->index[q], rank};
  return STARSOLVE_SUCCESS;
}
