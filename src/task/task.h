/* Building and submitting a task: the door of this folder for codelets. */
#ifndef SS_TASK_TASK_H
#define SS_TASK_TASK_H

#include "src/task/codelet.h"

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

#endif
