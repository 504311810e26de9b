/* The eigenvalues or singular values of a small matrix, with its vectors, by LAPACK's divide and
 * conquer. All four types are widened to double complex, which keeps real vectors real. */
#include "src/base/scalar_complex.h"
#include "src/direct/common/deflation/block.h"

#include <lapacke.h>
#include <string.h>

typedef struct {
  int32_t order, work_size, real_size, integer_size;
  double complex *matrix, *work;
  double *scales, *reals;
  lapack_int *integers;
} workspace;

void ss_decomposition_free(ss_decomposition *found) {
  ss_free(found->values);
  ss_free(found->vectors[0]);
  ss_free(found->vectors[1]);
  *found = (ss_decomposition){0};
}

/* OpenBLAS's zgemv reads a stride past the end of a row, so each matrix has a spare column. */
static starsolve_status allocate(int32_t k, bool is_hermitian, workspace *own,
                                 ss_decomposition *found) {
  *own = (workspace){
      k, k * k + 130 * k + 130, 5 * k * k + 7 * k + 1, 8 * k + 3, NULL, NULL, NULL, NULL, NULL};
  const int64_t padded = (int64_t)k * (k + 1);
  SS_CHECK(SS_NEW(found->values, k));
  for (int32_t side = 0; side < 2 - is_hermitian; side++)
    SS_CHECK(SS_NEW_ZEROED(found->vectors[side], padded));
  SS_CHECK(SS_NEW_ZEROED(own->matrix, padded));
  SS_CHECK(SS_NEW_ZEROED(own->work, own->work_size + k));
  SS_CHECK(SS_NEW(own->scales, k));
  SS_CHECK(SS_NEW(own->reals, own->real_size));
  return SS_NEW(own->integers, own->integer_size);
}

static bool load(const starsolve_vector *matrix, double complex *values) {
  const void *given = ss_slab_acquire(matrix->slab, STARPU_R);
  bool is_finite = true;
  for (int64_t i = 0; i < matrix->rows * matrix->columns; i++) {
    values[i] = ss_complex_load(matrix->scalar, given, i);
    is_finite &= isfinite(creal(values[i]) + cimag(values[i]));
  }
  ss_slab_release(matrix->slab);
  return is_finite;
}

static bool find_singular_values(const workspace *own, const ss_decomposition *found) {
  const int32_t k = own->order;
  double complex *right = found->vectors[0];
  if (LAPACKE_zgesdd_work(LAPACK_COL_MAJOR, 'A', k, k, own->matrix, k, found->values,
                          found->vectors[1], k, right, k, own->work, own->work_size, own->reals,
                          own->integers))
    return false;
  memcpy(own->matrix, right, (size_t)k * k * sizeof *right);
  for (int64_t j = 0; j < k; j++)
    for (int64_t i = 0; i < k; i++)
      right[i + j * k] = conj(own->matrix[j + i * k]);
  return true;
}

/* Also averages the two triangles. A graded matrix's diagonal entry counts as at least what
 * eliminating another row may add to it. */
static void equilibrate(const workspace *own, ss_decomposing how) {
  const int64_t k = own->order;
  double complex *h = own->matrix;
  double *largest = memset(own->reals, 0, (size_t)k * sizeof *largest);
  for (int64_t e = 0; e < k * k && how == SS_GRADED_MATRIX; e++)
    largest[e % k] = fmax(largest[e % k], cabs(h[e]));
  for (int64_t j = 0; j < k; j++) {
    double size = how == SS_HERMITIAN_MATRIX ? 1 : fabs(creal(h[j + j * k]));
    for (int64_t i = 0; i < k; i++)
      if (largest[i] > 0)
        size = fmax(size, cabs(h[i + j * k]) / largest[i] * cabs(h[i + j * k]));
    own->scales[j] = size > 0 ? 1 / sqrt(size) : 1;
  }
  for (int64_t j = 0; j < k; j++)
    for (int64_t i = j; i < k; i++)
      h[i + j * k] = (h[i + j * k] + conj(h[j + i * k])) / 2 * own->scales[i] * own->scales[j];
}

static bool find_eigenvalues(const workspace *own, ss_decomposing how,
                             const ss_decomposition *found) {
  const int32_t k = own->order;
  equilibrate(own, how);
  if (LAPACKE_zheevd_work(LAPACK_COL_MAJOR, 'V', 'L', k, own->matrix, k, found->values, own->work,
                          own->work_size, own->reals, own->real_size, own->integers,
                          own->integer_size))
    return false;
  const double *rising = memcpy(own->reals, found->values, (size_t)k * sizeof *rising);
  for (int64_t j = 0, low = 0, high = k - 1; j < k; j++) {
    const int64_t next = -rising[low] > rising[high] ? low++ : high--;
    found->values[j] = rising[next];
    for (int64_t i = 0; i < k; i++)
      found->vectors[0][i + j * k] = own->scales[i] * own->matrix[i + next * k];
  }
  return true;
}

/* All ranks take the first one's result, since vectors of close values are not unique. */
starsolve_status ss_decompose(ss_algebra on, const starsolve_vector *matrix, ss_decomposing how,
                              ss_decomposition *found) {
  const starsolve_context *group = on.solver->group;
  const bool is_hermitian = how != SS_GENERAL_MATRIX;
  const int64_t k = matrix->rows;
  starsolve_status status = STARSOLVE_SUCCESS;
  workspace own = {0};
  SS_TRY(ss_ranks_agree(group, allocate((int32_t)k, is_hermitian, &own, found)));
  SS_TRY(ss_direct_await(on.solver, STARSOLVE_SUCCESS));
  if (group->rank == 0 &&
      !(load(matrix, own.matrix) &&
        (is_hermitian ? find_eigenvalues(&own, how, found) : find_singular_values(&own, found))))
    status = SS_ERROR(STARSOLVE_ERROR_TOLERANCE, "solves with the factor overflow");
  SS_TRY(ss_ranks_agree(group, status));
  ss_ranks_broadcast(group, 0, found->values, k * (int64_t)sizeof(double));
  for (int32_t side = 0; side < 2 - is_hermitian; side++)
    ss_ranks_broadcast(group, 0, found->vectors[side], k * k * (int64_t)sizeof(double complex));
done:
  ss_free(own.matrix);
  ss_free(own.work);
  ss_free(own.scales);
  ss_free(own.reals);
  ss_free(own.integers);
  return status;
}
