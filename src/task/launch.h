/* The inside of a task, and what task.c and program.c share to submit and run one. */
#ifndef SS_TASK_LAUNCH_H
#define SS_TASK_LAUNCH_H

#include "src/task/codelet.h"
#include "src/task/data/pager.h"

#include <stdalign.h>

typedef struct ss_task ss_task;

struct ss_task {
  ss_codelet *codelet;
  ss_queue queue;
  ss_cost cost;
  bool ran;
  int32_t buffers, tokens;
  ss_use *uses;
  void **pointers;
  ss_task *next; /* in a program */
  alignas(max_align_t) char arguments[];
};

/* Runs the implementation, unless the task need not run. */
void ss_task_run(ss_task *task, void *const *buffers, bool on_gpu);

/* Calls the codelet's `finish`, if the task ran and nothing has failed. */
void ss_task_finish(const ss_task *task);

/* Bracket the body of a StarPU task. */
void ss_task_enter(ss_queue queue, bool on_gpu);
void ss_task_leave(bool on_gpu);

/* Gives `starpu` its buffers, its place and its priority, counts it in the sequence and submits it.
 * Its callback must leave the sequence. After a failure it is gone, and was never counted. */
starsolve_status ss_task_launch(struct starpu_task *starpu, const ss_use *uses, int32_t count,
                                ss_queue queue, double flops);

#endif
