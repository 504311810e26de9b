/* The forms of a sparse factorization, and what is known of its pivots.
 *
 * Every form is  B = L S R^H,  with S diagonal and of signs. In all but Cholesky's, B is A scaled
 * and permuted, and pivots are chosen inside each diagonal tile of SS_STEP columns, counted from a
 * front's first. Nothing outside the tile is permuted, so L and R are triangular by tiles:
 *
 *   tile = G S H^H,   L21 = A21 H^-H S,   R21 = A12^H G^-H.
 *
 * The tile's place holds the whole square G^-1 in L, and H^-1 in R. With its columns taken in the
 * pivots' order, such an inverse is lower triangular but for a 2 x 2 block on the diagonal at each
 * pair of pivots. */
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

/* When nothing larger is left of a tile, the rest of it is null: it gets pivots of 1. */
SS_SHARED double ss_null_pivot(bool single) {
  return 4 * (single ? FLT_EPSILON : DBL_EPSILON);
}

enum { SS_UNPAIRED, SS_PAIR_FIRST, SS_PAIR_SECOND };

/* One pivot of a pivoted form. The records of a slab follow its values, on side 0. */
typedef struct ss_pivot_record {
  double real, imaginary; /* its factor of det B. For a pair, only their product and signs count. */
  float sign;             /* in S */
  float largest[2];       /* real or imaginary part below the tile in its column, on each side */
  uint8_t row, column;    /* of the tile, where it was found */
  uint8_t pair, is_null;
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

#define SS_NO_FAILURE INT32_MAX

/* What a run of pivots came to. */
typedef struct ss_report {
  double log_sum;        /* half the logarithm of the magnitude of their product */
  int32_t failed_column; /* Cholesky's first that is not positive, or SS_NO_FAILURE */
  /* The rest is for the pivoted forms. */
  int32_t negative, nulls; /* the former in a real type or SS_LDLH */
  double angle;            /* the sum of their arguments, if `negative` does not count them */
  double multiplier;       /* the largest */
} ss_report;

SS_SHARED ss_report ss_report_empty(void) {
  const ss_report report = {0, SS_NO_FAILURE, 0, 0, 0, 0};
  return report;
}

SS_SHARED ss_report ss_report_of(const ss_pivot_record *record, ss_form form, bool is_complex) {
  const bool turns = is_complex && form != SS_LDLH;
  ss_report report = ss_report_empty();
  report.log_sum = log(ss_record_magnitude(record)) / 2;
  report.negative = !turns && record->real < 0;
  report.nulls = record->is_null;
  report.angle = turns ? atan2(record->imaginary, record->real) : 0;
  report.multiplier = ss_record_multiplier(record, form);
  return report;
}

SS_SHARED ss_report ss_report_merge(ss_report a, ss_report b) {
  a.log_sum += b.log_sum;
  a.failed_column = a.failed_column < b.failed_column ? a.failed_column : b.failed_column;
  a.negative += b.negative;
  a.nulls += b.nulls;
  a.angle += b.angle;
  a.multiplier = a.multiplier > b.multiplier ? a.multiplier : b.multiplier;
  return a;
}

#endif
