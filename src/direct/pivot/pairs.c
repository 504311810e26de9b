/* Supernodes that keep each 2 x 2 pivot within one diagonal tile, since pivots are chosen inside
 * tiles. Two matched unknowns with small diagonal entries form such a pair. */
#include "src/base/memory.h"
#include "src/direct/pivot/pivoting.h"
#include "src/task/runtime/machine.h"

/* Marks the columns that must, or must not, share a supernode with the one before. An ordered
 * trailing block keeps its order, so a front ends early where a tile would split a pair. Returns
 * whether there are pairs before that block. */
static bool find_bonds(const ss_pivoting *pivoting, const ss_elimination *tree,
                       ss_column_constraint *bonds) {
  const int32_t n = tree->n, first = n - pivoting->trailing;
  bool has_pairs = false;
  for (int32_t j = 0, start = first; j < n; j++) {
    const bool leads = j + 1 < n && j + 1 != first && tree->parent[j] == j + 1 &&
                       ss_pivoting_pair(pivoting, tree->vertex[j]) == tree->vertex[j + 1];
    if (j < first) {
      bonds[j + 1] = leads ? SS_COLUMN_JOINS : SS_COLUMN_FREE;
      has_pairs = has_pairs || leads;
      continue;
    }
    if (leads && !pivoting->is_unordered && (j + 1 - start) % SS_STEP == 0)
      start = j;
    bonds[j] = j == start ? SS_COLUMN_STARTS : SS_COLUMN_JOINS;
  }
  return has_pairs;
}

/* Sorts the columns by supernode, with the pairs first, so that each starts at an even position. */
static void sort_columns(const ss_column_constraint *bonds, int32_t end, ss_elimination *tree,
                         ss_supernodes *supernodes, int32_t *next) {
  for (int32_t s = 0, first = 0; s < supernodes->count; first += supernodes->nodes[s++].pivots)
    next[s] = first;
  for (int32_t pass = 0; pass < 2; pass++)
    for (int32_t j = 0; j < tree->n; j++) {
      const bool is_paired =
          j < end && (bonds[j] == SS_COLUMN_JOINS || bonds[j + 1] == SS_COLUMN_JOINS);
      if (is_paired == (pass == 0))
        tree->order[next[supernodes->of_column[j]]++] = tree->vertex[j];
    }
  for (int32_t s = 0, j = 0; s < supernodes->count; s++)
    for (; j < next[s]; j++) {
      tree->vertex[j] = tree->order[j];
      supernodes->of_column[j] = s;
    }
}

/* What ss_plan_map() needs of the new order. A row reaches no further left than its subtree. */
static starsolve_status update_tree(const ss_graph *graph, const ss_supernodes *supernodes,
                                    ss_elimination *tree, int32_t *leftmost_of) {
  int32_t *position = tree->parent, *leftmost = tree->count;
  for (int32_t s = 0; s <= supernodes->count; s++)
    leftmost_of[s] = tree->n;
  for (int32_t j = 0; j < tree->n; j++) {
    const int32_t s = supernodes->of_column[j], parent = supernodes->nodes[s].parent;
    position[tree->vertex[j]] = j;
    leftmost[j] = leftmost_of[s] = SS_MIN(leftmost_of[s], j);
    leftmost_of[parent] = SS_MIN(leftmost_of[parent], leftmost[j]);
  }
  for (int32_t v = 0; v < tree->n; v++) {
    int32_t edges_below = 0;
    for (int32_t edge = graph->start[v]; edge < graph->start[v + 1]; edge++)
      edges_below += position[graph->adjacent[edge]] > position[v];
    tree->edges_below[position[v]] = edges_below;
  }
  ss_free(tree->schedule.ranges);
  return ss_row_schedule_build(tree->n, leftmost, SS_MAX(1, ss_runtime_machine()->cpu_workers),
                               &tree->schedule);
}

starsolve_status ss_pivoting_group(const ss_pivoting *pivoting, const ss_graph *graph,
                                   ss_elimination *tree, ss_supernodes *supernodes) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_column_constraint *bonds = NULL;
  int32_t *work = NULL;
  SS_TRY(SS_NEW_ZEROED(bonds, tree->n + 1));
  const bool has_pairs = find_bonds(pivoting, tree, bonds);
  SS_TRY(ss_supernodes_build(tree, bonds, supernodes));
  supernodes->ends_large = pivoting->is_unordered;
  if (!has_pairs)
    goto done;
  SS_TRY(SS_NEW(work, supernodes->count + 1));
  sort_columns(bonds, tree->n - pivoting->trailing, tree, supernodes, work);
  SS_TRY(update_tree(graph, supernodes, tree, work));
done:
  ss_free(bonds);
  ss_free(work);
  return status;
}
