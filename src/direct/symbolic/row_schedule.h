/* A level schedule for passes over the rows of L in which a row touches only its descendants in
 * the elimination tree. The ranges of one level run in parallel.
 *
 * It needs no tree. A range of rows with no entry to the left of its first row is closed: it is
 * a union of subtrees, so it is independent of any other. Nested dissection leaves a tree of
 * such ranges. */
#ifndef SS_DIRECT_SYMBOLIC_ROW_SCHEDULE_H
#define SS_DIRECT_SYMBOLIC_ROW_SCHEDULE_H

#include "src/task/jobs.h"

/* Rows that are taken in order, after those of all earlier levels. */
typedef struct ss_scheduled_rows {
  ss_range rows;
  int32_t level;
} ss_scheduled_rows;

typedef struct ss_row_schedule {
  int32_t count;
  ss_scheduled_rows *ranges; /* sorted by level */
} ss_row_schedule;

/* leftmost[k] is the first column of row k, at most k. Free the ranges, even after a failure. */
starsolve_status ss_row_schedule_build(int32_t n, const int32_t *leftmost, int32_t workers,
                                       ss_row_schedule *schedule);

void ss_row_schedule_run(ss_jobs *jobs, const char *name, const ss_row_schedule *schedule,
                         ss_rows_body body, void *argument);

#endif
