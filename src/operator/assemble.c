/* Assembles an operator into a sparse matrix, from the coordinate triples of its element
 * matrices. */
#include "src/base/memory.h"
#include "src/matrix/sparse/sparse.h"
#include "src/operator/element_matrix.h"
#include "src/operator/operator.h"

#include <math.h>

typedef struct {
  starsolve_scalar scalar;
  bool is_lower; /* the other triangle is left out */
  int64_t count, *rows, *columns;
  char *values;
} triples;

static void add(triples *list, int64_t row, int64_t column, double value) {
  list->rows[list->count] = row;
  list->columns[list->count] = column;
  ss_scalar_store(list->scalar, list->values, list->count++, (ss_number){value, 0});
}

static starsolve_status check_symmetric(const double *values, int64_t n) {
  double largest = 0, difference = 0;
  for (int64_t j = 0; j < n; j++)
    for (int64_t i = 0; i <= j; i++) {
      largest = SS_MAX(largest, fabs(values[j * n + i]));
      difference = SS_MAX(difference, fabs(values[j * n + i] - values[i * n + j]));
    }
  if (!(difference > 1e-10 * largest))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_NOT_SYMMETRIC,
                  "a function has STARSOLVE_FUNCTION_SYMMETRIC, but a cell's matrix, with entries "
                  "up to %.3g, differs from its transpose by %.3g",
                  largest, difference);
}

static starsolve_status add_cell(void *argument, const ss_cell_entries *cell) {
  triples *list = argument;
  const double *value = cell->values;
  if (list->is_lower)
    SS_CHECK(check_symmetric(value, cell->counts[SS_IN]));
  for (int32_t j = 0; j < cell->counts[SS_IN]; j++)
    for (int32_t i = 0; i < cell->counts[SS_OUT]; i++, value++) {
      const ss_cell_row row = cell->rows[SS_OUT][i], column = cell->rows[SS_IN][j];
      if (row.sign && column.sign && (!list->is_lower || row.global >= column.global))
        add(list, row.global, column.global, row.sign * column.sign * *value);
    }
  return STARSOLVE_SUCCESS;
}

/* Space for the most entries that there can be. Pages that stay untouched cost nothing. */
static starsolve_status begin(const starsolve_matrix *matrix, triples *list) {
  const ss_operator *op = matrix->state;
  double most = (double)matrix->rows.own;
  SS_CHECK(ss_operator_check_entries(matrix));
  for (int32_t m = 0; m < op->count; m++) {
    const ss_term *term = op->summands[m].term;
    list->is_lower &= term->pair[SS_IN] != NULL;
    most +=
        (double)term->cells * ss_term_active_size(term, SS_IN) * ss_term_active_size(term, SS_OUT);
  }
  const int64_t size = ss_scalar_size(list->scalar);
  SS_CHECK(ss_memory_check_fits(most * (double)(16 + size), "the assembly of the operator"));
  SS_CHECK(SS_NEW(list->rows, (int64_t)most));
  SS_CHECK(SS_NEW(list->columns, (int64_t)most));
  return SS_NEW(list->values, (int64_t)most * size);
}

starsolve_status starsolve_operator_assemble(const starsolve_matrix *op,
                                             starsolve_matrix **matrix) {
  SS_REQUIRE_RESULT(matrix);
  SS_CHECK(ss_operator_check(op, __func__));
  const ss_operator *state = op->state;
  triples list = {.scalar = op->scalar, .is_lower = op->hermitian};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_ranks_agree(op->context, begin(op, &list)));
  for (int32_t m = 0; m < state->count; m++)
    SS_TRY(ss_summand_linearize(&state->summands[m], status, SS_WHOLE_CELL, add_cell, &list));
  for (int64_t i = 0; state->identity_rows && i < op->rows.own; i++)
    if (state->identity_rows[i])
      add(&list, op->rows.first + i, op->rows.first + i, 1);
  SS_TRY(starsolve_matrix_create_coo(
      op->context, op->scalar, op->rows.own, op->columns.own, list.count, list.rows, list.columns,
      list.values, STARSOLVE_INDEX64 | STARSOLVE_OWN_SIZES | (list.is_lower ? STARSOLVE_LOWER : 0),
      matrix));
  if (ss_matrix_is_sparse(*matrix))
    ss_matrix_drop_value_map(*matrix);
done:
  ss_free(list.rows);
  ss_free(list.columns);
  ss_free(list.values);
  return status;
}

starsolve_status ss_operator_local(const starsolve_matrix *matrix, starsolve_matrix **local) {
  starsolve_matrix *assembled = NULL;
  SS_CHECK(starsolve_operator_assemble(matrix, &assembled));
  const starsolve_status status = assembled->kind->local(assembled, local);
  starsolve_matrix_destroy(assembled);
  return status;
}
