/* Chooses between the host and a GPU for an operation on vectors. Such an operation is bound by
 * memory bandwidth, and a transfer costs more than it does on either side, so it runs where the
 * fewest bytes must move. */
#include "src/base/memory.h"
#include "src/vector/vector.h"

void ss_locality_add(ss_locality *locality, const starsolve_vector *vector,
                     enum starpu_data_access_mode mode) {
  const int32_t residence = ss_slab_residence(vector->slab);
  const int home = starpu_data_get_home_node(vector->slab);
  const int64_t bytes = ss_slab_bytes(vector->slab);
  locality->touched += ss_vector_bytes(vector);
  if ((mode & STARPU_R) || vector->partial) {
    locality->to_host += residence & SS_VALID_ON_HOST ? 0 : bytes;
    locality->to_device += residence & SS_VALID_ON_DEVICE ? 0 : bytes;
  }
  locality->prefers_device |= (residence & SS_WRITTEN_ON_DEVICE) || home > STARPU_MAIN_RAM;
  locality->prefers_host |=
      (mode & STARPU_W) && ss_vector_is_wrapped(vector) && home == STARPU_MAIN_RAM;
  if (home > STARPU_MAIN_RAM)
    locality->node = (uint32_t)home;
}

int32_t ss_block_on_node(uint32_t node) {
  const ss_machine *machine = ss_runtime_machine();
  for (int32_t device = 1; device < SS_MIN(machine->devices, SS_MOST_DEVICES); device++)
    for (uint32_t worker = 0; worker < starpu_worker_get_count(); worker++)
      if ((machine->device_workers[device][worker / 32] >> worker % 32 & 1) &&
          starpu_worker_get_memory_node(worker) == node)
        return device;
  return 0;
}

ss_queue ss_locality_queue(const ss_locality *locality, starsolve_context *context) {
  ss_queue queue = ss_context_queue(context, locality->touched);
  ss_place allowed = SS_ON_CPU;
  ss_context_allowed_place(&context->options, &allowed);
  queue.block = ss_block_on_node(locality->node);
  if (allowed != SS_ON_ANY || context->options.placement != SS_PLACEMENT_AUTO)
    return queue;
  if (locality->to_device > ss_runtime_machine()->device_bytes / 4)
    queue.place = SS_ON_CPU;
  else if (locality->to_host != locality->to_device)
    queue.place = locality->to_host < locality->to_device ? SS_ON_CPU : SS_ON_CUDA;
  else if (locality->prefers_host || locality->prefers_device)
    queue.place = locality->prefers_host ? SS_ON_CPU : SS_ON_CUDA;
  return queue;
}
