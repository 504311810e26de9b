/* Splits a line of delimited text into cells, and reads the real or complex number in a cell. */
#include "src/io/cells.h"

#include <string.h>

/* Passes over one character, or over all that quotes or parentheses enclose. */
static char *step(char *at) {
  if (*at != '"' && *at != '(')
    return at + 1;
  at = strchrnul(at + 1, *at == '"' ? '"' : ')');
  return at + (*at != 0);
}

/* The % of "5 %;6 %" is a unit, which must not hide the rest of the line. */
static bool starts_comment(const char *at) {
  return ss_line_ended(at) && !(*at == '%' && (at[1] == ';' || at[1] == ','));
}

char ss_cells_prepare(char *line) {
  bool semicolon = false, comma = false, tab = false, blank = false;
  char *at = line + strspn(line, " \t\r");
  while (*at) {
    semicolon |= *at == ';';
    comma |= *at == ',';
    if (!ss_is_blank(*at)) {
      at = step(at);
      continue;
    }
    char *gap = at;
    at += strspn(at, " \t\r");
    if (starts_comment(at)) {
      *at = 0;
    } else if (gap[-1] != ',' && *at != ',') {
      blank = true;
      tab |= memchr(gap, '\t', (size_t)(at - gap)) != NULL;
    }
  }
  return (char)(semicolon ? ';' : tab ? '\t' : comma && !blank ? ',' : ' ');
}

static bool ends_cell(const char *first, const char *at, char delimiter) {
  if (delimiter != ' ' || !ss_is_blank(*at))
    return *at == delimiter || *at == 0;
  /* Old Fortran writes 1.5E+03 as 1.5E 03. */
  return !(at - first >= 2 && ss_is_digit(at[1]) && strchr("edq", ss_lower(at[-1])) &&
           (ss_is_digit(at[-2]) || at[-2] == '.'));
}

static char *trim(char *first, char *end) {
  while (end > first && ss_is_blank(end[-1]))
    end--;
  *end = 0;
  return first + strspn(first, " \t\r");
}

ss_cell ss_cells_next(char **cursor, char delimiter) {
  char *first = *cursor + (delimiter == ' ' ? strspn(*cursor, " \t\r") : 0), *end = first;
  while (!ends_cell(first, end, delimiter))
    end = step(end);
  *cursor = *end ? end + 1 : NULL;
  first = trim(first, end);
  const size_t length = *first == '"' ? strlen(first) : 0;
  if (length >= 2 && first[length - 1] == '"')
    return (ss_cell){trim(first + 1, first + length - 1), true};
  return (ss_cell){first, false};
}

bool ss_has_thousands(const char *text, char mark) {
  static const char digits[] = "0123456789";
  text += *text == '-' || *text == '+';
  const size_t leading = strspn(text, digits);
  if (leading < 1 || leading > 3 || *text == '0' || text[leading] != mark)
    return false;
  for (text += leading; *text == mark; text += 4)
    if (strspn(text + 1, digits) != 3)
      return false;
  if (*text == '.' || *text == ',')
    text += 1 + strspn(text + 1, digits);
  return *ss_skip_blanks(text) == 0;
}

static starsolve_status read_real(const ss_source *source, const char *text, const char *what,
                                  bool single, double *value) {
  const char *rest = text;
  SS_CHECK(ss_source_real(source, &rest, what, &(ss_decimal_style){.single = single}, 0, value));
  if (*ss_skip_blanks(rest))
    return SS_MALFORMED(source,
                        "\"%s\" follows the %s %s; a cell holds one number, with no unit, and all "
                        "lines have the same delimiter",
                        ss_quote_word(rest).text, what, ss_quote_word(text).text);
  return STARSOLVE_SUCCESS;
}

/* Where the imaginary part of a+bi starts: at the last sign that is not an exponent's. */
static char *imaginary_part(char *text, char *end) {
  for (char *at = end; at > text; at--)
    if ((*at == '+' || *at == '-') && !strchr("edqp", ss_lower(at[-1])))
      return at;
  return text;
}

starsolve_status ss_cell_number(const ss_source *source, char *text, bool single, bool pairs,
                                ss_number *value, bool *is_complex) {
  char *end = text + strlen(text) - 1;
  const bool enclosed = *text == '(' && *end == ')';
  char *unit = end - enclosed, *comma = enclosed && pairs ? strchr(text, ',') : NULL;
  *value = (ss_number){0, 0};
  *is_complex = comma || (unit > text && (*unit == 'i' || *unit == 'j') &&
                          (ss_is_digit(unit[-1]) || strchr(".nNfF", unit[-1])));
  if (!*is_complex)
    return read_real(source, text, "value", single, &value->real);
  text += enclosed;
  *(comma ? end : unit) = 0;
  char *middle = comma ? comma : imaginary_part(text, unit);
  SS_CHECK(
      read_real(source, middle + (comma != NULL), "imaginary part", single, &value->imaginary));
  if (middle == text && !comma)
    return STARSOLVE_SUCCESS;
  /* A format such as "%g+%gj" writes 1+-2j. */
  *(middle - (!comma && middle[-1] == '+')) = 0;
  return read_real(source, text, "real part", single, &value->real);
}
