/* Collects the entries of a factor for a sparse matrix. */
#include "src/base/memory.h"
#include "src/direct/query/export.h"
#include "src/matrix/sparse/compress.h"

starsolve_status ss_triplets_reserve(ss_triplets *triplets, int64_t more) {
  const int64_t count = triplets->count + more;
  SS_CHECK(SS_GROW(triplets->rows, triplets->capacities[0], count));
  SS_CHECK(SS_GROW(triplets->columns, triplets->capacities[1], count));
  return SS_GROW(triplets->values, triplets->capacities[2],
                 count * ss_scalar_size(triplets->like->scalar));
}

/* The triplets and the matrix exist together. */
starsolve_status ss_triplets_expect(ss_triplets *triplets, double entries) {
  const double size = (double)ss_scalar_size(triplets->like->scalar), indices = 20;
  if (entries > SS_MATRIX_LIMIT)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "the factor has %.0f entries for a rank, but a matrix holds at most %d",
                    entries, SS_MATRIX_LIMIT);
  SS_CHECK(ss_memory_check_fits(entries * (2 * size + indices), "the copy of the factor"));
  return ss_triplets_reserve(triplets, (int64_t)entries);
}

void ss_triplets_add(ss_triplets *triplets, int32_t row, int32_t column, double complex value) {
  const ss_layout own = triplets->like->rows;
  const starsolve_scalar scalar = triplets->like->scalar;
  if (row < own.first || row >= own.first + own.own)
    return;
  triplets->rows[triplets->count] = row;
  triplets->columns[triplets->count] = column;
  ss_complex_store(scalar, triplets->values, triplets->count, value);
  triplets->count += ss_complex_load(scalar, triplets->values, triplets->count) != 0;
}

starsolve_status ss_triplets_finish(ss_triplets *triplets, starsolve_status status,
                                    starsolve_matrix **matrix) {
  const starsolve_matrix *like = triplets->like;
  const ss_matrix_request request = {.scalar = like->scalar,
                                     .storage = SS_COO,
                                     .rows = like->rows.own,
                                     .columns = like->rows.own,
                                     .entries = triplets->count,
                                     .major = triplets->rows,
                                     .minor = triplets->columns,
                                     .values = triplets->values,
                                     .flags = STARSOLVE_OWN_SIZES,
                                     .once = true};
  status = ss_matrix_from_arrays(like->context, status, &request, matrix);
  ss_free(triplets->rows);
  ss_free(triplets->columns);
  ss_free(triplets->values);
  if (status == STARSOLVE_ERROR_NOT_FINITE)
    return SS_ERROR(status, "a factor of the unscaled matrix overflows: %s",
                    starsolve_error_detail());
  return status;
}
