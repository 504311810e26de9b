/* A solver's statistics, by name. */
#include "src/base/memory.h"
#include "src/base/names.h"
#include "src/solver/solver.h"

#include <math.h>
#include <string.h>

/* In IEEE 754, a number with every bit set is a NaN. */
void ss_statistics_clear(void *numbers, size_t bytes) {
  memset(numbers, 0xff, bytes);
}

static starsolve_status refuse_early(const char *name) {
  return SS_ERROR(
      STARSOLVE_ERROR_STATE,
      "the statistic %s has no value yet, or none for this method; it comes from "
      "starsolve_solver_analyse, _factor or _solve, and the determinant and the inertia "
      "need a full-precision factor of the present values",
      name);
}

static bool starts_with(const char *name, const char *prefix) {
  return strncmp(name, prefix, strlen(prefix)) == 0;
}

static bool is_of_determinant(const char *name) {
  return starts_with(name, "log_abs_det") || starts_with(name, "det_sign.");
}

static bool needs_nonsingular(const char *name) {
  return is_of_determinant(name) || starts_with(name, "inertia.") || starts_with(name, "rank");
}

/* A factor that no solve has used may not have been tested for singularity yet. */
static starsolve_status prepare_to_read(starsolve_solver *solver, const char *name) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* threads may read a solver at once */
  if (!solver->engine->test_singularity || !needs_nonsingular(name))
    return STARSOLVE_SUCCESS;
  pthread_mutex_lock(&mutex);
  (solver->delegate ? solver->delegate : solver)->reads_determinant |= is_of_determinant(name);
  const starsolve_status status = solver->engine->test_singularity(solver);
  pthread_mutex_unlock(&mutex);
  return status;
}

static ss_description describe(const starsolve_solver *solver) {
  ss_description found = {.place = SS_ON_CPU};
  ss_statistics_clear(&found, offsetof(ss_description, method));
  solver->engine->describe(solver, &found);
  return found;
}

static double count_tasks(const starsolve_solver *solver, int32_t on_gpu) {
  return (double)(solver->sequence.tasks[on_gpu] +
                  (solver->delegate ? solver->delegate->sequence.tasks[on_gpu] : 0));
}

starsolve_status starsolve_solver_get_stat(const starsolve_solver *solver, const char *name,
                                           double *value) {
  SS_REQUIRE(solver);
  SS_REQUIRE(name);
  SS_REQUIRE(value);
  SS_CHECK(prepare_to_read((starsolve_solver *)solver, name));
  const ss_description found = describe(solver);
  const ss_results *results = &ss_solver_delegate(solver)->results;
  double nnz = NAN;
  starsolve_matrix_get_stat(solver->matrix, "nnz", &nnz);
  const ss_stat stats[] = {
      {"n", (double)solver->matrix->rows.total},
      {"nnz", nnz},
      {"factor_nnz", found.factor_nnz},
      {"factor_flops", found.factor_flops},
      {"factor_bytes", found.factor_bytes},
      {"supernodes", found.supernodes},
      {"log_abs_det", found.log_abs_det},
      {"det_sign.real", found.sign_real},
      {"det_sign.imaginary", found.sign_imaginary},
      {"rank", found.rank},
      {"delayed_pivots", found.delayed},
      {"factorizations", found.factorizations},
      {"factor_share", found.factor_share},
      {"inertia.positive", found.positive},
      {"inertia.negative", found.negative},
      {"inertia.zero", found.zero},
      {"failed_column", results->failed_column},
      {"backward_error", results->backward_error},
      {"componentwise_error", results->componentwise_error},
      {"iterations", results->iterations},
      {"residual", results->residual},
      {"blocks", found.blocks},
      {"precond.eigenvalue", found.largest_eigenvalue},
      {"precond.shift", found.shift},
      {"precond.levels", found.levels},
      {"precond.operator_complexity", found.operator_complexity},
      {"precond.grid_complexity", found.grid_complexity},
      {"precond.coarsest_rows", found.coarsest_rows},
      {"seconds.setup", results->setup_seconds},
      {"seconds.order", found.order_seconds},
      {"seconds.analyse", results->analyse_seconds},
      {"seconds.factor", results->factor_seconds},
      {"seconds.solve", results->solve_seconds},
      {"tasks.cpu", count_tasks(solver, 0)},
      {"tasks.cuda", count_tasks(solver, 1)},
      {"memory.estimate", found.memory_estimate},
      {"memory.host", found.memory_host},
      {"memory.device", found.memory_device},
  };
  int32_t index = 0;
  SS_CHECK(SS_FIND("statistic", name, stats, &index));
  if (isnan(stats[index].value) && needs_nonsingular(name) && found.is_singular)
    return SS_ERROR(STARSOLVE_ERROR_STATE,
                    "the statistic %s has no value: the matrix is singular to working precision",
                    name);
  if (isnan(stats[index].value) && is_of_determinant(name) && !isnan(found.rank))
    return SS_ERROR(STARSOLVE_ERROR_STATE,
                    "the statistic %s is withheld, since small pivots have cost the factor half of "
                    "its digits; set the values and factor again, or give pivot_threshold=0.01",
                    name);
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
  const ss_description found = describe(solver);
  const ss_text_stat stats[] = {
      {"method", found.method},           {"ordering", found.ordering},
      {"precision", found.precision},     {"precond", found.precond},
      {"reason", solver->results.reason}, {"device", found.method ? places[found.place] : NULL}};
  int32_t index = 0;
  SS_CHECK(SS_FIND("text statistic", name, stats, &index));
  if (!stats[index].text)
    return refuse_early(name);
  *text = stats[index].text;
  return STARSOLVE_SUCCESS;
}
