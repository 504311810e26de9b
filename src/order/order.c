/* Runs a fill-reducing ordering by name, on one rank or shared among several, and estimates its
 * time. */
#include "src/order/order.h"

#include "src/base/memory.h"
#include "src/comm/ranks.h"
#include "src/order/dissection/dissection.h"
#include "src/task/runtime/machine.h"

#include <math.h>
#include <string.h>

starsolve_status ss_order(starsolve_context *context, const ss_graph *graph, int32_t method,
                          int32_t *order) {
  if (method == SS_ORDERING_NATURAL || graph->start[graph->vertices] == 0) {
    for (int32_t v = 0; v < graph->vertices; v++)
      order[v] = v;
    return STARSOLVE_SUCCESS;
  }
  if (method == SS_ORDERING_DISSECTION)
    return ss_order_dissection(context, graph, 0, 1, order);
  return method == SS_ORDERING_AMD ? ss_order_amd(graph, order) : ss_order_metis(graph, order);
}

/* Ranks whose processors round differently may cut differently. Their parts then do not fit. */
static bool take_permutation(int64_t *merged, int32_t n, int32_t *order) {
  for (int32_t k = 0; k < n; k++)
    order[k] = (int32_t)merged[k];
  for (int32_t k = 0; k < n; k++) {
    if (merged[order[k]] < 0)
      return false;
    merged[order[k]] = -1;
  }
  return true;
}

static starsolve_status dissect_together(starsolve_context *group, const ss_graph *graph,
                                         int32_t *order, bool *found) {
  const int32_t n = graph->vertices;
  int64_t *merged = NULL;
  memset(order, 0, (size_t)n * sizeof *order);
  starsolve_status status =
      ss_order_dissection(group->self, graph, group->rank, group->ranks, order);
  SS_TRY(ss_ranks_agree(group, status ? status : SS_NEW(merged, n)));
  for (int32_t k = 0; k < n; k++)
    merged[k] = order[k];
  ss_ranks_all_reduce_integers(group, SS_REDUCE_MAX, merged, n);
  *found = take_permutation(merged, n, order);
done:
  ss_free(merged);
  return status;
}

starsolve_status ss_order_together(starsolve_context *group, starsolve_status status,
                                   const ss_graph *graph, int32_t method, int32_t *order) {
  bool found = false;
  SS_CHECK(ss_ranks_agree(group, status));
  if (group->ranks > 1 && method == SS_ORDERING_DISSECTION && graph->start[graph->vertices] > 0)
    SS_CHECK(dissect_together(group, graph, order, &found));
  if (found)
    return STARSOLVE_SUCCESS;
  if (group->rank == 0)
    status = ss_order(group->self, graph, method, order);
  SS_CHECK(ss_ranks_agree(group, status));
  ss_ranks_broadcast(group, 0, order, graph->vertices * (int64_t)sizeof *order);
  return STARSOLVE_SUCCESS;
}

const char *ss_order_name(int32_t method) {
  static const char *const names[] = {[SS_ORDERING_DISSECTION] = "dissection",
                                      [SS_ORDERING_METIS] = "metis",
                                      [SS_ORDERING_AMD] = "amd",
                                      [SS_ORDERING_NATURAL] = "natural"};
  return names[method];
}

double ss_order_seconds(const ss_graph *graph, int32_t method) {
  const double vertices = graph->vertices, edges = graph->start[graph->vertices];
  if (method == SS_ORDERING_AMD)
    return 3e-7 * vertices + 1.5e-8 * edges;
  const double workers = SS_MAX(1, SS_MIN(ss_runtime_machine()->cpu_workers, 1 + vertices / 4000));
  return (2e-6 * vertices + 4e-8 * edges) / pow(workers, 0.8);
}

bool ss_order_prefers_minimum_degree(const ss_graph *graph) {
  /* An acyclic graph has fewer than two edge ends for each vertex, and a plane mesh at least
   * three. */
  return graph->start[graph->vertices] < 2.75 * graph->vertices;
}
