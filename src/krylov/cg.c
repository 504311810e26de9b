/* Conjugate gradients. With a diagonal preconditioner an iteration is the product and two passes,
 * which move twelve vectors in all. One that varies gets the Polak-Ribiere form of beta. */
#include "src/krylov/steps.h"

enum { P, Q, Z };

/* With a diagonal M, or none, the passes apply it themselves. */
static bool is_fused(const ss_krylov *krylov) {
  return !krylov->setup.precond || krylov->setup.precond->diagonal;
}

static const ss_span *weights_of(const ss_krylov *krylov, int32_t block) {
  const ss_map *precond = krylov->setup.precond;
  return precond && precond->diagonal ? &precond->diagonal->spans[block] : NULL;
}

/* From the product q to the next direction. At the start the step's length is 0. */
static void advance(ss_krylov *krylov, ss_recurrence recurrence) {
  const ss_column *r = &krylov->r, *p = ss_step_vector(krylov, P), *q = ss_step_vector(krylov, Q);
  const bool flexible = recurrence == SS_CG_TURN_FLEXIBLY;
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_krylov_block block = ss_step_block(krylov, b);
    ss_step_note(krylov,
                 ss_cg_residual_submit(&block, r->spans[b], q->spans[b], weights_of(krylov, b)));
  }
  const ss_column *z = is_fused(krylov) ? r : ss_step_precondition(krylov, r, Z);
  if (!is_fused(krylov))
    ss_step_combine(krylov, z,
                    (ss_combination_step){.dots = {r, flexible ? q : NULL}, .first_sum = 1});
  ss_step_weigh_residual(krylov);
  ss_step_recur(krylov, 2 + flexible, recurrence);
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_krylov_block block = ss_step_block(krylov, b);
    ss_step_note(krylov, ss_cg_direction_submit(&block, krylov->x.spans[b], p->spans[b],
                                                z->spans[b], weights_of(krylov, b)));
  }
}

static void start(ss_krylov *krylov) {
  ss_step_zero(krylov, ss_step_vector(krylov, P));
  ss_step_zero(krylov, ss_step_vector(krylov, Q));
  advance(krylov, SS_CG_START);
}

static void turn(ss_krylov *krylov, int32_t phase) {
  const bool flexible = !is_fused(krylov) && krylov->setup.precond->varies;
  (void)phase;
  ss_step_multiply(krylov, ss_step_vector(krylov, P), ss_step_vector(krylov, Q), true);
  ss_step_recur(krylov, 1, SS_CG_LENGTH);
  advance(krylov, flexible ? SS_CG_TURN_FLEXIBLY : SS_CG_TURN);
}

const ss_method ss_cg_method = {1, start, turn, NULL, false};
