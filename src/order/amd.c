/* The approximate minimum degree ordering (Amestoy, Davis and Duff), from SuiteSparse. */
#include "src/order/order.h"

#include <amd.h>

starsolve_status ss_order_amd(const ss_graph *graph, int32_t *order) {
  const int outcome = amd_order(graph->vertices, graph->start, graph->adjacent, order, NULL, NULL);
  if (outcome == AMD_OK)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "AMD ran out of memory or of 32-bit indices (code %d); try ordering=dissection",
                  outcome);
}
