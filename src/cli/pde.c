/* The command pde: reads or generates a mesh, defines the problem, solves it, measures the
 * solution and writes it. */
#include "src/base/clock.h"
#include "src/cli/cli.h"

#include <math.h>
#include <string.h>

static bool load_mesh(const request *task, pde_run *run, outcome *result) {
  const char *name = task->input;
  const bool is_file = names_file(name);
  if (!is_file && !strchr(name, ':'))
    return fail(result, STARSOLVE_ERROR_FILE,
                "%s: no such file, and not a model mesh (box:K or kershaw:K:EPS)", name);
  if (!succeeded(result, is_file ? starsolve_mesh_read(run->context, name, &run->mesh)
                                 : starsolve_mesh_create_model(run->context, name, &run->mesh)))
    return false;
  if (task->subdivisions == 0)
    return true;
  starsolve_mesh *coarse = run->mesh;
  const bool refined =
      succeeded(result, starsolve_mesh_create_refined(coarse, task->subdivisions, &run->mesh));
  starsolve_mesh_destroy(coarse);
  return refined;
}

static bool define_problem(const request *task, pde_run *run, outcome *result) {
  int64_t components = 0;
  if (!succeeded(result, starsolve_problem_create(run->mesh, task->equation, task->degree,
                                                  &run->problem)) ||
      !succeeded(result, starsolve_problem_get_space(run->problem, &run->space)) ||
      !succeeded(result, starsolve_space_get_shape(run->space, NULL, &components, NULL, NULL)) ||
      !apply_conditions(task, (int32_t)mesh_number(run->mesh, "dimension"), (int32_t)components,
                        run->problem, result))
    return false;
  if (!lacks_conditions(task))
    return true;
  run->exact = manufacture(task, run->mesh, (int32_t)components);
  return succeeded(result, starsolve_problem_set_source(run->problem, NULL, NULL,
                                                        manufactured_source, &run->exact)) &&
         succeeded(result,
                   starsolve_problem_set_dirichlet(run->problem, NULL, STARSOLVE_ALL_COMPONENTS,
                                                   NULL, manufactured_solution, &run->exact));
}

/* What the solver does not count as its own time went into building the system. */
static bool solve(const request *task, pde_run *run, outcome *result) {
  const double start = ss_clock_seconds();
  if (!define_problem(task, run, result) ||
      !succeeded(result, starsolve_problem_get_solver(run->problem, &run->solver)))
    return false;
  if (task->monitor && launch_prints())
    starsolve_solver_set_monitor(run->solver, print_iteration, NULL);
  const double built = ss_clock_seconds();
  if (!succeeded(result, starsolve_solver_factor(run->solver)))
    return false;
  const double factored = ss_clock_seconds();
  if (!succeeded(result, starsolve_problem_solve(run->problem, NULL, &run->u)))
    return false;
  run->build_seconds =
      built - start + ss_clock_seconds() - factored - solver_number(run->solver, "seconds.solve");
  return true;
}

static bool measure(const request *task, pde_run *run, outcome *result) {
  const double start = ss_clock_seconds();
  const bool is_known = lacks_conditions(task);
  const bool measured =
      succeeded(result, starsolve_vector_norm(run->u, STARSOLVE_NORM_INFINITY, &run->max_abs)) &&
      succeeded(result,
                starsolve_space_norm(run->space, run->u, is_known ? manufactured_solution : NULL,
                                     &run->exact, is_known ? &run->l2_error : &run->l2_norm, NULL));
  run->norm_seconds = ss_clock_seconds() - start;
  return measured;
}

static void work(const request *task, pde_run *run, outcome *result) {
  if (!check_destination(task, result) ||
      !succeeded(result, launch_create_context(task->options, &run->context)))
    return;
  progress_attach(run->context);
  const double before_read = ss_clock_seconds();
  if (!load_mesh(task, run, result))
    return;
  run->read_seconds = ss_clock_seconds() - before_read;
  if (!solve(task, run, result) || !measure(task, run, result) || !task->out)
    return;
  const double before_write = ss_clock_seconds();
  succeeded(result, starsolve_space_write(run->space, run->u, "u", task->out));
  run->write_seconds = ss_clock_seconds() - before_write;
}

void run_pde(const request *task, outcome *result) {
  const double start = ss_clock_seconds();
  pde_run run = {.l2_norm = NAN,
                 .l2_error = NAN,
                 .max_abs = NAN,
                 .read_seconds = NAN,
                 .build_seconds = NAN,
                 .norm_seconds = NAN,
                 .write_seconds = NAN};
  work(task, &run, result);
  run.total_seconds = ss_clock_seconds() - start;
  progress_clear();
  if (launch_prints() && task->json)
    report_pde_json(task, &run, result);
  else if (launch_prints() && result->status == STARSOLVE_SUCCESS)
    report_pde_plain(task, &run, is_standard_output(task->out) ? stderr : stdout);
  starsolve_vector_destroy(run.u);
  starsolve_solver_destroy(run.solver);
  starsolve_space_destroy(run.space);
  starsolve_problem_destroy(run.problem);
  starsolve_mesh_destroy(run.mesh);
  starsolve_context_destroy(run.context);
}
