/* Stores the null space that a caller declares, as an orthonormal basis. Gram-Schmidt runs twice
 * over each column, in double precision, and drops a column that depends on those before it. */
#include "src/matrix/null_space.h"

#include "src/base/scalar_complex.h"
#include "src/vector/vector.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_COLUMNS = 1024 /* as many as a direct method finds */ };

typedef struct {
  const starsolve_matrix *matrix;
  double complex *columns, *dots; /* the basis so far, and then the column that is being added */
  int32_t count;
} process;

static double complex *column_at(const process *work, int64_t k) {
  return work->columns + k * work->matrix->rows.own;
}

/* Of the new column with each of the basis, and last with itself. */
static void take_dots(const process *work) {
  const double complex *w = column_at(work, work->count);
  for (int32_t k = 0; k <= work->count; k++) {
    const double complex *v = column_at(work, k);
    long double complex sum = 0;
    for (int64_t i = 0; i < work->matrix->rows.own; i++)
      sum += conj(v[i]) * w[i];
    work->dots[k] = (double complex)sum;
  }
  ss_ranks_all_reduce(work->matrix->context, SS_REDUCE_SUM, (double *)work->dots,
                      2 * ((int64_t)work->count + 1));
}

static void add_column(process *work, const void *values, int64_t column) {
  const starsolve_matrix *matrix = work->matrix;
  const int64_t rows = matrix->rows.own;
  double complex *w = column_at(work, work->count);
  double largest = 0, before = 0;
  for (int64_t i = 0; i < rows; i++) {
    w[i] = ss_complex_load(matrix->scalar, values, column * rows + i);
    largest = fmax(largest, fmax(fabs(creal(w[i])), fabs(cimag(w[i]))));
  }
  ss_ranks_all_reduce(matrix->context, SS_REDUCE_MAX, &largest, 1);
  for (int64_t i = 0; i < rows && largest > 0; i++)
    w[i] /= largest;
  for (int32_t pass = 0; pass < 2; pass++) {
    take_dots(work);
    before = fmax(before, creal(work->dots[work->count]));
    for (int32_t k = 0; k < work->count; k++)
      for (int64_t i = 0; i < rows; i++)
        w[i] -= work->dots[k] * column_at(work, k)[i];
  }
  /* The second pass removed only rounding errors, so the norm is that which it found. */
  const double norm = sqrt(creal(work->dots[work->count]));
  if (norm <= 100 * ss_scalar_epsilon(matrix->scalar) * sqrt(before))
    return;
  take_dots(work);
  for (int64_t i = 0; i < rows; i++)
    w[i] /= sqrt(creal(work->dots[work->count]));
  work->count++;
}

starsolve_status ss_null_space_orthonormalize(const starsolve_matrix *matrix,
                                              starsolve_status status, ss_null_space *space) {
  const int64_t rows = matrix->rows.own;
  process work = {.matrix = matrix};
  if (!status && (SS_NEW(work.columns, rows * space->count) || SS_NEW(work.dots, space->count)))
    status = STARSOLVE_ERROR_MEMORY;
  SS_TRY(ss_ranks_agree(matrix->context, status));
  for (int32_t column = 0; column < space->count; column++)
    add_column(&work, space->values, column);
  space->count = work.count;
  for (int64_t k = 0; k < rows * work.count; k++)
    ss_scalar_store(matrix->scalar, space->values, k,
                    (ss_number){creal(work.columns[k]), cimag(work.columns[k])});
done:
  ss_free(work.columns);
  ss_free(work.dots);
  return status;
}

static starsolve_status check(const starsolve_matrix *matrix, starsolve_transposition transposition,
                              const starsolve_vector *basis) {
  if (transposition != STARSOLVE_PLAIN && transposition != STARSOLVE_ADJOINT)
    return SS_ERROR(
        STARSOLVE_ERROR_ARGUMENT,
        "a null space is declared for STARSOLVE_PLAIN or STARSOLVE_ADJOINT, not for the "
        "transposition %d",
        (int)transposition);
  if (matrix->rows.total != matrix->columns.total)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a null space is declared for a square matrix, and this is %" PRId64
                    " x %" PRId64,
                    matrix->rows.total, matrix->columns.total);
  if (!basis)
    return STARSOLVE_SUCCESS;
  if (basis->columns > MOST_COLUMNS)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a null space has at most %d columns, not %" PRId64,
                    MOST_COLUMNS, basis->columns);
  return ss_vector_check_layout(basis, "basis", matrix->scalar, matrix->rows, basis->columns);
}

starsolve_status starsolve_matrix_set_null_space(starsolve_matrix *matrix,
                                                 starsolve_transposition transposition,
                                                 const starsolve_vector *basis) {
  SS_REQUIRE(matrix);
  const int64_t alike[] = {transposition, basis ? basis->columns : 0};
  ss_null_space space = {0};
  starsolve_status status = check(matrix, transposition, basis);
  if (!status && alike[1] > 0) {
    space.count = (int32_t)alike[1];
    status = ss_matrix_copy_columns(matrix, basis, "null space", &space.values);
  }
  SS_TRY(ss_ranks_agree_on(matrix->context, status, "the side and the columns of the null space",
                           alike, SS_LENGTH(alike)));
  SS_TRY(ss_null_space_orthonormalize(matrix, status, &space));
  ss_null_space *kept = &matrix->null_spaces[transposition == STARSOLVE_ADJOINT];
  ss_free(kept->values);
  *kept = space;
  space.values = NULL;
  matrix->modes_version++;
done:
  ss_free(space.values);
  return status;
}
