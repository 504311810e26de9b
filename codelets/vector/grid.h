/* What the codelets over panels share: their submission, and their loop on the cores. */
#ifndef SS_CODELETS_VECTOR_GRID_H
#define SS_CODELETS_VECTOR_GRID_H

#include "codelets/vector/arguments.h"
#include "codelets/vector/vector.h"

ss_grid ss_grid_of(ss_extent extent, int32_t count, const ss_panel *panels);

/* The same complex values as twice as many real ones. */
void ss_grid_make_real(ss_grid *grid);

static inline double ss_grid_bytes(const ss_grid *grid) {
  return (double)(grid->rows * grid->columns * ss_scalar_size(grid->scalar)) * grid->panels;
}

/* Submits a task that writes the first panel and reads the others. Its arguments, `size` bytes,
 * start with `grid`. */
starsolve_status ss_grid_submit(ss_queue queue, ss_codelet *codelet, ss_grid *grid, size_t size,
                                const ss_panel *panels);

/* A kernel over `count` values that lie in a row, from at[k] on in panel k. */
typedef void (*ss_run_kernel)(const void *arguments, int64_t count, void *const *at);

/* Has the team cover the grid, with which `arguments` start. */
void ss_grid_run(const void *arguments, void *const *buffers, ss_run_kernel kernel);

/* Submits a task that reads all panels and then writes `sums`. */
starsolve_status ss_grid_submit_sums(ss_queue queue, ss_codelet *codelet, const ss_grid *grid,
                                     size_t size, const ss_panel *panels, ss_span sums);

enum { SS_MOST_SUMS = 2 * SS_MOST_TERMS };

/* Likewise a kernel that adds to `sums`. It gets a piece short enough to stay in the cache. */
typedef void (*ss_sum_kernel)(const void *arguments, int64_t count, void *const *at, double *sums);

/* Has the team cover one column. `sums` becomes SS_MOST_SUMS totals of the parts, or maxima. */
void ss_grid_sum(const void *arguments, void *const *buffers, int64_t column, ss_sum_kernel kernel,
                 bool seeks_maximum, double *sums);

/* The greater, or NaN if either is. */
static inline double ss_greater(double a, double b) {
  return a > b || isnan(a) ? a : b;
}

#endif
