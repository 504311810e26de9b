/* pick: picked(i) = source(places(i)).  Buffers: the places (R), source (R), picked (W). */
#include "codelets/inverse/inverse.h"

#include <string.h>

void ss_pick(ss_pick_arguments arguments, const int64_t *places, const void *source, void *picked) {
  const int64_t size = ss_scalar_size(arguments.scalar);
  for (int64_t i = 0; i < arguments.count; i++)
    memcpy((char *)picked + i * size, (const char *)source + places[i] * size, (size_t)size);
}

static void pick_cpu(const void *arguments, void *const *buffers) {
  ss_pick(*(const ss_pick_arguments *)arguments, buffers[0], buffers[1], buffers[2]);
}

static ss_codelet codelet = {
    .name = "pick", .colour = 0xb5c99a, .cpu = pick_cpu, .cuda = SS_IF_CUDA(ss_pick_cuda)};

starsolve_status ss_pick_submit(ss_queue queue, ss_pick_arguments arguments, ss_slab places,
                                ss_slab source, ss_slab picked) {
  const double bytes_each = 64;
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 3);
  ss_task_use(task, places, STARPU_R);
  ss_task_use(task, source, STARPU_R);
  ss_task_use(task, picked, STARPU_W);
  return ss_task_submit(task, queue, (ss_cost){0, bytes_each * (double)arguments.count, 1});
}
