/* The coarsest level's inverse, formed where the level lies. */
#ifndef SS_PRECOND_AMG_INVERSE_H
#define SS_PRECOND_AMG_INVERSE_H

#include "src/matrix/sparse/task_rows.h"

/* Above this the sweeps cost more than a sparse factorization. */
enum { SS_MOST_INVERTED_ROWS = 640 };

/* It starts as zeros. The matrix borrows from the rows. */
typedef struct ss_level_inverse {
  starsolve_matrix *matrix;
  ss_task_rows rows;
} ss_level_inverse;

/* Inverts a Hermitian sparse matrix of one rank. The inverse's matrix is left NULL if that one is
 * indefinite, or singular in the sense of null_pivots.c. */
starsolve_status ss_level_invert(ss_site site, const starsolve_matrix *level,
                                 ss_level_inverse *inverse);
void ss_level_inverse_free(ss_level_inverse *inverse);

#endif
