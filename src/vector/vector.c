#include "src/vector/vector.h"

#include "codelets/vector/vector.h"
#include "src/runtime/memory.h"

#include <inttypes.h>

starsolve_vector ss_vector_over(starsolve_context *context, starsolve_scalar scalar,
                                ss_spread spread, ss_span span) {
  return (starsolve_vector){.context = context,
                            .scalar = scalar,
                            .rows = spread.own,
                            .columns = 1,
                            .stride = spread.own,
                            .spread = spread,
                            .slab = span.slab,
                            .offset = span.offset,
                            .partial = span.partial};
}

starsolve_status ss_vector_create(starsolve_context *context, starsolve_scalar scalar,
                                  ss_spread spread, int64_t columns, starsolve_vector **vector) {
  *vector = NULL;
  SS_CHECK(ss_memory_check_fits(
      (double)spread.own * (double)columns * (double)ss_scalar_size(scalar), "the vector"));
  starsolve_vector *made = NULL;
  SS_CHECK(SS_NEW(made, 1));
  *made = ss_vector_over(context, scalar, spread, ss_span_of(NULL));
  made->columns = columns;
  made->home = ss_memory_allocate(ss_vector_bytes(made), 1, true);
  if (!made->home) {
    ss_free(made);
    return STARSOLVE_ERROR_MEMORY;
  }
  made->slab = ss_slab_create(context->pool, ss_vector_bytes(made), made->home);
  ss_context_retain(context);
  *vector = made;
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_vector_create(starsolve_context *context, starsolve_scalar scalar,
                                         int64_t rows, int64_t columns, starsolve_vector **vector) {
  SS_REQUIRE(vector);
  *vector = NULL;
  SS_REQUIRE(context);
  starsolve_status status = scalar > STARSOLVE_C64 && scalar <= STARSOLVE_BYTE
                                ? STARSOLVE_SUCCESS
                                : ss_scalar_check(scalar);
  if (rows < 0 || columns < 0)
    status =
        SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                 "a vector cannot be %" PRId64 " x %" PRId64 ": a size is negative", rows, columns);
  ss_spread spread;
  SS_CHECK(ss_spread_create(context, status, rows, &spread));
  status = ss_ranks_agree(context, ss_vector_create(context, scalar, spread, columns, vector));
  if (status) {
    starsolve_vector_destroy(*vector);
    *vector = NULL;
  }
  return status;
}

bool ss_vectors_overlap(const starsolve_vector *a, const starsolve_vector *b) {
  return a->slab == b->slab;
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

starsolve_status starsolve_vector_destroy(starsolve_vector *vector) {
  if (!vector)
    return STARSOLVE_SUCCESS;
  if (vector->attachment)
    vector->free_attachment(vector->attachment);
  ss_slab_destroy(vector->slab);
  ss_free(vector->home);
  starsolve_context_destroy(vector->context);
  ss_free(vector);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_vector_get_shape(const starsolve_vector *vector,
                                            starsolve_scalar *scalar, int64_t *rows,
                                            int64_t *columns) {
  SS_REQUIRE(vector);
  if (scalar)
    *scalar = vector->scalar;
  if (rows)
    *rows = vector->rows;
  if (columns)
    *columns = vector->columns;
  return STARSOLVE_SUCCESS;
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
  return STARSOLVE_SUCCESS;
}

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
