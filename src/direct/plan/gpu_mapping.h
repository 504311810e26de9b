/* A factorization on several GPUs. It is cut into blocks, and block b stays on GPU b modulo their
 * number. A task runs where the part that it writes is, and StarPU brings what it reads. */
#ifndef SS_DIRECT_PLAN_GPU_MAPPING_H
#define SS_DIRECT_PLAN_GPU_MAPPING_H

#include "src/direct/plan/plan.h"

/* Gives each part its block: subtrees in proportion to their work, a front's panels in turn. */
starsolve_status ss_plan_map_to_gpus(ss_factor_plan *plan);

/* In bytes, with the copies of other GPUs' parts: L, and the blocks and scratch at their peak. */
typedef struct ss_gpu_usage {
  int64_t factor, work;
} ss_gpu_usage;

ss_gpu_usage ss_plan_gpu_usage(const ss_factor_plan *plan, int32_t device, int32_t devices);

#endif
