/* The engine of the sparse direct methods: what it tells, its solves, its inverse. */
#include "src/direct/sparse.h"
#include "codelets/vector/convert.h"
#include "codelets/vector/vector.h"
#include "src/base/memory.h"
#include "src/direct/plan/budget.h"
#include "src/direct/plan/division.h"
#include "src/matrix/sparse/transpose.h"

#include <math.h>

/* The factor's own memory, and the matrix wherever it is used. */
static double peak_bytes(const starsolve_solver *solver, bool on_device) {
  if (!solver->factor)
    return NAN;
  const ss_plan *plan = &solver->analysis.plan;
  const int32_t devices =
      plan->place & SS_ON_CUDA ? ss_room_devices(plan, ss_runtime_machine()->devices) : 0;
  const int64_t prepared = solver->prepared ? ss_vector_bytes(solver->prepared) : 0;
  return ss_factor_peak_bytes(solver->factor, on_device) +
         (on_device ? devices : 1) * (ss_csr_bytes(solver->matrix->csr.shape) + (double)prepared);
}

static void describe(const starsolve_solver *solver, ss_description *description) {
  const ss_analysis *analysis = &solver->analysis;
  const ss_form form = analysis->plan.form;
  if (solver->stage == SS_STAGE_NEW)
    return;
  description->method = form == SS_CHOLESKY ? "cholesky" : form == SS_LU ? "lu" : "ldlt";
  description->factorizations = solver->results.factorizations;
  if (solver->stage != SS_STAGE_FACTORED && solver->inspected_version == solver->matrix->version)
    description->rank = solver->results.rank;
  if (form != SS_CHOLESKY)
    description->delayed = solver->pivoting.delayed;
  description->ordering = analysis->ordering;
  description->precision = ss_solver_is_mixed(solver) ? "mixed" : "full";
  description->place = analysis->plan.place;
  description->factor_nnz = analysis->factor_nnz;
  description->factor_flops = analysis->factor_flops;
  description->factor_bytes = analysis->factor_nnz * (double)ss_scalar_size(analysis->plan.scalar);
  description->factor_share = ss_plan_largest_share(&analysis->plan);
  description->supernodes = analysis->plan.front_count;
  description->order_seconds = solver->results.order_seconds;
  description->memory_estimate = analysis->memory_bytes;
  description->memory_host = peak_bytes(solver, false);
  description->memory_device = peak_bytes(solver, true);
  if (solver->stage != SS_STAGE_FACTORED || solver->version != solver->matrix->version ||
      ss_solver_is_mixed(solver))
    return;
  description->rank = solver->results.rank;
  if (solver->singularity == SS_SINGULAR)
    return;
  description->log_abs_det = solver->results.log_abs_det;
  description->sign_real = solver->results.sign_real;
  description->sign_imaginary = solver->results.sign_imaginary;
  if (form > SS_LDLH)
    return;
  description->positive = analysis->plan.n - solver->negative;
  description->negative = solver->negative;
  description->zero = 0;
}

static starsolve_status submit_solve(starsolve_solver *solver, const ss_refinement *method,
                                     int64_t columns, ss_slab b, ss_slab x, bool add) {
  return ss_factor_submit_solve(solver->factor, &solver->sequence, columns, b, x,
                                (ss_solve_kind){method->transposition, SS_BOTH_SWEEPS, add});
}

static starsolve_status submit_residual(starsolve_solver *solver, const ss_refinement *method,
                                        ss_residual_job job, ss_slab b, ss_slab x, ss_slab r,
                                        ss_slab norms) {
  const starsolve_matrix *transposed = solver->transposed[method->transposition];
  return ss_residual_submit((ss_queue){&solver->sequence, method->place, 0, 0},
                            &(transposed ? transposed : solver->matrix)->csr, job, x, b, r, norms);
}

static bool is_chain(const starsolve_solver *solver) {
  const ss_plan *plan = &solver->analysis.plan;
  return solver->options.fuse == SS_FUSE_YES && plan->sweep_count == 1 && !plan->division &&
         plan->paging.arena == 0;
}

static starsolve_status fall_back(starsolve_solver *solver, ss_refinement *method) {
  ss_mixed_give_up(solver);
  SS_CHECK(ss_sparse_factor(solver));
  method->place = solver->analysis.plan.place;
  method->fall_back = NULL;
  method->is_stable = true;
  method->is_chain = is_chain(solver);
  return STARSOLVE_SUCCESS;
}

ss_refinement ss_sparse_refinement(const starsolve_solver *solver) {
  return (ss_refinement){.place = solver->analysis.plan.place,
                         .norm = solver->found.norm,
                         .is_stable = !ss_solver_is_mixed(solver),
                         .is_chain = is_chain(solver),
                         .submit_solve = submit_solve,
                         .submit_residual = submit_residual,
                         .fall_back = ss_solver_is_mixed(solver) ? fall_back : NULL};
}

/* Refinement from a single-precision factor only converges where the matrix is far from singular.
 */
static starsolve_status test_singularity(starsolve_solver *solver) {
  const ss_refinement method = ss_sparse_refinement(solver);
  return ss_solver_is_mixed(solver) ? STARSOLVE_SUCCESS : ss_singularity_test(solver, &method);
}

static starsolve_status keep_transposed(starsolve_solver *solver, ss_transposition how) {
  starsolve_matrix **kept = &solver->transposed[how];
  if (*kept && solver->transposed_version[how] == solver->matrix->version)
    return STARSOLVE_SUCCESS;
  starsolve_matrix_destroy(*kept);
  solver->transposed_version[how] = -1;
  SS_CHECK(ss_sparse_transpose(solver->matrix, how == SS_ADJOINT, kept));
  SS_CHECK((*kept)->kind->norm(*kept, &solver->transposed_norm[how]));
  solver->transposed_version[how] = solver->matrix->version;
  return STARSOLVE_SUCCESS;
}

static starsolve_status solve_as(starsolve_solver *solver, ss_transposition how,
                                 const starsolve_vector *b, starsolve_vector *x) {
  SS_CHECK(ss_sparse_factor(solver));
  if (how == SS_TRANSPOSED && !ss_scalar_is_complex(b->scalar))
    how = SS_ADJOINT;
  if (how == SS_ADJOINT && ss_matrix_is_mirrored(solver->matrix) && !solver->found.not_hermitian)
    how = SS_PLAIN;
  ss_refinement method = ss_sparse_refinement(solver);
  if (how != SS_PLAIN) {
    SS_CHECK(ss_ranks_agree(solver->group, keep_transposed(solver, how)));
    method.transposition = how;
    method.norm = solver->transposed_norm[how];
  }
  return ss_refined_solve(solver, method, b, x);
}

starsolve_status ss_sparse_solve(starsolve_solver *solver, const starsolve_vector *b,
                                 starsolve_vector *x) {
  return solve_as(solver, SS_PLAIN, b, x);
}

typedef struct {
  ss_map map;
  ss_factor factor;   /* the solver's, but with a workspace of its own */
  ss_slab work, peak; /* a column in the factor's type; its scale, if that type is narrower */
  double scale;
} inverse;

/* Copies a column into the factor's type, or back out of it. */
static starsolve_status stage(const inverse *self, ss_queue queue, bool back, ss_span from,
                              ss_span to) {
  const ss_plan *plan = self->factor.plan;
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
  const ss_plan *plan = self->factor.plan;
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
  ss_free(self);
}

/* Rounding to single precision is too far from linear for a method that is not flexible. */
static starsolve_status open_inverse(starsolve_solver *solver, ss_map **map) {
  const ss_plan *plan = &solver->analysis.plan;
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
                     .varies = ss_solver_is_mixed(solver)},
                    *solver->factor,
                    ss_slab_create(pool, plan->n * ss_scalar_size(plan->scalar), NULL),
                    ss_solver_is_mixed(solver) ? ss_slab_create(pool, sizeof(double), NULL) : NULL,
                    solver->scale};
  status = ss_ranks_agree(solver->group, ss_workspace_open(&made->factor));
  status = status ? status : ss_workspace_reserve(&made->factor, 1);
  if (status) {
    close_inverse(&made->map);
    return status;
  }
  *map = &made->map;
  return STARSOLVE_SUCCESS;
}

const ss_engine ss_sparse_engine = {.analyse = ss_sparse_analyse,
                                    .factor_begin = ss_sparse_factor_begin,
                                    .factor = ss_sparse_factor,
                                    .solve = ss_sparse_solve,
                                    .solve_as = solve_as,
                                    .open_inverse = open_inverse,
                                    .test_singularity = test_singularity,
                                    .reset = ss_sparse_reset,
                                    .describe = describe};
