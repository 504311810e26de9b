/* What a call may refuse in a vector. */
#include "src/vector/vector.h"

#include <inttypes.h>

starsolve_status ss_vector_check_free(const starsolve_vector *vector, const char *name,
                                      bool writes) {
  if (writes && vector->holds > 0)
    return SS_ERROR(STARSOLVE_ERROR_STATE, "%s is acquired; call starsolve_vector_release first",
                    name);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_vector_check_numbers(const starsolve_vector *vector, const char *name) {
  if (vector->scalar <= STARSOLVE_C64)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "%s holds %s values, but this call needs f32, f64, c32 or c64", name,
                  ss_scalar_name(vector->scalar));
}

starsolve_status ss_vector_check_range(const char *what, int64_t first, int64_t length,
                                       int64_t count) {
  if (first >= 0 && length >= 0 && first <= count && length <= count - first)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "%" PRId64 " %s from %" PRId64 " on are not within the vector's %" PRId64, length,
                  what, first, count);
}

starsolve_status ss_vector_check_shape(const starsolve_vector *vector, const char *name,
                                       starsolve_scalar scalar, int64_t rows, int64_t columns) {
  if (vector->scalar != scalar)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s holds %s values, but must hold %s", name,
                    ss_scalar_name(vector->scalar), ss_scalar_name(scalar));
  if (vector->rows != rows || vector->columns != columns)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%s is %" PRId64 " x %" PRId64 ", but must be %" PRId64 " x %" PRId64, name,
                    vector->rows, vector->columns, rows, columns);
  return ss_vector_check_free(vector, name, false);
}

starsolve_status ss_vector_check_spread(const starsolve_vector *vector, const char *name,
                                        starsolve_scalar scalar, ss_spread spread,
                                        int64_t columns) {
  SS_CHECK(ss_vector_check_shape(vector, name, scalar, spread.own, columns));
  if (vector->spread.signature != spread.signature)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s has the wrong number of rows on another rank",
                    name);
  return STARSOLVE_SUCCESS;
}
