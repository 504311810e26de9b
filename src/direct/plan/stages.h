/* The stages of planning, in the order in which build.c runs them. Those up to
 * ss_plan_count_bytes() are cheap, and are repeated until the plan fits the memory. */
#ifndef SS_DIRECT_PLAN_STAGES_H
#define SS_DIRECT_PLAN_STAGES_H

#include "src/direct/plan/plan.h"

/* relays.c: changes the tree where a front has very many children. It runs only once. */
starsolve_status ss_plan_choose_relays(ss_supernodes *tree);
/* partition.c: the clusters, and their fronts' sizes and parents. `front_of` gets the front of each
 * supernode. */
starsolve_status ss_plan_partition(ss_factor_plan *plan, const ss_supernodes *supernodes,
                                   const ss_grain *grain, int32_t *front_of);
/* layout.c: the parts, the offsets in them, and the clusters' costs. */
starsolve_status ss_plan_lay_out(ss_factor_plan *plan);
/* distribution.c: on several ranks, the process grid of each cluster. */
starsolve_status ss_plan_distribute(ss_factor_plan *plan);
/* proportional_mapping.c: with several GPUs, the block of each part. */
starsolve_status ss_plan_map_to_gpus(ss_factor_plan *plan);
/* footprint.c: the bytes of L and of the contribution blocks. */
void ss_plan_count_bytes(ss_factor_plan *plan);

/* sweeps.c: the tasks of a solve, and where each front finds its panels and keeps its vector. */
starsolve_status ss_plan_group_sweeps(ss_factor_plan *plan);
/* maps.c: the pivot order, the relative maps and the places of A's entries. */
starsolve_status ss_plan_map(ss_factor_plan *plan, ss_jobs *jobs, const ss_pattern *pattern,
                             const ss_elimination *elimination, const int32_t *front_of_column);
/* contributions.c: the operands of each extend-add. */
starsolve_status ss_plan_list_contributions(ss_factor_plan *plan);
/* transfers.c: on several ranks, the extend-adds that involve a distributed front. */
starsolve_status ss_plan_list_transfers(ss_factor_plan *plan);
/* launches.c, sweeps.c: the kernel launches of a GPU, to factor and to solve. */
starsolve_status ss_plan_list_launches(ss_factor_plan *plan);
starsolve_status ss_plan_list_sweeps(ss_factor_plan *plan);

/* proportional_mapping.c: gives each cluster a range of the `processors`, which are ranks or GPUs.
 * A cluster of subtrees gets one. */
starsolve_status ss_proportional_mapping(const ss_factor_plan *plan, int32_t processors,
                                         ss_range *processors_of_cluster);

#endif
