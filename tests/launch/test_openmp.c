/* A plug-in brings GNU's OpenMP, which binds the thread that loads it to one CPU. */
#include "tests/systems.h"

#include <dlfcn.h>
#include <sched.h>

static double count_workers(void) {
  starsolve_context *context = NULL;
  MUST(starsolve_context_create("device=cpu", &context));
  const double workers = context_stat(context, "workers.cpu");
  starsolve_context_destroy(context);
  return workers;
}

static int32_t count_own_cpus(void) {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 0;
}

int main(void) {
  unsetenv("STARPU_NCPU");
  const double workers = count_workers();
  setenv("OMP_PROC_BIND", "true", 1);
  if (workers < 2 || !dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL) || count_own_cpus() != 1) {
    puts("1..0 # SKIP it takes two cores, and a libgomp that is not yet loaded");
    return 0;
  }
  tap_ok(count_workers() == workers, "OMP_PROC_BIND leaves the workers all %.0f cores", workers);
  tap_ok(count_own_cpus() == 1, "and the calling thread stays in its place");
  return tap_finish();
}
