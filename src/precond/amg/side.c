/* Gives the set-up's tasks a rank's rows with their ghost columns, the diagonal and a lone mode.
 * What comes from other ranks passes through the host. */
#include "src/precond/amg/side.h"

#include "src/matrix/sparse/exchange.h"
#include "src/matrix/sparse/transpose.h"

static starsolve_status join_rows(ss_site site, const starsolve_matrix *matrix, ss_side *side) {
  const ss_row_block block = ss_matrix_row_block(matrix);
  if (!block.outer) {
    side->rows = ss_task_rows_of(block.inner);
    side->rows.host.first = block.first_column;
    return STARSOLVE_SUCCESS;
  }
  ss_host_csr joined = {0};
  ss_held_rows held;
  ss_rows_hold(matrix, true, &held);
  const starsolve_status status = ss_held_rows_join(&held, &joined);
  ss_rows_release(&held);
  if (!status)
    ss_task_rows_take(site, &joined, &side->rows);
  ss_host_csr_free(&joined);
  SS_CHECK(status);
  const int64_t count = ss_row_block_ghosts(block);
  SS_CHECK(ss_task_array_create(ss_scratch_site(site), count, sizeof *block.ghosts, &side->ghosts));
  memcpy(side->ghosts.home, block.ghosts, (size_t)count * sizeof *block.ghosts);
  return STARSOLVE_SUCCESS;
}

static starsolve_status find_adjoint(const ss_fine_level *fine, ss_task_rows *adjoint,
                                     ss_side *side) {
  if (fine->matrix->context->ranks > 1) {
    SS_CHECK(ss_sparse_transpose(fine->matrix, true, &side->transposed));
    return join_rows(fine->site, side->transposed, side);
  }
  const ss_block_rows rows = ss_task_rows_of(fine->matrix).slabs;
  if (!adjoint->slabs.start)
    SS_CHECK(ss_task_rows_transpose(fine->site, &rows, 0, adjoint));
  SS_CHECK(ss_task_rows_add_values(ss_scratch_site(fine->site), adjoint));
  side->rows = ss_task_rows_borrow(adjoint);
  return ss_adjoint_submit(fine->site.queue, &rows, false, &adjoint->slabs);
}

static starsolve_status find_own(const ss_fine_level *fine, ss_task_rows *adjoint, ss_side *side) {
  const int64_t size = ss_scalar_size(fine->matrix->scalar);
  const ss_block_rows *rows = &side->rows.slabs;
  SS_CHECK(adjoint ? find_adjoint(fine, adjoint, side) : join_rows(fine->site, fine->matrix, side));
  SS_CHECK(ss_task_array_create(ss_scratch_site(fine->site), rows->columns, sizeof(double),
                                &side->inverse_roots));
  SS_CHECK(ss_task_array_create(ss_scratch_site(fine->site), rows->rows, size, &side->weight));
  SS_CHECK(ss_task_array_create(ss_scratch_site(fine->site), rows->rows, size, &side->centre));
  side->level = (ss_level_rows){*rows,
                                fine->point_size,
                                fine->mode_count,
                                side->ghosts.slab,
                                fine->modes,
                                side->inverse_roots.slab,
                                .threshold = fine->threshold};
  return ss_inverse_roots_submit(fine->site.queue, &side->level);
}

static starsolve_status fetch_ghosts(const ss_side *side, int64_t size, ss_slab slab) {
  const starsolve_status status =
      ss_ghosts_fetch(&side->exchange, STARSOLVE_SUCCESS, size, ss_slab_acquire(slab, STARPU_RW));
  ss_slab_release(slab);
  return status;
}

starsolve_status ss_side_open(const ss_fine_level *fine, ss_task_rows *adjoint, ss_side *side) {
  starsolve_context *context = fine->matrix->context;
  const int64_t size = ss_scalar_size(fine->matrix->scalar);
  const ss_block_rows *rows = &side->rows.slabs;
  starsolve_status status = find_own(fine, adjoint, side);
  if (context->ranks == 1)
    return status;
  SS_CHECK(ss_exchange_create(context, status, &side->rows.host, &side->exchange));
  SS_CHECK(fetch_ghosts(side, sizeof(double), side->inverse_roots.slab));
  if (!fine->modes || fine->mode_count > 1)
    return STARSOLVE_SUCCESS;
  status = ss_task_array_create(ss_scratch_site(fine->site), rows->columns, size, &side->mode);
  if (!status)
    status = ss_task_read(fine->site, fine->modes, (size_t)(rows->rows * size), side->mode.home);
  SS_CHECK(ss_ranks_agree(context, status));
  side->level.modes = side->mode.slab;
  return fetch_ghosts(side, size, side->mode.slab);
}

void ss_side_close(ss_side *side) {
  ss_task_array *arrays[] = {&side->ghosts, &side->mode, &side->inverse_roots, &side->weight,
                             &side->centre};
  for (int32_t k = 0; k < SS_LENGTH(arrays); k++)
    ss_task_array_free(arrays[k]);
  ss_task_rows_free(&side->rows);
  ss_ghosts_free(&side->exchange);
  starsolve_matrix_destroy(side->transposed);
}

starsolve_status ss_side_fetch_rows(const ss_fine_level *fine, const ss_side *side,
                                    starsolve_status status, const ss_task_rows *own,
                                    ss_task_rows *all) {
  if (fine->matrix->context->ranks == 1) {
    *all = ss_task_rows_borrow(own);
    return status;
  }
  ss_host_csr copy = {0};
  if (!status)
    status = ss_task_rows_copy(fine->site, own, own->slabs.values, &copy);
  status = ss_exchange_fetch_rows(&side->exchange, status, &copy);
  if (!status)
    ss_task_rows_take(fine->site, &copy, all);
  ss_host_csr_free(&copy);
  return status;
}
