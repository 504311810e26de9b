/* The assignment problem behind a maximum-product matching, for the files that solve it.
 *
 * An entry's weight is w_ij = SS_LOG2_ONE log2 |a_ij|, as an integer. The duals r and c, which
 * are the logarithms of the scales, keep every slack -(w_ij + r_i + c_j) at 0 or more. The slack
 * is the reduced cost, and an entry of slack 0 is tight. A perfect matching of tight entries has
 * the largest product. */
#ifndef SS_ORDER_MATCHING_ASSIGNMENT_H
#define SS_ORDER_MATCHING_ASSIGNMENT_H

#include "src/base/memory.h"
#include "src/order/matching/matching.h"

enum {
  SS_LOG2_ONE = 16,       /* the weight of a factor of 2 */
  SS_WEAK_SLACK = 106,    /* a diagonal with more slack is under 0.01 */
  SS_ABSENT = -(1 << 28), /* the weight of a zero */
};

typedef struct ss_assignment {
  ss_jobs *jobs;
  ss_weights matrix;
  bool symmetric;
  ss_scaling start;
  int32_t *diagonal; /* weights, never raised */
  int32_t *weight;   /* of each entry, raised a little where that makes it tight */
  int64_t *row_dual, *column_dual;
  int32_t *row_of, *column_of; /* -1 where unmatched */
} ss_assignment;

static inline int64_t ss_slack(const ss_assignment *work, int32_t row, int32_t entry) {
  return -(work->weight[entry] + work->row_dual[row] +
           work->column_dual[work->matrix.index[entry]]);
}

static inline bool ss_is_tight(const ss_assignment *work, int32_t row, int32_t entry) {
  return work->weight[entry] != SS_ABSENT && ss_slack(work, row, entry) == 0;
}

static inline bool ss_diagonal_is_within(const ss_assignment *work, int32_t i, int32_t slack) {
  return work->diagonal[i] != SS_ABSENT &&
         work->diagonal[i] + work->row_dual[i] + work->column_dual[i] >= -slack;
}

/* Fills `diagonal`, and looks for duals under which none of it is weak. Failing that, it fills
 * `weight` and leaves duals from which a search can start. */
starsolve_status ss_assignment_scale(ss_assignment *work, bool *diagonal_suffices);

/* Gives each row the largest dual that the columns' allow. */
void ss_assignment_fit_rows(ss_assignment *work);
/* Replaces both duals of each unknown by their mean. */
void ss_assignment_symmetrize(ss_assignment *work);

/* Matches what it can through tight entries, without searching. */
starsolve_status ss_assignment_start(ss_assignment *work);

/* Extends the matching to a largest one. Afterwards a slack may be as low as -SS_LOG2_ONE. */
starsolve_status ss_assignment_search(ss_assignment *work);

/* Turns `row_of` from a matching into pairs, each of which holds a weak unknown. */
void ss_assignment_pair(ss_assignment *work, const bool *weak);

#endif
