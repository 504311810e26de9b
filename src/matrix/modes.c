/* Stores a matrix's near-null space, such as the rigid-body modes of elasticity, for algebraic
 * multigrid. */
#include "src/base/memory.h"
#include "src/matrix/null_space.h"
#include "src/vector/vector.h"

#include <inttypes.h>
#include <math.h>

static starsolve_status check(const starsolve_matrix *matrix, int64_t point_size,
                              const starsolve_vector *modes) {
  if (point_size < 1 || point_size > SS_MOST_MODES)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a point has from 1 to %d unknowns, not %" PRId64,
                    SS_MOST_MODES, point_size);
  if (matrix->rows.own % point_size != 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%" PRId64 " rows are not a whole number of points of %" PRId64 " unknowns",
                    matrix->rows.own, point_size);
  if (!modes)
    return STARSOLVE_SUCCESS;
  if (modes->columns < 1 || modes->columns > SS_MOST_MODES)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a near-null space has from 1 to %d columns, not %" PRId64, SS_MOST_MODES,
                    modes->columns);
  return ss_vector_check_layout(modes, "modes", matrix->scalar, matrix->rows, modes->columns);
}

starsolve_status ss_matrix_copy_columns(const starsolve_matrix *matrix,
                                        const starsolve_vector *columns, const char *name,
                                        void **values) {
  SS_CHECK(SS_ALLOCATE(*values, columns->rows * columns->columns, ss_scalar_size(columns->scalar),
                       false));
  const int64_t size = ss_scalar_size(columns->scalar);
  SS_CHECK(
      ss_slab_read_region(columns->slab, ss_vector_region(columns), *values, columns->rows * size));
  SS_CHECK(ss_sequence_peek(&columns->context->sequence));
  for (int64_t k = 0; k < columns->rows * columns->columns; k++) {
    const ss_number value = ss_scalar_load(columns->scalar, *values, k);
    if (!isfinite(value.real) || !isfinite(value.imaginary))
      return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE,
                      "the %s is not finite in row %" PRId64 " of column %" PRId64
                      ", counting from 0",
                      name, matrix->rows.first + k % columns->rows, k / columns->rows);
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_matrix_set_near_null_space(starsolve_matrix *matrix, int64_t point_size,
                                                      const starsolve_vector *modes) {
  SS_REQUIRE(matrix);
  const int64_t sizes[] = {point_size, modes ? modes->columns : 0};
  void *values = NULL;
  starsolve_status status = check(matrix, point_size, modes);
  if (!status && modes)
    status = ss_matrix_copy_columns(matrix, modes, "near-null space", &values);
  status = ss_ranks_agree_on(matrix->context, status, "the point size and the number of modes",
                             sizes, SS_LENGTH(sizes));
  if (status) {
    ss_free(values);
    return status;
  }
  ss_free(matrix->modes.values);
  matrix->modes = (ss_modes){(int32_t)sizes[0], (int32_t)sizes[1], values};
  matrix->modes_version++;
  return STARSOLVE_SUCCESS;
}
