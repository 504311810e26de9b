/* What products with random vectors tell of a square matrix of any kind. `map` is the matrix, open.
 * The calls are collective, wait for their tasks and agree on their status. */
#ifndef SS_KRYLOV_PROBE_H
#define SS_KRYLOV_PROBE_H

#include "src/krylov/projector.h"
#include "src/matrix/matrix.h"

/* Writes a double for each of the rank's rows: its 2-norm, to within a small factor. */
starsolve_status ss_probe_row_sizes(const starsolve_matrix *matrix, ss_map *map, ss_queue queue,
                                    ss_slab sizes);

/* Whether the matrix differs from its adjoint by more than rounding. */
starsolve_status ss_probe_asymmetry(const starsolve_matrix *matrix, ss_map *map, ss_queue queue,
                                    bool *asymmetric);

/* How much A shrinks what `right` removes, and A^H what `left` removes, beside a random vector. */
starsolve_status ss_probe_null_spaces(const starsolve_matrix *matrix, ss_map *map, ss_queue queue,
                                      ss_projector *right, ss_projector *left, double shares[2]);

#endif
