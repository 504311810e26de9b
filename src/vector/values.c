#include "src/vector/vector.h"

#include <inttypes.h>

/* The bytes between the caller's columns. */
static starsolve_status pitch_of(const starsolve_vector *vector, int64_t stride, const void *values,
                                 int64_t *pitch) {
  if (!values && ss_vector_bytes(vector) > 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the array of a vector's values is NULL");
  if ((stride != 0 && stride < vector->rows) ||
      __builtin_mul_overflow(stride ? stride : vector->rows, ss_scalar_size(vector->scalar), pitch))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a stride of %" PRId64 " does not suit %" PRId64
                    " rows; give 0 or at least that",
                    stride, vector->rows);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_vector_set_values(starsolve_vector *vector, int64_t stride,
                                             const void *values) {
  SS_REQUIRE(vector);
  int64_t pitch = 0;
  SS_CHECK(pitch_of(vector, stride, values, &pitch));
  return ss_slab_write(vector->slab, vector->rows * ss_scalar_size(vector->scalar), vector->columns,
                       values, pitch);
}

starsolve_status starsolve_vector_get_values(const starsolve_vector *vector, int64_t stride,
                                             void *values) {
  SS_REQUIRE(vector);
  int64_t pitch = 0;
  SS_CHECK(pitch_of(vector, stride, values, &pitch));
  SS_CHECK(ss_slab_read(vector->slab, vector->rows * ss_scalar_size(vector->scalar),
                        vector->columns, values, pitch));
  return ss_sequence_peek(&vector->context->sequence);
}

starsolve_status starsolve_vector_fill(starsolve_vector *vector, double real, double imaginary) {
  SS_REQUIRE(vector);
  if (imaginary != 0 && !ss_scalar_is_complex(vector->scalar))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "an %s vector cannot hold the imaginary part %g",
                    ss_scalar_name(vector->scalar), imaginary);
  return ss_fill_submit(ss_context_queue(vector->context, ss_vector_bytes(vector)), vector->scalar,
                        vector->rows * vector->columns, (ss_number){real, imaginary}, vector->slab);
}

starsolve_status starsolve_vector_copy(const starsolve_vector *source, starsolve_vector *target) {
  SS_REQUIRE(source);
  SS_REQUIRE(target);
  SS_CHECK(ss_vector_check_shape(target, "target", source->scalar, source->rows, source->columns));
  if (source == target)
    return STARSOLVE_SUCCESS;
  return ss_copy_submit(ss_context_queue(target->context, 2 * ss_vector_bytes(source)),
                        source->scalar, source->rows * source->columns, source->slab, target->slab);
}
