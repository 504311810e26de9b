/* The domains of nested dissection, which are the nodes of its tree: how the first is made, and
 * how one is split or ordered. */
#ifndef SS_ORDER_DISSECTION_DOMAIN_H
#define SS_ORDER_DISSECTION_DOMAIN_H

#include "src/matrix/graph.h"
#include "src/order/dissection/subgraph.h"

/* One copy of the reduced graph. */
typedef struct ss_dissection_store {
  ss_vertex *vertex;
  int32_t *label; /* the first row that each vertex stands for */
  int32_t *adjacent;
} ss_dissection_store;

/* A domain owns the same range of vertices and of edges in both stores. It lives in one and writes
 * its children to the other, so the tree allocates no graphs and its jobs share nothing. */
typedef struct ss_dissection {
  ss_dissection_store store[2];
  int32_t *next_twin; /* links the rows that one vertex stands for */
  int32_t *order;
  int32_t vertices; /* of the reduced graph */
} ss_dissection;

typedef struct ss_dissection_node {
  const ss_dissection *whole;
  ss_subgraph graph;
  int32_t store, first_vertex, first_edge;
  int32_t first_row; /* its rows go to order[first_row] and on */
} ss_dissection_node;

/* The largest domain that greedy elimination can order. */
enum { SS_LEAF_CAPACITY = 256 };

/* Orders the isolated rows first and the dense ones last, merges rows with the same pattern, and
 * makes `root` of the rest. The caller sets whole->order, and frees `whole` even on failure. */
starsolve_status ss_dissection_create_root(ss_jobs *jobs, const ss_graph *graph,
                                           ss_dissection *whole, ss_dissection_node *root);

/* Orders the separator last, and makes a child of each side. The children number their vertices as
 * `visit` lists them (NULL: as the parent does). `target` is scratch, an entry for each vertex. */
starsolve_status ss_dissection_split(ss_jobs *jobs, const ss_dissection_node *domain,
                                     const uint8_t *side, const int32_t *visit, int32_t *target,
                                     ss_dissection_node child[2]);

/* Orders a domain of at most SS_LEAF_CAPACITY vertices. */
void ss_dissection_order_leaf(const ss_dissection_node *domain);

/* Orders the rows of vertex v from order[position] on, and returns the next position. */
static inline int32_t ss_dissection_emit(const ss_dissection_node *domain, int32_t v,
                                         int32_t position) {
  const ss_dissection *whole = domain->whole;
  int32_t row = whole->store[domain->store].label[domain->first_vertex + v];
  whole->order[position++] = row;
  for (int32_t k = 1; k < domain->graph.vertex[v].weight; k++) {
    row = whole->next_twin[row];
    whole->order[position++] = row;
  }
  return position;
}

#endif
