/* Starts and stops StarSolve, and records which build of the library was loaded. */
#include "bench/harness/context.h"

#include <dlfcn.h>

#ifdef BENCH_MPI
#include <starsolve/mpi.h>
#endif

starsolve_context *context;

void check(starsolve_status status) {
  if (status != STARSOLVE_SUCCESS)
    die("%s: %s", starsolve_status_string(status), starsolve_error_detail());
}

void check_solve(starsolve_status status) {
  if (status != STARSOLVE_ERROR_TOLERANCE)
    check(status);
}

void record_stat(const char *name, const starsolve_solver *solver, const char *stat) {
  double value = 0;
  if (starsolve_solver_get_stat(solver, stat, &value) == STARSOLVE_SUCCESS)
    record(name, value);
}

void driver_start(void) {
#ifdef BENCH_MPI
  if (setting("--ranks", NULL))
    check(starsolve_context_create_mpi(MPI_COMM_WORLD, options(), &context));
#endif
  if (!context)
    check(starsolve_context_create(options(), &context));
  const char *device = "";
  double cores = 0;
  check(starsolve_context_get_stat_text(context, "device", &device));
  check(starsolve_context_get_stat(context, "workers.cpu", &cores));
  record_text("version", "StarSolve %s, %d x %.0f CPU workers%s%s", starsolve_version_string(),
              ranks_count(), cores, on_gpu() ? ", " : "", on_gpu() ? device : "");
  Dl_info library;
  if (dladdr(starsolve_version_string(), &library))
    record_text("library", "%s", library.dli_fname);
}

void driver_stop(void) {
  check(starsolve_context_destroy(context));
}
