/* One step of smoothed aggregation. */
#ifndef SS_PRECOND_AMG_COARSEN_H
#define SS_PRECOND_AMG_COARSEN_H

#include "src/matrix/sparse/task_rows.h"
#include "src/vector/ghosts.h"

typedef enum ss_amg_kind {
  SS_AMG_POSITIVE, /* Hermitian, with a positive diagonal */
  SS_AMG_NEGATIVE, /* Hermitian, with a negative one */
  SS_AMG_GENERAL
} ss_amg_kind;

/* Finds the kind of a sparse matrix. It refuses a zero on the diagonal, both signs on that of a
 * Hermitian matrix, and if it `must_be_positive` the other kinds. Collective, and agreed. */
starsolve_status ss_amg_classify(const starsolve_matrix *matrix, ss_site site,
                                 bool must_be_positive, ss_amg_kind *kind);

/* What a step starts from. The site's place is one kind of worker. */
typedef struct ss_fine_level {
  const starsolve_matrix *matrix;
  ss_site site;
  ss_amg_kind kind;
  int32_t point_size, mode_count;
  ss_slab modes; /* `mode_count` columns, or NULL for the constants */
  double threshold;
  double largest;       /* eigenvalue of D^-1 A, roughly */
  int64_t most_entries; /* P is left unsmoothed if the next level would have more */
} ss_fine_level;

enum { SS_STEP_P, SS_STEP_R, SS_STEP_COARSE, SS_STEP_MATRICES };

/* A general matrix has a second side, its adjoint, which smooths the restriction. */
enum { SS_SIDES = 2 };

/* It starts as zeros, and keeps what depends on the pattern and the aggregates alone. */
typedef struct ss_coarsening {
  /* P, R and R A P, which has 1 on the diagonal where a column of P is zero. They are
   * all NULL if no point needs an aggregate, or if the step `stalls`. They borrow from the rest. */
  starsolve_matrix *matrices[SS_STEP_MATRICES];
  ss_task_array coarse_modes;
  bool stalls; /* too many points have their neighbours on other ranks */
  bool is_smoothed;
  ss_task_rows tentative;
  ss_task_rows adjoint; /* of a general A, on one rank */
  ss_task_array strength[SS_SIDES];
  ss_task_rows smoothed[SS_SIDES]; /* P, and R^H */
  ss_task_rows ap, r, coarse;
  ss_task_rows single_p, single_coarse; /* their patterns of single entries, for several modes */
} ss_coarsening;

static inline int32_t ss_amg_sides(const ss_fine_level *fine) {
  return fine->kind == SS_AMG_GENERAL ? 2 : 1;
}

/* Makes the step, or gives it the matrix's new values. It is made anew, and `is_new`, if those have
 * drifted from the strength of the old ones. Collective, and agreed. After a failure the step can
 * only be freed. */
starsolve_status ss_amg_coarsen(const ss_fine_level *given, ss_coarsening *step, bool *is_new);

/* Its matrices must have no other owner. */
void ss_coarsening_free(ss_coarsening *step);

/* tentative.c: sets the step's strength, tentative prolongation and coarse modes, unless there are
 * no aggregates or it stalls. Collective, and agreed. */
starsolve_status ss_amg_find_tentative(const ss_fine_level *fine, const ss_level_rows *sides,
                                       ss_coarsening *step);

#endif
