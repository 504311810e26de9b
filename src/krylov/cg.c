/* Preconditioned conjugate gradients (Hestenes and Stiefel), for a Hermitian positive definite A.
 * If the preconditioner M varies, beta takes the Polak-Ribiere form, which makes it flexible CG.
 * With a diagonal M an iteration is the product and two passes, which move twelve vectors in all.
 */
#include "codelets/krylov/cg_scalars.h"
#include "src/krylov/method.h"

enum { P, Q, Z };

static ss_krylov_sizes sizes(const ss_options *options, ss_precond_traits precond) {
  (void)options;
  return (ss_krylov_sizes){.vectors = 2 + (precond.present && !precond.diagonal)};
}

/* With a diagonal M, or none, the two passes apply it themselves, and z is never stored. */
static bool is_fused(const ss_krylov *krylov) {
  return !krylov->setup.precond || krylov->setup.precond->diagonal;
}

static const ss_span *diagonal_of(const ss_krylov *krylov, int32_t block) {
  const ss_map *precond = krylov->setup.precond;
  return precond && precond->diagonal ? &precond->diagonal->spans[block] : NULL;
}

/* From alpha and q = A p to the next direction. `beta_step` says how beta is found. */
static void advance(ss_krylov *krylov, int32_t beta_step) {
  const ss_column *r = &krylov->r, *p = ss_step_vector(krylov, P), *q = ss_step_vector(krylov, Q);
  const bool flexible = beta_step == SS_CG_FLEXIBLE_BETA;
  /* r = r - alpha q, with (r, r) */
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_krylov_block block = ss_step_block(krylov, b);
    ss_step_note(krylov,
                 ss_cg_residual_submit(&block, r->spans[b], q->spans[b], diagonal_of(krylov, b)));
  }
  /* z = M r, with (r, z) */
  const ss_column *z = is_fused(krylov) ? r : ss_step_precondition(krylov, r, Z);
  if (!is_fused(krylov))
    ss_step_update(krylov, z, (ss_update){.dots = {r, flexible ? q : NULL}, .first_sum = 1});
  ss_step_weigh_residual(krylov);
  /* beta = (r, z) / (old r, old z) */
  ss_step_recur(krylov, 2 + flexible, beta_step);
  /* x = x + alpha p, and p = z + beta p */
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_krylov_block block = ss_step_block(krylov, b);
    ss_step_note(krylov, ss_cg_direction_submit(&block, krylov->x.spans[b], p->spans[b],
                                                z->spans[b], diagonal_of(krylov, b)));
  }
}

/* p = M r, as a step with alpha = beta = 0. */
static void start(ss_krylov *krylov) {
  ss_step_zero(krylov, ss_step_vector(krylov, P));
  ss_step_zero(krylov, ss_step_vector(krylov, Q));
  advance(krylov, SS_CG_START);
}

static void iterate(ss_krylov *krylov) {
  const ss_column *p = ss_step_vector(krylov, P), *q = ss_step_vector(krylov, Q);
  const bool flexible = !is_fused(krylov) && krylov->setup.precond->varies;
  ss_step_multiply(krylov, p, q, true);  /* q = A p */
  ss_step_recur(krylov, 1, SS_CG_ALPHA); /* alpha = (r, z) / (p, q) */
  advance(krylov, flexible ? SS_CG_FLEXIBLE_BETA : SS_CG_BETA);
}

const ss_krylov_method ss_cg_method = {
    .name = "cg",
    .needs = SS_DEFINITE_MATRIX,
    .sizes = sizes,
    .recurrence = {ss_cg_recur, SS_IF_CUDA(ss_cg_recur_cuda)},
    .start = start,
    .iterate = iterate,
};
