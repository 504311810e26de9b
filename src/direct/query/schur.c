/* The Schur complement  S = A(s,s) - A(s,r) A(r,r)^-1 A(r,s)  of chosen unknowns s, by a partial
 * factorization that orders them last and stops before their front. */
#include "src/base/memory.h"
#include "src/direct/delegate/delegate.h"
#include "src/direct/query/queries.h"
#include "src/direct/sparse/sparse.h"

#include <inttypes.h>

static starsolve_status check_arguments(const starsolve_solver *solver, uint32_t flags,
                                        int64_t count, int64_t stride, const void *values) {
  const int64_t n = solver->matrix->rows.total;
  if (!solver->engine->elimination_order)
    return SS_ERROR(STARSOLVE_ERROR_STATE,
                    "only a direct method on a sparse matrix gives a Schur complement");
  SS_CHECK(ss_flags_check(flags, SS_INDEX_FLAGS));
  if (count < 0 || count > n)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%" PRId64 " unknowns are chosen, but the matrix has %" PRId64, count, n);
  if (stride != 0 && stride < count)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the stride is %" PRId64 ", but a column has %" PRId64 " values", stride,
                    count);
  if (count > 0)
    SS_REQUIRE(values);
  return ss_memory_check_fits(3 * (double)count * (double)count *
                                  (double)ss_scalar_size(solver->matrix->scalar),
                              "the Schur complement");
}

static starsolve_status unscale(const ss_factor_plan *plan, const void *schur, void *complement) {
  const int64_t count = plan->schur_size;
  const int32_t *kept = plan->order + plan->pivots - count;
  for (int64_t j = 0; j < count; j++)
    for (int64_t i = 0; i < count; i++) {
      const double complex value = ss_complex_load(plan->scalar, schur, i + j * count) /
                                   ss_plan_side_scale(plan, 0, kept[i]) /
                                   ss_plan_side_scale(plan, 1, kept[j]);
      ss_complex_store(plan->scalar, complement, i + j * count, value);
      const ss_number stored = ss_scalar_load(plan->scalar, complement, i + j * count);
      if (!isfinite(stored.real) || !isfinite(stored.imaginary))
        return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE,
                        "the Schur complement overflows; scale the matrix");
    }
  return STARSOLVE_SUCCESS;
}

/* After STARSOLVE_ERROR_TOLERANCE from the check, the complement is set too. */
static starsolve_status attempt(const starsolve_solver *solver, const ss_options *options,
                                const int32_t *kept, int32_t count, void *complement) {
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_solver *partial = NULL;
  char *schur = NULL;
  SS_TRY(ss_ranks_agree(solver->group,
                        ss_solver_create_beside(solver, solver->matrix, options, &partial)));
  SS_TRY(ss_sparse_create_state(partial));
  ss_sparse_of(partial)->kept = kept;
  ss_sparse_of(partial)->kept_count = count;
  SS_TRY(ss_sparse_factor(partial));
  SS_TRY(ss_factor_read_schur(ss_sparse_of(partial)->factor, &schur));
  SS_TRY(unscale(ss_sparse_plan(partial), schur, complement));
  ss_sparse_drop_plan(partial);
  if (count < solver->matrix->rows.own)
    SS_TRY(ss_schur_check(partial, complement));
done:
  ss_free(schur);
  starsolve_solver_destroy(partial);
  if (status == STARSOLVE_ERROR_SINGULAR)
    return SS_ERROR(status, "without the chosen unknowns, %s", starsolve_error_detail());
  return status;
}

static starsolve_status store(const starsolve_matrix *matrix, int64_t count, void *complement,
                              int64_t stride, void *values) {
  const int64_t size = ss_scalar_size(matrix->scalar);
  ss_slab slab = ss_slab_create(matrix->context->pool, count * count * size, complement);
  const starsolve_status status =
      ss_slab_read(slab, count * size, count, values, SS_MAX(stride, count) * size);
  ss_slab_destroy(slab);
  return status;
}

/* Only the pivoted forms can stop before a Schur front, and mixed precision lacks the digits. */
static starsolve_status compute(const starsolve_solver *solver, const int32_t *kept, int32_t count,
                                int64_t stride, void *values) {
  const int64_t size = ss_scalar_size(solver->matrix->scalar);
  ss_options options = solver->options;
  options.method = options.method == SS_METHOD_CHOLESKY ? SS_METHOD_LDLT : options.method;
  options.precision = SS_PRECISION_FULL;
  char *complement = NULL;
  starsolve_status status = ss_ranks_agree(solver->group, SS_NEW(complement, size * count * count));
  status = status ? status : attempt(solver, &options, kept, count, complement);
  if (status == STARSOLVE_ERROR_TOLERANCE) {
    options = ss_strict_options(options);
    status = attempt(solver, &options, kept, count, complement);
  }
  if (!status || status == STARSOLVE_ERROR_TOLERANCE) {
    const starsolve_status stored =
        ss_ranks_agree(solver->group, store(solver->matrix, count, complement, stride, values));
    status = stored ? stored : status;
  }
  ss_free(complement);
  return status;
}

starsolve_status starsolve_solver_get_schur_complement(starsolve_solver *solver, int64_t count,
                                                       const void *unknowns, uint32_t flags,
                                                       int64_t stride, void *values) {
  SS_REQUIRE(solver);
  int32_t *kept = NULL;
  starsolve_status status = check_arguments(solver, flags, count, stride, values);
  if (!status)
    status = ss_solver_copy_unknowns(solver, flags, (int32_t)count, unknowns, "unknowns", &kept);
  SS_TRY(ss_solver_agree_on_unknowns(solver, status, "the chosen unknowns", kept, count));
  if (count > 0) {
    SS_TRY(ss_delegate_update(solver));
    SS_TRY(compute(ss_solver_delegate(solver), kept, (int32_t)count, stride, values));
  }
done:
  ss_free(kept);
  return status;
}
