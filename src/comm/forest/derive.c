/* Composes, inverts and restricts star forests. */
#include "src/base/memory.h"
#include "src/comm/forest/forest.h"
#include "src/vector/indices.h"

#include <inttypes.h>
#include <string.h>

/* Gives each leaf, in the order of ss_graph_list_leaves(), the item of its root. Collective. */
static starsolve_status broadcast_items(const ss_forest_graph *graph, starsolve_status status,
                                        const void *items, size_t size, ss_by_rank *answers) {
  const ss_forest_side *roots = &graph->sides[SS_ROOTS];
  const int64_t count = ss_graph_edges(graph, SS_ROOTS);
  char *sent = NULL;
  if (!status)
    status = SS_NEW(sent, count * (int64_t)size);
  for (int64_t q = 0; q < count && !status; q++)
    memcpy(sent + q * size, (const char *)items + roots->index[q] * size, size);
  status = ss_ranks_all_to_all(graph->context, status, (int64_t)size,
                               (ss_by_rank){sent, roots->start}, answers);
  ss_free(sent);
  return status;
}

/* For each place of `first`, its leaf, or an edge with a negative group. */
static starsolve_status tabulate(const ss_forest_graph *first, const ss_forest_graph *second,
                                 ss_forest_edge **table) {
  const int64_t places = first->sides[SS_LEAVES].size;
  if (first->context != second->context)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the two forests have different contexts");
  if (second->sides[SS_ROOTS].size != places)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the second forest has %" PRId64 " roots, but the first has %" PRId64 " places",
                    second->sides[SS_ROOTS].size, places);
  ss_forest_edge *leaves = NULL;
  SS_CHECK(SS_NEW(*table, places));
  SS_CHECK(ss_graph_list_leaves(first, &leaves));
  for (int64_t place = 0; place < places; place++)
    (*table)[place] = (ss_forest_edge){0, 0, -1};
  for (int64_t q = 0; q < ss_graph_edges(first, SS_LEAVES); q++)
    (*table)[leaves[q].to] = leaves[q];
  ss_free(leaves);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_forest_compose(const starsolve_forest *first,
                                          const starsolve_forest *second,
                                          starsolve_forest **composed) {
  if (composed)
    *composed = NULL;
  SS_REQUIRE(first);
  starsolve_context *context = first->graph->context;
  ss_forest_edge *table = NULL;
  ss_by_rank answers = {NULL, NULL};
  starsolve_status status = ss_ranks_agree(
      context, second ? tabulate(first->graph, second->graph, &table)
                      : SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: second is NULL", __func__));
  if (!status)
    status = broadcast_items(second->graph, status, table, sizeof *table, &answers);
  ss_free(table);
  SS_CHECK(status);
  const ss_forest_side *places = &second->graph->sides[SS_LEAVES];
  ss_forest_edge *leaves = answers.items;
  int64_t count = 0;
  for (int64_t q = 0; q < ss_graph_edges(second->graph, SS_LEAVES); q++)
    if (leaves[q].group >= 0)
      leaves[count++] = (ss_forest_edge){leaves[q].from, places->index[q], leaves[q].group};
  ss_free(answers.start);
  return ss_forest_from_edges(context, status, first->graph->sides[SS_ROOTS].size, places->size,
                              leaves, count, 0, composed);
}

static starsolve_status check_single_leaves(const ss_forest_graph *graph) {
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *degrees = NULL;
  SS_CHECK(ss_graph_count_degrees(graph, &degrees));
  for (int32_t root = 0; root < graph->sides[SS_ROOTS].size && !status; root++)
    if (degrees[root] > 1)
      status = SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                        "root %d, counted from 0, has %d leaves, so the forest has no inverse",
                        root, degrees[root]);
  ss_free(degrees);
  return status;
}

starsolve_status starsolve_forest_invert(const starsolve_forest *forest,
                                         starsolve_forest **inverse) {
  if (inverse)
    *inverse = NULL;
  SS_REQUIRE(forest);
  const ss_forest_graph *graph = forest->graph;
  const ss_forest_side *roots = &graph->sides[SS_ROOTS], *places = &graph->sides[SS_LEAVES];
  const int64_t count = ss_graph_edges(graph, SS_ROOTS);
  ss_by_rank far = {NULL, NULL};
  ss_forest_edge *leaves = NULL;
  SS_CHECK(ss_ranks_all_to_all(graph->context, check_single_leaves(graph), sizeof(int32_t),
                               (ss_by_rank){places->index, places->start}, &far));
  const starsolve_status status = SS_NEW(leaves, count);
  for (int32_t rank = 0; rank < graph->context->ranks && !status; rank++)
    for (int64_t q = roots->start[rank]; q < roots->start[rank + 1]; q++)
      leaves[q] = (ss_forest_edge){((const int32_t *)far.items)[q], roots->index[q], rank};
  ss_by_rank_free(&far);
  return ss_forest_from_edges(graph->context, status, places->size, roots->size, leaves, count, 0,
                              inverse);
}

static starsolve_status mark(int64_t count, const void *given, uint32_t flags, int64_t size,
                             const char *name, bool **marks) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_array list;
  SS_TRY(ss_indices_open(given, count, flags, name, &list));
  SS_TRY(SS_NEW_ZEROED(*marks, size));
  for (int64_t k = 0, index = 0; k < count; k++) {
    SS_TRY(ss_indices_get(&list, k, size, name, &index));
    (*marks)[index] = true;
  }
done:
  ss_free(list.copy);
  return status;
}

static starsolve_status keep(const ss_forest_graph *graph, int32_t side, int64_t count,
                             const void *given, uint32_t flags, starsolve_forest **restricted) {
  bool *marks = NULL;
  ss_forest_edge *leaves = NULL;
  ss_by_rank answers = {NULL, NULL};
  int64_t kept = 0;
  starsolve_status status = mark(count, given, flags, graph->sides[side].size,
                                 side == SS_ROOTS ? "roots" : "places", &marks);
  if (side == SS_ROOTS) {
    const starsolve_status asked = broadcast_items(graph, status, marks, sizeof *marks, &answers);
    status = asked ? asked : status;
  }
  if (!status)
    status = ss_graph_list_leaves(graph, &leaves);
  for (int64_t q = 0; q < ss_graph_edges(graph, SS_LEAVES) && !status; q++)
    if (side == SS_ROOTS ? ((const bool *)answers.items)[q] : marks[leaves[q].to])
      leaves[kept++] = leaves[q];
  ss_free(marks);
  ss_by_rank_free(&answers);
  return ss_forest_from_edges(graph->context, status, graph->sides[SS_ROOTS].size,
                              graph->sides[SS_LEAVES].size, leaves, kept, 0, restricted);
}

starsolve_status starsolve_forest_restrict_roots(const starsolve_forest *forest, int64_t count,
                                                 const void *roots, uint32_t flags,
                                                 starsolve_forest **restricted) {
  if (restricted)
    *restricted = NULL;
  SS_REQUIRE(forest);
  return keep(forest->graph, SS_ROOTS, count, roots, flags, restricted);
}

starsolve_status starsolve_forest_restrict_leaves(const starsolve_forest *forest, int64_t count,
                                                  const void *places, uint32_t flags,
                                                  starsolve_forest **restricted) {
  if (restricted)
    *restricted = NULL;
  SS_REQUIRE(forest);
  return keep(forest->graph, SS_LEAVES, count, places, flags, restricted);
}
