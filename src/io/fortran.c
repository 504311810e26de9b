/* Parses a Fortran format such as (1P,4E20.12), and reads runs of fixed-width fields by
 * Fortran's rules for input. */
#include "src/io/fortran.h"

#include "src/base/memory.h"

#include <inttypes.h>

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
static bool parse_descriptor(const char *at, ss_fortran_format *result) {
  *result = (ss_fortran_format){.repeat = 1, .style.fortran = true};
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
    if (!ss_is_one_of(*at, "px,("))
      break;
  }
  if (!ss_is_one_of(*at, "iedfg"))
    return false;
  const bool integer = *at++ == 'i';
  at += ss_is_one_of(*at, "sn");
  result->width = small_number(&at, 0) + gap;
  at += *at == '.';
  const int32_t decimals = small_number(&at, 0);
  result->style.decimals = integer ? 0 : decimals;
  at += *at == 'e';
  small_number(&at, 0);
  return at[strspn(at, ")")] == 0 && result->repeat > 0 && result->width > gap &&
         result->width <= SS_WIDEST_FIELD;
}

starsolve_status ss_fortran_read_format(const ss_source *source, const char **cursor,
                                        const char *what, ss_fortran_format *result) {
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

starsolve_status ss_fortran_line(ss_source *source, const char **line) {
  do
    SS_CHECK(ss_source_line(source, line));
  while (*line && !*ss_skip_blanks(*line));
  return STARSOLVE_SUCCESS;
}

/* Old compilers write E+05 as "E 05", which is still one word. */
static size_t word_length(const char *word) {
  size_t length = strcspn(word, " \t\r");
  while (length > 0 && ss_is_one_of(word[length - 1], "edq") && word[length] == ' ' &&
         ss_is_digit(word[length + 1]))
    length += 1 + strcspn(word + length + 1, " \t\r");
  return length;
}

static int64_t count_words(const char *line) {
  int64_t count = 0;
  for (line = ss_skip_blanks(line); *line; line = ss_skip_blanks(line + word_length(line)))
    count++;
  return count;
}

/* Without its last blanks. */
static int64_t length_of(const char *line) {
  int64_t length = (int64_t)strlen(line);
  while (length > 0 && ss_is_blank(line[length - 1]))
    length--;
  return length;
}

static int64_t count_fields(const char *text, const ss_fortran_format *format) {
  return SS_MAX(count_words(text), (length_of(text) + format->width - 1) / format->width);
}

static bool holds_numbers(const char *text) {
  return !text[strspn(text, "0123456789+-.eEdDqQ \t\r")] && strpbrk(text, "0123456789");
}

starsolve_status ss_fortran_count_rest(ss_source *source, const ss_fortran_format *format,
                                       int64_t *lines, int64_t *fields) {
  for (const char *line = NULL;; ++*lines) {
    SS_CHECK(ss_fortran_line(source, &line));
    if (!line || !holds_numbers(line))
      return STARSOLVE_SUCCESS;
    *fields += count_fields(line, format);
  }
}

static int64_t column_after(int64_t column, char c) {
  return c == '\t' ? column / 8 * 8 + 8 : column + 1;
}

static int64_t column_of(const char *line, int64_t bytes) {
  int64_t column = 0;
  for (int64_t k = 0; k < bytes; k++)
    column = column_after(column, line[k]);
  return column;
}

/* An editor may have put tabs for runs of blanks. They are expanded in a line that needs them to
 * reach its last column. */
static void expand_tabs(ss_fortran_run *fields, int64_t columns) {
  const char *line = fields->cursor;
  const int64_t bytes = length_of(line);
  const int64_t length = bytes < columns ? column_of(line, bytes) : 0;
  if (length < columns || length >= SS_LENGTH(fields->expanded))
    return;
  memset(fields->expanded, ' ', (size_t)length);
  fields->expanded[length] = 0;
  for (int64_t column = 0; column < length; column = column_after(column, *line++))
    if (*line != '\t')
      fields->expanded[column] = *line;
  fields->cursor = fields->expanded;
}

/* Where all earlier lines were as long as their fields, a short last one without an ending has lost
 * digits. */
static starsolve_status next_line(ss_fortran_run *fields) {
  const int64_t left = fields->count - fields->taken, due = SS_MIN(fields->format->repeat, left);
  SS_CHECK(ss_fortran_line(fields->source, &fields->cursor));
  if (!fields->cursor)
    fields->cursor = "";
  fields->by_words = count_words(fields->cursor) == due;
  if (!fields->by_words)
    expand_tabs(fields, due * fields->format->width);
  fields->line = fields->cursor;
  const int64_t missing = due * fields->format->width - length_of(fields->cursor);
  if (missing > 0 && missing < fields->format->width && due == left && fields->taken > 0 &&
      !fields->is_ragged && fields->source->lacks_ending)
    return SS_MALFORMED(fields->source, "the file is cut off within its last %s", fields->what);
  fields->is_ragged |= missing != 0;
  return STARSOLVE_SUCCESS;
}

/* After a line's last field. Files may hold zeros there, a card's number, or leftovers from column
 * 73 on, which after a full line end with the card. Another number has most likely shifted the ones
 * before it. */
static starsolve_status refuse_more_fields(const ss_fortran_run *fields) {
  const int32_t data_columns = 72, card_columns = 80, repeat = fields->format->repeat;
  const int64_t due = (fields->taken - 1) % repeat + 1;
  const char *word = ss_skip_blanks(fields->cursor);
  const size_t mantissa = strspn(word, "+-.0123456789");
  if (strcspn(word, "123456789") >= mantissa || !holds_numbers(word) ||
      (due < repeat && fields->is_open))
    return STARSOLVE_SUCCESS;
  const int64_t column = column_of(fields->line, word - fields->line);
  const bool is_leftover = column >= data_columns &&
                           (due < repeat || column + (int64_t)word_length(word) <= card_columns);
  const bool is_a_field = column < SS_MIN(due + 1, repeat) * fields->format->width;
  if (is_leftover || !(is_a_field || memchr(word, '.', mantissa)))
    return STARSOLVE_SUCCESS;
  return SS_MALFORMED(fields->source,
                      "too many %s fields: the header promises %" PRId64
                      " in this line, but it holds %" PRId64,
                      fields->what, due, due + count_fields(fields->cursor, fields->format));
}

/* Copies the next field, without its blanks, to fields->field. Fields may touch, so columns
 * delimit them. But some writers miss the widths they declare, so a line that has exactly one word
 * for each field is split at its blanks. */
static starsolve_status next_field(ss_fortran_run *fields) {
  const int32_t repeat = fields->format->repeat;
  if (fields->taken % repeat == 0)
    SS_CHECK(next_line(fields));
  const char *at = fields->by_words ? ss_skip_blanks(fields->cursor) : fields->cursor;
  const size_t width =
      fields->by_words ? word_length(at) : strnlen(at, (size_t)fields->format->width);
  if (width > SS_WIDEST_FIELD)
    return SS_MALFORMED(fields->source, "a field is wider than %d columns", SS_WIDEST_FIELD);
  size_t length = 0;
  for (size_t k = 0; k < width; k++) {
    /* Fortran would join "1 2" into 12. Far more likely, the columns are not as declared. */
    if (length > 0 && ss_is_digit(at[k]) && ss_is_blank(at[k - 1]) &&
        !ss_is_one_of(fields->field[length - 1], "edq+-"))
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
  const bool ends_line = ++fields->taken % repeat == 0 || fields->taken == fields->count;
  return ends_line ? refuse_more_fields(fields) : STARSOLVE_SUCCESS;
}

starsolve_status ss_fortran_integer(ss_fortran_run *fields, int64_t *value) {
  SS_CHECK(next_field(fields));
  const char *text = fields->field;
  return ss_source_integer(fields->source, &text, fields->what, value);
}

starsolve_status ss_fortran_real(ss_fortran_run *fields, bool single, double *value) {
  SS_CHECK(next_field(fields));
  ss_decimal_style style = fields->format->style;
  style.single = single;
  const char *text = fields->field;
  return ss_source_real(fields->source, &text, fields->what, &style, 0, value);
}
