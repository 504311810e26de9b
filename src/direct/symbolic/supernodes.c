/* Relaxed supernodes (Ashcraft and Grimes), the nodes of the assembly tree.
 *
 * Column j continues the supernode of column j - 1 if it is its parent and count(j - 1) =
 * count(j) + 1. These exact supernodes are then amalgamated, from the leaves up: a child joins
 * its parent if the zeros that this stores cost less than a separate front and its contribution
 * block. */
#include "src/direct/symbolic/supernodes.h"

#include "src/base/memory.h"

/* An exact supernode, and what has been merged into it. */
typedef struct {
  int32_t parent, pivots, rest; /* `rest` is the order of its contribution block */
  int32_t first_child, next_sibling;
  int32_t number; /* -1 once merged into its parent; in the end, that of its supernode */
  bool is_closed; /* it takes in no child */
  int64_t zeros;
} candidate;

static int32_t find_exact(const ss_elimination *tree, const ss_column_constraint *constraints,
                          int32_t *of_column) {
  int32_t count = 0;
  for (int32_t j = 0; j < tree->n; j++) {
    if (constraints && constraints[j] != SS_COLUMN_FREE)
      count += constraints[j] == SS_COLUMN_STARTS;
    else
      count += j == 0 || tree->parent[j - 1] != j || tree->count[j - 1] != tree->count[j] + 1;
    of_column[j] = count - 1;
  }
  return count;
}

static void link_exact(const ss_elimination *tree, const ss_column_constraint *constraints,
                       const int32_t *of_column, int32_t count, candidate *nodes) {
  for (int32_t r = 0; r <= count; r++)
    nodes[r] = (candidate){.first_child = -1};
  for (int32_t j = 0; j < tree->n; j++) {
    candidate *own = &nodes[of_column[j]];
    own->pivots++;
    own->is_closed = own->is_closed || (constraints && constraints[j] == SS_COLUMN_STARTS);
    if (j + 1 < tree->n && of_column[j + 1] == of_column[j])
      continue;
    own->rest = tree->count[j] - 1;
    own->parent = tree->parent[j] < 0 ? count : of_column[tree->parent[j]];
    own->next_sibling = nodes[own->parent].first_child;
    nodes[own->parent].first_child = of_column[j];
  }
}

/* Merging pads the child's columns with zeros, and saves its front and its block. */
static void merge_if_cheaper(candidate *child, candidate *parent) {
  const double block_entry_flops = 40, stored_entry_flops = 60; /* their memory traffic */
  const double most_zeros = 0.08, free_zeros = 256;
  const int64_t pivots = (int64_t)child->pivots + parent->pivots, rows = pivots + parent->rest;
  const int64_t added = (int64_t)child->pivots * (rows - child->pivots - child->rest);
  const int64_t zeros = child->zeros + parent->zeros + added;
  const double entries = (double)pivots * ((double)rows - 0.5 * (double)(pivots - 1));
  const double cost = (double)added * (2 * (double)rows + stored_entry_flops);
  const double saving = SS_FRONT_OVERHEAD + 0.5 * child->rest * child->rest * block_entry_flops;
  if (parent->is_closed || cost > saving || (double)zeros > free_zeros + most_zeros * entries)
    return;
  parent->pivots += child->pivots;
  parent->zeros = zeros;
  child->number = -1;
}

/* The child with the largest block goes first: each merge makes the next one dearer. */
static void amalgamate(int32_t count, candidate *nodes) {
  for (candidate *parent = nodes; parent < nodes + count; parent++) {
    int32_t best = parent->first_child;
    for (int32_t c = best; c >= 0; c = nodes[c].next_sibling)
      if (nodes[c].rest > nodes[best].rest)
        best = c;
    if (best >= 0)
      merge_if_cheaper(&nodes[best], parent);
    for (int32_t c = parent->first_child; c >= 0; c = nodes[c].next_sibling)
      if (c != best)
        merge_if_cheaper(&nodes[c], parent);
  }
}

static starsolve_status number_survivors(int32_t count, candidate *nodes, ss_supernodes *result) {
  for (int32_t r = 0; r < count; r++)
    if (nodes[r].number >= 0)
      nodes[r].number = result->count++;
  nodes[count].number = result->count;
  SS_CHECK(SS_NEW(result->nodes, result->count));
  for (int32_t r = count - 1; r >= 0; r--) {
    candidate *own = &nodes[r];
    const int32_t above = nodes[own->parent].number;
    if (own->number < 0)
      own->number = above;
    else
      result->nodes[own->number] =
          (ss_supernode){.parent = above, .pivots = own->pivots, .rows = own->pivots + own->rest};
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_supernodes_build(const ss_elimination *elimination,
                                     const ss_column_constraint *constraints,
                                     ss_supernodes *supernodes) {
  *supernodes = (ss_supernodes){0};
  SS_CHECK(SS_NEW(supernodes->of_column, elimination->n));
  const int32_t count = find_exact(elimination, constraints, supernodes->of_column);
  candidate *nodes = NULL;
  SS_CHECK(SS_NEW(nodes, count + 1));
  link_exact(elimination, constraints, supernodes->of_column, count, nodes);
  amalgamate(count, nodes);
  const starsolve_status status = number_survivors(count, nodes, supernodes);
  for (int32_t j = 0; j < elimination->n && !status; j++)
    supernodes->of_column[j] = nodes[supernodes->of_column[j]].number;
  ss_free(nodes);
  return status;
}

void ss_supernodes_free(ss_supernodes *supernodes) {
  ss_free(supernodes->nodes);
  ss_free(supernodes->of_column);
  *supernodes = (ss_supernodes){0};
}
