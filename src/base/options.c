/* The table of options, and the parser of their key=value text. */
#include "src/base/options.h"

#include "src/base/hash.h"
#include "src/base/memory.h"
#include "src/base/names.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <starsolve/context.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIELD(name) .offset = offsetof(ss_options, name)
#define ANALYSIS(name) FIELD(name), .shapes_analysis = true

static const ss_option common[] = {
    {"method", NULL, "auto", "how to solve", .word = ss_options_method_name, ANALYSIS(method)},
    {"device", "auto|cpu|cuda", "auto", "where to compute; cuda without a GPU is an error",
     ANALYSIS(device)},
    {"rtol", "auto|NUMBER", "auto",
     "largest error accepted: backward error if direct, |b - A x| / |b| if iterative", 0, 1,
     FIELD(rtol)},
    {"refine", "INTEGER", "10", "most steps of iterative refinement", 0, 1000, FIELD(refine)},
    {"pivot_threshold", "auto|NUMBER", "auto",
     "ldlt and lu delay a pivot that is below this share of its column", 0, 0.1,
     ANALYSIS(pivot_threshold)},
    {"singular", "refuse|solve", "refuse",
     "solve has a direct method give a consistent singular system its solution of least norm",
     ANALYSIS(singular)},
    {"ordering", "auto|dissection|metis|amd|natural", "auto", "the fill-reducing ordering",
     ANALYSIS(ordering)},
    {"precision", "full|mixed", "full",
     "mixed has the factor or precond=pmg in single precision, or falls back to full",
     ANALYSIS(precision)},
    {"placement", "auto|free", "auto",
     "auto keeps a problem on one kind of worker; free leaves every task to the scheduler",
     ANALYSIS(placement)},
    {"task_flops", "auto|NUMBER", "auto", "work in one task; a front with more is cut into panels",
     1, 1e18, ANALYSIS(task_flops)},
    {"panel_width", "auto|INTEGER", "auto", "columns in a panel, rounded up to a multiple of 64", 1,
     8192, ANALYSIS(panel_width)},
    {"precond", NULL, "auto", "an iterative method's preconditioner",
     .word = ss_options_precond_name, ANALYSIS(precond)},
    {"atol", "NUMBER", "0", "an iteration also succeeds when |b - A x| is at most this", 0, 1e300,
     FIELD(atol)},
    {"max_iterations", "INTEGER", "10000", "most iterations for one right-hand side", 0, 2e9,
     FIELD(max_iterations)},
    {"guess", "zero|given", "zero", "given starts an iteration from the values in x", FIELD(guess)},
    {"point_size", "INTEGER", "1", "unknowns at each point, for precond=point_block and amg", 1, 32,
     ANALYSIS(point_size)},
    {"fuse", "yes|no", "yes",
     "yes runs neighbouring steps of an iteration as one task; no shows each in a trace",
     ANALYSIS(fuse)},
    {"blocks", "auto|INTEGER", "auto",
     "parts of a rank's rows in an iteration; auto is one for each GPU", 1, 16, ANALYSIS(blocks)},
    {"geometry", "auto|affine|recomputed|stored", "auto",
     "how an operator keeps the shape of its cells", FIELD(geometry)},
    {"kernel", "auto|generated|interpreted", "auto",
     "auto compiles an operator's kernel, and interprets it if that cannot be done", FIELD(kernel)},
    {"repeatable", "no|yes", "no", "yes gives an operator the same bits every time on a GPU too",
     FIELD(repeatable)},
};

/* The common options and the descriptors', in the order of the listing. */
static ss_option table[SS_LENGTH(common) + SS_MOST_ADDED_OPTIONS];
static int32_t rows;
static bool overflows;

/* The row that has this key, or `rows`. */
static int32_t row_of(const char *key) {
  int32_t row = 0;
  while (row < rows && !(key && strcmp(table[row].key, key) == 0))
    row++;
  return row;
}

/* Descriptors may share an option. */
static void add(const ss_option *const *options) {
  for (int32_t k = 0; k < SS_MOST_DESCRIPTOR_OPTIONS && options[k]; k++) {
    const int32_t row = row_of(options[k]->before);
    if (row_of(options[k]->key) < rows || (overflows = rows == SS_LENGTH(table)))
      continue;
    memmove(&table[row + 1], &table[row], (size_t)(rows - row) * sizeof *table);
    table[row] = *options[k];
    table[row].offset = (size_t)(rows++ - SS_LENGTH(common)) * sizeof(double);
    table[row].shapes_analysis = true;
  }
}

static void build_table(void) {
  static char lists[SS_LENGTH(table)][256];
  for (; rows < SS_LENGTH(common); rows++)
    table[rows] = common[rows];
  ss_options_list_added(add);
  for (int32_t row = 0; row < rows; row++)
    for (int32_t value = 0; table[row].word && table[row].word(value); value++) {
      const char *word = table[row].word(value);
      const size_t used = strlen(lists[row]);
      snprintf(lists[row] + used, sizeof lists[row] - used, "%s%s", used && *word ? "|" : "", word);
      table[row].values = lists[row];
    }
}

static starsolve_status prepare_table(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, build_table);
  return overflows
             ? SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                        "the descriptors have more than %d options; raise SS_MOST_ADDED_OPTIONS",
                        SS_MOST_ADDED_OPTIONS)
             : STARSOLVE_SUCCESS;
}

/* Their values come first in an ss_options. */
static bool is_added(const ss_option *row) {
  return row->offset < sizeof(double) * SS_MOST_ADDED_OPTIONS;
}

/* Any other value is an int32_t. */
static bool is_double(const ss_option *row) {
  return is_added(row) || strstr(row->values, "NUMBER");
}

double ss_option_value(const ss_options *options, const ss_option *option) {
  const int32_t row = row_of(option->key);
  return row < rows ? options->added[table[row].offset / sizeof(double)] : NAN;
}

int64_t ss_options_digest(const ss_options *options) {
  int64_t digest = 0;
  for (const ss_option *row = table; row < table + rows; row++)
    if (is_added(row) && !row->per_rank)
      digest = ss_hash(digest, (const char *)options + row->offset, sizeof(double));
  return digest;
}

/* The position of `word` in a list such as "auto|cpu|cuda", or -1. */
static int32_t position_in(const char *list, const char *word) {
  for (int32_t position = 0; *list; position++) {
    const size_t length = strcspn(list, "|");
    if (length == strlen(word) && strncmp(list, word, length) == 0)
      return position;
    list += length + (list[length] == '|');
  }
  return -1;
}

/* NaN unless all of `text` is a number, written with a point whatever the program's locale. */
static double parse_number(const char *text) {
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain)
    return NAN;
  char *end = NULL;
  const double number = strtod_l(text, &end, plain);
  freelocale(plain);
  return end != text && !*end ? number : NAN;
}

static int32_t value_of_word(const ss_option *row, const char *word) {
  for (int32_t value = 0; row->word && *word && row->word(value); value++)
    if (strcmp(row->word(value), word) == 0)
      return value;
  return row->word ? -1 : position_in(row->values, word);
}

static starsolve_status set_value(ss_options *options, const ss_option *row, const char *text) {
  const bool is_integer = strstr(row->values, "INTEGER");
  double value = SS_AUTO;
  if (!is_integer && !strstr(row->values, "NUMBER")) {
    value = value_of_word(row, text);
    if (value < 0)
      return SS_ERROR(STARSOLVE_ERROR_OPTION, "option %s takes %s, not '%s'", row->key, row->values,
                      text);
  } else if (strcmp(text, "auto") != 0 || position_in(row->values, "auto") < 0) {
    value = parse_number(text);
    if (!(value >= row->least && value <= row->most) || (is_integer && value != floor(value)))
      return SS_ERROR(STARSOLVE_ERROR_OPTION, "option %s takes %s from %g to %g, not '%s'",
                      row->key, is_integer ? "an integer" : "a number", row->least, row->most,
                      text);
  }
  void *field = (char *)options + row->offset;
  if (is_double(row))
    *(double *)field = value;
  else
    *(int32_t *)field = (int32_t)value;
  return STARSOLVE_SUCCESS;
}

static starsolve_status set_pair(ss_options *options, char *pair) {
  char *equals = strchr(pair, '=');
  if (equals)
    *equals = '\0';
  int32_t index = 0;
  SS_CHECK(ss_names_find("option", pair + strspn(pair, "-"), table, sizeof *table, rows, &index));
  const ss_option *row = &table[index];
  if (!equals)
    return SS_ERROR(STARSOLVE_ERROR_OPTION, "option %s needs a value: write %s=%s", row->key,
                    row->key, row->values);
  return set_value(options, row, equals + 1);
}

starsolve_status ss_options_parse(ss_options *options, const char *text) {
  static const char separators[] = " ,\t\r\n";
  ss_options changed = *options;
  SS_CHECK(prepare_table());
  while (text && *(text += strspn(text, separators))) {
    char pair[128] = "";
    const size_t length = strcspn(text, separators);
    if (length >= sizeof pair)
      return SS_ERROR(STARSOLVE_ERROR_OPTION, "option '%.40s...' is longer than %zu characters",
                      text, sizeof pair - 1);
    memcpy(pair, text, length);
    SS_CHECK(set_pair(&changed, pair));
    text += length;
  }
  *options = changed;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_options_from_environment(ss_options *options) {
  *options = (ss_options){0};
  SS_CHECK(prepare_table());
  for (int32_t i = 0; i < rows; i++)
    SS_CHECK(set_value(options, &table[i], table[i].default_value));
  const starsolve_status status = ss_options_parse(options, getenv("STARSOLVE_OPTIONS"));
  return status ? SS_ERROR(status, "in STARSOLVE_OPTIONS: %s", starsolve_error_detail()) : status;
}

bool ss_options_same_analysis(const ss_options *a, const ss_options *b) {
  for (const ss_option *row = table; row < table + rows; row++) {
    const size_t size = is_double(row) ? sizeof(double) : sizeof(int32_t);
    if (row->shapes_analysis &&
        memcmp((const char *)a + row->offset, (const char *)b + row->offset, size) != 0)
      return false;
  }
  return true;
}

starsolve_status starsolve_option_count(int64_t *count) {
  SS_REQUIRE(count);
  SS_CHECK(prepare_table());
  *count = rows;
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_option_describe(int64_t index, const char **key, const char **values,
                                           const char **default_value, const char **help) {
  SS_CHECK(prepare_table());
  if (index < 0 || index >= rows)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "there is no option %lld; they run from 0 to %d",
                    (long long)index, rows - 1);
  if (key)
    *key = table[index].key;
  if (values)
    *values = table[index].values;
  if (default_value)
    *default_value = table[index].default_value;
  if (help)
    *help = table[index].help;
  return STARSOLVE_SUCCESS;
}
