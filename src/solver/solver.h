/* What the files of the public solver share. Methods see only src/engine/engine.h. */
#ifndef SS_SOLVER_SOLVER_H
#define SS_SOLVER_SOLVER_H

#include "src/engine/engine.h"

/* Finds the engine in the table. Not collective. */
starsolve_status ss_solver_choose_engine(const starsolve_matrix *matrix, const ss_options *options,
                                         bool preconditioned, const ss_engine **engine);

/* Has the engine drop its state, and forgets the results. */
void ss_solver_reset(starsolve_solver *solver);

/* Sets the numbers at the start of an ss_results or an ss_description to NaN. */
void ss_statistics_clear(void *numbers, size_t bytes);

#endif
