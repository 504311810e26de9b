/* Gathers a coarse matrix on the first rank, and makes a map there serve the distributed columns by
 * sending each right-hand side to that rank and the solution back. */
#include "src/precond/multigrid/coarse.h"

#include "src/base/memory.h"
#include "src/comm/forest/scatter.h"
#include "src/matrix/sparse/row_block.h"
#include "src/precond/multigrid/null_pivots.h"

#include <string.h>

/* A Hermitian one is made from the lower triangle, so that it is so whatever the rounding was. */
static starsolve_status build_whole(const starsolve_matrix *matrix, bool is_general,
                                    const int32_t *lengths, const int32_t *columns,
                                    const void *values, starsolve_matrix **whole) {
  const int64_t n = matrix->rows.total;
  int32_t *start = NULL;
  SS_CHECK(SS_NEW_ZEROED(start, n + 1));
  for (int64_t i = 0; i < n; i++)
    start[i + 1] = start[i] + lengths[i];
  const starsolve_status status =
      starsolve_matrix_create_csr(matrix->context->self, matrix->scalar, n, n, start, columns,
                                  values, is_general ? 0 : STARSOLVE_LOWER, whole);
  ss_free(start);
  SS_CHECK(status);
  ss_matrix_drop_value_map(*whole);
  (*whole)->flags |= matrix->flags & STARSOLVE_ONE_BASED;
  return STARSOLVE_SUCCESS;
}

/* `whole` is NULL except on the first rank. */
static starsolve_status gather_modes(const starsolve_matrix *matrix, starsolve_status status,
                                     starsolve_matrix *whole) {
  const ss_modes modes = matrix->modes;
  const int64_t size = ss_scalar_size(matrix->scalar), bytes = matrix->rows.total * size;
  char *values = NULL;
  if (!status && whole) {
    status = modes.count > 0 ? SS_NEW(values, modes.count * bytes) : STARSOLVE_SUCCESS;
    whole->modes = (ss_modes){modes.point_size, modes.count, values};
  }
  SS_CHECK(ss_ranks_agree(matrix->context, status));
  for (int64_t c = 0; c < modes.count; c++) {
    ss_by_rank column;
    SS_CHECK(ss_ranks_gather(matrix->context, status,
                             (char *)modes.values + c * matrix->rows.own * size, matrix->rows.own,
                             size, &column));
    if (values)
      memcpy(values + c * bytes, column.items, (size_t)bytes);
    ss_by_rank_free(&column);
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gather_matrix(const starsolve_matrix *matrix, bool is_general,
                                  starsolve_matrix **whole) {
  const starsolve_context *context = matrix->context;
  const int64_t rows = matrix->rows.own, nnz = ss_row_block_nnz(ss_matrix_row_block(matrix));
  const int64_t size = ss_scalar_size(matrix->scalar);
  int32_t *lengths = NULL, *columns = NULL;
  int64_t *row = NULL;
  char *values = NULL;
  ss_by_rank received[3] = {{0}};
  ss_held_rows held;
  *whole = NULL;
  ss_rows_hold(matrix, true, &held);
  starsolve_status status =
      ss_matrix_check_size(matrix->scalar, matrix->rows.total, matrix->rows.total, matrix->nnz);
  if (!status && (SS_NEW(lengths, rows) || SS_NEW(columns, nnz) || SS_NEW(values, nnz * size) ||
                  SS_NEW(row, held.rows.longest)))
    status = STARSOLVE_ERROR_MEMORY;
  int64_t kept = 0;
  for (int32_t i = 0; !status && i < rows; i++) {
    const int32_t count = held.rows.read(&held, i, row, values + kept * size);
    for (lengths[i] = 0;
         lengths[i] < count && (is_general || row[lengths[i]] <= matrix->rows.first + i);
         lengths[i]++)
      columns[kept++] = (int32_t)row[lengths[i]];
    if (!is_general && lengths[i] > 0 && row[lengths[i] - 1] == matrix->rows.first + i)
      ss_scalar_store(matrix->scalar, values, kept - 1,
                      (ss_number){ss_scalar_load(matrix->scalar, values, kept - 1).real, 0});
  }
  ss_rows_release(&held);
  SS_TRY(ss_ranks_gather(context, status, lengths, rows, sizeof *lengths, &received[0]));
  SS_TRY(ss_ranks_gather(context, status, columns, kept, sizeof *columns, &received[1]));
  SS_TRY(ss_ranks_gather(context, status, values, kept, size, &received[2]));
  if (context->rank == 0)
    status = build_whole(matrix, is_general, received[0].items, received[1].items,
                         received[2].items, whole);
  status = gather_modes(matrix, status, *whole);
  if (!status && matrix->diagonal_sizes)
    status = ss_gather_sizes(matrix, *whole);
done:
  for (int32_t k = 0; k < SS_LENGTH(received); k++)
    ss_by_rank_free(&received[k]);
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
  const ss_layout rows = matrix->rows;
  *map = NULL;
  if (!status && context->ranks == 1 && cut->blocks == 1) {
    *map = inner;
    return STARSOLVE_SUCCESS;
  }
  const ss_cut whole = ss_cut_evenly(context->rank == 0 ? rows.total : 0, 1);
  gathered *self = NULL;
  int64_t *roots = NULL;
  ss_scatter *scatter = NULL;
  if (!status && (SS_NEW(self, 1) || SS_NEW(roots, rows.own)))
    status = STARSOLVE_ERROR_MEMORY;
  for (int64_t i = 0; !status && i < rows.own; i++)
    roots[i] = rows.first + i;
  SS_TRY(ss_ranks_agree(context, status));
  SS_TRY(
      ss_scatter_open_ghosts(context, status, roots, matrix->scalar, place, &whole, cut, &scatter));
  *self = (gathered){{.apply = apply, .close = close_gathered, .rows = *cut, .columns = *cut},
                     inner,
                     scatter,
                     ss_column_create(context->pool, matrix->scalar, &whole),
                     ss_column_create(context->pool, matrix->scalar, &whole)};
  *map = &self->map;
done:
  ss_free(roots);
  if (status) {
    ss_map_close(inner);
    ss_free(self);
  }
  return status;
}

starsolve_status ss_coarsest_open(const ss_precond_request *request, ss_map **map) {
  const starsolve_matrix *matrix = request->matrix;
  const ss_cut cut = request->map ? request->map->rows : ss_cut_evenly(matrix->rows.own, 1);
  starsolve_matrix *whole = NULL;
  ss_map *inverse = NULL;
  *map = NULL;
  SS_CHECK(ss_gather_matrix(matrix, request->is_general, &whole));
  const starsolve_status status =
      whole ? ss_semidefinite_open(request, whole, &inverse) : STARSOLVE_SUCCESS;
  starsolve_matrix_destroy(whole);
  return ss_gather_map(matrix, status, request->queue.place, &cut, inverse, map);
}
