/* Krylov methods for A x = b, where A and the preconditioner are open maps. Unless it says
 * otherwise, a call is collective and agrees on its status. */
#ifndef SS_KRYLOV_KRYLOV_H
#define SS_KRYLOV_KRYLOV_H

#include "codelets/krylov/krylov.h"
#include "src/base/options.h"
#include "src/comm/ranks.h"
#include "src/krylov/null_space.h"
#include "src/matrix/map.h"

#include <starsolve/solver.h>

typedef struct ss_krylov ss_krylov;

/* What a method needs of A. The last two also need a Hermitian positive definite M. */
typedef enum ss_matrix_class {
  SS_GENERAL_MATRIX,
  SS_HERMITIAN_MATRIX,
  SS_DEFINITE_MATRIX
} ss_matrix_class;

/* What a method's workspace depends on. All are false without a preconditioner. */
typedef struct ss_precond_traits {
  bool present, diagonal, varies;
} ss_precond_traits;

typedef struct ss_krylov_sizes {
  int32_t vectors;        /* beside x, r and the bases */
  int32_t bases, restart; /* up to two bases, of `restart` vectors each */
  int64_t table;          /* with a basis, the scalars that do not fit in the state */
} ss_krylov_sizes;

/* A method's descriptor. Its functions submit the steps of method.h. They are called once, to
 * record them: what they submit may depend on the set-up, but not on any value in the vectors. */
typedef struct ss_krylov_method {
  const char *name; /* a value of the option `method` */
  const ss_option *options[SS_MOST_DESCRIPTOR_OPTIONS];
  ss_matrix_class needs;
  ss_krylov_sizes (*sizes)(const ss_options *options, ss_precond_traits precond);
  ss_recurrence recurrence;
  /* A cycle starts from the true residual r, iterates until its recurrence gives a reason to stop,
   * and has added its correction to x when it has finished. */
  void (*start)(ss_krylov *krylov); /* may be NULL */
  void (*iterate)(ss_krylov *krylov);
  void (*iterate_odd)(ss_krylov *krylov); /* NULL, or every other iteration, if vectors alternate */
  void (*finish)(ss_krylov *krylov);      /* may be NULL */
  /* NULL, or what to try if the matrix is not singular, and the method diverges or stagnates. */
  const char *if_diverged, *if_stagnated;
} ss_krylov_method;

/* The method for a value of the option `method`, or NULL if that is none. Not collective. */
const ss_krylov_method *ss_krylov_method_of(int32_t value);
/* What method=auto takes for such a matrix. Not collective. */
const ss_krylov_method *ss_krylov_method_for(ss_matrix_class matrix);

/* What tells penalty rows from the others. */
typedef struct ss_size_range {
  double quartile, largest; /* of the row sizes of all ranks; both 0 if no row can be a penalty */
  ss_layout rows;           /* the matrix's */
} ss_size_range;

/* All that it points to must outlive the iteration. */
typedef struct ss_krylov_setup {
  starsolve_context *context;
  ss_queue queue;
  ss_pool *pool;
  starsolve_scalar scalar;
  const ss_krylov_method *method;
  ss_krylov_sizes sizes;
  ss_map *matrix, *precond; /* the second may be NULL */
  ss_slab row_sizes;        /* a double for each of the rank's rows */
  ss_size_range size_range;
  ss_projectors projectors; /* the preconditioner includes them */
  bool fuses;
  bool calls_back; /* a map runs a user's code, which must not be applied past the last iteration */
} ss_krylov_setup;

/* Makes the workspace and records the method's programs. */
starsolve_status ss_krylov_create(const ss_krylov_setup *setup, ss_krylov **krylov);
/* Not collective. */
void ss_krylov_destroy(ss_krylov *krylov);

typedef struct ss_krylov_goal {
  double rtol, atol;
  int32_t limit;
  const ss_column *guess; /* NULL for zero */
  starsolve_monitor_callback monitor;
  void *user;
  int64_t column;       /* for the monitor */
  const char *phase;    /* for the progress callback, or NULL */
  double fallback_rtol; /* 0, or what a solve that stagnates may settle for */
  double inconsistency; /* the share of b that the left projector may remove */
  bool is_inner; /* an outer iteration judges x: the last iterate is kept, and penalties ignored */
} ss_krylov_goal;

typedef struct ss_krylov_outcome {
  ss_reason reason; /* SS_REASON_CONVERGED only if the true residual meets the goal */
  int32_t iterations;
  double residual;              /* the true one, over |b|, in the 2-norm */
  double equilibrated_residual; /* the same, with each row divided by its size */
  double penalty_residual;      /* 0, or the first over the load beside penalty rows */
  double inconsistency; /* the share of b that was removed; the rest is the b of those above */
  bool small_rows_lag;  /* the first meets the goal, and one of the others does not */
  double growth; /* 0, or how many times worse the last iterate was than the start, which replaced
                    it */
  double largest_residual, largest_right_side, largest_solution;
} ss_krylov_outcome;

/* Iterates on A x = b. The status tells only of failed tasks and callbacks. */
starsolve_status ss_krylov_solve(ss_krylov *krylov, const ss_krylov_goal *goal, const ss_column *b,
                                 ss_krylov_outcome *outcome);

/* Submits x = the result of the last solve. Not collective. */
starsolve_status ss_krylov_submit_result(ss_krylov *krylov, ss_sequence *sequence,
                                         const ss_column *x);

#endif
