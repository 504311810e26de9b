/* Collects the entries of a factor for a sparse matrix. */
#include "src/base/memory.h"
#include "src/direct/query/export.h"
#include "src/matrix/sparse/compress.h"

starsolve_status ss_triples_reserve(ss_triples *triples, int64_t more) {
  const int64_t count = triples->count + more;
  SS_CHECK(SS_GROW(triples->rows, triples->capacities[0], count));
  SS_CHECK(SS_GROW(triples->columns, triples->capacities[1], count));
  return SS_GROW(triples->values, triples->capacities[2],
                 count * ss_scalar_size(triples->like->scalar));
}

/* The triples and the matrix exist together. */
starsolve_status ss_triples_expect(ss_triples *triples, double entries) {
  const double size = (double)ss_scalar_size(triples->like->scalar), indices = 20;
  if (entries > SS_MATRIX_LIMIT)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "the factor has %.0f entries for a rank, but a matrix holds at most %d",
                    entries, SS_MATRIX_LIMIT);
  SS_CHECK(ss_memory_check_fits(entries * (2 * size + indices), "the copy of the factor"));
  return ss_triples_reserve(triples, (int64_t)entries);
}

void ss_triples_add(ss_triples *triples, int32_t row, int32_t column, double complex value) {
  const ss_layout own = triples->like->rows;
  const starsolve_scalar scalar = triples->like->scalar;
  if (row < own.first || row >= own.first + own.own)
    return;
  triples->rows[triples->count] = row;
  triples->columns[triples->count] = column;
  ss_complex_store(scalar, triples->values, triples->count, value);
  triples->count += ss_complex_load(scalar, triples->values, triples->count) != 0;
}

starsolve_status ss_triples_finish(ss_triples *triples, starsolve_status status,
                                   starsolve_matrix **matrix) {
  const starsolve_matrix *like = triples->like;
  const ss_matrix_request request = {.scalar = like->scalar,
                                     .storage = SS_COO,
                                     .rows = like->rows.own,
                                     .columns = like->rows.own,
                                     .entries = triples->count,
                                     .major = triples->rows,
                                     .minor = triples->columns,
                                     .values = triples->values,
                                     .flags = STARSOLVE_OWN_SIZES,
                                     .once = true};
  status = ss_matrix_from_arrays(like->context, status, &request, matrix);
  ss_free(triples->rows);
  ss_free(triples->columns);
  ss_free(triples->values);
  if (status == STARSOLVE_ERROR_NOT_FINITE)
    return SS_ERROR(status, "a factor of the unscaled matrix overflows: %s",
                    starsolve_error_detail());
  return status;
}
