/* Restarted GMRES (Saad and Schultz), preconditioned from the right. Arnoldi's process uses
 * classical Gram-Schmidt, which takes one reduction over the ranks for all columns, and is repeated
 * where it cancels. Flexible GMRES (Saad) keeps the preconditioned columns as a second basis, Z.
 * The new column w is kept in r. */
#include "codelets/krylov/gmres_scalars.h"
#include "src/krylov/method.h"

/* The work vectors v and z, and the bases of which they are the last columns. */
enum { V, Z };

static const ss_option restart_option = {"restart",
                                         "INTEGER",
                                         "30",
                                         "iterations of GMRES between restarts",
                                         1,
                                         1000,
                                         .before = "point_size"};

/* It is flexible if the preconditioner varies. */
static ss_krylov_sizes sizes(const ss_options *options, ss_precond_traits precond) {
  const int32_t restart = (int32_t)ss_option_value(options, &restart_option);
  return (ss_krylov_sizes){.vectors = 1 + precond.present,
                           .bases = 1 + precond.varies,
                           .restart = restart,
                           .table = (int64_t)(SS_GMRES_COLUMNS + restart) * (restart + 1)};
}

static ss_krylov_sizes flexible_sizes(const ss_options *options, ss_precond_traits precond) {
  precond.varies = precond.present;
  return sizes(options, precond);
}

static bool is_flexible(const ss_krylov *krylov) {
  return krylov->setup.sizes.bases == 2;
}

static void on_basis(ss_krylov *krylov, ss_basis_operation operation, int32_t basis,
                     const ss_column *w) {
  const ss_column *v = ss_step_vector(krylov, V);
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_krylov_block block = ss_step_block(krylov, b);
    ss_step_note(krylov, ss_basis_submit(&block, operation, krylov->setup.sizes.restart,
                                         krylov->bases[basis][b], w->spans[b], krylov->table,
                                         operation == SS_BASIS_EXTEND ? &v->spans[b] : NULL));
  }
}

/* V = [v], with v = r / |r|. */
static void start(ss_krylov *krylov) {
  ss_step_recur(krylov, 0, SS_GMRES_START);
  on_basis(krylov, SS_BASIS_EXTEND, V, &krylov->r);
}

static void iterate(ss_krylov *krylov) {
  const int32_t sums = krylov->setup.sizes.restart + 1;
  const ss_column *w = &krylov->r, *v = ss_step_vector(krylov, V);
  const ss_column *z = ss_step_precondition(krylov, v, Z); /* z = M v */
  if (is_flexible(krylov))
    on_basis(krylov, SS_BASIS_KEEP, Z, z);        /* Z = [Z, z] */
  ss_step_multiply(krylov, z, w, false);          /* w = A z */
  on_basis(krylov, SS_BASIS_PROJECT, V, w);       /* h = V^H w */
  ss_step_recur(krylov, sums, SS_GMRES_PROJECT);  /* h is the next column of H */
  on_basis(krylov, SS_BASIS_SUBTRACT, V, w);      /* w = w - V h */
  on_basis(krylov, SS_BASIS_PROJECT_AGAIN, V, w); /* g = V^H w if that cancelled, or else 0 */
  ss_step_recur(krylov, sums, SS_GMRES_ROTATE);   /* h = h + g; Givens rotations; the residual */
  on_basis(krylov, SS_BASIS_EXTEND, V, w);        /* v = (w - V g) / |w - V g|, and V = [V, v] */
}

/* x = x + M V y, or x + Z y, where y minimises | |r| e1 - H y |. */
static void finish(ss_krylov *krylov) {
  const ss_column *x = &krylov->x, *w = &krylov->r;
  ss_step_recur(krylov, 0, SS_GMRES_SOLVE);
  on_basis(krylov, SS_BASIS_EXPAND, is_flexible(krylov) ? Z : V, w);
  const ss_column *z = is_flexible(krylov) ? w : ss_step_precondition(krylov, w, Z);
  ss_step_update(krylov, x, (ss_update){.terms = {{SS_ONE, x}, {SS_GMRES_X_Z, z}}});
}

const ss_krylov_method ss_gmres_method = {
    .name = "gmres",
    .options = {&restart_option},
    .sizes = sizes,
    .recurrence = {ss_gmres_recur, SS_IF_CUDA(ss_gmres_recur_cuda)},
    .start = start,
    .iterate = iterate,
    .finish = finish,
    .if_stagnated = "raise restart or try a stronger precond",
};

const ss_krylov_method ss_fgmres_method = {
    .name = "fgmres",
    .options = {&restart_option},
    .sizes = flexible_sizes,
    .recurrence = {ss_gmres_recur, SS_IF_CUDA(ss_gmres_recur_cuda)},
    .start = start,
    .iterate = iterate,
    .finish = finish,
    .if_stagnated = "raise restart or try a stronger precond",
};
