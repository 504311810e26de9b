/* Time and fill of the library's nested dissection, beside METIS's.
 *
 *   bench/ordering [--permute=SEED] [--repeat=COUNT] [--no-metis] MATRIX...
 *
 * MATRIX is a model problem or a file. Ours is timed by the median of COUNT runs, METIS by one. */
#include "bench/fill.h"
#include "bench/problem.h"
#include "src/order/dissection.h"

#include <inttypes.h>
#include <math.h>
#include <starsolve.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_REPEAT = 99 };

typedef struct settings {
  uint64_t seed;
  int32_t repeat;
  bool metis;
} settings;

/* Sums of logarithms, for geometric means. */
typedef struct summary {
  int32_t count;
  double speedup, flops;
} summary;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int compare_seconds(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static ss_graph load_graph(const char *name, uint64_t seed) {
  problem matrix = problem_create(name, seed);
  const int32_t n = matrix.n;
  const int64_t edges = 2 * ((int64_t)matrix.start[n] - n);
  if (edges >= INT32_MAX)
    die("%s has too many entries", name);
  const ss_graph graph = {n, allocate((int64_t)n + 2, sizeof(int32_t)),
                          allocate(edges, sizeof(int32_t))};
  memset(graph.start, 0, ((size_t)n + 2) * sizeof *graph.start);
  for (int32_t i = 0; i < n; i++) {
    for (int32_t e = matrix.start[i] + 1; e < matrix.start[i + 1]; e++) {
      graph.start[i + 2]++;
      graph.start[matrix.index[e] + 2]++;
    }
  }
  for (int32_t i = 0; i < n; i++)
    graph.start[i + 2] += graph.start[i + 1];
  for (int32_t i = 0; i < n; i++) {
    for (int32_t e = matrix.start[i] + 1; e < matrix.start[i + 1]; e++) {
      graph.adjacent[graph.start[i + 1]++] = matrix.index[e];
      graph.adjacent[graph.start[matrix.index[e] + 1]++] = i;
    }
  }
  problem_free(&matrix);
  return graph;
}

static fill measure(const ss_graph *graph, const int32_t *order) {
  fill result;
  if (!fill_measure(graph, order, &result))
    die("the ordering is not a permutation, or memory ran out");
  return result;
}

static void compare(starsolve_context *context, const char *name, settings how, summary *all) {
  const ss_graph graph = load_graph(name, how.seed);
  int32_t *order = allocate(graph.vertices, sizeof *order);
  double seconds[MAX_REPEAT];
  for (int32_t run = 0; run < how.repeat; run++) {
    const double start = now();
    if (ss_order_dissection(context, &graph, order))
      die("%s", starsolve_error_detail());
    seconds[run] = now() - start;
  }
  const double first = seconds[0];
  qsort(seconds, (size_t)how.repeat, sizeof *seconds, compare_seconds);
  const double median = seconds[how.repeat / 2];
  const fill ours = measure(&graph, order);
  const char *slash = strrchr(name, '/');
  printf("%-20s %9" PRId32 " %8.4f %8.4f %9.2e %9.2e", slash ? slash + 1 : name, graph.vertices,
         first, median, ours.entries, ours.flops);
  if (how.metis && graph.vertices > 0) {
    const double start = now();
    if (!fill_order_by_metis(&graph, order))
      die("METIS failed on %s", name);
    const double theirs = now() - start;
    const fill metis = measure(&graph, order);
    printf(" %8.3f %8.1f %8.3f %8.3f", theirs, theirs / median, ours.entries / metis.entries,
           ours.flops / metis.flops);
    all->count++;
    all->speedup += log(theirs / median);
    all->flops += log(ours.flops / metis.flops);
  }
  putchar('\n');
  fflush(stdout);
  free(order);
  free(graph.start);
  free(graph.adjacent);
}

/* Whether `argument` is `prefix` and a number up to `most`. */
static bool parse_number(const char *argument, const char *prefix, uint64_t most, uint64_t *value) {
  const size_t length = strlen(prefix);
  if (strncmp(argument, prefix, length) != 0)
    return false;
  char *end = NULL;
  *value = strtoull(argument + length, &end, 10);
  return end > argument + length && !*end && *value <= most;
}

int main(int argc, char **argv) {
  settings how = {.repeat = 3, .metis = true};
  int first = 1;
  for (uint64_t value = 0; first < argc; first++) {
    if (parse_number(argv[first], "--permute=", UINT64_MAX, &value))
      how.seed = value;
    else if (parse_number(argv[first], "--repeat=", MAX_REPEAT, &value) && value > 0)
      how.repeat = (int32_t)value;
    else if (strcmp(argv[first], "--no-metis") == 0)
      how.metis = false;
    else
      break;
  }
  if (first == argc || argv[first][0] == '-')
    die("usage: %s [--permute=SEED] [--repeat=1..99] [--no-metis] MATRIX...", argv[0]);
  starsolve_context *context = NULL;
  double workers = 0;
  if (starsolve_context_create("device=cpu", &context) ||
      starsolve_context_get_stat(context, "workers.cpu", &workers))
    die("%s", starsolve_error_detail());
  printf("%.0f workers; the last two columns are ours over METIS's\n", workers);
  printf("%-20s %9s %8s %8s %9s %9s %8s %8s %8s %8s\n", "matrix", "n", "first/s", "median/s",
         "nnz(L)", "flops", "METIS/s", "speed-up", "nnz(L)", "flops");
  summary all = {0};
  for (int k = first; k < argc; k++)
    compare(context, argv[k], how, &all);
  if (all.count > 1)
    printf("geometric means: speed-up %.1f, flops %.3f\n", exp(all.speedup / all.count),
           exp(all.flops / all.count));
  starsolve_context_destroy(context);
  return EXIT_SUCCESS;
}
