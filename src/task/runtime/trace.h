/* What the library tells profilers: NVTX ranges, and notes in StarPU's FxT trace.
 *
 * StarPU records tasks, copies and messages. The notes add what it cannot see. They are program
 * events, which `starsolve trace` reads back from the Paje file; times are in nanoseconds.
 *
 *   starsolve phase DEPTH TIME NAME            a phase ends now
 *   starsolve fused WORKER TIME                the worker's last task ended with these steps:
 *   starsolve step WORKER TIME FLOPS COLOUR NAME
 *   starsolve help WORKER TIME NAME            the worker's part in another's loop ends now
 *   starsolve guest WORKER                     its running task is a helper, which waits for such
 * loops starsolve moved BYTES                      a copy to or from a GPU that is not StarPU's
 *   starsolve sent BYTES                       data for another rank that is not StarPU-MPI's
 */
#ifndef SS_TASK_RUNTIME_TRACE_H
#define SS_TASK_RUNTIME_TRACE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether StarPU records a trace. It is set when the runtime starts. */
extern atomic_bool ss_tracing;
void ss_trace_start(void);

/* Gives this process's file its number, as StarPU-MPI does once it runs. */
void ss_trace_set_rank(int32_t rank);

/* Does nothing unless there is a trace. Integers only: they read the same in every locale. */
void ss_trace_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

static inline long long ss_nanoseconds(double seconds) {
  return (long long)(1e9 * seconds + 0.5);
}

/* Gives a task for host work a constant name, or NULL for its codelet's, and a colour to match. */
struct starpu_task;
void ss_trace_label(struct starpu_task *task, const char *name);

/* The tasks submitted between these two carry the number. */
void ss_iteration_begin(int64_t number);
void ss_iteration_end(void);

/* An NVTX range on the calling thread, in the domain "StarSolve". */
void ss_nvtx_push(const char *name, uint32_t colour);
void ss_nvtx_pop(void);

typedef struct ss_phase {
  const char *name, *outer;
  double start;
} ss_phase;

ss_phase ss_phase_begin(const char *name);
void ss_phase_end(const ss_phase *phase);
/* The calling thread's innermost phase, or NULL. */
const char *ss_phase_name(void);

/* A phase from here to the end of the block, however that is left. No goto may jump past it. */
#define SS_PHASE(name)                                                                             \
  const ss_phase phase_of_block __attribute__((cleanup(ss_phase_end), unused)) =                   \
      ss_phase_begin(name)

#endif
