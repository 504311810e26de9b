/* Relaxed supernodes: the assembly tree, with a front for each node. */
#ifndef SS_DIRECT_SYMBOLIC_SUPERNODES_H
#define SS_DIRECT_SYMBOLIC_SUPERNODES_H

#include "src/direct/symbolic/elimination.h"

typedef struct ss_supernode {
  int32_t parent; /* `count` for a root */
  int32_t pivots, rows;
  int32_t stage;   /* in a block triangular form. It never falls, and no task has two. */
  int32_t spare;   /* among those rows, for its delayed pivots */
  bool is_relayed; /* its parent was a sibling, and passes its block on (plan/relays.c) */
} ss_supernode;

/* Supernodes are in postorder. */
typedef struct ss_supernodes {
  int32_t count;
  bool ends_large; /* the last must be a large front */
  ss_supernode *nodes;
  int32_t *of_column;
} ss_supernodes;

/* What one more front costs, in flops. */
#define SS_FRONT_OVERHEAD 4000.0

/* A constraint from pivoting. A column that joins is the parent of the one before, and shares
 * its front. One that starts is the first of its front. */
typedef enum ss_column_constraint {
  SS_COLUMN_FREE,
  SS_COLUMN_JOINS,
  SS_COLUMN_STARTS
} ss_column_constraint;

/* `constraints` may be NULL if all are free. */
starsolve_status ss_supernodes_build(const ss_elimination *elimination,
                                     const ss_column_constraint *constraints,
                                     ss_supernodes *supernodes);
void ss_supernodes_free(ss_supernodes *supernodes);

#endif
