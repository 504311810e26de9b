/* Copies a dense matrix's values from and to a caller's array, which may be by rows or by
 * columns, and may hold one triangle. */
#include "src/base/memory.h"
#include "src/matrix/dense/dense.h"

#include <inttypes.h>
#include <starsolve/dense.h>

/* A caller's array, as `count` runs of `bytes` that are `pitch` bytes apart. */
typedef struct {
  int64_t bytes, count, pitch;
} runs;

static runs runs_of(ss_dense_shape shape, uint32_t flags, int64_t stride) {
  const bool by_rows = flags & STARSOLVE_ROW_MAJOR;
  const int64_t size = ss_scalar_size(shape.scalar), length = by_rows ? shape.columns : shape.rows;
  return (runs){length * size, by_rows ? shape.rows : shape.columns,
                (stride ? stride : length) * size};
}

starsolve_status ss_dense_check_array(ss_dense_shape shape, uint32_t flags, int64_t stride,
                                      const void *values) {
  const runs packed = runs_of(shape, flags, 0);
  const int64_t size = ss_scalar_size(shape.scalar), length = packed.bytes / size;
  if (stride != 0 && (stride < length || stride > INT64_MAX / size / SS_MAX(packed.count, 1)))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the stride cannot be %" PRId64 " for %s of %" PRId64
                    " values; give 0 if there are no gaps",
                    stride, flags & STARSOLVE_ROW_MAJOR ? "rows" : "columns", length);
  if (!values && shape.rows > 0 && shape.columns > 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the array values is NULL");
  return STARSOLVE_SUCCESS;
}

/* Copies between the matrix and an array by rows, through a slab that holds the transpose. */
static starsolve_status exchange_by_rows(const starsolve_matrix *matrix, runs array,
                                         const void *source, void *target) {
  const ss_dense dense = ss_dense_of(matrix);
  const ss_dense_shape shape = dense.shape, transposed = {shape.scalar, shape.columns, shape.rows};
  const int64_t bytes = array.bytes * array.count;
  const ss_queue queue = ss_context_queue(matrix->context, 2 * bytes);
  starsolve_status status = STARSOLVE_SUCCESS;
  char *home = NULL;
  SS_CHECK(ss_memory_check_fits(2 * (double)bytes, "transposing the matrix"));
  SS_CHECK(ss_dense_check_fits(matrix, queue.place, (double)bytes));
  SS_CHECK(SS_NEW(home, bytes));
  ss_slab slab = ss_slab_create(matrix->context->pool, bytes, home);
  if (source) {
    SS_TRY(ss_slab_write(slab, array.bytes, array.count, source, array.pitch));
    SS_TRY(
        ss_dense_arrange_submit(queue, (ss_arrange_arguments){.shape = shape}, slab, dense.values));
  } else {
    SS_TRY(ss_dense_arrange_submit(queue, (ss_arrange_arguments){.shape = transposed}, dense.values,
                                   slab));
    SS_TRY(ss_slab_read(slab, array.bytes, array.count, target, array.pitch));
  }
done:
  ss_slab_destroy(slab);
  ss_free(home);
  return status;
}

/* A complex triangle makes a Hermitian matrix only if its diagonal is real. */
static starsolve_status note_symmetry(starsolve_matrix *matrix, ss_queue queue, ss_mirror mirror) {
  const starsolve_scalar scalar = matrix->scalar;
  if (!ss_scalar_is_complex(scalar) || mirror != SS_MIRROR_CONJUGATE) {
    matrix->hermitian = !ss_scalar_is_complex(scalar) && mirror != SS_MIRROR_NEGATE;
    return STARSOLVE_SUCCESS;
  }
  ss_slab slab =
      ss_slab_create(matrix->context->pool, matrix->rows.own * ss_scalar_size(scalar), NULL);
  const starsolve_status status =
      ss_dense_diagonal_submit(queue, ss_dense_of(matrix), 1, ss_span_of(slab));
  if (!status) {
    const void *diagonal = ss_slab_acquire(slab, STARPU_R);
    matrix->hermitian = !queue.sequence->status;
    for (int64_t i = 0; matrix->hermitian && i < matrix->rows.own; i++)
      matrix->hermitian = ss_scalar_load(scalar, diagonal, i).imaginary == 0;
    ss_slab_release(slab);
  }
  ss_slab_destroy(slab);
  return status;
}

starsolve_status ss_dense_set_values(starsolve_matrix *matrix, const void *values) {
  const ss_dense_state *state = matrix->state;
  const ss_dense_shape shape = state->dense.shape;
  const uint32_t flags = matrix->flags;
  const runs array = runs_of(shape, flags, state->stride);
  const bool by_rows = flags & STARSOLVE_ROW_MAJOR;
  SS_CHECK(ss_dense_check_array(shape, flags, state->stride, values));
  if (matrix->entries == 0)
    return STARSOLVE_SUCCESS;
  matrix->version++;
  matrix->hermitian = false;
  if (by_rows && shape.rows != shape.columns)
    return exchange_by_rows(matrix, array, values, NULL);
  const ss_queue queue = ss_context_queue(matrix->context, array.bytes * array.count);
  const bool arranges = by_rows || ss_flags_is_triangle(flags);
  if (arranges)
    SS_CHECK(ss_dense_check_fits(matrix, queue.place, 0));
  SS_CHECK(ss_slab_write(state->dense.values, array.bytes, array.count, values, array.pitch));
  if (!arranges)
    return STARSOLVE_SUCCESS;
  const ss_arrange_arguments arguments = {.shape = shape,
                                          .in_place = true,
                                          .by_rows = by_rows,
                                          .from_lower = flags & STARSOLVE_LOWER,
                                          .from_upper = flags & STARSOLVE_UPPER,
                                          .mirror = ss_flags_mirror(flags)};
  SS_CHECK(ss_dense_arrange_submit(queue, arguments, NULL, state->dense.values));
  return ss_flags_is_triangle(flags) ? note_symmetry(matrix, queue, arguments.mirror)
                                     : STARSOLVE_SUCCESS;
}

starsolve_status starsolve_matrix_get_dense(const starsolve_matrix *matrix, uint32_t flags,
                                            int64_t stride, void *values) {
  SS_REQUIRE(matrix);
  if (matrix->kind != &ss_dense_kind)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "%s needs a dense matrix, not %s", __func__,
                    matrix->kind->name);
  const ss_dense dense = ss_dense_of(matrix);
  SS_CHECK(ss_flags_check(flags, STARSOLVE_ROW_MAJOR));
  SS_CHECK(ss_dense_check_array(dense.shape, flags, stride, values));
  const runs array = runs_of(dense.shape, flags, stride);
  if (flags && matrix->entries > 0)
    SS_CHECK(exchange_by_rows(matrix, array, NULL, values));
  else
    SS_CHECK(ss_slab_read(dense.values, array.bytes, array.count, values, array.pitch));
  return ss_sequence_peek(&matrix->context->sequence);
}
