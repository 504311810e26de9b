/* The analysis of an iterative solver, which looks at no value: it chooses the method, the
 * preconditioner, the blocks and the device, and estimates the memory. */
#include "src/base/memory.h"
#include "src/krylov/iterative.h"
#include "src/matrix/callback.h"
#include "src/task/cuda/device.h"

static const ss_krylov_method *choose_method(const starsolve_solver *solver) {
  const ss_precond *named = ss_precond_of(solver->options.precond);
  const ss_precond_implies implies = named ? named->implies : SS_IMPLIES_NOTHING;
  const bool definite = solver->matrix->hermitian || implies == SS_IMPLIES_DEFINITE_SYSTEM ||
                        (implies == SS_IMPLIES_DEFINITE_SOURCE && !solver->precond_source);
  if (solver->options.method != SS_METHOD_AUTO)
    return ss_krylov_method_of(solver->options.method);
  if (implies == SS_IMPLIES_INDEFINITE_SYSTEM)
    return ss_krylov_method_for(SS_GENERAL_MATRIX);
  return ss_krylov_method_for(definite ? SS_DEFINITE_MATRIX : SS_GENERAL_MATRIX);
}

static const ss_precond *choose_precond(const starsolve_solver *solver) {
  static const ss_precond given = {.wraps_solver = true};
  const ss_precond *named = ss_precond_of(solver->options.precond);
  if (ss_iterative_has_given_inverse(solver))
    return &given;
  return named ? named : ss_precond_for(ss_iterative_source(solver));
}

ss_krylov_sizes ss_iterative_sizes(const starsolve_solver *solver) {
  const ss_iterative *state = solver->state;
  const ss_precond *precond = state->precond;
  ss_precond_traits traits = {precond->open || precond->wraps_solver, precond->is_diagonal,
                              precond->wraps_solver};
  const ss_map *applied = ss_iterative_precond(state);
  if (applied)
    traits = (ss_precond_traits){true, applied->diagonal != NULL, applied->varies};
  return state->method->sizes(&solver->options, traits);
}

/* Each of a vector's slabs is padded, and the state and the sums have small slabs of their own. */
static double workspace_bytes(const starsolve_solver *solver) {
  const ss_krylov_sizes sizes = ss_iterative_sizes(solver);
  const double blocks = ((const ss_iterative *)solver->state)->blocks, padding = 2048 * blocks;
  const double vectors = 2 + sizes.vectors + sizes.bases * sizes.restart +
                         ss_projectors_vectors(solver->matrix, &solver->options);
  const double scalars = 1024 + (double)sizes.table + (sizes.restart + 1) * blocks;
  return vectors * (ss_precond_vector_bytes(solver->matrix) + padding) +
         scalars * sizeof(ss_number);
}

static double precond_bytes(const starsolve_solver *solver) {
  const ss_precond *precond = ((const ss_iterative *)solver->state)->precond;
  return precond->bytes ? precond->bytes(ss_iterative_source(solver), &solver->options) : 0;
}

/* Whether the program, or other solvers, have taken the GPU's memory.  What vectors and matrices
 * hold there can be moved out. */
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
  const double capacity = (double)machine->device_bytes * SS_MIN(state->blocks, machine->devices);
  SS_CHECK(ss_context_allowed_place(&solver->options, &state->place));
  if (state->place == SS_ON_ANY)
    state->place = ss_matrix_workers(solver->matrix);
  if (state->place == SS_ON_ANY && (state->bytes > capacity || is_gpu_taken(solver)))
    state->place = SS_ON_CPU;
  if (state->place == SS_ON_ANY && solver->options.placement == SS_PLACEMENT_AUTO)
    state->place = largest_bytes < worth_a_gpu ? SS_ON_CPU : SS_ON_CUDA;
  if (state->place == SS_ON_CPU && solver->options.blocks == SS_AUTO)
    state->blocks = 1;
  if (state->place != SS_ON_CUDA)
    return ss_memory_check_fits(state->bytes, "the iteration");
  if (state->bytes <= capacity)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "the iteration needs %.3g GB, but the GPU has %.3g GB; use more ranks, a smaller "
                  "restart or device=auto",
                  state->bytes / 1e9, capacity / 1e9);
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

static starsolve_status check_precond_fits(const starsolve_solver *solver, int32_t devices) {
  const ss_precond *precond = ((const ss_iterative *)solver->state)->precond;
  const double bytes = precond->fills_device ? 0 : precond_bytes(solver) / devices;
  const double available = bytes > 1e6 ? (double)ss_device_free_bytes() : bytes;
  if (bytes <= available)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "precond=%s needs %.3g GB, but the GPU has %.3g GB free; use precond=jacobi or "
                  "device=cpu",
                  precond->name, bytes / 1e9, available / 1e9);
}

/* A worker could not report a lack of memory, so the workspace is taken here. */
starsolve_status ss_iterative_reserve(const starsolve_solver *solver) {
  const ss_iterative *state = solver->state;
  const ss_machine *machine = ss_runtime_machine();
  const double bytes = workspace_bytes(solver);
  if (state->place == SS_ON_CPU)
    return ss_pool_reserve(state->pool, STARPU_MAIN_RAM, (int64_t)bytes);
  const int32_t devices =
      SS_MIN(state->map->rows.blocks, SS_MIN(machine->devices, SS_MOST_DEVICES));
  for (int32_t device = 0; device < devices && state->place == SS_ON_CUDA; device++)
    SS_CHECK(
        ss_pool_reserve(state->pool, machine->device_nodes[device], (int64_t)(bytes / devices)));
  return state->place == SS_ON_CUDA ? check_precond_fits(solver, devices) : STARSOLVE_SUCCESS;
}

static starsolve_status agree_on_choices(const starsolve_solver *solver, starsolve_status status) {
  const ss_options *options = &solver->options;
  const bool mixed = choose_precond(solver)->has_mixed && options->precision == SS_PRECISION_MIXED;
  const int64_t choices[] = {options->method,
                             options->precond,
                             options->point_size,
                             mixed,
                             ss_options_digest(options),
                             choose_method(solver)->needs,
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
  /* A solver's inverse has one block, and a map of a sparse matrix may not be cut like another
   * kind's. */
  if (state->precond->wraps_solver ||
      (state->precond->needs == SS_NEEDS_SPARSE_MATRIX && !ss_matrix_is_sparse(solver->matrix)))
    state->blocks = 1;
  const double row_sizes = (double)solver->matrix->rows.own * sizeof(double);
  double largest = state->bytes =
      solver->matrix->bytes + row_sizes + workspace_bytes(solver) + precond_bytes(solver);
  ss_ranks_all_reduce(context, SS_REDUCE_MAX, &largest, 1);
  SS_CHECK(ss_ranks_agree(context, choose_place(solver, largest)));
  solver->stage = SS_STAGE_ANALYSED;
  return STARSOLVE_SUCCESS;
}
