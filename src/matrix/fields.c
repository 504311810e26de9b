/* Stores which of a matrix's unknowns belong to its second field, for the field split. */
#include "src/matrix/matrix.h"

#include <inttypes.h>

static starsolve_status copy(const starsolve_matrix *matrix, const int32_t *given, bool **second) {
  const int32_t base = ss_index_base(matrix->flags);
  ss_array array = {0};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(SS_NEW(*second, matrix->rows.own));
  SS_TRY(ss_array_open(given, matrix->rows.own, sizeof *given, "fields", &array));
  for (int64_t i = 0; i < matrix->rows.own; i++) {
    const int32_t field = ((const int32_t *)array.data)[i];
    if (field != 0 && field != 1)
      SS_TRY(SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "row %" PRId64 ", counting from %d, is in field %d; the fields are 0 and 1",
                      matrix->rows.first + i + base, base, field));
    (*second)[i] = field;
  }
done:
  ss_free(array.copy);
  return status;
}

/* A rank with no rows may give NULL either way. */
starsolve_status starsolve_matrix_set_fields(starsolve_matrix *matrix, const int32_t *fields) {
  SS_REQUIRE(matrix);
  const bool is_given = ss_ranks_combine(matrix->context, SS_REDUCE_MAX, fields != NULL);
  bool *second = NULL;
  const starsolve_status status =
      ss_ranks_agree(matrix->context, is_given ? copy(matrix, fields, &second) : STARSOLVE_SUCCESS);
  if (status) {
    ss_free(second);
    return status;
  }
  ss_free(matrix->in_second_field);
  matrix->in_second_field = second;
  matrix->modes_version++;
  return STARSOLVE_SUCCESS;
}
