/* Copies between a slab and a caller's host or device array, on the calling thread. */
#include "src/task/cuda/device.h"
#include "src/task/data/slab.h"
#include "src/task/runtime/machine.h"

#include <string.h>

/* The copy is made on the array's side, unless the rest of the slab would have to move there, or a
 * wrapped device array would have to come back. On a GPU the slab must be there or fit there. */
static bool copies_on_device(ss_slab slab, ss_region region, bool array_on_device, bool writes) {
  if (ss_runtime_machine()->cuda_workers == 0 || ss_slab_pager(slab))
    return false;
  const int32_t residence = ss_slab_residence(slab);
  bool on_device = array_on_device;
  if (region.partial && writes)
    on_device = residence & SS_WRITTEN_ON_DEVICE;
  else if (region.partial)
    on_device = array_on_device ? residence & SS_VALID_ON_DEVICE : !(residence & SS_VALID_ON_HOST);
  else if (writes && starpu_data_get_home_node(slab) > STARPU_MAIN_RAM)
    on_device = true;
  return on_device && (starpu_data_test_if_allocated_on_node(slab, ss_slab_node(slab, true)) ||
                       ss_slab_bytes(slab) < ss_device_free_bytes() / 2);
}

static starsolve_status copy_runs(bool uses_device, char *target, int64_t target_pitch,
                                  const char *source, int64_t source_pitch, ss_region region) {
  if (target == source && (target_pitch == source_pitch || region.columns == 1))
    return STARSOLVE_SUCCESS;
  if (uses_device)
    return ss_device_copy(target, target_pitch, source, source_pitch, region.bytes, region.columns);
  for (int64_t j = 0; j < region.columns; j++)
    memmove(target + j * target_pitch, source + j * source_pitch, (size_t)region.bytes);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_slab_write_region(ss_slab slab, ss_region region, const void *source,
                                      int64_t pitch) {
  if (ss_region_reach(region) == 0)
    return STARSOLVE_SUCCESS;
  const bool from_device = ss_device_owns(source);
  const bool on_device = copies_on_device(slab, region, from_device, true);
  if (!on_device)
    SS_CHECK(ss_slab_reserve(slab, false));
  char *target = ss_slab_take(slab, on_device, region.partial ? STARPU_RW : STARPU_W);
  const starsolve_status status = copy_runs(from_device || on_device, target + region.offset,
                                            region.pitch, source, pitch, region);
  ss_slab_give_back(slab, on_device);
  return status;
}

starsolve_status ss_slab_read_region(ss_slab slab, ss_region region, void *target, int64_t pitch) {
  if (ss_region_reach(region) == 0)
    return STARSOLVE_SUCCESS;
  const bool to_device = ss_device_owns(target);
  const bool on_device = copies_on_device(slab, region, to_device, false);
  if (!on_device)
    SS_CHECK(ss_slab_reserve(slab, false));
  const char *source = ss_slab_take(slab, on_device, STARPU_R);
  const starsolve_status status = copy_runs(to_device || on_device, target, pitch,
                                            source + region.offset, region.pitch, region);
  ss_slab_give_back(slab, on_device);
  return status;
}

starsolve_status ss_slab_write(ss_slab slab, int64_t bytes, int64_t columns, const void *source,
                               int64_t pitch) {
  return ss_slab_write_region(slab, (ss_region){0, bytes, columns, bytes, false}, source, pitch);
}

starsolve_status ss_slab_read(ss_slab slab, int64_t bytes, int64_t columns, void *target,
                              int64_t pitch) {
  return ss_slab_read_region(slab, (ss_region){0, bytes, columns, bytes, false}, target, pitch);
}
