/* MINRES (Paige and Saunders), for a Hermitian A. The Lanczos vectors u and z = M u are not
 * normalised: they are beta times those of the paper. The method minimises the residual in the
 * norm of M, so r is updated as well, for its 2-norm. */
#include "codelets/krylov/minres_scalars.h"
#include "src/krylov/method.h"

/* There are two each of u, w and z. The next overwrites the one before the present. */
enum { Q, U, W = U + 2, Z = W + 2 };

static ss_krylov_sizes sizes(const ss_options *options, ss_precond_traits precond) {
  (void)options;
  return (ss_krylov_sizes){.vectors = 5 + 2 * precond.present};
}

/* u = r, z = M u, and beta = sqrt (u, z). */
static void start(ss_krylov *krylov) {
  const ss_column *u = ss_step_vector(krylov, U);
  ss_step_copy(krylov, &krylov->r, u);
  ss_step_zero(krylov, ss_step_vector(krylov, U + 1));
  ss_step_zero(krylov, ss_step_vector(krylov, W));
  ss_step_zero(krylov, ss_step_vector(krylov, W + 1));
  ss_step_update(krylov, ss_step_precondition(krylov, u, Z), (ss_update){.dots = {u}});
  ss_step_recur(krylov, 1, SS_MINRES_START);
}

static void iterate(ss_krylov *krylov, bool odd) {
  const ss_column *x = &krylov->x, *r = &krylov->r, *q = ss_step_vector(krylov, Q);
  const ss_column *u = ss_step_vector(krylov, U + odd), *next_u = ss_step_vector(krylov, U + !odd);
  const ss_column *w = ss_step_vector(krylov, W + odd), *next_w = ss_step_vector(krylov, W + !odd);
  const bool plain = !krylov->setup.precond;
  const ss_column *z = plain ? u : ss_step_vector(krylov, Z + odd);
  ss_step_multiply(krylov, z, q, true);        /* q = A z */
  ss_step_recur(krylov, 1, SS_MINRES_LANCZOS); /* alpha = (z, q) / beta^2 */
  /* next u = (q - alpha u) / beta - (beta / old beta) old u */
  ss_step_update(
      krylov, next_u,
      (ss_update){.terms = {{SS_MINRES_U_Q, q}, {SS_MINRES_U_U, u}, {SS_MINRES_U_OLD, next_u}},
                  .dots = {plain ? next_u : NULL}});
  /* next z = M next u */
  if (!plain)
    ss_step_update(krylov, ss_step_precondition(krylov, next_u, Z + !odd),
                   (ss_update){.dots = {next_u}});
  /* next beta = sqrt (next u, next z); the reflections give epsilon, delta, gamma and phi */
  ss_step_recur(krylov, 1, SS_MINRES_REFLECT);
  /* next w = (z / beta - delta w - epsilon old w) / gamma */
  ss_step_update(
      krylov, next_w,
      (ss_update){.terms = {{SS_MINRES_W_Z, z}, {SS_MINRES_W_W, w}, {SS_MINRES_W_OLD, next_w}}});
  /* x = x + phi next w */
  ss_step_update(krylov, x, (ss_update){.terms = {{SS_ONE, x}, {SS_MINRES_X_W, next_w}}});
  /* r = sine^2 r - (phi / gamma) next u */
  ss_step_update(krylov, r,
                 (ss_update){.terms = {{SS_MINRES_R_R, r}, {SS_MINRES_R_U, next_u}}, .dots = {r}});
  ss_step_weigh_residual(krylov);
  ss_step_recur(krylov, 1, SS_MINRES_TEST);
}

static void iterate_even(ss_krylov *krylov) {
  iterate(krylov, false);
}

static void iterate_odd(ss_krylov *krylov) {
  iterate(krylov, true);
}

const ss_krylov_method ss_minres_method = {
    .name = "minres",
    .needs = SS_HERMITIAN_MATRIX,
    .sizes = sizes,
    .recurrence = {ss_minres_recur, SS_IF_CUDA(ss_minres_recur_cuda)},
    .start = start,
    .iterate = iterate_even,
    .iterate_odd = iterate_odd,
};
