/* The engine: each step brings the inner solver up to date, and has it do the work. */
#include "src/direct/distributed.h"

#include "src/base/memory.h"
#include "src/matrix/sparse/replica.h"

#include <string.h>

starsolve_solver *ss_solver_inner(const starsolve_solver *solver) {
  const ss_distributed_solver *state = solver->state;
  if (solver->engine != &ss_distributed_engine)
    return (starsolve_solver *)solver;
  if (!state)
    return NULL;
  /* So it knows that its factor is of older values, before the new ones have been gathered. */
  state->inner->matrix->version = solver->matrix->version;
  return state->inner;
}

static void free_state(ss_distributed_solver *state) {
  if (!state)
    return;
  if (state->inner)
    state->inner->given_order = NULL;
  starsolve_solver_destroy(state->inner);
  ss_channel_destroy(state->channel);
  starsolve_vector_destroy(state->b);
  starsolve_vector_destroy(state->x);
  ss_free(state->starts);
  ss_free(state);
}

static void reset(starsolve_solver *solver) {
  ss_sequence_wait(&solver->sequence, NULL);
  free_state(solver->state);
  solver->state = NULL;
}

static int64_t bits_of(double value) {
  int64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static starsolve_status agree_on_options(const starsolve_solver *solver) {
  const ss_options *options = &solver->options;
  const int64_t shared[] = {options->method,        options->ordering,
                            options->precision,     options->refine,
                            bits_of(options->rtol), bits_of(options->pivot_threshold)};
  if (!ss_ranks_agree_on(solver->group, STARSOLVE_SUCCESS, "", shared, SS_LENGTH(shared)))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(
      STARSOLVE_ERROR_ARGUMENT,
      "the ranks must agree on method, ordering, precision, refine, rtol and pivot_threshold");
}

static starsolve_status create_state(starsolve_solver *solver) {
  const starsolve_matrix *matrix = solver->matrix;
  starsolve_context *context = matrix->context;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_matrix *replica = NULL;
  ss_distributed_solver *state = NULL;
  SS_TRY(ss_ranks_agree(context, SS_NEW_ZEROED(state, 1)));
  SS_TRY(ss_ranks_starts(context, status, matrix->rows.own, &state->starts));
  SS_TRY(ss_channel_create_pairwise(context, status, &state->channel));
  SS_TRY(ss_replica_create(matrix, &replica));
  SS_TRY(ss_ranks_agree(context,
                        ss_solver_create_beside(solver, replica, &solver->options, &state->inner)));
  state->inner->given_order = solver->given_order;
  state->version = matrix->version;
  solver->state = state;
done:
  starsolve_matrix_destroy(replica);
  if (status)
    free_state(state);
  return status;
}

starsolve_status ss_distributed_prepare(starsolve_solver *solver) {
  if (solver->engine != &ss_distributed_engine)
    return STARSOLVE_SUCCESS;
  SS_CHECK(agree_on_options(solver));
  if (!solver->state)
    return create_state(solver);
  ss_distributed_solver *state = solver->state;
  state->inner->options = solver->options;
  if (state->version == solver->matrix->version)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_replica_update(solver->matrix, state->inner->matrix));
  state->version = solver->matrix->version;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_distributed_conclude(starsolve_solver *solver, starsolve_status status) {
  const starsolve_solver *inner = ss_solver_inner(solver);
  if (inner && inner != solver) {
    solver->results = inner->results;
    solver->stage = inner->stage;
    solver->singularity = inner->singularity;
    solver->version = inner->version;
  }
  return status;
}

static starsolve_status analyse(starsolve_solver *solver) {
  SS_CHECK(ss_distributed_prepare(solver));
  return ss_distributed_conclude(solver, starsolve_solver_analyse(ss_solver_inner(solver)));
}

static starsolve_status factor_begin(starsolve_solver *solver) {
  SS_CHECK(ss_distributed_prepare(solver));
  return ss_distributed_conclude(solver, starsolve_solver_factor_begin(ss_solver_inner(solver)));
}

static starsolve_status factor(starsolve_solver *solver) {
  SS_CHECK(ss_distributed_prepare(solver));
  return ss_distributed_conclude(solver, starsolve_solver_factor(ss_solver_inner(solver)));
}

static starsolve_status solve_whole(starsolve_solver *inner, const starsolve_vector *b,
                                    starsolve_vector *x, void *how) {
  return starsolve_solver_solve_as(inner, *(const starsolve_transposition *)how, b, x);
}

static starsolve_status solve_as(starsolve_solver *solver, ss_transposition transposition,
                                 const starsolve_vector *b, starsolve_vector *x) {
  starsolve_transposition how = (starsolve_transposition)transposition;
  return ss_distributed_run(solver, solve_whole, b, x, &how);
}

static starsolve_status solve(starsolve_solver *solver, const starsolve_vector *b,
                              starsolve_vector *x) {
  return solve_as(solver, SS_PLAIN, b, x);
}

static void describe(const starsolve_solver *solver, ss_description *description) {
  const starsolve_solver *inner = ss_solver_inner(solver);
  if (inner)
    inner->engine->describe(inner, description);
}

const ss_engine ss_distributed_engine = {.analyse = analyse,
                                         .factor_begin = factor_begin,
                                         .factor = factor,
                                         .solve = solve,
                                         .solve_as = solve_as,
                                         .open_inverse = ss_distributed_open_inverse,
                                         .reset = reset,
                                         .describe = describe};
