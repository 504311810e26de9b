/* The order in which the rows of incomplete factors are solved for, and their layout in it. */
#ifndef SS_PRECOND_SCHEDULE_H
#define SS_PRECOND_SCHEDULE_H

#include "codelets/precond/precond.h"
#include "codelets/precond/setup.h"

/* The tables that an ss_sweeps_shape describes. */
typedef struct ss_schedule {
  ss_sweeps_shape shape;
  int32_t *start, *index, *row, *group, *stage;
  char *value;
  int64_t group_capacity, stage_capacity;
  ss_sweeps sweeps; /* once it is published */
} ss_schedule;

/* Fills in a zeroed schedule for one block, which is freed also after a failure. */
starsolve_status ss_schedule_build(ss_jobs *jobs, const ss_incomplete *factors, ss_range block,
                                   bool for_gpu, ss_schedule *schedule);

/* Makes the slabs. */
void ss_schedule_publish(ss_schedule *schedule, ss_pool *pool);

/* Waits for its tasks. */
void ss_schedule_free(ss_schedule *schedule);

/* For ss_schedule_build(): appends one triangle's rows, groups and stages. */
starsolve_status ss_schedule_order(const ss_incomplete *factors, ss_range block, bool backward,
                                   ss_schedule *schedule);

/* The entries of a row's step. Going backward, the diagonal is one of them. */
static inline int32_t ss_schedule_length(ss_incomplete_row row, bool backward) {
  return backward ? row.end - row.diagonal : row.diagonal - row.begin;
}

#endif
