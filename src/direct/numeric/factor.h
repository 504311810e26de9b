/* A sparse factor: its slabs, and the task graphs that compute it and solve with it.
 *
 * If the plan's group has several ranks, the calls that create, submit or read are collective, and
 * results are whole on every rank. A failure to submit is then left in the rank's sequence. */
#ifndef SS_DIRECT_NUMERIC_FACTOR_H
#define SS_DIRECT_NUMERIC_FACTOR_H

#include "codelets/triangular/triangular.h"
#include "src/direct/plan/plan.h"

/* The plan's arrays that tasks read. Those that its form lacks are NULL. */
enum {
  SS_TABLE_FRONTS,
  SS_TABLE_CONTRIBUTIONS,
  SS_TABLE_CHILD_VECTORS,
  SS_TABLE_MAPS,
  SS_TABLE_ENTRIES,
  SS_TABLE_SECOND_ENTRIES,
  SS_TABLE_ITEMS,
  SS_TABLE_ORDER,
  SS_TABLE_ROW_ORDER,
  SS_TABLE_FIRST_PIVOTS,
  SS_TABLE_GIVEN_SCALES, /* the matching's, of rows and of columns */
  SS_TABLE_ROW_SCALES,   /* those of the present values, which tasks write */
  SS_TABLE_COLUMN_SCALES,
  /* Those of a block substitution. The last three are one for each side. */
  SS_TABLE_BLOCK_ROWS,
  SS_TABLE_GROUPS,
  SS_TABLE_ALL_ROWS,
  SS_TABLE_BLOCK_ORDERS,
  SS_TABLE_COUPLING_STARTS = SS_TABLE_BLOCK_ORDERS + 2,
  SS_TABLE_COUPLINGS = SS_TABLE_COUPLING_STARTS + 2,
  SS_TABLES = SS_TABLE_COUPLINGS + 2
};

typedef struct ss_local_factor ss_local_factor;

typedef struct ss_factor {
  const ss_factor_plan *plan;
  ss_pool *factor_pool, *work_pool; /* for L and the tables; for blocks and workspace */
  ss_pager *pager;                  /* of both, or NULL */
  ss_slab tables[SS_TABLES];
  ss_slab *parts[2];               /* as in the plan, for each side */
  ss_slab *scratch[2];             /* of each cluster of subtrees */
  ss_slab *tokens;                 /* one for each slot of the window */
  ss_report *reports;              /* shared with the devices, if the plan uses any */
  struct ss_residual_norms *norms; /* two that follow them if it does, and else NULL */
  int32_t *first_report; /* of each part, and then that of the scales, which is the last */
  double limit;          /* on the growth of a pivot */
  int32_t failed_column; /* atomic */
  int64_t table_bytes;
  struct ss_program *program; /* NULL, or the last factorization, if that was recorded */
  ss_local_factor *local;     /* NULL on one rank */
  ss_slab values;             /* borrowed: those last factored, which a block substitution reads */

  /* The solves' workspace for each sweep, with a capacity of `columns` right-hand sides. */
  ss_slab *work, *outputs;
  ss_slab *inboxes, *solution; /* on several ranks; the latter is one slab, in the pivots' order */
  ss_slab *stage_rhs;          /* of a block substitution, which has a `solution` too */
  int32_t columns;
  ss_slab *buffers; /* workspace: the buffers of the task being submitted */
} ss_factor;

/* Takes the memory for a plan, which must outlive the factor. */
starsolve_status ss_factor_create(const ss_factor_plan *plan, ss_factor **factor);
void ss_factor_destroy(ss_factor *factor);

/* local_factor.c: an array of slabs that are all NULL, and the release of the slabs and the array.
 */
starsolve_status ss_slab_array_create(int64_t count, ss_slab **slabs);
void ss_slab_array_destroy(ss_slab *slabs, int32_t count);

/* workspace.c. A copy of a factor's structure may open a workspace of its own. */
starsolve_status ss_workspace_open(ss_factor *factor);
void ss_workspace_close(ss_factor *factor);
starsolve_status ss_workspace_reserve(ss_factor *factor, int64_t wanted);
void ss_workspace_discard(const ss_factor *factor);

/* solve_blocks.c: both do nothing without a block substitution. The second follows the tasks of a
 * factorization. */
void ss_factor_share_block_tables(ss_factor *factor);
void ss_factor_share_small_blocks(const ss_factor *factor, ss_sequence *sequence);

/* The most bytes it has held. */
double ss_factor_peak_bytes(const ss_factor *factor, bool on_device);

/* factorize.c: submits the factorization of `values`: A's for Cholesky, and otherwise those that
 * `prepare` made. */
starsolve_status ss_factor_submit(ss_factor *factor, ss_sequence *sequence, ss_slab values);

/* readback.c: once those tasks have ended. */

/* The summary of all pivots but the Schur front's. */
ss_report ss_factor_outcome(const ss_factor *factor);
/* Copies of the records of a pivoted form, of which the Schur front's are zero; and of the whole
 * Schur front, by columns. The caller frees them, even after a failure. */
starsolve_status ss_factor_read_records(const ss_factor *factor, ss_pivot_record **records);
starsolve_status ss_factor_read_schur(const ss_factor *factor, char **values);
/* One part of L, or of the Schur front, as one rank would store it, records included. */
starsolve_status ss_factor_read_part(const ss_factor *factor, int32_t side, int32_t part,
                                     void *values);

/* With A = L S R^H, scales and permutations included: all of a solve, y = L^-1 b, or x = R^-H S y.
 * y is in the pivots' order. The last two need a plan without a block substitution. */
typedef enum ss_solve_sweeps {
  SS_BOTH_SWEEPS,
  SS_FORWARD_SWEEP,
  SS_BACKWARD_SWEEP
} ss_solve_sweeps;

typedef struct ss_solve_kind {
  ss_transposition transposition;
  ss_solve_sweeps sweeps;
  bool add; /* to x */
} ss_solve_kind;

/* solve.c: submits x = A^-1 b. x may be b. */
starsolve_status ss_factor_submit_solve(ss_factor *factor, ss_sequence *sequence, int64_t columns,
                                        ss_slab b, ss_slab x, ss_solve_kind kind);

#endif
