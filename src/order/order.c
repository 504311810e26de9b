#include "src/order/order.h"

#include "src/order/dissection.h"
#include "src/runtime/memory.h"
#include "src/runtime/runtime.h"

#include <math.h>

starsolve_status ss_order(starsolve_context *context, const ss_graph *graph, int32_t method,
                          int32_t *order) {
  if (method == SS_ORDERING_NATURAL || graph->start[graph->vertices] == 0) {
    for (int32_t v = 0; v < graph->vertices; v++)
      order[v] = v;
    return STARSOLVE_SUCCESS;
  }
  if (method == SS_ORDERING_DISSECTION)
    return ss_order_dissection(context, graph, order);
  return method == SS_ORDERING_AMD ? ss_order_amd(graph, order) : ss_order_metis(graph, order);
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

bool ss_order_suits_minimum_degree(const ss_graph *graph) {
  /* A forest has fewer than two edge ends for each vertex, and a plane mesh at least three. */
  return graph->start[graph->vertices] < 2.75 * graph->vertices;
}
