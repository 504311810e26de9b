/* Makes a Krylov method's vectors and scalars, and records its steps as programs, so that an
 * iteration allocates nothing. */

#include "codelets/vector/vector.h"
#include "src/base/memory.h"
#include "src/krylov/method.h"

/* Tasks may leave a slab untouched and still name it, so each gets a value first. */
static ss_slab create_zeros(ss_krylov *krylov, int32_t block, starsolve_scalar scalar,
                            int64_t count) {
  ss_slab slab = ss_slab_create(krylov->setup.pool, count * ss_scalar_size(scalar), NULL);
  ss_step_note(krylov, ss_fill_submit(ss_queue_for(krylov->setup.queue, block), scalar, count,
                                      (ss_number){0, 0}, slab));
  return slab;
}

static void create_slabs(ss_krylov *krylov) {
  const ss_krylov_setup *setup = &krylov->setup;
  const ss_krylov_sizes sizes = setup->sizes;
  krylov->x = ss_column_create(setup->pool, setup->scalar, &krylov->cut);
  krylov->r = ss_column_create(setup->pool, setup->scalar, &krylov->cut);
  if (setup->projectors.left)
    krylov->b = ss_column_create(setup->pool, setup->scalar, &krylov->cut);
  krylov->state_slab = ss_slab_create(setup->pool, sizeof krylov->state, &krylov->state);
  if (sizes.restart > 0)
    krylov->table = create_zeros(krylov, 0, STARSOLVE_C64, sizes.table);
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    krylov->measures[b] = ss_slab_create(setup->pool, sizeof(ss_measures), &krylov->measured[b]);
    krylov->sums[b] = create_zeros(krylov, b, STARSOLVE_C64, SS_MAX(sizes.restart + 1, 3));
    for (int32_t basis = 0; basis < sizes.bases; basis++)
      krylov->bases[basis][b] = create_zeros(
          krylov, b, setup->scalar, sizes.restart * ss_basis_stride(ss_cut_rows(&krylov->cut, b)));
  }
}

static void record(ss_krylov *krylov, void (*steps)(ss_krylov *krylov), ss_program **program) {
  if (!krylov->status)
    krylov->status = ss_program_begin(krylov->setup.queue.sequence, krylov->setup.fuses, program);
  if (!*program)
    return;
  steps(krylov);
  krylov->status = ss_program_end(*program, krylov->status);
}

static void start(ss_krylov *krylov) {
  ss_step_weigh_system(krylov);
  if (krylov->setup.method->start)
    krylov->setup.method->start(krylov);
}

/* Rounding leaves a little of the null space in the corrections. */
static void finish(ss_krylov *krylov) {
  const ss_krylov_setup *setup = &krylov->setup;
  if (setup->method->finish)
    setup->method->finish(krylov);
  ss_step_note(krylov, ss_projector_submit(setup->projectors.right, setup->queue, &krylov->x));
}

static void record_programs(ss_krylov *krylov, bool weighted) {
  const ss_krylov_method *method = krylov->setup.method;
  ss_krylov_programs *programs = &krylov->programs[weighted];
  krylov->weighted = weighted;
  record(krylov, start, &programs->start);
  record(krylov, method->iterate, &programs->iterations[0]);
  if (method->iterate_odd)
    record(krylov, method->iterate_odd, &programs->iterations[1]);
  krylov->finishing = true;
  record(krylov, finish, &programs->finish);
  krylov->weighted = krylov->finishing = false;
}

static void destroy_programs(ss_krylov_programs *programs) {
  ss_program_destroy(programs->start);
  ss_program_destroy(programs->iterations[0]);
  ss_program_destroy(programs->iterations[1]);
  ss_program_destroy(programs->finish);
  *programs = (ss_krylov_programs){0};
}

starsolve_status ss_krylov_prepare_weighted(ss_krylov *krylov) {
  const ss_krylov_setup *setup = &krylov->setup;
  if (krylov->programs[true].start)
    return STARSOLVE_SUCCESS;
  if (krylov->weights.cut.blocks == 0) {
    krylov->weights = ss_column_create(setup->context->pool, setup->scalar, &krylov->cut);
    krylov->scratch = ss_column_create(setup->context->pool, setup->scalar, &krylov->cut);
  }
  ss_step_zero(krylov, &krylov->weights);
  ss_step_zero(krylov, &krylov->scratch);
  record_programs(krylov, true);
  const starsolve_status status = ss_krylov_wait(krylov);
  if (status)
    destroy_programs(&krylov->programs[true]);
  return status;
}

static starsolve_status prepare(ss_krylov *krylov) {
  krylov->cut = krylov->setup.matrix->rows;
  create_slabs(krylov);
  record_programs(krylov, false);
  ss_step_zero(krylov, &krylov->r);
  if (krylov->setup.projectors.right)
    ss_step_zero(krylov, &krylov->x);
  if (krylov->setup.projectors.left)
    ss_step_zero(krylov, &krylov->b);
  for (int32_t index = 0; index < SS_WORK_VECTORS; index++)
    if (krylov->work[index].cut.blocks > 0)
      ss_step_zero(krylov, &krylov->work[index]);
  return krylov->status;
}

starsolve_status ss_krylov_create(const ss_krylov_setup *setup, ss_krylov **krylov) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_krylov *made = *krylov = NULL;
  SS_TRY(ss_ranks_agree(setup->context, SS_NEW_ZEROED(made, 1)));
  made->setup = *setup;
  SS_TRY(ss_channel_create(setup->context, STARSOLVE_SUCCESS, 0, &made->channel));
  SS_TRY(ss_ranks_agree(setup->context, prepare(made)));
  *krylov = made;
done:
  if (status)
    ss_krylov_destroy(made);
  return status;
}

void ss_krylov_destroy(ss_krylov *krylov) {
  if (!krylov)
    return;
  ss_channel_destroy(krylov->channel);
  ss_column_destroy(&krylov->x);
  ss_column_destroy(&krylov->r);
  ss_column_destroy(&krylov->b);
  for (int32_t index = 0; index < SS_WORK_VECTORS; index++)
    ss_column_destroy(&krylov->work[index]);
  ss_slab_destroy(krylov->state_slab);
  ss_slab_destroy(krylov->table);
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    ss_slab_destroy(krylov->sums[b]);
    ss_slab_destroy(krylov->measures[b]);
    ss_slab_destroy(krylov->bases[0][b]);
    ss_slab_destroy(krylov->bases[1][b]);
  }
  ss_column_destroy(&krylov->weights);
  ss_column_destroy(&krylov->scratch);
  destroy_programs(&krylov->programs[false]);
  destroy_programs(&krylov->programs[true]);
  ss_free(krylov);
}
