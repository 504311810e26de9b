/* The tentative prolongation: a QR factorization of the modes on each aggregate. */
#include "src/base/memory.h"
#include "src/precond/amg/aggregation.h"

typedef struct {
  const ss_aggregation *work;
  ss_block_rows *tentative;
  const ss_block_rows *members; /* row a lists the rows of aggregate a */
  void *coarse_modes;
} fitting;

static bool is_coupled(const ss_aggregation *work, int32_t i) {
  const ss_block_rows *matrix = work->matrix;
  for (int32_t p = matrix->start[i]; p < matrix->start[i + 1]; p++)
    if (work->grades[p] != SS_GRADE_ZERO && matrix->index[p] != i)
      return true;
  return false;
}

#define SS_TEMPLATE "src/precond/amg/fit_cpu.h"
#include "codelets/common/instantiate.h"

static starsolve_status spread_run(const void *argument, ss_range rows) {
  static void (*const typed[])(const fitting *, ss_range) = SS_TYPED_TABLE(, spread_modes);
  const fitting *task = argument;
  typed[task->tentative->scalar](task, rows);
  return STARSOLVE_SUCCESS;
}

static starsolve_status fit_run(const void *argument, ss_range aggregates) {
  static void (*const typed[])(const fitting *, int32_t, void *) = SS_TYPED_TABLE(, fit);
  const fitting *task = argument;
  const ss_block_rows *members = task->members;
  int64_t longest = 0;
  double *room = NULL;
  for (int32_t a = aggregates.begin; a < aggregates.end; a++)
    longest = SS_MAX(longest, members->start[a + 1] - members->start[a]);
  SS_CHECK(SS_NEW(room, longest * members->height * ss_scalar_parts(members->scalar)));
  for (int32_t a = aggregates.begin; a < aggregates.end; a++)
    typed[members->scalar](task, a, room);
  ss_free(room);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_fit_modes(starsolve_context *context, const ss_aggregation *work, int64_t first,
                              ss_block_rows *tentative, void *coarse_modes) {
  const int32_t rows = work->matrix->rows, size = work->point_size;
  const int64_t steps = 4 * (int64_t)rows * work->mode_count;
  const ss_block_rows like = {work->matrix->scalar,
                              1,
                              work->mode_count,
                              .own = work->aggregates,
                              .columns = work->aggregates,
                              .first = first};
  ss_block_rows members = {0};
  const fitting task = {work, tentative, &members, coarse_modes};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_block_rows_begin(&like, rows, tentative));
  for (int32_t point = 0, i = 0; i < rows; point++)
    for (int32_t r = 0; r < size; r++)
      tentative->start[++i] = work->aggregate[point] >= 0;
  SS_TRY(ss_block_rows_allocate(tentative));
  SS_TRY(ss_over_cores(context, "spread modes", rows, steps, spread_run, &task));
  SS_TRY(ss_block_rows_adjoint(context, tentative, rows, 0, &members));
  SS_TRY(ss_over_cores(context, "fit modes", work->aggregates, steps * work->mode_count, fit_run,
                       &task));
done:
  ss_block_rows_free(&members);
  return status;
}
