/* Matrix Market input: a banner, comments, a line of sizes, then one entry a line. */
#include "src/io/table.h"

#include "src/base/memory.h"

#include <inttypes.h>
#include <string.h>

typedef struct header {
  bool is_array, is_pattern;
  bool one_column; /* the object "vector", whose lines leave out the column */
  int64_t entries, size_line;
} header;

/* The text after the banner's first word, or NULL. Some writers lose a % to printf. */
static const char *after_banner(const char *text) {
  text += strspn(text, " \t\r\n");
  if (*text != '%')
    return NULL;
  text += strspn(text, "% \t");
  return ss_starts_with(text, "matrixmarket") ? text + strlen("matrixmarket") : NULL;
}

bool ss_market_is_banner(const char *line) {
  return after_banner(line) != NULL;
}

/* Finds the next word in `choices`, which ends with NULL. */
static starsolve_status choose(const ss_source *source, const char **cursor, const char *what,
                               const char *const *choices, const char *advice, int32_t *choice) {
  const char *word = ss_skip_blanks(*cursor);
  const size_t length = strcspn(word, " \t\r");
  *cursor = word + length;
  for (*choice = 0; choices[*choice]; ++*choice)
    if (strlen(choices[*choice]) == length && ss_starts_with(word, choices[*choice]))
      return STARSOLVE_SUCCESS;
  if (length == 0)
    return SS_MALFORMED(source, "the banner lacks the %s: %s", what, advice);
  return SS_MALFORMED(source, "the banner's %s is \"%s\"; it must be %s", what,
                      ss_quote_word(word).text, advice);
}

static starsolve_status read_banner(ss_source *source, ss_table *table, header *head) {
  static const char *const objects[] = {"matrix", "vector", NULL};
  static const char *const formats[] = {"coordinate", "array", NULL};
  static const char *const fields[] = {"pattern", "complex",          "real", "double",
                                       "integer", "unsigned-integer", NULL};
  static const char *const symmetries[] = {"general", "symmetric", "hermitian", "skew-symmetric",
                                           NULL};
  const char *line = NULL;
  do
    SS_CHECK(ss_source_line(source, &line));
  while (line && !after_banner(line));
  line = line ? after_banner(line) : "";
  int32_t object = 0, format = 0, field = 0, symmetry = 0;
  SS_CHECK(choose(source, &line, "object", objects, "matrix or vector", &object));
  SS_CHECK(choose(source, &line, "format", formats, "coordinate or array", &format));
  SS_CHECK(choose(source, &line, "field", fields, "real, integer, complex or pattern", &field));
  SS_CHECK(choose(source, &line, "symmetry", symmetries,
                  "general, symmetric, hermitian or skew-symmetric", &symmetry));
  *head = (header){.one_column = object == 1, .is_array = format == 1, .is_pattern = field == 0};
  if (head->is_array && head->is_pattern)
    return SS_MALFORMED(source, "an array cannot have the field pattern");
  table->is_complex = field == 1;
  table->symmetry = (ss_symmetry)symmetry;
  table->dense = head->is_array && table->for_vector && table->symmetry == SS_GENERAL;
  return STARSOLVE_SUCCESS;
}

static starsolve_status read_size(const ss_source *source, const char **cursor, const char *what,
                                  int64_t *size) {
  SS_CHECK(ss_source_integer(source, cursor, what, size));
  return *size >= 0 ? STARSOLVE_SUCCESS
                    : SS_MALFORMED(source, "the %s is negative: %" PRId64, what, *size);
}

static starsolve_status read_sizes(ss_source *source, ss_table *table, header *head) {
  const char *line = NULL;
  SS_CHECK(ss_source_data_line(source, &line));
  if (!line)
    return SS_MALFORMED(source, "the file ends before the line of sizes");
  head->size_line = source->line;
  table->columns = 1;
  SS_CHECK(read_size(source, &line, "number of rows", &table->rows));
  if (!head->one_column)
    SS_CHECK(read_size(source, &line, "number of columns", &table->columns));
  if (!head->is_array)
    SS_CHECK(read_size(source, &line, "number of entries", &head->entries));
  if (!ss_line_ended(line))
    return SS_MALFORMED(source, "unexpected \"%s\" after the sizes%s", ss_quote_word(line).text,
                        head->is_array ? "; if entries have indices, the format is coordinate"
                                       : "");
  if (head->is_array) {
    if (__builtin_mul_overflow(table->rows, table->columns, &head->entries))
      return SS_MALFORMED(source, "no file can hold an array of %" PRId64 " x %" PRId64,
                          table->rows, table->columns);
    if (table->symmetry != SS_GENERAL && table->rows == table->columns)
      head->entries =
          (head->entries - table->rows) / 2 + (table->symmetry == SS_SKEW ? 0 : table->rows);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status read_value(const ss_source *source, const char **cursor,
                                   const ss_table *table, ss_number *value) {
  const ss_decimal_style style = {.single = ss_scalar_is_single(table->scalar)};
  if (!table->is_complex)
    return ss_source_real(source, cursor, "value", &style, 0, &value->real);
  /* Fortran's list-directed output and C++'s streams write (re,im). */
  *cursor = ss_skip_blanks(*cursor);
  const bool paired = **cursor == '(';
  *cursor += paired;
  SS_CHECK(ss_source_real(source, cursor, "real part", &style, paired ? ',' : 0, &value->real));
  *cursor = ss_skip_blanks(*cursor);
  *cursor += paired && **cursor == ',';
  SS_CHECK(ss_source_real(source, cursor, "imaginary part", &style, paired ? ')' : 0,
                          &value->imaginary));
  *cursor = ss_skip_blanks(*cursor);
  if (paired && **cursor != ')')
    return SS_MALFORMED(source, "the complex value lacks its closing parenthesis");
  *cursor += paired;
  return STARSOLVE_SUCCESS;
}

/* In an array the caller gives the place; in a coordinate file the line does. */
static starsolve_status read_entry(const ss_source *source, const char *line, const header *head,
                                   int64_t row, int64_t column, ss_table *table) {
  ss_number value = {1, 0};
  if (!head->is_array) {
    SS_CHECK(ss_source_integer(source, &line, "row index", &row));
    if (!head->one_column)
      SS_CHECK(ss_source_integer(source, &line, "column index", &column));
  }
  if (!head->is_pattern)
    SS_CHECK(read_value(source, &line, table, &value));
  if (!ss_line_ended(line))
    return SS_MALFORMED(source, "unexpected \"%s\": the banner calls for %s%s on each line",
                        ss_quote_word(line).text, head->is_array ? "" : "the indices and ",
                        head->is_pattern    ? "no value"
                        : table->is_complex ? "one complex value"
                                            : "one real value");
  /* An array cannot leave its zeros out, so they say nothing about the pattern. */
  if (head->is_array && !table->for_vector && value.real == 0 && value.imaginary == 0)
    return STARSOLVE_SUCCESS;
  SS_CHECK(table->dense ? ss_table_append(table) : ss_table_append_at(table, source, row, column));
  ss_scalar_store(table->scalar, table->values, table->count - 1, value);
  return STARSOLVE_SUCCESS;
}

/* Reads to the end, and compares the number of entries with the header's. */
static starsolve_status check_count(ss_source *source, const header *head, int64_t found) {
  SS_CHECK(ss_source_count_rest(source, &found));
  if (found == head->entries)
    return STARSOLVE_SUCCESS;
  return SS_MALFORMED(
      source, "too %s entries: line %" PRId64 " promises %" PRId64 ", but the file holds %" PRId64,
      found < head->entries ? "few" : "many", head->size_line, head->entries, found);
}

/* Where a column of an array starts: symmetric ones hold the lower triangle. */
static int64_t first_row(const ss_table *table, int64_t column) {
  return table->symmetry == SS_GENERAL ? 1 : column + (table->symmetry == SS_SKEW);
}

starsolve_status ss_market_read(ss_source *source, ss_table *table) {
  header head = {0};
  SS_CHECK(read_banner(source, table, &head));
  SS_CHECK(read_sizes(source, table, &head));
  /* An entry takes two bytes or more. A header that cannot be true is the file's fault, and must
   * not be reported as a lack of memory. */
  if (2 * (double)head.entries > ss_source_most_bytes(source))
    SS_CHECK(check_count(source, &head, 0));
  SS_CHECK(ss_table_begin(table, source, head.entries));

  int64_t found = 0, column = 1, row = first_row(table, 1);
  const int32_t parts = head.is_pattern ? 0 : 1 + table->is_complex;
  for (; found < head.entries; found++) {
    if (!head.is_array && !head.one_column)
      found += ss_market_read_fast(source, parts, head.entries - found - 1, table);
    const char *line = NULL;
    SS_CHECK(ss_source_data_line(source, &line));
    if (!line)
      break;
    const starsolve_status status = read_entry(source, line, &head, row, column, table);
    if (status != STARSOLVE_SUCCESS) {
      /* A file that was cut off usually ends within an entry: the count is the better clue. */
      if (source->drained && source->next == source->end && found + 1 < head.entries)
        ss_error_set_detail("%s (the file ends here, after %" PRId64 " of %" PRId64 " entries)",
                            starsolve_error_detail(), found, head.entries);
      return status;
    }
    if (head.is_array && ++row > table->rows)
      row = first_row(table, ++column);
  }
  return check_count(source, &head, found);
}
