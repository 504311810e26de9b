/* Parses the command line, and prints the help. The program's own flags and the library's
 * options form one list. */
#include "src/base/distance.h"
#include "src/cli/cli.h"

#include <stdlib.h>
#include <string.h>

typedef struct flag {
  const char *key, *values; /* no values: a switch */
  const char *default_value, *help;
} flag;

enum {
  FLAG_RHS,
  FLAG_NULL_VECTORS,
  FLAG_FIELDS,
  FLAG_OUT,
  FLAG_SCALAR,
  FLAG_JSON,
  FLAG_MONITOR,
  FLAG_HELP,
  FLAG_VERSION,
  FLAG_TRACE_DIR,
  FLAG_TRACE_WINDOW,
  FLAG_PROBLEM, /* from here on, those of pde */
  FLAG_DEGREE,
  FLAG_SUBDIVIDE,
  FLAG_CONDITIONS, /* one for each condition_kind */
  OWN_FLAGS = FLAG_CONDITIONS + CONDITION_MATERIAL + 1
};

static const flag own_flags[OWN_FLAGS] = {
    {"rhs", "FILE", "A times a vector of ones",
     "right-hand sides: Matrix Market, Harwell-Boeing or columns of text"},
    {"null-vectors", "FILE", NULL,
     "columns that span the null space of A, for an iterative method"},
    {"fields", "FILE", NULL, "a column with each row's field, 0 or 1, for precond=field_split"},
    {"out", "FILE", NULL,
     "write x as a Matrix Market array, compressed if FILE ends in .gz; for pde, u as .vtu or "
     ".pvtu"},
    {"scalar", "auto|f32|f64|c32|c64", "auto",
     "the type to compute in; auto is f64, or c64 if A or b is complex"},
    {"json", NULL, NULL, "print one JSON object in place of the report, also on failure"},
    {"monitor", NULL, NULL, "print each iteration's |b - A x| / |b| on standard error"},
    {"help", NULL, NULL, "print this text"},
    {"version", NULL, NULL, "print the version"},
    {"trace-dir", "FOLDER", "starsolve-trace, then starsolve-trace-2, ...",
     "for trace: a new or empty folder for the Paje file, the chart and the summary"},
    {"trace-window", "PHASE|FROM:TO", "the whole run",
     "for trace: chart and sum only a phase, such as factor or solve, or a span in ms"},
    {"problem", "poisson|elasticity", "poisson", "the equation; elasticity in 2D is plane strain"},
    {"degree", "P", "2", "of the polynomials: 1 to 15, or 1 to 4 on triangles and tetrahedra"},
    {"subdivide", "N", "0", "refine the mesh: halve every edge N times"},
    {"dirichlet", "GROUP[:VALUES]", NULL,
     "fix u, by default at 0; the word free in place of a number spares that component"},
    {"flux", "GROUP:VALUE", NULL, "k grad u . n on faces"},
    {"traction", "GROUP:VALUES", NULL, "the force for each unit of area, on faces"},
    {"pressure", "GROUP:VALUE", NULL, "the pressure on faces"},
    {"source", "[GROUP:]VALUES", NULL, "the source, or the force for each unit of volume"},
    {"material", "[GROUP:]VALUES", "1, or 1,0.3",
     "the conductivity k, or Young's modulus and Poisson's ratio"}};

static const char *const scalar_names[] = {"auto", "f32", "f64", "c32", "c64"};

const char *scalar_name(starsolve_scalar scalar) {
  return scalar_names[scalar];
}

/* False past the end of the list. */
static bool get_flag(int64_t index, flag *entry) {
  if (index < OWN_FLAGS) {
    *entry = own_flags[index];
    return true;
  }
  return starsolve_option_describe(index - OWN_FLAGS, &entry->key, &entry->values,
                                   &entry->default_value, &entry->help) == STARSOLVE_SUCCESS;
}

void print_help(void) {
  puts("Usage: starsolve solve MATRIX [--rhs=FILE] [--out=FILE] [--json] [--key=value ...]\n"
       "       starsolve pde MESH --problem=poisson|elasticity --degree=P [--out=FILE.vtu]\n"
       "                     [--json] [--key=value ...]\n"
       "       starsolve trace solve|pde ... [--trace-dir=FOLDER] [--trace-window=WINDOW]\n"
       "       starsolve trace FILE... [--trace-dir=FOLDER] [--trace-window=WINDOW] [--json]\n"
       "       starsolve info [--json] [--key=value ...]\n"
       "       starsolve --help | --version\n\n"
       "solve   Solves A x = b on CPU cores and GPUs. MATRIX is a Matrix Market or\n"
       "        Harwell-Boeing file, gzip or not, or a model problem: lap2d:K, lap3d:K,\n"
       "        block3d:K, shifted3d:K, saddle3d:K or convection3d:K. As MATRIX or FILE,\n"
       "        - is standard input or output.\n"
       "        Under mpirun, every method spreads the problem over the ranks.\n"
       "pde     Solves a boundary value problem with finite elements. MESH is a Gmsh file,\n"
       "        box:K or kershaw:K:EPS. With no condition given, it solves a problem whose\n"
       "        solution is known, and reports the error.\n"
       "trace   Runs solve or pde under StarPU's tracer, and leaves a Paje file, a Gantt\n"
       "        chart and a summary. FILE is a trace made before: the FxT files of a program\n"
       "        run with STARPU_FXT_TRACE=1, their folder, or a Paje file.\n"
       "info    Shows this build's features, and the workers and memory that it finds.\n\n"
       "Flags:");
  flag entry;
  for (int64_t index = 0; get_flag(index, &entry); index++) {
    if (index == FLAG_PROBLEM)
      puts(
          "\nFlags of pde. Those with a GROUP may be repeated. It is a name or a number, or empty\n"
          "for the whole boundary or mesh. VALUES are a number for each component, with commas:");
    if (index == OWN_FLAGS)
      puts("\nOptions, which STARSOLVE_OPTIONS=\"key=value ...\" also sets:");
    printf("  --%s%s%s", entry.key, entry.values ? "=" : "", entry.values ? entry.values : "");
    if (entry.default_value && *entry.default_value)
      printf("  (default: %s)", entry.default_value);
    printf("\n      %s\n", entry.help);
  }
  puts("\nExit status: 0 solved, 1 numerical failure, 2 bad usage or input,\n"
       "3 out of memory or device failure.\n\n"
       "Examples: starsolve solve lap3d:40 --out=x.mtx\n"
       "          starsolve pde box:8 --problem=elasticity --dirichlet=left --pressure=top:0.01");
}

/* The flag whose key is nearest. A shared beginning, as in --output, counts as near. Those of pde
 * are suggested only to it. */
static int64_t nearest_flag(const char *key, size_t length, bool for_pde, flag *nearest) {
  int64_t best = 0;
  int32_t best_distance = INT32_MAX;
  flag entry;
  *nearest = own_flags[0];
  for (int64_t index = 0; get_flag(index, &entry); index++) {
    int32_t distance = ss_edit_distance(key, length, entry.key);
    if (!for_pde && index >= FLAG_PROBLEM && index < OWN_FLAGS && distance > 0)
      continue;
    if (length >= 3 && strncmp(key, entry.key, SS_MIN(length, strlen(entry.key))) == 0)
      distance = SS_MIN(distance, 1);
    if (distance < best_distance) {
      best = index;
      best_distance = distance;
      *nearest = entry;
    }
  }
  return best;
}

static bool parse_scalar(const char *value, request *task, outcome *result) {
  for (size_t k = 0; k < LENGTH(scalar_names); k++)
    if (strcmp(value, scalar_names[k]) == 0) {
      task->scalar = (starsolve_scalar)k;
      return true;
    }
  return fail(result, STARSOLVE_ERROR_OPTION, "--scalar takes %s, not \"%s\"",
              own_flags[FLAG_SCALAR].values, value);
}

static bool add_option(const char *key, const char *value, request *task, outcome *result) {
  /* The library would take the rest of such a value for another option. */
  if (strpbrk(value, " \t\n\r\f\v,;="))
    return fail(result, STARSOLVE_ERROR_OPTION,
                "--%s takes one value without spaces, commas, semicolons or =, not \"%s\"", key,
                value);
  const size_t used = strlen(task->options), capacity = sizeof task->options - used;
  if ((size_t)snprintf(task->options + used, capacity, "%s%s=%s", used ? " " : "", key, value) >=
      capacity)
    return fail(result, STARSOLVE_ERROR_OPTION, "the options are longer than %zu characters",
                sizeof task->options - 1);
  return true;
}

static bool parse_pde_flag(int64_t index, const char *argument, const char *value, request *task,
                           outcome *result) {
  const flag *entry = &own_flags[index];
  if (task->command != COMMAND_PDE)
    return fail(result, STARSOLVE_ERROR_OPTION, "--%s applies only to pde", entry->key);
  if (index >= FLAG_CONDITIONS)
    return parse_condition((condition_kind)(index - FLAG_CONDITIONS), argument, task, result);
  if (index == FLAG_PROBLEM)
    return find_equation(value, &task->equation) ||
           fail(result, STARSOLVE_ERROR_OPTION, "--problem takes %s, not \"%s\"", entry->values,
                value);
  const int least_value = index == FLAG_DEGREE;
  char *end = NULL;
  const int64_t number = strtoll(value, &end, 10);
  *(index == FLAG_DEGREE ? &task->degree : &task->subdivisions) = number;
  return (!*end && number >= least_value) ||
         fail(result, STARSOLVE_ERROR_OPTION, "--%s takes a whole number from %d up, not \"%s\"",
              entry->key, least_value, value);
}

static bool parse_flag(const char *argument, request *task, outcome *result) {
  const char *key = argument + strspn(argument, "-");
  const size_t length = strcspn(key, "=");
  const char *value = key[length] ? key + length + 1 : NULL;
  flag entry;
  const int64_t index = nearest_flag(key, length, task->command == COMMAND_PDE, &entry);
  if (key != argument + 2 || strlen(entry.key) != length || strncmp(key, entry.key, length) != 0)
    return fail(result, STARSOLVE_ERROR_OPTION,
                "unknown flag %.*s; the nearest is --%s, and --help lists them all",
                (int)(key + length - argument), argument, entry.key);
  if (!entry.values)
    return !value || fail(result, STARSOLVE_ERROR_OPTION, "--%s takes no value", entry.key);
  if (!value || !*value)
    return fail(result, STARSOLVE_ERROR_OPTION, "--%s needs a value: --%s=%s", entry.key, entry.key,
                entry.values);
  if (index == FLAG_TRACE_DIR || index == FLAG_TRACE_WINDOW) {
    *(index == FLAG_TRACE_DIR ? &task->trace_dir : &task->trace_window) = value;
    return task->traced ||
           fail(result, STARSOLVE_ERROR_OPTION, "--%s applies only to trace", entry.key);
  }
  if (task->command == COMMAND_TRACE)
    return fail(result, STARSOLVE_ERROR_OPTION, "--%s does not apply to a trace made before%s",
                entry.key,
                index == FLAG_OUT ? "; --trace-dir=FOLDER says where the results go" : "");
  if (task->command == COMMAND_PDE && strcmp(entry.key, "refine") == 0)
    return fail(result, STARSOLVE_ERROR_OPTION,
                "--refine is a direct solver's iterative refinement; to refine the mesh, give "
                "--subdivide=%s",
                value);
  if (index >= OWN_FLAGS)
    return add_option(entry.key, value, task, result);
  if (index >= FLAG_PROBLEM)
    return parse_pde_flag(index, argument, value, task, result);
  if (task->command != COMMAND_SOLVE && (task->command != COMMAND_PDE || index != FLAG_OUT))
    return fail(result, STARSOLVE_ERROR_OPTION, "--%s applies only to solve%s", entry.key,
                index == FLAG_OUT ? " and pde" : "");
  if (index == FLAG_SCALAR)
    return parse_scalar(value, task, result);
  const char **paths[] = {[FLAG_RHS] = &task->rhs,
                          [FLAG_NULL_VECTORS] = &task->null_vectors,
                          [FLAG_FIELDS] = &task->fields,
                          [FLAG_OUT] = &task->out};
  *paths[index] = strcmp(value, "-") != 0 ? value
                  : index == FLAG_OUT     ? "/dev/stdout"
                                          : "/dev/stdin";
  return true;
}

/* `marker` is the place of "--", after which nothing is a flag. */
static bool is_flag(char *const *argv, int index, int marker) {
  return index < marker && argv[index][0] == '-' && argv[index][1];
}

static bool has_flag(char *const *argv, int marker, const char *name) {
  for (int k = 1; k < marker; k++)
    if (strcmp(argv[k], name) == 0)
      return true;
  return false;
}

/* The place of the next argument that is no flag, or argc. */
static int next_word(int argc, char *const *argv, int marker, int after) {
  int index = after + 1;
  while (index < argc && (index == marker || is_flag(argv, index, marker)))
    index++;
  return index;
}

static bool list_traces(int argc, char *const *argv, int marker, int first, request *task,
                        outcome *result) {
  task->traces = calloc((size_t)argc, sizeof *task->traces);
  if (!task->traces)
    return fail(result, STARSOLVE_ERROR_MEMORY, "out of memory");
  for (int k = first; k < argc; k = next_word(argc, argv, marker, k))
    task->traces[task->trace_count++] = argv[k];
  return task->trace_count > 0 ||
         fail(result, STARSOLVE_ERROR_ARGUMENT,
              "trace needs a command, as in \"starsolve trace solve lap3d:40\", or the files or "
              "the folder of an FxT trace");
}

bool parse_arguments(int argc, char *const *argv, request *task, outcome *result) {
  int marker = 1;
  while (marker < argc && strcmp(argv[marker], "--") != 0)
    marker++;
  int first = next_word(argc, argv, marker, 0);
  const char *name = first < argc ? argv[first] : "";
  task->json = has_flag(argv, marker, "--json");
  task->monitor = has_flag(argv, marker, "--monitor");

  if (has_flag(argv, marker, "--help") || has_flag(argv, marker, "-h") || !strcmp(name, "help")) {
    task->command = COMMAND_HELP;
    return true;
  }
  if (has_flag(argv, marker, "--version")) {
    task->command = COMMAND_VERSION;
    return true;
  }
  task->traced = strcmp(name, "trace") == 0;
  if (task->traced) {
    first = next_word(argc, argv, marker, first);
    name = first < argc ? argv[first] : "";
  }
  task->command = strcmp(name, "pde") == 0                     ? COMMAND_PDE
                  : task->traced && strcmp(name, "solve") != 0 ? COMMAND_TRACE
                  : strcmp(name, "info") == 0                  ? COMMAND_INFO
                                                               : COMMAND_SOLVE;
  for (int k = 1; k < marker; k++)
    if (is_flag(argv, k, marker) && !parse_flag(argv[k], task, result))
      return false;
  if (task->command == COMMAND_TRACE)
    return list_traces(argc, argv, marker, first, task, result);
  if (!*name)
    return fail(result, STARSOLVE_ERROR_ARGUMENT,
                "give a command: try \"starsolve solve lap3d:40\", or --help");
  if (task->command == COMMAND_SOLVE && strcmp(name, "solve") != 0)
    return fail(result, STARSOLVE_ERROR_ARGUMENT,
                "unknown command \"%s\"; the commands are \"solve MATRIX\", \"pde MESH\", "
                "\"trace\" and \"info\"",
                name);

  for (int k = first + 1; k < argc; k++) {
    if (k == marker || is_flag(argv, k, marker))
      continue;
    if (task->command == COMMAND_INFO || task->input)
      return fail(result, STARSOLVE_ERROR_ARGUMENT, "unexpected argument \"%s\"%s", argv[k],
                  task->command == COMMAND_SOLVE ? "; a right-hand side is given as --rhs=FILE"
                                                 : "");
    task->input = strcmp(argv[k], "-") == 0 ? "/dev/stdin" : argv[k];
  }
  if (task->command == COMMAND_SOLVE && !task->input)
    return fail(result, STARSOLVE_ERROR_ARGUMENT,
                "solve needs a matrix: a file, or a model problem such as lap3d:40");
  if (task->command == COMMAND_PDE && !task->input)
    return fail(result, STARSOLVE_ERROR_ARGUMENT,
                "pde needs a mesh: a Gmsh file, or a model such as box:8");
  if (task->input && task->rhs && !strcmp(task->input, "/dev/stdin") &&
      !strcmp(task->rhs, "/dev/stdin"))
    return fail(result, STARSOLVE_ERROR_ARGUMENT,
                "the matrix and --rhs cannot both come from standard input");
  return true;
}
