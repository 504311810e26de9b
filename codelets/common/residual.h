/* What the pass that computes r = b - A x finds out about the accuracy of x, for sparse and dense
 * matrices, on cores and GPUs.
 *
 * Row i has the terms  t(i) = (|A| |x|)(i) + |b(i)|,  and the size  a(i) = sum over j of |A(i,j)|.
 * The componentwise backward error is the largest |r(i)| / t(i) (Oettli and Prager). No scaling of
 * rows or columns changes it. */
#ifndef SS_CODELETS_RESIDUAL_H
#define SS_CODELETS_RESIDUAL_H

#include "codelets/common/portable.h"

/* Rows longer than this are summed with compensation, or their rounding would pass for error. */
enum { SS_LONG_ROW = 256 };

/* Largest magnitudes in one column. A NaN in r, x or b shows in the first three. */
typedef struct ss_residual_norms {
  double residual, solution, right_side;
  double scaled_residual, scaled_right_side; /* r(i) / a(i) and b(i) / a(i) */
  double componentwise;
  /* The same over the first category of Arioli, Demmel and Duff. In the other rows t(i) is tiny
   * beside a(i) |x|, and may consist of rounding errors. */
  double first_category;
} ss_residual_norms;

enum { SS_RESIDUAL_NORMS = sizeof(ss_residual_norms) / sizeof(double) };

typedef struct ss_residual_job {
  int64_t vectors;
  /* In place of the residual, write the most that rounding A could add to it, with the signs of b:
   * epsilon sign(b(i)) (|A| |x|)(i). The norms then mean nothing. */
  bool perturbs;
  /* A dense matrix stops adding to t(i) once the componentwise error is known to be below this. */
  double enough;
  /* NULL, or host memory that devices can write, where a sparse matrix leaves the first vector's
   * norms as well. That spares a transfer, which takes as long as a small solve. */
  ss_residual_norms *copy;
} ss_residual_job;

typedef struct ss_residual_limits {
  double epsilon;
  double second_category; /* the most that t(i) / a(i) is in such a row */
  double underflow;       /* numbers below this may have lost digits */
} ss_residual_limits;

SS_SHARED ss_residual_limits ss_residual_limits_of(bool is_single, int32_t n, double solution) {
  const double epsilon = is_single ? FLT_EPSILON : DBL_EPSILON;
  const ss_residual_limits limits = {epsilon, 1000.0 * n * epsilon * solution,
                                     (is_single ? FLT_MIN : DBL_MIN) / epsilon};
  return limits;
}

/* Magnitudes in one row. */
typedef struct ss_residual_row {
  double residual, right_side;
  double products, size; /* (|A| |x|)(i) and a(i) */
} ss_residual_row;

/* Once NaN, always NaN. */
SS_SHARED double ss_larger_size(double a, double b) {
  return b > a || b != b ? b : a;
}

SS_SHARED void ss_residual_add_row(ss_residual_norms *norms, ss_residual_row row,
                                   ss_residual_limits limits) {
  const double terms = row.products + row.right_side + limits.underflow;
  /* Few rows raise a norm, and the others are spared the divisions. */
  if (row.residual <= norms->first_category * terms && row.residual <= norms->residual &&
      row.residual <= norms->scaled_residual * row.size && row.right_side <= norms->right_side &&
      row.right_side <= norms->scaled_right_side * row.size)
    return;
  const double scale = 1 / row.size, error = row.residual / (terms + limits.underflow * row.size);
  const double up = 1 + 4 * DBL_EPSILON; /* so that an equal row is among those others */
  const bool is_second = (row.products + row.right_side) * scale <= limits.second_category;
  norms->residual = ss_larger_size(norms->residual, row.residual);
  norms->right_side = ss_larger_size(norms->right_side, row.right_side);
  norms->scaled_residual = ss_larger_size(norms->scaled_residual, row.residual * scale);
  norms->scaled_right_side = ss_larger_size(norms->scaled_right_side, row.right_side * scale * up);
  norms->componentwise = ss_larger_size(norms->componentwise, error);
  norms->first_category = ss_larger_size(norms->first_category, is_second ? 0 : error);
}

#endif
