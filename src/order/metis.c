/* Nested dissection by METIS. It seeds the C library's random numbers and replaces two signal
 * handlers, so calls take turns and put both back. */
#include "src/order/order.h"
#include "src/runtime/memory.h"

#include <metis.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static int call_metis(idx_t vertices, idx_t *start, idx_t *adjacent, idx_t *order, idx_t *inverse) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static int32_t random_state[32];
  struct sigaction on_abort, on_terminate;
  pthread_mutex_lock(&mutex);
  sigaction(SIGABRT, NULL, &on_abort);
  sigaction(SIGTERM, NULL, &on_terminate);
  char *programs_state = initstate(1, (char *)random_state, sizeof random_state);
  const int outcome = METIS_NodeND(&vertices, start, adjacent, NULL, NULL, order, inverse);
  setstate(programs_state);
  sigaction(SIGABRT, &on_abort, NULL);
  sigaction(SIGTERM, &on_terminate, NULL);
  pthread_mutex_unlock(&mutex);
  return outcome;
}

/* METIS may have been built with 64-bit indices, so it gets copies. */
starsolve_status ss_order_metis(const ss_graph *graph, int32_t *order) {
  const int64_t n = graph->vertices, edges = graph->start[n];
  idx_t *start = NULL;
  SS_CHECK(SS_NEW(start, 3 * n + 1 + edges));
  idx_t *adjacent = start + n + 1, *result = adjacent + edges;
  for (int64_t v = 0; v <= n; v++)
    start[v] = graph->start[v];
  for (int64_t edge = 0; edge < edges; edge++)
    adjacent[edge] = graph->adjacent[edge];
  const int outcome = call_metis(graph->vertices, start, adjacent, result, result + n);
  for (int64_t k = 0; k < n && outcome == METIS_OK; k++)
    order[k] = (int32_t)result[k];
  ss_free(start);
  if (outcome == METIS_OK)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(outcome == METIS_ERROR_MEMORY ? STARSOLVE_ERROR_MEMORY
                                                : STARSOLVE_ERROR_UNSUPPORTED,
                  "METIS failed (code %d); try ordering=dissection", outcome);
}
