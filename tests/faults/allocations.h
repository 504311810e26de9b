/* Allocations fail in turn. The call gives a status or recovers; made again, it succeeds; the story
 * ends with the same numbers; and nothing leaks. */
#ifndef TESTS_FAULTS_ALLOCATIONS_H
#define TESTS_FAULTS_ALLOCATIONS_H

#include "tests/faults/stories.h"

#include <signal.h>

enum { SAMPLED_TURNS = 4, ENDLESS = 1 << 30, PATIENCE = 60 };

static char running[256];

static void report_hang(int number) {
  _exit(write(STDOUT_FILENO, running, strlen(running)) < 0 ? 1 : number);
}

/* `turn` is the allocation that fails, from 1. */
static bool survives(const story *plot, manner how, int64_t turn, const char *device,
                     const stage *reference, int64_t *refusals) {
  const int64_t live = ss_memory_live_count();
  snprintf(running, sizeof running, "Bail out! a hang: %s %s, manner %d, allocation %lld\n",
           plot->name, plot->options, how, (long long)turn);
  signal(SIGALRM, report_hang);
  alarm(how == EACH_CALL ? 5 * PATIENCE : PATIENCE);
  ss_memory_keep_failing(how == GIVE_UP);
  fail_after(turn);
  const stage s = perform(plot, how, device, NULL, 0);
  fail_after(0);
  ss_memory_keep_failing(false);
  alarm(0);
  const int64_t leaked = ss_memory_live_count() - live;
  const bool right = !s.wrong && leaked == 0 && (s.stopped || agree(&s, reference));
  if (!right)
    tap_note("manner %d, allocation %lld: %.50s was refused, and %lld leaked", how, (long long)turn,
             s.refused, (long long)leaked);
  *refusals += s.refusals;
  return right;
}

/* To start afresh for each allocation takes long, so only a sweep does it for all of them. Ranks
 * cannot give up, since some calls fail on one rank alone. */
static void check_allocations(const story *plot, const char *device) {
  const stage reference = perform(plot, UNDISTURBED, device, NULL, 0);
  fail_after(ENDLESS);
  bool right = !reference.wrong && !perform(plot, UNDISTURBED, device, NULL, 0).wrong;
  double count = rank == ranks - 1 ? (double)(ENDLESS - ss_memory_fail_after(0)) : 0;
  ranks_sum(&count, 1);
  int64_t refusals = 0;
  double faults = right && !survives(plot, EACH_CALL, 0, device, &reference, &refusals);
  const int64_t step = sweeps ? 1 : 1 + (int64_t)count / SAMPLED_TURNS;
  for (int64_t turn = 1 + step / 2; turn <= (int64_t)count && right; turn += step) {
    faults += !survives(plot, REPEAT, turn, device, &reference, &refusals);
    faults += ranks == 1 && !survives(plot, GIVE_UP, turn, device, &reference, &refusals);
  }
  all_ok(right && faults == 0 && (refusals > 0 || rank < ranks - 1),
         "%s: %s %s: %.0f allocations, %lld refusals", device, plot->name, plot->options, count,
         (long long)refusals);
}

#endif
