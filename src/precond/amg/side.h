/* A level's matrix, or its adjoint, as the set-up's tasks read it for one set of values. All that
 * returns a status is collective. On several ranks it is agreed. */
#ifndef SS_PRECOND_AMG_SIDE_H
#define SS_PRECOND_AMG_SIDE_H

#include "src/precond/amg/coarsen.h"

typedef struct ss_side {
  ss_task_rows rows;  /* with the ghost columns last */
  ss_ghosts exchange; /* of those */
  ss_level_rows level;
  ss_task_array ghosts, mode, inverse_roots, weight, centre;
  starsolve_matrix *transposed; /* on several ranks */
} ss_side;

/* With `adjoint`, the side is the adjoint, which one rank keeps there from one set of values to the
 * next. The side starts as zeros, and is to be closed after a failure too. */
starsolve_status ss_side_open(const ss_fine_level *fine, ss_task_rows *adjoint, ss_side *side);
void ss_side_close(ss_side *side);

/* `own` has a row for each of the side's own columns. `all` gets these, and below them the rows of
 * its ghosts; one rank borrows them. It agrees on `status` first. */
starsolve_status ss_side_fetch_rows(const ss_fine_level *fine, const ss_side *side,
                                    starsolve_status status, const ss_task_rows *own,
                                    ss_task_rows *all);

#endif
