/* Inspects the values of a sparse matrix: whether they are finite, symmetric or Hermitian, and
 * positive on the diagonal. From that it chooses Cholesky, LDL or LU, or names the faulty entry. */
#include "src/direct/plan/budget.h"
#include "src/direct/sparse/sparse.h"
#include "src/matrix/faults.h"

#include <math.h>

starsolve_status ss_inspection_submit(starsolve_solver *solver, ss_place place) {
  ss_sparse_state *sparse = solver->state;
  const starsolve_matrix *matrix = solver->matrix;
  if (sparse->inspected_version == matrix->version)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_inspect_submit((ss_queue){&solver->sequence, place, INT32_MAX, 0}, &matrix->csr,
                             ss_matrix_is_mirrored(matrix), sparse->inspection_slab));
  sparse->inspected_version = matrix->version;
  return STARSOLVE_SUCCESS;
}

/* The values go where the factorization is likely to. */
starsolve_status ss_inspection_submit_early(starsolve_solver *solver) {
  const int64_t bytes = (int64_t)ss_csr_bytes(solver->matrix->csr.shape);
  ss_place place = SS_ON_CPU;
  SS_CHECK(ss_context_allowed_place(&solver->options, &place));
  if (ss_sparse_of(solver)->inspected_version == solver->matrix->version)
    return STARSOLVE_SUCCESS;
  if (place == SS_ON_CUDA)
    SS_CHECK(ss_budget_check_fits(place, (double)bytes));
  return ss_inspection_submit(solver, ss_context_place(&solver->options, bytes));
}

starsolve_status ss_inspection_await(starsolve_solver *solver, const char *phase) {
  ss_sparse_state *sparse = solver->state;
  SS_CHECK(ss_sparse_await(solver, phase));
  SS_CHECK(ss_sequence_peek(&solver->matrix->context->sequence));
  sparse->found = *(const ss_inspection *)ss_slab_acquire(sparse->inspection_slab, STARPU_R);
  ss_slab_release(sparse->inspection_slab);
  return STARSOLVE_SUCCESS;
}

ss_form ss_inspection_choose(const starsolve_solver *solver) {
  const ss_sparse_state *sparse = solver->state;
  const ss_inspection found = sparse->found;
  const int32_t method = solver->options.method;
  if (method == SS_METHOD_CHOLESKY)
    return sparse->is_indefinite ? SS_LDLH : SS_CHOLESKY;
  if (method == SS_METHOD_LU)
    return SS_LU;
  if (found.not_hermitian && !found.not_symmetric)
    return SS_LDLT;
  if (method == SS_METHOD_LDLT)
    return SS_LDLH;
  if (found.not_hermitian)
    return SS_LU;
  return found.not_positive || sparse->is_indefinite || sparse->kept_count > 0 ? SS_LDLH
                                                                               : SS_CHOLESKY;
}

/* The entry that the inspection found. */
static ss_faulty_entry read_entry(const starsolve_matrix *matrix, uint32_t fault) {
  const int32_t position = matrix->csr.shape.nnz - (int32_t)fault;
  int32_t i = 0;
  while (matrix->host.start[i + 1] <= position)
    i++;
  const int32_t j = matrix->host.index[position];
  const int32_t mirror = ss_csr_find(matrix->host.start, matrix->host.index, j, i);
  const void *values = ss_slab_acquire(matrix->csr.values, STARPU_R);
  ss_faulty_entry entry = {i, j, ss_scalar_load(matrix->scalar, values, position), {0, 0}};
  if (mirror >= 0)
    entry.mirror = ss_scalar_load(matrix->scalar, values, mirror);
  ss_slab_release(matrix->csr.values);
  return entry;
}

starsolve_status ss_inspection_check(const starsolve_solver *solver) {
  const ss_inspection found = ss_sparse_of(solver)->found;
  const ss_form form = ss_inspection_choose(solver);
  if (found.not_finite)
    return ss_refuse_not_finite(solver->matrix, read_entry(solver->matrix, found.not_finite));
  if (found.not_hermitian && form <= SS_LDLH)
    return ss_refuse_asymmetry(solver->matrix, read_entry(solver->matrix, found.not_hermitian),
                               form == SS_CHOLESKY);
  if (isinf(found.norm))
    return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE,
                    "a row sum of |A| overflows; scale the matrix down");
  return STARSOLVE_SUCCESS;
}
