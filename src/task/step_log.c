/* Times the steps of a fused task, and writes them to the trace. */
#include "src/task/step_log.h"

#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/task/runtime/trace.h"

typedef struct {
  const ss_codelet *codelet;
  double flops, seconds;
  ss_device_mark *on_device; /* a GPU's steps end long after their launch */
} mark;

struct ss_step_log {
  ss_sequence *sequence;
  bool on_gpu;
  int64_t count;
  mark marks[];
};

ss_step_log *ss_step_log_create(ss_sequence *sequence, int64_t steps) {
  ss_step_log *log = ss_memory_allocate(1, sizeof *log + (size_t)(steps + 1) * sizeof(mark), false);
  if (log)
    *log = (ss_step_log){.sequence = sequence};
  return log;
}

void ss_step_log_mark(ss_step_log *log, const ss_task *step, bool on_gpu) {
  log->on_gpu = on_gpu;
  log->marks[log->count++] = (mark){step ? step->codelet : NULL, step ? step->cost.flops : 0,
                                    ss_clock_seconds(), on_gpu ? ss_device_mark_create() : NULL};
}

static long long time_between(const ss_step_log *log, const mark *first, const mark *second) {
  return ss_nanoseconds(log->on_gpu ? ss_device_mark_seconds(first->on_device, second->on_device)
                                    : second->seconds - first->seconds);
}

void ss_step_log_retire(void *argument) {
  ss_step_log *log = argument;
  ss_sequence *sequence = log->sequence;
  const mark *end = log->marks + log->count;
  const int worker = starpu_worker_get_id();
  ss_trace_note("fused %d %lld", worker, time_between(log, log->marks, end - 1));
  for (const mark *step = log->marks + 1; step < end; step++)
    ss_trace_note("step %d %lld %lld %u %s", worker, time_between(log, step - 1, step),
                  (long long)step->flops, step->codelet->colour, step->codelet->name);
  for (const mark *step = log->marks; step < end; step++)
    ss_device_mark_destroy(step->on_device);
  ss_free(log);
  ss_sequence_leave(sequence, 0);
}
