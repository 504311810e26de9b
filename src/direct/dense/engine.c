/* The engine for dense matrices: Cholesky, or LU with partial pivoting. A matrix that they find
 * singular is factored again as a sparse copy, which can be deflated. */
#include "src/direct/dense/engine.h"

#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/direct/common/refine.h"
#include "src/direct/delegate/delegate.h"
#include "src/direct/plan/budget.h"
#include "src/task/runtime/trace.h"

#include <math.h>

typedef struct {
  ss_direct direct;
  ss_dense_plan plan;
  ss_dense_factor *factor;   /* NULL, or made for that plan */
  double norm, column_norm;  /* the latter is NaN until a transposed solve needs it */
  starsolve_vector *sums[2]; /* of the magnitudes in each row, and in each column */
  bool is_hermitian;         /* false if method=lu has not asked */
  starsolve_solver *copy;    /* NULL, or the sparse solver that has taken these values over */
} dense_state;

const ss_dense_factor *ss_dense_solver_factor(const starsolve_solver *solver) {
  return ((const dense_state *)solver->state)->factor;
}

starsolve_solver *ss_dense_sparse_copy(const starsolve_solver *solver) {
  return solver->state ? ((const dense_state *)solver->state)->copy : NULL;
}

static void drop_copy(dense_state *state) {
  starsolve_solver_destroy(state->copy);
  state->copy = NULL;
}

static void reset(starsolve_solver *solver) {
  dense_state *state = solver->state;
  ss_sequence_wait(&solver->sequence, NULL);
  if (!state)
    return;
  drop_copy(state);
  ss_dense_factor_destroy(state->factor);
  starsolve_vector_destroy(state->sums[0]);
  starsolve_vector_destroy(state->sums[1]);
  ss_direct_free(solver);
}

ss_queue ss_dense_queue(starsolve_solver *solver) {
  const dense_state *state = solver->state;
  return (ss_queue){&solver->sequence, ss_dense_single_place(state->plan), 0, 0};
}

/* The values have not been inspected yet, so `auto` goes by whether the caller declared them
 * Hermitian. */
static starsolve_status analyse(starsolve_solver *solver) {
  if (solver->stage != SS_STAGE_NEW)
    return STARSOLVE_SUCCESS;
  SS_PHASE("analyse");
  const double start = ss_clock_seconds();
  const int32_t method = solver->options.method;
  const bool pivoted =
      method == SS_METHOD_LU || (method == SS_METHOD_AUTO && !solver->matrix->hermitian);
  ss_dense_plan plan;
  dense_state *state = NULL;
  SS_CHECK(ss_dense_make_plan(solver->matrix, &solver->options, pivoted, &plan));
  SS_CHECK(SS_NEW(state, 1));
  *state = (dense_state){.plan = plan};
  solver->state = state;
  solver->results.analyse_seconds = ss_clock_seconds() - start;
  solver->stage = SS_STAGE_ANALYSED;
  return STARSOLVE_SUCCESS;
}

static starsolve_status check_fits(const starsolve_matrix *matrix, ss_dense_plan plan) {
  const double bytes = ss_dense_factor_bytes(plan);
  if (plan.place & SS_ON_CPU)
    SS_CHECK(ss_budget_check_fits(SS_ON_CPU, bytes + matrix->bytes));
  if (plan.place & SS_ON_CUDA)
    SS_CHECK(ss_budget_check_fits(SS_ON_CUDA, bytes + ss_dense_missing_on_device(matrix)));
  return STARSOLVE_SUCCESS;
}

static starsolve_status submit_factor(starsolve_solver *solver, bool pivoted) {
  const starsolve_matrix *matrix = solver->matrix;
  dense_state *state = solver->state;
  if (state->plan.panels.pivoted != pivoted) {
    ss_dense_factor_destroy(state->factor);
    state->factor = NULL;
    SS_CHECK(ss_dense_make_plan(matrix, &solver->options, pivoted, &state->plan));
  }
  if (!state->factor) {
    SS_CHECK(check_fits(matrix, state->plan));
    SS_CHECK(ss_dense_factor_create(state->plan, &solver->sequence, &state->factor));
  }
  SS_CHECK(ss_dense_factor_submit(state->factor, &solver->sequence, ss_dense_of(matrix).values));
  ss_direct_submitted(solver);
  return STARSOLVE_SUCCESS;
}

static starsolve_status factor_begin(starsolve_solver *solver) {
  const starsolve_matrix *matrix = solver->matrix;
  if (ss_direct_has_begun(solver))
    return STARSOLVE_SUCCESS;
  /* The tasks of values that have since been replaced still write their reports. */
  ss_sequence_wait(&solver->sequence, NULL);
  SS_CHECK(analyse(solver));
  ss_direct_begin(solver);
  drop_copy(solver->state);
  SS_PHASE("factor");
  ss_direct_of(solver)->factor_started = ss_clock_seconds();

  const int32_t method = solver->options.method;
  ss_dense_inspection found = {0, 0, 0};
  dense_state *state = solver->state;
  SS_CHECK(ss_solver_keep_vector(solver, STARSOLVE_F64, matrix->rows.own, 1, &state->sums[0]));
  SS_CHECK(ss_dense_inspect(matrix, ss_dense_queue(solver), method != SS_METHOD_LU,
                            state->sums[0]->slab, &found));
  if (found.not_hermitian && method == SS_METHOD_CHOLESKY)
    return ss_refuse_asymmetry(matrix, ss_dense_faulty_entry(matrix, found.not_hermitian), true);
  state->norm = found.norm;
  state->is_hermitian = method != SS_METHOD_LU && !found.not_hermitian;
  state->column_norm = NAN;
  return submit_factor(solver, method == SS_METHOD_LU || found.not_hermitian);
}

/* Fails as the factorization of the copy does, and keeps the copy if that is for its singularity.
 */
static starsolve_status hand_over(starsolve_solver *solver) {
  dense_state *state = solver->state;
  starsolve_status status = ss_dense_copy_to_sparse(solver, &state->copy);
  if (!status) {
    state->copy->options.method = state->is_hermitian ? SS_METHOD_LDLT : SS_METHOD_LU;
    state->copy->options.ordering = SS_ORDERING_NATURAL;
    state->copy->options.precision = SS_PRECISION_FULL;
    status = starsolve_solver_factor(state->copy);
  }
  status = status ? status : state->copy->engine->test_singularity(state->copy);
  if (status && status != STARSOLVE_ERROR_SINGULAR) {
    drop_copy(state);
    state->direct.singularity = SS_UNTESTED;
    return SS_ERROR(status, "the matrix is singular, and its rank takes a sparse copy, but %s",
                    starsolve_error_detail());
  }
  state->direct.singularity = status ? SS_SINGULAR : ss_direct_of(state->copy)->singularity;
  solver->results.failed_column = state->copy->results.failed_column;
  return !status && ss_singularity_bars_solves(state->copy) ? ss_singularity_refuse(state->copy)
                                                            : status;
}

static starsolve_status take_failed_pivot(starsolve_solver *solver, bool pivoted,
                                          ss_pivot_report outcome) {
  const int32_t base = ss_index_base(solver->matrix->flags), column = outcome.failed + base;
  const char *precision = ss_scalar_is_single(solver->matrix->scalar) ? " in single precision" : "";
  if (pivoted ? !outcome.overflowed : solver->options.singular == SS_SINGULAR_SOLVE)
    return hand_over(solver);
  solver->results.failed_column = column;
  if (!pivoted)
    return ss_direct_refuse_indefinite(solver, outcome.failed,
                                       "; method=lu takes any matrix that is not singular");
  return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE,
                  "the elimination overflows%s at column %d, counting from %d; scale the matrix",
                  precision, column, base);
}

static starsolve_status factor(starsolve_solver *solver) {
  SS_CHECK(factor_begin(solver));
  const dense_state *state = solver->state;
  while (solver->stage != SS_STAGE_FACTORED) {
    SS_PHASE("factor");
    solver->stage = SS_STAGE_ANALYSED;
    const starsolve_status status = ss_sequence_wait(&solver->sequence, "factor");
    ss_context_report(solver->matrix->context, "factor", 1);
    SS_CHECK(status);
    ss_direct_finished(solver);
    const ss_pivot_report outcome = ss_dense_factor_outcome(state->factor);
    const bool pivoted = state->plan.panels.pivoted;
    if (outcome.failed < 0) {
      const bool is_real = outcome.half_turns == round(outcome.half_turns);
      ss_direct_set_determinant(solver->state, (pivoted ? 1 : 2) * outcome.log_sum,
                                is_real && outcome.half_turns != 0,
                                is_real ? 0 : outcome.half_turns * acos(-1));
      ss_direct_of(solver)->rank = state->plan.panels.n;
      solver->stage = SS_STAGE_FACTORED;
    } else if (!pivoted && solver->options.method == SS_METHOD_AUTO) {
      SS_CHECK(submit_factor(solver, true));
    } else {
      SS_CHECK(take_failed_pivot(solver, pivoted, outcome));
      solver->stage = SS_STAGE_FACTORED;
    }
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status submit_solve(starsolve_solver *solver, const ss_refinement *method,
                                     int64_t columns, ss_slab b, ss_slab x, bool add) {
  const ss_panel_solving how = {(int32_t)columns, ss_dense_form(method->transposition), true, true,
                                add};
  return ss_panel_solve_submit(ss_dense_queue(solver), &ss_dense_solver_factor(solver)->job, how,
                               ss_span_of(b), ss_span_of(x));
}

static bool needs_columns(const dense_state *state, ss_transposition transposition) {
  return transposition != SS_PLAIN && state->plan.panels.pivoted;
}

static starsolve_status submit_residual(starsolve_solver *solver, const ss_refinement *method,
                                        ss_residual_job job, ss_slab b, ss_slab x, ss_slab r,
                                        ss_slab norms) {
  const dense_state *state = solver->state;
  return ss_dense_residual_submit(
      ss_dense_queue(solver), ss_dense_of(solver->matrix), ss_dense_form(method->transposition),
      state->sums[needs_columns(state, method->transposition)]->slab, job, x, b, r, norms);
}

static ss_refinement refinement_of(const dense_state *state, ss_transposition transposition) {
  return (ss_refinement){.place = ss_dense_single_place(state->plan),
                         .norm =
                             needs_columns(state, transposition) ? state->column_norm : state->norm,
                         .is_stable = !state->plan.panels.pivoted,
                         .is_lu = state->plan.panels.pivoted,
                         .submit_solve = submit_solve,
                         .submit_residual = submit_residual,
                         .transposition = transposition};
}

static starsolve_status test_singularity(starsolve_solver *solver) {
  if (!ss_solver_is_factored(solver) || ss_dense_sparse_copy(solver))
    return STARSOLVE_SUCCESS;
  const ss_refinement method = refinement_of(solver->state, SS_PLAIN);
  SS_CHECK(ss_singularity_test(solver, &method));
  const ss_direct *direct = solver->state;
  const bool has_failed =
      direct->singularity == SS_SINGULAR || (method.is_lu && direct->probe.steps == 0);
  const starsolve_status status = has_failed ? hand_over(solver) : STARSOLVE_SUCCESS;
  return status == STARSOLVE_ERROR_SINGULAR ? STARSOLVE_SUCCESS : status;
}

static starsolve_status solve_with_copy(starsolve_solver *solver, ss_transposition transposition,
                                        const starsolve_vector *b, starsolve_vector *x) {
  starsolve_solver *copy = ss_dense_sparse_copy(solver);
  if (ss_singularity_bars_solves(copy))
    return ss_singularity_refuse(copy);
  copy->options.rtol = solver->options.rtol;
  copy->options.refine = solver->options.refine;
  copy->options.backward_only = solver->options.backward_only;
  const starsolve_status status =
      starsolve_solver_solve_as(copy, (starsolve_transposition)transposition, b, x);
  solver->results.backward_error = copy->results.backward_error;
  solver->results.componentwise_error = copy->results.componentwise_error;
  solver->results.iterations = copy->results.iterations;
  solver->results.solve_seconds = copy->results.solve_seconds;
  return status;
}

static starsolve_status solve(starsolve_solver *solver, ss_transposition transposition,
                              const starsolve_vector *b, starsolve_vector *x) {
  SS_CHECK(ss_direct_check_columns(b->columns));
  SS_CHECK(factor(solver));
  SS_CHECK(test_singularity(solver));
  dense_state *state = solver->state;
  if (state->copy)
    return solve_with_copy(solver, transposition, b, x);
  if (needs_columns(state, transposition) && isnan(state->column_norm)) {
    double norm = 0;
    SS_CHECK(ss_dense_column_norm(solver->matrix, &norm));
    SS_CHECK(ss_solver_keep_vector(solver, STARSOLVE_F64, b->rows, 2, &state->sums[1]));
    SS_CHECK(ss_dense_sums_submit(ss_dense_queue(solver), ss_dense_of(solver->matrix), norm,
                                  state->sums[1]->slab));
    state->column_norm = norm;
  }
  return ss_refined_solve(solver, refinement_of(state, transposition), b, x);
}

typedef struct {
  ss_map map;
  const ss_dense_factor *factor;
} inverse;

static starsolve_status apply_inverse(ss_map *map, ss_queue queue, const ss_column *x,
                                      const ss_column *y, const ss_span *dots) {
  const ss_dense_factor *own = ((const inverse *)map)->factor;
  (void)dots;
  queue.place = ss_dense_single_place(own->plan);
  return ss_panel_solve_submit(ss_queue_for(queue, 0), &own->job,
                               (ss_panel_solving){1, SS_AS_IS, true, true, false}, x->spans[0],
                               y->spans[0]);
}

static void close_inverse(ss_map *map) {
  ss_free(map);
}

static starsolve_status open_inverse(starsolve_solver *solver, ss_map **map) {
  const ss_cut cut = ss_cut_evenly(solver->matrix->rows.own, 1);
  starsolve_solver *copy = ss_dense_sparse_copy(solver);
  inverse *made = NULL;
  if (copy && ss_solver_is_factored(copy))
    return copy->engine->open_inverse(copy, map);
  SS_CHECK(SS_NEW(made, 1));
  *made = (inverse){{.apply = apply_inverse, .close = close_inverse, .rows = cut, .columns = cut},
                    ((const dense_state *)solver->state)->factor};
  *map = &made->map;
  return STARSOLVE_SUCCESS;
}

static void describe(const starsolve_solver *solver, ss_description *description) {
  const dense_state *state = solver->state;
  if (!state)
    return;
  const ss_panels panels = state->plan.panels;
  const double n = panels.n, matrix_bytes = solver->matrix->bytes;
  description->method = panels.pivoted ? "lu" : "cholesky";
  description->ordering = "natural";
  description->precision = "full";
  description->place = state->plan.place;
  description->factor_nnz = panels.pivoted ? n * n : n * (n + 1) / 2;
  description->factor_flops = ss_dense_factor_flops(panels);
  description->factor_bytes = description->factor_nnz * (double)ss_scalar_size(panels.scalar);
  description->memory_estimate = ss_dense_factor_bytes(state->plan) + matrix_bytes;
  if (state->factor) {
    description->memory_host = (double)ss_pool_peak(state->factor->pool, false) + matrix_bytes;
    description->memory_device = (double)ss_pool_peak(state->factor->pool, true) +
                                 (state->plan.place & SS_ON_CUDA ? matrix_bytes : 0);
  }
  if (!state->copy)
    ss_direct_describe(solver, !panels.pivoted, description);
  else if (solver->version == solver->matrix->version)
    state->copy->engine->describe(state->copy, description);
}

const ss_engine ss_dense_engine = {.kind = &ss_dense_kind,
                                   .analyse = analyse,
                                   .factor_begin = factor_begin,
                                   .factor = factor,

                                   .solve = solve,
                                   .open_inverse = open_inverse,
                                   .test_singularity = test_singularity,
                                   .reset = reset,
                                   .describe = describe};
