/* Sets, gets, fills and copies the values of a vector of any type. */
#include "src/vector/vector.h"

#include <math.h>

starsolve_status starsolve_vector_set_values(starsolve_vector *vector, int64_t stride,
                                             const void *values) {
  SS_REQUIRE(vector);
  int64_t pitch = 0;
  SS_CHECK(ss_vector_check_array(vector, stride, values, &pitch));
  SS_CHECK(ss_vector_check_free(vector, "the vector", true));
  return ss_slab_write_region(vector->slab, ss_vector_region(vector), values, pitch);
}

starsolve_status starsolve_vector_get_values(const starsolve_vector *vector, int64_t stride,
                                             void *values) {
  SS_REQUIRE(vector);
  int64_t pitch = 0;
  SS_CHECK(ss_vector_check_array(vector, stride, values, &pitch));
  SS_CHECK(ss_vector_check_free(vector, "the vector", false));
  SS_CHECK(ss_slab_read_region(vector->slab, ss_vector_region(vector), values, pitch));
  return ss_sequence_peek(&vector->context->sequence);
}

starsolve_status starsolve_vector_set_rows(starsolve_vector *vector, int64_t first, int64_t rows,
                                           int64_t stride, const void *values) {
  SS_REQUIRE(vector);
  SS_CHECK(ss_vector_check_range("rows", first, rows, vector->rows));
  starsolve_vector part = ss_vector_rows(vector, first, rows);
  return starsolve_vector_set_values(&part, stride, values);
}

starsolve_status starsolve_vector_get_rows(const starsolve_vector *vector, int64_t first,
                                           int64_t rows, int64_t stride, void *values) {
  SS_REQUIRE(vector);
  SS_CHECK(ss_vector_check_range("rows", first, rows, vector->rows));
  const starsolve_vector part = ss_vector_rows(vector, first, rows);
  return starsolve_vector_get_values(&part, stride, values);
}

static starsolve_status check_whole(starsolve_scalar scalar, double value) {
  const double limit = scalar == STARSOLVE_I64 ? 0x1p63 : scalar == STARSOLVE_I32 ? 0x1p31 : 256;
  const double least = scalar == STARSOLVE_BYTE ? 0 : -limit;
  if (scalar <= STARSOLVE_C64 || (value >= least && value < limit && value == floor(value)))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a vector of %s values cannot hold %.17g",
                  ss_scalar_name(scalar), value);
}

starsolve_status starsolve_vector_fill(starsolve_vector *vector, double real, double imaginary) {
  SS_REQUIRE(vector);
  const ss_number value = {real, imaginary};
  SS_CHECK(ss_vector_check_imaginary(vector, value));
  SS_CHECK(check_whole(vector->scalar, real));
  SS_CHECK(ss_vector_check_free(vector, "the vector", true));
  ss_locality locality = {0};
  ss_locality_add(&locality, vector, STARPU_W);
  return ss_panel_fill_submit(ss_locality_queue(&locality, vector->context),
                              ss_vector_extent(vector), value, ss_vector_panel(vector));
}

starsolve_status starsolve_vector_copy(const starsolve_vector *source, starsolve_vector *target) {
  SS_REQUIRE(source);
  SS_REQUIRE(target);
  SS_CHECK(
      ss_vector_check_layout(target, "target", source->scalar, source->layout, source->columns));
  SS_CHECK(ss_vector_check_operand(source, "source", target));
  if (ss_vectors_coincide(source, target))
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_vector_check_free(target, "target", true));
  ss_locality locality = {0};
  ss_locality_add(&locality, source, STARPU_R);
  ss_locality_add(&locality, target, STARPU_W);
  return ss_panel_copy_submit(ss_locality_queue(&locality, target->context),
                              ss_vector_extent(target), ss_vector_panel(source),
                              ss_vector_panel(target));
}

starsolve_status starsolve_vector_copy_rows(const starsolve_vector *source, int64_t first,
                                            int64_t rows, int64_t target_first,
                                            starsolve_vector *target) {
  SS_REQUIRE(source);
  SS_REQUIRE(target);
  SS_CHECK(ss_vector_check_range("rows of the source", first, rows, source->rows));
  SS_CHECK(ss_vector_check_range("rows of the target", target_first, rows, target->rows));
  const starsolve_vector from = ss_vector_rows(source, first, rows);
  starsolve_vector to = ss_vector_rows(target, target_first, rows);
  return starsolve_vector_copy(&from, &to);
}
