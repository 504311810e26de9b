/* The set-up of an iterative solver: its maps, and the iteration over them. */
#include "src/krylov/iterative.h"

#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/krylov/probe.h"
#include "src/matrix/callback.h"
#include "src/task/runtime/trace.h"

#include <math.h>

static void close_iteration(ss_iterative *state) {
  ss_krylov_destroy(state->krylov);
  state->krylov = NULL;
  ss_map_close(state->inverse);
  state->inverse = NULL;
}

void ss_iterative_release(starsolve_solver *solver) {
  ss_iterative *state = solver->state;
  close_iteration(state);
  starsolve_solver_destroy(state->block_solver);
  ss_map_close(state->map);
  ss_slab_destroy(state->row_sizes);
  state->row_sizes = NULL;
  state->block_solver = NULL;
  state->map = NULL;
  solver->stage = SS_STAGE_ANALYSED;
}

static void reset(starsolve_solver *solver) {
  ss_iterative *state = solver->state;
  ss_sequence_wait(&solver->sequence, NULL);
  if (!state)
    return;
  ss_iterative_release(solver);
  ss_pool_destroy(state->pool);
  ss_free(state);
  solver->state = NULL;
}

static starsolve_status blame_precond(starsolve_status status) {
  return status ? SS_ERROR(status, "in the preconditioner: %s", starsolve_error_detail()) : status;
}

/* The inner solver may be of this rank alone. */
static starsolve_status open_solver(const starsolve_solver *solver, starsolve_solver *inner,
                                    ss_map **map) {
  starsolve_status status = inner->engine->factor(inner);
  if (!status)
    status = inner->engine->open_inverse(inner, map);
  return blame_precond(ss_ranks_agree(solver->matrix->context, status));
}

static starsolve_status open_inverse(starsolve_solver *solver) {
  ss_iterative *state = solver->state;
  const starsolve_matrix *given = solver->precond_matrix;
  if (given)
    return given->kind->open(given, (ss_map_use){SS_PLAIN, state->place, 1, 1}, &state->inverse);
  if (solver->precond_solver)
    return open_solver(solver, solver->precond_solver, &state->inverse);
  if (state->precond == SS_PRECOND_BLOCK_JACOBI) {
    SS_CHECK(ss_block_jacobi_create(solver, &state->block_solver));
    return open_solver(solver, state->block_solver, &state->inverse);
  }
  if (state->precond == SS_PRECOND_NONE)
    return STARSOLVE_SUCCESS;
  const ss_precond_request request = {ss_iterative_source(solver), state->map, &solver->options,
                                      (ss_queue){&solver->sequence, state->place, 0, 0},
                                      state->method == SS_METHOD_CG ||
                                          state->method == SS_METHOD_MINRES};
  if (state->precond == SS_PRECOND_AMG)
    return ss_amg_open(&request, ss_factored_map_open, &state->hierarchy, &state->inverse);
  if (state->precond == SS_PRECOND_PMG) {
    state->mixed = solver->options.precision == SS_PRECISION_MIXED && !solver->fell_back;
    return ss_pmg_open(&request, ss_factored_map_open, &state->mixed, &state->hierarchy,
                       &state->inverse);
  }
  return ss_precond_open(state->precond, &request, &state->facts, &state->inverse);
}

/* A worker could not report a lack of room, so the workspace is taken here. */
static starsolve_status reserve(const starsolve_solver *solver) {
  const ss_iterative *state = solver->state;
  const ss_machine *machine = ss_runtime_machine();
  const double bytes = ss_iterative_workspace(solver);
  if (state->place == SS_ON_CPU)
    return ss_pool_reserve(state->pool, STARPU_MAIN_RAM, (int64_t)bytes);
  const int32_t devices =
      SS_MIN(state->map->rows.blocks, SS_MIN(machine->devices, SS_MOST_DEVICES));
  for (int32_t device = 0; device < devices && state->place == SS_ON_CUDA; device++)
    SS_CHECK(
        ss_pool_reserve(state->pool, machine->device_nodes[device], (int64_t)(bytes / devices)));
  return state->place == SS_ON_CUDA ? ss_iterative_check_room(solver, devices) : STARSOLVE_SUCCESS;
}

static starsolve_status open_iteration(starsolve_solver *solver) {
  ss_iterative *state = solver->state;
  starsolve_matrix *matrix = solver->matrix;
  SS_CHECK(open_inverse(solver));
  int64_t varies = state->inverse && state->inverse->varies;
  ss_ranks_all_reduce_integers(matrix->context, SS_REDUCE_MAX, &varies, 1);
  if (state->inverse)
    state->inverse->varies = varies;
  const ss_krylov_setup setup = {.context = matrix->context,
                                 .queue = {&solver->sequence, state->place, 0, 0},
                                 .pool = state->pool,
                                 .scalar = matrix->scalar,
                                 .method = state->method,
                                 .restart = solver->options.restart,
                                 .matrix = state->map,
                                 .precond = state->inverse,
                                 .row_sizes = state->row_sizes,
                                 .fuses = solver->options.fuse == SS_FUSE_YES,
                                 .calls_back = varies || ss_matrix_calls_back(matrix) ||
                                               ss_matrix_calls_back(solver->precond_matrix)};
  SS_CHECK(ss_ranks_agree(matrix->context, reserve(solver)));
  SS_CHECK(ss_krylov_create(&setup, &state->krylov));
  return ss_ranks_agree(matrix->context, ss_sequence_wait(&solver->sequence, NULL));
}

static starsolve_status set_up(starsolve_solver *solver) {
  SS_PHASE("setup");
  ss_iterative *state = solver->state;
  const starsolve_matrix *matrix = solver->matrix;
  const int32_t unit = state->precond == SS_PRECOND_POINT_BLOCK ? solver->options.point_size : 1;
  state->norm = NAN;
  state->facts = (ss_precond_facts){NAN, NAN};
  state->hierarchy = (ss_multigrid_facts){NAN, NAN, NAN, NAN};
  state->row_sizes =
      ss_slab_create(matrix->context->pool, matrix->rows.own * (int64_t)sizeof(double), NULL);
  if (matrix->kind->row_sums)
    SS_CHECK(matrix->kind->row_sums(matrix, state->row_sizes, &state->norm));
  else if (matrix->kind->norm)
    SS_CHECK(matrix->kind->norm(matrix, &state->norm));
  SS_CHECK(matrix->kind->open(matrix, (ss_map_use){SS_PLAIN, state->place, state->blocks, unit},
                              &state->map));
  if (state->map->varies)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a matrix that is STARSOLVE_VARYING can only be a preconditioner");
  if (!matrix->kind->row_sums)
    SS_CHECK(ss_probe_row_sizes(
        matrix, state->map, (ss_queue){&solver->sequence, state->place, 0, 0}, state->row_sizes));
  return ss_iterative_has_given_inverse(solver) ? STARSOLVE_SUCCESS : open_iteration(solver);
}

static starsolve_status set_up_or_release(starsolve_solver *solver) {
  const starsolve_status status = set_up(solver);
  if (status) {
    ss_sequence_wait(&solver->sequence, NULL);
    ss_iterative_release(solver);
  }
  return status;
}

static starsolve_status factor(starsolve_solver *solver) {
  SS_CHECK(ss_iterative_analyse(solver));
  ss_iterative *state = solver->state;
  const int64_t source_version =
      ss_iterative_source(solver)->version + ss_iterative_source(solver)->modes_version;
  starsolve_solver *inner = solver->precond_solver;
  if (solver->stage != SS_STAGE_FACTORED || solver->version != solver->matrix->version ||
      state->source_version != source_version) {
    const double start = ss_clock_seconds();
    ss_iterative_release(solver);
    starsolve_status status = set_up_or_release(solver);
    if (status == STARSOLVE_ERROR_MEMORY && ss_iterative_leave_gpu(solver))
      status = set_up_or_release(solver);
    SS_CHECK(status);
    solver->results.setup_seconds = ss_clock_seconds() - start;
    solver->version = solver->matrix->version;
    state->source_version = source_version;
    solver->stage = SS_STAGE_FACTORED;
  }
  return inner
             ? blame_precond(ss_ranks_agree(solver->matrix->context, inner->engine->factor(inner)))
             : STARSOLVE_SUCCESS;
}

starsolve_status ss_iterative_enter(starsolve_solver *solver) {
  SS_CHECK(factor(solver));
  ss_iterative *state = solver->state;
  state->users++;
  const starsolve_status status = state->krylov ? STARSOLVE_SUCCESS : open_iteration(solver);
  if (status)
    ss_iterative_leave(solver);
  return status;
}

void ss_iterative_leave(starsolve_solver *solver) {
  ss_iterative *state = solver->state;
  if (--state->users == 0 && ss_iterative_has_given_inverse(solver))
    close_iteration(state);
}

static void describe(const starsolve_solver *solver, ss_description *description) {
  const ss_iterative *state = solver->state;
  if (solver->stage == SS_STAGE_NEW)
    return;
  description->method = ss_options_method_name(state->method);
  description->precond = solver->precond_solver   ? "solver"
                         : solver->precond_matrix ? "matrix"
                                                  : ss_options_precond_name(state->precond);
  description->place = state->place;
  description->memory_estimate = state->bytes;
  if (solver->stage != SS_STAGE_FACTORED)
    return;
  if (state->precond == SS_PRECOND_PMG)
    description->precision = state->mixed ? "mixed" : "full";
  description->blocks = state->map->rows.blocks;
  description->largest_eigenvalue = state->facts.largest_eigenvalue;
  description->shift = state->facts.shift;
  description->levels = state->hierarchy.levels;
  description->operator_complexity = state->hierarchy.operator_complexity;
  description->grid_complexity = state->hierarchy.grid_complexity;
  description->coarsest_rows = state->hierarchy.coarsest_rows;
}

const ss_engine ss_iterative_engine = {.is_iterative = true,
                                       .analyse = ss_iterative_analyse,
                                       .factor_begin = factor,
                                       .factor = factor,
                                       .solve = ss_iterative_solve,
                                       .open_inverse = ss_iterative_open_inverse,
                                       .reset = reset,
                                       .describe = describe};
