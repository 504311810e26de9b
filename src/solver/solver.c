/* A solver's life, its options and its statistics. */
#include "src/solver/solver.h"

#include "src/runtime/memory.h"
#include "src/runtime/names.h"

#include <inttypes.h>
#include <math.h>

starsolve_status starsolve_solver_create(starsolve_matrix *matrix, const char *options,
                                         starsolve_solver **solver) {
  SS_REQUIRE(solver);
  *solver = NULL;
  SS_REQUIRE(matrix);
  const ss_csr_shape shape = matrix->csr.shape;
  if (shape.rows != shape.columns)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the matrix has %d rows and %d columns, but a solver needs a square one",
                    shape.rows, shape.columns);
  ss_options parsed = matrix->context->options;
  ss_place place = SS_ON_CPU;
  SS_CHECK(ss_options_parse(&parsed, options));
  SS_CHECK(ss_context_allowed_place(&parsed, &place));
  starsolve_solver *made = NULL;
  SS_CHECK(SS_NEW_ZEROED(made, 1));
  made->matrix = ss_matrix_retain(matrix);
  made->options = parsed;
  made->inspected_version = -1;
  made->inspection_slab =
      ss_slab_create(matrix->context->pool, sizeof made->inspection, &made->inspection);
  ss_sequence_init(&made->sequence, matrix->context);
  ss_solver_reset(made);
  *solver = made;
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_solver_destroy(starsolve_solver *solver) {
  if (!solver)
    return STARSOLVE_SUCCESS;
  ss_solver_reset(solver);
  ss_sequence_close(&solver->sequence);
  ss_slab_destroy(solver->inspection_slab);
  starsolve_vector_destroy(solver->residual);
  starsolve_vector_destroy(solver->norms);
  starsolve_vector_destroy(solver->b);
  starsolve_vector_destroy(solver->x);
  starsolve_vector_destroy(solver->narrow_values);
  starsolve_vector_destroy(solver->narrow);
  starsolve_matrix_destroy(solver->matrix);
  ss_free(solver->given_order);
  ss_free(solver);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_solver_keep_vector(const starsolve_solver *solver, starsolve_scalar scalar,
                                       int64_t rows, int64_t columns, starsolve_vector **kept) {
  if (*kept && (*kept)->columns == columns)
    return STARSOLVE_SUCCESS;
  starsolve_vector_destroy(*kept);
  return starsolve_vector_create(solver->matrix->context, scalar, rows, columns, kept);
}

starsolve_status starsolve_solver_set_options(starsolve_solver *solver, const char *options) {
  SS_REQUIRE(solver);
  ss_options parsed = solver->options;
  ss_place place = SS_ON_CPU;
  SS_CHECK(ss_options_parse(&parsed, options));
  SS_CHECK(ss_context_allowed_place(&parsed, &place));
  if (!ss_options_same_analysis(&parsed, &solver->options)) {
    ss_solver_reset(solver);
    solver->fell_back = false;
  }
  solver->options = parsed;
  return STARSOLVE_SUCCESS;
}

static starsolve_status copy_permutation(const void *given, uint32_t layout, int32_t n,
                                         int32_t *order, int32_t *seen_at) {
  const int32_t base = ss_index_base(layout);
  for (int32_t k = 0; k < n; k++) {
    const int64_t unknown = ss_index_at(given, layout, k);
    if (unknown < base || unknown - base >= n)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "order[%d] is %" PRId64 ", but the unknowns run from %d to %d", k, unknown,
                      base, n - 1 + base);
    order[k] = (int32_t)(unknown - base);
    if (seen_at[order[k]])
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "order[%d] and order[%d] are both %" PRId64 "; each unknown must come once",
                      seen_at[order[k]] - 1, k, unknown);
    seen_at[order[k]] = k + 1;
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_solver_set_ordering(starsolve_solver *solver, uint32_t layout,
                                               const void *order) {
  SS_REQUIRE(solver);
  SS_CHECK(ss_layout_check(layout, SS_INDEX_LAYOUT));
  starsolve_status status = STARSOLVE_SUCCESS;
  const int32_t n = solver->matrix->csr.shape.rows;
  int32_t *copy = NULL, *seen_at = NULL;
  ss_array given = {NULL, NULL};
  if (order) {
    SS_TRY(ss_array_open(order, n, ss_index_size(layout), "order", &given));
    SS_TRY(SS_NEW(copy, n));
    SS_TRY(SS_NEW_ZEROED(seen_at, n));
    SS_TRY(copy_permutation(given.data, layout, n, copy, seen_at));
  }
  ss_solver_reset(solver);
  ss_free(solver->given_order);
  solver->given_order = copy;
  copy = NULL;
done:
  ss_free(given.copy);
  ss_free(copy);
  ss_free(seen_at);
  return status;
}

starsolve_status starsolve_solver_get_ordering(starsolve_solver *solver, uint32_t layout,
                                               void *order) {
  SS_REQUIRE(solver);
  if (solver->matrix->csr.shape.rows > 0)
    SS_REQUIRE(order);
  SS_CHECK(ss_layout_check(layout, SS_INDEX_LAYOUT));
  SS_CHECK(starsolve_solver_analyse(solver));
  return ss_indices_export(solver->analysis.plan.order, solver->analysis.plan.n, layout, order);
}

static starsolve_status refuse_early(const char *name) {
  return SS_ERROR(STARSOLVE_ERROR_STATE,
                  "the statistic %s has no value yet; it comes from starsolve_solver_analyse, "
                  "_factor or _solve, and the determinant and the inertia need a full-precision "
                  "factor of the present values",
                  name);
}

/* The factor's own memory, and the matrix wherever it is used. */
static double peak_bytes(const starsolve_solver *solver, bool on_device) {
  if (!solver->factor)
    return NAN;
  const bool holds_matrix = !on_device || (solver->analysis.plan.place & SS_ON_CUDA);
  const int64_t narrow = solver->narrow_values ? ss_vector_bytes(solver->narrow_values) : 0;
  return ss_factor_peak_bytes(solver->factor, on_device) +
         (holds_matrix ? ss_csr_bytes(solver->matrix->csr.shape) + (double)narrow : 0);
}

starsolve_status starsolve_solver_get_stat(const starsolve_solver *solver, const char *name,
                                           double *value) {
  SS_REQUIRE(solver);
  SS_REQUIRE(name);
  SS_REQUIRE(value);
  const ss_csr_shape shape = solver->matrix->csr.shape;
  const ss_analysis *analysis = &solver->analysis;
  const ss_results *results = &solver->results;
  /* Factors that blank out what has not been computed. */
  const double analysed = solver->stage >= SS_STAGE_ANALYSED ? 1 : NAN;
  const bool exact = solver->stage == SS_STAGE_FACTORED &&
                     solver->version == solver->matrix->version && !ss_solver_is_mixed(solver);
  const double factored = exact ? 1 : NAN;
  const ss_stat stats[] = {
      {"n", shape.rows},
      {"nnz", shape.nnz},
      {"factor_nnz", analysed * analysis->factor_nnz},
      {"factor_flops", analysed * analysis->factor_flops},
      {"factor_bytes",
       analysed * analysis->factor_nnz * (double)ss_scalar_size(analysis->plan.scalar)},
      {"supernodes", analysed * analysis->plan.front_count},
      {"log_abs_det", factored * results->log_abs_det},
      {"inertia.positive", factored * shape.rows},
      {"inertia.negative", factored * 0},
      {"inertia.zero", factored * 0},
      {"failed_column", results->failed_column},
      {"backward_error", results->backward_error},
      {"iterations", results->iterations},
      {"seconds.order", analysed * analysis->order_seconds},
      {"seconds.analyse", results->analyse_seconds},
      {"seconds.factor", results->factor_seconds},
      {"seconds.solve", results->solve_seconds},
      {"tasks.cpu", (double)solver->sequence.tasks[0]},
      {"tasks.cuda", (double)solver->sequence.tasks[1]},
      {"memory.estimate", analysed * analysis->memory_bytes},
      {"memory.host", peak_bytes(solver, false)},
      {"memory.device", peak_bytes(solver, true)},
  };
  int32_t index = 0;
  SS_CHECK(SS_FIND("statistic", name, stats, &index));
  if (isnan(stats[index].value))
    return refuse_early(name);
  *value = stats[index].value;
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_solver_get_stat_text(const starsolve_solver *solver, const char *name,
                                                const char **text) {
  static const char *const places[] = {
      [SS_ON_CPU] = "cpu", [SS_ON_CUDA] = "cuda", [SS_ON_ANY] = "cpu+cuda"};
  SS_REQUIRE(solver);
  SS_REQUIRE(name);
  SS_REQUIRE(text);
  const ss_text_stat stats[] = {{"method", "cholesky"},
                                {"ordering", solver->analysis.ordering},
                                {"precision", ss_solver_is_mixed(solver) ? "mixed" : "full"},
                                {"device", places[solver->analysis.plan.place]}};
  int32_t index = 0;
  SS_CHECK(SS_FIND("text statistic", name, stats, &index));
  if (solver->stage == SS_STAGE_NEW)
    return refuse_early(name);
  *text = stats[index].text;
  return STARSOLVE_SUCCESS;
}
