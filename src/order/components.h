/* The strong components of a square pattern. */
#ifndef SS_ORDER_COMPONENTS_H
#define SS_ORDER_COMPONENTS_H

#include "src/base/error.h"

/* Vertex v has an edge to each column of row row_of[v], in compressed rows. The components are
 * numbered so that no edge leads to a later one. */
starsolve_status ss_strong_components(int32_t n, const int32_t *start, const int32_t *index,
                                      const int32_t *row_of, int32_t *component_of, int32_t *count);

#endif
