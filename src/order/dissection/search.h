/* The search for one piece's separator. */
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

/* Makes room for graphs of up to `capacity` vertices. Free it even on failure. */
starsolve_status ss_cutter_allocate(ss_cutter *cutter, int32_t capacity);
void ss_cutter_free(ss_cutter *cutter);

/* Leaves the side of each vertex under the best cut in cutter->cut.side. */
starsolve_status ss_search_separator(ss_jobs *jobs, const ss_subgraph *graph, ss_search_plan plan,
                                     ss_cutter *cutter, ss_search_outcome *outcome);

#endif
