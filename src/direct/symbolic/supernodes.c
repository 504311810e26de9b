#include "src/direct/symbolic/supernodes.h"

#include "src/base/memory.h"

/* A run of columns with nested structure, and what has been merged into it. */
typedef struct {
  int32_t parent, pivots, rest; /* `rest` is the order of its contribution block */
  int32_t first_child, next_sibling;
  int32_t number; /* -1 once merged into its parent; in the end, that of its supernode */
  bool is_cut;    /* it takes in no child */
  int64_t zeros;
} run;

static int32_t find_runs(const ss_elimination *tree, const ss_bond *bonds, int32_t *of_column) {
  int32_t count = 0;
  for (int32_t j = 0; j < tree->n; j++) {
    if (bonds && bonds[j] != SS_BOND_FREE)
      count += bonds[j] == SS_BOND_CUT;
    else
      count += j == 0 || tree->parent[j - 1] != j || tree->count[j - 1] != tree->count[j] + 1;
    of_column[j] = count - 1;
  }
  return count;
}

static void link_runs(const ss_elimination *tree, const ss_bond *bonds, const int32_t *of_column,
                      int32_t count, run *runs) {
  for (int32_t r = 0; r <= count; r++)
    runs[r] = (run){.first_child = -1};
  for (int32_t j = 0; j < tree->n; j++) {
    run *own = &runs[of_column[j]];
    own->pivots++;
    own->is_cut = own->is_cut || (bonds && bonds[j] == SS_BOND_CUT);
    if (j + 1 < tree->n && of_column[j + 1] == of_column[j])
      continue;
    own->rest = tree->count[j] - 1;
    own->parent = tree->parent[j] < 0 ? count : of_column[tree->parent[j]];
    own->next_sibling = runs[own->parent].first_child;
    runs[own->parent].first_child = of_column[j];
  }
}

/* Merging pads the child's columns with zeros, and saves its front and its block. */
static void merge_if_cheaper(run *child, run *parent) {
  const double block_entry_flops = 40, stored_entry_flops = 60; /* their memory traffic */
  const double most_zeros = 0.08, free_zeros = 256;
  const int64_t pivots = (int64_t)child->pivots + parent->pivots, rows = pivots + parent->rest;
  const int64_t added = (int64_t)child->pivots * (rows - child->pivots - child->rest);
  const int64_t zeros = child->zeros + parent->zeros + added;
  const double entries = (double)pivots * ((double)rows - 0.5 * (double)(pivots - 1));
  const double cost = (double)added * (2 * (double)rows + stored_entry_flops);
  const double saving = SS_FRONT_OVERHEAD + 0.5 * child->rest * child->rest * block_entry_flops;
  if (parent->is_cut || cost > saving || (double)zeros > free_zeros + most_zeros * entries)
    return;
  parent->pivots += child->pivots;
  parent->zeros = zeros;
  child->number = -1;
}

/* The child with the largest block goes first: each merge makes the next one dearer. */
static void amalgamate(int32_t count, run *runs) {
  for (run *parent = runs; parent < runs + count; parent++) {
    int32_t best = parent->first_child;
    for (int32_t c = best; c >= 0; c = runs[c].next_sibling)
      if (runs[c].rest > runs[best].rest)
        best = c;
    if (best >= 0)
      merge_if_cheaper(&runs[best], parent);
    for (int32_t c = parent->first_child; c >= 0; c = runs[c].next_sibling)
      if (c != best)
        merge_if_cheaper(&runs[c], parent);
  }
}

static starsolve_status number_survivors(int32_t count, run *runs, ss_supernodes *result) {
  for (int32_t r = 0; r < count; r++)
    if (runs[r].number >= 0)
      runs[r].number = result->count++;
  runs[count].number = result->count;
  SS_CHECK(SS_NEW(result->nodes, result->count));
  for (int32_t r = count - 1; r >= 0; r--) {
    run *own = &runs[r];
    const int32_t above = runs[own->parent].number;
    if (own->number < 0)
      own->number = above;
    else
      result->nodes[own->number] = (ss_supernode){above, own->pivots, own->pivots + own->rest};
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_supernodes_build(const ss_elimination *elimination, const ss_bond *bonds,
                                     ss_supernodes *supernodes) {
  *supernodes = (ss_supernodes){0};
  SS_CHECK(SS_NEW(supernodes->of_column, elimination->n));
  const int32_t count = find_runs(elimination, bonds, supernodes->of_column);
  run *runs = NULL;
  SS_CHECK(SS_NEW(runs, count + 1));
  link_runs(elimination, bonds, supernodes->of_column, count, runs);
  amalgamate(count, runs);
  const starsolve_status status = number_survivors(count, runs, supernodes);
  for (int32_t j = 0; j < elimination->n && !status; j++)
    supernodes->of_column[j] = runs[supernodes->of_column[j]].number;
  ss_free(runs);
  return status;
}

void ss_supernodes_free(ss_supernodes *supernodes) {
  ss_free(supernodes->nodes);
  ss_free(supernodes->of_column);
  *supernodes = (ss_supernodes){0};
}
