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
} ss_host_product;

starsolve_status ss_host_csr_multiply(starsolve_context *context, ss_host_product product,
                                      ss_host_csr *result);

#endif
