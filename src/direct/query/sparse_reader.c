/* The table of calls by which the queries read a sparse factor. */
#include "src/direct/query/queries.h"
#include "src/direct/sparse/sparse.h"

static starsolve_status read_pivots(starsolve_solver *solver, ss_pivot_table *table) {
  return ss_pivot_table_read(ss_sparse_of(solver)->factor, &solver->sequence, table);
}

/* A solve with A goes forward on side 0 and backward on side 1, and one with A^H the other way. */
static starsolve_status sweep(starsolve_solver *solver, int32_t side, bool backward,
                              const starsolve_vector *b, starsolve_vector *x) {
  const bool exchanges = ss_sparse_plan(solver)->form == SS_LU && backward != side;
  const ss_solve_kind kind = {.transposition = exchanges ? SS_ADJOINT : SS_PLAIN,
                              .sweeps = backward ? SS_BACKWARD_SWEEP : SS_FORWARD_SWEEP};
  return ss_factor_submit_solve(ss_sparse_of(solver)->factor, &solver->sequence, b->columns,
                                b->slab, x->slab, kind);
}

static starsolve_status export_side(starsolve_solver *solver, const ss_pivot_table *table,
                                    int32_t side, const starsolve_matrix *like,
                                    starsolve_matrix **matrix) {
  return ss_factor_export(ss_sparse_of(solver)->factor, table, side, like, matrix);
}

const ss_factor_reader ss_sparse_reader = {read_pivots, sweep, export_side, ss_queries_invert};
