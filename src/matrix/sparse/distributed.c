/* The distributed sparse matrix: its descriptor, its creation from a rank's rows, and new values
 * for it. Values given for another rank's rows go there through a star forest. */
#include "src/matrix/sparse/distributed.h"

#include "src/base/memory.h"

ss_row_block ss_matrix_row_block(const starsolve_matrix *matrix) {
  if (matrix->kind == &ss_sparse_kind)
    return (ss_row_block){.inner = (starsolve_matrix *)matrix};
  return ((const ss_distributed_matrix *)matrix->state)->block;
}

starsolve_status ss_distributed_begin(starsolve_context *context, starsolve_scalar scalar,
                                      uint32_t flags, int64_t rows, int64_t columns,
                                      starsolve_matrix **matrix) {
  ss_layout own_rows, own_columns;
  ss_distributed_matrix *state = NULL;
  SS_CHECK(
      ss_layout_create(context, ss_matrix_check_size(scalar, rows, columns, 0), rows, &own_rows));
  SS_CHECK(ss_layout_create(context, STARSOLVE_SUCCESS, columns, &own_columns));
  if (ss_flags_is_triangle(flags) && own_rows.signature != own_columns.signature)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a matrix given as a triangle must be square, with as many columns as rows on "
                    "each rank; this one is %" PRId64 " x %" PRId64,
                    own_rows.total, own_columns.total);
  starsolve_status status =
      ss_matrix_create(context, &ss_distributed_kind, scalar, own_rows, own_columns, matrix);
  if (!status) {
    status = SS_NEW_ZEROED(state, 1);
    (*matrix)->state = state;
    (*matrix)->flags = flags;
    (*matrix)->given_flags = flags & SS_INDEX_FLAGS;
  }
  return ss_ranks_agree(context, status);
}

starsolve_status ss_distributed_fill(starsolve_matrix *matrix, starsolve_status status,
                                     ss_row_reader rows) {
  ss_row_block *block = &((ss_distributed_matrix *)matrix->state)->block;
  if (!status)
    status = ss_row_block_build(matrix->context, matrix->scalar, matrix->flags, rows,
                                (ss_range){0, (int32_t)matrix->rows.own}, matrix->columns.first,
                                matrix->columns.own, block);
  SS_CHECK(ss_ranks_agree(matrix->context, status));
  matrix->entries = matrix->own_nnz = ss_row_block_nnz(*block);
  matrix->bytes = block->inner->bytes + (block->outer ? block->outer->bytes : 0);
  int64_t sums[] = {matrix->entries, !block->inner->hermitian};
  ss_ranks_all_reduce_integers(matrix->context, SS_REDUCE_SUM, sums, SS_LENGTH(sums));
  matrix->nnz = sums[0];
  matrix->hermitian = sums[1] == 0;
  return STARSOLVE_SUCCESS;
}

static void destroy(starsolve_matrix *matrix) {
  ss_distributed_matrix *state = matrix->state;
  if (!state)
    return;
  ss_scatter_close(state->scatter);
  ss_row_block_free(&state->block);
  ss_free(state->wanted);
  ss_free(state);
}

/* For values in the stored order, where a row's inner entries lie among its outer ones. */
static starsolve_status build_value_map(ss_distributed_matrix *state) {
  const ss_row_block *block = &state->block;
  starsolve_matrix *inner = block->inner, *outer = block->outer;
  if (!inner->value_map.source)
    SS_CHECK(SS_NEW(inner->value_map.source, inner->nnz));
  SS_CHECK(SS_NEW(outer->value_map.source, outer->nnz));
  uint32_t position = 0;
  for (int32_t i = 0, p = 0, q = 0, outer_rows = 0; i < inner->rows.own; i++) {
    outer_rows += outer_rows < outer->rows.own && block->rows[outer_rows] == i;
    const int32_t end = outer->host.start[outer_rows];
    while (q < end && block->ghosts[outer->host.index[q]] < block->first_column)
      outer->value_map.source[q++] = 2 * position++;
    while (p < inner->host.start[i + 1])
      inner->value_map.source[p++] = 2 * position++;
    while (q < end)
      outer->value_map.source[q++] = 2 * position++;
  }
  ss_matrix_register_value_map(inner);
  ss_matrix_register_value_map(outer);
  state->has_value_map = true;
  return STARSOLVE_SUCCESS;
}

/* Builds the value map and the scatter, at the first change of the values. */
static starsolve_status prepare(starsolve_matrix *matrix, ss_place place) {
  ss_distributed_matrix *state = matrix->state;
  starsolve_status status =
      !state->has_value_map && state->block.outer ? build_value_map(state) : STARSOLVE_SUCCESS;
  if (!state->exchanges || state->scatter)
    return ss_ranks_agree(matrix->context, status);
  const ss_cut roots = ss_cut_evenly(matrix->entries, 1),
               leaves = ss_cut_evenly(state->received, 1);
  SS_CHECK(ss_scatter_open_ghosts(matrix->context, status, state->wanted, matrix->scalar, place,
                                  &roots, &leaves, &state->scatter));
  ss_free(state->wanted);
  state->wanted = NULL;
  return STARSOLVE_SUCCESS;
}

static starsolve_status store_values(starsolve_matrix *matrix, ss_queue queue, const void *values) {
  const ss_distributed_matrix *state = matrix->state;
  const starsolve_matrix *parts[] = {state->block.inner, state->block.outer};
  const int64_t bytes = matrix->entries * ss_scalar_size(matrix->scalar);
  if (!state->has_value_map)
    return ss_slab_write(parts[0]->csr.values, bytes, 1, values, 0);
  const ss_cut roots = ss_cut_evenly(matrix->entries, 1),
               leaves = ss_cut_evenly(state->received, 1);
  ss_column given = ss_column_create(matrix->context->pool, matrix->scalar, &roots);
  ss_column received = ss_column_create(matrix->context->pool, matrix->scalar, &leaves);
  starsolve_status status = ss_slab_write(given.spans[0].slab, bytes, 1, values, 0);
  SS_TRY(state->exchanges ? ss_ranks_agree(matrix->context, status) : status);
  if (state->exchanges) {
    SS_TRY(ss_scatter_begin(state->scatter, queue, SS_TO_LEAVES, STARSOLVE_OP_REPLACE, &given,
                            &received));
    SS_TRY(ss_scatter_end(state->scatter, queue));
  }
  for (int32_t k = 0; k < SS_LENGTH(parts); k++)
    if (parts[k] && parts[k]->nnz > 0)
      SS_TRY(ss_gather_submit(queue, &parts[k]->csr, &parts[k]->value_map, given.spans[0].slab,
                              matrix->entries,
                              state->received > 0 ? received.spans[0].slab : NULL));
done:
  ss_column_destroy(&given);
  ss_column_destroy(&received);
  return status ? status : ss_sequence_peek(queue.sequence);
}

static starsolve_status set_values(starsolve_matrix *matrix, const void *values) {
  const ss_queue queue = ss_matrix_queue(matrix);
  SS_CHECK(prepare(matrix, queue.place));
  return ss_sparse_note_change(matrix, store_values(matrix, queue, values), matrix->given_flags);
}

const ss_matrix_kind ss_distributed_kind = {.name = "a sparse matrix over several ranks",
                                            .destroy = destroy,
                                            .set_values = set_values,
                                            SS_SPARSE_KIND_MEMBERS};
