#include "src/base/options.h"

#include "src/base/memory.h"
#include "src/base/names.h"

#include <locale.h>
#include <math.h>
#include <starsolve/context.h>
#include <stdlib.h>
#include <string.h>

typedef enum { CHOICE, INTEGER, NUMBER } option_kind;

typedef struct {
  const char *key, *values, *default_value, *help;
  size_t offset;
  option_kind kind;
  bool shapes_analysis;
  double least, most;
} option;

#define FIELD(name) offsetof(ss_options, name)

#define METHODS "auto|cholesky|ldlt|lu|cg|minres|gmres|fgmres|bicgstab"
#define PRECONDS "auto|none|jacobi|point_block|chebyshev|ic|ilu"

static const option table[] = {
    {"method", METHODS, "auto", "how to solve", FIELD(method), CHOICE, true, 0, 0},
    {"device", "auto|cpu|cuda", "auto", "where to compute; cuda without a GPU is an error",
     FIELD(device), CHOICE, true, 0, 0},
    {"rtol", "auto|NUMBER", "auto",
     "largest error accepted: backward error if direct, |b - A x| / |b| if iterative", FIELD(rtol),
     NUMBER, false, 0, 1},
    {"refine", "INTEGER", "10", "most steps of iterative refinement", FIELD(refine), INTEGER, false,
     0, 1000},
    {"pivot_threshold", "auto|NUMBER", "auto",
     "ldlt and lu delay a pivot that is below this share of its column", FIELD(pivot_threshold),
     NUMBER, true, 0, 0.1},
    {"ordering", "auto|dissection|metis|amd|natural", "auto", "the fill-reducing ordering",
     FIELD(ordering), CHOICE, true, 0, 0},
    {"precision", "full|mixed", "full",
     "mixed has the factor or precond=pmg in single precision, or falls back to full",
     FIELD(precision), CHOICE, true, 0, 0},
    {"placement", "auto|free", "auto",
     "auto keeps a problem on one kind of worker; free leaves every task to the scheduler",
     FIELD(placement), CHOICE, true, 0, 0},
    {"task_flops", "auto|NUMBER", "auto", "work in one task; a front with more is cut into panels",
     FIELD(task_flops), NUMBER, true, 1, 1e18},
    {"panel_width", "auto|INTEGER", "auto", "columns in a panel, rounded up to a multiple of 64",
     FIELD(panel_width), INTEGER, true, 1, 8192},
    {"precond", PRECONDS "|block_jacobi|amg|pmg", "auto", "an iterative method's preconditioner",
     FIELD(precond), CHOICE, true, 0, 0},
    {"atol", "NUMBER", "0", "an iteration also succeeds when |b - A x| is at most this",
     FIELD(atol), NUMBER, false, 0, 1e300},
    {"max_iterations", "INTEGER", "10000", "most iterations for one right-hand side",
     FIELD(max_iterations), INTEGER, false, 0, 2e9},
    {"guess", "zero|given", "zero", "given starts an iteration from the values in x", FIELD(guess),
     CHOICE, false, 0, 0},
    {"restart", "INTEGER", "30", "iterations of GMRES between restarts", FIELD(restart), INTEGER,
     true, 1, 1000},
    {"point_size", "INTEGER", "1", "unknowns at each point, for precond=point_block and amg",
     FIELD(point_size), INTEGER, true, 1, 32},
    {"chebyshev_degree", "INTEGER", "4", "applications of the diagonal in precond=chebyshev",
     FIELD(chebyshev_degree), INTEGER, true, 1, 100},
    {"subdomains", "INTEGER", "1", "diagonal blocks on each rank, for precond=block_jacobi",
     FIELD(subdomains), INTEGER, true, 1, 1024},
    {"inner_method", METHODS, "auto", "how precond=block_jacobi solves with a block",
     FIELD(inner_method), CHOICE, true, 0, 0},
    {"inner_precond", PRECONDS "|amg", "auto", "the preconditioner of an iterative inner_method",
     FIELD(inner_precond), CHOICE, true, 0, 0},
    {"inner_rtol", "NUMBER", "0.01", "the rtol of an iterative inner_method", FIELD(inner_rtol),
     NUMBER, true, 0, 1},
    {"inner_iterations", "INTEGER", "50", "the max_iterations of an iterative inner_method",
     FIELD(inner_iterations), INTEGER, true, 1, 2e9},
    {"fuse", "yes|no", "yes",
     "yes runs neighbouring steps of an iteration as one task; no shows each in a trace",
     FIELD(fuse), CHOICE, true, 0, 0},
    {"blocks", "auto|INTEGER", "auto",
     "parts of a rank's rows in an iteration; auto is one for each GPU", FIELD(blocks), INTEGER,
     true, 1, 16},
    {"geometry", "auto|affine|recomputed|stored", "auto",
     "how an operator keeps the shape of its cells", FIELD(geometry), CHOICE, false, 0, 0},
    {"kernel", "auto|generated|interpreted", "auto",
     "auto compiles an operator's kernel, and interprets it if that cannot be done", FIELD(kernel),
     CHOICE, false, 0, 0},
    {"repeatable", "no|yes", "no", "yes gives an operator the same bits every time on a GPU too",
     FIELD(repeatable), CHOICE, false, 0, 0},
    {"amg_degree", "INTEGER", "2", "of the Chebyshev smoother in precond=amg", FIELD(amg_degree),
     INTEGER, true, 1, 20},
    {"amg_threshold", "auto|NUMBER", "auto",
     "precond=amg ignores couplings below this fraction of a point's strongest",
     FIELD(amg_threshold), NUMBER, true, 0, 1},
    {"amg_coarsest", "INTEGER", "500", "precond=amg factors a level of at most so many rows",
     FIELD(amg_coarsest), INTEGER, true, 1, 2e9},
    {"pmg_smoothing", "auto|INTEGER", "auto",
     "Chebyshev steps before and after each correction in precond=pmg", FIELD(pmg_smoothing),
     INTEGER, true, 1, 50},
    {"pmg_coarse", "auto|cholesky|amg", "auto", "how precond=pmg solves on the level of degree 1",
     FIELD(pmg_coarse), CHOICE, true, 0, 0},
};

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

static starsolve_status set_value(ss_options *options, const option *row, const char *text) {
  double value = SS_AUTO;
  if (row->kind == CHOICE) {
    value = position_in(row->values, text);
    if (value < 0)
      return SS_ERROR(STARSOLVE_ERROR_OPTION, "option %s takes %s, not '%s'", row->key, row->values,
                      text);
  } else if (strcmp(text, "auto") != 0 || position_in(row->values, "auto") < 0) {
    value = parse_number(text);
    if (!(value >= row->least && value <= row->most) ||
        (row->kind == INTEGER && value != floor(value)))
      return SS_ERROR(STARSOLVE_ERROR_OPTION, "option %s takes %s from %g to %g, not '%s'",
                      row->key, row->kind == INTEGER ? "an integer" : "a number", row->least,
                      row->most, text);
  }
  void *field = (char *)options + row->offset;
  if (row->kind == NUMBER)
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
  SS_CHECK(SS_FIND("option", pair + strspn(pair, "-"), table, &index));
  const option *row = &table[index];
  if (!equals)
    return SS_ERROR(STARSOLVE_ERROR_OPTION, "option %s needs a value: write %s=%s", row->key,
                    row->key, row->values);
  return set_value(options, row, equals + 1);
}

starsolve_status ss_options_parse(ss_options *options, const char *text) {
  static const char separators[] = " ,\t\r\n";
  ss_options changed = *options;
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
  for (int32_t i = 0; i < SS_LENGTH(table); i++)
    SS_CHECK(set_value(options, &table[i], table[i].default_value));
  const starsolve_status status = ss_options_parse(options, getenv("STARSOLVE_OPTIONS"));
  return status ? SS_ERROR(status, "in STARSOLVE_OPTIONS: %s", starsolve_error_detail()) : status;
}

const char *ss_options_method_name(int32_t method) {
  static const char *const names[] = {"auto",   "cholesky", "ldlt",   "lu",      "cg",
                                      "minres", "gmres",    "fgmres", "bicgstab"};
  return names[method];
}

const char *ss_options_precond_name(int32_t precond) {
  static const char *const names[] = {"auto", "none", "jacobi",       "point_block", "chebyshev",
                                      "ic",   "ilu",  "block_jacobi", "amg",         "pmg"};
  return names[precond];
}

bool ss_options_same_analysis(const ss_options *a, const ss_options *b) {
  for (const option *row = table; row < table + SS_LENGTH(table); row++) {
    const size_t size = row->kind == NUMBER ? sizeof(double) : sizeof(int32_t);
    if (row->shapes_analysis &&
        memcmp((const char *)a + row->offset, (const char *)b + row->offset, size) != 0)
      return false;
  }
  return true;
}

starsolve_status starsolve_option_count(int64_t *count) {
  SS_REQUIRE(count);
  *count = SS_LENGTH(table);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_option_describe(int64_t index, const char **key, const char **values,
                                           const char **default_value, const char **help) {
  if (index < 0 || index >= SS_LENGTH(table))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "there is no option %lld; they run from 0 to %d",
                    (long long)index, SS_LENGTH(table) - 1);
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
