/* What the calls of starsolve/factors.h keep between them, and what they need of a direct method.
 * The notation is that of src/direct/query/export.h. */
#ifndef SS_DIRECT_QUERY_QUERIES_H
#define SS_DIRECT_QUERY_QUERIES_H

#include "src/direct/common/state.h"
#include "src/direct/query/export.h"
#include "src/direct/sparse/sparse.h"

#include <starsolve/factors.h>

/* `solver` holds a full-precision factor of its one-rank matrix. Each is collective over its group.
 */
typedef struct ss_factor_reader {
  starsolve_status (*read_pivots)(starsolve_solver *solver, ss_pivot_table *table);
  /* Submits one sweep on the solver's sequence. b and x are different vectors. */
  starsolve_status (*sweep)(starsolve_solver *solver, int32_t side, bool backward,
                            const starsolve_vector *b, starsolve_vector *x);
  /* As ss_factor_export(). */
  starsolve_status (*export_side)(starsolve_solver *solver, const ss_pivot_table *table,
                                  int32_t side, const starsolve_matrix *like,
                                  starsolve_matrix **matrix);
  /* After STARSOLVE_ERROR_TOLERANCE the values are set too. It may factor again. */
  starsolve_status (*invert)(starsolve_solver *solver, const ss_pivot_table *table,
                             double complex *diagonal);
} ss_factor_reader;

extern const ss_factor_reader ss_sparse_reader, ss_dense_reader;

/* The permutations and block-diagonal matrices, each with its mirror image. */
typedef enum ss_small_factor {
  SS_SMALL_P,       /* Ps, and Ps^T */
  SS_SMALL_C,       /* Cs, and S Cs^H */
  SS_SMALL_D,       /* D, and D^H */
  SS_SMALL_INVERSE, /* their inverses */
  SS_SMALL_FACTORS
} ss_small_factor;

typedef struct ss_queries {
  int64_t version; /* of the factor */
  const ss_factor_reader *reader;
  ss_pivot_table table;
  starsolve_matrix *small[SS_SMALL_FACTORS][2][2]; /* by side and image; made at first use */
  starsolve_vector *work[2];
} ss_queries;

/* The rest are collective, and those that take a status agree on it first. */

/* Factors in full precision. `factored` gets the solver that has the factor: this or its delegate.
 */
starsolve_status ss_queries_factor(starsolve_solver *solver, starsolve_status status,
                                   starsolve_solver **factored);
/* That, without the block triangular form, and brings the `queries` of that solver up to date. */
starsolve_status ss_queries_open(starsolve_solver *solver, starsolve_status status,
                                 ss_factor_use use, starsolve_solver **factored);

/* Factors a sparse solver's matrix as one product of triangles, now and from now on. */
starsolve_status ss_queries_factor_whole(starsolve_solver *solver, ss_factor_use use);

/* null_space.c: the solver whose state would have a deflation: this, its delegate, or the sparse
 * copy of a dense one. Not collective. */
starsolve_solver *ss_queries_holder(const starsolve_solver *solver);

/* Refuses a singular matrix, for a result that it does not have. */
starsolve_status ss_queries_refuse_singular(starsolve_solver *factored);

/* Solves in place, checked and refined whatever the caller's options, and leaves no statistics. It
 * tells whether the reason for a failure is that the solution `overflows`. */
starsolve_status ss_queries_solve(starsolve_solver *factored, starsolve_transposition transposition,
                                  starsolve_vector *vector, bool *overflows);

static inline starsolve_status ss_factor_check(starsolve_factor factor) {
  if (factor >= STARSOLVE_FACTOR_P && factor <= STARSOLVE_FACTOR_Q)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "%d is not a factor; give STARSOLVE_FACTOR_P, _L, _D, _U or _Q", (int)factor);
}

/* Strict pivoting, for a second try at a result that refinement cannot improve: LU with a threshold
 * of at least 0.1. LU has no 2 x 2 pivots, which round a small diagonal away, and its scaling stays
 * near the caller's. */
static inline ss_options ss_strict_options(ss_options options) {
  options.method = SS_METHOD_LU;
  options.precision = SS_PRECISION_FULL;
  options.pivot_threshold = fmax(options.pivot_threshold, 0.1);
  options.is_strict = true;
  return options;
}

/* schur_check.c: tests the Schur complement that `partial` has given. It needs no plan. */
starsolve_status ss_schur_check(const starsolve_solver *partial, const void *complement);

/* inverse_check.c: the sparse reader's `invert`. */
starsolve_status ss_queries_invert(starsolve_solver *solver, const ss_pivot_table *table,
                                   double complex *diagonal);

/* small_factors.c: a new matrix with the context and the row layout of `like`. */
starsolve_status ss_small_factor_create(const ss_pivot_table *table, ss_small_factor which,
                                        int32_t side, bool mirrored, const starsolve_matrix *like,
                                        starsolve_matrix **matrix);

#endif
