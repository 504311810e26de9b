/* Creates and destroys a dense matrix, scales it, and holds the descriptor of its kind. */
#include "src/base/memory.h"
#include "src/matrix/dense/dense.h"
#include "src/vector/vector.h"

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

starsolve_status ss_dense_check_fits(const starsolve_matrix *matrix, ss_place place, double more) {
  const double bytes = place & SS_ON_CUDA ? ss_dense_missing_on_device(matrix) + more : 0;
  const double available = bytes > 1e6 ? (double)ss_device_free_bytes() : bytes;
  if (bytes <= available)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "the matrix needs %.0f bytes (%.2f GB), but the GPU has %.2f GB free; device=cpu "
                  "uses the host's memory",
                  bytes, bytes / 1e9, available / 1e9);
}

static starsolve_status diagonal(const starsolve_matrix *matrix, ss_queue queue, int32_t size,
                                 ss_span target) {
  SS_CHECK(ss_dense_check_fits(matrix, queue.place, 0));
  return ss_dense_diagonal_submit(ss_queue_for(queue, 0), ss_dense_of(matrix), size, target);
}

static starsolve_status scale(starsolve_matrix *matrix, ss_number factor,
                              const starsolve_vector *left, const starsolve_vector *right) {
  const ss_queue queue = ss_context_queue(matrix->context, (int64_t)matrix->bytes);
  const ss_span ones = {0};
  SS_CHECK(ss_dense_check_fits(matrix, queue.place, 0));
  SS_CHECK(ss_dense_scale_submit(queue, ss_dense_of(matrix), factor,
                                 left ? ss_vector_span(left, 0) : ones,
                                 right ? ss_vector_span(right, 0) : ones));
  matrix->version++;
  matrix->hermitian &=
      factor.imaginary == 0 && left == right && !(left && ss_scalar_is_complex(matrix->scalar));
  return STARSOLVE_SUCCESS;
}

const ss_matrix_kind ss_dense_kind = {.name = "a dense matrix",
                                      .destroy = destroy,
                                      .open = ss_dense_open,
                                      .diagonal = diagonal,
                                      .norm = ss_dense_norm,
                                      .set_values = ss_dense_set_values,
                                      .column_norm = ss_dense_column_norm,
                                      .frobenius_norm = ss_dense_frobenius_norm,
                                      .scale = scale};

static starsolve_status check_shape(int64_t rows, int64_t columns, uint32_t flags) {
  SS_CHECK(ss_flags_check(flags, STARSOLVE_ROW_MAJOR | STARSOLVE_ONE_BASED | STARSOLVE_LOWER |
                                     STARSOLVE_UPPER | STARSOLVE_SYMMETRIC | STARSOLVE_SKEW));
  if (SS_MIN(rows, columns) < 0 || SS_MAX(rows, columns) > SS_MATRIX_LIMIT)
    return SS_ERROR(SS_MIN(rows, columns) < 0 ? STARSOLVE_ERROR_ARGUMENT
                                              : STARSOLVE_ERROR_UNSUPPORTED,
                    "a matrix cannot be %" PRId64 " x %" PRId64 ": each must be from 0 to %d", rows,
                    columns, SS_MATRIX_LIMIT);
  if (ss_flags_is_triangle(flags) && rows != columns)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a matrix given as a triangle must be square, not %" PRId64 " x %" PRId64, rows,
                    columns);
  return STARSOLVE_SUCCESS;
}

static starsolve_status fill_in(starsolve_matrix *matrix, ss_dense_shape shape, int64_t stride,
                                const void *values, uint32_t flags) {
  const int64_t bytes = (int64_t)ss_dense_bytes(shape);
  ss_dense_state *state = NULL;
  char *home = NULL;
  SS_CHECK(SS_NEW_ZEROED(state, 1));
  matrix->state = state;
  matrix->flags = flags;
  matrix->entries = (int64_t)shape.rows * shape.columns;
  matrix->bytes = (double)bytes;
  SS_CHECK(SS_NEW(home, SS_MAX(bytes, 1)));
  *state =
      (ss_dense_state){{shape, ss_slab_create(matrix->context->pool, bytes, home)}, home, stride};
  return ss_dense_set_values(matrix, values);
}

starsolve_status starsolve_matrix_create_dense(starsolve_context *context, starsolve_scalar scalar,
                                               int64_t rows, int64_t columns, int64_t stride,
                                               const void *values, uint32_t flags,
                                               starsolve_matrix **matrix) {
  SS_REQUIRE_RESULT(matrix);
  SS_REQUIRE(context);
  if (context->ranks > 1)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "a dense matrix cannot be spread over %d ranks; make it in a context of one "
                    "rank, such as one over MPI_COMM_SELF",
                    context->ranks);
  SS_CHECK(ss_scalar_check(scalar));
  SS_CHECK(check_shape(rows, columns, flags));
  const ss_dense_shape shape = {scalar, (int32_t)rows, (int32_t)columns};
  SS_CHECK(ss_memory_check_fits(ss_dense_bytes(shape), "the matrix"));
  SS_CHECK(ss_dense_check_array(shape, flags, stride, values));
  ss_layout own_rows, own_columns;
  SS_CHECK(ss_layout_create(context, STARSOLVE_SUCCESS, rows, &own_rows));
  SS_CHECK(ss_layout_create(context, STARSOLVE_SUCCESS, columns, &own_columns));
  SS_CHECK(ss_matrix_create(context, &ss_dense_kind, scalar, own_rows, own_columns, matrix));
  return ss_matrix_destroy_on_failure(fill_in(*matrix, shape, stride, values, flags), matrix);
}
