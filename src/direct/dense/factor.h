/* A dense factorization: its plan, its memory and its task graph. */
#ifndef SS_DIRECT_DENSE_FACTOR_H
#define SS_DIRECT_DENSE_FACTOR_H

#include "codelets/dense/panels.h"
#include "src/matrix/dense/dense.h"

typedef struct ss_dense_plan {
  ss_panels panels;
  ss_place place;
} ss_dense_plan;

/* Chooses the workers and the panels' width. */
starsolve_status ss_dense_make_plan(const starsolve_matrix *matrix, const ss_options *options,
                                    bool pivoted, ss_dense_plan *plan);

/* Where the work goes that is one task: the inspection, solves and residuals. */
static inline ss_place ss_dense_single_place(ss_dense_plan plan) {
  return plan.place == SS_ON_ANY ? SS_ON_CUDA : plan.place;
}

/* cuSOLVER's LU needs one. */
static inline bool ss_dense_has_workspace(ss_dense_plan plan) {
  return plan.panels.pivoted && (plan.place & SS_ON_CUDA);
}

double ss_dense_factor_flops(ss_panels panels);
/* Of the panels, and an estimate of a GPU's workspace. */
double ss_dense_factor_bytes(ss_dense_plan plan);

typedef struct ss_dense_factor {
  ss_dense_plan plan;
  ss_panel_job job;
  ss_pool *pool;
} ss_dense_factor;

/* Takes the memory, and may wait for `sequence`. */
starsolve_status ss_dense_factor_create(ss_dense_plan plan, ss_sequence *sequence,
                                        ss_dense_factor **factor);
void ss_dense_factor_destroy(ss_dense_factor *factor);

/* Its earlier tasks must have ended. Once these have, the outcome is that of the whole matrix. */
starsolve_status ss_dense_factor_submit(ss_dense_factor *factor, ss_sequence *sequence,
                                        ss_slab matrix);
ss_pivot_report ss_dense_factor_outcome(const ss_dense_factor *factor);

#endif
