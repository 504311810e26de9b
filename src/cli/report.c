/* The report of a solve, for programs and for people. */
#include "src/cli/cli.h"

#include <math.h>

static void copy_stat(json *object, const solve_run *run, const char *name) {
  double value = 0;
  if (run->solver && starsolve_solver_get_stat(run->solver, name, &value) == STARSOLVE_SUCCESS)
    json_number(object, name, value);
}

static void copy_context_stat(json *object, const solve_run *run, const char *name) {
  double value = 0;
  if (run->context && starsolve_context_get_stat(run->context, name, &value) == STARSOLVE_SUCCESS)
    json_number(object, name, value);
}

static void describe_problem(json *object, const solve_run *run) {
  if (run->matrix) {
    starsolve_scalar scalar = STARSOLVE_SCALAR_AUTO;
    int64_t rows = 0;
    double entries = NAN;
    starsolve_matrix_get_shape(run->matrix, &scalar, &rows, NULL);
    starsolve_matrix_get_stat(run->matrix, "nnz", &entries);
    json_text(object, "scalar", scalar_name(scalar));
    json_number(object, "n", (double)rows);
    json_number(object, "nnz", entries);
  }
  int64_t columns = 0;
  if (run->b && starsolve_vector_get_shape(run->b, NULL, NULL, &columns) == STARSOLVE_SUCCESS)
    json_number(object, "right_hand_sides", (double)columns);
}

/* A statistic that the run did not get far enough to produce is left out. */
void report_json(const request *task, const solve_run *run, const outcome *result) {
  static const char *const texts[] = {"method", "ordering", "precision", "device"};
  static const char *const numbers[] = {
      "backward_error", "iterations",  "factor_nnz",       "factor_flops",     "factor_bytes",
      "supernodes",     "log_abs_det", "inertia.positive", "inertia.negative", "inertia.zero",
      "tasks.cpu",      "tasks.cuda",  "memory.estimate",  "memory.host",      "memory.device"};
  static const char *const phases[] = {"seconds.analyse", "seconds.order", "seconds.factor",
                                       "seconds.solve"};
  json object = json_begin(result);
  if (result->status == STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE)
    copy_stat(&object, run, "failed_column");
  json_text(&object, "matrix", task->matrix);
  describe_problem(&object, run);
  for (size_t k = 0; k < LENGTH(texts) && run->solver; k++) {
    const char *text = NULL;
    if (starsolve_solver_get_stat_text(run->solver, texts[k], &text) == STARSOLVE_SUCCESS)
      json_text(&object, texts[k], text);
  }
  copy_context_stat(&object, run, "ranks");
  for (size_t k = 0; k < LENGTH(numbers); k++)
    copy_stat(&object, run, numbers[k]);
  copy_context_stat(&object, run, "seconds.start");
  if (run->matrix)
    json_number(&object, "seconds.read", run->read_seconds);
  for (size_t k = 0; k < LENGTH(phases); k++)
    copy_stat(&object, run, phases[k]);
  if (run->write_seconds > 0)
    json_number(&object, "seconds.write", run->write_seconds);
  json_number(&object, "seconds.total", run->total_seconds);
  json_end(&object);
}

static double number(const solve_run *run, const char *name) {
  double value = 0;
  return starsolve_solver_get_stat(run->solver, name, &value) == STARSOLVE_SUCCESS ? value : 0;
}

static const char *text(const solve_run *run, const char *name) {
  const char *value = NULL;
  return starsolve_solver_get_stat_text(run->solver, name, &value) == STARSOLVE_SUCCESS ? value
                                                                                        : "unknown";
}

static const char *plural(double count) {
  return count == 1 ? "" : "s";
}

static void print_times(const request *task, const solve_run *run, FILE *stream) {
  const double factor = number(run, "seconds.factor");
  double start = 0;
  int64_t columns = 0;
  starsolve_context_get_stat(run->context, "seconds.start", &start);
  starsolve_vector_get_shape(run->b, NULL, NULL, &columns);
  fprintf(stream, "start    %9s\n", format_seconds(start).text);
  fprintf(stream, "read     %9s\n", format_seconds(run->read_seconds).text);
  fprintf(stream, "analyse  %9s   ordering took %s\n",
          format_seconds(number(run, "seconds.analyse")).text,
          format_seconds(number(run, "seconds.order")).text);
  fprintf(stream, "factor   %9s   %.1f GFlop/s\n", format_seconds(factor).text,
          factor > 0 ? number(run, "factor_flops") / factor / 1e9 : 0);
  fprintf(stream, "solve    %9s   %s right-hand side%s%s, %.0f refinement step%s\n",
          format_seconds(number(run, "seconds.solve")).text, format_count((double)columns).text,
          plural((double)columns), task->rhs ? "" : " (A times ones)", number(run, "iterations"),
          plural(number(run, "iterations")));
  if (task->out)
    fprintf(stream, "write    %9s   %s\n", format_seconds(run->write_seconds).text, task->out);
  fprintf(stream, "total    %9s\n", format_seconds(run->total_seconds).text);
}

void report_plain(const request *task, const solve_run *run, FILE *stream) {
  starsolve_scalar scalar = STARSOLVE_SCALAR_AUTO;
  starsolve_matrix_get_shape(run->matrix, &scalar, NULL, NULL);
  fprintf(stream, "matrix   %s: n = %s, nnz = %s, %s\n", task->matrix,
          format_count(number(run, "n")).text, format_count(number(run, "nnz")).text,
          scalar_name(scalar));
  fprintf(stream, "method   %s on %s, %s ordering\n", text(run, "method"), text(run, "device"),
          text(run, "ordering"));
  fprintf(stream, "L        nnz = %s, %s supernode%s, %.3g flops\n\n",
          format_count(number(run, "factor_nnz")).text,
          format_count(number(run, "supernodes")).text, plural(number(run, "supernodes")),
          number(run, "factor_flops"));
  print_times(task, run, stream);
  fprintf(stream, "\ntasks    %s on CPU cores, %s on GPUs\n",
          format_count(number(run, "tasks.cpu")).text,
          format_count(number(run, "tasks.cuda")).text);
  fprintf(stream, "memory   peak %s on the host, %s on GPUs; L holds %s\n",
          format_bytes(number(run, "memory.host")).text,
          format_bytes(number(run, "memory.device")).text,
          format_bytes(number(run, "factor_bytes")).text);
  double log_abs_det = 0;
  fprintf(stream, "result   backward error %.1e", number(run, "backward_error"));
  if (starsolve_solver_get_stat(run->solver, "log_abs_det", &log_abs_det) == STARSOLVE_SUCCESS)
    fprintf(stream, ", log |det A| = %.12g\n", log_abs_det);
  else
    fprintf(stream, ", from a single-precision factor\n");
}
