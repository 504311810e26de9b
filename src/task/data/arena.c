#include "src/task/data/arena.h"

#include "src/base/memory.h"

#include <math.h>
#include <string.h>

ss_seat *ss_arena_find(const ss_arena *arena, ss_slab slab) {
  for (ss_seat *seat = arena->seats; seat < arena->seats + arena->count; seat++)
    if (seat->slab == slab && seat->state != SS_SEAT_VACANT)
      return seat;
  return NULL;
}

/* The copies that leaving would add. A resting slab would have had to leave in any case. */
static double seconds_to_move(const ss_seat *seat) {
  const double each = 20e-6 + (double)seat->size / SS_LINK_RATE;
  if (seat->state == SS_SEAT_VACANT || seat->resting)
    return 0;
  return seat->state == SS_SEAT_DIRTY ? 2 * each : each;
}

/* Tasks overlap, so a seat should be free a little early. Among equals the oldest goes. */
static double seconds_to_wait(const ss_arena *arena, double free_at) {
  const double overlap = 2e-3, age_weight = 1e-6;
  return SS_MAX(free_at + overlap - arena->clock, 0) + age_weight * free_at;
}

ss_range ss_arena_choose(const ss_arena *arena, int64_t size, bool packed) {
  ss_range best = {0, 0};
  double least = INFINITY;
  for (int32_t begin = 0; begin < arena->count && !(packed && best.end > 0); begin++) {
    double moving = 0, free_at = 0;
    for (int32_t last = begin; last < arena->count && !arena->seats[last].needed; last++) {
      const ss_seat *seat = &arena->seats[last];
      moving += seconds_to_move(seat);
      free_at = SS_MAX(free_at, seat->free_at);
      const double seconds = moving + seconds_to_wait(arena, free_at);
      if (seconds >= least)
        break;
      if (seat->offset + seat->size - arena->seats[begin].offset >= size) {
        best = (ss_range){begin, last + 1};
        least = seconds;
        break;
      }
    }
  }
  return best;
}

ss_seat *ss_arena_give(ss_arena *arena, ss_range run, ss_slab slab, int64_t size) {
  ss_seat *given = &arena->seats[run.begin];
  const ss_seat last = arena->seats[run.end - 1];
  const int64_t end = given->offset + size, rest = last.offset + last.size - end;
  const int32_t after = run.begin + 1 + (rest > 0);
  memmove(arena->seats + after, arena->seats + run.end,
          (size_t)(arena->count - run.end) * sizeof(ss_seat));
  arena->count += after - run.end;
  *given = (ss_seat){slab, given->offset, size, SS_SEAT_GIVEN, false, true, arena->clock};
  if (rest > 0)
    given[1] = (ss_seat){last.slab, end, rest, SS_SEAT_VACANT, false, false, last.free_at};
  return given;
}
