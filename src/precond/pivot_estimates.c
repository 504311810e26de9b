/* Estimates the pivot of a row with a zero diagonal, such as a constraint's, as the diagonal entry
 * of the Schur complement:  - sum over j of |A(i,j)|^2 / A(j,j),  with the columns of all ranks. */
#include "src/matrix/sparse/exchange.h"
#include "src/precond/level_fill.h"

#include <math.h>

/* The magnitudes of the own rows' diagonal entries, with the signs of their real parts. Tells
 * whether one is zero. */
static bool read_diagonal(const ss_held_rows *held, double *diagonal) {
  const ss_host_csr *own = &held->block.inner->host;
  bool has_zero = false;
  for (int32_t i = 0; i < own->rows; i++) {
    const int32_t p = ss_csr_find(own->start, own->index, i, i);
    const ss_number entry =
        p < 0 ? (ss_number){0, 0} : ss_scalar_load(own->scalar, held->values[0], p);
    has_zero |= entry.real == 0 && entry.imaginary == 0;
    if (diagonal)
      diagonal[i] = copysign(hypot(entry.real, entry.imaginary), entry.real);
  }
  return has_zero;
}

static double estimate(const ss_host_csr *rows, const double *diagonal, int32_t i) {
  double sum = 0;
  for (int32_t p = rows->start[i]; p < rows->start[i + 1]; p++) {
    const ss_number entry = ss_scalar_load(rows->scalar, rows->values, p);
    const double size = hypot(entry.real, entry.imaginary), pivot = diagonal[rows->index[p]];
    sum -= pivot == 0 ? 0 : size / pivot * size;
  }
  return isfinite(sum) ? sum : 0;
}

starsolve_status ss_estimate_pivots(const starsolve_matrix *matrix, double **estimates) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_host_csr rows = {0};
  ss_ghosts exchange = {0};
  double *diagonal = NULL;
  ss_held_rows held;
  *estimates = NULL;
  ss_rows_hold(matrix, true, &held);
  if (!ss_ranks_combine(matrix->context, SS_REDUCE_MAX, read_diagonal(&held, NULL)))
    goto done;
  SS_TRY(ss_exchange_create(matrix->context, ss_held_rows_join(&held, &rows), &rows, &exchange));
  if (SS_NEW(diagonal, rows.columns) || SS_NEW(*estimates, rows.rows))
    status = STARSOLVE_ERROR_MEMORY;
  SS_TRY(ss_ranks_agree(matrix->context, status));
  read_diagonal(&held, diagonal);
  SS_TRY(ss_ghosts_fetch(&exchange, status, sizeof *diagonal, diagonal));
  for (int32_t i = 0; i < rows.rows; i++)
    (*estimates)[i] = diagonal[i] == 0 ? estimate(&rows, diagonal, i) : 0;
done:
  ss_free(diagonal);
  ss_ghosts_free(&exchange);
  ss_host_csr_free(&rows);
  ss_rows_release(&held);
  return status;
}
