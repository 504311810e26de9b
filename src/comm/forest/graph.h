/* The edges of a forest that touch this rank, as both of their ends see them. */
#ifndef SS_COMM_FOREST_GRAPH_H
#define SS_COMM_FOREST_GRAPH_H

#include "src/comm/forest/edges.h"
#include "src/comm/ranks.h"

/* The edges shared with rank r are start[r] to start[r+1] - 1, in the order of their leaves'
 * places, so that rank lists them alike. */
typedef struct ss_forest_side {
  int64_t size; /* roots, or places */
  int64_t *start;
  int32_t *index; /* the root, or the place, on this rank */
} ss_forest_side;

enum { SS_ROOTS, SS_LEAVES };

typedef struct ss_forest_graph {
  atomic_int references;
  starsolve_context *context;
  ss_forest_side sides[2];
  int32_t *root_index;   /* of each edge of the leaves' side; NULL in a graph of slots */
  pthread_mutex_t mutex; /* for the plans */
  struct ss_forest_plan *plans;
} ss_forest_graph;

static inline int64_t ss_graph_edges(const ss_forest_graph *graph, int32_t side) {
  return graph->sides[side].start[graph->context->ranks];
}

/* From leaves that are in range and in the order of their places, which it reorders. Collective; it
 * agrees on `status` first. */
starsolve_status ss_graph_create(starsolve_context *context, starsolve_status status, int64_t roots,
                                 int64_t places, ss_forest_edge *leaves, int64_t count,
                                 ss_forest_graph **graph);

/* The same leaves, each tied to a slot of its own: those of root 0 by rank and place, then those of
 * root 1, and so on. PetscSF calls this the multi-SF. Not collective. */
starsolve_status ss_graph_create_slots(const ss_forest_graph *graph, ss_forest_graph **slots);

void ss_graph_release(ss_forest_graph *graph);

/* The number of leaves of each root, and a 0 after them. The caller frees it. */
starsolve_status ss_graph_count_degrees(const ss_forest_graph *graph, int32_t **degrees);

/* An edge for each leaf, by rank. The caller frees them. */
starsolve_status ss_graph_list_leaves(const ss_forest_graph *graph, ss_forest_edge **leaves);

#endif
