/* Times one solver on one matrix, checks its answers, and prints the figures as lines of JSON.
 *
 * Usage: DRIVER MATRIX [--method=cholesky|ldlt|lu] [--device=cpu|cuda] [--mpi] [--permute=SEED]
 *                      [--analyses=N] [--repeats=N] [--columns=N] [--options=TEXT] */
#include "bench/driver.h"
#include "bench/memory.h"
#include "bench/ranks.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { MOST_SAMPLES = 99, CHECKED_COLUMNS = 4, MOST_STEPS = 10 };
#define WORST_BACKWARD_ERROR 1e-13

static bool printing;

typedef struct settings {
  int32_t analyses, repeats, columns;
  factorization method;
} settings;

typedef struct samples {
  int32_t count;
  double seconds[MOST_SAMPLES];
} samples;

/* Two sets of values take turns, so that a refactorization that did nothing fails the check. */
typedef struct trial {
  const problem *matrix;
  double *values[2], *lent[2];
  int32_t current;
  int32_t steps; /* of refinement, where the harness chooses them */
  double error;
} trial;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double read_clock(void) {
  memory_synchronize();
  ranks_largest(0);
  return now();
}

static double record(samples *list, double start) {
  return list->seconds[list->count++] = read_clock() - start;
}

static int compare(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static double median(samples *list) {
  qsort(list->seconds, (size_t)list->count, sizeof(double), compare);
  return (list->seconds[(list->count - 1) / 2] + list->seconds[list->count / 2]) / 2;
}

static void refactor(trial *state) {
  state->current = !state->current;
  driver_refactor(state->lent[state->current]);
}

/* The median time of `repeats` solves for random right-hand sides, after one more if `warm`. */
static double try_solves(const trial *state, int32_t columns, int32_t repeats, bool warm,
                         double *error) {
  const int64_t n = state->matrix->n;
  const size_t bytes = (size_t)(n * columns) * sizeof(double);
  double *b = allocate(n * columns, sizeof *b), *x = allocate(n * columns, sizeof *x);
  uint64_t seed = 1;
  for (int64_t k = 0; k < n * columns; k++)
    b[k] = (double)next_random(&seed) / 0x1p31 - 1;
  double *lent_b = memory_lend(b, bytes), *lent_x = memory_lend(x, bytes);
  driver_begin_solves(columns, lent_b, lent_x);
  if (warm)
    driver_solve();
  samples solves = {0};
  while (solves.count < repeats) {
    const double start = read_clock();
    driver_solve();
    record(&solves, start);
  }
  driver_end_solves();
  memory_reclaim(b, lent_b, 0);
  memory_reclaim(x, lent_x, bytes);
  const int32_t checked = columns < CHECKED_COLUMNS ? columns : CHECKED_COLUMNS;
  for (int64_t k = 0; k < checked; k++) {
    const int64_t at = n * (k == 0 ? 0 : k * (columns - 1) / (checked - 1));
    *error = fmax(*error, problem_backward_error(state->matrix, state->values[state->current],
                                                 b + at, x + at));
  }
  free(b);
  free(x);
  return median(&solves);
}

/* A solver that leaves refinement to its caller gets the fewest steps that are accurate enough. The
 * attempts with fewer are not counted. */
static double time_solves(trial *state, int32_t columns, int32_t repeats, bool warm) {
  for (;; state->steps++) {
    double error = 0;
    const double seconds = try_solves(state, columns, repeats, warm, &error);
    if (error <= WORST_BACKWARD_ERROR || state->steps == MOST_STEPS ||
        !driver_refine(state->steps + 1)) {
      state->error = fmax(state->error, error);
      return seconds;
    }
  }
}

typedef struct watch {
  atomic_bool done;
  double peak;
} watch;

static void *watch_device(void *argument) {
  watch *state = argument;
  do {
    state->peak = fmax(state->peak, memory_device_used());
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  } while (!atomic_load(&state->done));
  return NULL;
}

/* Polling could slow the solver, so it watches a refactorization and a solve that are not timed. */
static double peak_device_bytes(trial *state) {
  watch watcher = {0};
  pthread_t thread;
  if (pthread_create(&thread, NULL, watch_device, &watcher) != 0)
    die("cannot start a thread");
  refactor(state);
  time_solves(state, 1, 1, false);
  atomic_store(&watcher.done, true);
  pthread_join(thread, NULL);
  return fmax(watcher.peak, memory_device_used());
}

/* A line at a time, so that a late failure keeps the earlier figures. */
void harness_print(const char *key, double value) {
  if (printing && ranks_own() == 0)
    printf("{\"%s\": %.12g}\n", key, fmin(value, 1e300));
  fflush(stdout);
}

/* Leaves the last of its solvers loaded and factored. */
static void time_first_solutions(trial *state, const settings *wanted) {
  samples analyses = {0}, factors = {0}, totals = {0};
  while (totals.count < wanted->analyses) {
    if (totals.count > 0)
      driver_unload();
    driver_load(state->matrix, state->lent[0]);
    if (state->steps > 0)
      driver_refine(state->steps);
    double start = read_clock();
    driver_analyse();
    double total = record(&analyses, start);
    start = now();
    driver_factor();
    total += record(&factors, start);
    totals.seconds[totals.count++] = total + time_solves(state, 1, 1, false);
  }
  harness_print("analyse", median(&analyses));
  harness_print("first_factor", median(&factors));
  harness_print("first_solution", median(&totals));
  harness_print("backward_error", state->error);
  if (state->steps > 0)
    harness_print("refinement_steps", state->steps);
}

static void time_repeats(trial *state, const settings *wanted) {
  samples refactors = {0};
  while (refactors.count < wanted->repeats) {
    const double start = read_clock();
    refactor(state);
    record(&refactors, start);
  }
  harness_print("refactor", median(&refactors));
  harness_print("solve", time_solves(state, 1, wanted->repeats, true));
  harness_print("backward_error", state->error);
  /* Taken before the many right-hand sides, which can outweigh the factor. */
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  harness_print("host_bytes", ranks_largest(1024 * (double)usage.ru_maxrss));
  if (wanted->columns > 0) {
    harness_print("solve_many", time_solves(state, wanted->columns, wanted->repeats, true));
    harness_print("backward_error", state->error);
  }
}

static void measure(const char *name, uint64_t seed, const settings *wanted) {
  problem matrix = problem_create_for(wanted->method, name, seed);
  const int32_t entries = matrix.start[matrix.n];
  const size_t bytes = (size_t)entries * sizeof(double);
  trial state = {.matrix = &matrix, .values = {matrix.values, allocate(entries, sizeof(double))}};
  memcpy(state.values[1], matrix.values, bytes);
  for (int32_t i = 0; i < matrix.n; i++)
    for (int32_t k = matrix.start[i]; k < matrix.start[i + 1]; k++)
      state.values[1][k] *= matrix.index[k] == i ? 1.001 : 1;
  for (int32_t k = 0; k < 2; k++)
    state.lent[k] = memory_lend(state.values[k], bytes);
  const double device_before = memory_device_used();
  harness_print("n", matrix.n);
  harness_print("nnz", matrix.method == BY_LU ? entries : 2.0 * entries - matrix.n);

  time_first_solutions(&state, wanted);
  double factor_entries = 0, flops = 0;
  driver_count(&factor_entries, &flops);
  harness_print("factor_nnz", factor_entries);
  harness_print("flops", flops);
  if (wanted->repeats > 0) {
    if (device_before > 0)
      harness_print("device_bytes", peak_device_bytes(&state) - device_before);
    time_repeats(&state, wanted);
  }
  driver_unload();
  for (int32_t k = 0; k < 2; k++)
    memory_reclaim(state.values[k], state.lent[k], 0);
  free(state.values[1]);
  problem_free(&matrix);
}

static const char *flag(int argc, char *const *argv, const char *prefix, const char *absent) {
  for (int k = 2; k < argc; k++)
    if (strncmp(argv[k], prefix, strlen(prefix)) == 0)
      return argv[k] + strlen(prefix);
  return absent;
}

static int32_t whole(const char *text, int32_t least, int32_t most) {
  char *end = NULL;
  const long value = strtol(text, &end, 10);
  if (end == text || *end || value < least || value > most)
    die("\"%s\" is not a whole number from %d to %d", text, least, most);
  return (int32_t)value;
}

static factorization method_of(const char *text, const char *matrix) {
  const char *const names[] = {[BY_CHOLESKY] = "cholesky", [BY_LDLT] = "ldlt", [BY_LU] = "lu"};
  for (factorization method = BY_CHOLESKY; method <= BY_LU; method++)
    if (strcmp(text, names[method]) == 0)
      return method;
  if (*text)
    die("\"%s\" is not cholesky, ldlt or lu", text);
  return problem_method(matrix);
}

int main(int argc, char **argv) {
  if (argc < 2 || argv[1][0] == '-')
    die("usage: %s MATRIX [--method=cholesky|ldlt|lu] [--device=cpu|cuda] [--mpi] [--permute=SEED] "
        "[--analyses=N] [--repeats=N] [--columns=N] [--options=TEXT]",
        argv[0]);
  const settings wanted = {whole(flag(argc, argv, "--analyses=", "1"), 1, MOST_SAMPLES),
                           whole(flag(argc, argv, "--repeats=", "3"), 0, MOST_SAMPLES),
                           whole(flag(argc, argv, "--columns=", "64"), 0, 4096),
                           method_of(flag(argc, argv, "--method=", ""), argv[1])};
  const int32_t seed = whole(flag(argc, argv, "--permute=", "0"), 0, INT32_MAX);
  const bool on_device = strcmp(flag(argc, argv, "--device=", "cpu"), "cuda") == 0;
  const bool on_ranks = flag(argc, argv, "--mpi", NULL) != NULL;
  if (on_ranks)
    ranks_start();
  char version[256] = "";
  const double start = now();
  driver_start(on_device, flag(argc, argv, "--options=", ""), version, sizeof version);
  if (on_device)
    memory_use_device();
  if (ranks_own() == 0)
    printf("{\"version\": \"%s\"}\n", version);
  /* Threads, handles and kernels come into being on another matrix. */
  const char *const warm_ups[] = {
      [BY_CHOLESKY] = "lap3d:24", [BY_LDLT] = "shifted3d:24", [BY_LU] = "convection3d:24"};
  measure(warm_ups[wanted.method], 0, &(settings){1, 1, wanted.columns, wanted.method});
  printing = true;
  harness_print("cold_start", now() - start);
  measure(argv[1], (uint64_t)seed, &wanted);
  driver_stop();
  if (on_ranks)
    ranks_stop();
  return 0;
}
