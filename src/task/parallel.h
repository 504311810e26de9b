/* The parallel loop, for CPU codelets and for jobs.
 *
 * As in OpenMP, the thread that meets a loop runs it with a team. The other members are idle CPU
 * workers, which join through helper tasks. No loop waits for a member to come, so loops cannot
 * deadlock, however many run at once. Results must not depend on which member takes which part. */
#ifndef SS_TASK_PARALLEL_H
#define SS_TASK_PARALLEL_H

#include "src/task/sequence.h"

enum { SS_MOST_PARTS = 256 };

typedef void (*ss_parallel_body)(void *argument, int32_t part);

/* Calls body(argument, part) for each part < parts, in any order, and returns when all calls have.
 * Outside a task, or inside another loop, the calling thread makes them all. */
void ss_parallel_for(int32_t parts, ss_parallel_body body, void *argument);

/* The parts for a loop that touches `bytes`: from 1 to SS_MOST_PARTS. It depends on nothing else,
 * so a sum taken part by part has the same bits on any number of cores. */
int32_t ss_parallel_parts(double bytes);

/* Where a part of `count` items starts: at a multiple of 16, or at `count` if part is `parts`. */
static inline int64_t ss_parallel_start(int64_t count, int32_t parts, int32_t part) {
  return part == parts ? count : (count / parts * part + count % parts * part / parts) / 16 * 16;
}

/* For an idle CPU worker: takes parts of the loops that have invited nobody, if there are any. */
bool ss_parallel_help(void);

typedef enum ss_team_kind {
  /* For a codelet, whose loops are short and follow each other closely. Idle workers help with the
   * first few parts from StarPU's idle hook. After that the task invites helpers, at the lowest
   * priority, and they stay until it ends: a further loop costs about a microsecond. The schedule
   * is static with work stealing, so a member starts on the parts that are in its cache. */
  SS_TEAM_PERSISTENT,
  /* For a job, which runs long between loops and spawns jobs that need the workers. Each loop
   * invites helpers, at the highest priority and for about 3 us each, and they leave as soon as no
   * part is left to take. The schedule is dynamic: parts are taken in order. */
  SS_TEAM_PER_LOOP
} ss_team_kind;

/* Bracket a task on a CPU worker. Its helpers count as tasks of `sequence`. */
void ss_parallel_begin(ss_sequence *sequence, ss_team_kind kind);
void ss_parallel_end(void);
/* What a trace calls the help with the next loops, in place of the task's name. */
void ss_parallel_set_name(const char *name);

#endif
