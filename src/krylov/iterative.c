/* The engine that runs every Krylov method, with any preconditioner. */
#include "src/krylov/iterative.h"

#include "src/base/memory.h"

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

static void describe(const starsolve_solver *solver, ss_description *description) {
  const ss_iterative *state = solver->state;
  if (solver->stage == SS_STAGE_NEW)
    return;
  description->method = state->method->name;
  description->precond = solver->precond_solver   ? "solver"
                         : solver->precond_matrix ? "matrix"
                                                  : state->precond->name;
  description->place = state->place;
  description->memory_estimate = state->bytes;
  if (solver->stage != SS_STAGE_FACTORED)
    return;
  if (state->precond->has_mixed)
    description->precision = state->stats.mixed ? "mixed" : "full";
  description->blocks = state->map->rows.blocks;
  description->largest_eigenvalue = state->stats.largest_eigenvalue;
  description->shift = state->stats.shift;
  description->levels = state->stats.levels;
  description->operator_complexity = state->stats.operator_complexity;
  description->grid_complexity = state->stats.grid_complexity;
  description->coarsest_rows = state->stats.coarsest_rows;
}

const ss_engine ss_iterative_engine = {.is_iterative = true,
                                       .analyse = ss_iterative_analyse,
                                       .factor_begin = ss_iterative_set_up,
                                       .factor = ss_iterative_set_up,
                                       .solve = ss_iterative_solve,
                                       .open_inverse = ss_iterative_open_inverse,
                                       .reset = reset,
                                       .describe = describe};
