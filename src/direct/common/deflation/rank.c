/* Tells the null directions of the subspace from the regular ones, by the Rayleigh-Ritz method. The
 * bases are turned so that U^H S V is diagonal. A pair (u, v) is null if rounding the entries of S
 * can cancel its Ritz value:
 *
 *   |u^H S v| <= epsilon |u|^T |S| |v| + (100 epsilon)^2.
 *
 * The first term does not depend on any units. It lets a regularization far below epsilon count,
 * where it stands alone on a diagonal. The second is what the rounding errors of u and v themselves
 * contribute. A Ritz value is quadratic in those errors, which iterative refinement removes. */
#include "src/direct/common/deflation/deflation.h"

/* Makes U0^H S V0 diagonal, unless no entry exceeds `least`, and gives its largest. */
static starsolve_status diagonalize(const ss_deflation *deflation, double least, double *largest) {
  const ss_algebra on = deflation->on;
  const int32_t k = deflation->nullity, last = deflation->sides - 1;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_vector *projection = NULL;
  ss_decomposition ritz = {0};
  SS_TRY(ss_block_keep(on, k, k, &projection));
  for (int64_t first = 0; first < k; first += deflation->width) {
    const ss_block v = ss_block_columns(ss_deflation_null(deflation, 0), first, deflation->width);
    const ss_block product = ss_deflation_work(deflation, SS_WORK_IN, v);
    ss_deflation_residual(deflation, 0, NULL, v, product);
    ss_block_inner(on, ss_deflation_null(deflation, last), product,
                   ss_block_columns(ss_block_of(projection), first, deflation->width));
  }
  SS_TRY(ss_decompose(on, projection, last ? SS_GENERAL_MATRIX : SS_HERMITIAN_MATRIX, &ritz));
  *largest = fabs(ritz.values[0]);
  for (int32_t side = 0; side <= last && *largest > least; side++)
    SS_TRY(ss_block_transform(on, ss_deflation_null(deflation, side), ritz.vectors[side],
                              ss_deflation_null(deflation, side)));
done:
  starsolve_vector_destroy(projection);
  ss_decomposition_free(&ritz);
  return status;
}

static void make_regular(ss_deflation *deflation, int64_t column, double ritz_value) {
  for (int32_t side = 0; side < deflation->sides && column != deflation->regular; side++) {
    const ss_block from = ss_block_columns(ss_block_of(deflation->bases[side]), column, 1);
    const ss_block to = ss_block_columns(ss_deflation_null(deflation, side), 0, 1);
    const ss_block kept = ss_deflation_work(deflation, SS_WORK_IN, to);
    ss_block_add(deflation->on, 1, to, 0, kept);
    ss_block_add(deflation->on, 1, from, 0, to);
    ss_block_add(deflation->on, 1, kept, 0, from);
  }
  const starsolve_vector *values = deflation->ritz_values;
  ss_scalar_store(values->scalar, ss_slab_acquire(values->slab, STARPU_RW), deflation->regular,
                  (ss_number){ritz_value, 0});
  ss_slab_release(values->slab);
  deflation->regular++;
  deflation->nullity--;
}

/* Finds regular the pairs that are not null, and whose Ritz values exceed `least`. Those far below
 * the largest are not resolved yet, and wait for the next call. */
static starsolve_status split(ss_deflation *deflation, double least) {
  const ss_algebra on = deflation->on;
  const double epsilon = ss_scalar_epsilon(on.solver->matrix->scalar);
  const int32_t end = deflation->regular + deflation->nullity;
  const ss_block right = ss_block_of(deflation->bases[0]);
  const ss_block left = ss_block_of(deflation->bases[deflation->sides - 1]);
  double largest = 0, negated[SS_DEFLATION_WIDTH], rounding[SS_DEFLATION_WIDTH];
  SS_CHECK(diagonalize(deflation, least, &largest));
  least = fmax(least, sqrt(epsilon) * largest);
  for (int64_t first = deflation->regular; first < end && largest > least;
       first += deflation->width) {
    const ss_block u = ss_block_columns(left, first, deflation->width);
    const ss_block v = ss_block_columns(right, first, deflation->width);
    const ss_block product = ss_deflation_work(deflation, SS_WORK_IN, v);
    ss_deflation_residual(deflation, 0, NULL, v, product);
    SS_CHECK(ss_block_dots(on, u, product, negated));
    ss_deflation_perturb(deflation, 0, &u, v, product);
    SS_CHECK(ss_block_dots(on, u, product, rounding));
    for (int64_t j = 0; j < v.extent.columns; j++)
      if (fabs(negated[j]) > fmax(least, rounding[j] + 1e4 * epsilon * epsilon))
        make_regular(deflation, first + j, -negated[j]);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status split_all(ss_deflation *deflation, double least) {
  for (int32_t before = 0; deflation->nullity > 0 && deflation->nullity != before;) {
    before = deflation->nullity;
    SS_CHECK(split(deflation, least));
  }
  return STARSOLVE_SUCCESS;
}

/* A null vector that is still so inaccurate as to pass for regular comes up in the next sample. */
starsolve_status ss_deflation_split_coarsely(ss_deflation *deflation) {
  deflation->nullity += deflation->regular;
  deflation->regular = 0;
  SS_CHECK(ss_deflation_reserve(deflation, deflation->nullity));
  return split_all(deflation, 8 * ss_scalar_epsilon(deflation->on.solver->matrix->scalar));
}

/* V0 -= G S V0 on one side. Gives the largest correction. */
static starsolve_status correct_side(const ss_deflation *deflation, int32_t side, double *largest) {
  const ss_block null = ss_deflation_null(deflation, side);
  double norms[SS_DEFLATION_WIDTH];
  for (int64_t first = 0; first < deflation->nullity; first += deflation->width) {
    const ss_block v = ss_block_columns(null, first, deflation->width);
    ss_deflation_correct(deflation, side, NULL, v);
    SS_CHECK(ss_block_norms(deflation->on, ss_deflation_work(deflation, SS_WORK_OUT, v), norms));
    for (int64_t j = 0; j < v.extent.columns; j++)
      *largest = ss_larger_size(*largest, norms[j]);
  }
  return STARSOLVE_SUCCESS;
}

/* A correction is orthogonal to the vectors, so a small one leaves them orthonormal. */
static starsolve_status refine(const ss_deflation *deflation) {
  const double small = sqrt(ss_scalar_epsilon(deflation->on.solver->matrix->scalar));
  const int32_t most_steps = 10;
  double previous = INFINITY;
  for (int32_t step = 0; step < most_steps; step++) {
    double correction = 0;
    for (int32_t side = 0; side < deflation->sides; side++)
      SS_CHECK(correct_side(deflation, side, &correction));
    if (!(correction < 1))
      return ss_deflation_give_up();
    if (correction <= small)
      break;
    for (int32_t side = 0; side < deflation->sides; side++)
      SS_CHECK(ss_block_orthonormalize(deflation->on, ss_deflation_null(deflation, side),
                                       &(bool){false}));
    if (correction > 0.7 * previous)
      break;
    previous = correction;
  }
  return STARSOLVE_SUCCESS;
}

/* Refinement comes first, since Ritz values below epsilon would magnify its rounding errors. */
starsolve_status ss_deflation_settle_rank(ss_deflation *deflation) {
  if (deflation->nullity == 0)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_deflation_reserve(deflation, deflation->nullity));
  SS_CHECK(refine(deflation));
  return split_all(deflation, 0);
}
