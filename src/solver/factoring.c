/* The stages before a solve: inspect the values, analyse the pattern, factor. */
#include "src/direct/placement.h"
#include "src/runtime/clock.h"
#include "src/runtime/memory.h"
#include "src/solver/solver.h"

#include <math.h>
#include <stdio.h>

/* A failure skips the tasks behind it, and the inspection may have been one of them. */
static starsolve_status await_tasks(starsolve_solver *solver, const char *phase) {
  const starsolve_status status = ss_sequence_wait(&solver->sequence, phase);
  if (status)
    solver->inspected_version = -1;
  return status;
}

void ss_cholesky_reset(starsolve_solver *solver) {
  await_tasks(solver, NULL);
  ss_factor_destroy(solver->factor);
  ss_plan_free(&solver->analysis.plan);
  solver->factor = NULL;
}

static void format_value(const starsolve_matrix *matrix, const void *values, int32_t position,
                         char text[64]) {
  const starsolve_scalar scalar = matrix->csr.shape.scalar;
  const ss_number value =
      position < 0 ? (ss_number){0, 0} : ss_scalar_load(scalar, values, position);
  const int digits = ss_scalar_is_single(scalar) ? 8 : 16;
  if (ss_scalar_is_complex(scalar))
    snprintf(text, 64, "%.*g%+.*gi", digits, value.real, digits, value.imaginary);
  else
    snprintf(text, 64, "%.*g", digits, value.real);
}

static int32_t row_of(const starsolve_matrix *matrix, int32_t position) {
  int32_t row = 0;
  while (matrix->row_start[row + 1] <= position)
    row++;
  return row;
}

/* Names the entry that the inspection found. */
static starsolve_status refuse_values(const starsolve_matrix *matrix, ss_inspection found) {
  const int32_t fault = (int32_t)(found.not_finite ? found.not_finite : found.not_hermitian);
  const int32_t position = matrix->csr.shape.nnz - fault, base = ss_index_base(matrix->layout);
  const int32_t i = row_of(matrix, position), j = matrix->column_index[position];
  char value[64], mirror[64];
  const void *values = ss_slab_acquire(matrix->csr.values, STARPU_R);
  format_value(matrix, values, position, value);
  format_value(matrix, values, ss_csr_find(matrix->row_start, matrix->column_index, j, i), mirror);
  ss_slab_release(matrix->csr.values);
  if (found.not_finite)
    return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "A(%d,%d) is %s, counting from %d", i + base,
                    j + base, value, base);
  if (i == j)
    return SS_ERROR(STARSOLVE_ERROR_NOT_SYMMETRIC,
                    "Cholesky needs a Hermitian matrix, but A(%d,%d) = %s is not real, counting "
                    "from %d",
                    i + base, j + base, value, base);
  return SS_ERROR(STARSOLVE_ERROR_NOT_SYMMETRIC,
                  "Cholesky needs a %s matrix, but A(%d,%d) = %s and A(%d,%d) = %s, counting from "
                  "%d; if only one triangle is stored, say so",
                  ss_scalar_is_complex(matrix->csr.shape.scalar) ? "Hermitian" : "symmetric",
                  i + base, j + base, value, j + base, i + base, mirror, base);
}

static starsolve_status submit_inspection(starsolve_solver *solver, ss_place place) {
  const starsolve_matrix *matrix = solver->matrix;
  if (solver->inspected_version == matrix->version)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_inspect_submit((ss_queue){&solver->sequence, place, INT32_MAX, 0}, &matrix->csr,
                             ss_matrix_is_mirrored(matrix), solver->inspection_slab));
  solver->inspected_version = matrix->version;
  return STARSOLVE_SUCCESS;
}

/* Waits for the solver's tasks, and refuses values that no factorization could have used. */
static starsolve_status await_inspection(starsolve_solver *solver, const char *phase) {
  SS_CHECK(await_tasks(solver, phase));
  SS_CHECK(ss_sequence_peek(&solver->matrix->context->sequence));
  const ss_inspection found =
      *(const ss_inspection *)ss_slab_acquire(solver->inspection_slab, STARPU_R);
  ss_slab_release(solver->inspection_slab);
  if (found.not_finite || found.not_hermitian)
    return refuse_values(solver->matrix, found);
  if (isinf(found.norm))
    return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE,
                    "a row sum of |A| overflows; scale the matrix down");
  return STARSOLVE_SUCCESS;
}

/* Before there is a plan, the values go where the factorization is likely to. On a GPU, that hides
 * their upload behind the analysis. */
static starsolve_status submit_early_inspection(starsolve_solver *solver) {
  const int64_t bytes = (int64_t)ss_csr_bytes(solver->matrix->csr.shape);
  ss_place place = SS_ON_CPU;
  SS_CHECK(ss_context_allowed_place(&solver->options, &place));
  if (solver->inspected_version == solver->matrix->version)
    return STARSOLVE_SUCCESS;
  if (place == SS_ON_CUDA)
    SS_CHECK(ss_placement_check_fits(place, (double)bytes));
  return submit_inspection(solver, ss_context_place(&solver->options, bytes));
}

/* The GPU gets ready while the cores analyse. Idle workers share the tasks, one each as a rule. */
static starsolve_status submit_warm_up(starsolve_solver *solver) {
  const ss_csr_shape shape = solver->matrix->csr.shape;
  const int32_t likely_panels = 1000000; /* entries */
  const ss_machine *machine = ss_runtime_machine();
  if (ss_context_place(&solver->options, (int64_t)ss_csr_bytes(shape)) != SS_ON_CUDA)
    return STARSOLVE_SUCCESS;
  for (int32_t worker = 0; worker < machine->cuda_workers / machine->devices; worker++)
    SS_CHECK(ss_warm_up_submit(
        &solver->sequence,
        (ss_warm_up_arguments){ss_mixed_factor_scalar(solver), shape.nnz > likely_panels, false}));
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_cholesky_analyse(starsolve_solver *solver) {
  if (solver->stage != SS_STAGE_NEW)
    return STARSOLVE_SUCCESS;
  const double start = ss_clock_seconds();
  SS_CHECK(submit_early_inspection(solver));
  SS_CHECK(submit_warm_up(solver));
  SS_CHECK(ss_analyse(solver->matrix, ss_mixed_factor_scalar(solver), &solver->options,
                      solver->given_order, &solver->analysis));
  solver->results.analyse_seconds = ss_clock_seconds() - start;
  solver->stage = SS_STAGE_ANALYSED;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_cholesky_factor_begin(starsolve_solver *solver) {
  const starsolve_matrix *matrix = solver->matrix;
  if (solver->stage >= SS_STAGE_SUBMITTED && solver->version == matrix->version)
    return STARSOLVE_SUCCESS;
  /* The tasks of values that have since been replaced still write their reports. */
  await_tasks(solver, NULL);
  /* A bad matrix does not wait for its analysis. */
  if (solver->stage == SS_STAGE_NEW) {
    SS_CHECK(submit_early_inspection(solver));
    SS_CHECK(await_inspection(solver, NULL));
  }
  SS_CHECK(ss_cholesky_analyse(solver));

  const ss_plan *plan = &solver->analysis.plan;
  solver->stage = SS_STAGE_ANALYSED;
  solver->results.failed_column = NAN;
  solver->factor_started = ss_clock_seconds();
  if (!solver->factor) {
    SS_CHECK(ss_placement_check_fits(plan->place, solver->analysis.memory_bytes));
    SS_CHECK(ss_factor_create(plan, &solver->factor));
  }
  SS_CHECK(submit_inspection(solver, plan->place));
  if (ss_solver_is_mixed(solver)) {
    SS_CHECK(await_inspection(solver, NULL));
    SS_CHECK(ss_mixed_submit_factor(solver));
  } else {
    SS_CHECK(ss_factor_submit(solver->factor, &solver->sequence, matrix->csr.values));
  }
  solver->version = matrix->version;
  solver->stage = SS_STAGE_SUBMITTED;
  return STARSOLVE_SUCCESS;
}

static starsolve_status await_factor(starsolve_solver *solver) {
  solver->stage = SS_STAGE_ANALYSED;
  const starsolve_status status = await_inspection(solver, "factor");
  ss_context_report(solver->matrix->context, "factor", 1);
  SS_CHECK(status);
  solver->results.factor_seconds = SS_MAX(solver->sequence.drained_at - solver->factor_started, 0);

  const ss_report outcome = ss_factor_outcome(solver->factor);
  if (outcome.failed_column != SS_NO_FAILURE) {
    const int32_t base = ss_index_base(solver->matrix->layout);
    const int32_t column = solver->analysis.plan.order[outcome.failed_column] + base;
    solver->results.failed_column = column;
    return SS_ERROR(STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE,
                    "the matrix is not positive definite%s: the pivot of column %d, counting from "
                    "%d, is not positive",
                    ss_scalar_is_single(solver->analysis.plan.scalar) ? " in single precision" : "",
                    column, base);
  }
  solver->results.log_abs_det = 2 * outcome.log_sum;
  solver->stage = SS_STAGE_FACTORED;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_cholesky_factor(starsolve_solver *solver) {
  SS_CHECK(ss_cholesky_factor_begin(solver));
  if (solver->stage == SS_STAGE_FACTORED)
    return STARSOLVE_SUCCESS;
  const starsolve_status status = await_factor(solver);
  if (status != STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE || !ss_solver_is_mixed(solver))
    return status;
  SS_CHECK(ss_mixed_fall_back(solver));
  return await_factor(solver);
}
