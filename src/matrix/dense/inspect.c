/* Computes the norms of a dense matrix, and names the first entry that is not finite or that
 * breaks its symmetry. */
#include "src/base/memory.h"
#include "src/matrix/dense/dense.h"

#include <math.h>

ss_faulty_entry ss_dense_faulty_entry(const starsolve_matrix *matrix, uint64_t fault) {
  const int64_t position = matrix->entries - (int64_t)fault, rows = matrix->rows.own,
                columns = matrix->columns.own;
  const int32_t i = (int32_t)(position / columns), j = (int32_t)(position % columns);
  const void *values = ss_slab_acquire(ss_dense_of(matrix).values, STARPU_R);
  ss_faulty_entry entry = {i, j, ss_scalar_load(matrix->scalar, values, i + j * rows), {0, 0}};
  if (rows == columns)
    entry.mirror = ss_scalar_load(matrix->scalar, values, j + i * rows);
  ss_slab_release(ss_dense_of(matrix).values);
  return entry;
}

starsolve_status ss_dense_inspect(const starsolve_matrix *matrix, ss_queue queue, bool compares,
                                  ss_slab row_sums, ss_dense_inspection *found) {
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_CHECK(ss_dense_check_fits(matrix, queue.place, 0));
  ss_slab slab = ss_slab_create(matrix->context->pool, sizeof *found, found);
  SS_TRY(ss_dense_inspect_submit(queue, ss_dense_of(matrix), compares, slab, row_sums));
  SS_TRY(ss_sequence_wait(queue.sequence, NULL));
  SS_TRY(ss_sequence_peek(&matrix->context->sequence));
  ss_slab_acquire(slab, STARPU_R);
  ss_slab_release(slab);
  if (found->not_finite)
    status = ss_refuse_not_finite(matrix, ss_dense_faulty_entry(matrix, found->not_finite));
  else if (isinf(found->norm))
    status =
        SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "a row sum of |A| overflows; scale the matrix down");
done:
  ss_slab_destroy(slab);
  return status;
}

starsolve_status ss_dense_norm(const starsolve_matrix *matrix, double *norm) {
  ss_queue queue = ss_context_queue(matrix->context, (int64_t)matrix->bytes);
  ss_dense_inspection found = {0, 0, 0};
  ss_sequence sequence;
  ss_sequence_init(queue.sequence = &sequence, matrix->context);
  const starsolve_status status = ss_dense_inspect(matrix, queue, false, NULL, &found);
  ss_sequence_close(&sequence);
  *norm = found.norm;
  return status;
}

/* largest = max over j of sum |A(:,j)|, and root = u sqrt(sum |A(i,j) / u|^2). The scale u is the
 * infinity norm, so that no square overflows. */
static starsolve_status sum_columns(const starsolve_matrix *matrix, double *largest, double *root) {
  const int64_t columns = matrix->columns.own;
  double unit = 0, squares = 0;
  double *sums = NULL;
  SS_CHECK(ss_dense_norm(matrix, &unit));
  *largest = *root = 0;
  if (unit == 0)
    return STARSOLVE_SUCCESS;
  SS_CHECK(SS_NEW_ZEROED(sums, 2 * columns));
  ss_slab slab = ss_slab_create(matrix->context->pool, 2 * columns * (int64_t)sizeof *sums, sums);
  const starsolve_status status = ss_dense_sums_submit(
      ss_context_queue(matrix->context, (int64_t)matrix->bytes), ss_dense_of(matrix), unit, slab);
  ss_slab_acquire(slab, STARPU_R);
  for (int64_t j = 0; j < columns; j++) {
    *largest = fmax(*largest, sums[j]);
    squares += sums[columns + j];
  }
  *root = unit * sqrt(squares);
  ss_slab_release(slab);
  ss_slab_destroy(slab);
  ss_free(sums);
  return status ? status : ss_sequence_peek(&matrix->context->sequence);
}

static starsolve_status refuse_overflow(double norm) {
  return isfinite(norm) ? STARSOLVE_SUCCESS
                        : SS_ERROR(STARSOLVE_ERROR_NOT_FINITE,
                                   "the norm of A overflows; scale the matrix down");
}

starsolve_status ss_dense_column_norm(const starsolve_matrix *matrix, double *norm) {
  SS_CHECK(sum_columns(matrix, norm, &(double){0}));
  return refuse_overflow(*norm);
}

starsolve_status ss_dense_frobenius_norm(const starsolve_matrix *matrix, double *norm) {
  SS_CHECK(sum_columns(matrix, &(double){0}, norm));
  return refuse_overflow(*norm);
}
