/* A posteriori threshold pivoting: accepts a finished factorization, refuses the matrix, or changes
 * something and asks for another. The changes are full precision for mixed, LDL for Cholesky, a new
 * matching, delayed pivots, dense pivoting on the trailing block, and a stricter threshold. No
 * factor that is accepted has a perturbed pivot. */
#include "src/base/memory.h"
#include "src/direct/sparse/sparse.h"

#include <math.h>
#include <string.h>

enum { MOST_ROUNDS = 24, MOST_TIGHTENINGS = 2 };

static double epsilon_of(const starsolve_solver *solver) {
  return ss_scalar_epsilon(ss_sparse_plan(solver)->scalar);
}

static starsolve_status plan_again(starsolve_solver *solver, ss_recovery *recovery) {
  ss_sparse_drop_plan(solver);
  recovery->again = true;
  return STARSOLVE_SUCCESS;
}

static starsolve_status switch_to_full(starsolve_solver *solver, ss_recovery *recovery) {
  ss_mixed_fall_back(solver);
  *recovery = (ss_recovery){.again = true};
  return STARSOLVE_SUCCESS;
}

/* LDL keeps the fill-reducing order. */
static starsolve_status switch_to_ldl(starsolve_solver *solver, ss_recovery *recovery) {
  ss_sparse_state *sparse = solver->state;
  const ss_factor_plan *plan = ss_sparse_plan(solver);
  ss_pivoting *pivoting = &sparse->pivoting;
  const starsolve_status status =
      ss_ranks_agree(solver->group, ss_pivoting_create(SS_LDLH, plan->n, NULL, 0, pivoting));
  if (status) {
    ss_pivoting_free(pivoting);
    return status;
  }
  memcpy(pivoting->found, plan->order, (size_t)plan->n * sizeof *plan->order);
  pivoting->ordering = sparse->analysis.ordering;
  pivoting->version = -1;
  sparse->is_indefinite = true;
  return plan_again(solver, recovery);
}

/* The factor is that of the scaled and permuted matrix: det A = det P det B / (the scales). */
static starsolve_status accept(starsolve_solver *solver, ss_report outcome) {
  ss_sparse_state *sparse = solver->state;
  ss_direct_set_determinant(&sparse->direct, 2 * outcome.log_sum - sparse->pivoting.log_scales,
                            (outcome.negative + sparse->pivoting.is_odd) % 2, outcome.angle);
  sparse->direct.rank = sparse->analysis.plan.n;
  return STARSOLVE_SUCCESS;
}

/* The steps of refinement that the probe needed, or 0 if it failed or A is singular. Single
 * precision converges slowly as a rule, so its singularity test waits until a result needs it. */
static starsolve_status probe(starsolve_solver *solver, int32_t *steps) {
  const ss_refinement method = ss_sparse_refinement(solver);
  SS_CHECK(ss_probe(solver, &method));
  *steps = method.is_stable ? 1 : ss_direct_of(solver)->probe.steps;
  ss_direct_of(solver)->probe.is_expected = ss_sparse_plan(solver)->n > 0;
  if (*steps > 0 && !ss_scalar_is_single(solver->matrix->scalar))
    SS_CHECK(ss_singularity_test(solver, &method));
  if (ss_direct_of(solver)->singularity == SS_SINGULAR || ss_direct_of(solver)->deflation)
    *steps = 0;
  return STARSOLVE_SUCCESS;
}

/* For a factor with null pivots, or one that has failed the probe or the test of singularity. */
static starsolve_status settle(starsolve_solver *solver) {
  const ss_refinement method = ss_sparse_refinement(solver);
  if (ss_sparse_of(solver)->kept_count > 0)
    return SS_ERROR(STARSOLVE_ERROR_SINGULAR, "the matrix is singular to working precision");
  return ss_singularity_settle(solver, &method);
}

/* Rounding gives a singular matrix a last pivot of either sign, and of any size. */
static starsolve_status check_cholesky(starsolve_solver *solver, ss_report outcome,
                                       ss_recovery *recovery) {
  const ss_factor_plan *plan = ss_sparse_plan(solver);
  const bool chooses =
      solver->options.method == SS_METHOD_AUTO || solver->options.singular == SS_SINGULAR_SOLVE;
  int32_t steps = 1;
  if (outcome.failed_column == SS_NO_FAILURE) {
    if (chooses && !ss_scalar_is_single(plan->scalar))
      SS_CHECK(probe(solver, &steps));
    return steps > 0 ? accept(solver, outcome) : settle(solver);
  }
  if (ss_sparse_is_mixed(solver))
    return switch_to_full(solver, recovery);
  if (chooses)
    return switch_to_ldl(solver, recovery);
  return ss_direct_refuse_indefinite(solver, plan->order[outcome.failed_column], "");
}

/* The largest multiplier accepted. By chance alone, about n / limit tiles exceed it, and each round
 * draws new tiles. So the automatic limit grows with n, and any limit grows after a few rounds. */
static double limit_of(const starsolve_solver *solver, const ss_recovery *recovery) {
  const double given = solver->options.pivot_threshold, most = 1 / sqrt(epsilon_of(solver));
  const double usual =
      given == SS_AUTO ? fmin(fmax(100.0 * ss_sparse_plan(solver)->n, 1e3), most) : 1 / given;
  return ldexp(fmin(usual, ss_sparse_of(solver)->pivoting.strict_limit),
               SS_MAX(recovery->rounds - 4, 0));
}

static starsolve_status delay(starsolve_solver *solver, double limit, int32_t round,
                              int32_t *moved) {
  ss_pivot_record *records = NULL;
  starsolve_status status = ss_factor_read_records(ss_sparse_of(solver)->factor, &records);
  if (!status)
    status = ss_ranks_agree(solver->group, ss_pivoting_delay(&ss_sparse_of(solver)->pivoting,
                                                             ss_sparse_plan(solver), records, limit,
                                                             round, moved));
  ss_free(records);
  return status;
}

static starsolve_status order_trailing(starsolve_solver *solver) {
  char *schur = NULL;
  starsolve_status status = ss_factor_read_schur(ss_sparse_of(solver)->factor, &schur);
  if (!status)
    status =
        ss_pivoting_order_trailing(&ss_sparse_of(solver)->pivoting, ss_sparse_plan(solver), schur);
  ss_free(schur);
  return status;
}

/* No pivot can be delayed any further. If refinement is slow, the threshold is tightened. */
static starsolve_status check_complete(starsolve_solver *solver, ss_report outcome, bool is_stale,
                                       ss_recovery *recovery) {
  const double stable = 100;
  const int32_t few = 4;
  ss_pivoting *pivoting = &ss_sparse_of(solver)->pivoting;
  int32_t steps = outcome.nulls == 0;
  if (steps > 0 && !ss_sparse_is_mixed(solver))
    SS_CHECK(probe(solver, &steps));
  if (steps > 0 && steps <= few)
    return accept(solver, outcome);
  if (ss_sparse_is_mixed(solver))
    return switch_to_full(solver, recovery);
  if (is_stale)
    return plan_again(solver, recovery);
  int32_t moved = 0;
  if (outcome.multiplier > stable && recovery->tightenings++ < MOST_TIGHTENINGS) {
    pivoting->strict_limit = fmax(stable, fmin(outcome.multiplier, 1e8) / 1e3);
    recovery->rounds = 0;
    SS_CHECK(delay(solver, pivoting->strict_limit, 0, &moved));
  }
  if (moved > 0)
    return plan_again(solver, recovery);
  return steps > 0 ? accept(solver, outcome) : settle(solver);
}

static starsolve_status check_pivoted(starsolve_solver *solver, ss_report outcome,
                                      ss_recovery *recovery) {
  ss_sparse_state *sparse = solver->state;
  const bool is_stale = sparse->pivoting.version != solver->matrix->version;
  const double limit = limit_of(solver, recovery);
  int32_t moved = 0;
  if (outcome.nulls > 0 || outcome.multiplier > limit) {
    /* The scales and the matching of earlier values no longer serve. */
    if (is_stale)
      return plan_again(solver, recovery);
    SS_CHECK(delay(solver, limit, recovery->rounds, &moved));
  }
  if (moved > 0 && ++recovery->rounds > MOST_ROUNDS) {
    if (ss_sparse_is_mixed(solver))
      return switch_to_full(solver, recovery);
    return SS_ERROR(STARSOLVE_ERROR_BREAKDOWN,
                    "%d pivots still fail after %d rounds of delays; the matrix may be singular",
                    moved, MOST_ROUNDS);
  }
  if (moved > 0)
    return plan_again(solver, recovery);
  if (sparse->kept_count > 0)
    return outcome.nulls > 0 ? settle(solver) : STARSOLVE_SUCCESS;
  if (!sparse->pivoting.is_unordered)
    return check_complete(solver, outcome, is_stale, recovery);
  SS_CHECK(order_trailing(solver));
  return plan_again(solver, recovery);
}

starsolve_status ss_sparse_check_factor(starsolve_solver *solver, ss_recovery *recovery) {
  const ss_report outcome = ss_factor_outcome(ss_sparse_of(solver)->factor);
  ss_direct *direct = solver->state;
  direct->negative = outcome.negative;
  direct->nulls = outcome.nulls;
  direct->is_hermitian = ss_sparse_plan(solver)->form <= SS_LDLH;
  recovery->again = false;
  if (ss_sparse_plan(solver)->form == SS_CHOLESKY)
    return check_cholesky(solver, outcome, recovery);
  const starsolve_status status = check_pivoted(solver, outcome, recovery);
  /* Pivoting may have been left half changed. */
  if (status && status != STARSOLVE_ERROR_SINGULAR)
    ss_sparse_drop_analysis(solver);
  return status;
}
