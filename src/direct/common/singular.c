/* Whether A is singular to working precision: whether changing each entry by a rounding error can
 * make it singular. A factor cannot tell, since rounding gives such a matrix pivots of any size.
 *
 * It is so when  epsilon rho(|A^-1| |A|)  is about 1 or more. That spectral radius is the condition
 * number under the best scaling of rows and columns (Bauer), and its reciprocal is near the
 * componentwise distance to a singular matrix (Rump). It is estimated by the power method, with the
 * signs chosen as in Hager's estimator. For the factor M, and a start y = M^-1 z with a random z:
 *
 *   u = M^-H (1 / conj(y))             where y is a null vector, u is one from the left
 *   z = epsilon sign(u) |A| |y|        the most that rounding A can do to y
 *   y = M^-1 z
 *   growth = (epsilon |u|^T |A| |y| + 2 |u^H (z - A y)|) / u^H z
 *
 * The second term is about 2 when A is singular and only the factor's own errors keep M from being
 * so. No step depends on the units of the equations or of the unknowns.
 *
 * A sparse matrix that fails this test, or whose factor does, is deflated. That has the last word.
 */
#include "src/base/memory.h"
#include "src/base/scalar_complex.h"
#include "src/direct/common/deflation/deflation.h"

#include <stdio.h>

enum { U, Z, PERTURBED, RESIDUAL, VECTORS };

static starsolve_status submit_step(starsolve_solver *solver, const ss_refinement *method,
                                    starsolve_vector *const *own, ss_slab dots) {
  const ss_queue queue = {&solver->sequence, method->place, 0, 0};
  const starsolve_vector *y = ss_direct_of(solver)->probe.vectors[SS_PROBE_SOLUTION];
  ss_slab u = own[U]->slab, z = own[Z]->slab,
          norms = ss_direct_of(solver)->probe.vectors[SS_PROBE_NORMS]->slab;
  const ss_residual_job perturbation = {.vectors = 1, .perturbs = true, .enough = 1},
                        residual = {.vectors = 1, .enough = 1};
  const ss_panel terms[] = {ss_vector_panel(own[Z]), ss_vector_panel(own[PERTURBED]),
                            ss_vector_panel(own[RESIDUAL])};
  ss_refinement adjoint = *method;
  adjoint.transposition = SS_ADJOINT;
  SS_CHECK(ss_ranks_agree(
      solver->group, ss_panel_pointwise_submit(queue, ss_vector_extent(y), SS_INVERT_CONJUGATE,
                                               ss_vector_panel(y), ss_vector_panel(y), terms[0])));
  SS_CHECK(method->submit_solve(solver, &adjoint, 1, z, u, false));
  SS_CHECK(ss_ranks_agree(
      solver->group, method->submit_residual(solver, method, perturbation, u, y->slab, z, norms)));
  SS_CHECK(method->submit_solve(solver, method, 1, z, y->slab, false));
  SS_CHECK(method->submit_residual(solver, method, perturbation, u, y->slab, own[PERTURBED]->slab,
                                   norms));
  SS_CHECK(
      method->submit_residual(solver, method, residual, z, y->slab, own[RESIDUAL]->slab, norms));
  return ss_panel_dots_submit(queue, ss_vector_extent(y), SS_LENGTH(terms), terms,
                              ss_vector_panel(own[U]), ss_span_of(dots));
}

static starsolve_status take_step(starsolve_solver *solver, const ss_refinement *method,
                                  starsolve_vector *const *own, const starsolve_vector *dots,
                                  double *growth) {
  SS_CHECK(ss_direct_await(solver, submit_step(solver, method, own, dots->slab)));
  const void *values = ss_slab_acquire(dots->slab, STARPU_R);
  double sizes[3];
  for (int32_t k = 0; k < SS_LENGTH(sizes); k++)
    sizes[k] = cabs(ss_complex_load(dots->scalar, values, k));
  ss_slab_release(dots->slab);
  *growth = (sizes[1] + 2 * sizes[2]) / sizes[0];
  ss_ranks_all_reduce(solver->group, SS_REDUCE_MAX, growth, 1);
  return STARSOLVE_SUCCESS;
}

/* By now y is a null vector, and its largest entry names a column. */
static starsolve_status find_dependent_column(starsolve_solver *solver, const starsolve_vector *y) {
  double largest = 0;
  SS_CHECK(ss_ranks_agree(solver->group, ss_slab_reserve(y->slab, false)));
  const void *values = ss_slab_acquire(y->slab, STARPU_R);
  solver->results.failed_column = ss_index_base(solver->matrix->flags);
  for (int64_t j = 0; j < y->rows; j++) {
    const double size = cabs(ss_complex_load(y->scalar, values, j));
    if (size <= largest)
      continue;
    largest = size;
    solver->results.failed_column = (double)(j + ss_index_base(solver->matrix->flags));
  }
  ss_slab_release(y->slab);
  ss_ranks_all_reduce(solver->group, SS_REDUCE_MAX, &solver->results.failed_column, 1);
  return STARSOLVE_SUCCESS;
}

/* Without a deflation, the null pivots give an estimate of the rank. */
static starsolve_status deflate(starsolve_solver *solver, const ss_refinement *method) {
  ss_direct *direct = solver->state;
  const double n = (double)solver->matrix->rows.own;
  const starsolve_status status = ss_deflation_create(solver, method, &direct->deflation);
  if (status == STARSOLVE_ERROR_TOLERANCE) {
    snprintf(direct->unresolved, sizeof direct->unresolved, "%s", starsolve_error_detail());
    direct->singularity = SS_SINGULAR;
    direct->rank = n - SS_MAX(direct->nulls, 1);
    SS_CHECK(ss_probe(solver, method));
    return find_dependent_column(solver, direct->probe.vectors[SS_PROBE_SOLUTION]);
  }
  SS_CHECK(status);
  direct->rank = n - ss_deflation_dimension(direct->deflation);
  direct->singularity = direct->rank < n ? SS_SINGULAR : SS_NONSINGULAR;
  if (direct->singularity == SS_SINGULAR)
    solver->results.failed_column = (double)(ss_deflation_dependent_column(direct->deflation) +
                                             ss_index_base(solver->matrix->flags));
  /* The search has ended with a probe of the deflated factor, in two steps. */
  direct->probe.steps = ss_scalar_is_single(solver->matrix->scalar) ? 2 : 1;
  direct->probe.first_residual = 1; /* unknown, so LU's forward error is always estimated */
  direct->probe.has_growth = direct->probe.has_begun = false;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_singularity_test(starsolve_solver *solver, const ss_refinement *method) {
  ss_direct *direct = solver->state;
  /* The estimate may rise from step to step, but not from below `harmless` to 1. */
  const double singular = 1, harmless = 0.03;
  const int32_t most_steps = 2;
  const starsolve_scalar scalar = solver->matrix->scalar;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_vector *own[VECTORS] = {NULL}, *dots = NULL;
  double growth = harmless;
  SS_CHECK(ss_probe(solver, method));
  if (direct->singularity != SS_UNTESTED)
    return STARSOLVE_SUCCESS;
  for (int32_t v = 0; v < VECTORS && !status; v++)
    status = ss_solver_keep_columns(solver, 1, &own[v]);
  if (!status)
    status = ss_solver_keep_vector(
        solver, ss_scalar_is_complex(scalar) ? STARSOLVE_C64 : STARSOLVE_F64, 3, 1, &dots);
  SS_TRY(ss_ranks_agree(solver->group, status));
  for (int32_t steps = 0; steps < most_steps && growth >= harmless && growth < singular; steps++)
    SS_TRY(take_step(solver, method, own, dots, &growth));
  if (growth < singular) {
    direct->singularity = SS_NONSINGULAR;
  } else if (ss_matrix_is_sparse(solver->matrix)) {
    SS_TRY(deflate(solver, method));
  } else {
    SS_TRY(find_dependent_column(solver, direct->probe.vectors[SS_PROBE_SOLUTION]));
    direct->singularity = SS_SINGULAR;
  }
done:
  for (int32_t v = 0; v < VECTORS; v++)
    starsolve_vector_destroy(own[v]);
  starsolve_vector_destroy(dots);
  return status;
}

starsolve_status ss_singularity_settle(starsolve_solver *solver, const ss_refinement *method) {
  const ss_direct *direct = solver->state;
  if (!direct->deflation && direct->singularity != SS_SINGULAR)
    SS_CHECK(deflate(solver, method));
  return ss_singularity_bars_solves(solver) ? ss_singularity_refuse(solver) : STARSOLVE_SUCCESS;
}

starsolve_status ss_singularity_refuse(starsolve_solver *solver) {
  const ss_direct *direct = solver->state;
  const bool is_single = ss_scalar_is_single(solver->matrix->scalar);
  const bool offers = direct->deflation && solver->options.singular == SS_SINGULAR_REFUSE;
  return SS_ERROR(STARSOLVE_ERROR_SINGULAR,
                  "the matrix is singular to %s precision: its rank is %s%.0f of %.0f, and column "
                  "%.0f, counting from %d, depends on the others%s%s; %sfix a value in each part "
                  "that can float, and keep coefficients that meet within a factor of %s",
                  is_single ? "single" : "working", direct->deflation ? "" : "about ", direct->rank,
                  (double)solver->matrix->rows.own, solver->results.failed_column,
                  ss_index_base(solver->matrix->flags), direct->deflation ? "" : "; ",
                  direct->deflation ? "" : direct->unresolved,
                  offers ? "if that is meant, give singular=solve; if not, " : "",
                  is_single ? "1e4" : "1e12");
}

starsolve_status ss_singularity_check_structure(starsolve_solver *solver, int32_t rank,
                                                int32_t column) {
  const int32_t n = (int32_t)solver->matrix->rows.own, base = ss_index_base(solver->matrix->flags);
  bool *is_used = NULL;
  int32_t unused = 0;
  const starsolve_status status = ss_find_used_unknowns(solver->matrix, &is_used, &unused);
  ss_free(is_used);
  SS_CHECK(ss_ranks_agree(solver->group, status));
  if (n - unused - rank <= SS_MOST_DEFLATED)
    return STARSOLVE_SUCCESS;
  solver->results.failed_column = column + base;
  ss_direct_of(solver)->rank = rank;
  return SS_ERROR(STARSOLVE_ERROR_SINGULAR,
                  "the matrix is structurally singular: its nonzeros allow a rank of at most %d of "
                  "%d, and leave no pivot for column %d, counting from %d; apart from unused "
                  "unknowns, a null space "
                  "may have up to %d dimensions, so remove redundant rows and columns",
                  rank, n, column + base, base, SS_MOST_DEFLATED);
}
