/* Lays the incomplete factors out in the order of their level schedule, as the tables that the
 * codelet sweeps reads. */
#include "src/precond/schedule.h"

#include "src/base/memory.h"

#include <string.h>

typedef struct {
  const ss_incomplete *factors;
  ss_range block;
  ss_schedule *schedule;
  int32_t *step_of; /* for a GPU: each row's forward step, and then each row's backward step */
} layout;

static ss_incomplete_row row_of(const layout *work, int32_t step) {
  return work->factors->rows[work->block.begin + work->schedule->row[step]];
}

/* A step's entries come in the order in which their unknowns become known, so that the latest is
 * needed last. Going backward, the first is the diagonal, which takes the row's forward result. */
static void copy_entries(void *argument, ss_range steps) {
  const layout *work = argument;
  const ss_schedule *schedule = work->schedule;
  const int64_t size = ss_scalar_size(schedule->shape.scalar);
  const int32_t rows = schedule->shape.rows;
  for (int32_t step = steps.begin; step < steps.end; step++) {
    const ss_incomplete_row row = row_of(work, step);
    const int32_t first = schedule->start[step];
    for (int32_t k = 0; k < schedule->start[step + 1] - first; k++) {
      const int32_t p = step < rows ? row.begin + k : k == 0 ? row.diagonal : row.end - k;
      const int32_t column = work->factors->index[p] - work->block.begin;
      schedule->index[first + k] =
          work->step_of ? work->step_of[column + (p > row.diagonal ? rows : 0)] : column;
      memcpy(schedule->value + (first + k) * size, (const char *)work->factors->values + p * size,
             (size_t)size);
    }
  }
}

starsolve_status ss_schedule_build(ss_jobs *jobs, const ss_incomplete *factors, ss_range block,
                                   bool for_gpu, ss_schedule *schedule) {
  const int32_t rows = ss_range_size(block);
  if (rows > INT32_MAX / 2 - SS_SWEEP_LANES)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "%d rows are too many for one incomplete factorization; use blocks=3", rows);
  const int32_t steps = 2 * rows;
  layout work = {factors, block, schedule, NULL};
  schedule->shape = (ss_sweeps_shape){.scalar = factors->scalar, .rows = rows, .for_gpu = for_gpu};
  /* Each table has an item to spare, since even an empty slab has a byte. */
  SS_CHECK(SS_NEW(schedule->row, steps + 1));
  SS_CHECK(SS_NEW(schedule->start, steps + 1));
  SS_CHECK(SS_GROW(schedule->group, schedule->group_capacity, 1));
  SS_CHECK(SS_GROW(schedule->stage, schedule->stage_capacity, 1));
  schedule->start[0] = schedule->group[0] = schedule->stage[0] = 0;
  SS_CHECK(ss_schedule_order(factors, block, false, schedule));
  SS_CHECK(ss_schedule_order(factors, block, true, schedule));
  for (int32_t step = 0; step < steps; step++)
    schedule->start[step + 1] =
        schedule->start[step] + ss_schedule_length(row_of(&work, step), step >= rows);
  const int32_t entries = schedule->shape.entries = schedule->start[steps];
  SS_CHECK(SS_NEW(schedule->index, entries + 1));
  SS_CHECK(SS_NEW(schedule->value, entries * ss_scalar_size(factors->scalar) + 1));
  if (for_gpu)
    SS_CHECK(SS_NEW(work.step_of, steps));
  for (int32_t step = 0; for_gpu && step < steps; step++)
    work.step_of[schedule->row[step] + (step < rows ? 0 : rows)] = step;
  ss_jobs_for_rows(jobs, "arrange", steps, copy_entries, &work);
  ss_free(work.step_of);
  return STARSOLVE_SUCCESS;
}

void ss_schedule_publish(ss_schedule *schedule, ss_pool *pool) {
  const ss_sweeps_shape shape = schedule->sweeps.shape = schedule->shape;
  const int64_t size = ss_scalar_size(shape.scalar), item = sizeof(int32_t);
  ss_slab *tables = schedule->sweeps.tables;
  tables[SS_SWEEP_START] = ss_slab_create(pool, (2 * shape.rows + 1) * item, schedule->start);
  tables[SS_SWEEP_INDEX] = ss_slab_create(pool, shape.entries * item, schedule->index);
  tables[SS_SWEEP_VALUE] = ss_slab_create(pool, shape.entries * size, schedule->value);
  tables[SS_SWEEP_ROW] = ss_slab_create(pool, 2 * item * shape.rows, schedule->row);
  tables[SS_SWEEP_GROUP] = ss_slab_create(pool, (shape.groups + 1) * item, schedule->group);
  tables[SS_SWEEP_STAGE] = ss_slab_create(pool, (shape.stages + 1) * item, schedule->stage);
  if (shape.for_gpu)
    schedule->sweeps.work = ss_slab_create(pool, ss_sweeps_work_values(shape) * size, NULL);
}

void ss_schedule_free(ss_schedule *schedule) {
  for (int32_t t = 0; t < SS_SWEEP_TABLES; t++)
    ss_slab_destroy(schedule->sweeps.tables[t]);
  ss_slab_destroy(schedule->sweeps.work);
  ss_free(schedule->start);
  ss_free(schedule->index);
  ss_free(schedule->value);
  ss_free(schedule->row);
  ss_free(schedule->group);
  ss_free(schedule->stage);
}
