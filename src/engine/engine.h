/* The interface between the public solver and the methods. An engine is a family of methods with
 * one descriptor. The solver holds what the caller has given it, and the engine's opaque state. */
#ifndef SS_ENGINE_ENGINE_H
#define SS_ENGINE_ENGINE_H

#include "src/matrix/matrix.h"
#include "src/vector/vector.h"

#include <math.h>
#include <starsolve/solver.h>

typedef enum ss_stage {
  SS_STAGE_NEW,
  SS_STAGE_ANALYSED,
  SS_STAGE_SUBMITTED, /* the factorization's tasks may still be running */
  SS_STAGE_FACTORED
} ss_stage;

/* The statistics that each stage leaves behind. NaN or NULL until it has run. */
typedef struct ss_results {
  double analyse_seconds, factor_seconds, setup_seconds, solve_seconds;
  double failed_column, backward_error, componentwise_error, iterations, residual;
  const char *reason; /* after the numbers */
} ss_results;

/* The statistics that an engine derives from its state. NaN or NULL where it has none. */
typedef struct ss_description {
  double factor_nnz, factor_flops, factor_bytes, supernodes, order_seconds;
  double log_abs_det, sign_real, sign_imaginary; /* of the determinant */
  double positive, negative, zero;               /* the inertia */
  double delayed, rank, factorizations, factor_share;
  double memory_estimate, memory_host, memory_device;
  double largest_eigenvalue, shift, blocks;
  double levels, operator_complexity, grid_complexity, coarsest_rows;
  const char *method, *ordering, *precision, *precond; /* after the numbers */
  ss_place place;
  bool is_singular;
} ss_description;

/* Each step does the earlier ones that are still due. */
typedef struct ss_engine {
  /* It takes a preconditioner and an initial guess, and has no factors. */
  bool is_iterative;
  const ss_matrix_kind *kind; /* the only kind of matrix that it takes, or NULL for any */
  int32_t method;             /* the only method that it has, or SS_METHOD_AUTO for any */
  /* NULL, or creates the solver's `delegate`, or gives it the present values and options. The
   * delegate then analyses and factors in this engine's place. */
  starsolve_status (*update_delegate)(starsolve_solver *solver);

  starsolve_status (*analyse)(starsolve_solver *solver);
  starsolve_status (*factor_begin)(starsolve_solver *solver);
  starsolve_status (*factor)(starsolve_solver *solver);
  /* b and x have been checked, and x may be b. */
  starsolve_status (*solve)(starsolve_solver *solver, ss_transposition transposition,
                            const starsolve_vector *b, starsolve_vector *x);
  /* After `factor`: the approximate inverse, as a map of one block that checks no accuracy. It is
   * closed before the solver changes. That of a sparse factor keeps its solver alive. */
  starsolve_status (*open_inverse)(starsolve_solver *solver, ss_map **map);
  /* NULL, or settles whether the matrix is singular to working precision, if it is factored. */
  starsolve_status (*test_singularity)(starsolve_solver *solver);
  /* NULL, or after `analyse`: the unknowns in the order of their elimination. */
  const int32_t *(*elimination_order)(const starsolve_solver *solver);
  /* Waits for the solver's tasks, frees `state`, which may be NULL, and leaves it NULL. */
  void (*reset)(starsolve_solver *solver);
  void (*describe)(const starsolve_solver *solver, ss_description *description);
} ss_engine;

/* The engine of all Krylov methods. Those of the direct methods are in src/direct/direct.h. */
extern const ss_engine ss_iterative_engine;

struct starsolve_solver {
  atomic_int references;
  const ss_engine *engine;
  void *state;                /* the engine's */
  starsolve_solver *delegate; /* NULL, or a solver for a copy of the matrix, which does the work */
  ss_sequence sequence;

  /* What the caller has given. At most one of the three preconditioners is set. */
  starsolve_matrix *matrix;
  starsolve_context *group; /* the ranks that share the work: the matrix's, unless it is a copy */
  ss_options options;
  int32_t *given_order;
  starsolve_solver *precond_solver;
  starsolve_matrix *precond_matrix, *precond_source;
  starsolve_monitor_callback monitor;
  void *monitor_user;

  ss_stage stage;
  int64_t version;        /* of the matrix's values that were factored */
  bool fell_back;         /* from mixed to full precision, until the options change */
  bool reads_determinant; /* the caller has asked for one, and so is likely to again */
  ss_results results;
  starsolve_vector *b, *x; /* copies of the caller's arrays or views, kept between solves */
};

/* The solver that has the factor and the results. */
static inline starsolve_solver *ss_solver_delegate(const starsolve_solver *solver) {
  return solver->delegate ? solver->delegate : (starsolve_solver *)solver;
}

/* Whether the matrix's present values are factored. */
static inline bool ss_solver_is_factored(const starsolve_solver *solver) {
  return solver->stage == SS_STAGE_FACTORED && solver->version == solver->matrix->version;
}

/* As starsolve_solver_create(), and like it in src/solver, but not collective. */
starsolve_status ss_solver_create(starsolve_matrix *matrix, const ss_options *options,
                                  starsolve_solver **solver);
/* The same for a matrix that is replicated on the other solver's group, which shares the work. */
starsolve_status ss_solver_create_beside(const starsolve_solver *other, starsolve_matrix *matrix,
                                         const ss_options *options, starsolve_solver **solver);

/* The inverse of a sparse matrix of one rank, by Cholesky: multigrid's coarsest level. */
starsolve_status ss_factored_map_open(starsolve_matrix *matrix, const ss_options *options,
                                      ss_place place, ss_map **map);
/* The solver that this uses, not yet factored. */
starsolve_status ss_coarse_solver_create(starsolve_matrix *matrix, const ss_options *options,
                                         ss_place place, starsolve_solver **solver);

/* Creates a vector, unless `*kept` already has this shape. */
starsolve_status ss_solver_keep_vector(const starsolve_solver *solver, starsolve_scalar scalar,
                                       int64_t rows, int64_t columns, starsolve_vector **kept);
/* The same, with the matrix's type and rows. */
starsolve_status ss_solver_keep_columns(const starsolve_solver *solver, int64_t columns,
                                        starsolve_vector **kept);

/* arguments.c */

starsolve_status ss_solver_check_transposition(starsolve_transposition transposition);

/* Refuses arguments that are not fit for a solve with this matrix. `call` is for the message. */
starsolve_status ss_solver_check_solve(const char *call, const starsolve_matrix *matrix,
                                       starsolve_transposition transposition,
                                       const starsolve_vector *b, const starsolve_vector *x);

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

#endif
