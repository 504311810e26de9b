/* Accepts a finished factorization, refuses the matrix, or asks for another: in full precision for
 * mixed, by LDL for Cholesky, or with more spare rows for delayed pivots. No factor that is
 * accepted has a perturbed pivot. */
#include "src/base/memory.h"
#include "src/direct/sparse/sparse.h"

#include <math.h>
#include <string.h>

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

static bool is_stale(const starsolve_solver *solver) {
  return ss_sparse_of(solver)->pivoting.version != solver->matrix->version;
}

/* Whether growth has cost the factor half of its digits. */
static bool has_grown(const starsolve_solver *solver, ss_report outcome) {
  return outcome.growth > fmax(1 / sqrt(epsilon_of(solver)), ss_sparse_of(solver)->factor->limit);
}

/* The determinant's relative error is about the probe's rate of convergence. Equilibration can hide
 * the growth that an old matching causes, but that rate is then far worse than for the matched
 * values. */
static bool has_unfit_matching(const starsolve_solver *solver) {
  const ss_sparse_state *sparse = solver->state;
  const ss_factor_plan *plan = ss_sparse_plan(solver);
  const double harmless = 1e5 * fmax(plan->n, 100) * epsilon_of(solver);
  return plan->form != SS_CHOLESKY && is_stale(solver) &&
         sparse->direct.probe.rate > fmax(fmin(harmless, 1e-3), 100 * sparse->matched_rate);
}

static bool needs_determinant(const starsolve_solver *solver) {
  return !is_stale(solver) ||
         ss_ranks_combine(solver->group, SS_REDUCE_MAX, solver->reads_determinant);
}

/* The outcome includes the scales, but not LU's permutation of the rows. */
static starsolve_status accept(starsolve_solver *solver, ss_report outcome) {
  ss_sparse_state *sparse = solver->state;
  ss_direct_set_determinant(
      &sparse->direct,
      has_grown(solver, outcome) || has_unfit_matching(solver) ? NAN : 2 * outcome.log_sum,
      (outcome.negative + sparse->pivoting.is_odd) % 2, outcome.angle);
  sparse->direct.rank = sparse->analysis.plan.n;
  sparse->outcome = outcome;
  if (!is_stale(solver))
    sparse->matched_rate = sparse->direct.probe.rate;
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

/* Refinement removes the error that this admits, as a rule in one step. That error goes with the
 * square of the growth, so a factor that is not refined gets the square root. */
double ss_sparse_growth_limit(const starsolve_solver *solver) {
  const double given = solver->options.pivot_threshold;
  const double usual = ss_scalar_is_single(ss_sparse_plan(solver)->scalar) ? 1e2 : 1e4;
  const double automatic = ss_sparse_of(solver)->use == SS_FOR_EXPORT ? sqrt(usual) : usual;
  return fmin(given == SS_AUTO ? automatic : 1 / given, ss_sparse_of(solver)->pivoting.limit);
}

bool ss_sparse_exceeds_limit(const starsolve_solver *solver, ss_report outcome) {
  const ss_factor_use use = ss_sparse_of(solver)->use;
  const double limit = ss_sparse_growth_limit(solver);
  if (solver->options.pivot_threshold == SS_AUTO)
    return use == SS_FOR_EXPORT && outcome.growth > limit;
  return fmax(outcome.growth, use == SS_FOR_SOLVES ? 0 : outcome.multiplier) > limit;
}

static starsolve_status match_again(starsolve_solver *solver, ss_recovery *recovery) {
  ss_sparse_of(solver)->pivoting.version = -1;
  return plan_again(solver, recovery);
}

/* For a factor that may have no spare unknowns. Its order is settled once. */
static starsolve_status settle_order(starsolve_solver *solver, ss_recovery *recovery) {
  ss_pivoting *pivoting = &ss_sparse_of(solver)->pivoting;
  if (pivoting->is_settled)
    return STARSOLVE_SUCCESS;
  pivoting->threshold = fmin(fmax(1 / ss_sparse_growth_limit(solver), 0.01), 0.5);
  return plan_again(solver, recovery);
}

/* Asks for a plan in which the pivots that have failed can be delayed, unless there is no better
 * one. Delays that multiply the work show that the matching no longer suits the values. */
static starsolve_status allow_delays(starsolve_solver *solver, ss_recovery *recovery) {
  const int32_t most_overflows = 8;
  const double affordable = 8, flops_of_a_pivot = 1e3; /* what handling one costs in any case */
  ss_sparse_state *sparse = solver->state;
  const ss_factor_plan *plan = ss_sparse_plan(solver);
  ss_pivot_record *records = NULL;
  ss_demand demand = {0};
  if (sparse->use != SS_FOR_SOLVES)
    return settle_order(solver, recovery);
  if (recovery->overflows++ >= most_overflows)
    return STARSOLVE_SUCCESS;
  starsolve_status status = ss_factor_read_records(sparse->factor, &records);
  if (!status)
    status = ss_ranks_agree(solver->group,
                            ss_pivoting_add_spare_rows(&sparse->pivoting, plan, records,
                                                       ss_sparse_growth_limit(solver), &demand));
  ss_free(records);
  if (status || demand.added == 0)
    return status;
  const double undelayed = sparse->analysis.factor_flops + flops_of_a_pivot * plan->n;
  return is_stale(solver) && demand.flops > affordable * undelayed ? match_again(solver, recovery)
                                                                   : plan_again(solver, recovery);
}

/* Whether a pivot has failed that counts even if the probe would pass: the user has set the limit,
 * or a result is wanted that nothing refines. */
static bool must_delay(const starsolve_solver *solver, ss_report outcome, bool is_probed) {
  return ss_sparse_exceeds_limit(solver, outcome) ||
         (has_grown(solver, outcome) && (!is_probed || needs_determinant(solver)));
}

/* A pivot that fails and finds no spare row is used as it is, and the probe judges the factor. */
static starsolve_status check_pivoted(starsolve_solver *solver, ss_report outcome,
                                      ss_recovery *recovery) {
  const int32_t few = 4;
  const double strict = 10, moderate = 100;
  ss_sparse_state *sparse = solver->state;
  const bool is_probed = !ss_sparse_is_mixed(solver) && sparse->kept_count == 0;
  int32_t steps = outcome.nulls == 0;
  sparse->delayed = outcome.delayed;
  if (must_delay(solver, outcome, is_probed))
    SS_CHECK(allow_delays(solver, recovery));
  if (recovery->again)
    return STARSOLVE_SUCCESS;
  if (sparse->kept_count > 0)
    return outcome.nulls > 0 ? settle(solver) : STARSOLVE_SUCCESS;
  if (steps > 0 && is_probed)
    SS_CHECK(probe(solver, &steps));
  if (steps > 0 && steps <= few && !(has_unfit_matching(solver) && needs_determinant(solver)))
    return accept(solver, outcome);
  /* An ill-conditioned matrix may not bear even the growth that has been allowed. */
  if (outcome.nulls == 0 && !is_stale(solver) && outcome.growth > moderate &&
      outcome.growth <= sparse->factor->limit)
    sparse->pivoting.limit = strict;
  if (outcome.growth > ss_sparse_growth_limit(solver))
    SS_CHECK(allow_delays(solver, recovery));
  if (recovery->again)
    return STARSOLVE_SUCCESS;
  if (ss_sparse_is_mixed(solver))
    return switch_to_full(solver, recovery);
  /* A matrix that is meant to be singular says nothing of the matching. */
  if (is_stale(solver) && !(steps == 0 && solver->options.singular == SS_SINGULAR_SOLVE &&
                            outcome.growth <= sparse->factor->limit))
    return match_again(solver, recovery);
  return steps > 0 ? accept(solver, outcome) : settle(solver);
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
