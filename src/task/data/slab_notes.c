/* Tracks where a slab's value will be valid, and bounds StarPU's list of its past readers. The
 * notes are the handle's user data. */
#include "src/base/memory.h"
#include "src/task/data/slab.h"
#include "src/task/runtime/machine.h"

/* Each costs 32 bytes, and freeing them all costs about as much as a task. */
enum { MOST_LISTED_READS = 64 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

ss_slab_notes *ss_slab_get_notes(ss_slab slab) {
  return starpu_data_get_user_data(slab);
}

ss_slab_notes *ss_slab_keep_notes(ss_slab slab) {
  pthread_mutex_lock(&mutex);
  ss_slab_notes *notes = ss_slab_get_notes(slab);
  if (!notes && !SS_NEW_ZEROED(notes, 1)) {
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&notes->mutex, &recursive);
    pthread_mutexattr_destroy(&recursive);
    starpu_data_set_user_data(slab, notes);
  }
  pthread_mutex_unlock(&mutex);
  return notes;
}

/* A StarPU that can trace lists a handle's finished readers, until the handle is used in another
 * mode. For a matrix or a factor that is never. So take the slab in a mode that differs from
 * STARPU_R by a flag alone, on no node, and only if it is idle: that moves nothing and orders
 * nothing, and the next read frees the list. The mutex keeps a caller's acquire on another thread,
 * which may last, from coming between StarPU's test for idleness and its lock. */
static bool forget_readers(ss_slab slab) {
  ss_slab_notes *notes = ss_slab_get_notes(slab);
  const bool may_acquire = starpu_worker_get_id() < 0;
  if (!may_acquire || (notes && pthread_mutex_trylock(&notes->mutex) != 0))
    return false;
  const bool is_idle =
      starpu_data_acquire_on_node_try(slab, STARPU_ACQUIRE_NO_NODE, STARPU_R | STARPU_NOPLAN) == 0;
  if (is_idle)
    starpu_data_release_on_node(slab, STARPU_ACQUIRE_NO_NODE);
  if (notes)
    pthread_mutex_unlock(&notes->mutex);
  return is_idle;
}

void ss_slab_limit_history(ss_slab slab, enum starpu_data_access_mode mode) {
  if (ss_slab_is_token(slab)) { /* it has no place for a count */
    if (mode == STARPU_R)
      forget_readers(slab);
    return;
  }
  int32_t *reads = &ss_replica_on(slab, STARPU_MAIN_RAM)->reads;
  const int32_t before = __atomic_load_n(reads, __ATOMIC_RELAXED);
  const bool restarts = mode != STARPU_R || (before == MOST_LISTED_READS && forget_readers(slab));
  __atomic_store_n(reads, restarts ? 0 : SS_MIN(before + 1, MOST_LISTED_READS), __ATOMIC_RELAXED);
}

void ss_slab_note_use(ss_slab slab, bool on_device, enum starpu_data_access_mode mode) {
  ss_slab_notes *notes = ss_slab_get_notes(slab);
  const int32_t side = on_device ? SS_VALID_ON_DEVICE : SS_VALID_ON_HOST;
  ss_slab_limit_history(slab, mode);
  if (notes && (mode & STARPU_W))
    notes->residence = side | (on_device ? SS_WRITTEN_ON_DEVICE : 0);
  else if (notes && notes->residence != 0)
    notes->residence |= side;
}

static bool is_valid_now(ss_slab slab, bool on_device) {
  int valid = 0;
  starpu_data_query_status(slab, (int)ss_slab_node(slab, on_device), NULL, &valid, NULL);
  return valid;
}

int32_t ss_slab_residence(ss_slab slab) {
  const ss_slab_notes *notes = ss_slab_get_notes(slab);
  if (notes && notes->residence != 0)
    return notes->residence;
  if (ss_runtime_machine()->cuda_workers == 0 || !is_valid_now(slab, true))
    return SS_VALID_ON_HOST;
  return SS_VALID_ON_DEVICE | (is_valid_now(slab, false) ? SS_VALID_ON_HOST : SS_WRITTEN_ON_DEVICE);
}

/* StarPU never evicts a copy that it writes through to. */
void ss_slab_add_pins(ss_slab slab, int32_t pins) {
  ss_slab_notes *notes = ss_slab_get_notes(slab);
  pthread_mutex_lock(&mutex);
  notes->pins += pins;
  starpu_data_set_wt_mask(slab, notes->pins > 0 ? 1U << ss_slab_node(slab, true) : 0);
  pthread_mutex_unlock(&mutex);
}
