/* The tentative prolongation T of smoothed aggregation. On each aggregate the modes B are factored
 * as B = Q R: Q is the aggregate's block of T, and R its rows of the next level's modes. */
#include "src/base/memory.h"
#include "src/precond/amg/aggregation.h"

typedef struct {
  const ss_aggregation *work;
  ss_host_csr *tentative;
  const ss_host_csr *members; /* row a lists the rows of aggregate a */
  void *coarse_modes;
} tentative_task;

static bool is_coupled(const ss_aggregation *work, int32_t i) {
  const ss_host_csr *matrix = work->matrix;
  for (int32_t p = matrix->start[i]; p < matrix->start[i + 1]; p++)
    if (work->strength[p] != SS_ENTRY_ZERO && matrix->index[p] != i)
      return true;
  return false;
}

#define SS_TEMPLATE "src/precond/amg/tentative_cpu.h"
#include "codelets/common/instantiate.h"

static starsolve_status restrict_run(const void *argument, ss_range rows) {
  static void (*const typed[])(const tentative_task *, ss_range) = SS_TYPED_TABLE(, restrict_modes);
  const tentative_task *task = argument;
  typed[task->tentative->scalar](task, rows);
  return STARSOLVE_SUCCESS;
}

static starsolve_status orthonormalize_run(const void *argument, ss_range aggregates) {
  static void (*const typed[])(const tentative_task *, int32_t, void *) =
      SS_TYPED_TABLE(, orthonormalize);
  const tentative_task *task = argument;
  const ss_host_csr *members = task->members;
  int64_t longest = 0;
  double *scratch = NULL;
  for (int32_t a = aggregates.begin; a < aggregates.end; a++)
    longest = SS_MAX(longest, members->start[a + 1] - members->start[a]);
  SS_CHECK(SS_NEW(scratch, longest * members->height * ss_scalar_parts(members->scalar)));
  for (int32_t a = aggregates.begin; a < aggregates.end; a++)
    typed[members->scalar](task, a, scratch);
  ss_free(scratch);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_tentative_prolongation(starsolve_context *context, const ss_aggregation *work,
                                           int64_t first, ss_host_csr *tentative,
                                           void *coarse_modes) {
  const int32_t rows = work->matrix->rows, size = work->point_size;
  const int64_t steps = 4 * (int64_t)rows * work->mode_count;
  const ss_host_csr like = {work->matrix->scalar,
                            1,
                            work->mode_count,
                            .own = work->aggregates,
                            .columns = work->aggregates,
                            .first = first};
  ss_host_csr members = {0};
  const tentative_task task = {work, tentative, &members, coarse_modes};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_host_csr_begin(&like, rows, tentative));
  for (int32_t point = 0, i = 0; i < rows; point++)
    for (int32_t r = 0; r < size; r++)
      tentative->start[++i] = work->aggregate[point] >= 0;
  SS_TRY(ss_host_csr_allocate(tentative));
  SS_TRY(ss_jobs_run_loop(context, "spread modes", rows, steps, restrict_run, &task));
  SS_TRY(ss_host_csr_transpose(context, tentative, true, rows, 0, &members));
  SS_TRY(ss_jobs_run_loop(context, "fit modes", work->aggregates, steps * work->mode_count,
                          orthonormalize_run, &task));
done:
  ss_host_csr_free(&members);
  return status;
}
