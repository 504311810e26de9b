/* Dense pivoting on the trailing block, with LAPACK: partial pivoting for LU, and rook pivoting
 * (Ashcraft, Grimes and Lewis) for LDL. Only the interchanges are kept, for the next factorization.
 * The same Schur front gives a caller's Schur complement. The block is small and rare, so all four
 * scalar types are widened to double complex. */
#include "src/base/memory.h"
#include "src/base/scalar_complex.h"
#include "src/comm/ranks.h"
#include "src/direct/pivot/pivoting.h"
#include "src/task/runtime/activity.h"

#include <lapacke.h>
#include <string.h>

typedef struct {
  int32_t order;
  double complex *values, *work;
  lapack_int *exchanges;
} dense;

enum { WORK_COLUMNS = 64 };

/* Copies the first `columns` columns of the Schur front. */
static starsolve_status widen(const ss_factor_plan *plan, const void *schur, int32_t columns,
                              dense *out) {
  const int64_t count = (int64_t)plan->schur_size * columns;
  *out = (dense){.order = plan->schur_size};
  SS_CHECK(ss_memory_check_fits((double)count * sizeof *out->values, "the delayed pivots"));
  /* OpenBLAS's zgemv reads a stride past the end of its vector, which here is a row. */
  SS_CHECK(SS_NEW_ZEROED(out->values, count + plan->schur_size));
  SS_CHECK(SS_NEW_ZEROED(out->work, (WORK_COLUMNS + 1) * (int64_t)columns + 1));
  SS_CHECK(SS_NEW(out->exchanges, columns));
  for (int64_t i = 0; i < count; i++)
    out->values[i] = ss_complex_load(plan->scalar, schur, i);
  return STARSOLVE_SUCCESS;
}

static void free_dense(dense *matrix) {
  ss_free(matrix->values);
  ss_free(matrix->work);
  ss_free(matrix->exchanges);
}

static void exchange(int32_t *first, int32_t *second) {
  const int32_t kept = *first;
  *first = *second;
  *second = kept;
}

/* All ranks take the first one's exchanges, since their hosts may break a tie differently. */
static void find_exchanges(const ss_factor_plan *plan, const dense *matrix) {
  const int32_t order = matrix->order;
  ss_activity_hold();
  if (plan->group->rank == 0 && plan->form == SS_LU)
    LAPACKE_zgetrf_work(LAPACK_COL_MAJOR, order, order, matrix->values, order, matrix->exchanges);
  else if (plan->group->rank == 0)
    (plan->form == SS_LDLH ? LAPACKE_zhetrf_rook_work : LAPACKE_zsytrf_rook_work)(
        LAPACK_COL_MAJOR, 'L', order, matrix->values, order, matrix->exchanges, matrix->work,
        WORK_COLUMNS * order);
  ss_activity_release();
  ss_ranks_broadcast(plan->group, 0, matrix->exchanges, order * (int64_t)sizeof(lapack_int));
}

/* Applies LU's row interchanges to the matching. */
static void choose_rows(ss_pivoting *pivoting, const dense *matrix, const int32_t *trailing) {
  const int32_t order = matrix->order;
  for (int32_t k = 0; k < order; k++) {
    exchange(&pivoting->partner[trailing[k]],
             &pivoting->partner[trailing[matrix->exchanges[k] - 1]]);
    pivoting->is_odd = pivoting->is_odd != (matrix->exchanges[k] != k + 1);
  }
}

/* Rook pivoting marks both exchanges of a 2 x 2 pivot as negative. */
static void choose_pairs(ss_pivoting *pivoting, const dense *matrix, int32_t *trailing) {
  const int32_t order = matrix->order;
  for (int32_t k = 0; k < order; k++) {
    const int32_t partner = pivoting->partner[trailing[k]];
    pivoting->partner[partner] = partner;
    pivoting->partner[trailing[k]] = trailing[k];
  }
  for (int32_t k = 0; k < order; k++)
    exchange(&trailing[k], &trailing[abs(matrix->exchanges[k]) - 1]);
  for (int32_t k = 0; k + 1 < order; k++)
    if (matrix->exchanges[k] < 0) {
      pivoting->weak[trailing[k]] = pivoting->weak[trailing[k + 1]] = true;
      exchange(&pivoting->partner[trailing[k]], &pivoting->partner[trailing[k + 1]]);
      k++;
    }
}

starsolve_status ss_pivoting_order_trailing(ss_pivoting *pivoting, const ss_factor_plan *plan,
                                            const void *schur) {
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *trailing = pivoting->order + plan->n - plan->schur_size;
  dense matrix;
  SS_TRY(ss_ranks_agree(plan->group, widen(plan, schur, plan->schur_size, &matrix)));
  memcpy(pivoting->order, plan->order, (size_t)plan->n * sizeof *plan->order);
  find_exchanges(plan, &matrix);
  if (pivoting->form == SS_LU)
    choose_rows(pivoting, &matrix, trailing);
  else
    choose_pairs(pivoting, &matrix, trailing);
  pivoting->is_unordered = false;
done:
  free_dense(&matrix);
  return status;
}

/* Factors the first `count` columns, and gives the first whose pivot is null, or -1. */
static int32_t factor_leading(const ss_factor_plan *plan, const dense *matrix, int32_t count) {
  const int64_t order = matrix->order;
  LAPACKE_zgetrf_work(LAPACK_COL_MAJOR, count, count, matrix->values, matrix->order,
                      matrix->exchanges);
  for (int32_t k = 0; k < count; k++)
    if (!(cabs(matrix->values[k * (order + 1)]) > ss_null_pivot(ss_scalar_is_single(plan->scalar))))
      return k;
  return -1;
}

/* Column j of  S = F22 - F21 F11^-1 F12,  unscaled. F11 is factored in `matrix`. */
static void complement_column(const ss_pivoting *pivoting, const ss_factor_plan *plan,
                              const dense *matrix, const void *schur, int64_t j, void *complement) {
  const int64_t order = matrix->order, count = order - pivoting->kept;
  const int32_t *trailing = plan->order + plan->n - order;
  double complex *solved = matrix->work;
  for (int64_t k = 0; k < count; k++)
    solved[k] = ss_complex_load(plan->scalar, schur, k + j * order);
  if (count > 0)
    LAPACKE_zgetrs_work(LAPACK_COL_MAJOR, 'N', (int32_t)count, 1, matrix->values, matrix->order,
                        matrix->exchanges, solved, (int32_t)count);
  for (int64_t i = count; i < order; i++) {
    double complex value = ss_complex_load(plan->scalar, schur, i + j * order);
    for (int64_t k = 0; k < count; k++)
      value -= matrix->values[i + k * order] * solved[k];
    value =
        value / pivoting->scales[trailing[i]] / pivoting->scales[(int64_t)plan->n + trailing[j]];
    ss_complex_store(plan->scalar, complement, i - count + (j - count) * pivoting->kept, value);
  }
}

starsolve_status ss_pivoting_schur_complement(const ss_pivoting *pivoting,
                                              const ss_factor_plan *plan, const void *schur,
                                              void *complement) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const int32_t count = plan->schur_size - pivoting->kept;
  dense matrix;
  ss_activity_hold();
  SS_TRY(widen(plan, schur, count, &matrix));
  if (factor_leading(plan, &matrix, count) >= 0)
    SS_TRY(SS_ERROR(STARSOLVE_ERROR_SINGULAR, "the matrix is singular to working precision"));
  for (int64_t j = count; j < plan->schur_size; j++)
    complement_column(pivoting, plan, &matrix, schur, j, complement);
  for (int64_t k = 0; k < (int64_t)pivoting->kept * pivoting->kept; k++) {
    const ss_number value = ss_scalar_load(plan->scalar, complement, k);
    if (!isfinite(value.real) || !isfinite(value.imaginary))
      SS_TRY(
          SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "the Schur complement overflows; scale the matrix"));
  }
done:
  ss_activity_release();
  free_dense(&matrix);
  return status;
}
