/* Prints the report of a solve, as JSON or as text. */
#include "src/cli/cli.h"

#include <math.h>
#include <string.h>

void copy_stat(json *object, const starsolve_solver *solver, const char *name) {
  double value = 0;
  if (solver && starsolve_solver_get_stat(solver, name, &value) == STARSOLVE_SUCCESS)
    json_number(object, name, value);
}

void copy_context_stat(json *object, const starsolve_context *context, const char *name) {
  double value = 0;
  if (context && starsolve_context_get_stat(context, name, &value) == STARSOLVE_SUCCESS)
    json_number(object, name, value);
}

static void describe_problem(json *object, const solve_run *run) {
  if (run->matrix) {
    starsolve_scalar scalar = STARSOLVE_SCALAR_AUTO;
    int64_t rows = 0;
    double entries = NAN;
    starsolve_matrix_get_shape(run->matrix, &scalar, NULL, NULL);
    starsolve_matrix_get_range(run->matrix, NULL, NULL, &rows, NULL);
    starsolve_matrix_get_stat(run->matrix, "nnz", &entries);
    json_text(object, "scalar", scalar_name(scalar));
    json_number(object, "n", (double)rows);
    json_number(object, "nnz", entries);
  }
  int64_t columns = 0;
  if (run->b && starsolve_vector_get_shape(run->b, NULL, NULL, &columns) == STARSOLVE_SUCCESS)
    json_number(object, "right_hand_sides", (double)columns);
}

void report_solver(json *object, const starsolve_context *context, const starsolve_solver *solver) {
  static const char *const texts[] = {"method",    "precond", "ordering",
                                      "precision", "device",  "reason"};
  static const char *const hierarchy[] = {"precond.levels", "precond.operator_complexity"};
  static const char *const numbers[] = {
      "backward_error", "componentwise_error", "residual",           "iterations",
      "factor_nnz",     "factor_flops",        "factor_bytes",       "supernodes",
      "log_abs_det",    "inertia.positive",    "inertia.negative",   "inertia.zero",
      "tasks.cpu",      "tasks.cuda",          "memory.estimate",    "memory.host",
      "memory.device",  "det_sign.real",       "det_sign.imaginary", "rank",
      "delayed_pivots", "factorizations",      "factor_share"};
  for (size_t k = 0; k < LENGTH(texts) && solver; k++) {
    const char *text = NULL;
    if (starsolve_solver_get_stat_text(solver, texts[k], &text) == STARSOLVE_SUCCESS)
      json_text(object, texts[k], text);
  }
  copy_context_stat(object, context, "ranks");
  for (size_t k = 0; k < LENGTH(numbers); k++)
    copy_stat(object, solver, numbers[k]);
  /* The key "precond" is a text, so these go beside it. */
  for (size_t k = 0; k < LENGTH(hierarchy) && solver; k++) {
    double value = 0;
    if (starsolve_solver_get_stat(solver, hierarchy[k], &value) == STARSOLVE_SUCCESS)
      json_number(object, hierarchy[k] + sizeof "precond", value);
  }
}

/* A statistic that the run did not get far enough to produce is left out. */
void report_json(const request *task, const solve_run *run, const outcome *result) {
  static const char *const phases[] = {"seconds.analyse", "seconds.order", "seconds.factor",
                                       "seconds.setup", "seconds.solve"};
  json object = json_begin(result);
  if (result->status != STARSOLVE_SUCCESS)
    copy_stat(&object, run->solver, "failed_column");
  json_text(&object, "matrix", task->input);
  describe_problem(&object, run);
  report_solver(&object, run->context, run->solver);
  copy_context_stat(&object, run->context, "seconds.start");
  if (run->matrix)
    json_number(&object, "seconds.read", run->read_seconds);
  for (size_t k = 0; k < LENGTH(phases); k++)
    copy_stat(&object, run->solver, phases[k]);
  if (run->write_seconds > 0)
    json_number(&object, "seconds.write", run->write_seconds);
  json_number(&object, "seconds.total", run->total_seconds);
  json_end(&object);
}

double context_number(const starsolve_context *context, const char *name) {
  double value = 0;
  return starsolve_context_get_stat(context, name, &value) == STARSOLVE_SUCCESS ? value : 0;
}

double solver_number(const starsolve_solver *solver, const char *name) {
  double value = 0;
  return starsolve_solver_get_stat(solver, name, &value) == STARSOLVE_SUCCESS ? value : 0;
}

const char *solver_text(const starsolve_solver *solver, const char *name) {
  const char *value = NULL;
  return starsolve_solver_get_stat_text(solver, name, &value) == STARSOLVE_SUCCESS ? value
                                                                                   : "unknown";
}

static bool is_iterative(const solve_run *run) {
  const char *reason = NULL;
  return starsolve_solver_get_stat_text(run->solver, "reason", &reason) == STARSOLVE_SUCCESS;
}

static void print_times(const request *task, const solve_run *run, FILE *stream) {
  const double factor = solver_number(run->solver, "seconds.factor"),
               iterations = solver_number(run->solver, "iterations");
  char note[128];
  int64_t columns = 0;
  starsolve_vector_get_shape(run->b, NULL, NULL, &columns);
  print_time(stream, "start", context_number(run->context, "seconds.start"), NULL);
  print_time(stream, "read", run->read_seconds, NULL);
  if (is_iterative(run)) {
    print_time(stream, "set-up", solver_number(run->solver, "seconds.setup"), NULL);
  } else {
    snprintf(note, sizeof note, "ordering took %s",
             format_seconds(solver_number(run->solver, "seconds.order")).text);
    print_time(stream, "analyse", solver_number(run->solver, "seconds.analyse"), note);
    snprintf(note, sizeof note, "%.1f GFlop/s",
             factor > 0 ? solver_number(run->solver, "factor_flops") / factor / 1e9 : 0);
    print_time(stream, "factor", factor, note);
  }
  snprintf(note, sizeof note, "%s right-hand side%s%s, %.0f %s%s",
           format_count((double)columns).text, plural((double)columns),
           task->rhs ? "" : " (A times ones)", iterations,
           is_iterative(run) ? "iteration" : "refinement step", plural(iterations));
  print_time(stream, "solve", solver_number(run->solver, "seconds.solve"), note);
  if (task->out)
    print_time(stream, "write", run->write_seconds, task->out);
  print_time(stream, "total", run->total_seconds, NULL);
  fprintf(stream, "\ntasks    %s on CPU cores, %s on GPUs\n",
          format_count(solver_number(run->solver, "tasks.cpu")).text,
          format_count(solver_number(run->solver, "tasks.cuda")).text);
}

static void report_iterative(const request *task, const solve_run *run, FILE *stream) {
  const double ranks = context_number(run->context, "ranks");
  fprintf(stream, "method   %s on %s, precond=%s", solver_text(run->solver, "method"),
          solver_text(run->solver, "device"), solver_text(run->solver, "precond"));
  if (ranks > 1)
    fprintf(stream, ", %.0f ranks; tasks and memory are the first one's", ranks);
  fputs("\n\n", stream);
  print_times(task, run, stream);
  fprintf(stream, "memory   about %s\n",
          format_bytes(solver_number(run->solver, "memory.estimate")).text);
  fprintf(stream, "result   residual %.1e of |b|, backward error %.1e\n",
          solver_number(run->solver, "residual"), solver_number(run->solver, "backward_error"));
}

static void report_pivots(const starsolve_solver *solver, FILE *stream) {
  const double real = solver_number(solver, "det_sign.real");
  const double imaginary = solver_number(solver, "det_sign.imaginary");
  const double negative = solver_number(solver, "inertia.negative");
  const double zero = solver_number(solver, "inertia.zero");
  const double delayed = solver_number(solver, "delayed_pivots");
  if (imaginary != 0)
    fprintf(stream, "         det A / |det A| = %.9f%+.9fi\n", real, imaginary);
  else if (real < 0)
    fputs("         det A is negative\n", stream);
  if (negative > 0 || zero > 0)
    fprintf(stream, "inertia  %s positive, %s negative%s%s%s\n",
            format_count(solver_number(solver, "inertia.positive")).text,
            format_count(negative).text, zero > 0 ? ", " : "",
            zero > 0 ? format_count(zero).text : "", zero > 0 ? " zero" : "");
  if (delayed > 0)
    fprintf(stream, "pivots   %s delayed, in %.0f factorizations\n", format_count(delayed).text,
            solver_number(solver, "factorizations"));
}

static void report_direct(const request *task, const solve_run *run, FILE *stream) {
  fprintf(stream, "method   %s on %s, %s ordering\n", solver_text(run->solver, "method"),
          solver_text(run->solver, "device"), solver_text(run->solver, "ordering"));
  fprintf(stream, "factor   nnz = %s, %s supernode%s, %.3g flops\n\n",
          format_count(solver_number(run->solver, "factor_nnz")).text,
          format_count(solver_number(run->solver, "supernodes")).text,
          plural(solver_number(run->solver, "supernodes")),
          solver_number(run->solver, "factor_flops"));
  print_times(task, run, stream);
  fprintf(stream, "memory   peak %s on the host, %s on GPUs; the factor holds %s\n",
          format_bytes(solver_number(run->solver, "memory.host")).text,
          format_bytes(solver_number(run->solver, "memory.device")).text,
          format_bytes(solver_number(run->solver, "factor_bytes")).text);
  double log_abs_det = 0;
  fprintf(stream, "result   backward error %.1e, componentwise %.1e",
          solver_number(run->solver, "backward_error"),
          solver_number(run->solver, "componentwise_error"));
  if (starsolve_solver_get_stat(run->solver, "log_abs_det", &log_abs_det) == STARSOLVE_SUCCESS)
    fprintf(stream, ", log |det A| = %.12g\n", log_abs_det);
  else if (strcmp(solver_text(run->solver, "precision"), "mixed") == 0)
    fputs(", from a single-precision factor\n", stream);
  else if (solver_number(run->solver, "rank") < solver_number(run->solver, "n"))
    fprintf(stream, "; the rank is %s, and x is the solution of least norm\n",
            format_count(solver_number(run->solver, "rank")).text);
  else
    fputs(", from a factor that needed a correction\n", stream);
  report_pivots(run->solver, stream);
}

void report_plain(const request *task, const solve_run *run, FILE *stream) {
  starsolve_scalar scalar = STARSOLVE_SCALAR_AUTO;
  starsolve_matrix_get_shape(run->matrix, &scalar, NULL, NULL);
  fprintf(stream, "matrix   %s: n = %s, nnz = %s, %s\n", task->input,
          format_count(solver_number(run->solver, "n")).text,
          format_count(solver_number(run->solver, "nnz")).text, scalar_name(scalar));
  if (is_iterative(run))
    report_iterative(task, run, stream);
  else
    report_direct(task, run, stream);
}
