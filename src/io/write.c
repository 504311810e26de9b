/* Matrix Market output. */
#include "src/io/sink.h"
#include "src/io/table.h"

#include "src/matrix/matrix.h"
#include "src/runtime/memory.h"

#include <inttypes.h>
#include <starsolve/vector.h>

typedef struct content {
  starsolve_scalar scalar;
  ss_symmetry symmetry;
  int64_t rows, columns;
  int32_t *row_start, *column_index; /* a matrix's */
  char *values;
} content;

static starsolve_status print_banner(ss_sink *sink, const content *data, const char *format) {
  return ss_sink_print(sink, "%%%%MatrixMarket matrix %s %s %s\n", format,
                       ss_scalar_is_complex(data->scalar) ? "complex" : "real",
                       ss_symmetry_name(data->symmetry));
}

static starsolve_status print_value(ss_sink *sink, const content *data, int64_t index) {
  const int digits = ss_scalar_is_single(data->scalar) ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
  const ss_number value = ss_scalar_load(data->scalar, data->values, index);
  if (ss_scalar_is_complex(data->scalar))
    return ss_sink_print(sink, "%.*g %.*g\n", digits, value.real, digits, value.imaginary);
  return ss_sink_print(sink, "%.*g\n", digits, value.real);
}

static bool is_written(const content *data, int32_t row, int32_t entry) {
  return data->symmetry == SS_GENERAL || data->column_index[entry] <= row;
}

static starsolve_status print_matrix(ss_sink *sink, const void *argument) {
  const content *data = argument;
  int64_t entries = 0;
  for (int32_t i = 0; i < data->rows; i++)
    for (int32_t k = data->row_start[i]; k < data->row_start[i + 1]; k++)
      entries += is_written(data, i, k);
  SS_CHECK(print_banner(sink, data, "coordinate"));
  SS_CHECK(ss_sink_print(sink, "%" PRId64 " %" PRId64 " %" PRId64 "\n", data->rows, data->columns,
                         entries));
  for (int32_t i = 0; i < data->rows; i++)
    for (int32_t k = data->row_start[i]; k < data->row_start[i + 1] && is_written(data, i, k);
         k++) {
      SS_CHECK(ss_sink_print(sink, "%" PRId32 " %" PRId32 " ", i + 1, data->column_index[k] + 1));
      SS_CHECK(print_value(sink, data, k));
    }
  return STARSOLVE_SUCCESS;
}

static ss_symmetry symmetry_of(uint32_t layout, starsolve_scalar scalar) {
  if (!(layout & (STARSOLVE_LOWER | STARSOLVE_UPPER)))
    return SS_GENERAL;
  if (layout & STARSOLVE_SKEW)
    return SS_SKEW;
  return ss_scalar_is_complex(scalar) && !(layout & STARSOLVE_SYMMETRIC) ? SS_HERMITIAN
                                                                         : SS_SYMMETRIC;
}

starsolve_status starsolve_matrix_write(const starsolve_matrix *matrix, const char *path) {
  SS_REQUIRE(matrix);
  SS_REQUIRE(path);
  starsolve_status status = STARSOLVE_SUCCESS;
  content data = {0};
  double entries = 0;
  if (!ss_matrix_is_sparse(matrix))
    return ss_matrix_refuse(matrix, "be written as a coordinate file");
  SS_TRY(starsolve_matrix_get_shape(matrix, &data.scalar, &data.rows, &data.columns));
  SS_TRY(starsolve_matrix_get_stat(matrix, "nnz", &entries));
  data.symmetry = symmetry_of(matrix->layout, data.scalar);
  SS_TRY(SS_NEW(data.row_start, data.rows + 1));
  SS_TRY(SS_NEW(data.column_index, (int64_t)entries));
  SS_TRY(SS_NEW(data.values, (int64_t)entries * ss_scalar_size(data.scalar)));
  SS_TRY(starsolve_matrix_get_csr(matrix, 0, data.row_start, data.column_index, data.values));
  SS_TRY(ss_sink_write_file(path, print_matrix, &data));
done:
  ss_free(data.row_start);
  ss_free(data.column_index);
  ss_free(data.values);
  return status;
}

static starsolve_status print_vector(ss_sink *sink, const void *argument) {
  const content *data = argument;
  SS_CHECK(print_banner(sink, data, "array"));
  SS_CHECK(ss_sink_print(sink, "%" PRId64 " %" PRId64 "\n", data->rows, data->columns));
  for (int64_t k = 0; k < data->rows * data->columns; k++)
    SS_CHECK(print_value(sink, data, k));
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_vector_write(const starsolve_vector *vector, const char *path) {
  SS_REQUIRE(vector);
  SS_REQUIRE(path);
  starsolve_status status = STARSOLVE_SUCCESS;
  content data = {0};
  SS_TRY(starsolve_vector_get_shape(vector, &data.scalar, &data.rows, &data.columns));
  SS_TRY(SS_NEW(data.values, data.rows * data.columns * ss_scalar_size(data.scalar)));
  SS_TRY(starsolve_vector_get_values(vector, 0, data.values));
  SS_TRY(ss_sink_write_file(path, print_vector, &data));
done:
  ss_free(data.values);
  return status;
}
