/* From a matrix to its tentative prolongation: grade the couplings, group the points, and fit the
 * near-null space on each group. */
#ifndef SS_PRECOND_AMG_AGGREGATION_H
#define SS_PRECOND_AMG_AGGREGATION_H

#include "src/precond/amg/rows.h"

/* What an entry counts for. Each grade takes part in all that the lower ones do. */
enum {
  SS_GRADE_ZERO,
  SS_GRADE_LUMPED,   /* the Galerkin product; the prolongation has it on the diagonal */
  SS_GRADE_SMOOTHED, /* the prolongation */
  SS_GRADE_STRONG    /* the aggregates; higher grades are stronger still */
};

/* A point that is in no aggregate: it needs none, or it has none yet. */
enum { SS_POINT_ISOLATED = -1, SS_POINT_FREE = -2 };

/* The arrays are the caller's. */
typedef struct ss_aggregation {
  const ss_block_rows *matrix; /* of single entries, sorted, with its diagonal */
  int32_t point_size, mode_count;
  const void
      *modes; /* columns of `rows` values, or NULL for the constants; a lone one has ghosts */
  const double *roots; /* 1 / sqrt(A(j,j)), for all columns */
  double threshold;
  double largest; /* eigenvalue of D^-1 A */
  uint8_t *grades;
  double *step; /* this and the next are as in ss_rows_product */
  void *lump;
  int32_t *aggregate; /* of each point */
  int32_t aggregates;
} ss_aggregation;

/* Sets `grades`, `step` and `lump`, and makes each point isolated or free. */
starsolve_status ss_grade_couplings(starsolve_context *context, const ss_aggregation *work);

/* Puts every free point in an aggregate of this rank's points. */
starsolve_status ss_aggregate_points(starsolve_context *context, ss_aggregation *work);

/* Finds T, with orthonormal or zero columns, and C such that T C is the modes, except in rows that
 * are coupled to no other. A block of T has an aggregate's columns, from the global aggregate
 * `first` on. `coarse_modes` has room for C, by columns, and is zero. */
starsolve_status ss_fit_modes(starsolve_context *context, const ss_aggregation *work, int64_t first,
                              ss_block_rows *tentative, void *coarse_modes);

#endif
