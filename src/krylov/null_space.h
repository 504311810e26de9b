/* A declared null space in an iterative solver. What returns a status is collective, and agreed. */
#ifndef SS_KRYLOV_NULL_SPACE_H
#define SS_KRYLOV_NULL_SPACE_H

#include "src/base/options.h"
#include "src/krylov/projector.h"

/* The options null_space and inconsistency. */
extern const ss_option *const ss_null_space_options[SS_MOST_DESCRIPTOR_OPTIONS];

/* Each is NULL if its null space is not known, and they may be the same. */
typedef struct ss_projectors {
  ss_projector *right; /* removes the null space of A, from x */
  ss_projector *left;  /* removes that of A^H, from b */
} ss_projectors;

/* The vectors that they take in a solver's workspace, at most. Not collective. */
int32_t ss_projectors_vectors(const starsolve_matrix *matrix, const ss_options *options);

/* Makes them for what the matrix or the options declare, and refuses vectors that are not null.
 * `map` is the matrix, open. They are to be closed after a failure too. */
starsolve_status ss_projectors_open(const starsolve_matrix *matrix, const ss_options *options,
                                    ss_map *map, ss_queue queue, ss_projectors *projectors);
void ss_projectors_close(ss_projectors *projectors);

/* The map right M left, which borrows all three. M is NULL for the identity. Without a projector no
 * map is made. */
starsolve_status ss_projectors_wrap(const starsolve_matrix *matrix, const ss_cut *cut,
                                    ss_projectors projectors, ss_map *inner, ss_map **map);

/* The largest share of b that may lie outside the range. Not collective. */
double ss_allowed_inconsistency(const ss_options *options, starsolve_scalar scalar, double rtol);

#endif
