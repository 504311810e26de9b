/* Level scheduling of a sparse triangular solve: a row's level is one more than that of any row on
 * which it depends, so the rows of a level can be solved for in parallel.
 *
 * A GPU takes the rows level by level. For cores, a run of consecutive rows that depend on each
 * other, such as a line of a grid, counts as one row, so that a core reads and writes whole cache
 * lines. They share the levels that are wide enough to pay for it. If few are, the natural order
 * stays.
 *
 * Here rows are numbered in the order of a sequential solve, which runs down or up the block. */
#include "src/base/memory.h"
#include "src/precond/schedule.h"
#include "src/task/parallel.h"

#include <string.h>

/* Work is counted in entries and rows, of about a nanosecond each. */
enum { LONGEST_RUN = 128, LEAST_GROUP_WORK = 1024, LEAST_SHARED_WORK = 8 * LEAST_GROUP_WORK };

typedef struct {
  const ss_incomplete *factors;
  ss_range block;
  bool backward;
  int32_t rows, levels;
  int32_t *level, *level_end; /* of each row; of each level, in `order` */
  int32_t *order;
  bool *opens_run;
  int64_t *work; /* of each level */
} triangle;

static int32_t row_at(const triangle *sweep, int32_t i) {
  return sweep->backward ? sweep->block.end - 1 - i : sweep->block.begin + i;
}

static int32_t length_at(const triangle *sweep, int32_t i) {
  return ss_schedule_length(sweep->factors->rows[row_at(sweep, i)], sweep->backward);
}

/* The number of the row's k-th nearest dependency, counting from 1. */
static int32_t dependency(const triangle *sweep, ss_incomplete_row row, int32_t k) {
  const int32_t *index = sweep->factors->index + row.diagonal;
  return sweep->backward ? sweep->block.end - 1 - index[k] : index[-k] - sweep->block.begin;
}

static void find_levels(triangle *sweep, int32_t longest_run) {
  for (int32_t first = 0, i = 0; first < sweep->rows; first = i) {
    int32_t level = 0;
    for (; i < sweep->rows && i - first < longest_run; i++) {
      const ss_incomplete_row row = sweep->factors->rows[row_at(sweep, i)];
      const int32_t dependencies = ss_schedule_length(row, sweep->backward) - sweep->backward;
      if (i > first && (dependencies == 0 || dependency(sweep, row, 1) < first))
        break;
      for (int32_t k = 1; k <= dependencies; k++)
        if (dependency(sweep, row, k) < first)
          level = SS_MAX(level, sweep->level[dependency(sweep, row, k)] + 1);
    }
    for (int32_t member = first; member < i; member++) {
      sweep->level[member] = level;
      sweep->opens_run[member] = member == first;
      sweep->work[level] += length_at(sweep, member) + 1;
    }
    sweep->levels = SS_MAX(sweep->levels, level + 1);
  }
}

static bool repays_sharing(const triangle *sweep) {
  int64_t shared = 0, alone = 0;
  for (int32_t level = 0; level < sweep->levels; level++)
    *(sweep->work[level] >= LEAST_SHARED_WORK ? &shared : &alone) += sweep->work[level];
  return shared > 2 * alone && ss_runtime_machine()->cpu_workers > 1;
}

/* Stable, so runs stay whole. */
static void sort_by_level(triangle *sweep) {
  int32_t *cursor = sweep->level_end;
  for (int32_t i = 0; i < sweep->rows; i++)
    cursor[sweep->level[i] + 1]++;
  for (int32_t level = 1; level < sweep->levels; level++)
    cursor[level] += cursor[level - 1];
  for (int32_t i = 0; i < sweep->rows; i++)
    sweep->order[cursor[sweep->level[i]]++] = i;
}

/* Starts a group at the triangle's step `position`, and perhaps a stage. Each lasts to the end of
 * the triangle, until the next one starts. */
static starsolve_status open_group(const triangle *sweep, int32_t position, bool opens_stage,
                                   ss_schedule *schedule) {
  ss_sweeps_shape *shape = &schedule->shape;
  const int32_t before = sweep->backward ? sweep->rows : 0;
  SS_CHECK(SS_GROW(schedule->group, schedule->group_capacity, (int64_t)shape->groups + 2));
  SS_CHECK(SS_GROW(schedule->stage, schedule->stage_capacity, (int64_t)shape->stages + 2));
  schedule->group[shape->groups++] = before + position;
  schedule->group[shape->groups] = before + sweep->rows;
  shape->stages += opens_stage;
  schedule->stage[shape->stages] = shape->groups;
  return STARSOLVE_SUCCESS;
}

/* A warp takes as many steps as leave all their entries in its registers. */
static starsolve_status group_for_warps(const triangle *sweep, ss_schedule *schedule) {
  for (int32_t position = 0, steps = 0, longest = 0; position < sweep->rows; position++) {
    const int32_t length = length_at(sweep, sweep->order[position]);
    longest = SS_MAX(longest, length);
    if (position == 0 || ++steps > SS_SWEEP_LANES ||
        longest > SS_SWEEP_BATCH * ss_sweep_lanes(steps)) {
      SS_CHECK(open_group(sweep, position, position == 0, schedule));
      steps = 1;
      longest = length;
    }
  }
  return STARSOLVE_SUCCESS;
}

/* A wide level is a stage of many groups. The narrow ones between make a stage of one. */
static starsolve_status group_for_cores(const triangle *sweep, ss_schedule *schedule) {
  for (int32_t level = 0; level < sweep->levels; level++) {
    const int32_t first = level > 0 ? sweep->level_end[level - 1] : 0;
    const bool wide = sweep->work[level] >= LEAST_SHARED_WORK;
    const int64_t enough = SS_MAX(sweep->work[level] / SS_MOST_PARTS, LEAST_GROUP_WORK);
    if (level == 0 || wide || sweep->work[level - 1] >= LEAST_SHARED_WORK)
      SS_CHECK(open_group(sweep, first, true, schedule));
    int64_t work = 0;
    for (int32_t position = first; wide && position < sweep->level_end[level]; position++) {
      if (work >= enough && sweep->opens_run[sweep->order[position]]) {
        SS_CHECK(open_group(sweep, position, false, schedule));
        work = 0;
      }
      work += length_at(sweep, sweep->order[position]) + 1;
    }
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_schedule_order(const ss_incomplete *factors, ss_range block, bool backward,
                                   ss_schedule *schedule) {
  const int32_t rows = ss_range_size(block);
  const bool for_gpu = schedule->shape.for_gpu;
  triangle sweep = {.factors = factors,
                    .block = block,
                    .backward = backward,
                    .rows = rows,
                    .order = schedule->row + (backward ? rows : 0)};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(SS_NEW(sweep.level, rows));
  SS_TRY(SS_NEW(sweep.opens_run, rows));
  SS_TRY(SS_NEW_ZEROED(sweep.level_end, rows + 1));
  SS_TRY(SS_NEW_ZEROED(sweep.work, rows + 1));
  find_levels(&sweep, for_gpu ? 1 : LONGEST_RUN);
  if (!for_gpu && !repays_sharing(&sweep)) { /* one level, which counts as narrow */
    memset(sweep.level, 0, sizeof *sweep.level * rows);
    sweep.levels = 1;
    sweep.work[0] = 0;
  }
  sort_by_level(&sweep);
  schedule->shape.levels += sweep.levels;
  SS_TRY(for_gpu ? group_for_warps(&sweep, schedule) : group_for_cores(&sweep, schedule));
  for (int32_t position = 0; position < rows; position++)
    sweep.order[position] = row_at(&sweep, sweep.order[position]) - block.begin;
done:
  ss_free(sweep.level);
  ss_free(sweep.opens_run);
  ss_free(sweep.level_end);
  ss_free(sweep.work);
  return status;
}
