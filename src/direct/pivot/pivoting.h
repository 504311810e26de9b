/* The pivoting that happens outside the diagonal tiles: the first scaling, LU's row permutation,
 * the matched partners of small diagonal entries, and the spare rows for delayed pivots. It
 * outlives the plans that are made from it. */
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

  const char *ordering; /* NULL until there is `found`, a fill-reducing order */
  int32_t *found;
  bool is_settled;  /* threshold pivoting has found `order`, which is to be used as it is */
  int32_t *order;   /* until then, only its end counts */
  int32_t kept;     /* the unknowns at that end, which are kept for a Schur complement */
  double threshold; /* 0, or with this the next analysis is to settle the order */

  double
      limit; /* on the growth of a pivot: infinite, unless the usual limit has proved too loose */
  int32_t *spare; /* NULL, or for each unknown: its front has at least so many spare rows */
} ss_pivoting;

/* Keeps `count` distinct unknowns. After a failure, free it all the same. */
starsolve_status ss_pivoting_create(ss_form form, int32_t n, const int32_t *kept, int32_t count,
                                    ss_pivoting *pivoting);
void ss_pivoting_free(ss_pivoting *pivoting);
/* Sets `is_odd`, after LU's rows have changed. */
void ss_pivoting_find_parity(ss_pivoting *pivoting);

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
/* An order near `given` that ends in the kept unknowns, and in which each weak unknown follows a
 * neighbour that makes it large. */
starsolve_status ss_pivoting_constrain(const ss_pivoting *pivoting, const int32_t *given,
                                       int32_t *order);

/* pairs.c: supernodes in which the kept unknowns stand alone and no tile splits a 2 x 2 pivot. It
 * may reorder the columns within them, after which the tree is good only for ss_plan_map(). */
starsolve_status ss_pivoting_group(const ss_pivoting *pivoting, const ss_graph *graph,
                                   ss_elimination *tree, ss_supernodes *supernodes);
/* What ss_plan_map() needs of a tree whose `vertex` and `order` are sorted by supernode. */
starsolve_status ss_tree_update(const ss_graph *graph, const ss_supernodes *supernodes,
                                ss_elimination *tree);

/* spare.c */

/* What a plan is made from, with the spare unknowns. */
typedef struct ss_augmented {
  ss_pattern pattern;
  ss_elimination tree;
  ss_supernodes supernodes;
} ss_augmented;

/* `spare` is as in ss_pivoting. After a failure, free the result all the same. */
starsolve_status ss_augment(const int32_t *spare, const ss_pattern *pattern,
                            const ss_elimination *tree, const ss_supernodes *supernodes,
                            ss_augmented *result);
void ss_augmented_free(ss_augmented *augmented);
/* Gives each front of the finished plan its `first_spare`. */
void ss_plan_find_spare_rows(ss_factor_plan *plan);

/* demand.c */

typedef struct ss_demand {
  int64_t added; /* spare rows */
  double flops;  /* of a factorization that has them */
} ss_demand;

/* Raises `spare`, so that the pivots whose growth is above `limit` can be delayed. */
starsolve_status ss_pivoting_add_spare_rows(ss_pivoting *pivoting, const ss_factor_plan *plan,
                                            const ss_pivot_record *records, double limit,
                                            ss_demand *demand);

/* threshold.c: writes `order`, `partner` and `weak`, for pivots that are at least u times the rest
 * of their columns. No unknown may be kept. */
starsolve_status ss_pivoting_find_stable_order(ss_pivoting *pivoting, const ss_pattern *pattern,
                                               const ss_elimination *tree, double u);

#endif
