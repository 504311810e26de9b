/* The descriptor of the sparse direct engine, with its statistics and its refined solves. */
#include "src/direct/plan/distribution.h"
#include "src/direct/plan/footprint.h"
#include "src/direct/sparse/sparse.h"
#include "src/matrix/sparse/transpose.h"

#include <math.h>

/* The factor's own memory, and the matrix wherever it is used. */
static double peak_bytes(const starsolve_solver *solver, bool on_device) {
  const ss_sparse_state *sparse = solver->state;
  if (!sparse->factor)
    return NAN;
  const ss_factor_plan *plan = ss_sparse_plan(solver);
  const int32_t devices =
      plan->place & SS_ON_CUDA ? ss_plan_devices(plan, ss_runtime_machine()->devices) : 0;
  const int64_t prepared = sparse->prepared ? ss_vector_bytes(sparse->prepared) : 0;
  return ss_factor_peak_bytes(sparse->factor, on_device) +
         (on_device ? devices : 1) * (ss_csr_bytes(solver->matrix->csr.shape) + (double)prepared);
}

static void describe(const starsolve_solver *solver, ss_description *description) {
  const ss_sparse_state *sparse = solver->state;
  if (solver->stage == SS_STAGE_NEW)
    return;
  const ss_analysis *analysis = &sparse->analysis;
  const ss_form form = analysis->plan.form;
  description->method = form == SS_CHOLESKY ? "cholesky" : form == SS_LU ? "lu" : "ldlt";
  description->factorizations = sparse->factorizations;
  if (solver->stage != SS_STAGE_FACTORED && sparse->inspected_version == solver->matrix->version)
    description->rank = ss_direct_of(solver)->rank;
  if (form != SS_CHOLESKY)
    description->delayed = sparse->delayed;
  description->ordering = analysis->ordering;
  description->precision = ss_sparse_is_mixed(solver) ? "mixed" : "full";
  description->place = analysis->plan.place;
  description->factor_nnz = analysis->factor_nnz;
  description->factor_flops = analysis->factor_flops;
  description->factor_bytes = analysis->factor_nnz * (double)ss_scalar_size(analysis->plan.scalar);
  description->factor_share = ss_plan_largest_share(&analysis->plan);
  description->supernodes = analysis->plan.front_count;
  description->order_seconds = sparse->order_seconds;
  description->memory_estimate = analysis->memory_bytes;
  description->memory_host = peak_bytes(solver, false);
  description->memory_device = peak_bytes(solver, true);
  if (!ss_sparse_is_mixed(solver))
    ss_direct_describe(solver, form <= SS_LDLH, description);
}

static starsolve_status fall_back(starsolve_solver *solver, ss_refinement *method) {
  const ss_refinement mixed = *method;
  ss_mixed_fall_back(solver);
  SS_CHECK(ss_sparse_factor(solver));
  *method = ss_sparse_refinement(solver);
  method->transposition = mixed.transposition;
  method->norm = mixed.norm;
  return STARSOLVE_SUCCESS;
}

/* Refinement in mixed precision converges only where the matrix is far from singular. */
static starsolve_status test_singularity(starsolve_solver *solver) {
  if (!ss_solver_is_factored(solver) || ss_sparse_is_mixed(solver))
    return STARSOLVE_SUCCESS;
  const ss_refinement method = ss_sparse_refinement(solver);
  return ss_singularity_test(solver, &method);
}

static starsolve_status keep_transposed(starsolve_solver *solver, ss_transposition how) {
  ss_transposed_copy *kept = &ss_sparse_of(solver)->transposed[how];
  if (kept->matrix && kept->version == solver->matrix->version)
    return STARSOLVE_SUCCESS;
  starsolve_matrix_destroy(kept->matrix);
  kept->version = -1;
  SS_CHECK(ss_sparse_transpose(solver->matrix, how == SS_ADJOINT, &kept->matrix));
  SS_CHECK(kept->matrix->kind->norm(kept->matrix, &kept->norm));
  kept->version = solver->matrix->version;
  return STARSOLVE_SUCCESS;
}

static starsolve_status solve(starsolve_solver *solver, ss_transposition how,
                              const starsolve_vector *b, starsolve_vector *x) {
  SS_CHECK(ss_sparse_factor(solver));
  if (how == SS_TRANSPOSED && !ss_scalar_is_complex(b->scalar))
    how = SS_ADJOINT;
  if (how == SS_ADJOINT && ss_matrix_is_mirrored(solver->matrix) &&
      !ss_sparse_of(solver)->found.not_hermitian)
    how = SS_PLAIN;
  ss_refinement method = ss_sparse_refinement(solver);
  method.fall_back = ss_sparse_is_mixed(solver) ? fall_back : NULL;
  if (how != SS_PLAIN) {
    SS_CHECK(ss_ranks_agree(solver->group, keep_transposed(solver, how)));
    method.transposition = how;
    method.norm = ss_sparse_of(solver)->transposed[how].norm;
  }
  return ss_refined_solve(solver, method, b, x);
}

static const int32_t *elimination_order(const starsolve_solver *solver) {
  return ss_sparse_plan(solver)->order;
}

const ss_engine ss_sparse_engine = {.kind = &ss_sparse_kind,
                                    .analyse = ss_sparse_analyse,
                                    .factor_begin = ss_sparse_factor_begin,
                                    .factor = ss_sparse_factor,
                                    .solve = solve,
                                    .open_inverse = ss_sparse_open_inverse,
                                    .test_singularity = test_singularity,
                                    .elimination_order = elimination_order,
                                    .reset = ss_sparse_reset,
                                    .describe = describe};
