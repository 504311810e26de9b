/* Replicates a distributed sparse matrix on every rank, by all-gathers of its compressed rows. */
#include "src/matrix/sparse/replica.h"

#include "src/base/memory.h"
#include "src/matrix/sparse/row_block.h"

/* `entries` has the first entry of each rank. */
static starsolve_status share_values(const starsolve_matrix *matrix, const int64_t *entries,
                                     char *values) {
  const starsolve_context *context = matrix->context;
  const int64_t size = ss_scalar_size(matrix->scalar);
  SS_CHECK(
      ss_ranks_agree(context, starsolve_matrix_get_csr(matrix, 0, NULL, NULL,
                                                       values + entries[context->rank] * size)));
  ss_ranks_all_gather(context, values, size, entries);
  return STARSOLVE_SUCCESS;
}

static starsolve_status share_pattern(const starsolve_matrix *matrix, const int64_t *entries,
                                      starsolve_matrix *replica) {
  const starsolve_context *context = matrix->context;
  const int64_t first = entries[context->rank];
  int32_t *start = replica->host.start + matrix->rows.first;
  int64_t *rows = NULL;
  SS_CHECK(ss_ranks_starts(
      context, starsolve_matrix_get_csr(matrix, 0, start, replica->host.index + first, NULL),
      matrix->rows.own, &rows));
  for (int64_t i = 0; i < matrix->rows.own; i++)
    start[i] += (int32_t)first;
  ss_ranks_all_gather(context, replica->host.start, sizeof *start, rows);
  ss_ranks_all_gather(context, replica->host.index, sizeof *start, entries);
  replica->host.start[matrix->rows.total] = (int32_t)matrix->nnz;
  ss_free(rows);
  return STARSOLVE_SUCCESS;
}

static void copy_properties(const starsolve_matrix *matrix, starsolve_matrix *replica) {
  replica->flags = matrix->flags;
  replica->hermitian = matrix->hermitian;
  replica->version = matrix->version;
}

starsolve_status ss_replica_create(const starsolve_matrix *matrix, starsolve_matrix **replica) {
  starsolve_status status = STARSOLVE_SUCCESS;
  int64_t *entries = NULL;
  *replica = NULL;
  SS_TRY(
      ss_ranks_agree(matrix->context,
                     ss_matrix_begin_rows(matrix->context->self, matrix->scalar, matrix->rows.total,
                                          matrix->columns.total, matrix->nnz, replica)));
  (*replica)->value_map.mirror = ss_matrix_row_block(matrix).inner->value_map.mirror;
  SS_TRY(ss_ranks_starts(matrix->context, status, ss_row_block_nnz(ss_matrix_row_block(matrix)),
                         &entries));
  SS_TRY(share_pattern(matrix, entries, *replica));
  SS_TRY(share_values(matrix, entries, (*replica)->host.values));
  SS_TRY(ss_ranks_agree(matrix->context, ss_matrix_finish(*replica)));
  copy_properties(matrix, *replica);
done:
  ss_free(entries);
  return ss_matrix_destroy_on_failure(status, replica);
}

starsolve_status ss_replica_update(const starsolve_matrix *matrix, starsolve_matrix *replica) {
  int64_t *entries = NULL;
  SS_CHECK(ss_ranks_starts(matrix->context, STARSOLVE_SUCCESS,
                           ss_row_block_nnz(ss_matrix_row_block(matrix)), &entries));
  const starsolve_status status =
      share_values(matrix, entries, ss_slab_acquire(replica->csr.values, STARPU_W));
  ss_slab_release(replica->csr.values);
  ss_free(entries);
  copy_properties(matrix, replica);
  return status;
}
