/* A schedule for passes over the rows of L in which a row touches only its descendants.
 *
 * It needs no elimination tree. A run of rows that has no entry to the left of the run is closed,
 * so it can be worked on beside any other; nested dissection makes a tree of such runs. */
#ifndef SS_DIRECT_SYMBOLIC_ROW_SCHEDULE_H
#define SS_DIRECT_SYMBOLIC_ROW_SCHEDULE_H

#include "src/task/jobs.h"

/* Rows that are taken in order, after those of all earlier waves. */
typedef struct ss_scheduled_rows {
  ss_range rows;
  int32_t level;
} ss_scheduled_rows;

typedef struct ss_row_schedule {
  int32_t count;
  ss_scheduled_rows *ranges; /* by wave */
} ss_row_schedule;

/* leftmost[k] is the first column of row k, at most k. Free the segments, even after a failure. */
starsolve_status ss_row_schedule_build(int32_t n, const int32_t *leftmost, int32_t workers,
                                       ss_row_schedule *schedule);

void ss_row_schedule_run(ss_jobs *jobs, const char *name, const ss_row_schedule *schedule,
                         ss_rows_body body, void *argument);

#endif
