/* For a test that runs alone, and also on several ranks through ranks.sh. The first rank prints. */
#ifndef TESTS_RANKS_H
#define TESTS_RANKS_H

#include "config.h"
#include "tests/tap.h"

#ifdef STARSOLVE_HAVE_MPI
#include <starsolve/mpi.h>
#endif

static int rank, ranks = 1;

/* Starts MPI if mpirun started the test. */
static inline void ranks_begin(void) {
#ifdef STARSOLVE_HAVE_MPI
  int provided = 0;
  if (!getenv("OMPI_COMM_WORLD_SIZE"))
    return;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks == 1)
    MPI_Finalize();
#endif
}

static inline starsolve_context *ranks_context(const char *options) {
  starsolve_context *context = NULL;
#ifdef STARSOLVE_HAVE_MPI
  if (ranks > 1)
    MUST(starsolve_context_create_mpi(MPI_COMM_WORLD, options, &context));
#endif
  if (ranks > 1) {
    /* What the first messages set up lasts as long as the context, and would look like a leak. */
    starsolve_vector *vector = NULL;
    const int64_t first = 0;
    MUST(starsolve_vector_create_ghosted(context, STARSOLVE_F64, 1, 1, 1, &first, STARSOLVE_INDEX64,
                                         &vector));
    MUST(starsolve_vector_update_ghosts_begin(vector));
    MUST(starsolve_vector_update_ghosts_end(vector));
    MUST(starsolve_vector_destroy(vector));
  }
  if (ranks == 1)
    MUST(starsolve_context_create(options, &context));
  return context;
}

/* Sums in place over the ranks. */
static inline void ranks_sum(double *values, int count) {
  (void)values, (void)count;
#ifdef STARSOLVE_HAVE_MPI
  if (ranks > 1)
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#endif
}

static inline bool ranks_report(bool passed, const char *format, va_list arguments) {
  double failures = !passed;
  ranks_sum(&failures, 1);
  if (rank == 0)
    tap_report(failures == 0, format, arguments);
  return failures == 0;
}

/* Like tap_ok() and tap_fails(), but they must hold on every rank. */
__attribute__((format(printf, 2, 3))) static inline bool all_ok(bool passed, const char *format,
                                                                ...) {
  va_list arguments;
  va_start(arguments, format);
  passed = ranks_report(passed, format, arguments);
  va_end(arguments);
  return passed;
}

__attribute__((format(printf, 4, 5))) static inline bool all_fail(starsolve_status status,
                                                                  starsolve_status expected,
                                                                  const char *words,
                                                                  const char *format, ...) {
  bool passed = status == expected && strstr(starsolve_error_detail(), words);
  if (!passed)
    tap_note("rank %d got %s: %s", rank, starsolve_status_string(status), starsolve_error_detail());
  va_list arguments;
  va_start(arguments, format);
  passed = ranks_report(passed, format, arguments);
  va_end(arguments);
  return passed;
}

/* After the last context is destroyed: `return ranks_finish();`. */
static inline int ranks_finish(void) {
#ifdef STARSOLVE_HAVE_MPI
  if (ranks > 1)
    MPI_Finalize();
#endif
  return rank == 0 ? tap_finish() : 0;
}

#endif
