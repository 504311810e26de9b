/* Multilevel nested dissection (George; Hendrickson and Rothberg; Karypis and Kumar), in
 * parallel. */
#ifndef SS_ORDER_DISSECTION_DISSECTION_H
#define SS_ORDER_DISSECTION_DISSECTION_H

#include "src/base/error.h"
#include "src/matrix/graph.h"

/* Fills order[k] with the vertex to eliminate k-th. The result depends on the graph alone, not on
 * the number of workers or their timing.
 *
 * It does about a `parts`-th of the work. Together the parts fill all of `order`, and they agree
 * wherever several fill the same place. */
starsolve_status ss_order_dissection(starsolve_context *context, const ss_graph *graph,
                                     int32_t part, int32_t parts, int32_t *order);

#endif
