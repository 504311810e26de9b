/* A factor's memory on GPUs. */
#ifndef SS_DIRECT_NUMERIC_GPU_MEMORY_H
#define SS_DIRECT_NUMERIC_GPU_MEMORY_H

#include "src/direct/numeric/factor.h"

/* Reserves the memory of a factor whose place is the GPUs, before its slabs are made. */
starsolve_status ss_factor_reserve_devices(ss_factor *factor);

/* Reserves a solve's workspace. One that cannot be made `smaller` may take more of an arena. */
starsolve_status ss_factor_reserve_workspace(ss_factor *factor, int64_t bytes, bool smaller);

/* Before a factorization, so that the last one's L is not copied to the host. */
void ss_factor_discard_paged(const ss_factor *factor);

/* The factorization has no more use for a part of L, so it is the first to go to the host. */
void ss_factor_page_out(const ss_factor *factor, int32_t part);

#endif
