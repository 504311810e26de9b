/* One factorization under each stock scheduler, on cores alone, on a GPU alone and on both. */
#include "tests/systems.h"

static void check(const test_system *a, const char *scheduler, const char *without) {
  starsolve_context *context = NULL;
  const char *used = "";
  setenv("STARPU_SCHED", scheduler, 1);
  if (without)
    setenv(without, "0", 1);
  MUST(starsolve_context_create("placement=free refine=0", &context));
  MUST(starsolve_context_get_stat_text(context, "scheduler", &used));
  starsolve_matrix *matrix = matrix_of(context, a);
  starsolve_solver *solver = solver_of(matrix, NULL, FINE_TASKS);
  double error = 0;
  for (int round = 0; round < 3; round++) {
    update_matrix(matrix, a);
    error = worse(error, solve_and_check(solver, a, 1 + round));
  }
  const double cpu = stat_of(solver, "tasks.cpu"), cuda = stat_of(solver, "tasks.cuda");
  const bool wants_cpu = !without || strcmp(without, "STARPU_NCPU") != 0;
  const bool wants_cuda = !without || !wants_cpu;
  tap_ok(strcmp(used, scheduler) == 0 && error < 1e-14 && (cpu > 0) == wants_cpu &&
             (cuda > 0) == wants_cuda,
         "%s, %s%s: backward error %.1e, %.0f tasks on cores and %.0f on GPUs", scheduler,
         without ? without : "both kinds", without ? "=0" : "", error, cpu, cuda);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  starsolve_context_destroy(context);
  if (without)
    unsetenv(without);
}

int main(void) {
  static const char *const schedulers[] = {"eager", "prio", "ws", "lws", "dmda", "dmdas"};
  starsolve_context *context = NULL;
  unsetenv("STARPU_NCPU");
  MUST(starsolve_context_create(NULL, &context));
  const bool has_gpu = context_stat(context, "workers.cuda") > 0;
  starsolve_context_destroy(context);

  test_system a = make_system(GRID, 8000, STARSOLVE_F64);
  for (int s = 0; s < COUNT(schedulers); s++) {
    if (has_gpu) {
      check(&a, schedulers[s], NULL);
      check(&a, schedulers[s], "STARPU_NCPU");
    } else {
      tap_skip(schedulers[s], "no GPU to add to the cores");
    }
    check(&a, schedulers[s], "STARPU_NCUDA");
  }
  free_system(&a);
  return tap_finish();
}
