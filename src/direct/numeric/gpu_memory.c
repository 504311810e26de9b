/* Reserves a factor's memory on GPUs, and tells the pager of a paged one what it may drop or
 * evict. */
#include "src/direct/numeric/gpu_memory.h"

#include "src/base/memory.h"
#include "src/direct/plan/footprint.h"
#include "src/task/data/pager.h"
#include "src/task/pinned.h"

/* Pages that are locked cannot be swapped, so the system is left a good part. */
static starsolve_status reserve_on_host(const ss_factor *factor) {
  const ss_factor_plan *plan = factor->plan;
  const int64_t factor_pool = plan->factor_bytes - plan->paging.resident;
  if (factor_pool + plan->paging.spilled > ss_memory_host_capacity() / 4 * 3) {
    SS_CHECK(ss_pool_reserve(factor->factor_pool, STARPU_MAIN_RAM, factor_pool));
    return ss_pool_reserve(factor->work_pool, STARPU_MAIN_RAM, plan->paging.spilled);
  }
  SS_CHECK(ss_pool_reserve_pinned(factor->factor_pool, plan->group->self, factor_pool));
  return ss_pool_reserve_pinned(factor->work_pool, plan->group->self, plan->paging.spilled);
}

starsolve_status ss_factor_reserve_devices(ss_factor *factor) {
  const ss_machine *machine = ss_runtime_machine();
  const ss_factor_plan *plan = factor->plan;
  const int32_t devices = ss_plan_devices(plan, machine->devices);
  const bool paged = plan->paging.arena > 0;
  for (int32_t device = 0; device < devices; device++) {
    const uint32_t node = machine->device_nodes[device];
    const ss_gpu_usage usage =
        paged ? (ss_gpu_usage){plan->paging.resident, 0} : ss_plan_gpu_usage(plan, device, devices);
    SS_CHECK(ss_pool_reserve(factor->factor_pool, node, usage.factor + factor->table_bytes));
    if (!paged)
      SS_CHECK(ss_pool_reserve(factor->work_pool, node, usage.work));
  }
  if (!paged)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_pager_create(devices, plan->paging.arena, &factor->pager));
  ss_pool_set_pager(factor->factor_pool, factor->pager, plan->paging.resident);
  ss_pool_set_pager(factor->work_pool, factor->pager, 0);
  return reserve_on_host(factor);
}

/* In an arena it should leave space for L to pass through. */
starsolve_status ss_factor_reserve_workspace(ss_factor *factor, int64_t bytes, bool smaller) {
  const bool on_device = factor->plan->place == SS_ON_CUDA;
  if (!factor->pager)
    return ss_pool_reserve(factor->work_pool,
                           on_device ? ss_runtime_machine()->device_node : STARPU_MAIN_RAM, bytes);
  if (!smaller || bytes <= ss_pager_bytes(factor->pager) / 3 * 2)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY, "the GPU has no room for a workspace of %lld bytes",
                  (long long)bytes);
}

void ss_factor_discard_paged(const ss_factor *factor) {
  const ss_factor_plan *plan = factor->plan;
  for (int32_t side = 0; factor->pager && side < ss_form_sides(plan->form); side++)
    for (int32_t part = 0; part < plan->part_count; part++)
      if (ss_part_is_factor(&plan->parts[part]) && factor->parts[side][part])
        ss_slab_discard(factor->parts[side][part]);
}

void ss_factor_page_out(const ss_factor *factor, int32_t part) {
  for (int32_t side = 0; factor->pager && side < ss_form_sides(factor->plan->form); side++)
    if (factor->parts[side][part])
      ss_slab_wont_use(factor->parts[side][part]);
}
