/* The times of the steps in one fused task, which a trace would otherwise show as a single bar. */
#ifndef SS_TASK_STEP_LOG_H
#define SS_TASK_STEP_LOG_H

#include "src/task/launch.h"

typedef struct ss_step_log ss_step_log;

/* NULL if there is no memory. */
ss_step_log *ss_step_log_create(ss_sequence *sequence, int64_t steps);

/* Marks the start of the task with NULL, and then the end of each step. */
void ss_step_log_mark(ss_step_log *log, const ss_task *step, bool on_gpu);

/* The task's callback: notes the steps in the trace, frees the log and leaves the sequence. */
void ss_step_log_retire(void *log);

#endif
