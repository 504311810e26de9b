/* A program is a list of submissions, recorded once and then submitted any number of times, like a
 * CUDA graph.
 *
 * Neighbouring steps of one block become a single StarPU task, which launches their kernels back to
 * back or keeps one team of cores. Submitting a program allocates nothing of ours, unless it is
 * traced.
 *
 * Code that may be recorded submits the same tasks with the same arguments whatever the values are,
 * keeps its slabs alive, and neither waits nor discards a slab. Anything else goes through
 * ss_program_call(). */
#ifndef SS_TASK_PROGRAM_H
#define SS_TASK_PROGRAM_H

#include "src/task/codelet.h"

/* From here to ss_program_end(), what is submitted to `sequence` is recorded and not run. Unless
 * the program `fuses`, each step stays a task of its own. */
starsolve_status ss_program_begin(ss_sequence *sequence, bool fuses, ss_program **program);
/* Passes on the status of the recording. After a failure the program can only be destroyed. */
starsolve_status ss_program_end(ss_program *program, starsolve_status status);
/* Its tasks must have ended. */
void ss_program_destroy(ss_program *program);

/* Submits it `times` over. It goes on after a failure, which the sequence keeps, because other
 * ranks wait for its messages. */
void ss_program_submit(ss_program *program, int32_t times);

/* The expected time of one run. */
double ss_program_seconds(const ss_program *program);

/* A step that runs on the submitting thread. */
typedef starsolve_status (*ss_host_step)(const void *arguments, ss_sequence *sequence);

/* Calls `step` now or, while the sequence records, with a copy of the arguments at every
 * submission. `awaited` lists slabs that what it submits will be slow to release. */
starsolve_status ss_program_call(ss_sequence *sequence, ss_host_step step, const void *arguments,
                                 size_t size, const ss_slab *awaited, int32_t count);

/* For task.c: takes over a task. */
struct ss_task;
starsolve_status ss_program_record(ss_program *program, struct ss_task *task);

#endif
