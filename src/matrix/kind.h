/* The descriptor of a kind of matrix: sparse, distributed, dense, a callback or an operator. The
 * public calls reach a kind only through it. */
#ifndef SS_MATRIX_KIND_H
#define SS_MATRIX_KIND_H

#include "src/matrix/map.h"

/* These are collective, and those that return a status agree on it. Any but `destroy` and `open`
 * may be NULL. A map stays valid while the matrix's version does not change. It holds no reference
 * to the matrix, which may keep one open on itself. */
typedef struct ss_matrix_kind {
  const char *name; /* in messages, such as "a dense matrix" */
  bool is_sparse;   /* it stores compressed rows */
  /* Frees `state`, also that of a half-built matrix. Not collective. */
  void (*destroy)(starsolve_matrix *matrix);
  starsolve_status (*open)(const starsolve_matrix *matrix, ss_map_use use, ss_map **map);
  /* Submits y = A x for checked vectors, where that needs no workspace and so no map. */
  starsolve_status (*multiply)(const starsolve_matrix *matrix, const starsolve_vector *x,
                               starsolve_vector *y);
  /* Submits the square blocks on the diagonal, of `size` rows each, stored by rows, one after
   * another: `size` values for each of the rank's rows. The target may have no value yet. */
  starsolve_status (*diagonal)(const starsolve_matrix *matrix, ss_queue queue, int32_t size,
                               ss_span target);
  /* A sparse matrix on the context's `self`: the rank's rows, in the rank's columns. The caller
   * gets a reference. */
  starsolve_status (*local)(const starsolve_matrix *matrix, starsolve_matrix **local);
  /* The largest row sum of magnitudes. NaN or infinity in the values is an error that names it. */
  starsolve_status (*norm)(const starsolve_matrix *matrix, double *norm);
  /* The same, and keeps the sum of each of the rank's rows, as a double. */
  starsolve_status (*row_sums)(const starsolve_matrix *matrix, ss_slab sums, double *norm);
  /* This and `scale` advance the version. */
  starsolve_status (*set_values)(starsolve_matrix *matrix, const void *values);
  /* The largest column sum of magnitudes, and the root of the sum of their squares. */
  starsolve_status (*column_norm)(const starsolve_matrix *matrix, double *norm);
  starsolve_status (*frobenius_norm)(const starsolve_matrix *matrix, double *norm);
  /* A(i,j) *= factor left(i) right(j), with checked vectors of one column, or NULL. */
  starsolve_status (*scale)(starsolve_matrix *matrix, ss_number factor,
                            const starsolve_vector *left, const starsolve_vector *right);
  /* Further reasons to refuse the vectors of a public product. Not collective. */
  starsolve_status (*check)(const starsolve_matrix *matrix, const starsolve_vector *x,
                            const starsolve_vector *y);
} ss_matrix_kind;

#endif
