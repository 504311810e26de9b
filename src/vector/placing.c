/* Where an operation on vectors runs. It is bound by memory, and a transfer costs more than the
 * operation on either side, so it goes to its data. */
#include "src/base/memory.h"
#include "src/vector/vector.h"

void ss_placing_add(ss_placing *placing, const starsolve_vector *vector,
                    enum starpu_data_access_mode mode) {
  const int32_t residence = ss_slab_residence(vector->slab);
  const int home = starpu_data_get_home_node(vector->slab);
  const int64_t bytes = ss_slab_bytes(vector->slab);
  placing->touched += ss_vector_bytes(vector);
  if ((mode & STARPU_R) || vector->partial) {
    placing->to_host += residence & SS_VALID_ON_HOST ? 0 : bytes;
    placing->to_device += residence & SS_VALID_ON_DEVICE ? 0 : bytes;
  }
  placing->prefers_device |= (residence & SS_WRITTEN_ON_DEVICE) || home > STARPU_MAIN_RAM;
  placing->prefers_host |=
      (mode & STARPU_W) && ss_vector_is_wrapped(vector) && home == STARPU_MAIN_RAM;
  if (home > STARPU_MAIN_RAM)
    placing->node = (uint32_t)home;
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

ss_queue ss_placing_queue(const ss_placing *placing, starsolve_context *context) {
  ss_queue queue = ss_context_queue(context, placing->touched);
  ss_place allowed = SS_ON_CPU;
  ss_context_allowed_place(&context->options, &allowed);
  queue.block = ss_block_on_node(placing->node);
  if (allowed != SS_ON_ANY || context->options.placement != SS_PLACEMENT_AUTO)
    return queue;
  if (placing->to_device > ss_runtime_machine()->device_bytes / 4)
    queue.place = SS_ON_CPU;
  else if (placing->to_host != placing->to_device)
    queue.place = placing->to_host < placing->to_device ? SS_ON_CPU : SS_ON_CUDA;
  else if (placing->prefers_host || placing->prefers_device)
    queue.place = placing->prefers_host ? SS_ON_CPU : SS_ON_CUDA;
  return queue;
}
