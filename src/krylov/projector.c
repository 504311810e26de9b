/* x = x - N (N^H x), as one step of classical Gram-Schmidt. It uses the codelet of GMRES's basis,
 * with a state of its own in which all columns count. */
#include "src/krylov/projector.h"

#include "codelets/krylov/gmres_scalars.h"
#include "codelets/krylov/krylov.h"
#include "codelets/vector/vector.h"
#include "src/comm/channel.h"

struct ss_projector {
  starsolve_scalar scalar;
  int32_t count;
  ss_cut cut;
  ss_channel *channel;
  ss_krylov_state state; /* the home of state_slab */
  ss_slab state_slab, coefficients, sums[SS_MOST_BLOCKS], bases[SS_MOST_BLOCKS];
  char *homes[SS_MOST_BLOCKS]; /* of the bases */
};

static starsolve_status fill(ss_projector *self, const starsolve_matrix *matrix, ss_queue queue,
                             const char *values) {
  const int64_t size = ss_scalar_size(self->scalar), sums = self->count + 1;
  ss_pool *pool = matrix->context->pool;
  self->state.running = 1;
  ss_gmres_of(&self->state)->columns = ss_gmres_of(&self->state)->solved = self->count;
  self->state_slab = ss_slab_create(pool, sizeof self->state, &self->state);
  self->coefficients = ss_slab_create(pool, self->count * (int64_t)sizeof(ss_number), NULL);
  for (int32_t b = 0; b < self->cut.blocks; b++) {
    const int64_t rows = ss_cut_rows(&self->cut, b), pitch = ss_basis_stride(rows) * size;
    SS_CHECK(SS_NEW_ZEROED(self->homes[b], self->count * pitch + 1));
    for (int64_t k = 0; k < self->count && rows > 0; k++)
      memcpy(self->homes[b] + k * pitch,
             values + (k * matrix->rows.own + self->cut.start[b]) * size, (size_t)(rows * size));
    self->bases[b] = ss_slab_create(pool, self->count * pitch, self->homes[b]);
    self->sums[b] = ss_slab_create(pool, sums * (int64_t)sizeof(ss_number), NULL);
    SS_CHECK(ss_fill_submit(ss_queue_for(queue, b), STARSOLVE_C64, sums, (ss_number){0, 0},
                            self->sums[b]));
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_projector_create(const starsolve_matrix *matrix, ss_queue queue,
                                     const ss_cut *cut, ss_null_space basis,
                                     ss_projector **projector) {
  SS_CHECK(ss_ranks_agree(matrix->context, SS_NEW_ZEROED(*projector, 1)));
  ss_projector *self = *projector;
  self->scalar = matrix->scalar;
  self->count = basis.count;
  self->cut = *cut;
  return ss_channel_create(matrix->context, fill(self, matrix, queue, basis.values), 0,
                           &self->channel);
}

void ss_projector_destroy(ss_projector *projector) {
  if (!projector)
    return;
  ss_channel_destroy(projector->channel);
  ss_slab_destroy(projector->state_slab);
  ss_slab_destroy(projector->coefficients);
  for (int32_t b = 0; b < projector->cut.blocks; b++) {
    ss_slab_destroy(projector->sums[b]);
    ss_slab_destroy(projector->bases[b]);
    ss_free(projector->homes[b]);
  }
  ss_free(projector);
}

/* A projection reads no weights, and there are none before the first. */
static starsolve_status on_basis(const ss_projector *self, ss_queue queue,
                                 ss_basis_operation operation, const ss_column *x) {
  ss_slab weights = operation == SS_BASIS_PROJECT ? self->state_slab : self->coefficients;
  for (int32_t b = 0; b < self->cut.blocks; b++) {
    const ss_krylov_block block = {ss_queue_for(queue, b), self->scalar, ss_cut_rows(&self->cut, b),
                                   self->state_slab, self->sums[b]};
    SS_CHECK(ss_basis_submit(&block, operation, self->count, self->bases[b], x->spans[b], weights,
                             NULL));
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_projector_submit(ss_projector *projector, ss_queue queue, const ss_column *x) {
  if (!projector)
    return STARSOLVE_SUCCESS;
  const int32_t count = projector->count;
  starsolve_status status = on_basis(projector, queue, SS_BASIS_PROJECT, x);
  if (!status && projector->cut.blocks > 1)
    status = ss_total_submit(queue, projector->sums, projector->cut.blocks, count);
  /* Other ranks wait for this sum, even after a failure. */
  SS_CHECK(ss_channel_submit_sum(projector->channel, queue.sequence, ss_span_of(projector->sums[0]),
                                 2 * count));
  SS_CHECK(status);
  SS_CHECK(
      ss_copy_submit(queue, STARSOLVE_C64, count, projector->sums[0], projector->coefficients));
  return on_basis(projector, queue, SS_BASIS_SUBTRACT, x);
}

starsolve_status ss_projector_submit_sample(ss_projector *projector, ss_queue queue,
                                            const ss_column *x) {
  SS_CHECK(ss_fill_submit(queue, STARSOLVE_C64, projector->count,
                          (ss_number){1 / sqrt(projector->count), 0}, projector->coefficients));
  return on_basis(projector, queue, SS_BASIS_EXPAND, x);
}

double ss_projector_removed(const ss_projector *projector) {
  const ss_number *coefficients = ss_slab_acquire(projector->coefficients, STARPU_R);
  double norm = 0;
  for (int32_t k = 0; k < projector->count; k++)
    norm = hypot(norm, ss_magnitude(coefficients[k]));
  ss_slab_release(projector->coefficients);
  return norm;
}
