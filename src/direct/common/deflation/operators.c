/* Products with S, solves with its factor M, and the generalized inverse
 *
 *   G = (I - V0 V0^H) (Q + (I - Q S) M^-1 (I - S Q)) (I - U0 U0^H),   Q = V1 (U1^H S V1)^-1 U1^H.
 *
 * V0 and U0 are the null directions, and V1 and U1 the regular ones. The middle factor is Mandel's
 * balancing preconditioner. M^-1 never sees a component that it would magnify by 1 / epsilon. */
#include "src/direct/common/deflation/deflation.h"

starsolve_status ss_deflation_reserve(ss_deflation *deflation, int64_t columns) {
  const starsolve_solver *solver = deflation->on.solver;
  const int64_t directions = SS_MAX(deflation->regular + deflation->nullity, 1);
  starsolve_status status = STARSOLVE_SUCCESS;
  deflation->width = SS_MIN(columns, SS_DEFLATION_WIDTH);
  for (int32_t w = 0; w < SS_WORK_BLOCKS && !status; w++)
    status = ss_solver_keep_columns(solver, deflation->width, &deflation->work[w]);
  if (!status)
    status = ss_solver_keep_vector(solver, solver->matrix->scalar, directions, deflation->width,
                                   &deflation->coefficients);
  if (!status)
    status = ss_solver_keep_vector(solver, STARSOLVE_F64, SS_RESIDUAL_NORMS, SS_DEFLATION_WIDTH,
                                   &deflation->norms);
  return ss_ranks_agree(solver->group, status);
}

/* The pass that computes a residual, with SS_WORK_B as its right-hand side. */
static void run_residual(const ss_deflation *deflation, int32_t side, bool perturbs, ss_block x,
                         ss_block r) {
  const ss_algebra on = deflation->on;
  const starsolve_matrix *matrix = side ? deflation->adjoint : on.solver->matrix;
  const ss_residual_job job = {x.extent.columns, perturbs, 1, NULL};
  starsolve_vector *const *work = deflation->work;
  ss_block_scale(on, SS_MULTIPLY, x, deflation->scales[side],
                 ss_deflation_work(deflation, SS_WORK_X, x));
  ss_sequence_record(on.queue.sequence,
                     ss_residual_submit(on.queue, &matrix->csr, job, work[SS_WORK_X]->slab,
                                        work[SS_WORK_B]->slab, work[SS_WORK_R]->slab,
                                        deflation->norms->slab));
  ss_block_scale(on, SS_MULTIPLY, ss_deflation_work(deflation, SS_WORK_R, x),
                 deflation->scales[ss_deflation_other(deflation, side)], r);
}

static void unscale_right_side(const ss_deflation *deflation, int32_t side, const ss_block *b,
                               ss_block like) {
  const ss_block target = ss_deflation_work(deflation, SS_WORK_B, like);
  if (b)
    ss_block_scale(deflation->on, SS_DIVIDE, *b,
                   deflation->scales[ss_deflation_other(deflation, side)], target);
  else
    ss_block_fill(deflation->on, 0, target);
}

void ss_deflation_residual(const ss_deflation *deflation, int32_t side, const ss_block *b,
                           ss_block x, ss_block r) {
  unscale_right_side(deflation, side, b, x);
  run_residual(deflation, side, false, x, r);
}

void ss_deflation_perturb(const ss_deflation *deflation, int32_t side, const ss_block *u,
                          ss_block v, ss_block r) {
  unscale_right_side(deflation, side, u, v);
  run_residual(deflation, side, true, v, r);
}

void ss_deflation_solve(const ss_deflation *deflation, int32_t side, ss_block b, ss_block x) {
  const ss_algebra on = deflation->on;
  ss_refinement method = deflation->method;
  method.transposition = side ? SS_ADJOINT : SS_PLAIN;
  unscale_right_side(deflation, side, &b, b);
  ss_deflation_mask(deflation, ss_deflation_work(deflation, SS_WORK_B, b));
  ss_sequence_record(on.queue.sequence,
                     method.submit_solve(on.solver, &method, b.extent.columns,
                                         deflation->work[SS_WORK_B]->slab,
                                         deflation->work[SS_WORK_X]->slab, false));
  ss_block_scale(on, SS_DIVIDE, ss_deflation_work(deflation, SS_WORK_X, b), deflation->scales[side],
                 x);
  ss_deflation_mask(deflation, x);
}

ss_block ss_deflation_coefficients(const ss_deflation *deflation, ss_block basis, ss_block x) {
  const int64_t rows = basis.extent.columns;
  const ss_block found = {{x.extent.scalar, rows, x.extent.columns},
                          {ss_span_of(deflation->coefficients->slab), rows}};
  ss_block_inner(deflation->on, basis, x, found);
  return found;
}

void ss_deflation_project(const ss_deflation *deflation, ss_block basis, ss_block x) {
  ss_block_multiply(deflation->on, -1, basis, ss_deflation_coefficients(deflation, basis, x), 1, x);
}

/* x = Q r + beta x. */
static void solve_regular(const ss_deflation *deflation, int32_t side, ss_block r, double beta,
                          ss_block x) {
  const starsolve_vector *left = deflation->bases[ss_deflation_other(deflation, side)];
  const ss_block u = ss_block_columns(ss_block_of(left), 0, deflation->regular);
  const ss_block v = ss_block_columns(ss_block_of(deflation->bases[side]), 0, deflation->regular);
  const ss_block weights = ss_deflation_coefficients(deflation, u, r);
  ss_block_scale(deflation->on, SS_DIVIDE, weights, deflation->ritz_values, weights);
  ss_block_multiply(deflation->on, 1, v, weights, beta, x);
}

void ss_deflation_invert(const ss_deflation *deflation, int32_t side, ss_block b, ss_block x) {
  const ss_block step = ss_deflation_work(deflation, SS_WORK_STEP, b);
  if (deflation->nullity > 0)
    ss_deflation_project(deflation,
                         ss_deflation_null(deflation, ss_deflation_other(deflation, side)), b);
  if (deflation->regular == 0) {
    ss_deflation_solve(deflation, side, b, x);
  } else {
    solve_regular(deflation, side, b, 0, x);
    ss_deflation_residual(deflation, side, &b, x, step);
    ss_deflation_solve(deflation, side, step, step);
    ss_block_add(deflation->on, 1, step, 1, x);
    ss_deflation_residual(deflation, side, &b, x, step);
    solve_regular(deflation, side, step, 1, x);
  }
  if (deflation->nullity > 0)
    ss_deflation_project(deflation, ss_deflation_null(deflation, side), x);
}

void ss_deflation_correct(const ss_deflation *deflation, int32_t side, const ss_block *b,
                          ss_block x) {
  const ss_block r = ss_deflation_work(deflation, SS_WORK_IN, x);
  const ss_block correction = ss_deflation_work(deflation, SS_WORK_OUT, x);
  ss_deflation_residual(deflation, side, b, x, r);
  ss_deflation_invert(deflation, side, r, correction);
  ss_block_add(deflation->on, 1, correction, 1, x);
}
