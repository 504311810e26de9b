/* The cluster whose factorization is being submitted. */
#ifndef SS_DIRECT_NUMERIC_SUBMISSION_H
#define SS_DIRECT_NUMERIC_SUBMISSION_H

#include "src/direct/numeric/factor.h"

typedef struct ss_submission {
  ss_factor *factor;
  const ss_factor_plan *plan;
  ss_sequence *sequence;
  ss_slab values;
  const ss_front_cluster *cluster;
  int32_t own_index; /* among the clusters that this rank has alone */
} ss_submission;

/* factorize_cluster.c */

/* For the tasks that write a panel of the cluster, or bring it something. */
ss_queue ss_submission_queue(const ss_submission *at, int32_t part);
/* For the task that works on columns from `origin` of the cluster, and reports for `part`. */
ss_factor_common ss_submission_common(const ss_submission *at, int32_t origin, int32_t part);
/* All of a cluster whose children's blocks are here. It discards those. */
starsolve_status ss_cluster_submit(const ss_submission *at);

/* factorize_grid.c: eliminates the pivots of an assembled front on a process grid. */
void ss_grid_front_submit(const ss_submission *at);

#endif
