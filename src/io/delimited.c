/* Right-hand sides as a table of text: any titles, perhaps a header row, then a line of numbers for
 * each row. The first line of numbers sets the delimiter and the columns. A file that can be read
 * in two ways is refused at its end, if no line has resolved the ambiguity. */
#include "src/io/table.h"

#include "src/base/memory.h"
#include "src/io/cells.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A number or a line that shows something, for messages. `line` is 0 while there is none. */
typedef struct example {
  int64_t line;
  ss_quote quote;
} example;

typedef struct reader {
  ss_source *source;
  ss_table *table; /* its values go row by row until the end */
  bool may_widen;  /* the caller left the type to the file */
  char *header;    /* the latest line of text before the numbers */
  int64_t header_line;
  char delimiter;
  int64_t margin;       /* empty columns to the left of the numbers */
  example first_row;    /* as written */
  bool commas_split;    /* it is settled that the commas are not within numbers */
  char mark;            /* the decimal point or comma, once a number has had one */
  example marked;       /* that number */
  bool mark_is_decimal; /* it is settled that the mark does not separate thousands */
} reader;

static bool starts_with_word(const char *text, const char *word) {
  return ss_starts_with(text, word) && strchr(" \t\r,;:\"(+-", text[strlen(word)]);
}

/* A title or a header starts with a letter, and not with what programs write for a missing value.
 * Past ASCII, the UTF-8 sequences that start with C2, E2 and EF are signs, blanks and currencies.
 */
static bool is_text(const char *line) {
  static const char *const values[] = {"nan",  "inf",  "infinity", "na",    "n/a",
                                       "null", "none", "true",     "false", "err"};
  line += strspn(line, " \t\r,;\"");
  for (int32_t k = 0; k < SS_LENGTH(values); k++)
    if (starts_with_word(line, values[k]))
      return false;
  const unsigned char c = (unsigned char)ss_lower(*line);
  return (c >= 'a' && c <= 'z') || c == '_' || (c > 0xc2 && c != 0xe2 && c != 0xef);
}

static starsolve_status keep_header(reader *in, const char *line) {
  ss_free(in->header);
  in->header_line = in->source->line;
  return ss_memory_copy_text(line, &in->header);
}

static bool is_number(const char *text) {
  double value = 0;
  const char *end = ss_decimal_parse(text, &(ss_decimal_style){0}, &value);
  return end && *end == 0;
}

/* A header must name just the columns that have numbers, which finds a column of row labels. Where
 * blanks delimit, a name may be several words, so only a lack of one name tells. */
static starsolve_status check_header(reader *in) {
  const int64_t columns = in->table->columns;
  const bool is_prose = !strchr(in->header, '"') && strstr(in->header, ", ");
  int64_t names = 0, first = 0, last = 0;
  bool quoted = false, has_number = false;
  char *cursor = in->header;
  for (int64_t place = 0; cursor; place++) {
    const ss_cell cell = ss_cells_next(&cursor, in->delimiter);
    if (!*cell.text)
      continue;
    first = names++ ? first : place;
    last = place;
    quoted |= cell.quoted;
    has_number |= is_number(cell.text);
  }
  if (has_number && names == columns)
    return SS_MALFORMED(in->source,
                        "line %" PRId64 " has both words and numbers, so it may be a header or a "
                        "damaged row; mend it, or put # before it",
                        in->header_line);
  const bool fits = names == columns && first == in->margin && last == first + columns - 1;
  const bool passes = in->delimiter == ' ' ? names != columns - 1 || (names == 1 && !quoted)
                                           : names == 1 && first <= in->margin;
  in->commas_split |= fits && !is_prose;
  if (fits || passes)
    return STARSOLVE_SUCCESS;
  return SS_MALFORMED(in->source,
                      "the %" PRId64 " name(s) in line %" PRId64
                      " are not above this row's %" PRId64
                      " number(s); fill any empty cell, leave out any row labels, and put # before "
                      "a line that is no header",
                      names, in->header_line, columns);
}

/* Whether a line is also one number, with a decimal comma or with commas between its thousands. */
static bool is_one_number(const char *line) {
  line = ss_skip_blanks(line);
  if (ss_has_thousands(line, ',') || ss_has_thousands(line, '.'))
    return true;
  line += *line == '-' || *line == '+';
  line += strspn(line, "0123456789");
  if (*line != ',' || !ss_is_digit(line[1]))
    return false;
  line += 1 + strspn(line + 1, "0123456789");
  if (ss_lower(*line) == 'e')
    line += 1 + strspn(line + 1, "+-0123456789");
  return *ss_skip_blanks(line) == 0;
}

static starsolve_status refuse_commas(const ss_source *source, const char *text) {
  return SS_MALFORMED(
      source,
      "\"%s\" is ambiguous: a comma may separate columns, or be a decimal comma, or "
      "separate thousands; for columns, give every line as many and put a header "
      "row such as \"a,b\" above them; for one number, write it with a decimal "
      "point and no comma",
      text);
}

/* Holds the file to one decimal mark, and turns decimal commas into points. */
static starsolve_status take_mark(reader *in, ss_cell cell) {
  char *comma = strchr(cell.text, ',');
  const bool has_point = strchr(cell.text, '.') != NULL;
  if (!comma && !has_point)
    return STARSOLVE_SUCCESS;
  if (comma && in->delimiter == ' ' && !cell.quoted)
    return refuse_commas(in->source, ss_quote_word(cell.text).text);
  const char mark = comma ? ',' : '.';
  if (comma && (has_point || (strchr(comma + 1, ',') && ss_has_thousands(cell.text, ','))))
    return SS_MALFORMED(in->source,
                        "\"%s\" is not a plain number; write it without separators between its "
                        "thousands, and give all lines the same delimiter",
                        ss_quote_word(cell.text).text);
  if (!in->mark) {
    in->mark = mark;
    in->marked = (example){in->source->line, ss_quote_word(cell.text)};
    /* Semicolons delimit where the decimal mark is a comma, and elsewhere it is usually a point. */
    in->mark_is_decimal = (mark == ',') == (in->delimiter == ';');
  }
  if (mark != in->mark)
    return SS_MALFORMED(in->source,
                        "\"%s\" and line %" PRId64 "'s \"%s\" mix points and commas; use one "
                        "decimal mark, and no separators between thousands",
                        ss_quote_word(cell.text).text, in->marked.line, in->marked.quote.text);
  in->mark_is_decimal = in->mark_is_decimal || !ss_has_thousands(cell.text, mark);
  for (; comma; comma = strchr(comma, ','))
    *comma = '.';
  return STARSOLVE_SUCCESS;
}

/* Copies the values into an array of `scalar`, from rows of `width` to columns. */
static starsolve_status rearrange(ss_table *table, starsolve_scalar scalar, int64_t width) {
  const int64_t rows = table->count / width;
  char *values = NULL;
  SS_CHECK(SS_NEW(values, table->count * ss_scalar_size(scalar)));
  for (int64_t i = 0; i < rows; i++)
    for (int64_t j = 0; j < width; j++)
      ss_scalar_store(scalar, values, j * rows + i,
                      ss_scalar_load(table->scalar, table->values, i * width + j));
  ss_free(table->values);
  table->values = values;
  table->scalar = scalar;
  table->capacity = table->count;
  return STARSOLVE_SUCCESS;
}

static starsolve_status read_cell(reader *in, ss_cell cell) {
  ss_table *table = in->table;
  const bool pairs = in->delimiter == ' ' && !cell.quoted && *cell.text == '(';
  ss_number value = {0, 0};
  bool is_complex = false;
  if (!pairs)
    SS_CHECK(take_mark(in, cell));
  SS_CHECK(ss_cell_number(in->source, cell.text, ss_scalar_is_single(table->scalar), pairs, &value,
                          &is_complex));
  if (is_complex && !table->is_complex) {
    table->is_complex = true;
    SS_CHECK(in->may_widen ? rearrange(table, STARSOLVE_C64, 1)
                           : ss_table_check_scalar(table, in->source));
  }
  SS_CHECK(ss_table_append(table));
  ss_scalar_store(table->scalar, table->values, table->count - 1, value);
  return STARSOLVE_SUCCESS;
}

/* Empty cells may lie to the left and to the right of the table, but not within it. */
static starsolve_status read_row(reader *in, char *line) {
  ss_table *table = in->table;
  const char delimiter = ss_cells_prepare(line);
  if (table->rows == 0) {
    in->delimiter = delimiter;
    in->first_row = (example){in->source->line, ss_quote_word(line)};
  }
  in->commas_split = in->commas_split || in->delimiter != ',' || !is_one_number(line);
  int64_t found = 0;
  for (int64_t place = 0; line; place++) {
    const ss_cell cell = ss_cells_next(&line, in->delimiter);
    if (!*cell.text)
      continue;
    if (table->count == 0)
      in->margin = place;
    if (place != in->margin + found++)
      return SS_MALFORMED(in->source,
                          "column %" PRId64 " has an empty cell, here or above; every row needs a "
                          "number in each column, so write 0 for none",
                          SS_MIN(place + 1, in->margin + found));
    SS_CHECK(read_cell(in, cell));
  }
  if (table->rows++ == 0) {
    table->columns = found;
    return in->header ? check_header(in) : STARSOLVE_SUCCESS;
  }
  if (found == table->columns)
    return STARSOLVE_SUCCESS;
  return SS_MALFORMED(in->source,
                      "this row has %" PRId64 " number(s), but line %" PRId64 " has %" PRId64
                      "; every row needs one in each column%s",
                      found, in->first_row.line, table->columns,
                      in->delimiter == ',' ? ", and a decimal comma must be written as a point"
                                           : "");
}

/* Most lines of a single column are a bare number, with nothing left to settle. */
static bool is_bare_number(const reader *in, const char *line, double *value) {
  if (in->table->columns != 1 || in->delimiter != ' ' || in->mark != '.' || !in->mark_is_decimal)
    return false;
  const ss_decimal_style style = {.single = ss_scalar_is_single(in->table->scalar)};
  const char *end = ss_decimal_parse(ss_skip_blanks(line), &style, value);
  return end && *end == 0 && isfinite(*value);
}

static starsolve_status read_lines(reader *in) {
  ss_source *source = in->source;
  for (;;) {
    const char *line = NULL;
    SS_CHECK(ss_source_line(source, &line));
    if (!line)
      return STARSOLVE_SUCCESS;
    ss_number value = {0, 0};
    if (is_bare_number(in, line, &value.real)) {
      SS_CHECK(ss_table_append(in->table));
      ss_scalar_store(in->table->scalar, in->table->values, in->table->rows++, value);
      continue;
    }
    if (in->table->rows == 0 && ss_market_is_banner(line))
      return SS_MALFORMED(source, "the Matrix Market banner must be the file's first line");
    if (ss_line_ended(line) || line[strspn(line, " \t\r,;\"")] == 0)
      continue;
    /* The line lies in the source's buffer, and is ours until the next is read. */
    SS_CHECK(in->table->rows == 0 && is_text(line) ? keep_header(in, line)
                                                   : read_row(in, (char *)line));
  }
}

static starsolve_status check_settled(const reader *in) {
  ss_source *source = in->source;
  if (in->table->count == 0)
    return SS_MALFORMED(source, "%s",
                        in->header ? "no line starts with a number; leave out any row labels"
                                   : "the file is empty, or holds only comments");
  if (!in->commas_split) {
    source->line = in->first_row.line;
    return refuse_commas(source, in->first_row.quote.text);
  }
  if (!in->mark || in->mark_is_decimal)
    return STARSOLVE_SUCCESS;
  source->line = in->marked.line;
  return SS_MALFORMED(source,
                      "\"%s\" is ambiguous: its %s may mark decimals or thousands; write more than "
                      "three decimals, or no separators between thousands",
                      in->marked.quote.text, in->mark == ',' ? "comma" : "point");
}

starsolve_status ss_delimited_read(ss_source *source, ss_table *table) {
  starsolve_status status = STARSOLVE_SUCCESS;
  reader in = {source, table, .may_widen = table->scalar == STARSOLVE_SCALAR_AUTO};
  table->dense = true;
  SS_TRY(ss_table_begin(table, source, 0));
  SS_TRY(read_lines(&in));
  SS_TRY(check_settled(&in));
  if (table->columns > 1)
    SS_TRY(rearrange(table, table->scalar, table->columns));
done:
  ss_free(in.header);
  return status;
}
