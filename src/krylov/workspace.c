/* An iteration's slabs and programs. */
#include "codelets/krylov/recurrences.h"
#include "codelets/vector/vector.h"
#include "src/base/memory.h"
#include "src/krylov/steps.h"

const ss_method *ss_method_of(int32_t method) {
  if (method == SS_METHOD_CG || method == SS_METHOD_MINRES)
    return method == SS_METHOD_CG ? &ss_cg_method : &ss_minres_method;
  return method == SS_METHOD_BICGSTAB ? &ss_bicgstab_method : &ss_gmres_method;
}

int32_t ss_krylov_vectors(int32_t method, int32_t restart, bool preconditioned) {
  switch (method) {
  case SS_METHOD_CG:
    return 4 + preconditioned;
  case SS_METHOD_MINRES:
    return 7 + 2 * preconditioned;
  case SS_METHOD_BICGSTAB:
    return 6 + 2 * preconditioned;
  default:
    return 3 + preconditioned + restart * (method == SS_METHOD_FGMRES && preconditioned ? 2 : 1);
  }
}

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
  const bool has_basis = ss_method_of(setup->method) == &ss_gmres_method;
  const int32_t bases = has_basis + (setup->method == SS_METHOD_FGMRES && setup->precond);
  const int64_t row = setup->restart + 1;
  krylov->x = ss_column_create(setup->pool, setup->scalar, &krylov->cut);
  krylov->r = ss_column_create(setup->pool, setup->scalar, &krylov->cut);
  krylov->state_slab = ss_slab_create(setup->pool, sizeof krylov->state, &krylov->state);
  if (has_basis)
    krylov->table =
        create_zeros(krylov, 0, STARSOLVE_C64, (SS_GMRES_COLUMNS + setup->restart) * row);
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    krylov->measures[b] = ss_slab_create(setup->pool, sizeof(ss_measures), &krylov->measured[b]);
    krylov->sums[b] = create_zeros(krylov, b, STARSOLVE_C64, has_basis ? row : 3);
    for (int32_t basis = 0; basis < bases; basis++)
      krylov->bases[basis][b] = create_zeros(
          krylov, b, setup->scalar, setup->restart * ss_basis_stride(ss_cut_rows(&krylov->cut, b)));
  }
}

/* `phase` is -1 for the start, and the period for the finish. */
static void record(ss_krylov *krylov, int32_t phase, ss_program **program) {
  const ss_method *method = ss_method_of(krylov->setup.method);
  if (!krylov->status)
    krylov->status = ss_program_begin(krylov->setup.queue.sequence, krylov->setup.fuses, program);
  if (!*program)
    return;
  if (phase < 0 && krylov->weighted && method->scales_rows)
    ss_step_weigh(krylov, &krylov->r, &krylov->r);
  if (phase < 0)
    method->start(krylov);
  else if (phase < method->period)
    method->turn(krylov, phase);
  else if (method->finish)
    method->finish(krylov);
  krylov->status = ss_program_end(*program, krylov->status);
}

static void record_programs(ss_krylov *krylov, bool weighted) {
  ss_krylov_programs *programs = &krylov->programs[weighted];
  krylov->weighted = weighted;
  record(krylov, -1, &programs->start);
  for (int32_t phase = 0; phase < krylov->period; phase++)
    record(krylov, phase, &programs->turns[phase]);
  record(krylov, krylov->period, &programs->finish);
  krylov->weighted = false;
}

static void destroy_programs(ss_krylov_programs *programs) {
  ss_program_destroy(programs->start);
  ss_program_destroy(programs->turns[0]);
  ss_program_destroy(programs->turns[1]);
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
  const starsolve_status status = ss_krylov_settle(krylov);
  if (status)
    destroy_programs(&krylov->programs[true]);
  return status;
}

static starsolve_status prepare(ss_krylov *krylov) {
  krylov->cut = krylov->setup.matrix->rows;
  krylov->period = ss_method_of(krylov->setup.method)->period;
  create_slabs(krylov);
  record_programs(krylov, false);
  ss_step_zero(krylov, &krylov->r);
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
  if (setup->method == SS_METHOD_GMRES && setup->precond && setup->precond->varies)
    made->setup.method = SS_METHOD_FGMRES;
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
