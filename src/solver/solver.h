/* A solver: a matrix, options, and the stages that have been run for them. */
#ifndef SS_SOLVER_SOLVER_H
#define SS_SOLVER_SOLVER_H

#include "src/direct/numeric/factor.h"
#include "src/direct/symbolic/analysis.h"
#include "src/vector/vector.h"

#include <math.h>
#include <starsolve/solver.h>

typedef enum ss_stage {
  SS_STAGE_NEW,
  SS_STAGE_ANALYSED,
  SS_STAGE_SUBMITTED, /* the factorization's outcome has not been looked at */
  SS_STAGE_FACTORED
} ss_stage;

/* The results of the latest run of each stage. NaN where there has been none. */
typedef struct ss_results {
  double analyse_seconds, factor_seconds, solve_seconds;
  double log_abs_det, sign_real, sign_imaginary, failed_column;
  double order_seconds, rank, factorizations;
  double backward_error, componentwise_error, iterations;
  double setup_seconds, residual; /* of an iterative method, as is the next */
  const char *reason;
} ss_results;

/* The statistics that are not results. */
typedef struct ss_description {
  const char *method, *ordering, *precision, *precond;
  ss_place place;
  double factor_nnz, factor_flops, factor_bytes, supernodes, order_seconds;
  double log_abs_det, positive, negative, zero; /* the last three are the inertia */
  double sign_real, sign_imaginary;             /* of the determinant */
  double delayed, rank, factorizations, factor_share;
  double memory_estimate, memory_host, memory_device;
  double largest_eigenvalue, shift, blocks;
  double levels, operator_complexity, grid_complexity, coarsest_rows;
} ss_description;

/* A family of methods. Each step does the earlier ones that are still due. */
typedef struct ss_engine {
  starsolve_status (*analyse)(starsolve_solver *solver);
  starsolve_status (*factor_begin)(starsolve_solver *solver);
  starsolve_status (*factor)(starsolve_solver *solver);
  /* b and x suit the matrix, and x may be b. A direct method gets no views. */
  starsolve_status (*solve)(starsolve_solver *solver, const starsolve_vector *b,
                            starsolve_vector *x);
  /* NULL, or the same with A's transpose or its adjoint. */
  starsolve_status (*solve_as)(starsolve_solver *solver, ss_transposition transposition,
                               const starsolve_vector *b, starsolve_vector *x);
  /* After `factor`: the approximate inverse, as a map of one block that checks no accuracy. It is
   * closed before the solver changes. */
  starsolve_status (*open_inverse)(starsolve_solver *solver, ss_map **map);
  /* NULL, or after `factor`: settles whether the matrix is singular to working precision. */
  starsolve_status (*test_singularity)(starsolve_solver *solver);
  /* Waits for the solver's tasks, and drops the analysis and all that rests on it. */
  void (*reset)(starsolve_solver *solver);
  /* Fills in what it knows. The rest is NaN or NULL. */
  void (*describe)(const starsolve_solver *solver, ss_description *description);
} ss_engine;

extern const ss_engine ss_sparse_engine, ss_dense_engine, ss_iterative_engine;

typedef struct ss_queries ss_queries;

/* NULL does nothing. */
void ss_queries_free(ss_queries *queries);

/* Whether the factored values are singular to working precision. */
typedef enum ss_singularity { SS_UNTESTED, SS_NONSINGULAR, SS_SINGULAR } ss_singularity;

/* There are two residuals. */
enum {
  SS_PROBE_START,
  SS_PROBE_SOLUTION,
  SS_PROBE_RESIDUAL,
  SS_PROBE_NORMS = SS_PROBE_RESIDUAL + 2
};

/* What probe.c keeps between factorizations. */
typedef struct ss_probing {
  starsolve_vector *vectors[SS_PROBE_NORMS + 1];
  double size;      /* of the start's entries */
  bool is_expected; /* this factor has been probed for earlier values */
  bool has_begun;   /* the first step for the present values has been submitted */
  struct ss_program *first_step;
} ss_probing;

struct starsolve_solver {
  atomic_int references;
  const ss_engine *engine;
  void *state; /* the engine's, unless that is ss_sparse_engine */
  starsolve_matrix *matrix;
  starsolve_context *group; /* the ranks that share its work: the matrix's, unless it is a copy */
  ss_options options;
  int32_t *given_order;
  /* At most one of these three is set. */
  starsolve_solver *precond_solver;
  starsolve_matrix *precond_matrix, *precond_source;
  starsolve_monitor_callback monitor;
  void *monitor_user;
  ss_sequence sequence;
  ss_queries *queries; /* NULL, or what has been read of the factor for starsolve/factors.h */

  ss_stage stage;
  ss_singularity singularity;
  ss_pivoting pivoting; /* empty for Cholesky */
  bool is_indefinite;   /* method=auto has seen Cholesky fail */
  const int32_t *kept;  /* the unknowns of a Schur complement, if that is all it is for */
  int32_t kept_count;
  int32_t negative; /* pivots */
  ss_analysis analysis;
  ss_factor *factor;
  int64_t version; /* of the matrix's values that were factored */
  double factor_started;

  ss_inspection inspection, found; /* the home of its slab, and a copy that may be read */
  ss_slab inspection_slab;
  int64_t inspected_version; /* -1 before the first */

  /* Kept between solves: the residual, its norms, and a copy of b or the caller's arrays. */
  starsolve_vector *residual, *norms, *b, *x;
  ss_results results;

  starsolve_vector *prepared; /* the values to factor, if they are not the matrix's own */
  ss_probing probe;
  /* For the residuals of transposed solves: NULL, or a copy of the matrix at a version. */
  starsolve_matrix *transposed[SS_ADJOINT + 1];
  int64_t transposed_version[SS_ADJOINT + 1];
  double transposed_norm[SS_ADJOINT + 1];

  /* Mixed precision: a correction in the factor's type, and the scale of Cholesky's values. */
  starsolve_vector *narrow;
  double scale;
  bool fell_back; /* for good, until the options change */
};

/* None of these three is collective. */
starsolve_status ss_solver_create(starsolve_matrix *matrix, const ss_options *options,
                                  starsolve_solver **solver);
/* For a matrix that is whole on every rank of the other solver's group, which shares the work. */
starsolve_status ss_solver_create_beside(const starsolve_solver *other, starsolve_matrix *matrix,
                                         const ss_options *options, starsolve_solver **solver);
starsolve_status ss_solver_choose_engine(const starsolve_matrix *matrix, const ss_options *options,
                                         bool preconditioned, const ss_engine **engine);

/* Refuses vectors that are not fit for a solve with this matrix. */
starsolve_status ss_solver_check_vectors(const starsolve_matrix *matrix, const starsolve_vector *b,
                                         const starsolve_vector *x);

/* Names the first value in a column of b that is not finite. Collective. */
starsolve_status ss_solver_refuse_right_side(const starsolve_solver *solver,
                                             const starsolve_vector *b, int64_t column);

/* Checks a caller's list of distinct unknowns, and gives a copy that counts from 0. The caller
 * frees it, even after a failure. */
starsolve_status ss_solver_copy_unknowns(const starsolve_solver *solver, uint32_t flags,
                                         int32_t count, const void *given, const char *name,
                                         int32_t **copy);

/* Refuses such copies that differ between the ranks. It agrees on `status` first. */
starsolve_status ss_solver_agree_on_unknowns(const starsolve_solver *solver,
                                             starsolve_status status, const char *what,
                                             const int32_t *unknowns, int64_t count);

/* Has the engine drop its analysis, and forgets the results. */
void ss_solver_reset(starsolve_solver *solver);

/* Reuses one of the solver's vectors if it has the right number of columns. */
starsolve_status ss_solver_keep_vector(const starsolve_solver *solver, starsolve_scalar scalar,
                                       int64_t rows, int64_t columns, starsolve_vector **kept);

/* For a second try at a result that refinement cannot mend. LU has no 2 x 2 pivots, which round a
 * small diagonal away, and its scales stay near the caller's. */
static inline ss_options ss_careful_options(ss_options options) {
  options.method = SS_METHOD_LU;
  options.precision = SS_PRECISION_FULL;
  options.pivot_threshold = fmax(options.pivot_threshold, 0.1);
  options.is_careful = true;
  return options;
}

static inline bool ss_solver_is_careful(const starsolve_solver *solver) {
  return solver->options.is_careful;
}

static inline bool ss_solver_is_mixed(const starsolve_solver *solver) {
  return solver->analysis.plan.scalar != solver->matrix->csr.shape.scalar;
}

/* factoring.c and refine.c: the steps of ss_sparse_engine. */
starsolve_status ss_sparse_analyse(starsolve_solver *solver);
starsolve_status ss_sparse_factor_begin(starsolve_solver *solver);
starsolve_status ss_sparse_factor(starsolve_solver *solver);
starsolve_status ss_sparse_solve(starsolve_solver *solver, const starsolve_vector *b,
                                 starsolve_vector *x);
void ss_sparse_reset(starsolve_solver *solver);

/* mixed.c */

/* The type that the next analysis plans for. */
starsolve_scalar ss_mixed_factor_scalar(const starsolve_solver *solver);
/* Cholesky's `prepared` values. Needs the inspection's result. */
starsolve_status ss_mixed_submit_values(starsolve_solver *solver);
/* x += A^-1 times the solver's residual. */
starsolve_status ss_mixed_submit_correction(starsolve_solver *solver,
                                            ss_transposition transposition, starsolve_vector *x);
/* Drops the analysis, so that the next is in full precision. */
void ss_mixed_give_up(starsolve_solver *solver);

#endif
