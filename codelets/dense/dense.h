/* The codelets on a dense matrix. */
#ifndef SS_CODELETS_DENSE_H
#define SS_CODELETS_DENSE_H

#include "codelets/dense/arguments.h"
#include "src/task/task.h"

typedef struct ss_dense {
  ss_dense_shape shape;
  ss_slab values;
} ss_dense;

static inline double ss_dense_bytes(ss_dense_shape shape) {
  return (double)shape.rows * shape.columns * (double)ss_scalar_size(shape.scalar);
}

/* `source` is ignored in place. */
starsolve_status ss_dense_arrange_submit(ss_queue queue, ss_arrange_arguments arguments,
                                         ss_slab source, ss_slab target);

/* `row_sums` is NULL, or gets the sum of each row's magnitudes. */
starsolve_status ss_dense_inspect_submit(ss_queue queue, ss_dense matrix, bool compares,
                                         ss_slab inspection, ss_slab row_sums);

starsolve_status ss_dense_diagonal_submit(ss_queue queue, ss_dense matrix, int32_t size,
                                          ss_span target);

/* A span without a slab stands for ones. */
starsolve_status ss_dense_scale_submit(ss_queue queue, ss_dense matrix, ss_number factor,
                                       ss_span left, ss_span right);

starsolve_status ss_dense_conjugate_submit(ss_queue queue, ss_dense matrix);

/* The sum of each column's magnitudes, and then the sum of each one's squares in units. */
starsolve_status ss_dense_sums_submit(ss_queue queue, ss_dense matrix, double unit, ss_slab sums);

starsolve_status ss_dense_product_submit(ss_queue queue, ss_dense matrix, ss_tile_form form,
                                         ss_span x, ss_span y);

/* The spans stand for the values of the product's tiles. */
starsolve_status ss_dense_multiply_submit(ss_queue queue, ss_tile_product product, ss_span a,
                                          ss_span b, ss_span c);

/* The matrix is square, and `row_sums` are the sums of magnitudes in the rows of its `form`.
 * `norms` gets an ss_residual_norms for each vector. */
starsolve_status ss_dense_residual_submit(ss_queue queue, ss_dense matrix, ss_tile_form form,
                                          ss_slab row_sums, ss_residual_job job, ss_slab x,
                                          ss_slab b, ss_slab r, ss_slab norms);

#endif
