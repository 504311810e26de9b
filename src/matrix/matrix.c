#include "src/matrix/matrix.h"

#include "src/runtime/memory.h"
#include "src/runtime/names.h"
#include "src/vector/vector.h"

#include <inttypes.h>

starsolve_status ss_matrix_check_size(starsolve_scalar scalar, int64_t rows, int64_t columns,
                                      int64_t entries) {
  const bool negative = rows < 0 || columns < 0 || entries < 0;
  if (negative || SS_MAX(entries, SS_MAX(rows, columns)) > SS_MATRIX_LIMIT)
    return SS_ERROR(negative ? STARSOLVE_ERROR_ARGUMENT : STARSOLVE_ERROR_UNSUPPORTED,
                    "a matrix cannot be %" PRId64 " x %" PRId64 " with %" PRId64
                    " entries: each must be from 0 to %d",
                    rows, columns, entries, SS_MATRIX_LIMIT);
  /* While it is built, an entry has a sort key, a column and a value; a row has two cursors. */
  return ss_memory_check_fits(8 * (double)rows + (double)(entries * (12 + ss_scalar_size(scalar))),
                              "the matrix");
}

static void destroy_sparse(starsolve_matrix *matrix) {
  ss_matrix_forget_origins(matrix);
  ss_slab_destroy(matrix->csr.start);
  ss_slab_destroy(matrix->csr.index);
  ss_slab_destroy(matrix->csr.values);
  ss_free(matrix->row_start);
  ss_free(matrix->column_index);
  ss_free(matrix->values);
}

const ss_matrix_kind ss_sparse_kind = {.name = "a sparse matrix", .destroy = destroy_sparse};

starsolve_status ss_matrix_create(starsolve_context *context, const ss_matrix_kind *kind,
                                  starsolve_scalar scalar, ss_spread rows, ss_spread columns,
                                  starsolve_matrix **matrix) {
  SS_CHECK(SS_NEW(*matrix, 1));
  **matrix = (starsolve_matrix){.references = 1,
                                .context = ss_context_retain(context),
                                .kind = kind,
                                .scalar = scalar,
                                .rows = rows,
                                .columns = columns};
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_matrix_begin(starsolve_context *context, starsolve_scalar scalar, int64_t rows,
                                 int64_t columns, int64_t entries, starsolve_matrix **matrix) {
  ss_spread own_rows, own_columns;
  SS_CHECK(ss_scalar_check(scalar));
  if (context->ranks > 1)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "a matrix cannot be spread over ranks");
  SS_CHECK(ss_matrix_check_size(scalar, rows, columns, entries));
  SS_CHECK(ss_spread_create(context, STARSOLVE_SUCCESS, rows, &own_rows));
  SS_CHECK(ss_spread_create(context, STARSOLVE_SUCCESS, columns, &own_columns));
  SS_CHECK(ss_matrix_create(context, &ss_sparse_kind, scalar, own_rows, own_columns, matrix));
  (*matrix)->csr.shape = (ss_csr_shape){scalar, (int32_t)rows, (int32_t)columns, 0};
  (*matrix)->entries = entries;
  return STARSOLVE_SUCCESS;
}

void ss_matrix_publish(starsolve_matrix *matrix) {
  ss_pool *pool = matrix->context->pool;
  ss_csr *csr = &matrix->csr;
  ss_origins *origins = &matrix->origins;
  const int64_t nnz = csr->shape.nnz, index_size = sizeof(int32_t);
  csr->start = ss_slab_create(pool, (csr->shape.rows + 1) * index_size, matrix->row_start);
  csr->index = ss_slab_create(pool, nnz * index_size, matrix->column_index);
  csr->values = ss_slab_create(pool, nnz * ss_scalar_size(csr->shape.scalar), matrix->values);
  if (origins->start)
    origins->start_slab = ss_slab_create(pool, (nnz + 1) * index_size, origins->start);
  if (origins->source)
    origins->source_slab = ss_slab_create(
        pool, (origins->start ? origins->start[nnz] : nnz) * index_size, origins->source);
}

void ss_matrix_forget_origins(starsolve_matrix *matrix) {
  ss_slab_destroy(matrix->origins.source_slab);
  ss_slab_destroy(matrix->origins.start_slab);
  ss_free(matrix->origins.source);
  ss_free(matrix->origins.start);
  matrix->origins = (ss_origins){.mirror = matrix->origins.mirror};
  matrix->entries = matrix->csr.shape.nnz;
}

starsolve_matrix *ss_matrix_retain(starsolve_matrix *matrix) {
  matrix->references++;
  return matrix;
}

starsolve_status starsolve_matrix_destroy(starsolve_matrix *matrix) {
  if (!matrix || --matrix->references > 0)
    return STARSOLVE_SUCCESS;
  matrix->kind->destroy(matrix);
  starsolve_context_destroy(matrix->context);
  ss_free(matrix);
  return STARSOLVE_SUCCESS;
}

bool ss_matrix_is_mirrored(const starsolve_matrix *matrix) {
  const ss_mirror mirror = matrix->origins.mirror;
  return ss_layout_is_triangle(matrix->layout) &&
         (mirror == SS_MIRROR_CONJUGATE ||
          (mirror == SS_MIRROR_SAME && !ss_scalar_is_complex(matrix->csr.shape.scalar)));
}

starsolve_status starsolve_matrix_get_shape(const starsolve_matrix *matrix,
                                            starsolve_scalar *scalar, int64_t *rows,
                                            int64_t *columns) {
  SS_REQUIRE(matrix);
  if (scalar)
    *scalar = matrix->scalar;
  if (rows)
    *rows = matrix->rows.own;
  if (columns)
    *columns = matrix->columns.own;
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_matrix_get_stat(const starsolve_matrix *matrix, const char *name,
                                           double *value) {
  SS_REQUIRE(matrix);
  SS_REQUIRE(name);
  SS_REQUIRE(value);
  const ss_stat stats[] = {{"nnz", matrix->csr.shape.nnz}, {"entries", (double)matrix->entries}};
  int32_t index = 0;
  SS_CHECK(SS_FIND("statistic", name, stats, &index));
  *value = stats[index].value;
  return STARSOLVE_SUCCESS;
}

static int64_t value_bytes(const starsolve_matrix *matrix, int64_t count) {
  return count * ss_scalar_size(matrix->csr.shape.scalar);
}

starsolve_status starsolve_matrix_get_csr(const starsolve_matrix *matrix, uint32_t layout,
                                          void *row_start, void *column_index, void *values) {
  SS_REQUIRE(matrix);
  const ss_csr_shape shape = matrix->csr.shape;
  SS_CHECK(ss_layout_check(layout, SS_INDEX_LAYOUT));
  SS_CHECK(ss_indices_export(matrix->row_start, shape.rows + 1, layout, row_start));
  SS_CHECK(ss_indices_export(matrix->column_index, shape.nnz, layout, column_index));
  if (values)
    SS_CHECK(ss_slab_read(matrix->csr.values, value_bytes(matrix, shape.nnz), 1, values, 0));
  return ss_sequence_peek(&matrix->context->sequence);
}

static starsolve_status gather_on_device(starsolve_matrix *matrix, const void *values) {
  const int64_t bytes = value_bytes(matrix, matrix->entries);
  ss_queue queue =
      ss_context_queue(matrix->context, bytes + (int64_t)ss_csr_bytes(matrix->csr.shape));
  ss_slab given = ss_slab_create(matrix->context->pool, bytes, NULL);
  starsolve_status status = ss_slab_write(given, bytes, 1, values, 0);
  if (!status)
    status = ss_gather_submit(queue, &matrix->csr, &matrix->origins, given);
  ss_slab_destroy(given);
  return status;
}

typedef struct {
  const starsolve_matrix *matrix;
  const void *given;
  void *stored;
} host_values;

static starsolve_status gather_on_host(ss_jobs *jobs, void *argument) {
  const host_values *work = argument;
  ss_gather_now(jobs, work->matrix->csr.shape, &work->matrix->origins, work->given, work->stored);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_matrix_set_values(starsolve_matrix *matrix, const void *values) {
  SS_REQUIRE(matrix);
  if (matrix->entries == 0)
    return STARSOLVE_SUCCESS;
  SS_REQUIRE(values);
  matrix->version++;
  if (!matrix->origins.source) {
    matrix->layout &= SS_INDEX_LAYOUT; /* both triangles are now the caller's to choose */
    return ss_slab_write(matrix->csr.values, value_bytes(matrix, matrix->entries), 1, values, 0);
  }
  if (ss_device_owns(values))
    return gather_on_device(matrix, values);
  host_values work = {matrix, values, ss_slab_acquire(matrix->csr.values, STARPU_W)};
  const starsolve_status status = ss_jobs_run(
      matrix->context, NULL, ss_jobs_pay_off(matrix->entries / 8), gather_on_host, &work);
  ss_slab_release(matrix->csr.values);
  return status;
}

starsolve_status starsolve_matrix_apply(const starsolve_matrix *matrix, const starsolve_vector *x,
                                        starsolve_vector *y) {
  SS_REQUIRE(matrix);
  SS_REQUIRE(x);
  SS_REQUIRE(y);
  const ss_csr_shape shape = matrix->csr.shape;
  SS_CHECK(ss_vector_check_shape(x, "x", shape.scalar, shape.columns, x->columns));
  SS_CHECK(ss_vector_check_shape(y, "y", shape.scalar, shape.rows, x->columns));
  if (x == y)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: x and y must be different vectors", __func__);
  const int64_t bytes = (int64_t)ss_csr_bytes(shape) + ss_vector_bytes(x) + ss_vector_bytes(y);
  return ss_product_submit(ss_context_queue(y->context, bytes), &matrix->csr, x->columns, x->slab,
                           y->slab);
}
