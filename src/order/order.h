/* Fill-reducing orderings. Each fills order[k] with the vertex to eliminate k-th. */
#ifndef SS_ORDER_ORDER_H
#define SS_ORDER_ORDER_H

#include "src/base/options.h"
#include "src/matrix/graph.h"

/* `method` is a value of the option `ordering`, other than auto. */
starsolve_status ss_order(starsolve_context *context, const ss_graph *graph, int32_t method,
                          int32_t *order);
/* The same order on all ranks of `group`, which have the same graph. Collective; it agrees on
 * `status` first. */
starsolve_status ss_order_together(starsolve_context *group, starsolve_status status,
                                   const ss_graph *graph, int32_t method, int32_t *order);
const char *ss_order_name(int32_t method);

/* A rough time for AMD or for our dissection, on the workers present. */
double ss_order_seconds(const ss_graph *graph, int32_t method);

/* Whether the graph is so nearly acyclic that minimum degree leaves little fill. */
bool ss_order_prefers_minimum_degree(const ss_graph *graph);

starsolve_status ss_order_amd(const ss_graph *graph, int32_t *order);
starsolve_status ss_order_metis(const ss_graph *graph, int32_t *order);

/* Cuts a graph into 2 or more parts of about equal size by recursive bisection. */
starsolve_status ss_partition_metis(const ss_graph *graph, int32_t parts, int32_t *part_of);

#endif
