/* Matrix-free operators, A = the sum over terms of R' B' D B R, in the decomposition of libCEED:
 * element restriction, basis and point function. An operator is a matrix of ss_operator_kind. */
#ifndef SS_OPERATOR_OPERATOR_H
#define SS_OPERATOR_OPERATOR_H

#include "src/operator/term/sum.h"

extern const ss_matrix_kind ss_operator_kind;

/* The sum of terms, to each of which it takes a reference. Collective; it agrees on `status` first.
 * The set-up began when the clock was at `start`. */
starsolve_status ss_operator_create(starsolve_context *context, starsolve_status status,
                                    int32_t count, ss_term *const *terms, bool has_identity,
                                    double start, starsolve_matrix **op);

/* The same without kernels, for an operator that is only to be assembled. */
starsolve_status ss_operator_create_unplanned(starsolve_context *context, starsolve_status status,
                                              int32_t count, ss_term *const *terms,
                                              bool has_identity, starsolve_matrix **op);

/* Refuses a matrix of another kind. */
starsolve_status ss_operator_check(const starsolve_matrix *op, const char *caller);

/* map.c */
starsolve_status ss_operator_open(const starsolve_matrix *matrix, ss_map_use use, ss_map **map);
/* As the map's apply; x or y is NULL if there is none. */
starsolve_status ss_operator_submit(ss_map *map, ss_queue queue, const ss_column *x,
                                    const ss_column *y, const ss_span *dots, bool adds);

/* transfer.c: starsolve_operator_create_transfer() between two spaces on one mesh, with a field of
 * each for all `count` lists of its cells. */
starsolve_status ss_operator_create_transfer(int32_t count, const starsolve_field *from,
                                             const starsolve_field *to, starsolve_scalar scalar,
                                             const char *options, starsolve_matrix **interpolation,
                                             starsolve_matrix **transpose);

/* diagonal.c and assemble.c: as in ss_matrix_kind. */
starsolve_status ss_operator_diagonal(const starsolve_matrix *matrix, ss_queue queue, int32_t size,
                                      ss_span target);
starsolve_status ss_operator_local(const starsolve_matrix *matrix, starsolve_matrix **local);

#endif
