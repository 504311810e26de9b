/* The engine for method=ldlt on a dense matrix. Its delegate factors a sparse copy as a single
 * front, and so gives the inertia and symmetric factors. New values reach it through the host. */
#include "src/base/memory.h"
#include "src/direct/delegate/delegate.h"
#include "src/matrix/dense/dense.h"
#include "src/matrix/sparse/compress.h"

#include <starsolve/dense.h>

/* From values by rows. */
static starsolve_status create_copy(const starsolve_matrix *matrix, const void *values,
                                    starsolve_matrix **copy) {
  const int32_t n = (int32_t)matrix->rows.own, base = ss_index_base(matrix->flags);
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *starts = NULL, *columns = NULL;
  SS_TRY(SS_NEW(starts, n + 1));
  SS_TRY(SS_NEW(columns, matrix->entries));
  for (int32_t i = 0; i <= n; i++)
    starts[i] = i * n + base;
  for (int32_t p = 0; p < n * n; p++)
    columns[p] = p % n + base;
  const ss_matrix_request request = {
      matrix->scalar, SS_CSR, n, n, 0, starts, columns, values, matrix->flags & STARSOLVE_ONE_BASED,
      true,           true};
  SS_TRY(ss_matrix_from_arrays(matrix->context, status, &request, copy));
done:
  ss_free(starts);
  ss_free(columns);
  return status;
}

starsolve_status ss_dense_copy_to_sparse(const starsolve_solver *solver,
                                         starsolve_solver **sparse) {
  const starsolve_matrix *matrix = solver->matrix;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_matrix *copy = NULL;
  char *values = NULL;
  SS_CHECK(
      ss_matrix_check_size(matrix->scalar, matrix->rows.own, matrix->rows.own, matrix->entries));
  SS_CHECK(SS_NEW(values, (int64_t)matrix->bytes));
  SS_TRY(starsolve_matrix_get_dense(matrix, STARSOLVE_ROW_MAJOR, 0, values));
  if (*sparse) {
    SS_TRY(starsolve_matrix_set_values((*sparse)->matrix, values));
  } else {
    SS_TRY(create_copy(matrix, values, &copy));
    SS_TRY(ss_solver_create(copy, &solver->options, sparse));
  }
done:
  starsolve_matrix_destroy(copy);
  ss_free(values);
  return status;
}

static starsolve_status update_delegate(starsolve_solver *solver) {
  if (!solver->delegate || solver->version != solver->matrix->version)
    SS_CHECK(ss_dense_copy_to_sparse(solver, &solver->delegate));
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the copy has created it */
  solver->delegate->options = solver->options;
  solver->delegate->options.ordering = SS_ORDERING_NATURAL;
  solver->delegate->options.precision = SS_PRECISION_FULL;
  return STARSOLVE_SUCCESS;
}

static starsolve_status solve(starsolve_solver *solver, ss_transposition transposition,
                              const starsolve_vector *b, starsolve_vector *x) {
  return starsolve_solver_solve_as(solver->delegate, (starsolve_transposition)transposition, b, x);
}

static starsolve_status open_inverse(starsolve_solver *solver, ss_map **map) {
  return solver->delegate->engine->open_inverse(solver->delegate, map);
}

static starsolve_status test_singularity(starsolve_solver *solver) {
  if (!solver->delegate || solver->version != solver->matrix->version)
    return STARSOLVE_SUCCESS;
  return solver->delegate->engine->test_singularity(solver->delegate);
}

const ss_engine ss_dense_ldlt_engine = {.kind = &ss_dense_kind,
                                        .method = SS_METHOD_LDLT,
                                        .update_delegate = update_delegate,
                                        .solve = solve,
                                        .open_inverse = open_inverse,
                                        .test_singularity = test_singularity,
                                        .reset = ss_delegate_reset,
                                        .describe = ss_delegate_describe};
