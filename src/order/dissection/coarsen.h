/* Hierarchies of ever smaller graphs. */
#ifndef SS_ORDER_DISSECTION_COARSEN_H
#define SS_ORDER_DISSECTION_COARSEN_H

#include "src/order/dissection/subgraph.h"

/* A coarse graph, whose vertex cluster[v] contains vertex v of the graph before it. */
typedef struct ss_coarse_graph {
  ss_subgraph graph;
  int32_t *cluster;
} ss_coarse_graph;

/* Merges neighbours into clusters of about `size` vertices. Large graphs are done in parallel if
 * `jobs` is not NULL. Clusters start in the vertices' order, or in a random one unless `random` is
 * NULL. `coarse` is left zeroed, as on failure, if it would not be much smaller. */
starsolve_status ss_coarsen(ss_jobs *jobs, const ss_subgraph *fine, int32_t size, uint64_t *random,
                            ss_coarse_graph *coarse);

void ss_coarse_graph_free(ss_coarse_graph *coarse);

#endif
