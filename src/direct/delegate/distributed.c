/* The engine for a distributed sparse matrix. It replicates the matrix for its delegate, gathers
 * each right-hand side on every rank, and keeps its own rows of the solution. */
#include "codelets/vector/vector.h"
#include "src/base/memory.h"
#include "src/comm/channel.h"
#include "src/direct/delegate/delegate.h"
#include "src/matrix/sparse/replica.h"
#include "src/matrix/sparse/sparse.h"

#include <string.h>

typedef struct {
  int64_t *starts; /* the first row of each rank */
  ss_channel *channel;
  starsolve_vector *b, *x; /* whole ones, kept between solves */
} distributed_state;

static void reset(starsolve_solver *solver) {
  distributed_state *state = solver->state;
  ss_delegate_reset(solver);
  if (!state)
    return;
  ss_channel_destroy(state->channel);
  starsolve_vector_destroy(state->b);
  starsolve_vector_destroy(state->x);
  ss_free(state->starts);
  ss_free(state);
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
                            bits_of(options->rtol), bits_of(options->pivot_threshold),
                            options->singular};
  if (!ss_ranks_agree_on(solver->group, STARSOLVE_SUCCESS, "", shared, SS_LENGTH(shared)))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the ranks must agree on method, ordering, precision, "
                                            "refine, rtol, pivot_threshold and singular");
}

static starsolve_status create_state(starsolve_solver *solver) {
  const starsolve_matrix *matrix = solver->matrix;
  starsolve_context *context = matrix->context;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_matrix *replica = NULL;
  distributed_state *state = NULL;
  status = ss_ranks_agree(context, SS_NEW_ZEROED(state, 1));
  solver->state = state;
  SS_TRY(status);
  SS_TRY(ss_ranks_starts(context, status, matrix->rows.own, &state->starts));
  SS_TRY(ss_channel_create_pairwise(context, status, &state->channel));
  SS_TRY(ss_replica_create(matrix, &replica));
  SS_TRY(ss_ranks_agree(
      context, ss_solver_create_beside(solver, replica, &solver->options, &solver->delegate)));
  solver->delegate->given_order = solver->given_order;
done:
  starsolve_matrix_destroy(replica);
  if (status)
    reset(solver);
  return status;
}

static starsolve_status update_delegate(starsolve_solver *solver) {
  SS_CHECK(agree_on_options(solver));
  if (!solver->state)
    return create_state(solver);
  solver->delegate->options = solver->options;
  return solver->version == solver->matrix->version
             ? STARSOLVE_SUCCESS
             : ss_replica_update(solver->matrix, solver->delegate->matrix);
}

typedef struct {
  const starsolve_solver *solver;
  ss_place place;
  ss_span own, whole;
} gathering;

/* The others' messages go even if the copy cannot be submitted. */
static starsolve_status submit_gather(const void *arguments, ss_sequence *sequence) {
  const gathering *work = arguments;
  const distributed_state *state = work->solver->state;
  const starsolve_context *group = work->solver->group;
  const int64_t size = ss_scalar_size(work->solver->matrix->scalar), *starts = state->starts;
  const int64_t bytes = work->solver->matrix->rows.own * size;
  const ss_span place = ss_span_within(work->whole, starts[group->rank] * size);
  const ss_queue queue = {sequence, work->place, 0, 0};
  if (bytes > 0)
    ss_sequence_record(sequence,
                       ss_span_copy_submit(queue, STARSOLVE_BYTE, bytes, work->own, place));
  for (int32_t from = 0; from < group->ranks; from++) {
    const ss_span part = ss_span_within(work->whole, starts[from] * size);
    if (from != group->rank)
      ss_channel_post(state->channel, sequence,
                      (ss_transfer){from, false, part, (starts[from + 1] - starts[from]) * size});
    for (int32_t to = 0; to < group->ranks && from == group->rank; to++)
      if (to != from)
        ss_channel_post(state->channel, sequence, (ss_transfer){to, true, part, bytes});
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status keep_whole(const starsolve_solver *solver, int64_t columns,
                                   starsolve_vector **whole) {
  const starsolve_matrix *matrix = solver->matrix;
  return ss_ranks_agree(solver->group, ss_solver_keep_vector(solver->delegate, matrix->scalar,
                                                             matrix->rows.total, columns, whole));
}

/* Makes `*whole` a copy of all ranks' rows of `own`. */
static starsolve_status gather(starsolve_solver *solver, const starsolve_vector *own,
                               starsolve_vector **whole) {
  const distributed_state *state = solver->state;
  const int64_t size = ss_scalar_size(own->scalar), pitch = solver->matrix->rows.total * size;
  SS_CHECK(keep_whole(solver, own->columns, whole));
  char *values = ss_slab_acquire((*whole)->slab, STARPU_W);
  starsolve_status status = ss_slab_read_region(own->slab, ss_vector_region(own),
                                                values + own->layout.first * size, pitch);
  status =
      ss_ranks_agree(solver->group, status ? status : ss_sequence_peek(&own->context->sequence));
  for (int64_t c = 0; c < own->columns && !status; c++)
    ss_ranks_all_gather(solver->group, values + c * pitch, size, state->starts);
  ss_slab_release((*whole)->slab);
  return status;
}

static starsolve_status keep_own(starsolve_solver *solver, const starsolve_vector *whole,
                                 starsolve_vector *own) {
  const int64_t size = ss_scalar_size(own->scalar);
  const char *values = ss_slab_acquire(whole->slab, STARPU_R);
  const starsolve_status status = ss_slab_write_region(
      own->slab, ss_vector_region(own), values + own->layout.first * size, whole->stride * size);
  ss_slab_release(whole->slab);
  return ss_ranks_agree(solver->group, status);
}

starsolve_status ss_run_replicated(starsolve_solver *solver, ss_replicated_step step,
                                   const starsolve_vector *b, starsolve_vector *x, void *argument) {
  if (solver->engine != &ss_distributed_engine)
    return step(ss_solver_delegate(solver), b, x, argument);
  distributed_state *state = solver->state;
  SS_CHECK(gather(solver, b, &state->b));
  SS_CHECK(keep_whole(solver, x->columns, &state->x));
  const starsolve_status status = step(solver->delegate, state->b, state->x, argument);
  if (!status || status == STARSOLVE_ERROR_TOLERANCE)
    SS_CHECK(keep_own(solver, state->x, x));
  return status;
}

typedef struct {
  ss_map map;
  const starsolve_solver *solver;
  ss_map *whole_inverse;
  ss_column b, x; /* whole */
} inverse;

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  inverse *self = (inverse *)map;
  const ss_layout rows = self->solver->matrix->rows;
  const int64_t size = ss_scalar_size(x->scalar);
  const gathering work = {self->solver, queue.place, x->spans[0], self->b.spans[0]};
  (void)dots;
  SS_CHECK(ss_program_call(queue.sequence, submit_gather, &work, sizeof work, NULL, 0));
  SS_CHECK(self->whole_inverse->apply(self->whole_inverse, queue, &self->b, &self->x, NULL));
  return ss_span_copy_submit(ss_queue_for(queue, 0), x->scalar, rows.own,
                             ss_span_within(self->x.spans[0], rows.first * size), y->spans[0]);
}

static void close_inverse(ss_map *map) {
  inverse *self = (inverse *)map;
  ss_column_destroy(&self->b);
  ss_column_destroy(&self->x);
  ss_map_close(self->whole_inverse);
  ss_free(self);
}

static starsolve_status open_inverse(starsolve_solver *solver, ss_map **map) {
  const starsolve_matrix *matrix = solver->matrix;
  const ss_cut own = ss_cut_evenly(matrix->rows.own, 1);
  const ss_cut whole = ss_cut_evenly(matrix->rows.total, 1);

  inverse *made = NULL;
  ss_map *whole_inverse = NULL;
  starsolve_status status =
      solver->delegate->engine->open_inverse(solver->delegate, &whole_inverse);
  status = ss_ranks_agree(solver->group, status ? status : SS_NEW(made, 1));
  if (status) {
    ss_map_close(whole_inverse);
    ss_free(made);
    return status;
  }
  *made = (inverse){{.apply = apply,
                     .close = close_inverse,
                     .rows = own,
                     .columns = own,
                     .varies = whole_inverse->varies},
                    solver,
                    whole_inverse,
                    ss_column_create(matrix->context->pool, matrix->scalar, &whole),
                    ss_column_create(matrix->context->pool, matrix->scalar, &whole)};
  ss_slab_default_to_zero(made->b.spans[0].slab);
  ss_slab_default_to_zero(made->x.spans[0].slab);
  *map = &made->map;
  return STARSOLVE_SUCCESS;
}

static starsolve_status solve_whole(starsolve_solver *delegate, const starsolve_vector *b,
                                    starsolve_vector *x, void *how) {
  return starsolve_solver_solve_as(delegate, *(const starsolve_transposition *)how, b, x);
}

static starsolve_status solve(starsolve_solver *solver, ss_transposition transposition,
                              const starsolve_vector *b, starsolve_vector *x) {
  starsolve_transposition how = (starsolve_transposition)transposition;
  return ss_run_replicated(solver, solve_whole, b, x, &how);
}

static const int32_t *elimination_order(const starsolve_solver *solver) {
  return solver->delegate->engine->elimination_order(solver->delegate);
}

const ss_engine ss_distributed_engine = {.kind = &ss_distributed_kind,
                                         .update_delegate = update_delegate,
                                         .solve = solve,
                                         .open_inverse = open_inverse,
                                         .elimination_order = elimination_order,
                                         .reset = reset,
                                         .describe = ss_delegate_describe};
