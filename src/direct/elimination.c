/* The tree comes from Liu's algorithm and the counts from that of Gilbert, Ng and Peyton. Both take
 * almost linear time in the edges. */
#include "src/direct/elimination.h"

#include "src/runtime/memory.h"

/* Parents by position in `order`. `ancestor` is a compressed path towards each present root. */
static void find_parents(const ss_graph *graph, const int32_t *order, const int32_t *position,
                         int32_t *parent, int32_t *ancestor) {
  for (int32_t k = 0; k < graph->vertices; k++) {
    const int32_t v = order[k];
    parent[k] = ancestor[k] = -1;
    for (int32_t edge = graph->start[v]; edge < graph->start[v + 1]; edge++)
      for (int32_t i = position[graph->adjacent[edge]]; i < k;) {
        const int32_t next = ancestor[i];
        ancestor[i] = k;
        if (next < 0)
          parent[i] = k;
        i = next < 0 ? k : next;
      }
  }
}

/* A subtree's columns are the `size` that end at its root; later children take the later ones. */
static void number_in_postorder(int32_t n, const int32_t *parent, int32_t *size, int32_t *column,
                                int32_t *next_free) {
  for (int32_t k = 0; k < n; k++)
    size[k] = 1;
  for (int32_t k = 0; k < n; k++)
    if (parent[k] >= 0)
      size[parent[k]] += size[k];
  for (int32_t k = n - 1, next_root = n - 1; k >= 0; k--) {
    int32_t *slot = parent[k] < 0 ? &next_root : &next_free[parent[k]];
    column[k] = *slot;
    *slot -= size[k];
    next_free[k] = column[k] - 1;
  }
}

static inline int32_t find_set(int32_t *set, int32_t j) {
  while (set[j] != j)
    j = set[j] = set[set[j]];
  return j;
}

/* Row i of L is a subtree, so it adds 1 to the counts on the paths from its leaves to i: +1 at each
 * leaf, -1 where the paths of successive leaves meet, -1 above i. Counts are the subtree sums. */
static void count_columns(const ss_graph *graph, const int32_t *column_of, const int32_t *first,
                          int32_t *last_leaf, int32_t *set, ss_elimination *result) {
  const int32_t n = result->n, *parent = result->parent;
  int32_t *count = result->count;
  for (int32_t j = 0; j < n; j++) {
    count[j] = first[j] == j;
    last_leaf[j] = -1;
    set[j] = j;
  }
  for (int32_t j = 0; j < n; j++) {
    const int32_t v = result->vertex[j];
    int32_t below = 0;
    for (int32_t edge = graph->start[v]; edge < graph->start[v + 1]; edge++) {
      const int32_t i = column_of[graph->adjacent[edge]];
      below += i > j;
      if (i < j || last_leaf[i] >= first[j])
        continue;
      count[j]++;
      if (last_leaf[i] >= 0)
        count[find_set(set, last_leaf[i])]--;
      last_leaf[i] = j;
    }
    result->below[j] = below;
    if (parent[j] >= 0) {
      count[parent[j]] += count[j] - 1;
      set[j] = parent[j];
    }
  }
}

static void summarise(int32_t *depth, ss_elimination *result) {
  for (int32_t j = result->n - 1; j >= 0; j--) {
    const double count = result->count[j];
    result->nnz += count;
    result->flops += count * count;
    depth[j] = result->parent[j] < 0 ? 1 : depth[result->parent[j]] + 1;
    result->height = SS_MAX(result->height, depth[j]);
  }
}

starsolve_status ss_elimination_build(ss_jobs *jobs, const ss_graph *graph, const int32_t *order,
                                      ss_elimination *elimination) {
  const int64_t n = graph->vertices;
  int32_t *work = NULL;
  (void)jobs;
  *elimination = (ss_elimination){.n = graph->vertices};
  SS_CHECK(SS_NEW(elimination->vertex, n));
  SS_CHECK(SS_NEW(elimination->parent, n));
  SS_CHECK(SS_NEW(elimination->count, n));
  SS_CHECK(SS_NEW(elimination->below, n));
  SS_CHECK(SS_NEW(work, 5 * n));
  int32_t *position = work, *parent = work + n, *size = work + 2 * n, *column = work + 3 * n;
  int32_t *first = work + 4 * n;

  for (int32_t k = 0; k < n; k++)
    position[order[k]] = k;
  find_parents(graph, order, position, parent, size);
  number_in_postorder(graph->vertices, parent, size, column, first);
  for (int32_t k = 0; k < n; k++) {
    const int32_t j = column[k];
    elimination->vertex[j] = order[k];
    elimination->parent[j] = parent[k] < 0 ? -1 : column[parent[k]];
    first[j] = j - size[k] + 1;
    position[order[k]] = j;
  }
  count_columns(graph, position, first, parent, size, elimination);
  summarise(size, elimination);
  ss_free(work);
  return STARSOLVE_SUCCESS;
}

void ss_elimination_free(ss_elimination *elimination) {
  ss_free(elimination->vertex);
  ss_free(elimination->parent);
  ss_free(elimination->count);
  ss_free(elimination->below);
  *elimination = (ss_elimination){0};
}
