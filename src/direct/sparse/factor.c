/* The steps of a sparse factorization: the symbolic analysis, the numerical factorization, and the
 * check of recovery.c, which may ask for both again. */
#include "codelets/warm_up/warm_up.h"
#include "src/base/clock.h"
#include "src/direct/plan/budget.h"
#include "src/direct/sparse/sparse.h"
#include "src/task/program.h"
#include "src/task/runtime/trace.h"

#include <math.h>

/* The GPUs get ready while the cores analyse. Idle workers share the tasks, one each as a rule. */
static starsolve_status submit_warm_up(starsolve_solver *solver, ss_form form) {
  const ss_csr_shape shape = solver->matrix->csr.shape;
  const int32_t likely_panels = 1000000; /* entries */
  const ss_machine *machine = ss_runtime_machine();
  const ss_warm_up_arguments arguments = {ss_mixed_factor_scalar(solver), form,
                                          shape.nnz > likely_panels};
  if (ss_context_place(&solver->options, (int64_t)ss_csr_bytes(shape)) != SS_ON_CUDA)
    return STARSOLVE_SUCCESS;
  const int32_t devices = arguments.panels && solver->group->ranks == 1 ? machine->devices : 1;
  for (int32_t k = 0; k < machine->cuda_workers / machine->devices * devices; k++)
    SS_CHECK(
        ss_warm_up_submit((ss_queue){&solver->sequence, SS_ON_CUDA, 0, k % devices}, arguments));
  return STARSOLVE_SUCCESS;
}

static starsolve_status inspect(starsolve_solver *solver) {
  SS_CHECK(ss_inspection_submit_early(solver));
  return ss_inspection_await(solver, NULL);
}

/* Values that are not finite may be placeholders, to be replaced after the analysis. */
static starsolve_status start_pivoting(starsolve_solver *solver, ss_form form) {
  ss_sparse_state *sparse = solver->state;
  ss_pivoting *pivoting = &sparse->pivoting;
  const bool usable = !sparse->found.not_finite && isfinite(sparse->found.norm);
  if (pivoting->form == form && pivoting->version >= 0 &&
      (pivoting->version == solver->matrix->version || pivoting->rank == pivoting->n))
    return STARSOLVE_SUCCESS;
  if (pivoting->form != form) {
    ss_pivoting_free(pivoting);
    SS_CHECK(ss_pivoting_create(form, solver->matrix->csr.shape.rows, sparse->kept,
                                sparse->kept_count, pivoting));
  }
  pivoting->start = solver->options.is_strict ? SS_FROM_ROWS : SS_FROM_DIAGONAL;
  return ss_pivoting_match(pivoting, solver->matrix, usable);
}

/* Cholesky's analysis needs no values, so their upload overlaps it. */
static starsolve_status prepare_analysis(starsolve_solver *solver, ss_form *form) {
  SS_CHECK(solver->options.method == SS_METHOD_CHOLESKY ? ss_inspection_submit_early(solver)
                                                        : inspect(solver));
  *form = ss_inspection_choose(solver);
  SS_CHECK(submit_warm_up(solver, *form));
  if (*form != SS_CHOLESKY)
    return start_pivoting(solver, *form);
  ss_pivoting_free(&ss_sparse_of(solver)->pivoting);
  return STARSOLVE_SUCCESS;
}

static starsolve_status analyse(starsolve_solver *solver) {
  ss_sparse_state *sparse = solver->state;
  SS_PHASE("analyse");
  const double start = ss_clock_seconds();
  ss_form form = SS_CHOLESKY;
  starsolve_status status = ss_ranks_agree(solver->group, prepare_analysis(solver, &form));
  ss_pivoting *pivoting = form == SS_CHOLESKY ? NULL : &sparse->pivoting;
  if (!status)
    status = ss_ranks_agree(solver->group, ss_analyse(solver, ss_mixed_factor_scalar(solver),
                                                      pivoting, &sparse->analysis));
  if (status) {
    ss_sparse_drop_analysis(solver);
    return status;
  }
  /* A plan for more spare rows counts as part of the factorization. */
  if (!sparse->pivoting.is_settled && !sparse->pivoting.spare)
    solver->results.analyse_seconds = ss_clock_seconds() - start;
  if (sparse->analysis.order_seconds > 0 || isnan(sparse->order_seconds))
    sparse->order_seconds = sparse->analysis.order_seconds;
  solver->stage = SS_STAGE_ANALYSED;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_sparse_analyse(starsolve_solver *solver) {
  SS_CHECK(ss_sparse_create_state(solver));
  return solver->stage == SS_STAGE_NEW ? analyse(solver) : STARSOLVE_SUCCESS;
}

/* Whether the plan was made for other kinds of values than the inspection has found. */
static bool is_outdated(const starsolve_solver *solver) {
  const ss_pivoting *pivoting = &ss_sparse_of(solver)->pivoting;
  if (ss_sparse_plan(solver)->form != ss_inspection_choose(solver))
    return true;
  return pivoting->form != SS_CHOLESKY && pivoting->version != solver->matrix->version &&
         (pivoting->version < 0 || pivoting->rank < pivoting->n);
}

/* The program may have taken memory on the GPU since the analysis, or freed some. */
static bool has_other_budget(starsolve_solver *solver) {
  ss_factor_plan *plan = ss_sparse_plan(solver);
  int64_t changed = !ss_sparse_of(solver)->factor &&
                    ss_budget_has_changed(plan, solver->matrix->csr.shape,
                                          ss_budget_measure(solver->matrix, plan->place));
  ss_ranks_all_reduce_integers(solver->group, SS_REDUCE_MAX, &changed, 1);
  return changed;
}

/* Inspects the values first, so that a bad matrix is refused before the analysis, and an outdated
 * plan is dropped before it takes memory. */
static starsolve_status find_plan(starsolve_solver *solver) {
  SS_CHECK(ss_ranks_agree(solver->group, inspect(solver)));
  SS_CHECK(ss_inspection_check(solver));
  if (solver->stage != SS_STAGE_NEW && (is_outdated(solver) || has_other_budget(solver)))
    ss_sparse_drop_plan(solver);
  SS_CHECK(ss_sparse_analyse(solver));
  const ss_pivoting *pivoting = &ss_sparse_of(solver)->pivoting;
  return pivoting->rank < pivoting->n
             ? ss_singularity_check_structure(solver, pivoting->rank, pivoting->unmatched)
             : STARSOLVE_SUCCESS;
}

/* The matching's scales suit its own values. Any others are equilibrated, starting from those. */
static starsolve_status submit_scaling(starsolve_solver *solver, bool conjugates) {
  ss_sparse_state *sparse = solver->state;
  const ss_factor_plan *plan = ss_sparse_plan(solver);
  const ss_factor *factor = sparse->factor;
  const ss_prepare_arguments arguments = {solver->matrix->csr.shape,
                                          plan->scalar,
                                          plan->form,
                                          conjugates,
                                          sparse->pivoting.version != solver->matrix->version,
                                          &factor->reports[factor->first_report[plan->part_count]]};
  SS_CHECK(ss_solver_keep_vector(
      solver, STARSOLVE_F64, ss_scale_history_bytes(plan->form, plan->n) / (int64_t)sizeof(double),
      1, &sparse->scale_history));
  const ss_slab slabs[] = {factor->tables[SS_TABLE_GIVEN_SCALES], sparse->scale_history->slab,
                           factor->tables[SS_TABLE_ROW_SCALES],
                           factor->tables[SS_TABLE_COLUMN_SCALES], sparse->prepared->slab};
  return ss_prepare_submit((ss_queue){&solver->sequence, plan->place, INT32_MAX, 0}, &arguments,
                           &solver->matrix->csr, slabs);
}

/* Gives the values that the factorization starts from. */
static starsolve_status submit_values(starsolve_solver *solver, ss_slab *values) {
  ss_sparse_state *sparse = solver->state;
  ss_factor_plan *plan = ss_sparse_plan(solver);
  const ss_csr *matrix = &solver->matrix->csr;
  if (!sparse->factor) {
    SS_CHECK(ss_ranks_agree(
        solver->group,
        ss_budget_enforce(plan, matrix->shape, ss_budget_measure(solver->matrix, plan->place))));
    SS_CHECK(ss_factor_create(plan, &sparse->factor));
  }
  SS_CHECK(ss_inspection_submit(solver, plan->place));
  *values = matrix->values;
  if (plan->form == SS_CHOLESKY && !ss_sparse_is_mixed(solver))
    return STARSOLVE_SUCCESS;
  const bool conjugates = plan->form == SS_LU && ss_scalar_is_complex(plan->scalar);
  SS_CHECK(ss_solver_keep_vector(solver, plan->scalar, ss_prepared_count(matrix->shape.nnz),
                                 1 + conjugates, &sparse->prepared));
  *values = sparse->prepared->slab;
  sparse->scale = 1;
  if (plan->form != SS_CHOLESKY)
    return submit_scaling(solver, conjugates);
  SS_CHECK(ss_inspection_await(solver, NULL));
  return ss_mixed_submit_values(solver);
}

static starsolve_status submit_tasks(starsolve_solver *solver) {
  ss_sparse_state *sparse = solver->state;
  ss_slab values = NULL;
  starsolve_status status = ss_ranks_agree(solver->group, submit_values(solver, &values));
  if (status && solver->group->ranks > 1)
    ss_sparse_drop_plan(solver);
  SS_CHECK(status);
  sparse->factor->limit = ss_sparse_growth_limit(solver);
  SS_CHECK(
      ss_ranks_agree(solver->group, ss_factor_submit(sparse->factor, &solver->sequence, values)));
  const ss_refinement method = ss_sparse_refinement(solver);
  return ss_probe_begin(solver, &method);
}

/* The inspection runs beside that task, and reaches the host meanwhile. */
static starsolve_status submit_as_one_task(starsolve_solver *solver) {
  ss_factor *factor = ss_sparse_of(solver)->factor;
  SS_CHECK(ss_inspection_submit(solver, factor->plan->place));
  ss_slab_send_home(ss_sparse_of(solver)->inspection_slab);
  ss_program_destroy(factor->program);
  factor->program = NULL;
  SS_CHECK(ss_program_begin(&solver->sequence, true, &factor->program));
  SS_CHECK(ss_program_end(factor->program, submit_tasks(solver)));
  ss_program_submit(factor->program, 1);
  return STARSOLVE_SUCCESS;
}

static starsolve_status submit_pass(starsolve_solver *solver) {
  ss_sparse_state *sparse = solver->state;
  if (!sparse->factor || sparse->pivoting.rank < sparse->pivoting.n)
    SS_CHECK(find_plan(solver));
  SS_PHASE("factor");
  solver->stage = SS_STAGE_ANALYSED;
  if (sparse->factorizations == 0)
    ss_direct_of(solver)->factor_started = ss_clock_seconds();
  const bool is_brief = sparse->factor && sparse->direct.probe.is_expected &&
                        solver->options.fuse == SS_FUSE_YES &&
                        ss_plan_is_brief(ss_sparse_plan(solver));
  SS_CHECK(is_brief ? submit_as_one_task(solver) : submit_tasks(solver));
  sparse->factorizations++;
  ss_direct_submitted(solver);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_sparse_factor_begin(starsolve_solver *solver) {
  if (ss_direct_has_begun(solver))
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_sparse_create_state(solver));
  /* The tasks of values that have since been replaced still write their reports. */
  ss_sparse_await(solver, NULL);
  ss_direct_begin(solver);
  ss_sparse_of(solver)->factorizations = 0;
  return submit_pass(solver);
}

static starsolve_status await_pass(starsolve_solver *solver, ss_recovery *recovery) {
  SS_PHASE("factor");
  solver->stage = SS_STAGE_ANALYSED;
  const starsolve_status status =
      ss_ranks_agree(solver->group, ss_inspection_await(solver, "factor"));
  ss_context_report(solver->group, "factor", 1);
  SS_CHECK(status);
  SS_CHECK(ss_inspection_check(solver));
  recovery->again = is_outdated(solver);
  if (recovery->again)
    ss_sparse_drop_plan(solver);
  else
    SS_CHECK(ss_sparse_check_factor(solver, recovery));
  ss_direct_finished(solver);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_sparse_factor(starsolve_solver *solver) {
  ss_recovery recovery = {0};
  SS_CHECK(ss_sparse_factor_begin(solver));
  while (solver->stage != SS_STAGE_FACTORED) {
    SS_CHECK(await_pass(solver, &recovery));
    if (recovery.again)
      SS_CHECK(submit_pass(solver));
    else
      solver->stage = SS_STAGE_FACTORED;
  }
  /* Reading the determinant is not collective, so ranks cannot put this off until then. */
  return solver->group->ranks > 1 && ss_sparse_of(solver)->kept_count == 0
             ? solver->engine->test_singularity(solver)
             : STARSOLVE_SUCCESS;
}

/* Nothing refines such a factor, so new values are matched afresh. */
starsolve_status ss_sparse_make_explicit(starsolve_solver *solver, ss_factor_use use) {
  ss_sparse_state *sparse = solver->state;
  ss_pivoting *pivoting = &sparse->pivoting;
  starsolve_status status = STARSOLVE_SUCCESS;
  sparse->use = use;
  if (pivoting->form != SS_CHOLESKY &&
      (pivoting->version != solver->matrix->version || pivoting->spare ||
       (!pivoting->is_settled && ss_sparse_exceeds_limit(solver, sparse->outcome)))) {
    ss_sparse_drop_plan(solver);
    pivoting->version = -1;
    status = starsolve_solver_factor(solver);
  }
  sparse->use = SS_FOR_SOLVES;
  return status;
}
