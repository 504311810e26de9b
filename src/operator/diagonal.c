/* Assembles the diagonal of an operator, or its point-block diagonal, from the element matrices. */
#include "src/base/memory.h"
#include "src/operator/element_matrix.h"
#include "src/operator/operator.h"
#include "src/vector/vector.h"

#include <inttypes.h>

/* `size` numbers for each own row, and for each ghost of each output. */
typedef struct {
  const ss_term *term;
  int64_t size;
  double *own, *ghosts[SS_MOST_ARGUMENTS];
} blocks;

static void add(const blocks *sums, ss_cell_row row, ss_cell_row column, double value) {
  const int64_t size = sums->size, within = size == 1 ? 0 : column.global % size;
  const int64_t first = column.global - within;
  if (row.global < first || row.global >= first + size || !row.sign || !column.sign)
    return;
  const ss_ghosts *ghosts = &sums->term->bindings[SS_OUT][row.binding].restriction->ghosts;
  const int64_t local = ss_ghosts_local(ghosts, row.global), own = ghosts->layout.own;
  double *target =
      local < own ? sums->own + local * size : sums->ghosts[row.binding] + (local - own) * size;
  target[within] += row.sign * column.sign * value;
}

static starsolve_status add_whole_cell(void *argument, const ss_cell_entries *cell) {
  const double *value = cell->values;
  for (int32_t j = 0; j < cell->counts[SS_IN]; j++)
    for (int32_t i = 0; i < cell->counts[SS_OUT]; i++)
      add(argument, cell->rows[SS_OUT][i], cell->rows[SS_IN][j], *value++);
  return STARSOLVE_SUCCESS;
}

static starsolve_status add_node_blocks(void *argument, const ss_cell_entries *cell) {
  const blocks *sums = argument;
  const starsolve_restriction *r = sums->term->pair[SS_IN]->restriction;
  for (int64_t a = 0; a < r->components; a++)
    for (int64_t b = 0; b < r->components; b++)
      for (int64_t n = 0; (a == b || sums->size > 1) && n < r->nodes; n++)
        add(sums, cell->rows[SS_OUT][a * r->nodes + n], cell->rows[SS_IN][b * r->nodes + n],
            cell->values[(a * r->components + b) * r->nodes + n]);
  return STARSOLVE_SUCCESS;
}

/* Where no block holds two nodes of a cell, the entries between nodes are not needed. */
static starsolve_status add_summand(const ss_summand *summand, starsolve_status status,
                                    blocks sums) {
  const ss_term *term = sums.term = summand->term;
  bool whole = true;
  if (!status && term->pair[SS_IN]) {
    const starsolve_restriction *r = term->pair[SS_IN]->restriction;
    status = ss_restrictions_collide(&r, 1, sums.size, &whole);
  }
  for (int32_t k = 0; !status && k < term->counts[SS_OUT]; k++)
    status = SS_NEW_ZEROED(sums.ghosts[k],
                           term->bindings[SS_OUT][k].restriction->ghosts.list.count * sums.size);
  const ss_entries_form form = whole           ? SS_WHOLE_CELL
                               : sums.size > 1 ? SS_NODE_BLOCKS
                                               : SS_NODE_DIAGONALS;
  status =
      ss_summand_linearize(summand, status, form, whole ? add_whole_cell : add_node_blocks, &sums);
  for (int32_t k = 0; k < term->counts[SS_OUT]; k++) {
    if (!term->bindings[SS_OUT][k].vector)
      status = ss_ghosts_reduce(&term->bindings[SS_OUT][k].restriction->ghosts, status, sums.size,
                                sums.ghosts[k], sums.own);
    ss_free(sums.ghosts[k]);
  }
  return status;
}

static starsolve_status check_blocks(const starsolve_matrix *matrix, int64_t size) {
  SS_CHECK(ss_operator_check_entries(matrix));
  if (matrix->rows.signature != matrix->columns.signature)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "an operator has a diagonal only if x and y have the same rows");
  if (size < 1 || size > SS_MOST_ARGUMENT_SIZE || matrix->rows.own % size != 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%" PRId64 " rows cannot be cut into blocks of %" PRId64 ", which is 1 to %d",
                    matrix->rows.own, size, SS_MOST_ARGUMENT_SIZE);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_operator_diagonal(const starsolve_matrix *matrix, ss_queue queue, int32_t size,
                                      ss_span target) {
  const ss_operator *op = matrix->state;
  const int64_t rows = matrix->rows.own;
  blocks sums = {.size = size};
  (void)queue;
  starsolve_status status = check_blocks(matrix, size);
  SS_TRY(ss_ranks_agree(matrix->context, status ? status : SS_NEW_ZEROED(sums.own, rows * size)));
  for (int32_t m = 0; m < op->count; m++)
    SS_TRY(add_summand(&op->summands[m], status, sums));
  for (int64_t i = 0; op->identity_rows && i < rows; i++)
    sums.own[i * size + i % size] += op->identity_rows[i];
  SS_TRY(ss_ranks_agree(matrix->context, ss_slab_reserve(target.slab, false)));
  ss_span_store(target, matrix->scalar, rows * size, sums.own);
done:
  ss_free(sums.own);
  return status;
}

static starsolve_status check_target(const starsolve_matrix *op, int64_t size,
                                     const starsolve_vector *diagonal) {
  SS_CHECK(check_blocks(op, size));
  if (!diagonal)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the vector for the diagonal is NULL");
  SS_CHECK(ss_vector_check_shape(diagonal, "the diagonal", op->scalar, op->rows.own * size, 1));
  return ss_vector_check_free(diagonal, "the diagonal", true);
}

starsolve_status starsolve_operator_get_diagonal(const starsolve_matrix *op, int64_t size,
                                                 starsolve_vector *diagonal) {
  SS_CHECK(ss_operator_check(op, __func__));
  SS_CHECK(ss_ranks_agree_on(op->context, check_target(op, size, diagonal), "the blocks' sizes",
                             &size, 1));
  return ss_operator_diagonal(op, ss_matrix_queue(op), (int32_t)size, ss_vector_span(diagonal, 0));
}
