/* A loop over the rows of a task, spread over the team of cores. */
#ifndef SS_CODELETS_PRECOND_LOOP_H
#define SS_CODELETS_PRECOND_LOOP_H

#include "codelets/precond/precond.h"
#include "src/task/team.h"

/* The rows begin to end - 1 of a task, which are its part number `part`. */
typedef struct ss_stretch {
  int64_t begin, end;
  int32_t part;
} ss_stretch;

typedef void (*ss_stretch_kernel)(const void *arguments, void *const *buffers, ss_stretch rows);

typedef struct ss_stretch_loop {
  ss_stretch_kernel kernel;
  const void *arguments;
  void *const *buffers;
  int64_t rows;
  int32_t parts;
} ss_stretch_loop;

static inline void ss_stretch_run(void *argument, int32_t part) {
  const ss_stretch_loop *loop = argument;
  loop->kernel(loop->arguments, loop->buffers,
               (ss_stretch){ss_team_start(loop->rows, loop->parts, part),
                            ss_team_start(loop->rows, loop->parts, part + 1), part});
}

/* Runs the kernel of that type, which touches `values` for each row. Returns the number of parts.
 */
static inline int32_t ss_stretch_over(const ss_stretch_kernel *typed, starsolve_scalar scalar,
                                      int64_t rows, int32_t values, const void *arguments,
                                      void *const *buffers) {
  ss_stretch_loop loop = {typed[scalar], arguments, buffers, rows, 1};
  loop.parts = ss_team_parts((double)rows * values * (double)ss_scalar_size(scalar));
  ss_team_run(loop.parts, ss_stretch_run, &loop);
  return loop.parts;
}

/* Of a task that passes over `streams` vectors. */
static inline ss_cost ss_stretch_cost(starsolve_scalar scalar, int64_t rows, int32_t streams) {
  const double values = (double)rows * streams;
  return (ss_cost){values * ss_scalar_flops(scalar), values * (double)ss_scalar_size(scalar), 1};
}

#endif
