/* Counts a sequence's pending tasks, waits for them, and keeps their first failure. */
#include "src/task/sequence.h"

#include "src/base/clock.h"
#include "src/task/runtime/activity.h"

#include <sched.h>
#include <stdio.h>

enum { REPORT_MILLISECONDS = 100 };

static void drain(ss_sequence *sequence, const char *phase) {
  pthread_mutex_lock(&sequence->mutex);
  if (!sequence->uses_cores) {
    /* The cores are free, and waking from a sleep can take a hundredth of even this time. */
    const double until = ss_clock_seconds() + 2e-2;
    pthread_mutex_unlock(&sequence->mutex);
    while (sequence->pending > 0 && ss_clock_seconds() < until)
      sched_yield();
    pthread_mutex_lock(&sequence->mutex);
  }
  while (sequence->pending > 0) {
    ss_clock_wait(&sequence->drained, &sequence->mutex, REPORT_MILLISECONDS);
    const double total = sequence->submitted_flops, finished = sequence->finished_flops;
    if (phase && sequence->pending > 0) {
      pthread_mutex_unlock(&sequence->mutex);
      sequence->report(sequence->context, phase, finished < total ? finished / total : -1);
      pthread_mutex_lock(&sequence->mutex);
    }
  }
  sequence->submitted_flops = sequence->finished_flops = 0;
  sequence->uses_cores = false;
  pthread_mutex_unlock(&sequence->mutex);
}

void ss_sequence_close(ss_sequence *sequence) {
  drain(sequence, NULL);
  pthread_cond_destroy(&sequence->drained);
  pthread_mutex_destroy(&sequence->mutex);
}

void ss_sequence_enter(ss_sequence *sequence, double flops, bool uses_cores) {
  pthread_mutex_lock(&sequence->mutex);
  sequence->uses_cores |= uses_cores;
  if (sequence->pending++ == 0)
    ss_activity_hold();
  sequence->submitted_flops += flops;
  pthread_mutex_unlock(&sequence->mutex);
}

void ss_sequence_leave(ss_sequence *sequence, double flops) {
  pthread_mutex_lock(&sequence->mutex);
  sequence->finished_flops += flops;
  if (--sequence->pending == 0) {
    ss_activity_release();
    sequence->drained_at = ss_clock_seconds();
    pthread_cond_broadcast(&sequence->drained);
  }
  pthread_mutex_unlock(&sequence->mutex);
}

void ss_sequence_record(ss_sequence *sequence, starsolve_status status) {
  if (!status)
    return;
  pthread_mutex_lock(&sequence->mutex);
  if (!sequence->status) {
    snprintf(sequence->detail, sizeof sequence->detail, "%s", starsolve_error_detail());
    sequence->status = status;
  }
  pthread_mutex_unlock(&sequence->mutex);
}

starsolve_status ss_sequence_peek(ss_sequence *sequence) {
  const starsolve_status status = (starsolve_status)sequence->status;
  return status ? SS_ERROR(status, "%s", sequence->detail) : status;
}

starsolve_status ss_sequence_wait(ss_sequence *sequence, const char *phase) {
  drain(sequence, phase);
  const starsolve_status status = ss_sequence_peek(sequence);
  sequence->status = STARSOLVE_SUCCESS;
  return status;
}
