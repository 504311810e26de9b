/* The set-up of an iterative solver, for the present values: it opens A, finds the sizes of its
 * rows, sets the preconditioner up, and records the method. */

#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/krylov/iterative.h"
#include "src/krylov/penalty.h"
#include "src/krylov/probe.h"
#include "src/matrix/callback.h"
#include "src/task/runtime/trace.h"

#include <math.h>

static void close_iteration(ss_iterative *state) {
  ss_krylov_destroy(state->krylov);
  state->krylov = NULL;
  ss_map_close(state->projected);
  state->projected = NULL;
  ss_map_close(state->inverse);
  state->inverse = NULL;
}

void ss_iterative_release(starsolve_solver *solver) {
  ss_iterative *state = solver->state;
  close_iteration(state);
  ss_projectors_close(&state->projectors);
  ss_map_close(state->previous);
  state->previous = NULL;
  ss_map_close(state->map);
  ss_slab_destroy(state->row_sizes);
  state->row_sizes = NULL;
  state->map = NULL;
  solver->stage = SS_STAGE_ANALYSED;
}

static starsolve_status open_inverse(starsolve_solver *solver) {
  ss_iterative *state = solver->state;
  const starsolve_matrix *given = solver->precond_matrix;
  if (given)
    return given->kind->open(given, (ss_map_use){SS_PLAIN, state->place, 1, 1}, &state->inverse);
  if (solver->precond_solver)
    return ss_precond_open_solver(solver->matrix->context, solver->precond_solver, &state->inverse);
  const ss_precond_request request = {.matrix = ss_iterative_source(solver),
                                      .map = state->map,
                                      .options = &solver->options,
                                      .queue = {&solver->sequence, state->place, 0, 0},
                                      .definite = state->method->needs != SS_GENERAL_MATRIX,
                                      .indefinite = state->method->needs == SS_HERMITIAN_MATRIX,
                                      .mixed = solver->options.precision == SS_PRECISION_MIXED &&
                                               !solver->fell_back,
                                      .may_be_singular = !solver->matrix->discretization,
                                      .may_be_general = solver->options.method == SS_METHOD_AUTO,
                                      .previous = state->previous};
  const starsolve_status status =
      ss_precond_open(state->precond, &request, &state->stats, &state->inverse);
  ss_map_close(state->previous);
  state->previous = NULL;
  if (!status && state->stats.is_general && request.may_be_general)
    state->method = ss_krylov_method_for(SS_GENERAL_MATRIX);
  return status;
}

static starsolve_status open_iteration(starsolve_solver *solver) {
  ss_iterative *state = solver->state;
  starsolve_matrix *matrix = solver->matrix;
  SS_CHECK(open_inverse(solver));
  int64_t varies = state->inverse && state->inverse->varies;
  ss_ranks_all_reduce_integers(matrix->context, SS_REDUCE_MAX, &varies, 1);
  if (state->inverse)
    state->inverse->varies = varies;
  SS_CHECK(ss_projectors_wrap(matrix, &state->map->rows, state->projectors, state->inverse,
                              &state->projected));
  const ss_krylov_setup setup = {.context = matrix->context,
                                 .queue = {&solver->sequence, state->place, 0, 0},
                                 .pool = state->pool,
                                 .scalar = matrix->scalar,
                                 .method = state->method,
                                 .sizes = ss_iterative_sizes(solver),
                                 .matrix = state->map,
                                 .precond = ss_iterative_precond(state),
                                 .row_sizes = state->row_sizes,
                                 .size_range = state->size_range,
                                 .projectors = state->projectors,
                                 .fuses = solver->options.fuse == SS_FUSE_YES,
                                 .calls_back = varies || ss_matrix_calls_back(matrix) ||
                                               ss_matrix_calls_back(solver->precond_matrix)};
  SS_CHECK(ss_ranks_agree(matrix->context, ss_iterative_reserve(solver)));
  SS_CHECK(ss_krylov_create(&setup, &state->krylov));
  return ss_ranks_agree(matrix->context, ss_sequence_wait(&solver->sequence, NULL));
}

static starsolve_status set_up(starsolve_solver *solver) {
  SS_PHASE("setup");
  ss_iterative *state = solver->state;
  const starsolve_matrix *matrix = solver->matrix;
  const int32_t unit =
      state->precond->needs == SS_NEEDS_DIAGONAL_BLOCKS ? solver->options.point_size : 1;
  state->norm = NAN;
  state->stats = ss_precond_no_stats();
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
  /* A problem eliminates its fixed values, so its large rows are stiff material with a true load.
   */
  state->size_range = (ss_size_range){0};
  const ss_precond_request request = {matrix, .queue = {&solver->sequence, state->place, 0, 0},
                                      .scratch = state->pool};
  if (!matrix->discretization)
    SS_CHECK(ss_size_range_find(&request, state->row_sizes, &state->size_range));
  SS_CHECK(ss_projectors_open(matrix, &solver->options, state->map,
                              (ss_queue){&solver->sequence, state->place, 0, 0},
                              &state->projectors));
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

starsolve_status ss_iterative_set_up(starsolve_solver *solver) {
  SS_CHECK(ss_iterative_analyse(solver));
  ss_iterative *state = solver->state;
  const int64_t source_version = ss_iterative_source(solver)->version +
                                 ss_iterative_source(solver)->modes_version +
                                 solver->matrix->modes_version;
  starsolve_solver *inner = solver->precond_solver;
  if (solver->stage != SS_STAGE_FACTORED || solver->version != solver->matrix->version ||
      state->source_version != source_version) {
    const double start = ss_clock_seconds();
    ss_map *previous = NULL;
    if (state->precond->takes_previous && !state->has_decayed &&
        state->modes_version == ss_iterative_source(solver)->modes_version) {
      previous = state->inverse;
      state->inverse = NULL;
    }
    ss_iterative_release(solver);
    state->previous = previous;
    state->has_decayed = false;
    starsolve_status status = set_up_or_release(solver);
    if (status == STARSOLVE_ERROR_MEMORY && ss_iterative_leave_gpu(solver))
      status = set_up_or_release(solver);
    SS_CHECK(status);
    solver->results.setup_seconds = ss_clock_seconds() - start;
    solver->version = solver->matrix->version;
    state->source_version = source_version;
    state->modes_version = ss_iterative_source(solver)->modes_version;
    solver->stage = SS_STAGE_FACTORED;
  }
  return inner ? ss_precond_open_solver(solver->matrix->context, inner, NULL) : STARSOLVE_SUCCESS;
}

void ss_iterative_note_iterations(starsolve_solver *solver) {
  const double most_growth = 1.5, slack = 2;
  ss_iterative *state = solver->state;
  if (state->stats.kept_levels > 0)
    state->has_decayed |=
        solver->results.iterations > most_growth * state->fresh_iterations + slack;
  else
    state->fresh_iterations = solver->results.iterations;
}

starsolve_status ss_iterative_enter(starsolve_solver *solver) {
  SS_CHECK(ss_iterative_set_up(solver));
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
