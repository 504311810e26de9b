/* Times the broadcast and the reduction of a star forest, such as run:1000 or random:1000.
 *
 * Each rank has so many roots and leaves. In "run" its leaves are the next rank's roots, in order;
 * in "random" each leaf has a random root of a random rank. The result is read on the host after
 * every operation or, for the queued figures, only after a batch. */
#include "bench/scatter/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reduces, queues;

static void move(int64_t count) {
  for (int64_t k = 1; k <= count; k++) {
    driver_move(reduces);
    if (!queues || k == count)
      driver_read(reduces, 1);
  }
}

static double value_of(int32_t owner, int32_t index) {
  return (owner * 31 + index) % 1000;
}

/* A broadcast must give the leaves `taken` in all, and a reduction must add that to the roots. */
static bool is_wrong(int32_t size, double taken) {
  const double before = driver_read(true, size);
  driver_move(false);
  const double missed = driver_read(false, size) != taken;
  driver_move(true);
  double sums[] = {missed, driver_read(true, size) - before - taken};
  ranks_sum(sums, 2);
  return sums[0] != 0 || sums[1] != 0;
}

void measure(const char *name) {
  const bool is_random = strncmp(name, "random:", 7) == 0;
  int32_t size = 0;
  if (sscanf(name, is_random ? "random:%9d" : "run:%9d", &size) != 1 || size < 1)
    die("%s is not a forest like run:1000 or random:1000", name);
  int32_t *owner = allocate(size, sizeof *owner), *index = allocate(size, sizeof *index);
  double *roots = allocate(size, sizeof *roots), taken = 0;
  uint64_t state = (uint64_t)ranks_own() + 1;
  for (int32_t k = 0; k < size; k++) {
    owner[k] = is_random ? (int32_t)(next_random(&state) * ranks_count())
                         : (ranks_own() + 1) % ranks_count();
    index[k] = is_random ? (int32_t)(next_random(&state) * size) : k;
    roots[k] = value_of(ranks_own(), k);
    taken += value_of(owner[k], index[k]);
  }
  driver_open(size, owner, index, roots);
  record("wrong", is_wrong(size, taken));
  const char *const names[] = {"broadcast", "reduce", "queued_broadcast", "queued_reduce"};
  for (int32_t k = 0; k < 4; k++) {
    reduces = k % 2;
    queues = k >= 2;
    record(names[k], time_batches(move));
  }
  driver_close();
  free(owner);
  free(index);
  free(roots);
}
