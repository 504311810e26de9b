/* Between the caller's rows of a vector and the inner solver's whole ones. */
#include "codelets/vector/vector.h"
#include "src/base/memory.h"
#include "src/direct/distributed.h"

static starsolve_status submit_copy(ss_queue queue, int64_t bytes, ss_span from, ss_span to) {
  return bytes > 0 ? ss_span_copy_submit(queue, STARSOLVE_BYTE, bytes, from, to)
                   : STARSOLVE_SUCCESS;
}

typedef struct {
  const starsolve_solver *solver;
  ss_place place;
  ss_span own, whole;
} gathering;

/* The others' messages go even if the copy cannot be submitted. */
static starsolve_status submit_gather(const void *arguments, ss_sequence *sequence) {
  const gathering *work = arguments;
  const ss_distributed_solver *state = work->solver->state;
  const starsolve_context *group = work->solver->group;
  const int64_t size = ss_scalar_size(work->solver->matrix->scalar), *starts = state->starts;
  const int64_t bytes = work->solver->matrix->rows.own * size;
  const ss_span place = ss_span_within(work->whole, starts[group->rank] * size);
  ss_sequence_record(sequence,
                     submit_copy((ss_queue){sequence, work->place, 0, 0}, bytes, work->own, place));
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
  return ss_ranks_agree(solver->group,
                        ss_solver_keep_vector(ss_solver_inner(solver), matrix->scalar,
                                              matrix->rows.total, columns, whole));
}

starsolve_status ss_distributed_gather(starsolve_solver *solver, const starsolve_vector *own,
                                       starsolve_vector **whole) {
  const ss_distributed_solver *state = solver->state;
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

starsolve_status ss_distributed_keep_own(starsolve_solver *solver, const starsolve_vector *whole,
                                         starsolve_vector *own) {
  const int64_t size = ss_scalar_size(own->scalar);
  const char *values = ss_slab_acquire(whole->slab, STARPU_R);
  const starsolve_status status = ss_slab_write_region(
      own->slab, ss_vector_region(own), values + own->layout.first * size, whole->stride * size);
  ss_slab_release(whole->slab);
  return ss_ranks_agree(solver->group, status);
}

starsolve_status ss_distributed_run(starsolve_solver *solver, ss_distributed_step step,
                                    const starsolve_vector *b, starsolve_vector *x,
                                    void *argument) {
  if (solver->engine != &ss_distributed_engine)
    return step(solver, b, x, argument);
  SS_CHECK(ss_distributed_prepare(solver));
  ss_distributed_solver *state = solver->state;
  SS_CHECK(ss_distributed_gather(solver, b, &state->b));
  SS_CHECK(keep_whole(solver, x->columns, &state->x));
  const starsolve_status status =
      ss_distributed_conclude(solver, step(state->inner, state->b, state->x, argument));
  if (!status || status == STARSOLVE_ERROR_TOLERANCE)
    SS_CHECK(ss_distributed_keep_own(solver, state->x, x));
  return status;
}

typedef struct {
  ss_map map;
  const starsolve_solver *solver;
  ss_map *inner;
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
  SS_CHECK(self->inner->apply(self->inner, queue, &self->b, &self->x, NULL));
  return ss_span_copy_submit(ss_queue_for(queue, 0), x->scalar, rows.own,
                             ss_span_within(self->x.spans[0], rows.first * size), y->spans[0]);
}

static void close_inverse(ss_map *map) {
  inverse *self = (inverse *)map;
  ss_column_destroy(&self->b);
  ss_column_destroy(&self->x);
  ss_map_close(self->inner);
  ss_free(self);
}

starsolve_status ss_distributed_open_inverse(starsolve_solver *solver, ss_map **map) {
  const starsolve_matrix *matrix = solver->matrix;
  const ss_cut own = ss_cut_evenly(matrix->rows.own, 1);
  const ss_cut whole = ss_cut_evenly(matrix->rows.total, 1);
  starsolve_solver *inner = ss_solver_inner(solver);
  inverse *made = NULL;
  ss_map *inner_map = NULL;
  starsolve_status status = inner->engine->open_inverse(inner, &inner_map);
  status = ss_ranks_agree(solver->group, status ? status : SS_NEW(made, 1));
  if (status) {
    ss_map_close(inner_map);
    ss_free(made);
    return status;
  }
  *made = (inverse){{.apply = apply,
                     .close = close_inverse,
                     .rows = own,
                     .columns = own,
                     .varies = inner_map->varies},
                    solver,
                    inner_map,
                    ss_column_create(matrix->context->pool, matrix->scalar, &whole),
                    ss_column_create(matrix->context->pool, matrix->scalar, &whole)};
  ss_slab_default_to_zero(made->b.spans[0].slab);
  ss_slab_default_to_zero(made->x.spans[0].slab);
  *map = &made->map;
  return STARSOLVE_SUCCESS;
}
