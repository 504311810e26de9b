/* BiCGStab (van der Vorst), preconditioned from the right. h is the shadow residual, and the
 * intermediate residual s is kept in r. */
#include "codelets/krylov/bicgstab_scalars.h"
#include "src/krylov/method.h"

enum { H, P, V, T, Y, Z };

static ss_krylov_sizes sizes(const ss_options *options, ss_precond_traits precond) {
  (void)options;
  return (ss_krylov_sizes){.vectors = 4 + 2 * precond.present};
}

/* h = p = r, and rho = (h, r). */
static void start(ss_krylov *krylov) {
  ss_step_copy(krylov, &krylov->r, ss_step_vector(krylov, H));
  ss_step_copy(krylov, &krylov->r, ss_step_vector(krylov, P));
  ss_step_recur(krylov, 0, SS_BICGSTAB_START);
}

static void iterate(ss_krylov *krylov) {
  const ss_column *x = &krylov->x, *r = &krylov->r, *s = r, *h = ss_step_vector(krylov, H);
  const ss_column *p = ss_step_vector(krylov, P), *v = ss_step_vector(krylov, V);
  const ss_column *t = ss_step_vector(krylov, T);
  const ss_column *y = ss_step_precondition(krylov, p, Y); /* y = M p */
  ss_step_multiply(krylov, y, v, false);                   /* v = A y */
  ss_step_update(krylov, v, (ss_update){.dots = {h}});
  ss_step_recur(krylov, 1, SS_BICGSTAB_ALPHA); /* alpha = rho / (h, v) */
  /* s = r - alpha v */
  ss_step_update(krylov, s, (ss_update){.terms = {{SS_ONE, r}, {SS_BICGSTAB_R_V, v}}});
  const ss_column *z = ss_step_precondition(krylov, s, Z); /* z = M s */
  ss_step_multiply(krylov, z, t, false);                   /* t = A z */
  ss_step_update(krylov, t, (ss_update){.dots = {s, t}});
  ss_step_recur(krylov, 2, SS_BICGSTAB_OMEGA); /* omega = (t, s) / (t, t) */
  /* x = x + alpha y + omega z */
  ss_step_update(krylov, x,
                 (ss_update){.terms = {{SS_ONE, x}, {SS_BICGSTAB_X_Y, y}, {SS_BICGSTAB_X_Z, z}}});
  /* r = s - omega t */
  ss_step_update(krylov, r,
                 (ss_update){.terms = {{SS_ONE, s}, {SS_BICGSTAB_R_T, t}}, .dots = {h, r}});
  /* rho = (h, r), and beta = (rho / old rho) (alpha / omega) */
  ss_step_recur(krylov, 2, SS_BICGSTAB_BETA);
  /* p = r + beta (p - omega v) */
  ss_step_update(krylov, p,
                 (ss_update){.terms = {{SS_ONE, r}, {SS_BICGSTAB_P_P, p}, {SS_BICGSTAB_P_V, v}}});
}

const ss_krylov_method ss_bicgstab_method = {
    .name = "bicgstab",
    .sizes = sizes,
    .recurrence = {ss_bicgstab_recur, SS_IF_CUDA(ss_bicgstab_recur_cuda)},
    .start = start,
    .iterate = iterate,
    .if_diverged = "try method=gmres or a stronger precond",
};
