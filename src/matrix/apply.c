/* The public products y = A x, A^T x and A^H x, and the residual r = b - A x, for a matrix of
 * any kind. They open the matrix as a map at the first call, and cache that map. */
#include "codelets/vector/vector.h"
#include "src/matrix/matrix.h"
#include "src/vector/vector.h"

static starsolve_status check_operands(const starsolve_matrix *matrix, starsolve_transposition how,
                                       const starsolve_vector *x, const starsolve_vector *y,
                                       const char *y_name) {
  if (!x || !y)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a product's vector %s is NULL", x ? y_name : "x");
  if ((uint32_t)how > STARSOLVE_ADJOINT)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%d is not a transposition; give STARSOLVE_PLAIN, _TRANSPOSED or _ADJOINT",
                    (int)how);
  const bool plain = how == STARSOLVE_PLAIN;
  SS_CHECK(ss_vector_check_layout(x, "x", matrix->scalar, plain ? matrix->columns : matrix->rows,
                                  x->columns));
  SS_CHECK(ss_vector_check_layout(y, y_name, matrix->scalar, plain ? matrix->rows : matrix->columns,
                                  x->columns));
  if (ss_vectors_overlap(x, y))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "x and %s must be different vectors that do not overlap", y_name);
  SS_CHECK(ss_vector_check_free(y, y_name, true));
  return matrix->kind->check ? matrix->kind->check(matrix, x, y) : STARSOLVE_SUCCESS;
}

static starsolve_status agree_on_operands(const starsolve_matrix *matrix, starsolve_status status,
                                          starsolve_transposition how, const starsolve_vector *x) {
  const int64_t alike[] = {how, x ? x->columns : 0};
  return ss_ranks_agree_on(matrix->context, status, "the transposition and the number of columns",
                           alike, 2);
}

/* The plain map of a sparse matrix reads the matrix's own values, so it outlasts their changes. */
static starsolve_status open_cached_map(starsolve_matrix *matrix, ss_transposition how,
                                        ss_place place) {
  ss_cached_map *cached = &matrix->cached[how];
  if (cached->map &&
      (cached->version == matrix->version || (how == SS_PLAIN && ss_matrix_is_sparse(matrix))))
    return STARSOLVE_SUCCESS;
  ss_map *map = NULL;
  ss_map_close(cached->map);
  *cached = (ss_cached_map){0};
  SS_CHECK(matrix->kind->open(matrix, (ss_map_use){how, place, 1, 1}, &map));
  *cached = (ss_cached_map){map, matrix->version, place};
  return STARSOLVE_SUCCESS;
}

/* Other ranks wait for the messages of every column, so those go on after a failure. */
static starsolve_status multiply_by_map(starsolve_matrix *matrix, ss_transposition how,
                                        const starsolve_vector *x, starsolve_vector *y) {
  SS_CHECK(open_cached_map(matrix, how, ss_matrix_queue(matrix).place));
  ss_map *map = matrix->cached[how].map;
  const ss_queue queue = {&y->context->sequence, matrix->cached[how].place, 0, 0};
  starsolve_status status = STARSOLVE_SUCCESS;
  for (int64_t j = 0; j < x->columns && (!status || matrix->context->ranks > 1); j++) {
    const ss_column from = ss_column_over(ss_vector_span(x, j), x->scalar, &map->columns);
    const ss_column to = ss_column_over(ss_vector_span(y, j), y->scalar, &map->rows);
    const starsolve_status applied = map->apply(map, queue, &from, &to, NULL);
    status = status ? status : applied;
  }
  return ss_ranks_agree(matrix->context, status);
}

/* The mutex serializes submissions with a cached map, whose workspace then orders the tasks. */
static starsolve_status multiply(const starsolve_matrix *matrix, ss_transposition how,
                                 const starsolve_vector *x, starsolve_vector *y) {
  if (how != SS_PLAIN && ss_matrix_is_sparse(matrix) && !ss_scalar_is_complex(matrix->scalar))
    how = SS_ADJOINT;
  if (how == SS_ADJOINT && matrix->hermitian)
    how = SS_PLAIN;
  if (how == SS_PLAIN && matrix->kind->multiply)
    return matrix->kind->multiply(matrix, x, y);
  starsolve_matrix *shared = (starsolve_matrix *)matrix;
  pthread_mutex_lock(&shared->mutex);
  const starsolve_status status = multiply_by_map(shared, how, x, y);
  pthread_mutex_unlock(&shared->mutex);
  return status;
}

starsolve_status starsolve_matrix_apply_as(const starsolve_matrix *matrix,
                                           starsolve_transposition transposition,
                                           const starsolve_vector *x, starsolve_vector *y) {
  static const ss_transposition internal[] = {[STARSOLVE_PLAIN] = SS_PLAIN,
                                              [STARSOLVE_TRANSPOSED] = SS_TRANSPOSED,
                                              [STARSOLVE_ADJOINT] = SS_ADJOINT};
  SS_REQUIRE(matrix);
  SS_CHECK(agree_on_operands(matrix, check_operands(matrix, transposition, x, y, "y"),
                             transposition, x));
  return multiply(matrix, internal[transposition], x, y);
}

starsolve_status starsolve_matrix_apply(const starsolve_matrix *matrix, const starsolve_vector *x,
                                        starsolve_vector *y) {
  SS_REQUIRE(matrix);
  return starsolve_matrix_apply_as(matrix, STARSOLVE_PLAIN, x, y);
}

static starsolve_status check_residual(const starsolve_matrix *matrix, const starsolve_vector *b,
                                       const starsolve_vector *x, const starsolve_vector *r) {
  SS_CHECK(check_operands(matrix, STARSOLVE_PLAIN, x, r, "r"));
  if (!b)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a residual's vector b is NULL");
  if (ss_vectors_overlap(b, r))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "b and r must be different vectors that do not overlap");
  return ss_vector_check_layout(b, "b", matrix->scalar, matrix->rows, x->columns);
}

starsolve_status starsolve_matrix_residual(const starsolve_matrix *matrix,
                                           const starsolve_vector *b, const starsolve_vector *x,
                                           starsolve_vector *r) {
  SS_REQUIRE(matrix);
  SS_CHECK(agree_on_operands(matrix, check_residual(matrix, b, x, r), STARSOLVE_PLAIN, x));
  SS_CHECK(multiply(matrix, SS_PLAIN, x, r));
  const ss_queue queue =
      ss_context_queue(r->context, (int64_t)matrix->bytes + 2 * ss_vector_bytes(r));
  /* r = b - r */
  const ss_panel terms[] = {ss_vector_panel(b), ss_vector_panel(r)};
  const ss_number signs[] = {{1, 0}, {-1, 0}};
  return ss_ranks_agree(matrix->context, ss_panel_combine_submit(queue, ss_vector_extent(r), 2,
                                                                 signs, terms, terms[1]));
}
