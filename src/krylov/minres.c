/* MINRES, after Paige and Saunders. It minimises the residual in the preconditioner's norm, so r is
 * kept up as well, for its 2-norm. Old and new vectors trade places at every turn. */
#include "codelets/krylov/recurrences.h"
#include "src/krylov/steps.h"

enum { Q, U, W = U + 2, Z = W + 2 };

static void start(ss_krylov *krylov) {
  const ss_column *u = ss_step_vector(krylov, U);
  ss_step_copy(krylov, &krylov->r, u);
  ss_step_zero(krylov, ss_step_vector(krylov, U + 1));
  ss_step_zero(krylov, ss_step_vector(krylov, W));
  ss_step_zero(krylov, ss_step_vector(krylov, W + 1));
  ss_step_combine(krylov, ss_step_precondition(krylov, u, Z), (ss_combination_step){.dots = {u}});
  ss_step_recur(krylov, 1, SS_MINRES_START);
}

static void turn(ss_krylov *krylov, int32_t phase) {
  const ss_column *x = &krylov->x, *r = &krylov->r, *q = ss_step_vector(krylov, Q);
  const ss_column *u = ss_step_vector(krylov, U + phase),
                  *next_u = ss_step_vector(krylov, U + !phase);
  const ss_column *w = ss_step_vector(krylov, W + phase),
                  *next_w = ss_step_vector(krylov, W + !phase);
  const ss_column *z = ss_step_image(krylov, u, Z + phase);
  const bool plain = z == u;
  ss_step_multiply(krylov, z, q, true);
  ss_step_recur(krylov, 1, SS_MINRES_LANCZOS);
  ss_step_combine(
      krylov, next_u,
      (ss_combination_step){
          .terms = {{SS_MINRES_NEXT, q}, {SS_MINRES_NEXT + 1, u}, {SS_MINRES_NEXT + 2, next_u}},
          .dots = {plain ? next_u : NULL}});
  if (!plain)
    ss_step_combine(krylov, ss_step_precondition(krylov, next_u, Z + !phase),
                    (ss_combination_step){.dots = {next_u}});
  ss_step_recur(krylov, 1, SS_MINRES_ROTATE);
  ss_step_combine(krylov, next_w,
                  (ss_combination_step){.terms = {{SS_MINRES_SEARCH, z},
                                                  {SS_MINRES_SEARCH + 1, w},
                                                  {SS_MINRES_SEARCH + 2, next_w}}});
  ss_step_combine(krylov, x,
                  (ss_combination_step){.terms = {{SS_ONE, x}, {SS_MINRES_ADVANCE, next_w}}});
  ss_step_combine(
      krylov, r,
      (ss_combination_step){.terms = {{SS_MINRES_RESIDUAL, r}, {SS_MINRES_RESIDUAL + 1, next_u}},
                            .dots = {r}});
  ss_step_weigh_residual(krylov);
  ss_step_recur(krylov, 1, SS_MINRES_TEST);
}

const ss_method ss_minres_method = {2, start, turn, NULL, false};
