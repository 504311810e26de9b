/* Stores a matrix's near-null space, such as the rigid-body modes of elasticity, for algebraic
 * multigrid. */
#include "src/base/memory.h"
#include "src/matrix/matrix.h"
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

static starsolve_status copy(const starsolve_matrix *matrix, const starsolve_vector *modes,
                             void **values) {
  SS_CHECK(
      SS_ALLOCATE(*values, modes->rows * modes->columns, ss_scalar_size(modes->scalar), false));
  const int64_t size = ss_scalar_size(modes->scalar);
  SS_CHECK(ss_slab_read_region(modes->slab, ss_vector_region(modes), *values, modes->rows * size));
  SS_CHECK(ss_sequence_peek(&modes->context->sequence));
  for (int64_t k = 0; k < modes->rows * modes->columns; k++) {
    const ss_number value = ss_scalar_load(modes->scalar, *values, k);
    if (!isfinite(value.real) || !isfinite(value.imaginary))
      return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE,
                      "the near-null space is not finite in row %" PRId64 " of column %" PRId64
                      ", counting from 0",
                      matrix->rows.first + k % modes->rows, k / modes->rows);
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
    status = copy(matrix, modes, &values);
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
