/* Codelets, and the queues to which their tasks go. A codelet's implementations see plain arguments
 * and addresses. */
#ifndef SS_TASK_CODELET_H
#define SS_TASK_CODELET_H

#include "src/task/cuda/device.h"
#include "src/task/data/span.h"
#include "src/task/runtime/machine.h"
#include "src/task/sequence.h"

typedef struct ss_codelet {
  const char *name;
  uint32_t colour;                                          /* 0xRRGGBB, in traces */
  void (*cpu)(const void *arguments, void *const *buffers); /* NULL if it only sets a GPU up */
  ss_device_function cuda;
  bool teamed; /* on the cores it is short, or runs its loops with ss_parallel_for() */
  bool urgent; /* many short kernels that others wait for */
  /* Optional: whether the task has become pointless, and what to do when its results are there. */
  bool (*skip)(const void *arguments);
  void (*finish)(const void *arguments);
  /* Filled in at first use. */
  atomic_bool ready;
  struct starpu_codelet starpu;
  struct starpu_perfmodel model;
} ss_codelet;

/* Where a run of tasks goes. */
typedef struct ss_queue {
  ss_sequence *sequence;
  ss_place place;
  int32_t priority;
  int32_t block; /* as in ss_cut */
} ss_queue;

static inline ss_queue ss_queue_for(ss_queue queue, int32_t block) {
  queue.block = block;
  return queue;
}

#endif
