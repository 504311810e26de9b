/* A sequence is a set of tasks that can be waited for alone, and that fail together, as in
 * Chameleon. */
#ifndef SS_TASK_SEQUENCE_H
#define SS_TASK_SEQUENCE_H

#include "src/base/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct ss_program ss_program;

typedef struct ss_sequence {
  starsolve_context *context;
  void (*report)(starsolve_context *context, const char *phase, double fraction); /* progress */
  ss_program *recording; /* NULL, or what takes its tasks for now */
  pthread_mutex_t mutex;
  pthread_cond_t drained;
  atomic_int_fast64_t pending;
  bool uses_cores;                        /* some task since the last wait may run on one */
  double submitted_flops, finished_flops; /* since the last wait */
  double drained_at;                      /* the clock when the last task ended */
  atomic_int_fast64_t tasks[2];           /* numerical tasks run: on a CPU, on a GPU */
  atomic_int status;                      /* the first failure since the last wait */
  char detail[SS_DETAIL_SIZE];
} ss_sequence;

/* Waits, and drops any failure. It undoes ss_sequence_init(), of context.h. */
void ss_sequence_close(ss_sequence *sequence);

/* Brackets one task's life, from before its submission. */
void ss_sequence_enter(ss_sequence *sequence, double flops, bool uses_cores);
void ss_sequence_leave(ss_sequence *sequence, double flops);

/* Keeps a failure with the calling thread's detail, unless there is one. Success does nothing. */
void ss_sequence_record(ss_sequence *sequence, starsolve_status status);

/* Returns the failure kept so far, with its detail, and leaves it there. */
starsolve_status ss_sequence_peek(ss_sequence *sequence);

/* Waits for every task, reporting progress if there is a `phase`; returns the failure and clears
 * it. */
starsolve_status ss_sequence_wait(ss_sequence *sequence, const char *phase);

#endif
