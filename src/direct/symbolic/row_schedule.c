/* Finds the level schedule in one pass over the rows, with a stack of closed ranges, and runs a
 * pass by it. */
#include "src/direct/symbolic/row_schedule.h"

#include "src/base/memory.h"

#include <stdlib.h>

/* A closed run of rows, which ends where the next on the stack begins. A short one is not
 * scheduled yet. A long one's last rows are its `tail`, a scheduled range that can still grow. */
typedef struct {
  int32_t begin, tail;
} run;

typedef struct {
  ss_row_schedule *schedule;
  int64_t capacity;
  int32_t grain;
} finder;

static starsolve_status add_range(finder *work, ss_range rows, int32_t level) {
  SS_CHECK(SS_GROW(work->schedule->ranges, work->capacity, work->schedule->count + 1));
  work->schedule->ranges[work->schedule->count++] = (ss_scheduled_rows){rows, level};
  return STARSOLVE_SUCCESS;
}

/* Puts the short ones among `count` runs into the first level, and gives the last level of all. */
static starsolve_status close_runs(finder *work, const run *runs, int32_t count, int32_t end,
                                   int32_t *last_level) {
  *last_level = 0;
  for (int32_t r = 0, open = -1; r < count; r++) {
    const ss_range rows = {runs[r].begin, r + 1 < count ? runs[r + 1].begin : end};
    ss_scheduled_rows *ranges = work->schedule->ranges;
    if (runs[r].tail >= 0) {
      *last_level = SS_MAX(*last_level, ranges[runs[r].tail].level);
      open = -1;
    } else if (open >= 0 && rows.end - ranges[open].rows.begin <= work->grain) {
      ranges[open].rows.end = rows.end;
    } else {
      open = work->schedule->count;
      SS_CHECK(add_range(work, rows, 0));
    }
  }
  return STARSOLVE_SUCCESS;
}

/* Row k joins `count` runs into one, which takes the place of the first. */
static starsolve_status join_runs(finder *work, run *runs, int32_t count, int32_t k) {
  if (k + 1 - runs->begin <= work->grain)
    return STARSOLVE_SUCCESS;
  /* A few more rows are not worth a level. */
  if (runs->tail >= 0 && (count == 1 || k - runs[1].begin < work->grain / 4)) {
    work->schedule->ranges[runs->tail].rows.end = k + 1;
    return STARSOLVE_SUCCESS;
  }
  int32_t last_level = 0;
  SS_CHECK(close_runs(work, runs, count, k, &last_level));
  runs->tail = work->schedule->count;
  return add_range(work, (ss_range){k, k + 1}, last_level + 1);
}

/* By level, and the longest first. */
static int compare_ranges(const void *first, const void *second) {
  const ss_scheduled_rows *a = first, *b = second;
  return a->level != b->level ? a->level - b->level
                              : ss_range_size(b->rows) - ss_range_size(a->rows);
}

starsolve_status ss_row_schedule_build(int32_t n, const int32_t *leftmost, int32_t workers,
                                       ss_row_schedule *schedule) {
  const int32_t least_grain = 256;
  starsolve_status status = STARSOLVE_SUCCESS;
  finder work = {schedule, 0, SS_MAX(least_grain, n / (4 * workers))};
  int32_t depth = 0, last_level = 0;
  run *stack = NULL;
  *schedule = (ss_row_schedule){0, NULL};
  if (workers == 1 || n <= least_grain)
    return add_range(&work, (ss_range){0, n}, 0);
  SS_TRY(SS_NEW(stack, n));
  for (int32_t k = 0; k < n; k++) {
    if (depth == 0 || leftmost[k] == k) {
      stack[depth++] = (run){k, -1};
      continue;
    }
    int32_t first = depth - 1;
    while (first > 0 && stack[first].begin > leftmost[k])
      first--;
    SS_TRY(join_runs(&work, stack + first, depth - first, k));
    depth = first + 1;
  }
  SS_TRY(close_runs(&work, stack, depth, n, &last_level));
  qsort(schedule->ranges, (size_t)schedule->count, sizeof *schedule->ranges, compare_ranges);
done:
  ss_free(stack);
  return status;
}

typedef struct {
  const ss_scheduled_rows *ranges;
  ss_rows_body body;
  void *argument;
} level;

static starsolve_status run_range(void *argument, int32_t index) {
  const level *own = argument;
  own->body(own->argument, own->ranges[index].rows);
  return STARSOLVE_SUCCESS;
}

void ss_row_schedule_run(ss_jobs *jobs, const char *name, const ss_row_schedule *schedule,
                         ss_rows_body body, void *argument) {
  for (int32_t first = 0, end = 0; first < schedule->count; first = end) {
    while (end < schedule->count && schedule->ranges[end].level == schedule->ranges[first].level)
      end++;
    ss_jobs_for(jobs, name, end - first, run_range,
                &(level){schedule->ranges + first, body, argument});
  }
}
