/* Allocates compressed rows for tasks, and submits their products and transposes. */
#include "src/matrix/sparse/task_rows.h"

#include "src/base/memory.h"

#include <inttypes.h>

void ss_task_rows_release(ss_site site, ss_task_rows *rows) {
  ss_task_array_release(site, &(ss_task_array){rows->slabs.start, rows->host.start});
  ss_task_array_release(site, &(ss_task_array){rows->slabs.index, rows->host.index});
  ss_task_array_release(site, &(ss_task_array){rows->slabs.values, rows->host.values});
  ss_free(rows->host.ghosts);
  *rows = (ss_task_rows){0};
}

void ss_task_rows_drop_values(ss_task_rows *rows) {
  ss_task_array_free(&(ss_task_array){rows->slabs.values, rows->host.values});
  rows->slabs.values = rows->host.values = NULL;
}

void ss_task_rows_free(ss_task_rows *rows) {
  if (!rows->host.borrowed) {
    ss_slab_destroy(rows->slabs.start);
    ss_slab_destroy(rows->slabs.index);
    ss_slab_destroy(rows->slabs.values);
  }
  ss_host_csr_free(&rows->host);
  *rows = (ss_task_rows){0};
}

ss_task_rows ss_task_rows_of(const starsolve_matrix *matrix) {
  const ss_csr *csr = &matrix->csr;
  ss_task_rows rows = {{matrix->scalar, csr->shape.rows, csr->shape.columns, csr->shape.nnz, 1,
                        csr->start, csr->index, csr->values},
                       matrix->host};
  rows.host.borrowed = true;
  return rows;
}

static starsolve_status check_count(int64_t count) {
  if (count < INT32_MAX)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "a transpose or product of sparse matrices has at least %" PRId64
                  " entries on one rank; use more ranks",
                  count);
}

starsolve_status ss_task_rows_begin(ss_site site, const ss_host_csr *like, int64_t rows,
                                    ss_task_rows *made) {
  *made = (ss_task_rows){{like->scalar, (int32_t)rows, like->columns, .width = like->width}, {0}};
  SS_CHECK(check_count(rows));
  SS_CHECK(
      ss_host_csr_begin(like, 0, &made->host)); /* zeroing the starts would touch their pages */
  SS_CHECK(ss_memory_resize(&made->host.start, rows + 1, sizeof(int32_t)));
  made->host.rows = (int32_t)rows;
  made->slabs.start =
      ss_slab_create(site.pool, (rows + 1) * (int64_t)sizeof(int32_t), made->host.start);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_task_rows_add_index(ss_site site, int64_t nnz, ss_task_rows *rows) {
  ss_task_array index = {0};
  SS_CHECK(check_count(nnz));
  if (site.queue.place != SS_ON_CUDA)
    SS_CHECK(ss_memory_check_fits((double)nnz * (double)(4 + ss_host_csr_block_bytes(&rows->host)),
                                  "a transpose or product of sparse matrices"));
  SS_CHECK(ss_task_array_create(site, nnz, sizeof(int32_t), &index));
  rows->slabs.nnz = (int32_t)nnz;
  rows->slabs.index = index.slab;
  rows->host.index = index.home;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_task_rows_add_values(ss_site site, ss_task_rows *rows) {
  ss_task_array values = {0};
  if (rows->slabs.values)
    return STARSOLVE_SUCCESS;
  SS_CHECK(
      ss_task_array_create(site, rows->slabs.nnz, ss_host_csr_block_bytes(&rows->host), &values));
  rows->slabs.values = values.slab;
  rows->host.values = values.home;
  return STARSOLVE_SUCCESS;
}

void ss_task_rows_take(ss_site site, ss_host_csr *host, ss_task_rows *rows) {
  const int64_t nnz = host->start[host->rows], index_size = sizeof(int32_t);
  ss_pool *pool = site.pool;
  *rows = (ss_task_rows){{host->scalar, host->rows, host->columns, (int32_t)nnz, host->width,
                          ss_slab_create(pool, (host->rows + 1) * index_size, host->start),
                          ss_slab_create(pool, nnz * index_size, host->index),
                          ss_slab_create(pool, nnz * ss_host_csr_block_bytes(host), host->values)},
                         *host};
  *host = (ss_host_csr){0};
}

starsolve_status ss_task_rows_copy(ss_site site, const ss_task_rows *rows, ss_slab values,
                                   ss_host_csr *copy) {
  const int32_t count = rows->slabs.rows;
  SS_CHECK(ss_host_csr_begin(&rows->host, count, copy));
  SS_CHECK(ss_task_read(site, rows->slabs.start, (count + 1) * sizeof(int32_t), copy->start));
  const size_t nnz = (size_t)copy->start[count], bytes = (size_t)ss_host_csr_block_bytes(copy);
  SS_CHECK(SS_NEW(copy->index, nnz + 1));
  SS_CHECK(SS_ALLOCATE(copy->values, nnz + 1, bytes, false));
  SS_CHECK(ss_task_read(site, rows->slabs.index, nnz * sizeof(int32_t), copy->index));
  return ss_task_read(site, values, nnz * bytes, copy->values);
}

static starsolve_status create_workspace(ss_site site, const ss_sparse_product *product,
                                         ss_task_array *workspace) {
  const int64_t parts = ss_sparse_product_parts(site.queue, product);
  return parts > 0 ? ss_task_array_create(ss_scratch_site(site), parts * product->right->columns,
                                          sizeof(int32_t), workspace)
                   : STARSOLVE_SUCCESS;
}

starsolve_status ss_task_rows_plan_product(ss_site site, const ss_sparse_product *product,
                                           const ss_task_rows *right, int64_t most,
                                           ss_task_rows *result) {
  ss_task_array workspace = {0}, total = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t nnz = 0;
  SS_TRY(ss_task_rows_begin(site, &right->host, product->left->rows, result));
  SS_TRY(create_workspace(site, product, &workspace));
  SS_TRY(ss_task_array_create(ss_scratch_site(site), 1, sizeof nnz, &total));
  SS_TRY(ss_sparse_product_submit(site.queue, product, SS_PRODUCT_COUNT, &result->slabs,
                                  workspace.slab, total.slab));
  SS_TRY(ss_task_read(site, total.slab, sizeof nnz, &nnz));
  result->slabs.nnz = nnz;
  if ((int64_t)nnz * right->slabs.width > most)
    goto done;
  SS_TRY(ss_task_rows_add_index(site, nnz, result));
  SS_TRY(ss_sparse_product_submit(site.queue, product, SS_PRODUCT_LIST, &result->slabs,
                                  workspace.slab, NULL));
done:
  ss_task_array_release(site, &workspace);
  ss_task_array_release(site, &total);
  return status;
}

starsolve_status ss_task_rows_multiply(ss_site site, const ss_sparse_product *product,
                                       ss_task_rows *result) {
  ss_task_array workspace = {0};
  SS_CHECK(ss_task_rows_add_values(site, result));
  SS_CHECK(create_workspace(site, product, &workspace));
  const starsolve_status status = ss_sparse_product_submit(site.queue, product, SS_PRODUCT_SUM,
                                                           &result->slabs, workspace.slab, NULL);
  ss_task_array_release(site, &workspace);
  return status;
}

starsolve_status ss_task_rows_transpose(ss_site site, const ss_block_rows *rows, int64_t first,
                                        ss_task_rows *result) {
  const ss_host_csr like = {rows->scalar,  1, 1, .own = rows->rows, .columns = rows->rows,
                            .first = first};
  ss_task_array slots = {0}, cursors = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_task_rows_begin(site, &like, rows->columns, result));
  SS_TRY(ss_task_rows_add_index(site, rows->nnz, result));
  SS_TRY(ss_task_array_create(ss_scratch_site(site), rows->nnz, sizeof(int32_t), &slots));
  SS_TRY(ss_task_array_create(ss_scratch_site(site), rows->columns, sizeof(int32_t), &cursors));
  SS_TRY(ss_transpose_submit(site.queue, rows, &result->slabs, slots.slab, cursors.slab));
done:
  ss_task_array_release(site, &slots);
  ss_task_array_release(site, &cursors);
  return status;
}

starsolve_status ss_task_rows_expand(ss_site site, const ss_task_rows *rows, int32_t height,
                                     int32_t width, ss_task_rows *result) {
  const ss_host_csr *blocks = &rows->host;
  SS_CHECK(check_count((int64_t)blocks->columns * width));
  ss_host_csr like = {blocks->scalar,
                      1,
                      1,
                      .own = blocks->own * width,
                      .columns = blocks->columns * width,
                      .first = blocks->first * width};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(SS_NEW(like.ghosts, like.columns - like.own));
  for (int32_t g = 0; g < like.columns - like.own; g++)
    like.ghosts[g] = blocks->ghosts[g / width] * width + g % width;
  SS_TRY(ss_task_rows_begin(site, &like, (int64_t)blocks->rows * height, result));
  SS_TRY(ss_task_rows_add_index(site, (int64_t)rows->slabs.nnz * height * width, result));
  SS_TRY(ss_expand_submit(site.queue, &rows->slabs, height, width, &result->slabs));
done:
  ss_free(like.ghosts);
  return status;
}

static starsolve_status submit_tiles(ss_site site, starsolve_matrix *matrix,
                                     ss_task_array *totals) {
  const ss_block_rows rows = ss_task_rows_of(matrix).slabs;
  ss_task_array tiles = {0}, run_start = {0};
  SS_CHECK(ss_task_array_create(site, ss_most_tiles(rows.rows, rows.nnz) + 1, sizeof(ss_csr_tile),
                                &tiles));
  matrix->tiles = tiles.home;
  matrix->csr.tiles = tiles.slab;
  SS_CHECK(ss_task_array_create(ss_scratch_site(site), 1, sizeof(ss_tile_totals), totals));
  SS_CHECK(ss_task_array_create(ss_scratch_site(site), ss_tiled_runs(rows.rows) + 1,
                                sizeof(int32_t), &run_start));
  const starsolve_status status =
      ss_tiles_submit(site.queue, &rows, run_start.slab, tiles.slab, totals->slab);
  ss_task_array_release(site, &run_start);
  return status;
}

starsolve_status ss_matrices_find_tiles(ss_site site, starsolve_matrix *const *matrices,
                                        int32_t count) {
  ss_task_array totals[SS_MOST_TILED] = {{0}};
  starsolve_status status = STARSOLVE_SUCCESS;
  for (int32_t k = 0; k < count; k++)
    SS_TRY(submit_tiles(site, matrices[k], &totals[k]));
  for (int32_t k = 0; k < count; k++) {
    ss_tile_totals found = {0, 0};
    SS_TRY(ss_task_read(site, totals[k].slab, sizeof found, &found));
    matrices[k]->csr.tile_count = (int32_t)found.tiles;
    matrices[k]->csr.longest_row = (int32_t)found.longest_row;
  }
done:
  for (int32_t k = 0; k < count; k++)
    ss_task_array_release(site, &totals[k]);
  return status;
}

starsolve_status ss_task_rows_lend(starsolve_context *context, const ss_task_rows *pattern,
                                   const ss_task_rows *blocks, starsolve_matrix **matrix) {
  const ss_block_rows *slabs = &pattern->slabs;
  SS_CHECK(
      ss_matrix_begin(context, slabs->scalar, slabs->rows, slabs->columns, slabs->nnz, matrix));
  starsolve_matrix *made = *matrix;
  made->nnz = made->own_nnz = made->csr.shape.nnz = slabs->nnz;
  made->bytes = ss_csr_bytes(made->csr.shape);
  made->csr.start = slabs->start;
  made->csr.index = slabs->index;
  made->csr.values = blocks->slabs.values;
  made->host.start = pattern->host.start;
  made->host.index = pattern->host.index;
  made->host.values = blocks->host.values;
  made->host.borrowed = true;
  return STARSOLVE_SUCCESS;
}
