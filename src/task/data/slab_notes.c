/* What is kept with a slab, as StarPU's user data. */
#include "src/base/memory.h"
#include "src/task/data/slab.h"
#include "src/task/start/runtime.h"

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
