/* Codelets and their tasks. A codelet's implementations see plain arguments and addresses. */
#ifndef SS_TASK_TASK_H
#define SS_TASK_TASK_H

#include "src/task/cuda/device.h"
#include "src/task/data/span.h"
#include "src/task/sequence.h"
#include "src/task/start/runtime.h"

typedef struct ss_codelet {
  const char *name;
  uint32_t colour;                                          /* 0xRRGGBB, in traces */
  void (*cpu)(const void *arguments, void *const *buffers); /* NULL if it only sets a GPU up */
  ss_device_function cuda;
  bool teamed; /* on the cores it is short, or spreads itself with ss_team_run() */
  bool urgent; /* many short kernels that others wait for */
  /* Optional: whether the task has become pointless, and what to do when its results are there. */
  bool (*skip)(const void *arguments);
  void (*finish)(const void *arguments);
  /* Filled in at first use. */
  atomic_bool ready;
  struct starpu_codelet starpu;
  struct starpu_perfmodel model;
} ss_codelet;

/* The analytic cost model: a task takes the longer of its arithmetic and its memory traffic, plus,
 * on a GPU, a delay for each launch that waits for the one before. */
typedef struct ss_cost {
  double flops, bytes, launches;
} ss_cost;

double ss_cost_seconds(ss_cost cost, bool on_gpu);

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

/* A task being put together. Failures wait for ss_task_submit(), which takes NULL. */
typedef struct ss_task ss_task;

/* Copies the arguments. `buffers` bounds the calls of ss_task_use(). */
ss_task *ss_task_create(ss_codelet *codelet, const void *arguments, size_t size, int32_t buffers);
void ss_task_use(ss_task *task, ss_slab slab, enum starpu_data_access_mode mode);
void ss_task_use_all(ss_task *task, const ss_slab *slabs, int32_t count,
                     enum starpu_data_access_mode mode);
/* The implementations see the span's first byte. Spans of one task may share a slab. */
void ss_task_use_span(ss_task *task, ss_span span, enum starpu_data_access_mode mode);
/* A token comes after the slabs, and the implementations do not see it. */
void ss_task_use_token(ss_task *task, ss_slab token, enum starpu_data_access_mode mode);
starsolve_status ss_task_submit(ss_task *task, ss_queue queue, ss_cost cost);

/* A priority within the scheduler's range. */
int32_t ss_task_clamp_priority(int64_t priority);

#endif
