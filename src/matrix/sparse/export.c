/* Copies a sparse matrix's rows into a caller's CSR arrays, on the host or on a device. */
#include "src/base/memory.h"
#include "src/matrix/sparse/compress.h"
#include "src/matrix/sparse/row_block.h"

static starsolve_status copy_rows(const starsolve_matrix *matrix, uint32_t flags, void *row_start,
                                  void *column_index, char *values) {
  ss_held_rows held;
  int64_t *columns = NULL, p = 0;
  ss_rows_hold(matrix, values, &held);
  const starsolve_status status = SS_NEW(columns, held.rows.longest);
  if (row_start)
    ss_index_store(row_start, flags, 0, 0);
  for (int32_t i = 0; !status && i < matrix->rows.own; i++) {
    const int32_t count = held.rows.read(
        &held, i, columns, values ? values + p * ss_scalar_size(matrix->scalar) : NULL);
    for (int32_t k = 0; column_index && k < count; k++)
      ss_index_store(column_index, flags, p + k, columns[k]);
    p += count;
    if (row_start)
      ss_index_store(row_start, flags, i + 1, p);
  }
  ss_rows_release(&held);
  ss_free(columns);
  return status;
}

starsolve_status starsolve_matrix_get_csr(const starsolve_matrix *matrix, uint32_t flags,
                                          void *row_start, void *column_index, void *values) {
  SS_REQUIRE(matrix);
  if (!ss_matrix_is_sparse(matrix))
    return ss_matrix_refuse(matrix, "give compressed rows");
  SS_CHECK(ss_flags_check(flags, SS_INDEX_FLAGS));
  if (column_index && matrix->columns.total > INT32_MAX && !(flags & STARSOLVE_INDEX64))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%" PRId64 " columns need STARSOLVE_INDEX64",
                    matrix->columns.total);
  const ss_row_block block = ss_matrix_row_block(matrix);
  const int64_t nnz = ss_row_block_nnz(block), index_size = ss_index_size(flags);
  const int64_t value_bytes = nnz * ss_scalar_size(matrix->scalar);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_output_array out[3] = {{0}};
  SS_TRY(ss_output_open(row_start, (matrix->rows.own + 1) * index_size, &out[0]));
  SS_TRY(ss_output_open(column_index, nnz * index_size, &out[1]));
  if (block.outer)
    SS_TRY(ss_output_open(values, value_bytes, &out[2]));
  else if (values)
    SS_TRY(ss_slab_read(block.inner->csr.values, value_bytes, 1, values, 0));
  if (out[0].host || out[1].host || out[2].host)
    SS_TRY(copy_rows(matrix, flags, out[0].host, out[1].host, out[2].host));
done:
  for (int32_t k = 0; k < SS_LENGTH(out); k++)
    status = ss_output_close(&out[k], status);
  return status ? status : ss_sequence_peek(&matrix->context->sequence);
}
