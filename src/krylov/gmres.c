/* GMRES, preconditioned from the right; a round is one cycle. Classical Gram-Schmidt takes one sum
 * over the ranks for all columns, and is repeated where it cancels. The flexible form, after Saad,
 * keeps the preconditioned columns as a second basis. r serves as the new column w. */
#include "src/krylov/steps.h"

enum { V, Z };

static bool is_flexible(const ss_krylov *krylov) {
  return krylov->bases[1][0] != NULL;
}

static void on_basis(ss_krylov *krylov, ss_basis_operation operation, int32_t basis,
                     const ss_column *w) {
  const ss_column *v = ss_step_vector(krylov, V);
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_krylov_block block = ss_step_block(krylov, b);
    ss_step_note(krylov, ss_basis_submit(&block, operation, krylov->setup.restart,
                                         krylov->bases[basis][b], w->spans[b], krylov->table,
                                         operation == SS_BASIS_EXTEND ? &v->spans[b] : NULL));
  }
}

static void start(ss_krylov *krylov) {
  ss_step_recur(krylov, 0, SS_GMRES_START);
  on_basis(krylov, SS_BASIS_EXTEND, 0, &krylov->r);
}

static void turn(ss_krylov *krylov, int32_t phase) {
  const ss_column *w = &krylov->r, *z = ss_step_precondition(krylov, ss_step_vector(krylov, V), Z);
  const int32_t sums = krylov->setup.restart + 1;
  (void)phase;
  if (is_flexible(krylov))
    on_basis(krylov, SS_BASIS_KEEP, 1, z);
  ss_step_multiply(krylov, z, w, false);
  on_basis(krylov, SS_BASIS_PROJECT, 0, w);
  ss_step_recur(krylov, sums, SS_GMRES_PROJECTED);
  on_basis(krylov, SS_BASIS_SUBTRACT, 0, w);
  on_basis(krylov, SS_BASIS_PROJECT_AGAIN, 0, w);
  ss_step_recur(krylov, sums, SS_GMRES_ROTATE);
  on_basis(krylov, SS_BASIS_EXTEND, 0, w);
}

static void finish(ss_krylov *krylov) {
  const ss_column *x = &krylov->x, *w = &krylov->r;
  ss_step_recur(krylov, 0, SS_GMRES_SOLVE);
  on_basis(krylov, SS_BASIS_EXPAND, is_flexible(krylov), w);
  const ss_column *z = is_flexible(krylov) ? w : ss_step_precondition(krylov, w, Z);
  ss_step_combine(krylov, x, (ss_combination_step){.terms = {{SS_ONE, x}, {SS_ONE + 1, z}}});
}

const ss_method ss_gmres_method = {1, start, turn, finish, true};
