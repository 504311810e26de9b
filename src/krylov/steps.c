/* The steps of the Krylov methods: products, vector updates, dot products and their reduction. */
#include "src/krylov/method.h"

#include "codelets/vector/vector.h"

void ss_step_note(ss_krylov *krylov, starsolve_status status) {
  if (!krylov->status)
    krylov->status = status;
}

starsolve_status ss_krylov_wait(ss_krylov *krylov) {
  starsolve_context *context = krylov->setup.context;
  ss_sequence *sequence = krylov->setup.queue.sequence;
  ss_sequence_record(sequence, krylov->status);
  krylov->status = STARSOLVE_SUCCESS;
  const starsolve_status status = ss_sequence_wait(sequence, NULL);
  return ss_ranks_agree(context, status ? status : ss_sequence_peek(&context->sequence));
}

ss_krylov_block ss_step_block(const ss_krylov *krylov, int32_t block) {
  return (ss_krylov_block){ss_queue_for(krylov->setup.queue, block), krylov->setup.scalar,
                           ss_cut_rows(&krylov->cut, block), krylov->state_slab,
                           krylov->sums[block]};
}

const ss_column *ss_step_vector(ss_krylov *krylov, int32_t index) {
  ss_column *vector = &krylov->work[index];
  if (vector->cut.blocks == 0)
    *vector = ss_column_create(krylov->setup.pool, krylov->setup.scalar, &krylov->cut);
  return vector;
}

void ss_step_zero(ss_krylov *krylov, const ss_column *y) {
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_krylov_block block = ss_step_block(krylov, b);
    ss_step_note(krylov, ss_span_fill_submit(block.queue, block.scalar, block.rows,
                                             (ss_number){0, 0}, y->spans[b]));
  }
}

void ss_step_copy(ss_krylov *krylov, const ss_column *x, const ss_column *y) {
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_krylov_block block = ss_step_block(krylov, b);
    ss_step_note(krylov, ss_span_copy_submit(block.queue, block.scalar, block.rows, x->spans[b],
                                             y->spans[b]));
  }
}

static bool scales_rows(const ss_krylov *krylov) {
  return krylov->weighted && krylov->setup.method->needs == SS_GENERAL_MATRIX;
}

void ss_step_set_weights(ss_krylov *krylov, double factor, ss_slab sizes) {
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_krylov_block block = ss_step_block(krylov, b);
    ss_step_note(krylov, ss_weigh_rows_submit(&block, factor, ss_sizes_of(sizes, &krylov->cut, b),
                                              krylov->weights.spans[b]));
  }
}

void ss_step_apply_weights(ss_krylov *krylov, bool divides, const ss_column *x,
                           const ss_column *y) {
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_krylov_block block = ss_step_block(krylov, b);
    ss_step_note(krylov,
                 ss_panel_pointwise_submit(block.queue, (ss_extent){block.scalar, block.rows, 1},
                                           divides, (ss_panel){x->spans[b], block.rows},
                                           (ss_panel){krylov->weights.spans[b], block.rows},
                                           (ss_panel){y->spans[b], block.rows}));
  }
}

void ss_step_weigh_system(ss_krylov *krylov) {
  if (scales_rows(krylov))
    ss_step_apply_weights(krylov, false, &krylov->r, &krylov->r);
}

void ss_step_weigh_residual(ss_krylov *krylov) {
  if (!krylov->weighted)
    return;
  ss_step_apply_weights(krylov, false, &krylov->r, &krylov->scratch);
  ss_step_update(krylov, &krylov->scratch, (ss_update){.dots = {&krylov->scratch}});
}

void ss_step_multiply(ss_krylov *krylov, const ss_column *x, const ss_column *y, bool with_dot) {
  ss_map *matrix = krylov->setup.matrix;
  const bool fused = with_dot && matrix->gives_dots;
  ss_span dots[SS_MOST_BLOCKS];
  for (int32_t b = 0; b < krylov->cut.blocks; b++)
    dots[b] = ss_span_within(ss_span_of(krylov->sums[b]), 0);
  ss_step_note(krylov, matrix->apply(matrix, krylov->setup.queue, x, y, fused ? dots : NULL));
  if (scales_rows(krylov))
    ss_step_apply_weights(krylov, false, y, y);
  if (with_dot && !fused)
    ss_step_update(krylov, y, (ss_update){.dots = {x}});
}

const ss_column *ss_step_precondition(ss_krylov *krylov, const ss_column *x, int32_t index) {
  ss_map *precond = krylov->setup.precond;
  if (!precond)
    return x;
  const ss_column *y = ss_step_vector(krylov, index);
  if (scales_rows(krylov)) {
    ss_step_apply_weights(krylov, true, x, &krylov->scratch);
    x = &krylov->scratch;
  }
  ss_step_note(krylov, precond->apply(precond, krylov->setup.queue, x, y, NULL));
  return y;
}

void ss_step_update(ss_krylov *krylov, const ss_column *y, ss_update step) {
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_krylov_block block = ss_step_block(krylov, b);
    ss_krylov_combine_arguments arguments = {.first_sum = step.first_sum};
    ss_span spans[6] = {y->spans[b]};
    for (; arguments.terms < 3 && step.terms[arguments.terms].x; arguments.terms++) {
      arguments.coefficient[arguments.terms] = step.terms[arguments.terms].coefficient;
      spans[1 + arguments.terms] = step.terms[arguments.terms].x->spans[b];
    }
    for (; arguments.dots < 2 && step.dots[arguments.dots]; arguments.dots++)
      spans[1 + arguments.terms + arguments.dots] = step.dots[arguments.dots]->spans[b];
    ss_step_note(krylov, ss_krylov_combine_submit(&block, arguments, spans));
  }
}

void ss_step_recur(ss_krylov *krylov, int32_t sums, int32_t step) {
  const ss_queue queue = krylov->setup.queue;
  const ss_recur_arguments arguments = {step, krylov->setup.sizes.restart, krylov->finishing};
  if (sums > 0 && krylov->cut.blocks > 1)
    ss_step_note(krylov, ss_total_submit(queue, krylov->sums, krylov->cut.blocks, sums));
  if (sums > 0)
    ss_step_note(krylov, ss_channel_submit_sum(krylov->channel, queue.sequence,
                                               ss_span_of(krylov->sums[0]), 2 * sums));
  ss_step_note(krylov, ss_recur_submit(queue, &krylov->setup.method->recurrence, arguments,
                                       krylov->state_slab, krylov->sums[0], krylov->table));
}
