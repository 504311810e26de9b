/* The report of pde, for programs and for people. */
#include "src/cli/cli.h"

#include <math.h>

double mesh_number(const starsolve_mesh *mesh, const char *name) {
  double value = NAN;
  return mesh && starsolve_mesh_get_stat(mesh, name, &value) == STARSOLVE_SUCCESS ? value : NAN;
}

static double dofs_of(const starsolve_space *space) {
  int64_t components = 0, nodes = 0;
  if (!space || starsolve_space_get_shape(space, NULL, &components, NULL, &nodes))
    return NAN;
  return (double)(components * nodes);
}

static void put_known(json *object, const char *key, double value) {
  if (!isnan(value))
    json_number(object, key, value);
}

void report_pde_json(const request *task, const pde_run *run, const outcome *result) {
  static const char *const of_mesh[] = {"dimension", "cells", "vertices", "measure"};
  static const char *const phases[] = {"seconds.analyse", "seconds.factor", "seconds.setup",
                                       "seconds.solve"};
  json object = json_begin(result);
  json_text(&object, "mesh", task->input);
  json_text(&object, "problem", equation_of(task->equation)->name);
  json_number(&object, "degree", (double)task->degree);
  for (size_t k = 0; k < LENGTH(of_mesh); k++)
    put_known(&object, of_mesh[k], mesh_number(run->mesh, of_mesh[k]));
  put_known(&object, "dofs", dofs_of(run->space));
  put_known(&object, "n", dofs_of(run->space));
  put_known(&object, "l2_error", run->l2_error);
  put_known(&object, "l2_norm", run->l2_norm);
  put_known(&object, "max_abs", run->max_abs);
  report_solver(&object, run->context, run->solver);
  copy_context_stat(&object, run->context, "seconds.start");
  put_known(&object, "seconds.read", run->read_seconds);
  put_known(&object, "seconds.build", run->build_seconds);
  for (size_t k = 0; k < LENGTH(phases); k++)
    copy_stat(&object, run->solver, phases[k]);
  put_known(&object, "seconds.norm", run->norm_seconds);
  put_known(&object, "seconds.write", run->write_seconds);
  json_number(&object, "seconds.total", run->total_seconds);
  json_end(&object);
}

static void print_times(const request *task, const pde_run *run, FILE *stream) {
  const starsolve_solver *solver = run->solver;
  const double iterations = solver_number(solver, "iterations");
  char note[64];
  double setup = solver_number(solver, "seconds.setup");
  if (setup == 0)
    setup = solver_number(solver, "seconds.analyse") + solver_number(solver, "seconds.factor");
  print_time(stream, "start", context_number(run->context, "seconds.start"), NULL);
  print_time(stream, "mesh", run->read_seconds, NULL);
  print_time(stream, "build", run->build_seconds, "the space, the operator and the loads");
  print_time(stream, "set-up", setup, NULL);
  snprintf(note, sizeof note, "%.0f iteration%s", iterations, plural(iterations));
  print_time(stream, "solve", solver_number(solver, "seconds.solve"), note);
  if (task->out)
    print_time(stream, "write", run->write_seconds, task->out);
  print_time(stream, "total", run->total_seconds, NULL);
  fputc('\n', stream);
}

void report_pde_plain(const request *task, const pde_run *run, FILE *stream) {
  const double cells = mesh_number(run->mesh, "cells");
  const char *precond = NULL;
  const double ranks = context_number(run->context, "ranks");
  fprintf(stream, "mesh     %s: %s cell%s, %s %.12g\n", task->input, format_count(cells).text,
          plural(cells), mesh_number(run->mesh, "dimension") == 2 ? "area" : "volume",
          mesh_number(run->mesh, "measure"));
  fprintf(stream, "problem  %s%s, degree %d, %s unknowns\n", equation_of(task->equation)->name,
          lacks_conditions(task) ? " with a manufactured solution" : "", (int)task->degree,
          format_count(dofs_of(run->space)).text);
  fprintf(stream, "method   %s on %s", solver_text(run->solver, "method"),
          solver_text(run->solver, "device"));
  if (starsolve_solver_get_stat_text(run->solver, "precond", &precond) == STARSOLVE_SUCCESS)
    fprintf(stream, ", precond=%s", precond);
  if (ranks > 1)
    fprintf(stream, ", %.0f ranks", ranks);
  fputs("\n\n", stream);
  print_times(task, run, stream);
  if (precond)
    fprintf(stream, "result   residual %.1e of |b|\n", solver_number(run->solver, "residual"));
  else
    fprintf(stream, "result   backward error %.1e\n", solver_number(run->solver, "backward_error"));
  fprintf(stream, "u        largest magnitude %.6g, L2 %s %.6g\n", run->max_abs,
          lacks_conditions(task) ? "error" : "norm",
          lacks_conditions(task) ? run->l2_error : run->l2_norm);
}
