/* A graph cut into blocks: which edges each task takes, and which messages go, in both directions.
 * It counts roots and places, so it serves every type and block size. */
#ifndef SS_COMM_FOREST_PLAN_H
#define SS_COMM_FOREST_PLAN_H

#include "codelets/scatter/move.h"
#include "src/comm/forest/graph.h"

/* The edges from one block, or buffer, to another. They count from the start of each. */
typedef struct ss_forest_route {
  int32_t source, target;
  ss_edges edges;
  int32_t *list;
  ss_slab slab; /* over the list */
} ss_forest_route;

/* Those that have edges, by target and then by source. */
typedef struct ss_routes {
  int32_t count;
  ss_forest_route *routes;
} ss_routes;

/* What one side shares with another rank. */
typedef struct ss_peer {
  int32_t rank;
  int64_t count;
  int64_t received_at, packed_at; /* in the side's buffer */
  int32_t block;                  /* that holds all of it in one run, in order, or else -1 */
  int64_t first;                  /* of that run, in the block */
} ss_peer;

/* A side is the source of one direction, and the target of the other. */
typedef struct ss_side_plan {
  ss_cut cut;
  int32_t peer_count;
  ss_peer *peers;
  int64_t shared;                  /* edges with other ranks */
  ss_routes pack, unpack;          /* between its blocks and its buffer */
  ss_routes local;                 /* to it, from the other side */
  bool receives_in_place;          /* every peer has a run, and no other edge ends in one */
  int64_t written[SS_MOST_BLOCKS]; /* rows that have an edge */
} ss_side_plan;

typedef struct ss_forest_plan {
  struct ss_forest_plan *next;
  ss_forest_graph *graph;
  int32_t references;
  bool sends_in_place; /* runs are not packed */
  ss_side_plan sides[2];
} ss_forest_plan;

/* Finds the graph's plan for these cuts, or makes it. Not collective. */
starsolve_status ss_plan_take(ss_forest_graph *graph, const ss_cut cuts[2], bool sends_in_place,
                              ss_forest_plan **plan);
/* The last one waits for the plan's tasks. NULL does nothing. */
void ss_plan_release(ss_forest_plan *plan);

/* Routes for edges between two cuts, which it reorders. After a failure they must be freed too. */
starsolve_status ss_routes_create(ss_pool *pool, ss_forest_edge *edges, int64_t count,
                                  const ss_cut *from, const ss_cut *to, ss_routes *routes);
void ss_routes_free(ss_routes *routes);

#endif
