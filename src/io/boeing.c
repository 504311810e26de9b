/* Harwell-Boeing and Rutherford-Boeing input: four or five header lines, then compressed columns
 * as three runs of Fortran fields (pointers, row indices, values), then any right-hand sides.
 * Rutherford-Boeing keeps those in a file of their own, with three header lines. */
#include "src/io/table.h"

#include "src/base/memory.h"
#include "src/io/fortran.h"

#include <inttypes.h>
#include <math.h>

enum { POINTERS, INDICES, VALUES, RIGHT_SIDES, FORMATS };

typedef struct header {
  bool has_matrix;
  char type[3], right_type;
  int64_t rows, columns, entries, right_sides, right_entries, right_lines;
  int32_t extras; /* guesses and solutions that follow each right-hand side */
  ss_fortran_format formats[FORMATS];
} header;

static bool describes_matrix(const char *line) {
  return ss_is_one_of(line[0], "rcipq") && ss_is_one_of(line[1], "suhzr") &&
         ss_is_one_of(line[2], "ae") && ss_is_blank(line[3]) &&
         ss_is_digit(*ss_skip_blanks(line + 3));
}

static bool describes_right_sides(const char *line) {
  return ss_starts_with(line, "rhs") && ss_is_one_of(line[3], "rls") &&
         ss_is_one_of(line[4], "dse") && ss_is_blank(line[5]);
}

/* How many lines that are not blank come before the one that `describes` the content: `most` or,
 * if the title is blank, one fewer. -1 if there is no such line. */
static int32_t lines_before(const ss_source *source, bool (*describes)(const char *),
                            int32_t most) {
  int32_t found = -1;
  const char *line = source->next;
  for (int32_t k = 0; line && k <= most; k++) {
    line += strspn(line, " \t\r\n");
    if (k >= most - 1 && describes(line))
      found = k;
    line = strchr(line, source->newline);
  }
  return found;
}

bool ss_boeing_test(const ss_source *source) {
  return lines_before(source, describes_matrix, 2) >= 0 ||
         lines_before(source, describes_right_sides, 1) >= 0;
}

static starsolve_status header_line(ss_source *source, const char **line) {
  SS_CHECK(ss_fortran_line(source, line));
  return *line ? STARSOLVE_SUCCESS : SS_MALFORMED(source, "the file ends within its header");
}

static starsolve_status read_count(const ss_source *source, const char **cursor, const char *what,
                                   int64_t *count) {
  SS_CHECK(ss_source_integer(source, cursor, what, count));
  return *count >= 0 && *count < INT64_MAX / 2
             ? STARSOLVE_SUCCESS
             : SS_MALFORMED(source, "the %s cannot be %" PRId64, what, *count);
}

static starsolve_status read_matrix_header(ss_source *source, int32_t before, header *head) {
  const char *line = "";
  for (int32_t k = 0; k < before; k++)
    SS_CHECK(header_line(source, &line));
  int64_t lines[5] = {0}; /* in all, then of each run; only the last is needed */
  for (int32_t k = 0; k < SS_LENGTH(lines) && !ss_line_ended(line); k++)
    SS_CHECK(read_count(source, &line, "count of lines", &lines[k]));
  head->right_lines = lines[4];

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
  SS_CHECK(ss_fortran_read_format(source, &line, "pointers", &head->formats[POINTERS]));
  SS_CHECK(ss_fortran_read_format(source, &line, "row indices", &head->formats[INDICES]));
  const bool is_pattern = ss_is_one_of(head->type[0], "pq");
  if (!is_pattern)
    SS_CHECK(ss_fortran_read_format(source, &line, "values", &head->formats[VALUES]));
  if (head->right_lines == 0)
    return STARSOLVE_SUCCESS;
  /* A pattern may name a format for the values that it lacks. */
  do
    SS_CHECK(
        ss_fortran_read_format(source, &line, "right-hand sides", &head->formats[RIGHT_SIDES]));
  while (is_pattern && *ss_skip_blanks(line) == '(');

  SS_CHECK(header_line(source, &line));
  line = ss_skip_blanks(line);
  head->right_type = ss_lower(*line);
  if (!ss_is_one_of(*line, "fm"))
    return SS_MALFORMED(source, "the type of the right-hand sides is \"%s\", not F or M",
                        ss_quote_word(line).text);
  for (line++; *line && !ss_is_digit(*line); line++)
    head->extras += ss_is_one_of(*line, "gx");
  SS_CHECK(read_count(source, &line, "number of right-hand sides", &head->right_sides));
  if (head->right_type == 'm')
    SS_CHECK(read_count(source, &line, "number of their entries", &head->right_entries));
  return STARSOLVE_SUCCESS;
}

/* The start of the `count`-th word from the end. */
static const char *last_words(const char *line, int32_t count) {
  const char *at = line + strlen(line);
  while (count-- > 0) {
    while (at > line && ss_is_blank(at[-1]))
      at--;
    while (at > line && !ss_is_blank(at[-1]))
      at--;
  }
  return at;
}

/* Of a file that holds right-hand sides alone. The name of the case may be blank, or hold blanks.
 */
static starsolve_status read_sides_header(ss_source *source, int32_t before, header *head) {
  const char *line = "";
  for (int32_t k = 0; k <= before; k++)
    SS_CHECK(header_line(source, &line));
  const char storage = ss_lower(ss_skip_blanks(line)[4]);
  if (storage == 'e')
    return SS_SOURCE_ERROR(source, STARSOLVE_ERROR_UNSUPPORTED,
                           "the right-hand sides are lists of elements; assemble them first");
  head->right_type = storage == 'd' ? 'f' : 'm';
  line = last_words(line, 4);
  if (!ss_is_one_of(line[0], "rci") || !ss_is_blank(line[1]))
    return SS_MALFORMED(source, "the line must end with r, c or i, and the numbers of rows, of "
                                "right-hand sides and of entries");
  head->type[0] = ss_lower(*line++);
  SS_CHECK(read_count(source, &line, "number of rows", &head->rows));
  SS_CHECK(read_count(source, &line, "number of right-hand sides", &head->right_sides));
  SS_CHECK(read_count(source, &line, "number of their entries", &head->right_entries));
  SS_CHECK(header_line(source, &line));
  if (storage == 's') {
    SS_CHECK(ss_fortran_read_format(source, &line, "pointers", &head->formats[POINTERS]));
    SS_CHECK(ss_fortran_read_format(source, &line, "row indices", &head->formats[INDICES]));
  }
  return ss_fortran_read_format(source, &line, "right-hand sides", &head->formats[RIGHT_SIDES]);
}

/* Reads the pointers and the row indices into `table` or, if that is NULL, passes over them. */
static starsolve_status read_pattern(ss_source *source, const header *head, int64_t columns,
                                     int64_t entries, ss_table *table) {
  starsolve_status status = STARSOLVE_SUCCESS;
  int64_t *start = NULL, capacity = 0;
  ss_fortran_run pointers = {source, &head->formats[POINTERS], "column pointer",
                             .count = columns + 1};
  ss_fortran_run indices = {source, &head->formats[INDICES], "row index", .count = entries};
  for (int64_t j = 0; j <= columns; j++) {
    SS_TRY(SS_GROW(start, capacity, j + 1));
    SS_TRY(ss_fortran_integer(&pointers, &start[j]));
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
      SS_TRY(ss_fortran_integer(&indices, &row));
      if (table)
        SS_TRY(ss_table_append_at(table, source, row, j + 1));
    }
done:
  ss_free(start);
  return status;
}

/* Likewise for `count` values. A format that the header lacks stands for a pattern's ones. */
static starsolve_status read_values(ss_source *source, const header *head, int32_t run,
                                    int64_t count, ss_table *table) {
  const ss_fortran_format *format = &head->formats[run];
  const int32_t parts = format->repeat == 0 ? 0 : head->type[0] == 'c' ? 2 : 1;
  ss_fortran_run fields = {source, format, "value", .count = count * parts,
                           .is_open = run == RIGHT_SIDES && head->extras > 0};
  const bool single = table && ss_scalar_is_single(table->scalar);
  for (int64_t k = 0; k < count; k++) {
    ss_number value = {1, 0};
    for (int32_t part = 0; part < parts; part++)
      SS_CHECK(ss_fortran_real(&fields, single, part ? &value.imaginary : &value.real));
    if (table && table->dense)
      SS_CHECK(ss_table_append(table));
    if (table)
      ss_scalar_store(table->scalar, table->values, k, value);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status read_matrix(ss_source *source, const header *head, ss_table *table) {
  SS_CHECK(read_pattern(source, head, head->columns, head->entries, table));
  return read_values(source, head, VALUES, head->entries, table);
}

/* The most lines that may follow the matrix, by the header's count or by its formats. Full
 * right-hand sides are one run, unless each is kept `apart` on lines of its own. */
static double most_right_lines(const header *head, bool apart) {
  const double parts = head->type[0] == 'c' ? 2 : 1, sides = (double)head->right_sides;
  const double entries = (double)head->right_entries, repeat = head->formats[RIGHT_SIDES].repeat;
  const double full = sides * ceil(parts * (double)head->rows / repeat);
  const double dense = apart ? full : ceil(sides * parts * (double)head->rows / repeat);
  const double sparse = ceil((sides + 1) / head->formats[POINTERS].repeat) +
                        ceil(entries / head->formats[INDICES].repeat) +
                        ceil(parts * entries / repeat);
  return fmax((double)head->right_lines,
              (head->right_type == 'f' ? dense : sparse) + head->extras * full);
}

/* A line too many among the values shifts all later ones, and shows only at the end. This follows
 * the last run of a file, which has `entries` in the format `last`. */
static starsolve_status refuse_more_entries(ss_source *source, const header *head, int32_t last,
                                            int64_t entries) {
  const int64_t parts = head->type[0] == 'c' ? 2 : 1, line = source->line;
  int64_t lines = 0, fields = 0;
  SS_CHECK(ss_fortran_count_rest(source, &head->formats[last], &lines, &fields));
  if (lines == 0)
    return STARSOLVE_SUCCESS;
  source->line = line + 1;
  return SS_MALFORMED(
      source, "too many entries: the header promises %" PRId64 ", but the file holds %" PRId64,
      entries, entries + (fields + parts - 1) / parts);
}

/* The same for a matrix with right-hand sides, of whose lines this many have been `read`. Those
 * that are not read may lie apart. */
static starsolve_status refuse_more_lines(ss_source *source, const header *head, int64_t read) {
  const int64_t line = source->line;
  const double most = most_right_lines(head, false), apart = most_right_lines(head, read == 0);
  SS_CHECK(ss_fortran_count_rest(source, &head->formats[RIGHT_SIDES], &read, &(int64_t){0}));
  if ((double)read <= most || (double)read == apart)
    return STARSOLVE_SUCCESS;
  source->line = line + 1;
  return SS_MALFORMED(source,
                      "too many lines: the header promises %.0f after the matrix, for its "
                      "right-hand sides, but the file holds %" PRId64,
                      most, read);
}

static starsolve_status read_right_sides(ss_source *source, const header *head, ss_table *table) {
  if (head->right_sides == 0)
    return SS_MALFORMED(source, "this Harwell-Boeing file stores no right-hand side");
  table->columns = head->right_sides;
  table->dense = head->right_type == 'f';
  SS_CHECK(ss_table_begin(table, source, head->right_entries));
  if (head->has_matrix)
    SS_CHECK(read_matrix(source, head, NULL));
  if (!table->dense)
    SS_CHECK(read_pattern(source, head, table->columns, head->right_entries, table));
  const int64_t entries = table->dense ? table->rows * table->columns : head->right_entries;
  SS_CHECK(read_values(source, head, RIGHT_SIDES, entries, table));
  if (!head->has_matrix)
    return refuse_more_entries(source, head, RIGHT_SIDES, entries);
  int64_t lines = ss_fortran_lines(&head->formats[RIGHT_SIDES], entries * (1 + table->is_complex));
  if (!table->dense)
    lines += ss_fortran_lines(&head->formats[POINTERS], table->columns + 1) +
             ss_fortran_lines(&head->formats[INDICES], entries);
  return refuse_more_lines(source, head, lines);
}

starsolve_status ss_boeing_read(ss_source *source, ss_table *table) {
  const int32_t before = lines_before(source, describes_matrix, 2);
  header head = {.has_matrix = before >= 0};
  SS_CHECK(head.has_matrix
               ? read_matrix_header(source, before, &head)
               : read_sides_header(source, lines_before(source, describes_right_sides, 1), &head));
  if (!head.has_matrix && !table->for_vector)
    return SS_MALFORMED(source,
                        "this Rutherford-Boeing file holds right-hand sides, and no matrix");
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
    const int32_t last = head.formats[VALUES].repeat > 0 ? VALUES : INDICES;
    SS_CHECK(head.right_type ? refuse_more_lines(source, &head, 0)
                             : refuse_more_entries(source, &head, last, head.entries));
  }
  /* Guesses, solutions or further matrices may follow. */
  int64_t ignored = 0;
  return ss_source_count_rest(source, &ignored);
}
