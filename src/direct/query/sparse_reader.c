/* The table of calls by which the queries read a sparse factor. */
#include "src/direct/query/queries.h"
#include "src/direct/sparse/sparse.h"

/* A solve with A goes forward on side 0 and backward on side 1, and one with A^H the other way. */
static starsolve_status sweep(starsolve_solver *solver, int32_t side, bool backward,
                              const starsolve_vector *b, starsolve_vector *x) {
  const bool exchanges = ss_sparse_plan(solver)->form == SS_LU && backward != side;
  const ss_solve_kind kind = {.transposition = exchanges ? SS_ADJOINT : SS_PLAIN,
                              .sweeps = backward ? SS_BACKWARD_SWEEP : SS_FORWARD_SWEEP};
  return ss_factor_submit_solve(ss_sparse_of(solver)->factor, &solver->sequence, b->columns,
                                b->slab, x->slab, kind);
}

const ss_factor_reader ss_sparse_reader = {ss_pivot_table_read, sweep, ss_factor_export,
                                           ss_queries_invert};
