/* The extents of a pager's arena, and the slab that each will hold once the tasks submitted so
 * far have run. */
#ifndef SS_TASK_DATA_ARENA_H
#define SS_TASK_DATA_ARENA_H

#include "src/base/range.h"
#include "src/task/data/replica.h"

/* Bytes a second between a GPU and pinned memory, for estimates. */
#define SS_LINK_RATE 4e10

typedef enum ss_arena_extent_state {
  SS_EXTENT_FREE,     /* its slab, if it has one, is the last to have used it */
  SS_EXTENT_ASSIGNED, /* no task has brought the value yet */
  SS_EXTENT_CLEAN,
  SS_EXTENT_DIRTY /* the host has no copy */
} ss_arena_extent_state;

typedef struct ss_arena_extent {
  ss_slab slab;
  int64_t offset, size;
  ss_arena_extent_state state;
  bool cold;      /* it is not needed again soon */
  bool needed;    /* by the task being submitted */
  double free_at; /* on the arena's clock */
} ss_arena_extent;

typedef struct ss_arena {
  ss_arena_extent *extents; /* in address order; they tile the arena */
  int32_t count;
  int64_t capacity;
  double clock; /* estimated seconds of the tasks so far */
} ss_arena;

/* The extent that holds a slab, or NULL. */
ss_arena_extent *ss_arena_find(const ss_arena *arena, ss_slab slab);

/* The run of extents, none of them needed, that gives `size` bytes for the least waiting and
 * copying; or if `packed`, the first. It is empty if there is none. */
ss_range ss_arena_choose(const ss_arena *arena, int64_t size, bool packed);

/* Assigns the start of a run to a slab, and leaves the rest free. The capacity must allow one more
 * extent. */
ss_arena_extent *ss_arena_assign(ss_arena *arena, ss_range run, ss_slab slab, int64_t size);

#endif
