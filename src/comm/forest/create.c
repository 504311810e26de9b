/* Creates star forests from a caller's lists of leaves. The model is PetscSF (Zhang, Brown,
 * Balay and others). */
#include "src/base/memory.h"
#include "src/comm/forest/forest.h"
#include "src/vector/indices.h"

#include <inttypes.h>

static starsolve_status sort_places(ss_forest_edge *leaves, int64_t count, int32_t base) {
  SS_CHECK(ss_forest_sort_edges(leaves, count, SS_BY_TARGET));
  for (int64_t k = 1; k < count; k++)
    if (leaves[k].to == leaves[k - 1].to)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "two leaves are at place %d, but a place has at most one root",
                      leaves[k].to + base);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_forest_from_edges(starsolve_context *context, starsolve_status status,
                                      int64_t roots, int64_t places, ss_forest_edge *leaves,
                                      int64_t count, int32_t base, starsolve_forest **forest) {
  starsolve_forest *made = NULL;
  ss_forest_graph *graph = NULL;
  if (!status && !forest)
    status = SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the address for the new forest is NULL");
  if (!status)
    status = sort_places(leaves, count, base);
  if (!status)
    status = SS_NEW_ZEROED(made, 1);
  status = ss_graph_create(context, status, roots, places, leaves, count, &graph);
  ss_free(leaves);
  if (status) {
    ss_free(made);
    made = NULL;
  }
  if (made)
    made->graph = graph;
  if (forest)
    *forest = made;
  return status;
}

typedef struct {
  int64_t roots, places, leaves;
  const void *place, *index;
  const int32_t *rank;
  bool is_global;
  uint32_t flags;
  const char *index_name, *root_name;
} description;

static starsolve_status check_sizes(const description *given) {
  const int64_t sizes[] = {given->roots, given->leaves, given->places};
  const char *const names[] = {given->root_name, "leaves", "places"};
  for (int32_t k = 0; k < SS_LENGTH(sizes); k++)
    if (sizes[k] < 0 || sizes[k] > INT32_MAX)
      return SS_ERROR(sizes[k] < 0 ? STARSOLVE_ERROR_ARGUMENT : STARSOLVE_ERROR_UNSUPPORTED,
                      "a rank cannot have %" PRId64 " %s; it may have from 0 to %d", sizes[k],
                      names[k], INT32_MAX);
  if (given->leaves > given->places)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%" PRId64 " leaves do not fit in %" PRId64 " places",
                    given->leaves, given->places);
  return STARSOLVE_SUCCESS;
}

static starsolve_status read_leaves(const description *given, const int64_t *starts, int32_t ranks,
                                    ss_forest_edge **leaves) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_array places = {0}, owners = {0}, indices = {0};
  SS_TRY(ss_indices_open(given->index, given->leaves, given->flags, given->index_name, &indices));
  if (given->place)
    SS_TRY(ss_indices_open(given->place, given->leaves, given->flags, "leaf_place", &places));
  if (!given->is_global)
    SS_TRY(ss_indices_open(given->rank, given->leaves, 0, "root_rank", &owners));
  SS_TRY(SS_NEW(*leaves, given->leaves));
  for (int64_t k = 0; k < given->leaves; k++) {
    int64_t place = k, rank = 0, index = 0;
    if (given->place)
      SS_TRY(ss_indices_get(&places, k, given->places, "places", &place));
    if (given->is_global) {
      SS_TRY(ss_indices_get(&indices, k, starts[ranks], given->root_name, &index));
      rank = ss_ranks_owner(starts, ranks, index);
      index -= starts[rank];
    } else {
      SS_TRY(ss_indices_get(&owners, k, ranks, "ranks", &rank));
      SS_TRY(ss_indices_get(&indices, k, starts[rank + 1] - starts[rank], "roots on its rank",
                            &index));
    }
    (*leaves)[k] = (ss_forest_edge){(int32_t)index, (int32_t)place, (int32_t)rank};
  }
done:
  ss_free(places.copy);
  ss_free(owners.copy);
  ss_free(indices.copy);
  return status;
}

static starsolve_status create(starsolve_context *context, starsolve_status status,
                               const description *given, starsolve_forest **forest) {
  int64_t *starts = NULL;
  ss_forest_edge *leaves = NULL;
  if (forest)
    *forest = NULL;
  if (!context)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the context of a new forest is NULL");
  if (!status)
    status = check_sizes(given);
  if (!status)
    status = ss_ranks_check_threads(context);
  SS_CHECK(ss_ranks_starts(context, status, given->roots, &starts));
  status = read_leaves(given, starts, context->ranks, &leaves);
  ss_free(starts);
  return ss_forest_from_edges(context, status, given->roots, given->places, leaves, given->leaves,
                              ss_index_base(given->flags), forest);
}

starsolve_status starsolve_forest_create(starsolve_context *context, int64_t roots, int64_t places,
                                         int64_t leaves, const void *leaf_place,
                                         const int32_t *root_rank, const void *root_index,
                                         uint32_t flags, starsolve_forest **forest) {
  const description given = {roots,     places, leaves, leaf_place,   root_index,
                             root_rank, false,  flags,  "root_index", "roots"};
  return create(context, STARSOLVE_SUCCESS, &given, forest);
}

starsolve_status starsolve_forest_create_global(starsolve_context *context, int64_t roots,
                                                int64_t places, int64_t leaves,
                                                const void *leaf_place, const void *root_index,
                                                uint32_t flags, starsolve_forest **forest) {
  const description given = {roots, places, leaves, leaf_place,   root_index,
                             NULL,  true,   flags,  "root_index", "roots"};
  return create(context, STARSOLVE_SUCCESS, &given, forest);
}

starsolve_status ss_forest_of_ghosts(starsolve_context *context, starsolve_status status,
                                     int64_t rows, int64_t ghosts, const void *index,
                                     uint32_t flags, starsolve_forest **forest) {
  const description given = {rows, ghosts, ghosts, NULL,          index,
                             NULL, true,   flags,  "ghost_index", "rows"};
  return create(context, status, &given, forest);
}

starsolve_status ss_scatter_open(starsolve_forest *forest, starsolve_status status,
                                 starsolve_scalar scalar, int64_t block, ss_place place,
                                 const ss_cut *roots, const ss_cut *leaves, ss_scatter **scatter) {
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a creation that succeeds gives a forest */
  return ss_scatter_open_graph(forest->graph, status, scalar, block, place, roots, leaves, scatter);
}

starsolve_status ss_scatter_open_ghosts(starsolve_context *context, starsolve_status status,
                                        const int64_t *index, starsolve_scalar scalar,
                                        ss_place place, const ss_cut *roots, const ss_cut *leaves,
                                        ss_scatter **scatter) {
  starsolve_forest *forest = NULL;
  SS_CHECK(ss_forest_of_ghosts(context, status, roots->start[roots->blocks],
                               leaves->start[leaves->blocks], index, STARSOLVE_INDEX64, &forest));
  status = ss_scatter_open(forest, STARSOLVE_SUCCESS, scalar, 1, place, roots, leaves, scatter);
  starsolve_forest_destroy(forest);
  return status;
}

starsolve_status starsolve_forest_destroy(starsolve_forest *forest) {
  if (!forest || ss_process_is_inherited())
    return STARSOLVE_SUCCESS;
  ss_forest_destroy_links(forest);
  ss_graph_release(forest->graph);
  ss_free(forest);
  return STARSOLVE_SUCCESS;
}
