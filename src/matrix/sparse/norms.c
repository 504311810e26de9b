/* The infinity norm, the 1-norm and the Frobenius norm of a sparse matrix, over all ranks. If
 * one is not finite, the error names the entry at fault. */
#include "src/base/memory.h"
#include "src/matrix/sparse/row_block.h"
#include "src/matrix/sparse/transpose.h"

#include <inttypes.h>
#include <math.h>

/* Over all ranks. `wanted` is NULL, or gets the row sums. */
static starsolve_status measure(const starsolve_matrix *matrix, double scale, ss_slab wanted,
                                ss_csr_measures *found) {
  starsolve_context *context = matrix->context;
  const ss_row_block block = ss_matrix_row_block(matrix);
  const ss_queue queue = ss_matrix_queue(matrix);
  ss_slab measures = ss_slab_create(context->pool, sizeof *found, NULL);
  ss_slab sums =
      wanted || !block.outer
          ? wanted
          : ss_slab_create(context->pool, matrix->rows.own * (int64_t)sizeof(double), NULL);
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_csr_measure_submit(queue, &block.inner->csr, scale, sums, NULL, measures));
  if (block.outer)
    SS_TRY(ss_csr_measure_submit(queue, &block.outer->csr, scale, sums, block.rows_slab, measures));
  SS_TRY(ss_slab_read(measures, sizeof *found, 1, found, 0));
  SS_TRY(ss_sequence_peek(queue.sequence));
done:
  ss_slab_destroy(measures);
  if (!wanted)
    ss_slab_destroy(sums);
  SS_CHECK(ss_ranks_agree(context, status));
  ss_ranks_all_reduce(context, SS_REDUCE_MAX, &found->largest_sum, 1);
  ss_ranks_all_reduce(context, SS_REDUCE_SUM, &found->squares, 1);
  return STARSOLVE_SUCCESS;
}

/* Names the rank's first entry that is not finite, if it has one. */
static starsolve_status find_bad_entry(const starsolve_matrix *matrix) {
  const int32_t base = ss_index_base(matrix->flags);
  starsolve_status status = STARSOLVE_SUCCESS;
  int64_t *columns = NULL;
  char *values = NULL;
  ss_held_rows held;
  ss_rows_hold(matrix, true, &held);
  SS_TRY(SS_NEW(columns, held.rows.longest));
  SS_TRY(SS_NEW(values, held.rows.longest * ss_scalar_size(matrix->scalar)));
  for (int32_t i = 0; i < matrix->rows.own; i++)
    for (int32_t k = 0, count = held.rows.read(&held, i, columns, values); k < count; k++) {
      const ss_number value = ss_scalar_load(matrix->scalar, values, k);
      if (!isfinite(value.real) || !isfinite(value.imaginary))
        SS_TRY(SS_ERROR(STARSOLVE_ERROR_NOT_FINITE,
                        "A(%" PRId64 ",%" PRId64 ") is %s, counting from %d",
                        matrix->rows.first + i + base, columns[k] + base,
                        isnan(value.real) || isnan(value.imaginary) ? "NaN" : "infinite", base));
    }
done:
  ss_rows_release(&held);
  ss_free(columns);
  ss_free(values);
  return status;
}

static starsolve_status store_if_finite(const starsolve_matrix *matrix, double found,
                                        const char *what, double *norm) {
  if (isfinite(found)) {
    *norm = found;
    return STARSOLVE_SUCCESS;
  }
  SS_CHECK(ss_ranks_agree(matrix->context, find_bad_entry(matrix)));
  return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "%s overflows; scale the matrix down", what);
}

starsolve_status ss_sparse_row_sums(const starsolve_matrix *matrix, ss_slab sums, double *norm) {
  ss_csr_measures found = {0, 0};
  SS_CHECK(measure(matrix, 0, sums, &found));
  return store_if_finite(matrix, found.largest_sum, "a row sum of |A|", norm);
}

starsolve_status ss_sparse_row_norm(const starsolve_matrix *matrix, double *norm) {
  return ss_sparse_row_sums(matrix, NULL, norm);
}

starsolve_status ss_sparse_column_norm(const starsolve_matrix *matrix, double *norm) {
  ss_csr_measures found = {0, 0};
  starsolve_matrix *transposed = NULL;
  if (!ss_flags_is_triangle(matrix->flags))
    SS_CHECK(ss_sparse_transpose(matrix, false, &transposed));
  const starsolve_status status = measure(transposed ? transposed : matrix, 0, NULL, &found);
  starsolve_matrix_destroy(transposed);
  return status ? status : store_if_finite(matrix, found.largest_sum, "a column sum of |A|", norm);
}

/* If the squares may have overflowed or vanished, a second pass scales them by a power of two. */
starsolve_status ss_sparse_frobenius_norm(const starsolve_matrix *matrix, double *norm) {
  const int far = 600;
  ss_csr_measures found = {0, 0};
  SS_CHECK(measure(matrix, 1, NULL, &found));
  const int shift = found.largest_sum > 0x1p400 ? -far : found.largest_sum < 0x1p-400 ? far : 0;
  if (shift)
    SS_CHECK(measure(matrix, ldexp(1, shift), NULL, &found));
  return store_if_finite(matrix, ldexp(sqrt(found.squares), -shift), "the Frobenius norm", norm);
}
