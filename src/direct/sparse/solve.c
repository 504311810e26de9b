/* Solves with a sparse factor: the steps of iterative refinement, and the inverse as a map. */
#include "codelets/vector/convert.h"
#include "codelets/vector/vector.h"
#include "src/base/memory.h"
#include "src/direct/sparse/sparse.h"

static starsolve_status submit_solve(starsolve_solver *solver, const ss_refinement *method,
                                     int64_t columns, ss_slab b, ss_slab x, bool add) {
  return ss_factor_submit_solve(ss_sparse_of(solver)->factor, &solver->sequence, columns, b, x,
                                (ss_solve_kind){method->transposition, SS_BOTH_SWEEPS, add});
}

static starsolve_status submit_residual(starsolve_solver *solver, const ss_refinement *method,
                                        ss_residual_job job, ss_slab b, ss_slab x, ss_slab r,
                                        ss_slab norms) {
  const starsolve_matrix *transposed =
      ss_sparse_of(solver)->transposed[method->transposition].matrix;
  return ss_residual_submit((ss_queue){&solver->sequence, method->place, 0, 0},
                            &(transposed ? transposed : solver->matrix)->csr, job, x, b, r, norms);
}

ss_refinement ss_sparse_refinement(const starsolve_solver *solver) {
  return (ss_refinement){
      .place = ss_sparse_plan(solver)->place,
      .norm = ss_sparse_of(solver)->found.norm,
      .is_stable = ss_sparse_plan(solver)->form == SS_CHOLESKY && !ss_sparse_is_mixed(solver),
      .is_lu = ss_sparse_plan(solver)->form == SS_LU,
      .is_one_sweep = ss_plan_has_one_sweep(ss_sparse_plan(solver)),
      .is_paged = ss_sparse_plan(solver)->paging.arena > 0,
      .copies = ss_sparse_of(solver)->factor ? ss_sparse_of(solver)->factor->norms : NULL,
      .submit_solve = ss_sparse_is_mixed(solver) ? ss_mixed_submit_solve : submit_solve,
      .submit_residual = submit_residual};
}

typedef struct {
  ss_map map;
  ss_factor factor;   /* the solver's, but with a workspace of its own */
  ss_slab work, peak; /* a column in the factor's type; its scale, if that type is narrower */
  double scale;
  starsolve_solver *solver;
} inverse;

/* Copies a column into the factor's type, or back out of it. */
static starsolve_status stage(const inverse *self, ss_queue queue, bool back, ss_span from,
                              ss_span to) {
  const ss_factor_plan *plan = self->factor.plan;
  if (!self->peak || plan->n == 0)
    return ss_span_copy_submit(queue, plan->scalar, plan->n, from, to);
  const ss_conversion conversion = {.from_single = back,
                                    .to_single = !back,
                                    .reals = (int64_t)plan->n * ss_scalar_parts(plan->scalar),
                                    .columns = 1,
                                    .scale = back ? self->scale : 1,
                                    .normalization = back ? SS_TIMES_NORM : SS_OVER_NEW_NORM};
  return ss_convert_submit(queue, conversion, from, to, self->peak);
}

/* The sweeps take whole slabs of the factor's type. Any other column goes through `work`. */
static starsolve_status apply_inverse(ss_map *map, ss_queue queue, const ss_column *x,
                                      const ss_column *y, const ss_span *dots) {
  inverse *self = (inverse *)map;
  const ss_factor_plan *plan = self->factor.plan;
  const ss_span from = x->spans[0], to = y->spans[0], work = ss_span_of(self->work);
  const bool stages_x = self->peak || from.offset > 0;
  const bool stages_y = self->peak || to.offset > 0 || to.partial;
  const ss_queue own = {queue.sequence, plan->place, queue.priority, 0};
  (void)dots;
  if (plan->n == 0)
    return stage(self, own, false, from, to);
  if (stages_x)
    SS_CHECK(stage(self, own, false, from, work));
  SS_CHECK(ss_factor_submit_solve(&self->factor, own.sequence, 1, stages_x ? work.slab : from.slab,
                                  stages_y ? work.slab : to.slab, (ss_solve_kind){0}));
  return stages_y ? stage(self, own, true, work, to) : STARSOLVE_SUCCESS;
}

static void close_inverse(ss_map *map) {
  inverse *self = (inverse *)map;
  ss_workspace_close(&self->factor);
  ss_slab_destroy(self->work);
  ss_slab_destroy(self->peak);
  starsolve_solver_destroy(self->solver);
  ss_free(self);
}

/* Rounding to single precision is too far from linear for a method that is not flexible. */
starsolve_status ss_sparse_open_inverse(starsolve_solver *solver, ss_map **map) {
  const ss_factor_plan *plan = ss_sparse_plan(solver);
  const ss_cut cut = ss_cut_evenly(plan->n, 1);
  ss_pool *pool = solver->matrix->context->pool;
  inverse *made = NULL;
  starsolve_status status = ss_ranks_agree(solver->group, SS_NEW(made, 1));
  if (status) {
    ss_free(made);
    return status;
  }
  *made = (inverse){{.apply = apply_inverse,
                     .close = close_inverse,
                     .rows = cut,
                     .columns = cut,
                     .varies = ss_sparse_is_mixed(solver)},
                    *ss_sparse_of(solver)->factor,
                    ss_slab_create(pool, plan->n * ss_scalar_size(plan->scalar), NULL),
                    ss_sparse_is_mixed(solver) ? ss_slab_create(pool, sizeof(double), NULL) : NULL,
                    ss_sparse_of(solver)->scale,
                    solver};
  solver->references++;
  status = ss_ranks_agree(solver->group, ss_workspace_open(&made->factor));
  status = status ? status : ss_workspace_reserve(&made->factor, 1);
  if (status) {
    close_inverse(&made->map);
    return status;
  }
  *map = &made->map;
  return STARSOLVE_SUCCESS;
}
