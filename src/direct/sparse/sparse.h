/* The parts of the engine for sparse direct methods. All ranks of a solver's group make the same
 * calls, and get the same statuses. */
#ifndef SS_DIRECT_SPARSE_SPARSE_H
#define SS_DIRECT_SPARSE_SPARSE_H

#include "src/direct/common/refine.h"
#include "src/direct/numeric/factor.h"
#include "src/direct/sparse/analysis.h"

/* A copy of A^T or A^H, for the residuals of transposed solves. */
typedef struct ss_transposed_copy {
  starsolve_matrix *matrix;
  int64_t version;
  double norm;
} ss_transposed_copy;

/* Only solves can use a factor with spare unknowns. */
typedef enum ss_factor_use {
  SS_FOR_SOLVES,
  SS_FOR_INVERSION, /* whose result is checked */
  SS_FOR_EXPORT     /* the user gets its triangles, which nothing checks or refines */
} ss_factor_use;

typedef struct ss_sparse_state {
  ss_direct direct;
  ss_analysis analysis;
  ss_pivoting pivoting; /* empty for Cholesky */
  ss_factor *factor;
  bool is_indefinite;  /* Cholesky has failed, and the options let LDL take over */
  const int32_t *kept; /* the unknowns of a Schur complement, if that is all it is for */
  int32_t kept_count;
  ss_factor_use use;                             /* of the factorization in progress */
  ss_report outcome;                             /* of the accepted factor */
  double matched_rate;                           /* the probe's, for the values that were matched */
  double order_seconds, factorizations, delayed; /* statistics */

  ss_inspection inspection, found; /* the host memory of the slab, and a copy that may be read */
  ss_slab inspection_slab;
  int64_t inspected_version; /* -1 before the first */

  starsolve_vector *prepared;      /* the values to factor, if they are not the matrix's own */
  starsolve_vector *scale_history; /* workspace of the task that makes them */
  ss_transposed_copy transposed[SS_ADJOINT + 1];
  /* Mixed precision: a correction in the factor's type, and the scale of Cholesky's values. */
  starsolve_vector *narrow;
  double scale;
} ss_sparse_state;

static inline ss_sparse_state *ss_sparse_of(const starsolve_solver *solver) {
  return solver->state;
}

static inline ss_factor_plan *ss_sparse_plan(const starsolve_solver *solver) {
  return &ss_sparse_of(solver)->analysis.plan;
}

static inline bool ss_sparse_is_mixed(const starsolve_solver *solver) {
  return ss_sparse_plan(solver)->scalar != solver->matrix->scalar;
}

/* state.c */

/* Creates the state, unless there is one. */
starsolve_status ss_sparse_create_state(starsolve_solver *solver);
/* Waits for the solver's tasks. */
starsolve_status ss_sparse_await(starsolve_solver *solver, const char *phase);
/* Each drops more than the one before: the plan and the factor; the pivot order and the scaling;
 * the state. */
void ss_sparse_drop_plan(starsolve_solver *solver);
void ss_sparse_drop_analysis(starsolve_solver *solver);
void ss_sparse_reset(starsolve_solver *solver);

/* inspection.c: checks the matrix's values, once for each version. */

starsolve_status ss_inspection_submit(starsolve_solver *solver, ss_place place);
/* The same before there is a plan. */
starsolve_status ss_inspection_submit_early(starsolve_solver *solver);
/* Waits for the solver's tasks, and so brings `found` up to date. */
starsolve_status ss_inspection_await(starsolve_solver *solver, const char *phase);
/* Refuses values that the option `method` cannot use. */
starsolve_status ss_inspection_check(const starsolve_solver *solver);
/* The form for the option `method` and those values. */
ss_form ss_inspection_choose(const starsolve_solver *solver);

/* mixed.c */

/* The type that the next analysis plans for. */
starsolve_scalar ss_mixed_factor_scalar(const starsolve_solver *solver);
/* Cholesky's `prepared` values. Needs the inspection's result. */
starsolve_status ss_mixed_submit_values(starsolve_solver *solver);
/* A refinement's `submit_solve`. It overwrites the engine's residual and norms. */
starsolve_status ss_mixed_submit_solve(starsolve_solver *solver, const ss_refinement *method,
                                       int64_t columns, ss_slab b, ss_slab x, bool add);
/* Drops the analysis, so that the next is in full precision. */
void ss_mixed_fall_back(starsolve_solver *solver);

/* factor.c: the engine's steps. */
starsolve_status ss_sparse_analyse(starsolve_solver *solver);
starsolve_status ss_sparse_factor_begin(starsolve_solver *solver);
starsolve_status ss_sparse_factor(starsolve_solver *solver);
/* Makes a finished factor one that is P A Q = L D U as it stands, in the scales of the plan. */
starsolve_status ss_sparse_make_explicit(starsolve_solver *solver, ss_factor_use use);

/* recovery.c */

typedef struct ss_recovery {
  int32_t overflows;
  bool again; /* the plan has been dropped, for a better one */
} ss_recovery;

/* The most growth that a pivot may have without being delayed. */
double ss_sparse_growth_limit(const starsolve_solver *solver);
/* Whether the user's threshold, or the factor's use, forbids a pivot that the probe would let pass.
 */
bool ss_sparse_exceeds_limit(const starsolve_solver *solver, ss_report outcome);
/* Accepts the factor, refuses the matrix, or asks for another. */
starsolve_status ss_sparse_check_factor(starsolve_solver *solver, ss_recovery *recovery);
/* solve.c */

/* Solves and residuals with A itself. A mixed factor still needs its `fall_back`. */
ss_refinement ss_sparse_refinement(const starsolve_solver *solver);
starsolve_status ss_sparse_open_inverse(starsolve_solver *solver, ss_map **map);

#endif
