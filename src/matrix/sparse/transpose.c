/* The transpose of a sparse matrix. Each rank transposes its own rows, and sends the rows that come
 * from its ghost columns to their owners. */
#include "src/matrix/sparse/transpose.h"

#include "src/matrix/sparse/exchange.h"
#include "src/matrix/sparse/product.h"

starsolve_status ss_sparse_transpose(const starsolve_matrix *matrix, bool conjugates,
                                     starsolve_matrix **transposed) {
  starsolve_context *context = matrix->context;
  ss_host_csr rows = {0}, columns = {0};
  ss_ghosts exchange = {0};
  ss_held_rows held;
  *transposed = NULL;
  ss_rows_hold(matrix, true, &held);
  starsolve_status status = ss_sequence_peek(&context->sequence);
  status = status ? status : ss_held_rows_join(&held, &rows);
  SS_TRY(ss_exchange_create(context, status, &rows, &exchange));
  status =
      ss_host_csr_transpose(context, &rows, conjugates, rows.rows, matrix->rows.first, &columns);
  SS_TRY(ss_exchange_return_rows(&exchange, status, &columns));
  SS_TRY(ss_sparse_adopt(context, status, false, &columns, transposed));
done:
  ss_host_csr_free(&rows);
  ss_host_csr_free(&columns);
  ss_ghosts_free(&exchange);
  ss_rows_release(&held);
  return ss_matrix_destroy_on_failure(status, transposed);
}
