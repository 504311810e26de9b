/* Nested dissection and partitions by METIS. It seeds the C library's random numbers and replaces
 * two signal handlers, so calls take turns and put both back. */
#include "src/base/memory.h"
#include "src/order/order.h"

#include <metis.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* With 0 `parts` it orders, and `result` takes the inverse too. */
static int call_metis(idx_t vertices, idx_t *start, idx_t *adjacent, idx_t parts, idx_t *result) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static int32_t random_state[32];
  struct sigaction on_abort, on_terminate;
  pthread_mutex_lock(&mutex);
  sigaction(SIGABRT, NULL, &on_abort);
  sigaction(SIGTERM, NULL, &on_terminate);
  char *programs_state = initstate(1, (char *)random_state, sizeof random_state);
  idx_t constraints = 1, cut = 0;
  const int outcome =
      parts ? METIS_PartGraphRecursive(&vertices, &constraints, start, adjacent, NULL, NULL, NULL,
                                       &parts, NULL, NULL, NULL, &cut, result)
            : METIS_NodeND(&vertices, start, adjacent, NULL, NULL, result, result + vertices);
  setstate(programs_state);
  sigaction(SIGABRT, &on_abort, NULL);
  sigaction(SIGTERM, &on_terminate, NULL);
  pthread_mutex_unlock(&mutex);
  return outcome;
}

/* METIS may have been built with 64-bit indices, so it gets copies. */
static starsolve_status run(const ss_graph *graph, int32_t parts, int32_t *labels) {
  const int64_t n = graph->vertices, edges = graph->start[n];
  idx_t *start = NULL;
  SS_CHECK(SS_NEW(start, 3 * n + 1 + edges));
  idx_t *adjacent = start + n + 1, *result = adjacent + edges;
  for (int64_t v = 0; v <= n; v++)
    start[v] = graph->start[v];
  for (int64_t edge = 0; edge < edges; edge++)
    adjacent[edge] = graph->adjacent[edge];
  const int outcome = call_metis(graph->vertices, start, adjacent, parts, result);
  for (int64_t k = 0; k < n && outcome == METIS_OK; k++)
    labels[k] = (int32_t)result[k];
  ss_free(start);
  if (outcome == METIS_OK)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(outcome == METIS_ERROR_MEMORY ? STARSOLVE_ERROR_MEMORY
                                                : STARSOLVE_ERROR_UNSUPPORTED,
                  "METIS failed (code %d)%s", outcome, parts ? "" : "; try ordering=dissection");
}

starsolve_status ss_order_metis(const ss_graph *graph, int32_t *order) {
  return run(graph, 0, order);
}

starsolve_status ss_partition_metis(const ss_graph *graph, int32_t parts, int32_t *part_of) {
  return run(graph, parts, part_of);
}
