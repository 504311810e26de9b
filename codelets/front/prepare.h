/* What the CPU and CUDA sides of prepare share. Equilibration works on binary exponents, so both
 * find the same scales. */
#ifndef SS_CODELETS_FRONT_PREPARE_H
#define SS_CODELETS_FRONT_PREPARE_H

#include "codelets/common/pivots.h"
#include "codelets/sparse/arguments.h"

#include <string.h>

enum {
  SS_PREPARE_GIVEN = 3,
  SS_PREPARE_HISTORY,
  SS_PREPARE_SCALES, /* of the rows, and next of the columns */
  SS_PREPARE_VALUES = SS_PREPARE_SCALES + 2
};

typedef struct ss_prepare_arguments {
  ss_csr_shape shape;
  starsolve_scalar scalar; /* of the factor: the matrix's, or that in single precision */
  ss_form form;
  bool conjugates, equilibrates;
  ss_report
      *report; /* for the scales' part of the determinant: host memory that devices can write */
} ss_prepare_arguments;

SS_SHARED int64_t ss_prepared_count(int32_t nnz) {
  return (int64_t)nnz + 2;
}

enum { SS_RUIZ_SWEEPS = 3, SS_NO_ENTRY = INT32_MIN };

/* On a GPU, of one row or column: the exponents of its given scale, and of its largest entry in
 * each sweep.
 */
typedef struct __attribute__((aligned(16))) ss_scale_history {
  int32_t given, largest[SS_RUIZ_SWEEPS];
} ss_scale_history;

/* A history for each row and, in LU, for each column; and a GPU's sum of their exponents. */
SS_SHARED int64_t ss_scale_history_bytes(ss_form form, int32_t n) {
  return ((int64_t)ss_form_sides(form) * n + 1) * (int64_t)sizeof(ss_scale_history);
}

/* Of the larger part. A subnormal number counts as just below the normal ones. */
SS_SHARED int32_t ss_size_exponent(double real, double imaginary) {
  const double size = fabs(real) > fabs(imaginary) ? fabs(real) : fabs(imaginary);
  uint64_t bits = 0;
  memcpy(&bits, &size, sizeof bits);
  return (int32_t)(bits >> (DBL_MANT_DIG - 1)) - (DBL_MAX_EXP - 1);
}

SS_SHARED double ss_power_of_two(int32_t exponent) {
  const uint64_t bits = (uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1);
  double power = 0;
  memcpy(&power, &bits, sizeof power);
  return power;
}

/* A scale's exponent after a sweep that has found the `largest` one in its row or column. */
SS_SHARED int32_t ss_next_exponent(int32_t exponent, int32_t largest) {
  const int32_t most = DBL_MAX_EXP - 2,
                next = exponent - (largest == SS_NO_ENTRY ? 0 : largest / 2);
  return next < -most ? -most : next > most ? most : next;
}

/* det A = det B / 2^sum. */
SS_SHARED ss_report ss_report_of_scales(int64_t sum) {
  ss_report report = ss_report_empty();
  report.log_sum = (double)-sum * log(2.0) / 2;
  return report;
}

#endif
