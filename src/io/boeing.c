/* Harwell-Boeing and Rutherford-Boeing input: four or five header lines, then compressed columns
 * as three runs of Fortran fields (pointers, row indices, values), then any right-hand sides. */
#include "src/io/table.h"

#include "src/runtime/memory.h"

#include <inttypes.h>
#include <string.h>

enum { WIDEST_FIELD = 127, POINTERS = 0, INDICES, VALUES, RIGHT_SIDES, FORMATS };

/* A format such as (1P,4D20.12): `repeat` fields a line, each `width` columns wide. */
typedef struct format {
  int32_t repeat, width;
  ss_decimal_style style;
} format;

typedef struct header {
  char type[3], right_type;
  int64_t rows, columns, entries, right_sides, right_entries;
  format formats[FORMATS];
} header;

/* A run of fields, which starts on a new line. */
typedef struct run {
  ss_source *source;
  const format *format;
  const char *what, *cursor;
  int64_t count, taken;
  bool by_words; /* the present line is split at blanks, not at columns */
  char field[WIDEST_FIELD + 1];
} run;

static bool is_one_of(char c, const char *set) {
  return c && strchr(set, ss_lower(c));
}

bool ss_boeing_test(const ss_source *source) {
  const char *line = source->next;
  for (int32_t skipped = 0; skipped < 2; skipped++) {
    line = strchr(line, source->newline);
    if (!line++)
      return false;
  }
  line = ss_skip_blanks(line);
  return is_one_of(line[0], "rcipq") && is_one_of(line[1], "suhzr") && is_one_of(line[2], "ae") &&
         ss_is_blank(line[3]) && ss_is_digit(*ss_skip_blanks(line + 3));
}

static int32_t small_number(const char **cursor, int32_t absent) {
  if (!ss_is_digit(**cursor))
    return absent;
  int32_t value = 0;
  for (; ss_is_digit(**cursor); ++*cursor)
    value = SS_MIN(value * 10 + (**cursor - '0'), 9999);
  return value;
}

/* Reads the inside of a format, lower case and without blanks: one edit descriptor, perhaps after
 * a scale factor or, within a repeated group, after a gap. */
static bool parse_descriptor(const char *at, format *result) {
  *result = (format){.repeat = 1, .style.fortran = true};
  int32_t gap = 0;
  for (;; at++) {
    const bool negative = *at == '-';
    at += negative;
    const int32_t number = small_number(&at, 1);
    if (*at == 'p')
      result->style.scale = negative ? -number : number;
    else if (*at == 'x')
      gap += number;
    else if (*at != ',')
      result->repeat = SS_MIN(result->repeat * number, 9999);
    if (!is_one_of(*at, "px,("))
      break;
  }
  if (!is_one_of(*at, "iedfg"))
    return false;
  const bool integer = *at++ == 'i';
  at += is_one_of(*at, "sn");
  result->width = small_number(&at, 0) + gap;
  at += *at == '.';
  const int32_t decimals = small_number(&at, 0);
  result->style.decimals = integer ? 0 : decimals;
  at += *at == 'e';
  small_number(&at, 0);
  return at[strspn(at, ")")] == 0 && result->repeat > 0 && result->width > gap &&
         result->width <= WIDEST_FIELD;
}

static starsolve_status read_format(const ss_source *source, const char **cursor, const char *what,
                                    format *result) {
  const char *at = ss_skip_blanks(*cursor);
  if (*at != '(')
    return SS_MALFORMED(source, "the Fortran format of the %s is missing", what);
  char text[48] = "";
  size_t length = 0;
  int32_t depth = 0;
  do {
    depth += (*at == '(') - (*at == ')');
    if (!ss_is_blank(*at))
      text[length++] = ss_lower(*at);
  } while (*++at && depth > 0 && length + 1 < sizeof text);
  *cursor = at;
  if (depth == 0 && parse_descriptor(text, result))
    return STARSOLVE_SUCCESS;
  return SS_MALFORMED(source,
                      "cannot read the Fortran format %s of the %s; it must repeat one field, as "
                      "(16I5) and (1P,4E20.12) do",
                      ss_quote_word(text).text, what);
}

static starsolve_status header_line(ss_source *source, const char **line) {
  SS_CHECK(ss_source_line(source, line));
  return *line ? STARSOLVE_SUCCESS : SS_MALFORMED(source, "the file ends within its header");
}

static starsolve_status read_count(const ss_source *source, const char **cursor, const char *what,
                                   int64_t *count) {
  SS_CHECK(ss_source_integer(source, cursor, what, count));
  return *count >= 0 && *count < INT64_MAX / 2
             ? STARSOLVE_SUCCESS
             : SS_MALFORMED(source, "the %s cannot be %" PRId64, what, *count);
}

static starsolve_status read_header(ss_source *source, header *head) {
  const char *line = NULL;
  SS_CHECK(header_line(source, &line));
  SS_CHECK(header_line(source, &line));
  int64_t lines[5] = {0}; /* in all, then of each run; only the last is needed */
  for (int32_t k = 0; k < SS_LENGTH(lines) && !ss_line_ended(line); k++)
    SS_CHECK(read_count(source, &line, "count of lines", &lines[k]));
  const bool has_right_sides = lines[4] > 0;

  SS_CHECK(header_line(source, &line));
  line = ss_skip_blanks(line);
  for (int32_t k = 0; k < 3; k++)
    head->type[k] = ss_lower(*line++);
  if (head->type[2] == 'e')
    return SS_SOURCE_ERROR(source, STARSOLVE_ERROR_UNSUPPORTED,
                           "the matrix is a list of elements; assemble it first");
  SS_CHECK(read_count(source, &line, "number of rows", &head->rows));
  SS_CHECK(read_count(source, &line, "number of columns", &head->columns));
  SS_CHECK(read_count(source, &line, "number of entries", &head->entries));
  if ((double)head->columns + (double)head->entries > ss_source_most_bytes(source))
    return SS_MALFORMED(source,
                        "the header promises %" PRId64 " columns and %" PRId64
                        " entries, more than a file of %" PRId64 " bytes can hold",
                        head->columns, head->entries, source->file_bytes);

  SS_CHECK(header_line(source, &line));
  SS_CHECK(read_format(source, &line, "pointers", &head->formats[POINTERS]));
  SS_CHECK(read_format(source, &line, "row indices", &head->formats[INDICES]));
  if (!is_one_of(head->type[0], "pq"))
    SS_CHECK(read_format(source, &line, "values", &head->formats[VALUES]));
  if (!has_right_sides)
    return STARSOLVE_SUCCESS;
  SS_CHECK(read_format(source, &line, "right-hand sides", &head->formats[RIGHT_SIDES]));

  SS_CHECK(header_line(source, &line));
  line = ss_skip_blanks(line);
  head->right_type = ss_lower(*line);
  if (!is_one_of(*line, "fm"))
    return SS_MALFORMED(source, "the type of the right-hand sides is \"%s\", not F or M",
                        ss_quote_word(line).text);
  line += strcspn(line, "0123456789");
  SS_CHECK(read_count(source, &line, "number of right-hand sides", &head->right_sides));
  if (head->right_type == 'm')
    SS_CHECK(read_count(source, &line, "number of their entries", &head->right_entries));
  return STARSOLVE_SUCCESS;
}

static int64_t count_words(const char *line) {
  int64_t count = 0;
  for (line = ss_skip_blanks(line); *line; line = ss_skip_blanks(line + strcspn(line, " \t\r")))
    count++;
  return count;
}

/* Copies the next field, without its blanks, to fields->field. Fields may touch, so columns
 * delimit them. But some writers miss the widths they declare, so a line that has exactly one word
 * for each field is split at its blanks. */
static starsolve_status next_field(run *fields) {
  const int32_t repeat = fields->format->repeat;
  if (fields->taken % repeat == 0) {
    do
      SS_CHECK(ss_source_line(fields->source, &fields->cursor));
    while (fields->cursor && !*ss_skip_blanks(fields->cursor));
    if (!fields->cursor)
      fields->cursor = "";
    fields->by_words = count_words(fields->cursor) == SS_MIN(repeat, fields->count - fields->taken);
  }
  const char *at = fields->by_words ? ss_skip_blanks(fields->cursor) : fields->cursor;
  const size_t width =
      fields->by_words ? strcspn(at, " \t\r") : strnlen(at, (size_t)fields->format->width);
  if (width > WIDEST_FIELD)
    return SS_MALFORMED(fields->source, "a field is wider than %d columns", WIDEST_FIELD);
  size_t length = 0;
  for (size_t k = 0; k < width; k++) {
    /* Fortran would join "1 2" into 12. Far more likely, the columns are not as declared. */
    if (length > 0 && ss_is_digit(at[k]) && ss_is_blank(at[k - 1]) &&
        !is_one_of(fields->field[length - 1], "edq+-"))
      return SS_MALFORMED(fields->source,
                          "the line does not hold the %" PRId64 " fields of %d columns that the "
                          "header calls for",
                          SS_MIN(repeat, fields->count - fields->taken / repeat * repeat),
                          fields->format->width);
    if (!ss_is_blank(at[k]))
      fields->field[length++] = at[k];
  }
  fields->field[length] = 0;
  fields->cursor = at + width;
  if (length == 0)
    return SS_MALFORMED(fields->source,
                        "too few %s fields: the header promises %" PRId64
                        ", but they end after %" PRId64,
                        fields->what, fields->count, fields->taken);
  fields->taken++;
  return STARSOLVE_SUCCESS;
}

static starsolve_status next_integer(run *fields, int64_t *value) {
  SS_CHECK(next_field(fields));
  const char *text = fields->field;
  return ss_source_integer(fields->source, &text, fields->what, value);
}

/* Reads the pointers and the row indices into `table` or, if that is NULL, passes over them. */
static starsolve_status read_pattern(ss_source *source, const header *head, int64_t columns,
                                     int64_t entries, ss_table *table) {
  starsolve_status status = STARSOLVE_SUCCESS;
  int64_t *start = NULL, capacity = 0;
  run pointers = {source, &head->formats[POINTERS], "column pointer", .count = columns + 1};
  run indices = {source, &head->formats[INDICES], "row index", .count = entries};
  for (int64_t j = 0; j <= columns; j++) {
    SS_TRY(SS_GROW(start, capacity, j + 1));
    SS_TRY(next_integer(&pointers, &start[j]));
    const int64_t least = j == columns ? entries + 1 : j == 0 ? 1 : start[j - 1];
    if (start[j] < least || start[j] > (j == 0 ? 1 : entries + 1))
      SS_TRY(SS_MALFORMED(source,
                          "column pointer %" PRId64 " is %" PRId64 "; for the header's %" PRId64
                          " entries the pointers must rise from 1 to %" PRId64,
                          j + 1, start[j], entries, entries + 1));
  }
  for (int64_t j = 0; j < columns; j++)
    for (int64_t k = start[j]; k < start[j + 1]; k++) {
      int64_t row = 0;
      SS_TRY(next_integer(&indices, &row));
      if (table)
        SS_TRY(ss_table_append_at(table, source, row, j + 1));
    }
done:
  ss_free(start);
  return status;
}

/* Likewise for `count` values. A format that the header lacks stands for a pattern's ones. */
static starsolve_status read_values(ss_source *source, const format *layout, bool is_complex,
                                    int64_t count, ss_table *table) {
  const int32_t parts = layout->repeat == 0 ? 0 : is_complex ? 2 : 1;
  run fields = {source, layout, "value", .count = count * parts};
  ss_decimal_style style = layout->style;
  style.single = table && ss_scalar_is_single(table->scalar);
  for (int64_t k = 0; k < count; k++) {
    ss_number value = {1, 0};
    for (int32_t part = 0; part < parts; part++) {
      SS_CHECK(next_field(&fields));
      const char *text = fields.field;
      SS_CHECK(
          ss_source_real(source, &text, "value", &style, 0, part ? &value.imaginary : &value.real));
    }
    if (table && table->dense)
      SS_CHECK(ss_table_append(table));
    if (table)
      ss_scalar_store(table->scalar, table->values, k, value);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status read_matrix(ss_source *source, const header *head, ss_table *table) {
  SS_CHECK(read_pattern(source, head, head->columns, head->entries, table));
  return read_values(source, &head->formats[VALUES], head->type[0] == 'c', head->entries, table);
}

static starsolve_status read_right_sides(ss_source *source, const header *head, ss_table *table) {
  if (head->right_sides == 0)
    return SS_MALFORMED(source, "this Harwell-Boeing file stores no right-hand side");
  table->columns = head->right_sides;
  table->dense = head->right_type == 'f';
  SS_CHECK(ss_table_begin(table, source, head->right_entries));
  SS_CHECK(read_matrix(source, head, NULL));
  if (!table->dense)
    SS_CHECK(read_pattern(source, head, table->columns, head->right_entries, table));
  return read_values(source, &head->formats[RIGHT_SIDES], table->is_complex,
                     table->dense ? table->rows * table->columns : head->right_entries, table);
}

starsolve_status ss_boeing_read(ss_source *source, ss_table *table) {
  header head = {0};
  SS_CHECK(read_header(source, &head));
  table->is_complex = head.type[0] == 'c';
  table->rows = head.rows;
  if (table->for_vector) {
    SS_CHECK(read_right_sides(source, &head, table));
  } else {
    table->columns = head.columns;
    table->symmetry = head.type[1] == 's'   ? SS_SYMMETRIC
                      : head.type[1] == 'h' ? SS_HERMITIAN
                      : head.type[1] == 'z' ? SS_SKEW
                                            : SS_GENERAL;
    SS_CHECK(ss_table_begin(table, source, head.entries));
    SS_CHECK(read_matrix(source, &head, table));
  }
  /* Guesses, solutions or further matrices may follow. */
  int64_t ignored = 0;
  return ss_source_count_rest(source, &ignored);
}
