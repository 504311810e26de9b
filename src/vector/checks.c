/* Checks the vectors that a call is given: their type, layout and overlap, and whether the
 * caller has them acquired. */
#include "src/vector/vector.h"

#include <inttypes.h>

starsolve_status ss_vector_check_free(const starsolve_vector *vector, const char *name,
                                      bool writes) {
  const ss_slab_notes *notes = ss_slab_get_notes(vector->slab);
  const int32_t held = notes ? notes->modes[0] | notes->modes[1] : 0;
  if (writes ? held == 0 : !(held & STARPU_W))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_STATE,
                  "%s%s is acquired for %s; call starsolve_vector_release first", name,
                  vector->holds > 0 ? "" : ", or a view of the same values,",
                  held & STARPU_W ? "writing" : "reading");
}

starsolve_status ss_vector_check_array(const starsolve_vector *vector, int64_t stride,
                                       const void *values, int64_t *pitch) {
  int64_t reach = 0;
  if (!values && vector->rows > 0 && vector->columns > 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the array of a vector's values is NULL");
  if ((stride != 0 && stride < vector->rows) ||
      __builtin_mul_overflow(stride ? stride : vector->rows, ss_scalar_size(vector->scalar),
                             pitch) ||
      __builtin_mul_overflow(*pitch, vector->columns, &reach))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a stride of %" PRId64 " is invalid for %" PRId64
                    " rows; give 0 or at least that",
                    stride, vector->rows);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_vector_check_imaginary(const starsolve_vector *vector, ss_number number) {
  if (number.imaginary == 0 || ss_scalar_is_complex(vector->scalar))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "an %s vector cannot hold the imaginary part %g",
                  ss_scalar_name(vector->scalar), number.imaginary);
}

starsolve_status ss_vector_check_operand(const starsolve_vector *input, const char *name,
                                         const starsolve_vector *result) {
  SS_CHECK(ss_vector_check_layout(input, name, result->scalar, result->layout, result->columns));
  if (ss_vectors_coincide(input, result) || !ss_vectors_overlap(input, result))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s overlaps the result in part; copy it first", name);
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

starsolve_status ss_vector_check_layout(const starsolve_vector *vector, const char *name,
                                        starsolve_scalar scalar, ss_layout layout,
                                        int64_t columns) {
  SS_CHECK(ss_vector_check_shape(vector, name, scalar, layout.own, columns));
  if (vector->layout.signature != layout.signature)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s has the wrong number of rows on another rank",
                    name);
  return STARSOLVE_SUCCESS;
}
