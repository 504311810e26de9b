/* Chooses which extents of an arena to evict for a slab: the contiguous run with the least
 * estimated time of copying and waiting. */
#include "src/task/data/arena.h"

#include "src/base/memory.h"

#include <math.h>
#include <string.h>

ss_arena_extent *ss_arena_find(const ss_arena *arena, ss_slab slab) {
  for (ss_arena_extent *extent = arena->extents; extent < arena->extents + arena->count; extent++)
    if (extent->slab == slab && extent->state != SS_EXTENT_FREE)
      return extent;
  return NULL;
}

/* The copies that eviction would add. A cold slab would have been evicted in any case. */
static double seconds_to_move(const ss_arena_extent *extent) {
  const double each = 20e-6 + (double)extent->size / SS_LINK_RATE;
  if (extent->state == SS_EXTENT_FREE || extent->cold)
    return 0;
  return extent->state == SS_EXTENT_DIRTY ? 2 * each : each;
}

/* Tasks overlap, so an extent should be free a little early. Among equals the oldest goes. */
static double seconds_to_wait(const ss_arena *arena, double free_at) {
  const double overlap = 2e-3, age_weight = 1e-6;
  return SS_MAX(free_at + overlap - arena->clock, 0) + age_weight * free_at;
}

ss_range ss_arena_choose(const ss_arena *arena, int64_t size, bool packed) {
  ss_range best = {0, 0};
  double least = INFINITY;
  for (int32_t begin = 0; begin < arena->count && !(packed && best.end > 0); begin++) {
    double moving = 0, free_at = 0;
    for (int32_t last = begin; last < arena->count && !arena->extents[last].needed; last++) {
      const ss_arena_extent *extent = &arena->extents[last];
      moving += seconds_to_move(extent);
      free_at = SS_MAX(free_at, extent->free_at);
      const double seconds = moving + seconds_to_wait(arena, free_at);
      if (seconds >= least)
        break;
      if (extent->offset + extent->size - arena->extents[begin].offset >= size) {
        best = (ss_range){begin, last + 1};
        least = seconds;
        break;
      }
    }
  }
  return best;
}

ss_arena_extent *ss_arena_assign(ss_arena *arena, ss_range run, ss_slab slab, int64_t size) {
  ss_arena_extent *given = &arena->extents[run.begin];
  const ss_arena_extent last = arena->extents[run.end - 1];
  const int64_t end = given->offset + size, rest = last.offset + last.size - end;
  const int32_t after = run.begin + 1 + (rest > 0);
  memmove(arena->extents + after, arena->extents + run.end,
          (size_t)(arena->count - run.end) * sizeof(ss_arena_extent));
  arena->count += after - run.end;
  *given =
      (ss_arena_extent){slab, given->offset, size, SS_EXTENT_ASSIGNED, false, true, arena->clock};
  if (rest > 0)
    given[1] = (ss_arena_extent){last.slab, end, rest, SS_EXTENT_FREE, false, false, last.free_at};
  return given;
}
