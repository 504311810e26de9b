/* A slab is a StarPU handle over plain bytes: any size, with its copies cut from a pool.
 * Its host copies are as a rule not pinned, since that costs more than one transfer gains. */
#ifndef SS_TASK_DATA_SLAB_H
#define SS_TASK_DATA_SLAB_H

#include "src/task/data/replica.h"

#include <pthread.h>
#include <stdatomic.h>

/* With `home`, that host memory holds the slab's first value and must outlive it. Without, the slab
 * is first allocated where a task first writes it. */
ss_slab ss_slab_create(ss_pool *pool, int64_t bytes, void *home);

/* `columns` runs of `bytes` in a slab, `pitch` bytes apart. */
typedef struct ss_region {
  int64_t offset, bytes, columns, pitch;
  bool partial; /* the slab has other values too */
} ss_region;

/* A slab whose home is a region of `array`, which is on `node`. What lies between the runs is never
 * touched. Unless that is the host, `spare` is as large, and takes the host's copy. */
ss_slab ss_slab_wrap(ss_pool *pool, ss_region region, uint32_t node, void *array, void *spare);

/* The bytes from the start of the first run to the end of the last. */
static inline int64_t ss_region_reach(ss_region region) {
  return region.bytes > 0 && region.columns > 0 ? (region.columns - 1) * region.pitch + region.bytes
                                                : 0;
}

/* A slab without a value, which only orders the tasks that name it. */
ss_slab ss_slab_create_token(void);

/* Waits for the slab's tasks, and drops its value. NULL does nothing. */
void ss_slab_destroy(ss_slab slab);

/* Returns the slab's memory to the pool once the tasks submitted so far are done with it. */
void ss_slab_discard(ss_slab slab);

/* Says that a slab is not needed again soon, so that a pager moves it to the host before others. */
void ss_slab_wont_use(ss_slab slab);

/* Waits for the slab's tasks and gives its host copy, until the release. */
void *ss_slab_acquire(ss_slab slab, enum starpu_data_access_mode mode);
void ss_slab_release(ss_slab slab);
/* Starts the copy that ss_slab_acquire() would wait for, after the tasks submitted so far. */
void ss_slab_send_home(ss_slab slab);

/* Copy the whole slab, `columns` packed runs of `bytes`, from or to a caller's host or device
 * array whose runs are `pitch` bytes apart. */
starsolve_status ss_slab_write(ss_slab slab, int64_t bytes, int64_t columns, const void *source,
                               int64_t pitch);
starsolve_status ss_slab_read(ss_slab slab, int64_t bytes, int64_t columns, void *target,
                              int64_t pitch);

/* The same for a region. Only a partial one's own bytes are moved. */
starsolve_status ss_slab_write_region(ss_slab slab, ss_region region, const void *source,
                                      int64_t pitch);
starsolve_status ss_slab_read_region(ss_slab slab, ss_region region, void *target, int64_t pitch);

/* The host's node, or a GPU's: that of the slab's home, or else the first. */
uint32_t ss_slab_node(ss_slab slab, bool on_device);

/* Makes sure of memory for a copy, so that an acquire there does not wait for ever. */
starsolve_status ss_slab_reserve(ss_slab slab, bool on_device);

/* Waits for the slab's tasks and gives its copy on that side, while the workers may pause. */
void *ss_slab_take(ss_slab slab, bool on_device, enum starpu_data_access_mode mode);
void ss_slab_give_back(ss_slab slab, bool on_device);

/* From now on the slab reads as zeros while it has no value. */
void ss_slab_default_to_zero(ss_slab slab);

/* Where a slab's value will be once the tasks submitted so far have run. */
typedef enum ss_residence {
  SS_VALID_ON_HOST = 1,
  SS_VALID_ON_DEVICE = 2,
  SS_WRITTEN_ON_DEVICE = 4
} ss_residence;

/* What is kept with a slab that the library's caller can reach. */
typedef struct ss_slab_notes {
  atomic_int residence; /* 0 if it is unknown */
  /* The caller's acquires. They share at most one of StarPU's on each side, host and device. */
  pthread_mutex_t mutex; /* recursive */
  atomic_int holds, modes[2];
  void *pointers[2];
  int32_t pins;
  _Atomic(ss_slab) results; /* NULL, or a small slab for sums over this one, which goes with it */
} ss_slab_notes;

/* Makes the notes if there are none yet. NULL if that fails. */
ss_slab_notes *ss_slab_keep_notes(ss_slab slab);
/* NULL if there are none. */
ss_slab_notes *ss_slab_get_notes(ss_slab slab);

/* Call it before each access is submitted. It updates the residence, if the slab has notes, and
 * limits the history. */
void ss_slab_note_use(ss_slab slab, bool on_device, enum starpu_data_access_mode mode);
/* Counts an access that is about to be submitted, and has StarPU forget finished reads. */
void ss_slab_limit_history(ss_slab slab, enum starpu_data_access_mode mode);
/* Bits of ss_residence: as noted, or else as they are now. */
int32_t ss_slab_residence(ss_slab slab);

/* While a slab with notes has pins, its copy on the device is not evicted. */
void ss_slab_add_pins(ss_slab slab, int32_t pins);

#endif
