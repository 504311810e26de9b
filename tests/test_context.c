/* The context inside a program: options, silence, signals, idleness, HOME, threads, and a
 * StarPU that the program started. */
#include "tests/systems.h"

#include <pthread.h>
#include <signal.h>
#include <starpu.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static bool solves(starsolve_context *context, const test_system *a, const char *options) {
  starsolve_matrix *matrix = matrix_of(context, a);
  starsolve_solver *solver = solver_of(matrix, NULL, options);
  double *b = zeros((size_t)a->n, sizeof *b), *x = zeros((size_t)a->n, sizeof *x);
  b[0] = 1;
  const bool right =
      !starsolve_solver_solve_array(solver, 1, b, x) && backward_error(a, 1, b, x) < 1e-14;
  starsolve_matrix_destroy(matrix);
  starsolve_solver_destroy(solver);
  free(b), free(x);
  return right;
}

static void refuse(const char *options, const char *words) {
  starsolve_context *context = NULL;
  tap_fails(starsolve_context_create(options, &context), STARSOLVE_ERROR_OPTION, words,
            "refused: %s", words);
}

static const char *ordering_under(const test_system *a, const char *of_context,
                                  const char *of_solver) {
  starsolve_context *context = NULL;
  const char *used = "";
  MUST(starsolve_context_create(of_context, &context));
  starsolve_matrix *matrix = matrix_of(context, a);
  starsolve_context_destroy(context);
  starsolve_solver *solver = solver_of(matrix, of_solver, NULL);
  starsolve_matrix_destroy(matrix);
  starsolve_solver_set_options(solver, "ordering=dissection rtol=never"); /* applies neither */
  MUST(starsolve_solver_analyse(solver));
  MUST(starsolve_solver_get_stat_text(solver, "ordering", &used));
  starsolve_solver_destroy(solver);
  return used;
}

static void check_options(const test_system *a) {
  refuse("orderin=amd", "'orderin'; the nearest is 'ordering'");
  refuse("ordering=best", "takes auto|dissection|metis|amd|natural, not 'best'");
  refuse("rtol=1e-8x", "not '1e-8x'");
  refuse("rtol=nan", "not 'nan'");
  refuse("refine=2.5", "an integer from 0 to 1000");
  refuse("refine", "needs a value");
  setenv("STARSOLVE_OPTIONS", "devise=cpu", 1);
  refuse(NULL, "in STARSOLVE_OPTIONS: unknown option 'devise'");
  setenv("STARSOLVE_OPTIONS", "refine=3,ordering=natural", 1);
  tap_ok(strcmp(ordering_under(a, NULL, NULL), "natural") == 0 &&
             strcmp(ordering_under(a, " ordering=amd\trtol=1e-9 ", NULL), "amd") == 0 &&
             strcmp(ordering_under(a, "ordering=amd", "ordering=metis"), "metis") == 0,
         "a solver's options override the context's, and those the environment's");
  unsetenv("STARSOLVE_OPTIONS");
}

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void check_idle(const test_system *a) {
  starsolve_context *context = NULL;
  MUST(starsolve_context_create(NULL, &context));
  const bool before = solves(context, a, FINE_TASKS);
  usleep(300000);
  const double start = cpu_seconds();
  usleep(1000000);
  const double used = cpu_seconds() - start;
  tap_ok(before && used < 0.05 && solves(context, a, FINE_TASKS),
         "idle between solves, it takes %.2f%% of a core", 100 * used);
  starsolve_context_destroy(context);
}

static void on_signal(int number, siginfo_t *information, void *state) {
  (void)number, (void)information, (void)state;
}

/* With no home, a temporary folder stands in for it. */
static void check_manners(const test_system *a) {
  static const int signals[] = {SIGINT, SIGSEGV, SIGABRT, SIGTERM, SIGTRAP};
  const struct sigaction own = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
  struct sigaction kept[COUNT(signals)], found;
  char folder[] = "/tmp/starsolve-test-XXXXXX";
  FILE *captured = tmpfile();
  const int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
  if (!captured || !mkdtemp(folder))
    abort();
  setenv("TMPDIR", folder, 1);
  setenv("XDG_CACHE_HOME", "/proc/nowhere", 1);
  setenv("HOME", "/proc/nowhere", 1);
  for (int s = 0; s < COUNT(signals); s++)
    sigaction(signals[s], &own, &kept[s]);
  srandom(7);
  const long expected_random = random();
  srandom(7);

  dup2(fileno(captured), STDOUT_FILENO);
  dup2(fileno(captured), STDERR_FILENO);
  starsolve_context *context = NULL;
  const bool solved =
      !starsolve_context_create(NULL, &context) && solves(context, a, "ordering=metis");
  bool handlers = true;
  for (int s = 0; s < COUNT(signals); s++) {
    sigaction(signals[s], &kept[s], &found);
    handlers = handlers && found.sa_sigaction == on_signal && (found.sa_flags & SA_SIGINFO);
  }
  starsolve_context_destroy(context);
  fflush(NULL);
  dup2(out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);

  struct stat output;
  tap_ok(solved, "it solves with an unwritable HOME");
  tap_ok(rmdir(folder) == 0, "and leaves no temporary file");
  tap_ok(fstat(fileno(captured), &output) == 0 && output.st_size == 0, "it prints nothing");
  tap_ok(handlers, "it leaves the program's signal handlers in place");
  tap_ok(random() == expected_random, "and its random numbers");
  tap_ok(!getenv("STARPU_PERF_MODEL_DIR") && !getenv("STARPU_SILENT") && !getenv("STARPU_HOSTNAME"),
         "and its environment");
  unsetenv("TMPDIR");
  fclose(captured);
}

static void count_call(void *buffers[], void *calls) {
  (void)buffers;
  ++*(int *)calls;
}

static void check_joining(const test_system *a) {
  static struct starpu_codelet codelet = {.cpu_funcs = {count_call}};
  starsolve_context *context = NULL;
  int calls = 0;
  if (starpu_init(NULL) != 0)
    abort();
  /* The program's own task stays pending throughout: nothing may wait for it. */
  struct starpu_task *task = starpu_task_create(), *gate = starpu_task_create();
  task->cl = &codelet;
  task->cl_arg = &calls;
  starpu_task_declare_deps(task, 1, gate);
  const bool submitted = starpu_task_submit(task) == 0;
  MUST(starsolve_context_create(NULL, &context));
  tap_ok(submitted && solves(context, a, FINE_TASKS), "it solves on the program's StarPU");
  usleep(50000);
  tap_ok(!starpu_is_paused(), "never pauses it");
  starsolve_context_destroy(context);
  tap_ok(starpu_is_initialized() && starpu_task_submit(gate) == 0 && !starpu_task_wait_for_all() &&
             calls == 1,
         "and leaves it running");
  starpu_shutdown();
}

static void check_being_joined(void) {
  static struct starpu_codelet codelet = {.cpu_funcs = {count_call}};
  starsolve_context *context = NULL;
  int calls = 0;
  MUST(starsolve_context_create(NULL, &context));
  usleep(50000);
  const bool paused = starpu_is_paused() && starpu_init(NULL) == 0;
  struct starpu_task *task = starpu_task_create();
  task->cl = &codelet;
  task->cl_arg = &calls;
  tap_ok(paused && starpu_task_submit(task) == 0 && !starpu_task_wait_for_all() && calls == 1,
         "a program that joins our paused StarPU gets its task run");
  starpu_shutdown();
  starsolve_context_destroy(context);
}

/* In a child, forked before any thread of ours exists. */
static void check_exit(void) {
  static starsolve_context *context;
  static starsolve_matrix *matrix;
  static starsolve_solver *solver;
  int status = -1;
  const pid_t child = fork();
  if (child == 0) {
    MUST(starsolve_context_create(NULL, &context));
    MUST(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap3d:45", &matrix));
    MUST(starsolve_solver_create(matrix, NULL, &solver));
    MUST(starsolve_solver_factor_begin(solver));
    usleep(20000);
    exit(0);
  }
  tap_ok(waitpid(child, &status, 0) == child && status == 0,
         "a program may exit in mid-factorization");
}

static void *solve_in_thread(void *system) {
  bool right = true;
  for (int round = 0; round < 3; round++) {
    starsolve_context *context = NULL;
    MUST(starsolve_context_create(NULL, &context));
    right = solves(context, system, round ? FINE_TASKS : "ordering=metis") && right;
    starsolve_context_destroy(context);
  }
  return right ? system : NULL;
}

static void check_threads(test_system *a) {
  pthread_t threads[4];
  int right = 0;
  for (int t = 0; t < COUNT(threads); t++)
    pthread_create(&threads[t], NULL, solve_in_thread, a);
  for (int t = 0; t < COUNT(threads); t++) {
    void *result = NULL;
    pthread_join(threads[t], &result);
    right += result != NULL;
  }
  tap_ok(right == COUNT(threads), "four threads create contexts and solve at once");
}

static void note_phase(const char *phase, double fraction, void *ended) {
  const size_t length = strlen(ended);
  if (fraction == 1)
    snprintf((char *)ended + length, 64 - length, "%s ", phase);
}

static void check_progress(const test_system *a) {
  starsolve_context *context = NULL;
  char ended[64] = "";
  MUST(starsolve_context_create(NULL, &context));
  MUST(starsolve_context_set_progress(context, note_phase, ended));
  tap_ok(solves(context, a, NULL) && strcmp(ended, "analyse factor solve ") == 0,
         "the progress callback sees each phase end: %s", ended);
  starsolve_context_destroy(context);
}

static void check_settings(void) {
  starsolve_context *context = NULL;
  setenv("STARPU_SCHED", "dmdaz", 1);
  refuse(NULL, "STARPU_SCHED=dmdaz is not a scheduler");
  unsetenv("STARPU_SCHED");
  setenv("STARPU_NCPU", "many", 1);
  refuse(NULL, "STARPU_NCPU=many is not a count");
  setenv("STARPU_NCPU", "0", 1);
  tap_fails(starsolve_context_create("device=cpu", &context), STARSOLVE_ERROR_DEVICE, "STARPU_NCPU",
            "no worker at all is an error");
  unsetenv("STARPU_NCPU");
}

int main(void) {
  test_system a = make_system(GRID, 4000, STARSOLVE_F64);
  unsetenv("STARPU_SILENT");
  unsetenv("STARPU_PERF_MODEL_DIR");
  check_exit();
  check_settings();
  check_options(&a);
  check_idle(&a);
  check_progress(&a);
  check_joining(&a);
  check_being_joined();
  check_threads(&a);
  check_manners(&a);
  free_system(&a);
  return tap_finish();
}
