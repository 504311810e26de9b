/* The parts of the engine for sparse direct methods. All ranks of a solver's group make the same
 * calls, and get the same statuses. */
#ifndef SS_DIRECT_SPARSE_H
#define SS_DIRECT_SPARSE_H

#include "src/direct/refine.h"

/* inspection.c: a look at the matrix's values, once for each version. */

/* Waits for the solver's tasks. */
starsolve_status ss_sparse_await(starsolve_solver *solver, const char *phase);
starsolve_status ss_inspection_submit(starsolve_solver *solver, ss_place place);
/* The same before there is a plan. */
starsolve_status ss_inspection_submit_early(starsolve_solver *solver);
/* Waits for the solver's tasks, and so brings `found` up to date. */
starsolve_status ss_inspection_await(starsolve_solver *solver, const char *phase);
/* Refuses values that the option `method` cannot use. */
starsolve_status ss_inspection_judge(const starsolve_solver *solver);
/* The form for the option `method` and those values. */
ss_form ss_inspection_choose(const starsolve_solver *solver);

/* factoring.c */

/* Drops the plan and the factor, but not what pivoting has settled. */
void ss_sparse_drop_plan(starsolve_solver *solver);

/* recovery.c: what becomes of a finished factorization. */

typedef struct ss_recovery {
  int32_t rounds, tightenings;
  bool again; /* the plan has been dropped, for a better one */
} ss_recovery;

/* Accepts the factor, refuses the matrix, or asks for another round. */
starsolve_status ss_recovery_judge(starsolve_solver *solver, ss_recovery *recovery);
/* A factor's whole border, which the caller frees. */
starsolve_status ss_recovery_read_border(const starsolve_solver *solver, void **border);

/* sparse.c: solves and residuals with the matrix as it is. */
ss_refinement ss_sparse_refinement(const starsolve_solver *solver);

/* schur_check.c: tests the Schur complement that `partial` has given. It needs no plan. */
starsolve_status ss_schur_check(const starsolve_solver *partial, const void *complement);

#endif
