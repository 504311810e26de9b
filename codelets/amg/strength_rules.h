/* The parts of the strength of connection that do not depend on the scalar type. */
#ifndef SS_CODELETS_AMG_STRENGTH_RULES_H
#define SS_CODELETS_AMG_STRENGTH_RULES_H

#include "codelets/amg/arguments.h"

/* The smoother alone deals with a point whose strengths add up to so little. */
SS_SHARED bool is_isolated(double total) {
  return total < 0.1;
}

/* From a coupling's fraction of its point's strongest, in 64 steps. Rounding, even in single
 * precision, does not part the equal couplings of a regular grid. */
SS_SHARED uint8_t strength_of(const ss_strength_arguments *on, double fraction, uint8_t weak) {
  const double steps = 64, rounding = 1e-4;
  return fraction > 0 && fraction + rounding >= on->threshold
             ? (uint8_t)((double)SS_ENTRY_STRONG + steps * (fraction + rounding))
             : weak;
}

/* 1 over a row's strongest coupling, and over its hardest pull. */
typedef struct row_units {
  double coupling, pull;
} row_units;

/* Whether a weak entry, with that fraction of its row's hardest pull, smooths the prolongation. */
SS_SHARED bool is_kept(const ss_strength_arguments *on, double fraction) {
  return fraction > 2 * on->threshold / 3;
}

/* Whether a coupling that was strong is now far from that. */
SS_SHARED bool has_faded(const ss_strength_arguments *on, double fraction) {
  return fraction < on->threshold / 4;
}

/* A row far longer than the others would fill the next level if it were smoothed. */
SS_SHARED bool is_long(const ss_strength_arguments *on, int32_t i) {
  return (int64_t)(on->start[i + 1] - on->start[i] - 200) * on->rows > 20 * (int64_t)on->nnz;
}

/* The columns of the point that has this one. A point's ghosts may not all be there. */
SS_SHARED ss_range columns_of_point(const ss_strength_arguments *on, int32_t column) {
  ss_range run = {column, column + 1};
  if (column < on->rows) {
    run.begin -= column % on->point_size;
    run.end = run.begin + on->point_size;
    return run;
  }
  const int64_t point = on->ghosts[column - on->rows] / on->point_size;
  while (run.begin > on->rows && on->ghosts[run.begin - 1 - on->rows] / on->point_size == point)
    run.begin--;
  while (run.end < on->columns && on->ghosts[run.end - on->rows] / on->point_size == point)
    run.end++;
  return run;
}

/* The first entry of a row from that column on, or its end. It is at `guess` if the rows of a point
 * have the same pattern. */
SS_SHARED int32_t first_from(const ss_strength_arguments *on, int32_t row, int32_t column,
                             int32_t guess) {
  int32_t low = on->start[row], count = on->start[row + 1] - low;
  if (guess < low + count && on->index[guess] == column)
    return guess;
  for (; count > 0; count /= 2)
    low += on->index[low + count / 2] < column ? count - count / 2 : 0;
  return low;
}

#endif
