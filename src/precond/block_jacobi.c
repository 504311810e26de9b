/* Block Jacobi: each rank solves with its own diagonal block. Several subdomains on a rank make one
 * block-diagonal matrix, whose independent parts the inner solver's tasks then work on side by
 * side. */
#include "src/base/memory.h"
#include "src/krylov/iterative.h"

#include <string.h>

static starsolve_status drop_couplings(const starsolve_matrix *local, int32_t subdomains,
                                       starsolve_matrix **blocks) {
  const int64_t rows = local->rows.own, size = ss_scalar_size(local->scalar);
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *start = NULL, *index = NULL, kept = 0;
  char *values = NULL;
  SS_TRY(SS_NEW(start, rows + 1));
  SS_TRY(SS_NEW(index, local->csr.shape.nnz));
  SS_TRY(SS_NEW(values, local->csr.shape.nnz * size));
  SS_TRY(starsolve_matrix_get_csr(local, 0, NULL, NULL, values));
  for (int64_t subdomain = 0, row = 0; subdomain < subdomains; subdomain++) {
    const int64_t first = row, end = row + rows / subdomains + (subdomain < rows % subdomains);
    for (; row < end; row++) {
      start[row] = kept;
      for (int32_t p = local->row_start[row]; p < local->row_start[row + 1]; p++) {
        index[kept] = local->column_index[p];
        memmove(values + kept * size, values + p * size, (size_t)size);
        kept += index[kept] >= first && index[kept] < end;
      }
    }
  }
  start[rows] = kept;
  SS_TRY(starsolve_matrix_create_csr(local->context, local->scalar, rows, rows, start, index,
                                     values, 0, blocks));
  (*blocks)->hermitian = local->hermitian;
done:
  ss_free(start);
  ss_free(index);
  ss_free(values);
  return status;
}

static ss_options inner_options(const starsolve_solver *solver) {
  const int32_t outer = ((const ss_iterative *)solver->state)->method;
  ss_options options = solver->options;
  options.method = options.inner_method;
  options.precond =
      options.inner_precond == SS_INNER_PRECOND_AMG ? SS_PRECOND_AMG : options.inner_precond;
  if (options.method == SS_METHOD_AUTO && outer != SS_METHOD_CG)
    options.method = outer == SS_METHOD_MINRES ? SS_METHOD_CHOLESKY : SS_METHOD_GMRES;
  else if (options.method == SS_METHOD_AUTO)
    options.method = options.precond == SS_PRECOND_AUTO ? SS_METHOD_CHOLESKY : SS_METHOD_CG;
  options.rtol = options.inner_rtol;
  options.atol = 0;
  options.max_iterations = options.inner_iterations;
  return options;
}

starsolve_status ss_block_jacobi_create(const starsolve_solver *solver, starsolve_solver **inner) {
  const starsolve_matrix *source = ss_iterative_source(solver);
  if (!source->kind->local)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "precond=block_jacobi needs a sparse matrix, not %s; give one with "
                    "starsolve_solver_set_precond_source",
                    source->kind->name);
  const ss_options options = inner_options(solver);
  starsolve_matrix *local = NULL, *blocks = NULL;
  SS_CHECK(source->kind->local(source, &local));
  starsolve_status status = options.subdomains > 1
                                ? drop_couplings(local, options.subdomains, &blocks)
                                : STARSOLVE_SUCCESS;
  if (!status)
    status = ss_solver_create(blocks ? blocks : local, &options, inner);
  starsolve_matrix_destroy(local);
  starsolve_matrix_destroy(blocks);
  return ss_ranks_agree(source->context, status);
}
