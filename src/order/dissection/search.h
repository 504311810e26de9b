/* The search for one domain's separator. */
#ifndef SS_ORDER_DISSECTION_SEARCH_H
#define SS_ORDER_DISSECTION_SEARCH_H

#include "src/order/dissection/cut.h"

/* How many independent trials of each kind to make: at least one in all, at most 4 of each. */
typedef struct ss_search_plan {
  int32_t level_trials, multilevel_trials;
  bool thorough; /* refine for longer, and finish with a minimum cut */
} ss_search_plan;

/* The lowest cost that each kind of trial reached, infinite if there was none. */
typedef struct ss_search_outcome {
  double level_cost, multilevel_cost;
} ss_search_outcome;

/* Allocates for graphs of up to `capacity` vertices. Free it even on failure. */
starsolve_status ss_cut_workspace_allocate(ss_cut_workspace *workspace, int32_t capacity);
void ss_cut_workspace_free(ss_cut_workspace *workspace);

/* Leaves the side of each vertex under the best cut in cutter->cut.side. */
starsolve_status ss_search_separator(ss_jobs *jobs, const ss_subgraph *graph, ss_search_plan plan,
                                     ss_cut_workspace *workspace, ss_search_outcome *outcome);

#endif
