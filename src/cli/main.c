/* The starsolve program's entry: parses the arguments, runs the command, and reports its first
 * failure. */
#include "src/cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static void dispatch(const request *task, outcome *result) {
  switch (task->traced ? COMMAND_TRACE : task->command) {
  case COMMAND_HELP:
    if (launch_prints())
      print_help();
    break;
  case COMMAND_VERSION:
    if (launch_prints())
      printf("starsolve %s\n", starsolve_version_string());
    break;
  case COMMAND_INFO:
    run_info(task, result);
    break;
  case COMMAND_SOLVE:
    run_solve(task, result);
    break;
  case COMMAND_PDE:
    run_pde(task, result);
    break;
  case COMMAND_TRACE:
    run_trace(task, result);
    break;
  }
}

/* A write past the limit on file sizes then fails as on a full disk. SIG_IGN would pass on to
 * StarPU's converter, which does not check its writes. */
static void ignore_signal(int number) {
  (void)number;
}

int main(int argc, char **argv) {
  sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = ignore_signal}, NULL);
  request task = {.equation = STARSOLVE_POISSON, .degree = 2};
  outcome result = {0};
  const bool understood = parse_arguments(argc, argv, &task, &result);
  if (launch_begin(&result) && understood) {
    dispatch(&task, &result);
  } else if (task.json && launch_prints()) {
    json object = json_begin(&result);
    json_end(&object);
  }
  if (fflush(stdout) != 0 || ferror(stdout))
    fail(&result, STARSOLVE_ERROR_FILE, "cannot write to standard output: %s", strerror(errno));
  if (result.status != STARSOLVE_SUCCESS && launch_prints())
    fprintf(stderr, "starsolve: %s\n", result.error);
  free_conditions(&task);
  free(task.traces);
  launch_end();
  /* exit() would wait for OpenBLAS's threads, which retry for ever to map their buffers. */
  struct rlimit space;
  if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
    _Exit(exit_status(result.status));
  return exit_status(result.status);
}
