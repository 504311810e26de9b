/* The starsolve program. It uses the library's public interface alone. */
#ifndef SS_CLI_CLI_H
#define SS_CLI_CLI_H

#include <limits.h>
#include <starsolve.h>
#include <starsolve/problem.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

typedef enum command {
  COMMAND_HELP,
  COMMAND_VERSION,
  COMMAND_INFO,
  COMMAND_SOLVE,
  COMMAND_PDE,
  COMMAND_TRACE /* of files; a traced solve is COMMAND_SOLVE */
} command;

typedef enum condition_kind {
  CONDITION_DIRICHLET,
  CONDITION_FLUX,
  CONDITION_TRACTION,
  CONDITION_PRESSURE,
  CONDITION_SOURCE,
  CONDITION_MATERIAL
} condition_kind;

/* One of pde's repeatable flags. */
typedef struct condition {
  condition_kind kind;
  const char *argument; /* the whole flag */
  char *group;          /* NULL: everywhere */
  int32_t count;
  double values[3];
  uint32_t given; /* a bit for each value that is not "free" */
} condition;

/* What the command line asks for. */
typedef struct request {
  command command;
  const char *input; /* the matrix or the mesh */
  const char *rhs, *null_vectors, *fields, *out;
  starsolve_scalar scalar;
  bool json, monitor;
  char options[4096]; /* for the library */
  starsolve_equation equation;
  int64_t degree, subdivisions;
  size_t condition_count;
  condition *conditions;
  bool traced;
  const char *trace_dir, *trace_window;
  const char **traces; /* the files and folders to summarise */
  size_t trace_count;
} request;

/* The run's first failure. It is copied out, because the library's detail does not last. */
typedef struct outcome {
  starsolve_status status;
  char error[2048];
} outcome;

/* outcome.c. `fail` returns false, and `succeeded` whether the library's call did. */
bool fail(outcome *result, starsolve_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool succeeded(outcome *result, starsolve_status status);
int exit_status(starsolve_status status);

/* arguments.c. Parsing sets `json` even when it fails. */
bool parse_arguments(int argc, char *const *argv, request *task, outcome *result);
const char *scalar_name(starsolve_scalar scalar);
void print_help(void);

/* equations.c */
typedef struct equation_entry {
  const char *name;
  int32_t material_count;
  double default_material[3];
  /* The operator maps sin(w . x) in component `column` to this times it in component `row`. */
  double (*symbol)(const double *material, const double w[3], int32_t row, int32_t column);
} equation_entry;
const equation_entry *equation_of(starsolve_equation equation);
bool find_equation(const char *name, starsolve_equation *equation);

/* conditions.c */
bool parse_condition(condition_kind kind, const char *argument, request *task, outcome *result);
void free_conditions(request *task);
/* Whether there are none, but for a material that is the same everywhere. */
bool lacks_conditions(const request *task);
bool apply_conditions(const request *task, int32_t dimension, int32_t components,
                      starsolve_problem *problem, outcome *result);

/* manufactured.c: component c of the solution is sin(waves[c] . (x - low) + phases[c]). */
typedef struct manufactured {
  int32_t components;
  double low[3], waves[3][3], phases[3];
  double sources[3][3]; /* of each component, from each component of the solution */
} manufactured;
manufactured manufacture(const request *task, const starsolve_mesh *mesh, int32_t components);
void manufactured_solution(const double *x, double *u, void *problem);
void manufactured_source(const double *x, double *f, void *problem);

/* launch.c: MPI, when a launcher started more than one process. */
bool launch_begin(outcome *result);
bool launch_prints(void);
int32_t launch_ranks(void);
starsolve_status launch_create_context(const char *options, starsolve_context **context);
/* Gives every rank the first one's value. */
void launch_share(void *value, size_t size);
bool launch_any(bool holds);
void launch_end(void);

/* json.c: one object on standard output, which opens with the outcome. Successive keys "a.b" and
 * "a.c" become members of the object "a". */
typedef struct json {
  char group[32];
  bool is_empty;
} json;
json json_begin(const outcome *result);
void json_number(json *object, const char *key, double value);
void json_text(json *object, const char *key, const char *text);
void json_words(json *object, const char *key, const char *words);
void json_end(json *object);
/* An object or a list within another. The items of a list have no key. */
json json_open(json *outer, const char *key, char bracket);
void json_close(json *inner, char bracket);
/* After json_defer(), the object stays open and without its outcome until json_resume(). */
void json_defer(void);
json json_resume(const outcome *result);

/* display.c */
typedef struct label {
  char text[40];
} label;
label format_bytes(double bytes);
label format_count(double count);
label format_seconds(double seconds);
void progress_attach(starsolve_context *context);
void progress_clear(void);
int32_t print_iteration(int64_t column, int64_t iteration, double residual, void *unused);
const char *plural(double count);
/* A line of the table of times. `note` may be NULL. */
void print_time(FILE *stream, const char *phase, double seconds, const char *note);

/* destination.c */
bool is_standard_output(const char *path);
/* The name, kept in `target`, that writing to `path` gives a file in `folder`; else NULL. */
const char *name_within(const char *path, const char *folder, char target[PATH_MAX]);
/* These two give all ranks the first one's verdict. */
bool names_file(const char *input);
bool check_destination(const request *task, outcome *result);

/* The objects and the times of one solve. A handle is NULL if the run did not get that far. */
typedef struct solve_run {
  starsolve_context *context;
  starsolve_matrix *matrix;
  starsolve_vector *b, *x;
  starsolve_solver *solver;
  double read_seconds, write_seconds, total_seconds;
} solve_run;

/* report.c */
void report_json(const request *task, const solve_run *run, const outcome *result);
void report_plain(const request *task, const solve_run *run, FILE *stream);

/* What a solver says of its work, as JSON. Those that are NULL are left out. */
void report_solver(json *object, const starsolve_context *context, const starsolve_solver *solver);
void copy_stat(json *object, const starsolve_solver *solver, const char *name);
void copy_context_stat(json *object, const starsolve_context *context, const char *name);
/* 0 or "unknown" if there is none. */
double context_number(const starsolve_context *context, const char *name);
double solver_number(const starsolve_solver *solver, const char *name);
const char *solver_text(const starsolve_solver *solver, const char *name);

/* The same for a run of pde. A number is NaN if the run did not get that far. */
typedef struct pde_run {
  starsolve_context *context;
  starsolve_mesh *mesh;
  starsolve_problem *problem;
  starsolve_space *space;
  starsolve_solver *solver;
  starsolve_vector *u;
  manufactured exact;
  double l2_norm, l2_error, max_abs;
  double read_seconds, build_seconds, norm_seconds, write_seconds, total_seconds;
} pde_run;

/* pde_report.c */
double mesh_number(const starsolve_mesh *mesh, const char *name);
void report_pde_json(const request *task, const pde_run *run, const outcome *result);
void report_pde_plain(const request *task, const pde_run *run, FILE *stream);

/* solve.c, pde.c, info.c and trace.c. Each prints its own report, plain or JSON. */
void run_solve(const request *task, outcome *result);
void run_pde(const request *task, outcome *result);
void run_info(const request *task, outcome *result);
void run_trace(const request *task, outcome *result);

#endif
