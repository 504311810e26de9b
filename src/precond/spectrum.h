/* The dominant eigenvalue of S A, where S is diagonal, and the dot products that such estimates
 * take. */
#ifndef SS_PRECOND_SPECTRUM_H
#define SS_PRECOND_SPECTRUM_H

#include "src/precond/precond.h"

/* Estimates the largest magnitude of an eigenvalue of S A, mostly from below, and gives it the sign
 * of that eigenvalue's real part. A `definite` request promises that A is Hermitian and S positive.
 * Up to rounding, the result does not depend on the blocks or ranks. Collective, and agreed. */
starsolve_status ss_spectrum_estimate(const ss_precond_request *request, const ss_column *scale,
                                      double *dominant);

/* Takes that estimate beyond the spectrum. */
#define SS_SPECTRUM_MARGIN 1.1

/* Where ss_project_submit() leaves a dot product: a part for each block. It must not move. */
typedef struct ss_block_sums {
  int32_t blocks;
  ss_number parts[SS_MOST_BLOCKS];
  ss_slab slabs[SS_MOST_BLOCKS];
} ss_block_sums;

void ss_block_sums_create(ss_pool *pool, int32_t blocks, ss_block_sums *sums);
void ss_block_sums_destroy(ss_block_sums *sums);
/* The sum over blocks and ranks. Collective. */
ss_number ss_block_sums_reduce(const starsolve_context *context, const ss_block_sums *sums);

#endif
