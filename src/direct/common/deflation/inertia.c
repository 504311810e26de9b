/* The inertia of a Hermitian matrix from that of its factor. S and M agree in their signs on the
 * complement of the subspace V that is orthogonal to it under M. So by Haynsworth's inertia
 * additivity
 *
 *   negative(S) = negative(M) - negative(V^H M V) + negative(V^H S V).
 *
 * The last term counts Ritz values. M itself is not at hand, but M V spans the same space as
 * Z = (M - S + shift I) M^-1 V,  and Z^H M^-1 Z has the inertia of V^H M V. The shift, near
 * epsilon, keeps the directions in which M and S are equally small. */
#include "src/direct/common/deflation/deflation.h"

static void solve_all(const ss_deflation *deflation, ss_block z, ss_block y) {
  for (int64_t first = 0; first < z.extent.columns; first += deflation->width)
    ss_deflation_solve(deflation, 0, ss_block_columns(z, first, deflation->width),
                       ss_block_columns(y, first, deflation->width));
}

/* M is of the order of 1 at a replaced pivot, and of epsilon at one that is a rounding error. The
 * first decomposition parts the two kinds, so that the errors of one do not swamp the other. */
static starsolve_status count_in_factor(ss_deflation *deflation, int32_t *negative) {
  const ss_algebra on = deflation->on;
  const ss_block v = ss_block_of(deflation->bases[0]);
  /* Not a multiple of epsilon, which M - S may well be. */
  const double shift = 0.7 * ss_scalar_epsilon(v.extent.scalar);
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_vector *own[2] = {NULL, NULL};
  ss_decomposition found = {0};
  SS_TRY(ss_deflation_reserve(deflation, v.extent.columns));
  for (int32_t k = 0; k < SS_LENGTH(own); k++)
    SS_TRY(ss_block_keep(on, v.extent.rows, v.extent.columns, &own[k]));
  const ss_block y = ss_block_of(own[0]), z = ss_block_of(own[1]);
  solve_all(deflation, v, y);
  SS_TRY(ss_block_decompose(on, v, y, SS_HERMITIAN_MATRIX, &found));
  SS_TRY(ss_block_transform(on, v, found.vectors[0], z));
  ss_decomposition_free(&found);
  solve_all(deflation, z, y);
  for (int64_t first = 0; first < v.extent.columns; first += deflation->width) {
    const ss_block part = ss_block_columns(z, first, deflation->width);
    ss_deflation_residual(deflation, 0, &part, ss_block_columns(y, first, deflation->width), part);
  }
  ss_block_add(on, shift, y, 1, z);
  solve_all(deflation, z, y);
  SS_TRY(ss_block_decompose(on, z, y, SS_GRADED_MATRIX, &found));
  for (int64_t j = 0; j < v.extent.columns; j++)
    *negative += found.values[j] < 0;
done:
  starsolve_vector_destroy(own[0]);
  starsolve_vector_destroy(own[1]);
  ss_decomposition_free(&found);
  return status;
}

starsolve_status ss_deflation_count_negative(ss_deflation *deflation) {
  const starsolve_vector *ritz_values = deflation->ritz_values;
  int32_t within = 0;
  deflation->negative = ss_direct_of(deflation->on.solver)->negative;
  if (deflation->negative > 0 && deflation->bases[0])
    SS_CHECK(count_in_factor(deflation, &within));
  deflation->negative -= within;
  const void *values = ss_slab_acquire(ritz_values->slab, STARPU_R);
  for (int32_t j = 0; j < deflation->regular; j++)
    deflation->negative += ss_scalar_load(ritz_values->scalar, values, j).real < 0;
  ss_slab_release(ritz_values->slab);
  return STARSOLVE_SUCCESS;
}
