/* What products with random vectors tell of a square matrix of any kind. `map` is the matrix, open.
 * Both calls are collective, wait for their tasks and agree on their status. */
#ifndef SS_KRYLOV_PROBE_H
#define SS_KRYLOV_PROBE_H

#include "src/matrix/matrix.h"

/* Writes a double for each of the rank's rows: its 2-norm, to within a small factor. */
starsolve_status ss_probe_row_sizes(const starsolve_matrix *matrix, ss_map *map, ss_queue queue,
                                    ss_slab sizes);

/* Whether the matrix differs from its adjoint by more than rounding. */
starsolve_status ss_probe_asymmetry(const starsolve_matrix *matrix, ss_map *map, ss_queue queue,
                                    bool *asymmetric);

#endif
