/* The units in which deflation measures vectors. They start as those of a maximum-product matching
 * (Duff and Koster). A few sweeps of Ruiz's method in the 1-norm then bring the norm of |S| near 1.
 * More would let the scales of a structurally singular matrix drift apart without end. */
#include "src/direct/common/deflation/deflation.h"
#include "src/order/matching/matching.h"

#include <string.h>

enum { SWEEPS = 4 };

typedef struct {
  ss_weights matrix;
  bool is_hermitian, *weak;
  ss_matching matching;
  double *scales, *sums; /* each of the columns, and then of the rows */
} equilibration;

static void sweep(const equilibration *work) {
  const ss_weights a = work->matrix;
  const int64_t n = a.n;
  memset(work->sums, 0, 2 * (size_t)n * sizeof *work->sums);
  for (int64_t i = 0; i < n; i++)
    for (int32_t p = a.start[i]; p < a.start[i + 1]; p++) {
      const ss_number value = ss_scalar_load(a.scalar, a.values, p);
      const double size = (fabs(value.real) + fabs(value.imaginary)) * work->scales[n + i] *
                          work->scales[a.index[p]];
      work->sums[a.index[p]] += size;
      work->sums[n + i] += size;
    }
  for (int64_t v = 0; v < 2 * n; v++)
    if (isnormal(work->sums[v]))
      work->scales[v] /= sqrt(work->sums[v]);
}

static starsolve_status find_scales(ss_jobs *jobs, void *argument) {
  equilibration *work = argument;
  const int64_t n = work->matrix.n;
  const int32_t most = (ss_scalar_is_single(work->matrix.scalar) ? FLT_MAX_EXP : DBL_MAX_EXP) - 28;
  SS_CHECK(work->is_hermitian ? ss_match_symmetric(jobs, work->matrix, &work->matching, work->weak)
                              : ss_match(jobs, work->matrix, SS_FROM_ROWS, &work->matching));
  for (int64_t v = 0; v < 2 * n; v++) {
    const int32_t exponent =
        v < n ? work->matching.column_exponent[v] : work->matching.row_exponent[v - n];
    work->scales[v] = ldexp(1, SS_MAX(-most, SS_MIN(most, exponent)));
  }
  for (int32_t s = 0; s < SWEEPS; s++)
    sweep(work);
  return STARSOLVE_SUCCESS;
}

static starsolve_status store(ss_deflation *deflation, int32_t side, const double *scales) {
  SS_CHECK(ss_solver_keep_columns(deflation->on.solver, 1, &deflation->scales[side]));
  const starsolve_vector *target = deflation->scales[side];
  void *values = ss_slab_acquire(target->slab, STARPU_W);
  int32_t least = INT32_MAX, most = INT32_MIN;
  for (int64_t i = 0; i < target->rows; i++) {
    const int32_t exponent = ilogb(scales[i] * sqrt(2));
    ss_scalar_store(target->scalar, values, i, (ss_number){ldexp(1, exponent), 0});
    least = SS_MIN(least, exponent);
    most = SS_MAX(most, exponent);
  }
  ss_slab_release(target->slab);
  deflation->middle[side] = ldexp(1, (least + most) / 2);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_deflation_equilibrate(ss_deflation *deflation) {
  const starsolve_matrix *matrix = deflation->on.solver->matrix;
  const int64_t n = matrix->rows.own;
  starsolve_status status = STARSOLVE_SUCCESS;
  equilibration work = {.is_hermitian = deflation->sides == 1};
  SS_TRY(SS_NEW_ZEROED(work.weak, n));
  SS_TRY(SS_NEW(work.scales, 2 * n));
  SS_TRY(SS_NEW(work.sums, 2 * n));
  work.matrix = (ss_weights){matrix->scalar, (int32_t)n, matrix->host.start, matrix->host.index,
                             ss_slab_acquire(matrix->csr.values, STARPU_R)};
  status = ss_jobs_run(matrix->context, "deflate", ss_jobs_pay_off(matrix->csr.shape.nnz),
                       find_scales, &work);
  ss_slab_release(matrix->csr.values);
  for (int32_t side = 0; side < deflation->sides && !status; side++)
    status = store(deflation, side, work.scales + side * n);
done:
  ss_matching_free(&work.matching);
  ss_free(work.weak);
  ss_free(work.scales);
  ss_free(work.sums);
  return status;
}
