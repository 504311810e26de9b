/* Delayed pivots in a task graph that is fixed: the arithmetic that cores and GPUs share.
 *
 * A pivot is tested a posteriori, once its columns of L and R are known (Duff, Hogg and Lopez). One
 * that fails is made large, which only scales those columns, and so adds  theta g h^H  to the
 * matrix (Stewart). A spare unknown t takes that term away again:
 *
 *   [ B + theta g h^H     sqrt(theta) g ]
 *   [ sqrt(theta) h^H     1             ]     has the Schur complement B.
 *
 * t is a row of this front and a pivot of its parent, where it stands for the failed pivot. So the
 * larger matrix has B's determinant, negative eigenvalues and inverse, and neither the updates nor
 * the solves know of delays. A spare unknown that is not used is a pivot of 1, and nothing else. */
#ifndef SS_CODELETS_FRONT_DELAY_H
#define SS_CODELETS_FRONT_DELAY_H

#include "codelets/common/pivots.h"

/* Where a panel may delay its pivots. */
typedef struct ss_spare_rows {
  int32_t first, count; /* among the panel's rows */
  /* The rows below, and the spare ones, are on other ranks. Their entries are taken to be about 1,
   * as those of the scaled matrix are. */
  bool are_remote;
} ss_spare_rows;

/* The same record, with the largest entries that the rows on other ranks may have. */
SS_SHARED ss_pivot_record ss_record_with_remote_rows(ss_pivot_record record) {
  const float likely = (float)(1 / sqrt(ss_record_magnitude(&record)));
  for (int32_t side = 0; side < 2; side++)
    record.largest[side] = record.largest[side] > likely ? record.largest[side] : likely;
  return record;
}

/* One whose columns have overflowed cannot be mended. */
SS_SHARED bool ss_record_needs_delay(const ss_pivot_record *record, ss_form form, bool is_single,
                                     double limit) {
  return ss_record_growth(record, form, is_single) > limit &&
         isfinite(record->largest[0] + record->largest[form == SS_LU]);
}

/* What multiplies the pivot's row of each inverted tile. */
SS_SHARED double ss_delay_scale(const ss_pivot_record *record) {
  return record->is_delayed ? ldexp(1.0, -record->shift) : 1;
}

/* What multiplies its column below the tile. */
SS_SHARED double ss_delay_column_scale(const ss_pivot_record *record) {
  return record->was_negative ? -ss_delay_scale(record) : ss_delay_scale(record);
}

/* sqrt(theta), the entry of that column in the spare row. */
SS_SHARED double ss_delay_coupling(const ss_pivot_record *record) {
  return record->is_null ? 1 : sqrt(1 - ss_delay_column_scale(record) * ss_delay_scale(record));
}

/* Multiplies the pivot by the power of 4 that brings its growth to about 1, and gives it the sign
 * +1. `tested` has the entries that it was tested with. */
SS_SHARED void ss_record_delay(ss_pivot_record *record, const ss_pivot_record *tested,
                               ss_form form) {
  const int32_t shift = ilogb(sqrt((double)tested->largest[0] * tested->largest[form == SS_LU] /
                                   ss_record_magnitude(tested))) /
                        2;
  record->shift = (int8_t)(shift > 0 || record->is_null ? shift : 1);
  record->is_delayed = true;
  record->was_negative = record->sign < 0;
  record->real = ldexp(record->real * record->sign, 2 * record->shift);
  record->imaginary = ldexp(record->imaginary, 2 * record->shift);
  record->sign = 1;
  for (int32_t side = 0; side < 2; side++)
    record->largest[side] *= (float)ss_delay_scale(record);
}

#endif
