/* What an iterative solver decides before it looks at any value. */
#include "src/base/memory.h"
#include "src/krylov/iterative.h"
#include "src/matrix/callback.h"
#include "src/task/cuda/device.h"

bool ss_iterative_has_given_inverse(const starsolve_solver *solver) {
  return solver->precond_solver || solver->precond_matrix;
}

const starsolve_matrix *ss_iterative_source(const starsolve_solver *solver) {
  return solver->precond_source ? solver->precond_source : solver->matrix;
}

static int32_t choose_method(const starsolve_solver *solver) {
  if (solver->options.method != SS_METHOD_AUTO)
    return solver->options.method;
  const int32_t precond = solver->options.precond;
  const bool definite = precond == SS_PRECOND_IC || precond == SS_PRECOND_PMG ||
                        (precond == SS_PRECOND_AMG && !solver->precond_source);
  return solver->matrix->hermitian || definite ? SS_METHOD_CG : SS_METHOD_GMRES;
}

static int32_t choose_precond(const starsolve_solver *solver) {
  if (ss_iterative_has_given_inverse(solver))
    return SS_PRECOND_AUTO;
  if (solver->options.precond != SS_PRECOND_AUTO)
    return solver->options.precond;
  if (ss_iterative_source(solver)->discretization)
    return SS_PRECOND_PMG;
  return ss_iterative_source(solver)->kind->diagonal ? SS_PRECOND_JACOBI : SS_PRECOND_NONE;
}

double ss_iterative_workspace(const starsolve_solver *solver) {
  const ss_iterative *state = solver->state;
  const bool may_vary =
      state->precond == SS_PRECOND_AUTO || state->precond == SS_PRECOND_BLOCK_JACOBI;
  const bool has_image = state->precond != SS_PRECOND_NONE &&
                         (state->precond != SS_PRECOND_JACOBI || state->method != SS_METHOD_CG);
  const int32_t method =
      state->method == SS_METHOD_GMRES && (state->inverse ? state->inverse->varies : may_vary)
          ? SS_METHOD_FGMRES
          : state->method;
  const double restart = solver->options.restart, padding = 2048.0 * state->blocks;
  const double vector =
      (double)solver->matrix->rows.own * (double)ss_scalar_size(solver->matrix->scalar);
  return ss_krylov_vectors(method, solver->options.restart, has_image) * (vector + padding) +
         16 * (restart + 1) * (restart + 4 + state->blocks);
}

static double precond_bytes(const starsolve_solver *solver) {
  const double vector =
      (double)solver->matrix->rows.own * (double)ss_scalar_size(solver->matrix->scalar);
  switch (((const ss_iterative *)solver->state)->precond) {
  case SS_PRECOND_JACOBI:
    return vector;
  case SS_PRECOND_POINT_BLOCK:
    return solver->options.point_size * vector;
  case SS_PRECOND_CHEBYSHEV:
    return 3 * vector;
  case SS_PRECOND_IC:
  case SS_PRECOND_ILU:
    return ss_iterative_source(solver)->bytes + 4 * vector;
  case SS_PRECOND_AMG:
    return ss_amg_bytes(ss_iterative_source(solver));
  case SS_PRECOND_PMG:
    return ss_pmg_bytes(ss_iterative_source(solver));
  default:
    return 0;
  }
}

/* By the program, or by other solvers. What vectors and matrices hold there can be moved out. */
static bool is_gpu_taken(const starsolve_solver *solver) {
  const ss_iterative *state = solver->state;
  const double bytes = state->bytes / SS_MIN(state->blocks, ss_runtime_machine()->devices);
  const int64_t movable = ss_pool_held(solver->matrix->context->pool, true);
  return bytes > 1e6 && bytes > (double)(ss_device_free_bytes() + movable);
}

/* A GPU's iteration takes at least its launches, in which the cores get through a few megabytes. */
static starsolve_status choose_place(const starsolve_solver *solver, double largest_bytes) {
  const double worth_a_gpu = 4e6;
  const ss_machine *machine = ss_runtime_machine();
  ss_iterative *state = solver->state;
  const double room = (double)machine->device_bytes * SS_MIN(state->blocks, machine->devices);
  SS_CHECK(ss_context_allowed_place(&solver->options, &state->place));
  if (state->place == SS_ON_ANY)
    state->place = ss_matrix_workers(solver->matrix);
  if (state->place == SS_ON_ANY && (state->bytes > room || is_gpu_taken(solver)))
    state->place = SS_ON_CPU;
  if (state->place == SS_ON_ANY && solver->options.placement == SS_PLACEMENT_AUTO)
    state->place = largest_bytes < worth_a_gpu ? SS_ON_CPU : SS_ON_CUDA;
  if (state->place == SS_ON_CPU && solver->options.blocks == SS_AUTO)
    state->blocks = 1;
  if (state->place != SS_ON_CUDA)
    return ss_memory_check_fits(state->bytes, "the iteration");
  if (state->bytes <= room)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "the iteration needs %.3g GB, but the GPU has %.3g GB; use more ranks, a smaller "
                  "restart or device=auto",
                  state->bytes / 1e9, room / 1e9);
}

/* Ranks cannot be sure that they all failed in the same step, so they report the failure. */
bool ss_iterative_leave_gpu(starsolve_solver *solver) {
  ss_iterative *state = solver->state;
  ss_place allowed = SS_ON_CUDA;
  if (solver->matrix->context->ranks > 1 || state->place != SS_ON_CUDA ||
      ss_matrix_workers(solver->matrix) != SS_ON_ANY ||
      ss_context_allowed_place(&solver->options, &allowed) || allowed != SS_ON_ANY)
    return false;
  state->place = SS_ON_CPU;
  if (solver->options.blocks == SS_AUTO)
    state->blocks = 1;
  return true;
}

starsolve_status ss_iterative_check_room(const starsolve_solver *solver, int32_t devices) {
  const int32_t precond = ((const ss_iterative *)solver->state)->precond;
  const bool is_still_to_come = precond == SS_PRECOND_POINT_BLOCK ||
                                precond == SS_PRECOND_CHEBYSHEV || precond == SS_PRECOND_IC ||
                                precond == SS_PRECOND_ILU;
  const double bytes = is_still_to_come ? precond_bytes(solver) / devices : 0;
  const double available = bytes > 1e6 ? (double)ss_device_free_bytes() : bytes;
  if (bytes <= available)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "precond=%s needs %.3g GB, but the GPU has %.3g GB free; use precond=jacobi or "
                  "device=cpu",
                  ss_options_precond_name(precond), bytes / 1e9, available / 1e9);
}

static starsolve_status agree_on_choices(const starsolve_solver *solver, starsolve_status status) {
  const ss_options *options = &solver->options;
  const int64_t choices[] = {
      choose_method(solver),         choose_precond(solver),    options->restart,
      options->point_size,           options->chebyshev_degree, options->method,
      solver->precond_source != NULL};
  return ss_ranks_agree_on(solver->matrix->context, status,
                           "the method, the preconditioner and their options", choices,
                           SS_LENGTH(choices));
}

starsolve_status ss_iterative_analyse(starsolve_solver *solver) {
  const starsolve_context *context = solver->matrix->context;
  if (solver->stage != SS_STAGE_NEW)
    return STARSOLVE_SUCCESS;
  ss_iterative *state = solver->state;
  starsolve_status status = state ? STARSOLVE_SUCCESS : SS_NEW_ZEROED(state, 1);
  solver->state = state;
  if (!status && !state->pool)
    status = ss_pool_create(true, &state->pool);
  SS_CHECK(agree_on_choices(solver, status));
  SS_CHECK(status);
  state->method = choose_method(solver);
  state->precond = choose_precond(solver);
  state->blocks = solver->options.blocks;
  if (state->blocks == SS_AUTO)
    state->blocks = SS_MAX(SS_MIN(ss_runtime_machine()->devices, SS_MOST_BLOCKS), 1);
  /* A solver's inverse has one block. */
  if (ss_iterative_has_given_inverse(solver) || state->precond == SS_PRECOND_BLOCK_JACOBI)
    state->blocks = 1;
  /* Multigrid's levels are cut as sparse matrices are. */
  if (state->precond == SS_PRECOND_AMG && !ss_matrix_is_sparse(solver->matrix))
    state->blocks = 1;
  const double row_sizes = (double)solver->matrix->rows.own * sizeof(double);
  double largest = state->bytes =
      solver->matrix->bytes + row_sizes + ss_iterative_workspace(solver) + precond_bytes(solver);
  ss_ranks_all_reduce(context, SS_REDUCE_MAX, &largest, 1);
  SS_CHECK(ss_ranks_agree(context, choose_place(solver, largest)));
  solver->stage = SS_STAGE_ANALYSED;
  return STARSOLVE_SUCCESS;
}
