/* Supernodes that keep each 2 x 2 pivot within one diagonal tile, since pivots are chosen inside
 * tiles. Two matched unknowns with small diagonal entries form such a pair. */
#include "src/base/memory.h"
#include "src/direct/pivot/pivoting.h"
#include "src/task/runtime/machine.h"

static bool leads_pair(const ss_pivoting *pivoting, const ss_elimination *tree, int32_t j) {
  return j + 1 < tree->n - pivoting->kept && tree->parent[j] == j + 1 &&
         ss_pivoting_pair(pivoting, tree->vertex[j]) == tree->vertex[j + 1];
}

/* Marks the columns that must, or must not, share a supernode with the one before. Returns whether
 * there are pairs. */
static bool find_bonds(const ss_pivoting *pivoting, const ss_elimination *tree,
                       ss_column_constraint *bonds) {
  const int32_t first = tree->n - pivoting->kept;
  bool has_pairs = false;
  for (int32_t j = 0; j < first; j++) {
    bonds[j + 1] = leads_pair(pivoting, tree, j) ? SS_COLUMN_JOINS : SS_COLUMN_FREE;
    has_pairs = has_pairs || bonds[j + 1] == SS_COLUMN_JOINS;
  }
  for (int32_t j = first; j < tree->n; j++)
    bonds[j] = j == first ? SS_COLUMN_STARTS : SS_COLUMN_JOINS;
  return has_pairs;
}

/* A settled order may not change. So a supernode in which a tile splits a pair is cut into chains
 * of columns, each of which ends before such a pair. Returns whether there was any. */
static bool cut_at_split_pairs(const ss_pivoting *pivoting, const ss_elimination *tree,
                               const ss_supernodes *supernodes, ss_column_constraint *bonds,
                               int32_t *columns) {
  enum { SPLITS = -1 };
  const int32_t *of_column = supernodes->of_column;
  bool has_any = false;
  for (int32_t j = 0; j < tree->n; j++) {
    int32_t *seen = &columns[of_column[j]];
    if (*seen != SPLITS && ++*seen % SS_STEP == 0 && leads_pair(pivoting, tree, j))
      *seen = SPLITS;
  }
  for (int32_t j = 0, start = 0; j < tree->n; j++) {
    if (columns[of_column[j]] != SPLITS)
      continue;
    const bool continues = j > 0 && of_column[j - 1] == of_column[j] && tree->parent[j - 1] == j;
    if (!continues || ((j + 1 - start) % SS_STEP == 0 && leads_pair(pivoting, tree, j)))
      start = j;
    bonds[j] = j == start ? SS_COLUMN_STARTS : SS_COLUMN_JOINS;
    has_any = true;
  }
  return has_any;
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

/* A row reaches no further left than its subtree. An edge counts at its later end. */
starsolve_status ss_tree_update(const ss_graph *graph, const ss_supernodes *supernodes,
                                ss_elimination *tree) {
  int32_t *position = tree->parent, *leftmost = tree->count, *leftmost_of = NULL;
  SS_CHECK(SS_NEW(leftmost_of, supernodes->count + 1));
  for (int32_t s = 0; s <= supernodes->count; s++)
    leftmost_of[s] = tree->n;
  for (int32_t j = 0; j < tree->n; j++) {
    const int32_t s = supernodes->of_column[j], parent = supernodes->nodes[s].parent;
    position[tree->vertex[j]] = j;
    tree->edges_below[j] = 0;
    leftmost[j] = leftmost_of[s] = SS_MIN(leftmost_of[s], j);
    leftmost_of[parent] = SS_MIN(leftmost_of[parent], leftmost[j]);
  }
  ss_free(leftmost_of);
  for (int32_t v = 0; v < tree->n; v++)
    for (int32_t edge = graph->start[v]; edge < graph->start[v + 1]; edge++) {
      const int32_t j = position[graph->adjacent[edge]];
      tree->edges_below[j] += j < position[v];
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
  do {
    ss_supernodes_free(supernodes);
    ss_free(work);
    work = NULL;
    SS_TRY(ss_supernodes_build(tree, bonds, supernodes));
    SS_TRY(SS_NEW_ZEROED(work, supernodes->count));
  } while (pivoting->is_settled && cut_at_split_pairs(pivoting, tree, supernodes, bonds, work));
  supernodes->ends_large = pivoting->kept > 0;
  if (!has_pairs || pivoting->is_settled)
    goto done;
  sort_columns(bonds, tree->n - pivoting->kept, tree, supernodes, work);
  SS_TRY(ss_tree_update(graph, supernodes, tree));
done:
  ss_free(bonds);
  ss_free(work);
  return status;
}
