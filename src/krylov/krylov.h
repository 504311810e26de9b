/* Krylov iterations over open maps. Everything here is collective, and agrees on its status. */
#ifndef SS_KRYLOV_KRYLOV_H
#define SS_KRYLOV_KRYLOV_H

#include "codelets/krylov/krylov.h"
#include "src/comm/ranks.h"
#include "src/matrix/map.h"

#include <starsolve/solver.h>

typedef struct ss_krylov ss_krylov;

/* All that it points to must outlive the iteration. */
typedef struct ss_krylov_setup {
  starsolve_context *context;
  ss_queue queue;
  ss_pool *pool;
  starsolve_scalar scalar;
  int32_t method, restart;
  ss_map *matrix, *precond; /* the second may be NULL */
  ss_slab row_sizes;        /* a double for each of the rank's rows */
  bool fuses;
  bool calls_back; /* a map runs a user's code, which must not be applied past the last iteration */
} ss_krylov_setup;

/* The most vectors that a method keeps. Not collective. */
int32_t ss_krylov_vectors(int32_t method, int32_t restart, bool preconditioned);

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
  bool keeps_last;      /* even if it is worse than the start */
} ss_krylov_goal;

typedef struct ss_krylov_outcome {
  ss_reason reason; /* SS_REASON_CONVERGED only if the true residual meets the goal */
  int32_t iterations;
  double residual;              /* the true one, over |b|, in the 2-norm */
  double equilibrated_residual; /* the same, with each row divided by its size */
  bool small_rows_lag;          /* the first meets the goal, and only the second does not */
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
