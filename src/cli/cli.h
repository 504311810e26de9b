/* The starsolve program. It uses the library's public interface alone. */
#ifndef SS_CLI_CLI_H
#define SS_CLI_CLI_H

#include <starsolve.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

typedef enum command { COMMAND_HELP, COMMAND_VERSION, COMMAND_INFO, COMMAND_SOLVE } command;

/* What the command line asks for. */
typedef struct request {
  command command;
  const char *matrix, *rhs, *out;
  starsolve_scalar scalar;
  bool json, monitor;
  char options[4096]; /* for the library */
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

/* launch.c: MPI, when a launcher started more than one process. */
bool launch_begin(outcome *result);
bool launch_prints(void);
starsolve_status launch_create_context(const char *options, starsolve_context **context);
/* Gives every rank the first one's value. */
void launch_share(void *value, size_t size);
bool launch_any(bool holds);
void launch_end(void);

/* json.c: one object on standard output, which opens with the outcome. Successive keys "a.b" and
 * "a.c" become members of the object "a". */
typedef struct json {
  char group[32];
} json;
json json_begin(const outcome *result);
void json_number(json *object, const char *key, double value);
void json_text(json *object, const char *key, const char *text);
void json_words(json *object, const char *key, const char *words);
void json_end(json *object);

/* display.c */
typedef struct label {
  char text[40];
} label;
label format_bytes(double bytes);
label format_count(double count);
label format_seconds(double seconds);
double clock_seconds(void);
void progress_attach(starsolve_context *context);
void progress_clear(void);

/* destination.c */
bool is_standard_output(const char *path);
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

/* solve.c and info.c. Each prints its own report, plain or JSON. */
void run_solve(const request *task, outcome *result);
void run_info(const request *task, outcome *result);

#endif
