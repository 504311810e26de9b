/* The strength of connection, and the filtered matrix. The strength of a coupling is its magnitude
 * in D^-1/2 A D^-1/2, or between points the Frobenius norm of their block. It is strong if it
 * reaches the threshold times the strongest of its point. */
#include "src/base/memory.h"
#include "src/precond/amg/aggregation.h"

#include <math.h>

/* The smoother alone deals with a point whose strengths add up to less. */
static const double least_coupling = 0.1;
/* omega = damping / (the largest eigenvalue of D^-1 A) lowers the prolongation's energy the most.
 */
static const double damping = 4.0 / 3;

enum { LARGEST_POINT = 32 };

/* From a coupling's fraction of its point's strongest, in 64 steps. */
static inline uint8_t strength_of(const ss_aggregation *work, double fraction, uint8_t weak) {
  const double steps = 64, rounding = 1e-9;
  return fraction > 0 && fraction + rounding >= work->threshold
             ? (uint8_t)(SS_ENTRY_STRONG + steps * (fraction + rounding))
             : weak;
}

/* A row far longer than the others would fill the next level if it were smoothed. */
static int64_t longest_ordinary_row(const ss_host_csr *matrix) {
  return 200 + 20 * (int64_t)matrix->start[matrix->rows] / SS_MAX(matrix->rows, 1);
}

/* Points are numbered in the order of a row's entries. */
static inline int64_t point_of(const ss_aggregation *work, int32_t column) {
  const ss_host_csr *matrix = work->matrix;
  return column < matrix->own
             ? column / work->point_size
             : matrix->own + matrix->ghosts[column - matrix->own] / work->point_size;
}

#define SS_TEMPLATE "src/precond/amg/strength_cpu.h"
#include "codelets/common/instantiate.h"

static starsolve_status classify_run(const void *argument, ss_range points) {
  static void (*const typed[])(const ss_aggregation *, ss_range) = SS_TYPED_TABLE(, classify);
  const ss_aggregation *work = argument;
  typed[work->matrix->scalar](work, points);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_strength_of_connection(starsolve_context *context, const ss_aggregation *work) {
  const ss_host_csr *matrix = work->matrix;
  return ss_jobs_run_loop(context, "grade", matrix->rows / work->point_size,
                          matrix->start[matrix->rows], classify_run, work);
}
