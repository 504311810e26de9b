/* The reader of a sparse factor. */
#include "src/direct/inverse.h"
#include "src/runtime/memory.h"
#include "src/solver/queries.h"

static starsolve_status read_pivots(starsolve_solver *solver, ss_pivot_table *table) {
  return ss_pivot_table_read(solver->factor, &solver->sequence, table);
}

/* A solve with A goes forward on side 0 and backward on side 1, and one with A^H the other way. */
static starsolve_status sweep(starsolve_solver *solver, int32_t side, bool backward,
                              const starsolve_vector *b, starsolve_vector *x) {
  const bool exchanges = solver->analysis.plan.form == SS_LU && backward != side;
  const ss_solve_kind kind = {.transposition = exchanges ? SS_ADJOINT : SS_PLAIN,
                              .sweeps = backward ? SS_BACKWARD_SWEEP : SS_FORWARD_SWEEP};
  return ss_factor_submit_solve(solver->factor, &solver->sequence, b->columns, b->slab, x->slab,
                                kind);
}

static starsolve_status export_side(starsolve_solver *solver, const ss_pivot_table *table,
                                    int32_t side, const starsolve_matrix *like,
                                    starsolve_matrix **matrix) {
  return ss_factor_export(solver->factor, table, side, like, matrix);
}

static starsolve_status invert_if_complete(starsolve_solver *solver, const ss_pivot_table *table,
                                           double complex *diagonal, bool *is_incomplete) {
  ss_inversion inversion = {0};
  ss_place allowed = SS_ON_CPU;
  starsolve_status status = ss_context_allowed_place(&solver->options, &allowed);
  SS_TRY(ss_ranks_agree(solver->group,
                        status ? status : ss_inversion_plan(&solver->analysis.plan, &inversion)));
  *is_incomplete = inversion.is_incomplete;
  if (!inversion.is_incomplete)
    SS_TRY(ss_inversion_run(&inversion, solver->factor, table->signs, &solver->sequence, allowed,
                            diagonal));
done:
  ss_inversion_free(&inversion);
  return status;
}

/* The same matrix, with its whole diagonal stored. */
static starsolve_status pad_diagonal(const starsolve_matrix *matrix, starsolve_matrix **padded) {
  const int64_t n = matrix->rows.own, nnz = matrix->csr.shape.nnz;
  const int64_t size = ss_scalar_size(matrix->scalar);
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *rows = NULL, *columns = NULL;
  char *values = NULL;
  SS_TRY(SS_NEW(rows, nnz + n));
  SS_TRY(SS_NEW(columns, nnz + n));
  SS_TRY(SS_NEW_ZEROED(values, (nnz + n) * size));
  SS_TRY(starsolve_matrix_get_csr(matrix, 0, NULL, columns, values));
  for (int32_t i = 0; i < n; i++) {
    rows[nnz + i] = columns[nnz + i] = i;
    for (int32_t p = matrix->row_start[i]; p < matrix->row_start[i + 1]; p++)
      rows[p] = i;
  }
  SS_TRY(starsolve_matrix_create_coo(matrix->context, matrix->scalar, n, n, nnz + n, rows, columns,
                                     values, 0, padded));
done:
  ss_free(rows);
  ss_free(columns);
  ss_free(values);
  return status;
}

/* An entry that A stores is in the factor's pattern, wherever the matching takes it. */
static starsolve_status invert_padded(const starsolve_solver *solver, double complex *diagonal) {
  ss_options options = solver->options;
  starsolve_matrix *padded = NULL;
  starsolve_solver *second = NULL;
  ss_pivot_table table = {0};
  bool is_incomplete = false;
  options.method = SS_METHOD_LU;
  options.precision = SS_PRECISION_FULL;
  starsolve_status status = pad_diagonal(solver->matrix, &padded);
  SS_TRY(
      ss_ranks_agree(solver->group, status ? status : ss_solver_create(padded, &options, &second)));
  second->group = solver->group;
  second->sequence.context = solver->sequence.context;
  SS_TRY(starsolve_solver_factor(second));
  SS_TRY(read_pivots(second, &table));
  SS_TRY(invert_if_complete(second, &table, diagonal, &is_incomplete));
  if (is_incomplete)
    status = SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                      "the diagonal of the inverse is not within the pattern of the factor");
done:
  ss_pivot_table_free(&table);
  starsolve_solver_destroy(second);
  starsolve_matrix_destroy(padded);
  return status;
}

static starsolve_status invert(starsolve_solver *solver, const ss_pivot_table *table,
                               double complex *diagonal) {
  bool is_incomplete = false;
  SS_CHECK(invert_if_complete(solver, table, diagonal, &is_incomplete));
  return is_incomplete ? invert_padded(solver, diagonal) : STARSOLVE_SUCCESS;
}

const ss_factor_reader ss_sparse_reader = {read_pivots, sweep, export_side, invert};
