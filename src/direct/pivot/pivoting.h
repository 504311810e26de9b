/* The pivoting that happens outside the diagonal tiles: the scaling, LU's row permutation, the
 * matched partners of small diagonal entries, and the delayed pivots. It outlives the plans that
 * are made from it.
 *
 * Pivots that fail in every front up to the root form the trailing block: a dense block at the end
 * of the order. Until dense pivoting has ordered it, a plan only assembles it, as its Schur front.
 */
#ifndef SS_DIRECT_PIVOT_PIVOTING_H
#define SS_DIRECT_PIVOT_PIVOTING_H

#include "src/direct/plan/plan.h"
#include "src/order/matching/matching.h"

typedef struct ss_pivoting {
  ss_form form;
  int32_t n;
  ss_scaling start;        /* of LU's matching */
  int64_t version;         /* of the values that were matched; -1 if none were fit for it */
  int32_t rank, unmatched; /* as in ss_matching */
  int32_t *partner;        /* of each unknown: for SS_LU its row, else an unknown or itself */
  bool is_odd;             /* LU's rows, as a permutation */
  bool *weak;              /* its diagonal entry is too small to be a pivot */
  ss_graph couplings;      /* large entries between weak and strong unknowns, if there are arrays */
  double *scales;          /* of the rows, then of the columns */
  double log_scales;       /* of their product */

  const char *ordering; /* NULL until there is `found`, a fill-reducing order */
  int32_t *found;
  bool is_settled;     /* `order` is to be used as it is */
  int32_t *order;      /* until then, only its trailing block counts */
  int32_t trailing;    /* unknowns in that block */
  int32_t kept;        /* the last of those, which are kept for a Schur complement */
  bool is_unordered;   /* the trailing block still needs dense pivoting */
  uint8_t *delays;     /* of each unknown: how often */
  int32_t delayed;     /* how many have been */
  double strict_limit; /* on multipliers: infinite until growth has spoilt a factor */
} ss_pivoting;

/* Keeps `count` distinct unknowns. After a failure, free it all the same. */
starsolve_status ss_pivoting_create(ss_form form, int32_t n, const int32_t *kept, int32_t count,
                                    ss_pivoting *pivoting);
void ss_pivoting_free(ss_pivoting *pivoting);

/* Starts afresh from the matrix's present values. Unless they are `usable`, nothing is permuted or
 * scaled. */
starsolve_status ss_pivoting_match(ss_pivoting *pivoting, const starsolve_matrix *matrix,
                                   bool usable);

/* A copy of a matrix in which the kept rows and columns are those of `diagonal` times I. Free it
 * even after a failure. */
starsolve_status ss_weights_mask(ss_weights given, const bool *is_kept, double diagonal,
                                 ss_weights *masked);
void ss_weights_free_masked(ss_weights masked);

/* The other unknown of the 2 x 2 pivot that v is in, or v itself. */
static inline int32_t ss_pivoting_pair(const ss_pivoting *pivoting, int32_t v) {
  const int32_t partner = pivoting->partner[v];
  return pivoting->form != SS_LU && pivoting->weak[v] && pivoting->weak[partner] ? partner : v;
}

/* constrain.c */

/* After the partners and the scales. */
starsolve_status ss_pivoting_find_couplings(ss_pivoting *pivoting, ss_weights matrix);
/* An order near `given` that ends in the trailing block, and in which each weak unknown follows a
 * neighbour that makes it large. */
starsolve_status ss_pivoting_constrain(const ss_pivoting *pivoting, const int32_t *given,
                                       int32_t *order);

/* pairs.c: supernodes in which the trailing block stands alone and no tile splits a 2 x 2 pivot. It
 * may reorder the columns within them, after which the tree is good only for ss_plan_map(). */
starsolve_status ss_pivoting_group(const ss_pivoting *pivoting, const ss_graph *graph,
                                   ss_elimination *tree, ss_supernodes *supernodes);

/* delay.c: moves up the tree the pivots that are null or whose multipliers exceed `limit`, except
 * those of the trailing block. `round` counts the earlier calls. `moved` gets their number. */
starsolve_status ss_pivoting_delay(ss_pivoting *pivoting, const ss_factor_plan *plan,
                                   const ss_pivot_record *records, double limit, int32_t round,
                                   int32_t *moved);

/* trailing.c: each takes the plan's Schur front, by columns. */

/* Collective over the plan's group, and agreed. */
starsolve_status ss_pivoting_order_trailing(ss_pivoting *pivoting, const ss_factor_plan *plan,
                                            const void *schur);
/* Eliminates all but the kept unknowns, and stores their Schur complement in A's scale. */
starsolve_status ss_pivoting_schur_complement(const ss_pivoting *pivoting,
                                              const ss_factor_plan *plan, const void *schur,
                                              void *complement);

#endif
