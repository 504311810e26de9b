#include "tests/fill.h"

#include <metis.h>
#include <stdlib.h>

enum { NONE = -1 };

/* What is known about the column at each position of the ordering. */
typedef struct column {
  int32_t parent, size; /* in the elimination tree, and of its subtree */
  int32_t set;          /* for union-find */
  int32_t free_rank;    /* the postorder ranks below this are left for its children */
  int32_t last_seen;    /* the latest column in postorder with an entry in this row */
  int32_t count;
} column;

static int32_t find(column *columns, int32_t j) {
  while (columns[j].set != j)
    j = columns[j].set = columns[columns[j].set].set;
  return j;
}

static bool invert(int32_t n, const int32_t *order, int32_t *position) {
  for (int32_t v = 0; v < n; v++)
    position[v] = NONE;
  for (int32_t k = 0; k < n; k++) {
    if (order[k] < 0 || order[k] >= n || position[order[k]] != NONE)
      return false;
    position[order[k]] = k;
  }
  return true;
}

static void build_tree(const ss_graph *graph, const int32_t *order, const int32_t *position,
                       column *columns, int32_t *postorder) {
  for (int32_t j = 0; j < graph->vertices; j++) {
    columns[j] = (column){.parent = NONE, .size = 1, .set = j, .last_seen = NONE};
    for (int32_t e = graph->start[order[j]]; e < graph->start[order[j] + 1]; e++) {
      const int32_t i = position[graph->adjacent[e]], root = i < j ? find(columns, i) : j;
      if (root != j) {
        columns[root].parent = columns[root].set = j;
        columns[j].size += columns[root].size;
      }
    }
  }
  int32_t for_roots = graph->vertices;
  for (int32_t j = graph->vertices - 1; j >= 0; j--) {
    int32_t *rank = columns[j].parent == NONE ? &for_roots : &columns[columns[j].parent].free_rank;
    columns[j].free_rank = *rank - 1;
    postorder[*rank - 1] = j;
    *rank -= columns[j].size;
    columns[j].set = j;
  }
}

/* Row i of the factor is a subtree. Adding 1 at each of its entries in the matrix, and -1 where
 * successive ones meet and above i, makes the sum over any column's subtree 1 or 0. */
static fill count_columns(const ss_graph *graph, const int32_t *order, const int32_t *position,
                          column *columns, const int32_t *postorder) {
  fill total = {0};
  for (int32_t rank = 0; rank < graph->vertices; rank++) {
    const int32_t j = postorder[rank];
    columns[j].count += columns[j].last_seen == NONE;
    for (int32_t e = graph->start[order[j]]; e < graph->start[order[j] + 1]; e++) {
      const int32_t i = position[graph->adjacent[e]];
      if (i < j)
        continue;
      columns[j].count++;
      if (columns[i].last_seen != NONE)
        columns[find(columns, columns[i].last_seen)].count--;
      columns[i].last_seen = j;
    }
    total.entries += columns[j].count;
    total.flops += (double)columns[j].count * columns[j].count;
    if (columns[j].parent != NONE) {
      columns[j].set = columns[j].parent;
      columns[columns[j].parent].count += columns[j].count - 1;
    }
  }
  return total;
}

bool fill_measure(const ss_graph *graph, const int32_t *order, fill *result) {
  const size_t n = (size_t)graph->vertices;
  column *columns = calloc(n + 1, sizeof *columns);
  int32_t *position = calloc(2 * n + 1, sizeof *position);
  const bool valid = columns && position && invert(graph->vertices, order, position);
  if (valid) {
    build_tree(graph, order, position, columns, position + n);
    *result = count_columns(graph, order, position, columns, position + n);
  }
  free(columns);
  free(position);
  return valid;
}

bool fill_order_by_metis(const ss_graph *graph, int32_t *order) {
  const size_t n = (size_t)graph->vertices, edges = (size_t)graph->start[n];
  /* Copies, as METIS's integers may be wider than ours. */
  idx_t *start = calloc(3 * n + 1 + edges, sizeof *start);
  if (!start)
    return false;
  idx_t *adjacent = start + n + 1, *permutation = adjacent + edges, count = graph->vertices;
  for (size_t v = 0; v <= n; v++)
    start[v] = graph->start[v];
  for (size_t e = 0; e < edges; e++)
    adjacent[e] = graph->adjacent[e];
  const int status =
      METIS_NodeND(&count, start, adjacent, NULL, NULL, permutation, permutation + n);
  for (size_t k = 0; k < n; k++)
    order[k] = (int32_t)permutation[k];
  free(start);
  return status == METIS_OK;
}
