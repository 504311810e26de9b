/* A Cholesky factor: its slabs, and the task graphs that compute it and solve with it. */
#ifndef SS_DIRECT_FACTOR_H
#define SS_DIRECT_FACTOR_H

#include "codelets/triangular/triangular.h"
#include "src/direct/plan.h"

/* The plan's arrays that tasks read. */
enum {
  SS_TABLE_FRONTS,
  SS_TABLE_SOURCES,
  SS_TABLE_LINKS,
  SS_TABLE_MAPS,
  SS_TABLE_ENTRIES,
  SS_TABLE_ITEMS,
  SS_TABLE_ORDER,
  SS_TABLE_FIRST_PIVOTS,
  SS_TABLES
};

typedef struct ss_factor {
  const ss_plan *plan;
  ss_pool *lasting, *passing; /* for L and the tables; for blocks and workspace */
  ss_slab tables[SS_TABLES];
  ss_slab *parts;        /* as in the plan */
  ss_slab *scratch;      /* of each forest */
  ss_slab *tickets;      /* one for each place in the window */
  ss_slab *gathered;     /* workspace: a task's inputs */
  ss_report *reports;    /* shared with the devices, if the plan uses any */
  int32_t *first_report; /* of each part, and then their count */
  int32_t failed_column; /* atomic */
  int64_t table_bytes;

  /* The solves' workspace, for each sweep, and the right-hand sides that it has room for. */
  ss_slab *work, *outputs;
  int32_t columns;
} ss_factor;

/* Takes the memory for a plan, which must outlive the factor. */
starsolve_status ss_factor_create(const ss_plan *plan, ss_factor **factor);
void ss_factor_destroy(ss_factor *factor);

/* The memory node that holds it, unless the scheduler moves parts of it. */
uint32_t ss_factor_node(const ss_factor *factor);

/* The most bytes it has held. */
double ss_factor_peak_bytes(const ss_factor *factor, bool on_device);

/* factorize.c: submits the factorization of A's `values`. Once those tasks have ended, the outcome
 * has the first pivot that failed, or the logarithm of L's determinant. */
starsolve_status ss_factor_submit(ss_factor *factor, ss_sequence *sequence, ss_slab values);
ss_report ss_factor_outcome(const ss_factor *factor);

/* solve.c: submits x = A^-1 b, or x += A^-1 b. x may be b. */
starsolve_status ss_factor_submit_solve(ss_factor *factor, ss_sequence *sequence, int64_t columns,
                                        ss_slab b, ss_slab x, bool add);

#endif
