#include "src/multigrid/gather.h"

#include "src/matrix/piece.h"
#include "src/multigrid/cycle.h"
#include "src/runtime/memory.h"
#include "src/scatter/scatter.h"

/* Sends `count` items to the first rank. */
static starsolve_status collect(const starsolve_context *context, starsolve_status status,
                                int64_t size, void *items, int64_t count, ss_mail *received) {
  ss_mail sent = {items, NULL};
  status = status ? status : SS_NEW_ZEROED(sent.start, context->ranks + 1);
  for (int32_t rank = 1; !status && rank <= context->ranks; rank++)
    sent.start[rank] = count;
  status = ss_ranks_deliver(context, status, size, sent, received);
  ss_free(sent.start);
  return status;
}

/* Takes the arrays of `columns` and `values`. */
static starsolve_status build_whole(const starsolve_matrix *matrix, const int32_t *lengths,
                                    ss_mail *columns, ss_mail *values, starsolve_matrix **whole) {
  const int64_t n = matrix->rows.total;
  SS_CHECK(ss_matrix_begin(matrix->context->self, matrix->scalar, n, n, matrix->nnz, whole));
  starsolve_matrix *made = *whole;
  made->csr.shape.nnz = (int32_t)matrix->nnz;
  made->layout = STARSOLVE_LOWER | (matrix->layout & STARSOLVE_ONE_BASED);
  made->column_index = columns->items;
  made->values = values->items;
  columns->items = values->items = NULL;
  SS_CHECK(SS_NEW_ZEROED(made->row_start, n + 1));
  for (int64_t i = 0; i < n; i++)
    made->row_start[i + 1] = made->row_start[i] + lengths[i];
  return ss_matrix_publish(made);
}

starsolve_status ss_gather_matrix(const starsolve_matrix *matrix, starsolve_matrix **whole) {
  const starsolve_context *context = matrix->context;
  const int64_t rows = matrix->rows.own, nnz = ss_piece_nnz(ss_matrix_piece(matrix));
  const int64_t size = ss_scalar_size(matrix->scalar);
  int32_t *lengths = NULL, *columns = NULL;
  int64_t *row = NULL;
  char *values = NULL;
  ss_mail mail[3] = {{0}};
  ss_held_rows held;
  *whole = NULL;
  ss_rows_hold(matrix, true, &held);
  starsolve_status status =
      ss_matrix_check_size(matrix->scalar, matrix->rows.total, matrix->rows.total, matrix->nnz);
  if (!status && (SS_NEW(lengths, rows) || SS_NEW(columns, nnz) || SS_NEW(values, nnz * size) ||
                  SS_NEW(row, held.rows.longest)))
    status = STARSOLVE_ERROR_MEMORY;
  for (int64_t i = 0, p = 0; !status && i < rows; i++) {
    lengths[i] = held.rows.read(&held, (int32_t)i, row, values + p * size);
    for (int32_t k = 0; k < lengths[i]; k++)
      columns[p++] = (int32_t)row[k];
  }
  ss_rows_release(&held);
  SS_TRY(collect(context, status, sizeof *lengths, lengths, rows, &mail[0]));
  SS_TRY(collect(context, status, sizeof *columns, columns, nnz, &mail[1]));
  SS_TRY(collect(context, status, size, values, nnz, &mail[2]));
  if (context->rank == 0)
    status = build_whole(matrix, mail[0].items, &mail[1], &mail[2], whole);
  status = ss_ranks_agree(context, status);
done:
  for (int32_t k = 0; k < SS_LENGTH(mail); k++)
    ss_mail_free(&mail[k]);
  ss_free(lengths);
  ss_free(columns);
  ss_free(values);
  ss_free(row);
  if (status) {
    starsolve_matrix_destroy(*whole);
    *whole = NULL;
  }
  return status;
}

/* The forest's roots are the first rank's whole columns, and its leaves are each rank's rows. */
typedef struct {
  ss_map map;
  ss_map *inner;
  ss_scatter *scatter;
  ss_column b, x;
} gathered;

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  gathered *self = (gathered *)map;
  (void)dots;
  SS_CHECK(ss_scatter_begin(self->scatter, queue, SS_TO_ROOTS, STARSOLVE_OP_REPLACE, x, &self->b));
  SS_CHECK(ss_scatter_end(self->scatter, queue));
  if (self->inner)
    SS_CHECK(self->inner->apply(self->inner, queue, &self->b, &self->x, NULL));
  SS_CHECK(ss_scatter_begin(self->scatter, queue, SS_TO_LEAVES, STARSOLVE_OP_REPLACE, &self->x, y));
  return ss_scatter_end(self->scatter, queue);
}

static void close_gathered(ss_map *map) {
  gathered *self = (gathered *)map;
  ss_scatter_close(self->scatter);
  ss_column_destroy(&self->b);
  ss_column_destroy(&self->x);
  ss_map_close(self->inner);
  ss_free(self);
}

starsolve_status ss_gather_map(const starsolve_matrix *matrix, starsolve_status status,
                               ss_place place, const ss_cut *cut, ss_map *inner, ss_map **map) {
  starsolve_context *context = matrix->context;
  const ss_spread rows = matrix->rows;
  *map = NULL;
  if (!status && context->ranks == 1 && cut->blocks == 1) {
    *map = inner;
    return STARSOLVE_SUCCESS;
  }
  const ss_cut whole = ss_cut_evenly(context->rank == 0 ? rows.total : 0, 1);
  gathered *self = NULL;
  int64_t *roots = NULL;
  starsolve_forest *forest = NULL;
  ss_scatter *scatter = NULL;
  if (!status && (SS_NEW(self, 1) || SS_NEW(roots, rows.own)))
    status = STARSOLVE_ERROR_MEMORY;
  for (int64_t i = 0; !status && i < rows.own; i++)
    roots[i] = rows.first + i;
  SS_TRY(ss_ranks_agree(context, status));
  SS_TRY(ss_forest_create(context, status, whole.start[1], rows.own, rows.own, NULL, roots, &forest));
  SS_TRY(ss_scatter_open(forest, status, matrix->scalar, 1, place, &whole, cut, &scatter));
  *self = (gathered){{.apply = apply, .close = close_gathered, .rows = *cut, .columns = *cut},
                     inner,
                     scatter,
                     ss_column_create(context->pool, matrix->scalar, &whole),
                     ss_column_create(context->pool, matrix->scalar, &whole)};
  *map = &self->map;
done:
  starsolve_forest_destroy(forest);
  ss_free(roots);
  if (status) {
    ss_map_close(inner);
    ss_free(self);
  }
  return status;
}

starsolve_status ss_coarsest_open(const ss_precond_request *request, ss_inverse_opener open_inverse,
                                  ss_map **map) {
  const starsolve_matrix *matrix = request->matrix;
  const ss_cut cut = request->map ? request->map->rows : ss_cut_evenly(matrix->rows.own, 1);
  starsolve_matrix *whole = NULL;
  ss_map *inverse = NULL;
  *map = NULL;
  SS_CHECK(ss_gather_matrix(matrix, &whole));
  const starsolve_status status =
      whole ? open_inverse(whole, request->options, request->queue.place, &inverse)
            : STARSOLVE_SUCCESS;
  starsolve_matrix_destroy(whole);
  return ss_gather_map(matrix, status, request->queue.place, &cut, inverse, map);
}
