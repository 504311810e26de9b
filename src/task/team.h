/* Parallel loops inside a CPU codelet.
 *
 * Idle workers help with a task's first few parts as they pass by. For more, it invites the other
 * CPU workers. Those that are idle join it and stay until it ends, so a further loop costs about a
 * microsecond. A member starts on the same parts every time, whose data is then in its cache, and
 * goes on to help the others. */
#ifndef SS_TASK_TEAM_H
#define SS_TASK_TEAM_H

#include "src/task/sequence.h"

enum { SS_MOST_PARTS = 256 };

typedef void (*ss_team_body)(void *argument, int32_t part);

/* Calls body(argument, part) for each part < parts, in any order, and returns when all calls have.
 * Outside a codelet, or inside another loop, the calling thread makes them all. */
void ss_team_run(int32_t parts, ss_team_body body, void *argument);

/* The parts for a loop that touches `bytes`: from 1 to SS_MOST_PARTS. It depends on nothing else,
 * so a sum taken part by part has the same bits on any number of cores. */
int32_t ss_team_parts(double bytes);

/* Where a part of `count` items starts: at a multiple of 16, or at `count` if part is `parts`. */
static inline int64_t ss_team_start(int64_t count, int32_t parts, int32_t part) {
  return part == parts ? count : (count / parts * part + count % parts * part / parts) / 16 * 16;
}

/* For an idle CPU worker: takes parts of the loops that have invited nobody, if there are any. */
bool ss_team_help(void);

/* For task.c: bracket a task on a CPU worker. */
void ss_team_open(ss_sequence *sequence);
void ss_team_close(void);
/* What a trace calls the help with the next loops, in place of the task's name. */
void ss_team_set_name(const char *name);

#endif
