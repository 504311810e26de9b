/* Words the errors for an entry that is not finite, or that breaks the symmetry a method needs. */
#include "src/matrix/faults.h"

#include <stdio.h>

enum { TEXT_SIZE = 64 };

static const char *format_value(starsolve_scalar scalar, ss_number value, char text[TEXT_SIZE]) {
  const int digits = ss_scalar_is_single(scalar) ? 8 : 16;
  if (ss_scalar_is_complex(scalar))
    snprintf(text, TEXT_SIZE, "%.*g%+.*gi", digits, value.real, digits, value.imaginary);
  else
    snprintf(text, TEXT_SIZE, "%.*g", digits, value.real);
  return text;
}

starsolve_status ss_refuse_not_finite(const starsolve_matrix *matrix, ss_faulty_entry entry) {
  const int32_t base = ss_index_base(matrix->flags), i = entry.row + base, j = entry.column + base;
  return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "A(%d,%d) is %s, counting from %d", i, j,
                  format_value(matrix->scalar, entry.value, (char[TEXT_SIZE]){""}), base);
}

starsolve_status ss_refuse_asymmetry(const starsolve_matrix *matrix, ss_faulty_entry entry,
                                     bool is_cholesky) {
  const int32_t base = ss_index_base(matrix->flags), i = entry.row + base, j = entry.column + base;
  const char *value = format_value(matrix->scalar, entry.value, (char[TEXT_SIZE]){""});
  const char *mirror = format_value(matrix->scalar, entry.mirror, (char[TEXT_SIZE]){""});
  const char *method = is_cholesky ? "Cholesky" : "LDLt";
  const char *property = !ss_scalar_is_complex(matrix->scalar) ? "symmetric"
                         : is_cholesky                         ? "Hermitian"
                                                               : "symmetric or Hermitian";
  if (i == j)
    return SS_ERROR(STARSOLVE_ERROR_NOT_SYMMETRIC,
                    "%s needs a %s matrix, but A(%d,%d) = %s is not real, counting from %d; "
                    "method=auto takes any",
                    method, property, i, j, value, base);
  return SS_ERROR(STARSOLVE_ERROR_NOT_SYMMETRIC,
                  "%s needs a %s matrix, but A(%d,%d) = %s and A(%d,%d) = %s, counting from %d; "
                  "if only one triangle is stored, say so; method=auto takes any",
                  method, property, i, j, value, j, i, mirror, base);
}
