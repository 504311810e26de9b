/* The four forms of a sparse factorization, and what is recorded of their pivots.
 *
 * Every form is  B = L S R^H,  where S is a diagonal of signs. L and R are its sides; only LU
 * stores both. In Cholesky B is A, permuted symmetrically. In the pivoted forms A is also
 * scaled, and pivoting is restricted to the diagonal tiles of SS_STEP columns, counted from a
 * front's first. Nothing outside a tile is permuted, so L and R are block triangular:
 *
 *   A11 = G S H^H,   L21 = A21 H^-H S,   R21 = A12^H G^-H.
 *
 * In place of A11, L stores the whole square G^-1, and R stores H^-1. With its columns in the
 * pivots' order, such an inverse is lower triangular but for a 2 x 2 diagonal block at each 2 x
 * 2 pivot. */
#ifndef SS_CODELETS_PIVOTS_H
#define SS_CODELETS_PIVOTS_H

#include "codelets/common/portable.h"

#include <math.h>

typedef enum ss_form {
  SS_CHOLESKY, /* R = L, triangular, and S = 1 */
  SS_LDLH,     /* R = L: real symmetric or Hermitian */
  SS_LDLT,     /* R = conj(L) and S = 1: complex symmetric */
  SS_LU        /* S = 1. R is a second side, stored like L, of the conjugate transposed fronts. */
} ss_form;

SS_SHARED int32_t ss_form_sides(ss_form form) {
  return form == SS_LU ? 2 : 1;
}

/* Once no larger entry is left in a tile, its remaining pivots are null. They are replaced by 1. */
SS_SHARED double ss_null_pivot(bool single) {
  return 4 * (single ? FLT_EPSILON : DBL_EPSILON);
}

/* A 1 x 1 pivot, or one of the two columns of a 2 x 2 pivot. */
enum { SS_UNPAIRED, SS_PAIR_FIRST, SS_PAIR_SECOND };

/* One pivot of a pivoted form. The records of a slab follow its values, on side 0. */
typedef struct ss_pivot_record {
  double real, imaginary; /* its factor of det B. For a pair, only their product and signs count. */
  float sign;             /* in S */
  float largest[2];       /* on each side, the largest real or imaginary part below the tile */
  uint8_t row, column;    /* of the tile, where it was found */
  uint8_t pair : 2, is_null : 1;
  uint8_t is_delayed : 1, was_negative : 1; /* as in codelets/front/delay.h */
  int8_t shift;                             /* a delayed pivot has been multiplied by 4^shift */
} ss_pivot_record;

/* Where the records start, counted in values, in a slab with so many. */
SS_SHARED int64_t ss_records_start(int64_t values) {
  return (values + 3) / 4 * 4;
}

SS_SHARED double ss_record_magnitude(const ss_pivot_record *record) {
  return record->imaginary == 0 ? fabs(record->real) : hypot(record->real, record->imaginary);
}

/* About the largest multiplier of an elimination by rows or, if that is less, by columns. */
SS_SHARED double ss_record_multiplier(const ss_pivot_record *record, ss_form form) {
  const float row = record->largest[form == SS_LU], column = record->largest[0];
  const double multiplier = (row < column ? row : column) / sqrt(ss_record_magnitude(record));
  return isfinite(row + column) && isfinite(multiplier) ? multiplier : INFINITY;
}

/* What the pivot adds to the entries of the scaled matrix or, if that is less, its multipliers. A
 * null pivot counts as 1 here, and gets the size that would bring that to 1. */
SS_SHARED double ss_record_finite_growth(const ss_pivot_record *record, ss_form form) {
  const double update = (double)record->largest[0] * record->largest[form == SS_LU];
  const double multiplier = sqrt(update / ss_record_magnitude(record));
  return update < multiplier ? update : multiplier;
}

/* The figure of the threshold test. A null pivot passes if its row or its column is null too. */
SS_SHARED double ss_record_growth(const ss_pivot_record *record, ss_form form, bool is_single) {
  const float row = record->largest[form == SS_LU], column = record->largest[0];
  if (!isfinite(row + column))
    return INFINITY;
  if (record->is_delayed)
    return 0;
  if (record->is_null)
    return (row < column ? row : column) > 4 * ss_null_pivot(is_single) ? INFINITY : 0;
  return ss_record_finite_growth(record, form);
}

#define SS_NO_FAILURE INT32_MAX

/* A summary of some pivots: their part of the determinant and of the inertia, and their growth. */
typedef struct ss_report {
  double log_sum;        /* half the logarithm of the magnitude of their product */
  int32_t failed_column; /* Cholesky's first that is not positive, or SS_NO_FAILURE */
  /* The rest is for the pivoted forms. */
  int32_t negative, nulls; /* the former in a real type or SS_LDLH */
  int32_t delayed;
  double angle;              /* the sum of their arguments, if `negative` does not count them */
  double multiplier, growth; /* the largest */
} ss_report;

SS_SHARED ss_report ss_report_empty(void) {
  const ss_report report = {0, SS_NO_FAILURE, 0, 0, 0, 0, 0, 0};
  return report;
}

SS_SHARED ss_report ss_report_of(const ss_pivot_record *record, ss_form form,
                                 starsolve_scalar scalar) {
  const bool is_single = scalar == STARSOLVE_F32 || scalar == STARSOLVE_C32;
  const bool turns = (scalar == STARSOLVE_C32 || scalar == STARSOLVE_C64) && form != SS_LDLH;
  ss_report report = ss_report_empty();
  report.log_sum = log(ss_record_magnitude(record)) / 2;
  report.negative = !turns && record->real < 0;
  report.nulls = record->is_null && !record->is_delayed;
  report.delayed = record->is_delayed;
  report.growth = ss_record_growth(record, form, is_single);
  report.angle = turns ? atan2(record->imaginary, record->real) : 0;
  report.multiplier = ss_record_multiplier(record, form);
  return report;
}

SS_SHARED ss_report ss_report_merge(ss_report a, ss_report b) {
  a.log_sum += b.log_sum;
  a.failed_column = a.failed_column < b.failed_column ? a.failed_column : b.failed_column;
  a.negative += b.negative;
  a.nulls += b.nulls;
  a.delayed += b.delayed;
  a.angle += b.angle;
  a.growth = a.growth > b.growth ? a.growth : b.growth;
  a.multiplier = a.multiplier > b.multiplier ? a.multiplier : b.multiplier;
  return a;
}

#endif
