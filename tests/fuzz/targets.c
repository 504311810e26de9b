#include "tests/fuzz/targets.h"

#include "src/base/memory.h"
#include "src/cli/cli.h"
#include "src/io/table.h"
#include "src/mesh/mesh.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HOLDS(condition) holds(condition, #condition)

static void holds(bool condition, const char *text) {
  if (condition)
    return;
  fprintf(stderr, "broken: %s; the detail is: %s\n", text, starsolve_error_detail());
  abort();
}

/* All that a reader needs of a context. */
static starsolve_context context = {.references = 1, .ranks = 1, .self = &context};

/* A file in memory. */
static const char *file_of(const char *data, size_t size) {
  static char path[32];
  static int descriptor = -1;
  if (descriptor < 0) {
    descriptor = memfd_create("input", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
  }
  HOLDS(pwrite(descriptor, data, size, 0) == (ssize_t)size);
  HOLDS(ftruncate(descriptor, (off_t)size) == 0);
  return path;
}

/* A short file is short of memory only for what its sizes really call for. */
static void check_refusal(starsolve_status status, const char *path, bool with_line) {
  const char *detail = starsolve_error_detail();
  HOLDS(strncmp(detail, path, strlen(path)) == 0 && detail[strlen(path)] == ':');
  HOLDS(!with_line || ss_is_digit(detail[strlen(path) + 1]));
  HOLDS(status != STARSOLVE_ERROR_MEMORY || strstr(detail, "but the host has"));
  HOLDS(status != STARSOLVE_ERROR_FILE);
}

static void check_table(const ss_table *table) {
  const int64_t count = table->for_vector ? table->rows * table->columns : table->count;
  HOLDS(table->rows >= 0 && table->columns >= 0);
  HOLDS(!table->dense || table->count == count);
  for (int64_t k = 0; k < SS_MIN(count, 10000); k++) {
    const ss_number value = ss_scalar_load(table->scalar, table->values, k);
    HOLDS(isfinite(value.real) && isfinite(value.imaginary));
    if (table->for_vector)
      continue;
    const int32_t row = table->row[k], column = table->column[k];
    HOLDS(row >= 1 && row <= table->rows && column >= 1 && column <= table->columns);
    HOLDS(table->symmetry == SS_GENERAL || (table->upper_line ? row <= column : row >= column));
  }
}

static bool read_table(const char *data, size_t size, ss_table *table) {
  const char *path = file_of(data, size);
  const starsolve_status status = ss_table_read(&context, path, table);
  /* A vector in coordinates is rightly as long as its header says. */
  const bool too_long = status == STARSOLVE_ERROR_MEMORY && table->for_vector && !table->dense;
  if (!status)
    check_table(table);
  else if (!too_long)
    check_refusal(status, path, true);
  return !status;
}

static bool same_bytes(const void *a, const void *b, int64_t count) {
  return count == 0 || memcmp(a, b, (size_t)count) == 0;
}

/* A byte-order mark, CRLF and a tab at each line's end must not change the table. The tab also
 * keeps the lines from the reader's quick path, so that the two paths check each other. */
static void check_twin(const char *data, size_t size, const ss_table *table) {
  char text[1024] = "\357\273\277";
  size_t length = 3;
  if (3 * size + length >= sizeof text || memchr(data, '\r', size) || *data == *text ||
      *data == '\37' || (table->for_vector && !table->dense))
    return;
  for (size_t k = 0; k < size; k++) {
    if (data[k] == '\n') {
      text[length++] = '\t';
      text[length++] = '\r';
    }
    text[length++] = data[k];
  }
  ss_table twin = {.for_vector = table->for_vector, .scalar = table->scalar};
  HOLDS(read_table(text, length, &twin) || strstr(starsolve_error_detail(), "a tar archive"));
  if (twin.values) {
    HOLDS(twin.rows == table->rows && twin.columns == table->columns && twin.count == table->count);
    HOLDS(same_bytes(twin.values, table->values, twin.count * ss_scalar_size(twin.scalar)));
    HOLDS(twin.dense || same_bytes(twin.row, table->row, 4 * twin.count));
    HOLDS(twin.dense || same_bytes(twin.column, table->column, 4 * twin.count));
  }
  ss_table_free(&twin);
}

/* The input's length picks the precision. */
static bool run_table(const char *data, size_t size, bool for_vector) {
  const int64_t live = ss_memory_live_count();
  ss_table table = {.for_vector = for_vector,
                    .scalar = size % 2 ? STARSOLVE_C32 : STARSOLVE_SCALAR_AUTO};
  const bool accepted = read_table(data, size, &table);
  if (accepted)
    check_twin(data, size, &table);
  ss_table_free(&table);
  HOLDS(ss_memory_live_count() == live);
  return accepted;
}

static bool run_market(const char *data, size_t size) {
  return run_table(data, size, false);
}

static bool run_boeing(const char *data, size_t size) {
  const bool has_right_sides = run_table(data, size, true);
  return run_table(data, size, false) || has_right_sides;
}

static bool run_vector(const char *data, size_t size) {
  return run_table(data, size, true);
}

static void check_mesh(const starsolve_mesh *mesh) {
  HOLDS(mesh->dimension == 2 || mesh->dimension == 3);
  HOLDS(mesh->measure > 0 && isfinite(mesh->measure));
  for (const ss_cells *cells = mesh->cells; cells < mesh->cells + mesh->lists; cells++)
    for (int64_t k = 0; k < cells->count * cells->corners; k++)
      HOLDS(cells->vertices[k] >= 0 && cells->vertices[k] < mesh->vertex_bound);
  for (const ss_group *group = mesh->groups; group && group < mesh->groups + mesh->group_count;
       group++)
    for (const ss_group_member *at = group->members; at < group->members + group->count; at++)
      HOLDS(at->list < mesh->lists && at->cell >= 0 && at->cell < mesh->cells[at->list].count);
}

static bool run_gmsh(const char *data, size_t size) {
  const int64_t live = ss_memory_live_count();
  const char *path = file_of(data, size);
  starsolve_mesh *mesh = NULL;
  const starsolve_status status = starsolve_mesh_read(&context, path, &mesh);
  if (status)
    check_refusal(status, path, false);
  else
    check_mesh(mesh);
  starsolve_mesh_destroy(mesh);
  HOLDS(ss_memory_live_count() == live && context.references == 1);
  return !status;
}

static double restart_of(const ss_options *options) {
  return ss_option_value(options, &(ss_option){.key = "restart"});
}

static bool parse_options(const char *text) {
  static ss_options before;
  HOLDS(restart_of(&before) > 0 || ss_options_from_environment(&before) == STARSOLVE_SUCCESS);
  ss_options after;
  memcpy(&after, &before, sizeof after);
  const starsolve_status status = ss_options_parse(&after, text);
  HOLDS(!status || (status == STARSOLVE_ERROR_OPTION && same_bytes(&before, &after, sizeof after)));
  HOLDS(*ss_options_method_name(after.method) && *ss_options_precond_name(after.precond));
  HOLDS(restart_of(&after) >= 1 && after.max_iterations >= 0 && after.atol >= 0 && after.rtol <= 1);
  return !status;
}

/* The input as the library's options, and as a command line with one argument a line. */
static bool run_options(const char *data, size_t size) {
  char *text = strndup(data, size), *words[256] = {"starsolve"}, *rest = text;
  HOLDS(text != NULL);
  bool accepted = parse_options(text);
  int count = 1;
  while (rest && count < SS_LENGTH(words) - 1)
    words[count++] = strsep(&rest, "\n");
  request task = {0};
  outcome result = {0};
  if (parse_arguments(count, words, &task, &result))
    accepted |= parse_options(task.options);
  else
    HOLDS(result.status && *result.error);
  free_conditions(&task);
  free(task.traces);
  free(text);
  return accepted;
}

fuzz_target *fuzz_find(const char *name) {
  static const struct {
    const char *name;
    fuzz_target *run;
  } targets[] = {{"market", run_market},
                 {"boeing", run_boeing},
                 {"vector", run_vector},
                 {"gmsh", run_gmsh},
                 {"options", run_options}};
  for (int32_t k = 0; k < SS_LENGTH(targets); k++)
    if (strcmp(name, targets[k].name) == 0)
      return targets[k].run;
  return NULL;
}
