/* Transposes and products of compressed rows on the host. They involve no other rank. */
#ifndef SS_MATRIX_SPARSE_PRODUCT_H
#define SS_MATRIX_SPARSE_PRODUCT_H

#include "src/matrix/host_csr.h"

/* The transpose, or the adjoint, of the first `rows` rows, whose blocks have one row. They are the
 * global rows from `first` on. Its rows are sorted. */
starsolve_status ss_host_csr_transpose(starsolve_context *context, const ss_host_csr *matrix,
                                       bool conjugates, int32_t rows, int64_t first,
                                       ss_host_csr *result);

/* left times right, where a block of `left` has one column and multiplies a whole one of `right`.
 */
typedef struct ss_host_product {
  const ss_host_csr *left, *right;
  bool sorts;
  /* NULL, or left's entries whose strength is below `least` are left out. */
  const uint8_t *strength;
  uint8_t least;
  /* Both NULL, or left's entries are single, and it stands for the step of damped Jacobi
   * I - diag(omega) (left + diag(lumped_sum)). */
  const double *omega;
  const void *lumped_sum;
} ss_host_product;

starsolve_status ss_host_csr_multiply(starsolve_context *context, ss_host_product product,
                                      ss_host_csr *result);

#endif
