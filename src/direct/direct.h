/* The engines of the direct methods.
 *
 *   symbolic/ plan/ numeric/ pivot/   the multifrontal method
 *   common/     the state, the refinement and the singularity test of every direct solver, and
 *               the deflation of a singular one
 *   sparse/     the engine over the multifrontal method
 *   dense/      the engine for dense Cholesky and LU
 *   delegate/   the engines that hand a copy of their matrix to the sparse one
 *   query/      starsolve/factors.h */
#ifndef SS_DIRECT_DIRECT_H
#define SS_DIRECT_DIRECT_H

#include "src/engine/engine.h"

extern const ss_engine ss_sparse_engine, ss_dense_engine;
extern const ss_engine ss_distributed_engine, ss_dense_ldlt_engine;

#endif
