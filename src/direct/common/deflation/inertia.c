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

/* Z = Z W, where W turns Z^H M^-1 Z into a diagonal of signs. */
static starsolve_status normalize(ss_algebra on, const ss_decomposition *found, ss_block z) {
  const int64_t k = z.extent.columns;
  const double least = ss_scalar_epsilon(z.extent.scalar) * fabs(found->values[0]);
  for (int64_t i = 0; i < k * k; i++)
    found->vectors[0][i] /= sqrt(fmax(fabs(found->values[i / k]), least));
  return ss_block_transform(on, z, found->vectors[0], z);
}

/* Z = (M - S + shift I) M^-1 Z. */
static void advance(const ss_deflation *deflation, ss_block z, ss_block y) {
  const int64_t k = z.extent.columns;
  solve_all(deflation, z, y);
  for (int64_t first = 0; first < k; first += deflation->width) {
    const ss_block part = ss_block_columns(z, first, deflation->width);
    ss_deflation_residual(deflation, 0, &part, ss_block_columns(y, first, deflation->width), part);
  }
  /* Not a multiple of epsilon, which M - S may well be. */
  ss_block_add(deflation->on, 0.7 * ss_scalar_epsilon(z.extent.scalar), y, 1, z);
}

/* M is of the order of 1 at a replaced pivot, and of epsilon at one that is a rounding error. Each
 * pass parts such scales further, until no eigenvalue is so small that its sign is in doubt. If the
 * first advance leaves one, it may have lost a direction in rounding, and is repeated. Gives -1 if
 * they stay so. */
static starsolve_status count_in_factor(ss_deflation *deflation, int32_t *negative) {
  const ss_algebra on = deflation->on;
  const ss_block v = ss_block_of(deflation->bases[0]);
  const int64_t k = v.extent.columns;
  const int32_t most_passes = 6;
  const double doubtful = sqrt(ss_scalar_epsilon(v.extent.scalar));
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_vector *own[2] = {NULL, NULL};
  ss_decomposition found = {0};
  bool is_clear = false;
  SS_TRY(ss_deflation_reserve(deflation, k));
  for (int32_t which = 0; which < SS_LENGTH(own); which++)
    SS_TRY(ss_block_keep(on, v.extent.rows, k, &own[which]));
  const ss_block y = ss_block_of(own[0]), z = ss_block_of(own[1]);
  ss_block_add(on, 1, v, 0, z);
  for (int32_t pass = 0; pass < most_passes && !is_clear; pass++) {
    if (pass > 0)
      SS_TRY(normalize(on, &found, z));
    if (pass == 1 || pass == 3)
      advance(deflation, z, y);
    ss_decomposition_free(&found);
    solve_all(deflation, z, y);
    SS_TRY(ss_block_decompose(on, z, y, pass > 0 ? SS_GRADED_MATRIX : SS_HERMITIAN_MATRIX, &found));
    is_clear =
        (pass == 1 || pass >= 3) && fabs(found.values[k - 1]) > doubtful * fabs(found.values[0]);
  }
  *negative = is_clear ? 0 : -1;
  for (int64_t j = 0; j < k && is_clear; j++)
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
  deflation->negative = within < 0 ? -1 : deflation->negative - within;
  if (within < 0)
    return STARSOLVE_SUCCESS;
  const void *values = ss_slab_acquire(ritz_values->slab, STARPU_R);
  for (int32_t j = 0; j < deflation->regular; j++)
    deflation->negative += ss_scalar_load(ritz_values->scalar, values, j).real < 0;
  ss_slab_release(ritz_values->slab);
  return STARSOLVE_SUCCESS;
}
