/* Reads a matrix or a vector file into a table. The format is detected from the content, never
 * from the name. */
#include "src/io/table.h"

#include "src/base/memory.h"

#include <math.h>

/* Whether the file starts with control characters that no text has. */
static bool seems_binary(const ss_source *source) {
  for (const char *at = source->next; at < source->end && at - source->next < 256; at++)
    if ((unsigned char)*at < ' ' && (*at < '\t' || *at > '\r'))
      return true;
  return false;
}

static starsolve_status read_columns(ss_source *source, ss_table *table) {
  const bool binary = seems_binary(source);
  const starsolve_status status = ss_delimited_read(source, table);
  if (status != STARSOLVE_ERROR_FORMAT || !binary)
    return status;
  return SS_ERROR(status,
                  "%s; the file seems to be binary, so save it as text, as numpy.savetxt and "
                  "MATLAB's writematrix do",
                  starsolve_error_detail());
}

static starsolve_status read_table(ss_source *source, ss_table *table) {
  if (ss_market_is_banner(source->next))
    return ss_market_read(source, table);
  if (ss_boeing_test(source))
    return ss_boeing_read(source, table);
  if (table->for_vector)
    return read_columns(source, table);
  const char *line = NULL;
  SS_CHECK(ss_source_data_line(source, &line));
  if (!line)
    return SS_MALFORMED(source, "the file is empty, or holds only comments");
  source->line = 1;
  return SS_MALFORMED(source, "no Matrix Market banner, and no Harwell-Boeing header; the first "
                              "line should be like \"%%%%MatrixMarket matrix coordinate real "
                              "general\"");
}

/* Duplicates are summed. The first value is stored, not added to 0, which would lose -0.
 * False if the sum overflows. */
static bool add_value(const ss_table *table, char *values, int64_t row, int64_t column,
                      ss_number value) {
  const int64_t at = (column - 1) * table->rows + row - 1;
  const ss_number old = ss_scalar_load(table->scalar, values, at);
  if (old.real != 0 || old.imaginary != 0)
    value = (ss_number){old.real + value.real, old.imaginary + value.imaginary};
  ss_scalar_store(table->scalar, values, at, value);
  value = ss_scalar_load(table->scalar, values, at);
  return isfinite(value.real) && isfinite(value.imaginary);
}

static starsolve_status make_dense(const ss_source *source, ss_table *table) {
  char *values = NULL;
  SS_CHECK(SS_NEW_ZEROED(values, table->rows * table->columns * ss_scalar_size(table->scalar)));
  for (int64_t k = 0; k < table->count; k++) {
    ss_number value = ss_scalar_load(table->scalar, table->values, k);
    if (!add_value(table, values, table->row[k], table->column[k], value)) {
      ss_free(values);
      return SS_SOURCE_ERROR(source, STARSOLVE_ERROR_NOT_FINITE,
                             "the sum of the entries at (%d, %d) overflows %s", table->row[k],
                             table->column[k], ss_scalar_name(table->scalar));
    }
    if (table->symmetry == SS_GENERAL || table->row[k] == table->column[k])
      continue;
    value.real *= table->symmetry == SS_SKEW ? -1 : 1;
    value.imaginary *= table->symmetry == SS_SYMMETRIC ? 1 : -1;
    add_value(table, values, table->column[k], table->row[k], value);
  }
  ss_free(table->values);
  table->values = values;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_table_read(starsolve_context *context, const char *path, ss_table *table) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_source source;
  SS_TRY(ss_source_open(context, path, &source));
  SS_TRY(read_table(&source, table));
  if (table->for_vector && !table->dense)
    SS_TRY(make_dense(&source, table));
done:
  ss_source_close(&source);
  return status;
}
