/* The engine for dense matrices. */
#ifndef SS_DIRECT_DENSE_ENGINE_H
#define SS_DIRECT_DENSE_ENGINE_H

#include "src/direct/dense/factor.h"
#include "src/direct/direct.h"

/* For a solver of ss_dense_engine that is factored. */
const ss_dense_factor *ss_dense_solver_factor(const starsolve_solver *solver);

/* NULL, or the sparse solver that has taken over values that were found singular. */
starsolve_solver *ss_dense_sparse_copy(const starsolve_solver *solver);

/* For the work that is one task. */
ss_queue ss_dense_queue(starsolve_solver *solver);

#endif
