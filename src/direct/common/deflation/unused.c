/* An unused unknown has only zeros in its row and in its column. Its unit vector is a null vector
 * on both sides, so a deflation masks such unknowns out, and any number of them costs nothing. */
#include "src/direct/common/deflation/deflation.h"

starsolve_status ss_find_used_unknowns(const starsolve_matrix *matrix, bool **is_used,
                                       int32_t *unused) {
  const int32_t n = (int32_t)matrix->rows.own;
  SS_CHECK(SS_NEW_ZEROED(*is_used, n));
  const void *values = ss_slab_acquire(matrix->csr.values, STARPU_R);
  for (int32_t i = 0; i < n; i++)
    for (int32_t p = matrix->host.start[i]; p < matrix->host.start[i + 1]; p++) {
      const ss_number value = ss_scalar_load(matrix->scalar, values, p);
      if (value.real != 0 || value.imaginary != 0)
        (*is_used)[i] = (*is_used)[matrix->host.index[p]] = true;
    }
  ss_slab_release(matrix->csr.values);
  *unused = 0;
  for (int32_t i = 0; i < n; i++)
    *unused += !(*is_used)[i];
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_deflation_find_unused(ss_deflation *deflation) {
  const starsolve_solver *solver = deflation->on.solver;
  SS_CHECK(ss_find_used_unknowns(solver->matrix, &deflation->is_used, &deflation->unused));
  if (deflation->unused == 0)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_solver_keep_columns(solver, 1, &deflation->mask));
  void *values = ss_slab_acquire(deflation->mask->slab, STARPU_W);
  for (int64_t i = 0; i < deflation->mask->rows; i++)
    ss_scalar_store(deflation->mask->scalar, values, i, (ss_number){deflation->is_used[i], 0});
  ss_slab_release(deflation->mask->slab);
  return STARSOLVE_SUCCESS;
}

void ss_deflation_mask(const ss_deflation *deflation, ss_block x) {
  if (deflation->mask)
    ss_block_scale(deflation->on, SS_MULTIPLY, x, deflation->mask, x);
}

void ss_deflation_write_unit_vectors(const ss_deflation *deflation, const starsolve_vector *basis) {
  void *values = ss_slab_acquire(basis->slab, STARPU_RW);
  for (int64_t i = 0, column = deflation->nullity; column < basis->columns; i++) {
    const int64_t row = i - basis->layout.first;
    if (!deflation->is_used[i] && row >= 0 && row < basis->rows)
      ss_scalar_store(basis->scalar, values, row + column * basis->stride, (ss_number){1, 0});
    column += !deflation->is_used[i];
  }
  ss_slab_release(basis->slab);
}
