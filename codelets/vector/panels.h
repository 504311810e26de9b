/* What the codelets over panels share: their submission, and their loop on the cores. */
#ifndef SS_CODELETS_VECTOR_PANELS_H
#define SS_CODELETS_VECTOR_PANELS_H

#include "codelets/common/pass.h"
#include "codelets/vector/arguments.h"
#include "codelets/vector/vector.h"

ss_panel_shape ss_panel_shape_of(ss_extent extent, int32_t count, const ss_panel *panels);

/* The same complex values as twice as many real ones. */
void ss_panels_make_real(ss_panel_shape *shape);

static inline double ss_panels_bytes(const ss_panel_shape *shape) {
  return (double)(shape->rows * shape->columns * ss_scalar_size(shape->scalar)) * shape->count;
}

/* Submits a task that writes the first panel and reads the others. Its arguments, `size` bytes,
 * start with `shape`. */
starsolve_status ss_panels_submit(ss_queue queue, ss_codelet *codelet, ss_panel_shape *shape,
                                  size_t size, const ss_panel *panels);

/* A kernel over `count` values that lie in a row, from at[k] on in panel k. */
typedef void (*ss_run_kernel)(const void *arguments, int64_t count, void *const *at);

/* Has the team run it over all values. `arguments` start with the shape. */
void ss_panels_run(const void *arguments, void *const *buffers, ss_run_kernel kernel);

/* Submits a task that reads all panels and then writes `sums`. */
starsolve_status ss_panels_submit_sums(ss_queue queue, ss_codelet *codelet,
                                       const ss_panel_shape *shape, size_t size,
                                       const ss_panel *panels, ss_span sums);

/* Runs a pass over one column of each panel, which the kernel gets as its buffers. */
void ss_panels_sum(const void *arguments, void *const *buffers, int64_t column,
                   ss_pass_kernel kernel, bool seeks_maximum, ss_number sums[SS_PASS_SUMS]);

#endif
