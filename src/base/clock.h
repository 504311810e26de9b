/* A monotonic clock, and waits on it. */
#ifndef SS_BASE_CLOCK_H
#define SS_BASE_CLOCK_H

#include <pthread.h>
#include <stdint.h>
#include <time.h>

static inline double ss_clock_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Waits for a signal, or for less than a second to pass. */
static inline void ss_clock_wait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                 int64_t milliseconds) {
  const int64_t billion = 1000000000;
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  const int64_t nanoseconds = until.tv_nsec + milliseconds * 1000000;
  until.tv_sec += nanoseconds / billion;
  until.tv_nsec = nanoseconds % billion;
  pthread_cond_timedwait(condition, mutex, &until);
}

#endif
