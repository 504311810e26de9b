/* Operations on columns of values. Each is one task that may be recorded, and is teamed on the
 * cores. A result may be one of the inputs, but must not overlap one in part. */
#ifndef SS_CODELETS_VECTOR_H
#define SS_CODELETS_VECTOR_H

#include "codelets/vector/terms.h"
#include "src/base/scalar.h"
#include "src/task/task.h"

#include <starsolve/vector.h>

/* Columns in a span, `stride` values apart. */
typedef struct ss_panel {
  ss_span span;
  int64_t stride;
} ss_panel;

/* What the panels of an operation have in common. */
typedef struct ss_extent {
  starsolve_scalar scalar;
  int64_t rows, columns;
} ss_extent;

/* These two also take integers and bytes. */
starsolve_status ss_panel_fill_submit(ss_queue queue, ss_extent extent, ss_number value,
                                      ss_panel y);
starsolve_status ss_panel_copy_submit(ss_queue queue, ss_extent extent, ss_panel x, ss_panel y);

/* w = a[0] x[0] + a[1] x[1] + ..., with at most SS_MOST_TERMS terms. One with a coefficient of 0 is
 * not read. */
starsolve_status ss_panel_combine_submit(ss_queue queue, ss_extent extent, int32_t terms,
                                         const ss_number *a, const ss_panel *x, ss_panel w);

/* w(i) = the operation on x(i) and y(i). */
starsolve_status ss_panel_pointwise_submit(ss_queue queue, ss_extent extent, ss_pointwise operation,
                                           ss_panel x, ss_panel y, ss_panel w);

/* Sums over this rank's rows, into doubles. Their bits do not depend on the number of cores.
 * Dot product k * columns + j is conj(x[k]) . y in column j, as one double or as two if complex. */
starsolve_status ss_panel_dots_submit(ss_queue queue, ss_extent extent, int32_t terms,
                                      const ss_panel *x, ss_panel y, ss_span dots);
/* SS_NORM_SUMS for each column. They combine over ranks by their maximum for the infinity norm,
 * and otherwise by their sum. */
starsolve_status ss_panel_norm_submit(ss_queue queue, ss_extent extent, starsolve_norm norm,
                                      ss_panel x, ss_span sums);
double ss_norm_of_sums(starsolve_norm norm, const double *sums);

/* The first three over `count` values in a row. */
static inline starsolve_status ss_span_fill_submit(ss_queue queue, starsolve_scalar scalar,
                                                   int64_t count, ss_number value, ss_span y) {
  return ss_panel_fill_submit(queue, (ss_extent){scalar, count, 1}, value, (ss_panel){y, count});
}

static inline starsolve_status ss_span_copy_submit(ss_queue queue, starsolve_scalar scalar,
                                                   int64_t count, ss_span x, ss_span y) {
  return ss_panel_copy_submit(queue, (ss_extent){scalar, count, 1}, (ss_panel){x, count},
                              (ss_panel){y, count});
}

/* y = a x + b y. With b = 0, y needs no value. */
static inline starsolve_status ss_span_axpby_submit(ss_queue queue, starsolve_scalar scalar,
                                                    int64_t count, ss_number a, ss_span x,
                                                    ss_number b, ss_span y) {
  const ss_panel terms[] = {{x, count}, {y, count}};
  return ss_panel_combine_submit(queue, (ss_extent){scalar, count, 1}, 2, (ss_number[]){a, b},
                                 terms, terms[1]);
}

/* And over whole slabs. */
starsolve_status ss_fill_submit(ss_queue queue, starsolve_scalar scalar, int64_t count,
                                ss_number value, ss_slab target);

starsolve_status ss_copy_submit(ss_queue queue, starsolve_scalar scalar, int64_t count,
                                ss_slab source, ss_slab target);

#endif
