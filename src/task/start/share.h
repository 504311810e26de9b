/* A process's part of the cores and GPUs of its host. Nothing here asks the system. */
#ifndef SS_TASK_START_SHARE_H
#define SS_TASK_START_SHARE_H

#include "src/task/start/host.h"

#include <stdbool.h>

/* Part `index` of `count` even parts. */
typedef struct ss_fraction {
  int32_t index, count;
} ss_fraction;

typedef struct ss_share {
  int32_t local_ranks; /* on this host */
  cpu_set_t cpus;
  int32_t cores;     /* how many of their cores it may keep busy */
  bool unbound;      /* those are not all, so the system places the threads */
  bool moves_caller; /* the launcher's binding was set aside */
  ss_fraction gpus;  /* of those that it sees */
} ss_share;

/* Narrows share->cpus to a fraction of their cores, of which the host's ranks together may keep
 * `quota` busy. With fewer cores than parts, the CPUs stay. */
void ss_share_take_cores(const ss_host *host, ss_fraction fraction, int64_t quota, ss_share *share);

/* Fills all STARPU_NMAXWORKERS `ids` with the logical numbers of up to `per_core` CPUs of each of
 * the share's cores, over and over. Returns how many differ. */
int32_t ss_share_list_cpus(const ss_host *host, const ss_share *share, int32_t per_core,
                           uint32_t *ids);

/* CUDA's numbers for some GPUs. StarPU indexes its tables by them, so each is below its limit. */
typedef struct ss_gpu_list {
  int32_t count;
  int32_t ids[STARPU_MAXCUDADEVS + 1];
} ss_gpu_list;

/* A fraction of `visible` GPUs, and at least one; or `wanted` from there on, if it is not negative.
 */
ss_gpu_list ss_share_list_gpus(ss_fraction fraction, int32_t visible, int32_t wanted);

/* The GPUs that a value of STARPU_WORKERS_CUDAID names; at most `wanted`, if that is not negative.
 */
starsolve_status ss_share_parse_gpus(const char *text, int32_t visible, int32_t wanted,
                                     ss_gpu_list *list);

#endif
