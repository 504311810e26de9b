/* Gives the caller the sizes, the edges and the degrees of a star forest. */
#include "src/base/memory.h"
#include "src/comm/forest/forest.h"
#include "src/vector/indices.h"

starsolve_status starsolve_forest_get_shape(const starsolve_forest *forest, int64_t *roots,
                                            int64_t *places, int64_t *leaves) {
  SS_REQUIRE(forest);
  ss_give(roots, forest->graph->sides[SS_ROOTS].size);
  ss_give(places, forest->graph->sides[SS_LEAVES].size);
  ss_give(leaves, ss_graph_edges(forest->graph, SS_LEAVES));
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_forest_get_graph(const starsolve_forest *forest, uint32_t flags,
                                            void *leaf_place, int32_t *root_rank,
                                            void *root_index) {
  SS_REQUIRE(forest);
  SS_CHECK(ss_flags_check(flags, SS_INDEX_FLAGS));
  const int64_t count = ss_graph_edges(forest->graph, SS_LEAVES);
  const int64_t stride = sizeof(ss_forest_edge) / sizeof(int32_t);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_forest_edge *leaves = NULL;
  SS_TRY(ss_graph_list_leaves(forest->graph, &leaves));
  SS_TRY(ss_forest_sort_edges(leaves, count, SS_BY_TARGET));
  SS_TRY(ss_indices_export(&leaves->to, stride, count, flags, leaf_place));
  SS_TRY(ss_indices_export(&leaves->group, stride, count, 0, root_rank));
  SS_TRY(ss_indices_export(&leaves->from, stride, count, flags, root_index));
done:
  ss_free(leaves);
  return status;
}

starsolve_status starsolve_forest_get_degrees(const starsolve_forest *forest, int64_t *degrees,
                                              int64_t *sum) {
  SS_REQUIRE(forest);
  ss_give(sum, ss_graph_edges(forest->graph, SS_ROOTS));
  if (!degrees)
    return STARSOLVE_SUCCESS;
  int32_t *counted = NULL;
  SS_CHECK(ss_graph_count_degrees(forest->graph, &counted));
  const starsolve_status status = ss_indices_export(counted, 1, forest->graph->sides[SS_ROOTS].size,
                                                    STARSOLVE_INDEX64, degrees);
  ss_free(counted);
  return status;
}
