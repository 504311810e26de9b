/* A dense matrix's life, and its values on their way in and out. */
#include "src/dense/dense.h"
#include "src/runtime/memory.h"

#include <inttypes.h>
#include <starsolve/dense.h>

static void destroy(starsolve_matrix *matrix) {
  ss_dense_state *state = matrix->state;
  if (state) {
    ss_slab_destroy(state->dense.values);
    ss_free(state->home);
  }
  ss_free(state);
}

double ss_dense_missing_on_device(const starsolve_matrix *matrix) {
  const ss_dense dense = ss_dense_of(matrix);
  return starpu_data_test_if_allocated_on_node(dense.values, ss_runtime_machine()->device_node)
             ? 0
             : ss_dense_bytes(dense.shape);
}

starsolve_status ss_dense_check_room(const starsolve_matrix *matrix, ss_place place, double more) {
  const double bytes = place & SS_ON_CUDA ? ss_dense_missing_on_device(matrix) + more : 0;
  const double available = bytes > 1e6 ? (double)ss_device_free_bytes() : bytes;
  if (bytes <= available)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "the matrix needs %.0f bytes (%.2f GB), but the GPU has %.2f GB free; device=cpu "
                  "uses the host's memory",
                  bytes, bytes / 1e9, available / 1e9);
}

/* A caller's array, as `count` runs of `bytes` that are `pitch` bytes apart. */
typedef struct {
  int64_t bytes, count, pitch;
} runs;

static runs runs_of(ss_dense_shape shape, uint32_t layout, int64_t stride) {
  const bool by_rows = layout & STARSOLVE_ROW_MAJOR;
  const int64_t size = ss_scalar_size(shape.scalar), length = by_rows ? shape.columns : shape.rows;
  return (runs){length * size, by_rows ? shape.rows : shape.columns,
                (stride ? stride : length) * size};
}

static starsolve_status check_array(ss_dense_shape shape, uint32_t layout, int64_t stride,
                                    const void *values) {
  const runs packed = runs_of(shape, layout, 0);
  const int64_t size = ss_scalar_size(shape.scalar), length = packed.bytes / size;
  if (stride != 0 && (stride < length || stride > INT64_MAX / size / SS_MAX(packed.count, 1)))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the stride cannot be %" PRId64 " for %s of %" PRId64
                    " values; give 0 if there are no gaps",
                    stride, layout & STARSOLVE_ROW_MAJOR ? "rows" : "columns", length);
  if (!values && shape.rows > 0 && shape.columns > 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the array values is NULL");
  return STARSOLVE_SUCCESS;
}

/* Copies between the matrix and an array by rows, through a slab that holds the transpose. */
static starsolve_status exchange_by_rows(const starsolve_matrix *matrix, runs array,
                                         const void *source, void *target) {
  const ss_dense dense = ss_dense_of(matrix);
  const ss_dense_shape shape = dense.shape, turned = {shape.scalar, shape.columns, shape.rows};
  const int64_t bytes = array.bytes * array.count;
  const ss_queue queue = ss_context_queue(matrix->context, 2 * bytes);
  starsolve_status status = STARSOLVE_SUCCESS;
  char *home = NULL;
  SS_CHECK(ss_memory_check_fits(2 * (double)bytes, "transposing the matrix"));
  SS_CHECK(ss_dense_check_room(matrix, queue.place, (double)bytes));
  SS_CHECK(SS_NEW(home, bytes));
  ss_slab slab = ss_slab_create(matrix->context->pool, bytes, home);
  if (source) {
    SS_TRY(ss_slab_write(slab, array.bytes, array.count, source, array.pitch));
    SS_TRY(
        ss_dense_arrange_submit(queue, (ss_arrange_arguments){.shape = shape}, slab, dense.values));
  } else {
    SS_TRY(ss_dense_arrange_submit(queue, (ss_arrange_arguments){.shape = turned}, dense.values,
                                   slab));
    SS_TRY(ss_slab_read(slab, array.bytes, array.count, target, array.pitch));
  }
done:
  ss_slab_destroy(slab);
  ss_free(home);
  return status;
}

static ss_mirror mirror_of(uint32_t layout) {
  if (layout & STARSOLVE_SKEW)
    return SS_MIRROR_NEGATE;
  return layout & STARSOLVE_SYMMETRIC ? SS_MIRROR_SAME : SS_MIRROR_CONJUGATE;
}

static starsolve_status set_values(starsolve_matrix *matrix, const void *values) {
  const ss_dense_state *state = matrix->state;
  const ss_dense_shape shape = state->dense.shape;
  const uint32_t layout = matrix->layout;
  const runs array = runs_of(shape, layout, state->stride);
  const bool by_rows = layout & STARSOLVE_ROW_MAJOR;
  SS_CHECK(check_array(shape, layout, state->stride, values));
  if (matrix->entries == 0)
    return STARSOLVE_SUCCESS;
  matrix->version++;
  if (by_rows && shape.rows != shape.columns)
    return exchange_by_rows(matrix, array, values, NULL);
  const ss_queue queue = ss_context_queue(matrix->context, array.bytes * array.count);
  const bool arranges = by_rows || ss_layout_is_triangle(layout);
  if (arranges)
    SS_CHECK(ss_dense_check_room(matrix, queue.place, 0));
  SS_CHECK(ss_slab_write(state->dense.values, array.bytes, array.count, values, array.pitch));
  if (!arranges)
    return STARSOLVE_SUCCESS;
  const ss_arrange_arguments arguments = {.shape = shape,
                                          .in_place = true,
                                          .by_rows = by_rows,
                                          .from_lower = layout & STARSOLVE_LOWER,
                                          .from_upper = layout & STARSOLVE_UPPER,
                                          .mirror = mirror_of(layout)};
  return ss_dense_arrange_submit(queue, arguments, NULL, state->dense.values);
}

static starsolve_status diagonal(const starsolve_matrix *matrix, ss_queue queue, int32_t size,
                                 ss_span target) {
  SS_CHECK(ss_dense_check_room(matrix, queue.place, 0));
  return ss_dense_diagonal_submit(ss_queue_for(queue, 0), ss_dense_of(matrix), size, target);
}

const ss_matrix_kind ss_dense_kind = {.name = "a dense matrix",
                                      .destroy = destroy,
                                      .open = ss_dense_open,
                                      .diagonal = diagonal,
                                      .norm = ss_dense_norm,
                                      .set_values = set_values};

static starsolve_status check_shape(int64_t rows, int64_t columns, uint32_t layout) {
  SS_CHECK(ss_layout_check(layout, STARSOLVE_ROW_MAJOR | STARSOLVE_ONE_BASED | STARSOLVE_LOWER |
                                       STARSOLVE_UPPER | STARSOLVE_SYMMETRIC | STARSOLVE_SKEW));
  if (SS_MIN(rows, columns) < 0 || SS_MAX(rows, columns) > SS_MATRIX_LIMIT)
    return SS_ERROR(SS_MIN(rows, columns) < 0 ? STARSOLVE_ERROR_ARGUMENT
                                              : STARSOLVE_ERROR_UNSUPPORTED,
                    "a matrix cannot be %" PRId64 " x %" PRId64 ": each must be from 0 to %d", rows,
                    columns, SS_MATRIX_LIMIT);
  if (ss_layout_is_triangle(layout) && rows != columns)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a matrix given as a triangle must be square, not %" PRId64 " x %" PRId64, rows,
                    columns);
  return STARSOLVE_SUCCESS;
}

static starsolve_status fill_in(starsolve_matrix *matrix, ss_dense_shape shape, int64_t stride,
                                const void *values, uint32_t layout) {
  const ss_mirror mirror = mirror_of(layout);
  const int64_t bytes = (int64_t)ss_dense_bytes(shape);
  ss_dense_state *state = NULL;
  char *home = NULL;
  SS_CHECK(SS_NEW_ZEROED(state, 1));
  matrix->state = state;
  matrix->layout = layout;
  matrix->entries = (int64_t)shape.rows * shape.columns;
  matrix->bytes = (double)bytes;
  matrix->hermitian = ss_layout_is_triangle(layout) &&
                      (mirror == SS_MIRROR_CONJUGATE ||
                       (mirror == SS_MIRROR_SAME && !ss_scalar_is_complex(shape.scalar)));
  SS_CHECK(SS_NEW(home, SS_MAX(bytes, 1)));
  *state =
      (ss_dense_state){{shape, ss_slab_create(matrix->context->pool, bytes, home)}, home, stride};
  return set_values(matrix, values);
}

starsolve_status starsolve_matrix_create_dense(starsolve_context *context, starsolve_scalar scalar,
                                               int64_t rows, int64_t columns, int64_t stride,
                                               const void *values, uint32_t layout,
                                               starsolve_matrix **matrix) {
  SS_REQUIRE(matrix);
  *matrix = NULL;
  SS_REQUIRE(context);
  if (context->ranks > 1)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "a dense matrix cannot be spread over %d ranks; make it in a context of one "
                    "rank, such as one over MPI_COMM_SELF",
                    context->ranks);
  SS_CHECK(ss_scalar_check(scalar));
  SS_CHECK(check_shape(rows, columns, layout));
  const ss_dense_shape shape = {scalar, (int32_t)rows, (int32_t)columns};
  SS_CHECK(ss_memory_check_fits(ss_dense_bytes(shape), "the matrix"));
  SS_CHECK(check_array(shape, layout, stride, values));
  ss_spread own_rows, own_columns;
  starsolve_matrix *made = NULL;
  SS_CHECK(ss_spread_create(context, STARSOLVE_SUCCESS, rows, &own_rows));
  SS_CHECK(ss_spread_create(context, STARSOLVE_SUCCESS, columns, &own_columns));
  SS_CHECK(ss_matrix_create(context, &ss_dense_kind, scalar, own_rows, own_columns, &made));
  const starsolve_status status = fill_in(made, shape, stride, values, layout);
  if (status)
    starsolve_matrix_destroy(made);
  else
    *matrix = made;
  return status;
}

starsolve_status starsolve_matrix_get_dense(const starsolve_matrix *matrix, uint32_t layout,
                                            int64_t stride, void *values) {
  SS_REQUIRE(matrix);
  if (matrix->kind != &ss_dense_kind)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "%s needs a dense matrix, not %s", __func__,
                    matrix->kind->name);
  const ss_dense dense = ss_dense_of(matrix);
  SS_CHECK(ss_layout_check(layout, STARSOLVE_ROW_MAJOR));
  SS_CHECK(check_array(dense.shape, layout, stride, values));
  const runs array = runs_of(dense.shape, layout, stride);
  if (layout && matrix->entries > 0)
    SS_CHECK(exchange_by_rows(matrix, array, NULL, values));
  else
    SS_CHECK(ss_slab_read(dense.values, array.bytes, array.count, values, array.pitch));
  return ss_sequence_peek(&matrix->context->sequence);
}
