/* Vertex separators: what they cost, and the steps that find and improve them. */
#ifndef SS_ORDER_DISSECTION_CUT_H
#define SS_ORDER_DISSECTION_CUT_H

#include "src/order/dissection/subgraph.h"

#include <math.h>

typedef struct ss_separator {
  uint8_t *side;
  int32_t *separator; /* lists the `count` vertices whose side is SS_SEPARATOR */
  int32_t count;
  int32_t weight[3]; /* of each side */
} ss_separator;

/* A vertex that is or was in the separator during a pass of refinement. */
typedef struct ss_candidate {
  int32_t vertex, gain, next, previous;
} ss_candidate;

/* What one thread needs to cut graphs of up to some size. Each array has an entry for each vertex,
 * and two more; only `cut` keeps its meaning between the calls below. */
typedef struct ss_cut_workspace {
  ss_separator cut;
  uint8_t *spare_side;
  int32_t *queue, *slot;
  ss_candidate *candidate;
  uint64_t random;
} ss_cut_workspace;

/* The most that a side may have of the weight. It bounds the depth of the tree; a looser limit lets
 * refinement slide towards cutting off corners. */
#define SS_LARGEST_SIDE 0.68

/* The separator's weight, raised for uneven sides. */
static inline double ss_cut_cost(const int32_t weight[3]) {
  const double skew_penalty = 1.5;
  const double total = (double)weight[SS_LEFT] + weight[SS_RIGHT] + weight[SS_SEPARATOR];
  if (SS_MAX(weight[SS_LEFT], weight[SS_RIGHT]) > SS_LARGEST_SIDE * total)
    return INFINITY;
  const double skew = (weight[SS_LEFT] - weight[SS_RIGHT]) / total;
  /* The half makes balance count between empty separators too. */
  return (weight[SS_SEPARATOR] + 0.5) * (1 + skew_penalty * skew * skew);
}

/* Searches breadth first from `seed`, one component after another. If the best level costs less
 * than `*cost`, it becomes the cut and lowers `*cost`; the median level's cost is always finite.
 * Unless `farthest` is NULL, the search goes on until cutter->queue lists all vertices, and gives
 * the last of the largest component. */
void ss_cut_by_levels(const ss_subgraph *graph, int32_t seed, ss_cut_workspace *workspace,
                      double *cost, int32_t *farthest);

/* Lowers the cost of the cut by moving vertices. A pass ends after `patience` moves without gain.
 */
void ss_cut_refine(const ss_subgraph *graph, ss_cut_workspace *workspace, int32_t patience,
                   int32_t passes);

/* Takes the smallest cut within `depth` layers of the present one, if that costs less. */
starsolve_status ss_cut_minimize(const ss_subgraph *graph, ss_cut_workspace *workspace,
                                 int32_t depth);

#endif
