/* The sparse matrix of one rank: its descriptor, the allocation and registration of its
 * compressed rows, and new values for them. */
#include "src/base/memory.h"
#include "src/matrix/sparse/row_block.h"
#include "src/vector/vector.h"

starsolve_status ss_matrix_begin(starsolve_context *context, starsolve_scalar scalar, int64_t rows,
                                 int64_t columns, int64_t entries, starsolve_matrix **matrix) {
  ss_layout own_rows, own_columns;
  SS_CHECK(ss_scalar_check(scalar));
  SS_CHECK(ss_matrix_check_size(scalar, rows, columns, entries));
  SS_CHECK(ss_layout_create(context, STARSOLVE_SUCCESS, rows, &own_rows));
  SS_CHECK(ss_layout_create(context, STARSOLVE_SUCCESS, columns, &own_columns));
  SS_CHECK(ss_matrix_create(context, &ss_sparse_kind, scalar, own_rows, own_columns, matrix));
  (*matrix)->csr.shape = (ss_csr_shape){scalar, (int32_t)rows, (int32_t)columns, 0};
  (*matrix)->host = (ss_host_csr){
      scalar, 1, 1, (int32_t)rows, .own = (int32_t)columns, .columns = (int32_t)columns};
  (*matrix)->entries = entries;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_matrix_allocate_entries(starsolve_matrix *matrix) {
  const int32_t nnz = matrix->csr.shape.nnz;
  SS_CHECK(SS_NEW(matrix->host.index, nnz));
  return SS_ALLOCATE(matrix->host.values, nnz, ss_scalar_size(matrix->scalar), false);
}

starsolve_status ss_matrix_begin_rows(starsolve_context *context, starsolve_scalar scalar,
                                      int64_t rows, int64_t columns, int64_t entries,
                                      starsolve_matrix **matrix) {
  SS_CHECK(ss_matrix_begin(context, scalar, rows, columns, entries, matrix));
  (*matrix)->csr.shape.nnz = (int32_t)entries;
  SS_CHECK(SS_NEW_ZEROED((*matrix)->host.start, rows + 1));
  return ss_matrix_allocate_entries(*matrix);
}

static bool has_real_diagonal(const starsolve_matrix *matrix) {
  for (int32_t i = 0; ss_scalar_is_complex(matrix->scalar) && i < matrix->csr.shape.rows; i++) {
    const int32_t p = ss_csr_find(matrix->host.start, matrix->host.index, i, i);
    if (p >= 0 && ss_scalar_load(matrix->scalar, matrix->host.values, p).imaginary != 0)
      return false;
  }
  return true;
}

void ss_matrix_register_value_map(starsolve_matrix *matrix) {
  ss_pool *pool = matrix->context->pool;
  ss_value_map *value_map = &matrix->value_map;
  const int64_t nnz = matrix->csr.shape.nnz, index_size = sizeof(int32_t);
  if (value_map->start)
    value_map->start_slab = ss_slab_create(pool, (nnz + 1) * index_size, value_map->start);
  if (value_map->source)
    value_map->source_slab = ss_slab_create(
        pool, (value_map->start ? value_map->start[nnz] : nnz) * index_size, value_map->source);
}

starsolve_status ss_matrix_finish(starsolve_matrix *matrix) {
  ss_pool *pool = matrix->context->pool;
  ss_csr *csr = &matrix->csr;
  const int32_t rows = csr->shape.rows, *start = matrix->host.start;
  const int64_t nnz = csr->shape.nnz, index_size = sizeof(int32_t);
  csr->tile_count = ss_csr_find_tiles(rows, start, NULL);
  SS_CHECK(SS_NEW(matrix->tiles, csr->tile_count + 1));
  ss_csr_find_tiles(rows, start, matrix->tiles);
  for (int32_t i = 0; i < rows; i++)
    csr->longest_row = SS_MAX(csr->longest_row, start[i + 1] - start[i]);
  csr->tiles =
      ss_slab_create(pool, (csr->tile_count + 1) * (int64_t)sizeof *matrix->tiles, matrix->tiles);
  csr->start = ss_slab_create(pool, (rows + 1) * index_size, matrix->host.start);
  csr->index = ss_slab_create(pool, nnz * index_size, matrix->host.index);
  csr->values = ss_slab_create(pool, nnz * ss_scalar_size(matrix->scalar), matrix->host.values);
  ss_matrix_register_value_map(matrix);
  matrix->nnz = matrix->own_nnz = nnz;
  matrix->bytes = ss_csr_bytes(csr->shape);
  matrix->given_flags = matrix->flags;
  matrix->hermitian = ss_matrix_is_mirrored(matrix) && has_real_diagonal(matrix);
  return STARSOLVE_SUCCESS;
}

/* A pattern never changes, so the host's copy stays. */
void ss_matrix_fetch_pattern(const starsolve_matrix *matrix) {
  const ss_slab slabs[] = {matrix->csr.start, matrix->csr.index};
  for (int32_t k = 0; k < SS_LENGTH(slabs); k++) {
    ss_slab_acquire(slabs[k], STARPU_R);
    ss_slab_release(slabs[k]);
  }
}

void ss_matrix_drop_value_map(starsolve_matrix *matrix) {
  ss_slab_destroy(matrix->value_map.given_slab);
  ss_slab_destroy(matrix->value_map.source_slab);
  ss_slab_destroy(matrix->value_map.start_slab);
  ss_free(matrix->value_map.source);
  ss_free(matrix->value_map.start);
  matrix->value_map = (ss_value_map){.mirror = matrix->value_map.mirror};
  matrix->entries = matrix->csr.shape.nnz;
  matrix->given_flags &= SS_INDEX_FLAGS; /* both triangles will be the caller's to choose */
}

static void destroy(starsolve_matrix *matrix) {
  ss_matrix_drop_value_map(matrix);
  if (!matrix->host.borrowed) {
    ss_slab_destroy(matrix->csr.start);
    ss_slab_destroy(matrix->csr.index);
    ss_slab_destroy(matrix->csr.values);
  }
  ss_slab_destroy(matrix->csr.tiles);
  ss_host_csr_free(&matrix->host);
  ss_free(matrix->tiles);
}

/* Destroying the copy would wait for the task, which costs more than a small one is worth. */
static starsolve_status gather_on_device(starsolve_matrix *matrix, const void *values) {
  const int64_t bytes = matrix->entries * ss_scalar_size(matrix->scalar), most_kept = 32 << 20;
  const ss_queue queue = ss_context_queue(matrix->context, bytes + (int64_t)matrix->bytes);
  ss_slab given = matrix->value_map.given_slab;
  if (!given)
    given = ss_slab_create(matrix->context->pool, bytes, NULL);
  starsolve_status status = ss_slab_write(given, bytes, 1, values, 0);
  if (!status)
    status =
        ss_gather_submit(queue, &matrix->csr, &matrix->value_map, given, matrix->entries, NULL);
  if (bytes <= most_kept)
    matrix->value_map.given_slab = given;
  else
    ss_slab_destroy(given);
  return status;
}

typedef struct {
  const starsolve_matrix *matrix;
  const void *given;
  void *stored;
} host_values;

static starsolve_status gather_job(ss_jobs *jobs, void *argument) {
  const host_values *work = argument;
  ss_gather_now(jobs, work->matrix->csr.shape, &work->matrix->value_map, work->given, work->stored);
  return STARSOLVE_SUCCESS;
}

static starsolve_status store_values(starsolve_matrix *matrix, const void *values) {
  if (!matrix->value_map.source)
    return ss_slab_write(matrix->csr.values, matrix->entries * ss_scalar_size(matrix->scalar), 1,
                         values, 0);
  if (ss_device_owns(values))
    return gather_on_device(matrix, values);
  host_values work = {matrix, values, ss_slab_acquire(matrix->csr.values, STARPU_W)};
  const starsolve_status status =
      ss_jobs_run(matrix->context, NULL, ss_jobs_pay_off(matrix->entries / 8), gather_job, &work);
  ss_slab_release(matrix->csr.values);
  return status;
}

static starsolve_status set_values(starsolve_matrix *matrix, const void *values) {
  if (matrix->entries == 0)
    return STARSOLVE_SUCCESS;
  return ss_sparse_note_change(matrix, store_values(matrix, values), matrix->given_flags);
}

/* A one-rank sparse matrix needs no workspace, so it may go wherever the vectors' context says. */
static starsolve_status multiply(const starsolve_matrix *matrix, const starsolve_vector *x,
                                 starsolve_vector *y) {
  const ss_queue queue = ss_context_queue(y->context, (int64_t)matrix->bytes + ss_vector_bytes(x) +
                                                          ss_vector_bytes(y));
  if (x->columns > 1 && !x->partial && !y->partial && x->slab != y->slab)
    return ss_csr_multiply_many_submit(queue, &matrix->csr, x->columns, x->slab, y->slab);
  for (int64_t j = 0; j < x->columns; j++)
    SS_CHECK(ss_csr_multiply_submit(queue, &matrix->csr, false, ss_vector_span(x, j),
                                    ss_vector_span(y, j), NULL));
  return STARSOLVE_SUCCESS;
}

const ss_matrix_kind ss_sparse_kind = {.name = "a sparse matrix",
                                       .destroy = destroy,
                                       .multiply = multiply,
                                       .set_values = set_values,
                                       SS_SPARSE_KIND_MEMBERS};
