/* The cost of an ordering, computed without the library's symbolic analysis. */
#ifndef SS_TESTS_FILL_H
#define SS_TESTS_FILL_H

#include "src/matrix/graph.h"

#include <stdbool.h>

typedef struct fill {
  double entries; /* of the Cholesky factor, diagonal included */
  double flops;   /* the sum of its squared column counts */
} fill;

/* Returns false if `order` is not a permutation, or if memory runs out. */
bool fill_measure(const ss_graph *graph, const int32_t *order, fill *result);

/* Orders by METIS_NodeND with its defaults. Returns false on failure. */
bool fill_order_by_metis(const ss_graph *graph, int32_t *order);

#endif
