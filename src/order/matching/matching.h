/* Maximum-product matchings, which permute and scale large entries to where a factorization will
 * look for its pivots. */
#ifndef SS_ORDER_MATCHING_MATCHING_H
#define SS_ORDER_MATCHING_MATCHING_H

#include "src/base/scalar.h"
#include "src/task/jobs.h"

/* A square matrix on the host, in sorted compressed rows. Its values are finite; zeros count as
 * absent. */
typedef struct ss_weights {
  starsolve_scalar scalar;
  int32_t n;
  const int32_t *start, *index;
  const void *values;
} ss_weights;

/* With row i scaled by 2^row_exponent[i] and column j by 2^column_exponent[j], no entry is much
 * above 1 in magnitude and no matched one much below. */
typedef struct ss_matching {
  int32_t rank;      /* the size of a largest matching: below n, the matrix is singular */
  int32_t *row_of;   /* each column: a permutation, completed at will if the rank is below n */
  int32_t unmatched; /* a column that the matching leaves out, or -1 */
  int32_t *row_exponent, *column_exponent;
} ss_matching;

/* Many scales fit one matching. Those that start from the roots of the diagonal take fewer
 * searches. But a tiny diagonal entry makes them uneven, and so a factor less accurate in A's own
 * units. */
typedef enum ss_scaling { SS_FROM_DIAGONAL, SS_FROM_ROWS } ss_scaling;

/* For LU. The product of the matched magnitudes is the largest possible, or near it; the diagonal
 * is kept where it is good enough. After a failure, free the result all the same. */
starsolve_status ss_match(ss_jobs *jobs, ss_weights matrix, ss_scaling start,
                          ss_matching *matching);

/* For a matrix whose magnitudes are symmetric. The two arrays of exponents are equal, and `row_of`
 * is its own inverse: an unknown whose scaled diagonal is too weak for a pivot is paired, if it
 * can be, with a neighbour through a large entry, and every other unknown is matched to itself.
 * `weak`, of n flags, gets those weak diagonals. */
starsolve_status ss_match_symmetric(ss_jobs *jobs, ss_weights matrix, ss_matching *matching,
                                    bool *weak);

void ss_matching_free(ss_matching *matching);

#endif
