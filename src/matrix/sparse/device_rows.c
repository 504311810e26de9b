/* Makes a sparse matrix of CSR arrays whose values are on a GPU, without a visit to the host. That
 * needs arrays that are stored as they are: both triangles in sorted rows, with 32-bit indices from
 * 0. compress.c takes all others, and names any fault. */
#include "src/matrix/sparse/compress.h"
#include "src/matrix/sparse/task_rows.h"

static starsolve_status copy_array(ss_site site, int64_t count, int64_t size, const void *given,
                                   ss_slab *slab, void **home) {
  ss_task_array array = {0};
  SS_CHECK(ss_task_array_create(site, count, size, &array));
  *slab = array.slab;
  *home = array.home;
  return ss_slab_write(array.slab, count * size, 1, given, 0);
}

static starsolve_status copy_arrays(ss_site site, const ss_matrix_request *asked,
                                    starsolve_matrix *matrix) {
  ss_csr *csr = &matrix->csr;
  void *start = NULL, *index = NULL;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(copy_array(site, asked->rows + 1, sizeof(int32_t), asked->major, &csr->start, &start));
  SS_TRY(copy_array(site, matrix->nnz, sizeof(int32_t), asked->minor, &csr->index, &index));
  SS_TRY(copy_array(site, matrix->nnz, ss_scalar_size(asked->scalar), asked->values, &csr->values,
                    &matrix->host.values));
done:
  matrix->host.start = start;
  matrix->host.index = index;
  return status;
}

static starsolve_status check(ss_site site, const starsolve_matrix *matrix, uint64_t *is_faulty) {
  const ss_block_rows rows = ss_task_rows_of(matrix).slabs;
  ss_task_array found = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_task_array_create(site, 1, sizeof *is_faulty, &found));
  SS_TRY(ss_check_rows_submit(site.queue, &rows, found.slab));
  SS_TRY(ss_task_read(site, found.slab, sizeof *is_faulty, is_faulty));
done:
  ss_task_array_free(&found);
  return status;
}

starsolve_status ss_matrix_from_device(starsolve_context *context, const ss_matrix_request *asked,
                                       starsolve_matrix **matrix) {
  if (context->ranks > 1 || asked->storage != SS_CSR || asked->rows == 0 ||
      (asked->flags & ~(uint32_t)STARSOLVE_OWN_SIZES) || !asked->major || !asked->minor ||
      !ss_device_owns(asked->values))
    return STARSOLVE_SUCCESS;
  int32_t nnz = 0;
  SS_CHECK(ss_device_copy(&nnz, 0, (const int32_t *)asked->major + asked->rows, 0, sizeof nnz, 1));
  const ss_csr_shape shape = {asked->scalar, (int32_t)asked->rows, (int32_t)asked->columns, nnz};
  const double bytes = ss_csr_bytes(shape);
  const ss_site site = {ss_context_queue(context, (int64_t)bytes), context->pool, context->pool,
                        NULL};
  if (nnz <= 0 || site.queue.place != SS_ON_CUDA || bytes > (double)ss_device_free_bytes() / 2)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_matrix_begin(context, asked->scalar, asked->rows, asked->columns, nnz, matrix));
  starsolve_matrix *made = *matrix;
  uint64_t is_faulty = 0;
  made->nnz = made->own_nnz = made->csr.shape.nnz = nnz;
  made->bytes = bytes;
  made->flags = made->given_flags = asked->flags;
  SS_CHECK(copy_arrays(site, asked, made));
  SS_CHECK(check(site, made, &is_faulty));
  if (!is_faulty)
    return ss_matrices_find_tiles(site, matrix, 1);
  starsolve_matrix_destroy(made);
  *matrix = NULL;
  return STARSOLVE_SUCCESS;
}
