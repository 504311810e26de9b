/* Divides a host's cores and GPUs evenly among the processes that share them. */
#include "src/task/start/share.h"

#include "src/base/memory.h"

#include <stdlib.h>
#include <string.h>

static int32_t start_of(ss_fraction fraction, int32_t items) {
  return (int32_t)((int64_t)items * fraction.index / fraction.count);
}

static int32_t end_of(ss_fraction fraction, int32_t items) {
  return start_of((ss_fraction){fraction.index + 1, fraction.count}, items);
}

void ss_share_take_cores(const ss_host *host, ss_fraction fraction, int64_t quota,
                         ss_share *share) {
  const int32_t cores = ss_host_count_cores(host, &share->cpus);
  const bool oversubscribed = cores < fraction.count;
  const int32_t first = oversubscribed ? 0 : start_of(fraction, cores);
  const int32_t end = oversubscribed ? cores : end_of(fraction, cores);
  for (int32_t k = 0, index = -1, last = -1; k < host->cpus; k++) {
    if (!CPU_ISSET(host->cpu[k].number, &share->cpus))
      continue;
    index += host->cpu[k].core != last;
    last = host->cpu[k].core;
    if (index < first || index >= end)
      CPU_CLR(host->cpu[k].number, &share->cpus);
  }
  share->cores =
      oversubscribed ? 1 : (int32_t)SS_MIN(end - first, SS_MAX(quota / share->local_ranks, 1));
  /* Under a quota other containers have the same CPUs, and all would bind to the first few. */
  share->unbound = oversubscribed || share->cores < end - first;
}

int32_t ss_share_list_cpus(const ss_host *host, const ss_share *share, int32_t per_core,
                           uint32_t *ids) {
  int32_t count = 0;
  for (int32_t k = 0, taken = 0, last = -1; k < host->cpus && count < STARPU_NMAXWORKERS; k++) {
    if (!CPU_ISSET(host->cpu[k].number, &share->cpus))
      continue;
    taken = host->cpu[k].core == last ? taken + 1 : 1;
    last = host->cpu[k].core;
    if (taken <= per_core)
      ids[count++] = (uint32_t)k;
  }
  for (int32_t k = count; k < STARPU_NMAXWORKERS; k++)
    ids[k] = count > 0 ? ids[k - count] : 0;
  return count;
}

ss_gpu_list ss_share_list_gpus(ss_fraction fraction, int32_t visible, int32_t wanted) {
  const int32_t usable = SS_MIN(visible, STARPU_MAXCUDADEVS), first = start_of(fraction, usable);
  if (wanted < 0)
    wanted = SS_MAX(end_of(fraction, usable) - first, 1);
  ss_gpu_list list = {0};
  for (; list.count < usable && list.count < wanted; list.count++)
    list.ids[list.count] = (first + list.count) % usable;
  return list;
}

starsolve_status ss_share_parse_gpus(const char *text, int32_t visible, int32_t wanted,
                                     ss_gpu_list *list) {
  const int32_t usable = SS_MIN(visible, STARPU_MAXCUDADEVS);
  *list = (ss_gpu_list){0};
  for (const char *next = text + strspn(text, " ,"); *next; next += strspn(next, " ,")) {
    char *end = NULL;
    const int64_t id = strtoll(next, &end, 10);
    if (end == next || id < 0 || id >= usable)
      return SS_ERROR(STARSOLVE_ERROR_OPTION,
                      "STARPU_WORKERS_CUDAID=%.80s is not a list of GPUs from 0 to %d: CUDA shows "
                      "%d, and this StarPU takes the first %d; choose with CUDA_VISIBLE_DEVICES",
                      text, usable - 1, visible, STARPU_MAXCUDADEVS);
    int32_t place = 0;
    while (place < list->count && list->ids[place] != id)
      place++;
    if (place == list->count && list->count != wanted)
      list->ids[list->count++] = (int32_t)id;
    next = end;
  }
  return STARSOLVE_SUCCESS;
}
