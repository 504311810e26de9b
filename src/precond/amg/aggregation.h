/* From a matrix to its tentative prolongation: the strength of connection, the aggregates, and a QR
 * factorization of the near-null space, the modes, on each aggregate. */
#ifndef SS_PRECOND_AMG_AGGREGATION_H
#define SS_PRECOND_AMG_AGGREGATION_H

#include "src/matrix/sparse/product.h"

/* The strength of an entry. Each class takes part in all that the weaker ones do. */
enum {
  SS_ENTRY_ZERO,
  SS_ENTRY_LUMPED, /* the Galerkin product; the filtered matrix has it on the diagonal */
  SS_ENTRY_KEPT,   /* the filtered matrix, which smooths the prolongation */
  SS_ENTRY_STRONG  /* the aggregates; higher values are stronger still */
};

/* A point that is in no aggregate: it needs none, or it has none yet. */
enum { SS_POINT_ISOLATED = -1, SS_POINT_FREE = -2 };

/* The arrays are the caller's. */
typedef struct ss_aggregation {
  const ss_host_csr *matrix; /* of single entries, sorted, with its diagonal */
  int32_t point_size, mode_count;
  const void
      *modes; /* columns of `rows` values, or NULL for the constants; a lone one has ghosts */
  const double *inverse_roots; /* 1 / sqrt(A(j,j)), for all columns */
  double threshold;
  double largest; /* eigenvalue of D^-1 A */
  uint8_t *strength;
  double *omega;      /* each row's weight in the step of damped Jacobi, with D^-1 */
  void *lumped_sum;   /* what each row's weak entries add to its diagonal */
  int32_t *aggregate; /* of each point */
  int32_t aggregates;
} ss_aggregation;

/* Sets `strength`, `omega` and `lumped_sum`, and makes each point isolated or free. */
starsolve_status ss_strength_of_connection(starsolve_context *context, const ss_aggregation *work);

/* Puts every free point in an aggregate of this rank's points. */
starsolve_status ss_aggregate_points(starsolve_context *context, ss_aggregation *work);

/* Finds T, with orthonormal or zero columns, and C such that T C is the modes, except in rows that
 * are coupled to no other. A block of T has an aggregate's columns, from the global aggregate
 * `first` on. `coarse_modes` gets C, by columns, and starts as zero. */
starsolve_status ss_tentative_prolongation(starsolve_context *context, const ss_aggregation *work,
                                           int64_t first, ss_host_csr *tentative,
                                           void *coarse_modes);

#endif
