/* Assembles the diagonal of an operator, or its point-block diagonal, from the element matrices. */
#include "src/base/memory.h"
#include "src/operator/element_matrix.h"
#include "src/operator/operator.h"
#include "src/vector/vector.h"

#include <inttypes.h>

/* `size` numbers for each own row, and for each ghost of each output. */
typedef struct {
  ss_linearization term;
  int64_t size;
  double *own, *ghosts[SS_MOST_ARGUMENTS];
} blocks;

/* One thread's share of that work, with one cell's rows. */
typedef struct {
  const blocks *sums;
  ss_row_part part;
  ss_cell_row *rows[2];
} adder;

static void add(const adder *self, ss_cell_row row, ss_cell_row column, double value) {
  const blocks *sums = self->sums;
  const int64_t size = sums->size, within = size == 1 ? 0 : column.global % size;
  const int64_t first = column.global - within;
  if (row.global < first || row.global >= first + size || !row.sign || !column.sign)
    return;
  const ss_ghosts *ghosts = &sums->term.term->bindings[SS_OUT][row.binding].restriction->ghosts;
  const int64_t local = ss_ghosts_local(ghosts, row.global), own = ghosts->layout.own;
  double *target =
      local < own ? sums->own + local * size : sums->ghosts[row.binding] + (local - own) * size;
  if (ss_row_part_has(self->part, local))
    target[within] += row.sign * column.sign * value;
}

static void list_rows(const adder *self, int32_t cell) {
  for (ss_side side = SS_IN; side <= SS_OUT; side++)
    ss_summand_list_rows(self->sums->term.summand, side, cell, self->rows[side]);
}

static starsolve_status add_whole_cell(void *argument, int32_t cell, const double *entries) {
  const adder *self = argument;
  list_rows(self, cell);
  for (int32_t j = 0; j < self->sums->term.counts[SS_IN]; j++)
    for (int32_t i = 0; i < self->sums->term.counts[SS_OUT]; i++)
      add(self, self->rows[SS_OUT][i], self->rows[SS_IN][j], *entries++);
  return STARSOLVE_SUCCESS;
}

static starsolve_status add_node_blocks(void *argument, int32_t cell, const double *entries) {
  const adder *self = argument;
  const starsolve_restriction *r = self->sums->term.term->pair[SS_IN]->restriction;
  list_rows(self, cell);
  for (int64_t a = 0; a < r->components; a++)
    for (int64_t b = 0; b < r->components; b++)
      for (int64_t n = 0; n < r->nodes; n++)
        add(self, self->rows[SS_OUT][a * r->nodes + n], self->rows[SS_IN][b * r->nodes + n],
            *entries++);
  return STARSOLVE_SUCCESS;
}

/* A node's sign meets itself, and so drops out. */
static starsolve_status add_node_diagonals(void *argument, int32_t cell, const double *entries) {
  const adder *self = argument;
  const ss_summand *summand = self->sums->term.summand;
  const ss_term *term = summand->term;
  const int64_t output = term->pair[SS_OUT] - term->bindings[SS_OUT];
  const bool *fixed_columns = summand->masks[SS_IN][term->pair[SS_IN] - term->bindings[SS_IN]];
  const bool *fixed_rows = summand->masks[SS_OUT][output];
  const starsolve_restriction *r = term->pair[SS_IN]->restriction;
  const int64_t own = r->ghosts.layout.own;
  for (int64_t c = 0; c < r->components; c++, entries += (int64_t)(r->components + 1) * r->nodes)
    for (int64_t n = 0; n < r->nodes; n++) {
      const int64_t row = ss_ghosts_local(&r->ghosts, ss_restriction_row(r, cell, n, c));
      if (ss_row_part_has(self->part, row) && !(fixed_rows && fixed_rows[row]) &&
          !(fixed_columns && fixed_columns[row]))
        *(row < own ? &self->sums->own[row] : &self->sums->ghosts[output][row - own]) += entries[n];
    }
  return STARSOLVE_SUCCESS;
}

static starsolve_status add_parts(const void *argument, ss_range run) {
  static const ss_cell_visitor visitors[] = {[SS_WHOLE_CELL] = add_whole_cell,
                                             [SS_NODE_BLOCKS] = add_node_blocks,
                                             [SS_NODE_DIAGONALS] = add_node_diagonals};
  adder self = {.sums = argument};
  const ss_linearization *term = &self.sums->term;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_CHECK(SS_NEW(self.rows[SS_IN], (int64_t)term->counts[SS_IN] + term->counts[SS_OUT]));
  self.rows[SS_OUT] = self.rows[SS_IN] + term->counts[SS_IN];
  for (int32_t part = run.begin; !status && part < run.end; part++) {
    self.part = ss_row_parts_at(&term->parts, part);
    status = ss_linearization_visit(term, part, visitors[term->form], &self);
  }
  ss_free(self.rows[SS_IN]);
  return status;
}

/* Where no block holds two nodes of a cell, the entries between nodes are not needed. */
static starsolve_status add_summand(const ss_summand *summand, starsolve_status status,
                                    blocks sums) {
  const ss_term *term = summand->term;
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
  status = ss_linearization_open(summand, status, form, 1, &sums.term);
  if (!status)
    status = ss_row_parts_run(term->context, &sums.term.parts, add_parts, &sums);
  ss_linearization_close(&sums.term);
  status = ss_ranks_agree(term->context, status);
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
  for (int64_t i = ss_next_set(op->identity_rows, 0, rows); i < rows;
       i = ss_next_set(op->identity_rows, i + 1, rows))
    sums.own[i * size + i % size] += 1;
  SS_TRY(ss_ranks_agree(matrix->context, ss_slab_reserve(target.slab, false)));
  SS_TRY(ss_ranks_agree(matrix->context, ss_store_values(matrix->context, target, matrix->scalar,
                                                         rows * size, sums.own)));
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
