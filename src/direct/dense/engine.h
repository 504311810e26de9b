/* The engines for dense matrices. */
#ifndef SS_DIRECT_DENSE_ENGINE_H
#define SS_DIRECT_DENSE_ENGINE_H

#include "src/direct/dense/factor.h"
#include "src/solver/solver.h"

/* For a solver of ss_dense_engine that is factored. */
const ss_dense_factor *ss_dense_solver_factor(const starsolve_solver *solver);

extern const ss_engine ss_dense_ldlt_engine;

/* The sparse solver that does the work of that engine. NULL before the analysis. */
starsolve_solver *ss_dense_ldlt_inner(const starsolve_solver *solver);

#endif
