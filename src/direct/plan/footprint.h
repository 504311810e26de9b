/* The memory that a plan needs on each GPU. Its work is divided into `blocks`, and block b stays
 * on GPU b modulo their number. A task runs where the part that it writes is, and StarPU brings
 * what it reads. */
#ifndef SS_DIRECT_PLAN_FOOTPRINT_H
#define SS_DIRECT_PLAN_FOOTPRINT_H

#include "src/direct/plan/plan.h"

/* How many GPUs a plan uses, of `present`. */
static inline int32_t ss_plan_devices(const ss_factor_plan *plan, int32_t present) {
  return plan->blocks > 1 && present > 1 ? (plan->blocks < present ? plan->blocks : present) : 1;
}

/* Of those among `parts` whose GPU block has its bit in `blocks`, on all sides. */
int64_t ss_parts_bytes(const ss_factor_plan *plan, ss_range parts, uint32_t blocks);

/* In bytes, with the copies of other GPUs' parts: L, and the peak of the contribution blocks and
 * the scratch. */
typedef struct ss_gpu_usage {
  int64_t factor, work;
} ss_gpu_usage;

ss_gpu_usage ss_plan_gpu_usage(const ss_factor_plan *plan, int32_t device, int32_t devices);

#endif
