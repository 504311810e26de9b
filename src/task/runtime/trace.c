/* Writes phases, iteration numbers and notes to StarPU's FxT trace. */
#include "src/task/runtime/trace.h"

#include "src/base/clock.h"

#include <starpu.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

atomic_bool ss_tracing;

void ss_trace_start(void) {
#ifdef STARPU_USE_FXT
  ss_tracing = starpu_fxt_is_enabled() != 0;
#endif
}

void ss_trace_set_rank(int32_t rank) {
  (void)rank;
#ifdef STARPU_USE_FXT
  if (ss_tracing)
    starpu_profiling_set_id(rank);
#endif
}

void ss_trace_note(const char *format, ...) {
  if (!ss_tracing)
    return;
  char text[160] = "starsolve ";
  const size_t used = strlen(text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text + used, sizeof text - used, format, arguments);
  va_end(arguments);
  starpu_fxt_trace_user_event_string(text);
}

/* The colour is a pale one: jobs prepare, and the strong colours are the arithmetic's. */
void ss_trace_label(struct starpu_task *task, const char *name) {
  task->name = name;
  if (ss_tracing && name)
    task->color = 0x707070 + (starpu_hash_crc32c_string(name, 0) & 0x7f7f7f);
}

/* StarPU has one stack of iterations for all threads, and no lock on it. */
static pthread_mutex_t iteration_mutex = PTHREAD_MUTEX_INITIALIZER;

void ss_iteration_begin(int64_t number) {
  if (!ss_tracing)
    return;
  pthread_mutex_lock(&iteration_mutex);
  starpu_iteration_push((unsigned long)number);
  pthread_mutex_unlock(&iteration_mutex);
}

void ss_iteration_end(void) {
  if (!ss_tracing)
    return;
  pthread_mutex_lock(&iteration_mutex);
  starpu_iteration_pop();
  /* StarPU 1.4 leaves the popped number in force; -1 is its mark for none. */
  starpu_iteration_push((unsigned long)-1);
  starpu_iteration_pop();
  pthread_mutex_unlock(&iteration_mutex);
}

static _Thread_local const char *innermost;
static _Thread_local int32_t depth;

ss_phase ss_phase_begin(const char *name) {
  const ss_phase phase = {name, innermost, ss_tracing ? ss_clock_seconds() : 0};
  ss_nvtx_push(name, 0x8899aa);
  innermost = name;
  depth++;
  return phase;
}

void ss_phase_end(const ss_phase *phase) {
  depth--;
  innermost = phase->outer;
  ss_nvtx_pop();
  if (phase->start > 0)
    ss_trace_note("phase %d %lld %s", depth, ss_nanoseconds(ss_clock_seconds() - phase->start),
                  phase->name);
}

const char *ss_phase_name(void) {
  return innermost;
}
