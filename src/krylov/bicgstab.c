/* BiCGStab, after van der Vorst, preconditioned from the right. Midway, r holds his s. */
#include "codelets/krylov/recurrences.h"
#include "src/krylov/steps.h"

enum { SHADOW, P, V, T, Y, Z };

static void start(ss_krylov *krylov) {
  ss_step_copy(krylov, &krylov->r, ss_step_vector(krylov, SHADOW));
  ss_step_copy(krylov, &krylov->r, ss_step_vector(krylov, P));
  ss_step_recur(krylov, 0, SS_BICGSTAB_START);
}

static void turn(ss_krylov *krylov, int32_t phase) {
  const ss_column *x = &krylov->x, *r = &krylov->r, *shadow = ss_step_vector(krylov, SHADOW);
  const ss_column *p = ss_step_vector(krylov, P), *v = ss_step_vector(krylov, V);
  const ss_column *t = ss_step_vector(krylov, T), *y = ss_step_precondition(krylov, p, Y);
  (void)phase;
  ss_step_multiply(krylov, y, v, false);
  ss_step_combine(krylov, v, (ss_combination_step){.dots = {shadow}});
  ss_step_recur(krylov, 1, SS_BICGSTAB_LENGTH);
  ss_step_combine(krylov, r, (ss_combination_step){.terms = {{SS_ONE, r}, {SS_BICGSTAB_STEP, v}}});
  const ss_column *z = ss_step_precondition(krylov, r, Z);
  ss_step_multiply(krylov, z, t, false);
  ss_step_combine(krylov, t, (ss_combination_step){.dots = {r, t}});
  ss_step_recur(krylov, 2, SS_BICGSTAB_SMOOTH);
  ss_step_combine(
      krylov, x,
      (ss_combination_step){
          .terms = {{SS_ONE, x}, {SS_BICGSTAB_ADVANCE, y}, {SS_BICGSTAB_ADVANCE + 1, z}}});
  ss_step_combine(
      krylov, r,
      (ss_combination_step){.terms = {{SS_ONE, r}, {SS_BICGSTAB_OMEGA, t}}, .dots = {shadow, r}});
  ss_step_recur(krylov, 2, SS_BICGSTAB_TURN);
  ss_step_combine(krylov, p,
                  (ss_combination_step){
                      .terms = {{SS_ONE, r}, {SS_BICGSTAB_BETA, p}, {SS_BICGSTAB_BETA + 1, v}}});
}

const ss_method ss_bicgstab_method = {1, start, turn, NULL, true};
