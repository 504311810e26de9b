/* A schedule for passes over the rows of L in which a row touches only its descendants.
 *
 * It needs no elimination tree. A run of rows that has no entry to the left of the run is closed,
 * so it can be worked on beside any other; nested dissection makes a tree of such runs. */
#ifndef SS_DIRECT_SYMBOLIC_WAVES_H
#define SS_DIRECT_SYMBOLIC_WAVES_H

#include "src/task/jobs.h"

/* Rows that are taken in order, after those of all earlier waves. */
typedef struct ss_segment {
  ss_range rows;
  int32_t wave;
} ss_segment;

typedef struct ss_waves {
  int32_t count;
  ss_segment *segments; /* by wave */
} ss_waves;

/* leftmost[k] is the first column of row k, at most k. Free the segments, even after a failure. */
starsolve_status ss_waves_find(int32_t n, const int32_t *leftmost, int32_t workers,
                               ss_waves *waves);

void ss_waves_run(ss_jobs *jobs, const char *name, const ss_waves *waves, ss_rows_body body,
                  void *argument);

#endif
