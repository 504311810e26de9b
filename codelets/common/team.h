/* A parallel loop of a CPU codelet, whose body gets the task's arguments and buffers. */
#ifndef SS_CODELETS_COMMON_TEAM_H
#define SS_CODELETS_COMMON_TEAM_H

#include "src/task/parallel.h"

typedef struct ss_team_call {
  const void *arguments;
  void *const *buffers;
  int32_t parts;
} ss_team_call;

/* The body's argument is an ss_team_call. */
static inline void ss_team_run(int32_t parts, ss_parallel_body body, const void *arguments,
                               void *const *buffers) {
  ss_parallel_for(parts, body, &(ss_team_call){arguments, buffers, parts});
}

#endif
