/* The engine of the sparse Cholesky factorization: what it tells, and its inverse as a map. */
#include "src/runtime/memory.h"
#include "src/solver/solver.h"

#include <math.h>

/* The factor's own memory, and the matrix wherever it is used. */
static double peak_bytes(const starsolve_solver *solver, bool on_device) {
  if (!solver->factor)
    return NAN;
  const bool holds_matrix = !on_device || (solver->analysis.plan.place & SS_ON_CUDA);
  const int64_t narrow = solver->narrow_values ? ss_vector_bytes(solver->narrow_values) : 0;
  return ss_factor_peak_bytes(solver->factor, on_device) +
         (holds_matrix ? ss_csr_bytes(solver->matrix->csr.shape) + (double)narrow : 0);
}

static void describe(const starsolve_solver *solver, ss_description *description) {
  const ss_analysis *analysis = &solver->analysis;
  if (solver->stage == SS_STAGE_NEW)
    return;
  description->method = "cholesky";
  description->ordering = analysis->ordering;
  description->precision = ss_solver_is_mixed(solver) ? "mixed" : "full";
  description->place = analysis->plan.place;
  description->factor_nnz = analysis->factor_nnz;
  description->factor_flops = analysis->factor_flops;
  description->factor_bytes = analysis->factor_nnz * (double)ss_scalar_size(analysis->plan.scalar);
  description->supernodes = analysis->plan.front_count;
  description->order_seconds = analysis->order_seconds;
  description->memory_estimate = analysis->memory_bytes;
  description->memory_host = peak_bytes(solver, false);
  description->memory_device = peak_bytes(solver, true);
  if (solver->stage != SS_STAGE_FACTORED || solver->version != solver->matrix->version ||
      ss_solver_is_mixed(solver))
    return;
  description->log_abs_det = solver->results.log_abs_det;
  description->positive = (double)solver->matrix->rows.own;
  description->negative = description->zero = 0;
}

const ss_engine ss_cholesky_engine = {.analyse = ss_cholesky_analyse,
                                      .factor_begin = ss_cholesky_factor_begin,
                                      .factor = ss_cholesky_factor,
                                      .solve = ss_cholesky_solve,
                                      .reset = ss_cholesky_reset,
                                      .describe = describe};
