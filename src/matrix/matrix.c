/* Creates, destroys and describes a matrix of any kind. The calls that change or measure one
 * check their arguments here, and then go to its kind. The products are in apply.c. */
#include "src/matrix/matrix.h"

#include "src/base/memory.h"
#include "src/base/names.h"
#include "src/vector/vector.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

starsolve_status ss_matrix_create(starsolve_context *context, const ss_matrix_kind *kind,
                                  starsolve_scalar scalar, ss_layout rows, ss_layout columns,
                                  starsolve_matrix **matrix) {
  SS_CHECK(SS_NEW(*matrix, 1));
  **matrix = (starsolve_matrix){.references = 1,
                                .context = ss_context_retain(context),
                                .kind = kind,
                                .scalar = scalar,
                                .rows = rows,
                                .columns = columns};
  pthread_mutex_init(&(*matrix)->mutex, NULL);
  return STARSOLVE_SUCCESS;
}

starsolve_matrix *ss_matrix_retain(starsolve_matrix *matrix) {
  matrix->references++;
  return matrix;
}

starsolve_status starsolve_matrix_destroy(starsolve_matrix *matrix) {
  if (!matrix || ss_process_is_inherited() || --matrix->references > 0)
    return STARSOLVE_SUCCESS;
  for (int32_t k = 0; k < SS_LENGTH(matrix->cached); k++)
    ss_map_close(matrix->cached[k].map);
  matrix->kind->destroy(matrix);
  ss_free(matrix->modes.values);
  ss_free(matrix->null_spaces[0].values);
  ss_free(matrix->null_spaces[1].values);
  ss_free(matrix->in_second_field);
  ss_slab_destroy(matrix->diagonal_sizes);
  if (matrix->discretization)
    matrix->discretization->destroy(matrix->discretization);
  pthread_mutex_destroy(&matrix->mutex);
  starsolve_context_destroy(matrix->context);
  ss_free(matrix);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_matrix_destroy_on_failure(starsolve_status status, starsolve_matrix **matrix) {
  if (status) {
    starsolve_matrix_destroy(*matrix);
    *matrix = NULL;
  }
  return status;
}

ss_queue ss_matrix_queue(const starsolve_matrix *matrix) {
  const int64_t vectors = (matrix->rows.own + matrix->columns.own) * ss_scalar_size(matrix->scalar);
  return ss_context_queue(matrix->context, (int64_t)matrix->bytes + vectors);
}

starsolve_status ss_matrix_check_size(starsolve_scalar scalar, int64_t rows, int64_t columns,
                                      int64_t entries) {
  const bool negative = rows < 0 || columns < 0 || entries < 0;
  if (negative || SS_MAX(entries, SS_MAX(rows, columns)) > SS_MATRIX_LIMIT)
    return SS_ERROR(negative ? STARSOLVE_ERROR_ARGUMENT : STARSOLVE_ERROR_UNSUPPORTED,
                    "a matrix cannot be %" PRId64 " x %" PRId64 " with %" PRId64
                    " entries: each must be from 0 to %d",
                    rows, columns, entries, SS_MATRIX_LIMIT);
  /* While it is built, an entry has a sort key, a column and a value; a row has two cursors. */
  return ss_memory_check_fits(8 * (double)rows + (double)(entries * (12 + ss_scalar_size(scalar))),
                              "the matrix");
}

bool ss_matrix_is_mirrored(const starsolve_matrix *matrix) {
  const ss_mirror mirror = matrix->value_map.mirror;
  return ss_flags_is_triangle(matrix->flags) &&
         (mirror == SS_MIRROR_CONJUGATE ||
          (mirror == SS_MIRROR_SAME && !ss_scalar_is_complex(matrix->scalar)));
}

starsolve_status starsolve_matrix_get_shape(const starsolve_matrix *matrix,
                                            starsolve_scalar *scalar, int64_t *rows,
                                            int64_t *columns) {
  SS_REQUIRE(matrix);
  if (scalar)
    *scalar = matrix->scalar;
  ss_give(rows, matrix->rows.own);
  ss_give(columns, matrix->columns.own);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_matrix_get_range(const starsolve_matrix *matrix, int64_t *first_row,
                                            int64_t *first_column, int64_t *total_rows,
                                            int64_t *total_columns) {
  SS_REQUIRE(matrix);
  ss_give(first_row, matrix->rows.first);
  ss_give(first_column, matrix->columns.first);
  ss_give(total_rows, matrix->rows.total);
  ss_give(total_columns, matrix->columns.total);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_matrix_get_stat(const starsolve_matrix *matrix, const char *name,
                                           double *value) {
  SS_REQUIRE(matrix);
  SS_REQUIRE(name);
  SS_REQUIRE(value);
  const bool sparse = ss_matrix_is_sparse(matrix);
  const ss_stat stats[] = {{"nnz", (double)(sparse ? matrix->nnz : matrix->entries)},
                           {"nnz.own", (double)(sparse ? matrix->own_nnz : matrix->entries)},
                           {"entries", (double)matrix->entries}};
  int32_t index = 0;
  SS_CHECK(SS_FIND("statistic", name, stats, &index));
  if (!matrix->kind->set_values)
    return ss_matrix_refuse(matrix, "count its entries, since it stores none");
  *value = stats[index].value;
  return STARSOLVE_SUCCESS;
}

static starsolve_status check_changeable(const starsolve_matrix *matrix, bool able,
                                         const char *what) {
  if (matrix->is_block)
    return SS_ERROR(STARSOLVE_ERROR_STATE,
                    "a rank's block cannot %s; change the matrix that it comes from", what);
  return able ? STARSOLVE_SUCCESS : ss_matrix_refuse(matrix, what);
}

static starsolve_status check_values(const starsolve_matrix *matrix, const void *values) {
  SS_CHECK(check_changeable(matrix, matrix->kind->set_values, "be given values"));
  if (!values && matrix->entries > 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "starsolve_matrix_set_values: values is NULL");
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_matrix_set_values(starsolve_matrix *matrix, const void *values) {
  SS_REQUIRE(matrix);
  SS_CHECK(ss_ranks_agree(matrix->context, check_values(matrix, values)));
  return matrix->kind->set_values(matrix, values);
}

static starsolve_status check_factor(const starsolve_matrix *matrix, ss_number factor) {
  SS_CHECK(check_changeable(matrix, matrix->kind->scale, "be scaled"));
  if (!isfinite(factor.real) || !isfinite(factor.imaginary))
    return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "a matrix cannot be scaled by %g%+gi", factor.real,
                    factor.imaginary);
  if (factor.imaginary != 0 && !ss_scalar_is_complex(matrix->scalar))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "an %s matrix cannot be scaled by the imaginary part %g",
                    ss_scalar_name(matrix->scalar), factor.imaginary);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_matrix_scale(starsolve_matrix *matrix, double real, double imaginary) {
  SS_REQUIRE(matrix);
  const ss_number factor = {real + 0.0, imaginary + 0.0}; /* -0 becomes 0 */
  int64_t bits[2];
  memcpy(bits, &factor, sizeof bits);
  SS_CHECK(ss_ranks_agree_on(matrix->context, check_factor(matrix, factor),
                             "the bits of the factor", bits, 2));
  return matrix->kind->scale(matrix, factor, NULL, NULL);
}

static starsolve_status check_sides(const starsolve_matrix *matrix, const starsolve_vector *left,
                                    const starsolve_vector *right) {
  SS_CHECK(check_changeable(matrix, matrix->kind->scale, "be scaled"));
  if (left)
    SS_CHECK(ss_vector_check_layout(left, "left", matrix->scalar, matrix->rows, 1));
  if (right)
    SS_CHECK(ss_vector_check_layout(right, "right", matrix->scalar, matrix->columns, 1));
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_matrix_scale_sides(starsolve_matrix *matrix,
                                              const starsolve_vector *left,
                                              const starsolve_vector *right) {
  SS_REQUIRE(matrix);
  const int64_t given[] = {left != NULL, right != NULL, left == right};
  SS_CHECK(ss_ranks_agree_on(matrix->context, check_sides(matrix, left, right),
                             "which sides are given", given, SS_LENGTH(given)));
  return matrix->kind->scale(matrix, (ss_number){1, 0}, left, right);
}

static starsolve_status check_diagonal(const starsolve_matrix *matrix,
                                       const starsolve_vector *diagonal) {
  if (!diagonal)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "starsolve_matrix_get_diagonal: diagonal is NULL");
  if (!matrix->kind->diagonal)
    return ss_matrix_refuse(matrix, "give its diagonal");
  if (matrix->rows.signature != matrix->columns.signature)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a diagonal needs a square matrix, with as many columns as rows on each rank; "
                    "this one is %" PRId64 " x %" PRId64,
                    matrix->rows.total, matrix->columns.total);
  SS_CHECK(ss_vector_check_free(diagonal, "diagonal", true));
  return ss_vector_check_layout(diagonal, "diagonal", matrix->scalar, matrix->rows, 1);
}

starsolve_status starsolve_matrix_get_diagonal(const starsolve_matrix *matrix,
                                               starsolve_vector *diagonal) {
  SS_REQUIRE(matrix);
  SS_CHECK(ss_ranks_agree(matrix->context, check_diagonal(matrix, diagonal)));
  ss_queue queue = ss_matrix_queue(matrix);
  queue.sequence = &diagonal->context->sequence;
  return matrix->kind->diagonal(matrix, queue, 1, ss_vector_span(diagonal, 0));
}

starsolve_status starsolve_matrix_get_block(const starsolve_matrix *matrix,
                                            starsolve_matrix **block) {
  if (block)
    *block = NULL;
  SS_REQUIRE(matrix);
  SS_CHECK(ss_ranks_agree(
      matrix->context, block ? STARSOLVE_SUCCESS
                             : SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: block is NULL", __func__)));
  if (!matrix->kind->local)
    return ss_matrix_refuse(matrix, "give a sparse block");
  return matrix->kind->local(matrix, block);
}

static starsolve_status check_norm(starsolve_norm norm, const double *value) {
  if (!value)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "starsolve_matrix_norm: value is NULL");
  if (norm == STARSOLVE_NORM_1 || norm == STARSOLVE_NORM_INFINITY ||
      norm == STARSOLVE_NORM_FROBENIUS)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(norm == STARSOLVE_NORM_2 ? STARSOLVE_ERROR_UNSUPPORTED : STARSOLVE_ERROR_ARGUMENT,
                  "a matrix has no norm %d; give STARSOLVE_NORM_1, _INFINITY or _FROBENIUS",
                  (int)norm);
}

starsolve_status starsolve_matrix_norm(const starsolve_matrix *matrix, starsolve_norm norm,
                                       double *value) {
  SS_REQUIRE(matrix);
  SS_CHECK(
      ss_ranks_agree_on(matrix->context, check_norm(norm, value), "the norm", &(int64_t){norm}, 1));
  const ss_matrix_kind *kind = matrix->kind;
  if (norm == STARSOLVE_NORM_FROBENIUS && kind->frobenius_norm)
    return kind->frobenius_norm(matrix, value);
  if (norm == STARSOLVE_NORM_1 && kind->column_norm)
    return kind->column_norm(matrix, value);
  if ((norm == STARSOLVE_NORM_INFINITY || (norm == STARSOLVE_NORM_1 && matrix->hermitian)) &&
      kind->norm)
    return kind->norm(matrix, value);
  return ss_matrix_refuse(matrix, "give this norm");
}
