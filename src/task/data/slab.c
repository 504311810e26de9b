/* Creates and destroys slabs, and gives the calling thread access to their values. */
#include "src/task/data/slab.h"

#include "src/base/memory.h"
#include "src/task/cuda/device.h"
#include "src/task/data/pager.h"
#include "src/task/runtime/activity.h"
#include "src/task/runtime/machine.h"

#include <string.h>

ss_slab ss_slab_create(ss_pool *pool, int64_t bytes, void *home) {
  ss_pager *pager = home ? NULL : ss_pool_pager_for(pool, bytes);
  ss_slab slab = ss_slab_register(
      (ss_replica){.pointer = home, .bytes = SS_MAX(bytes, 1), .pool = pool, .pager = pager},
      home ? STARPU_MAIN_RAM : -1);
  for (int32_t device = 0; pager && device < ss_pager_devices(pager); device++)
    starpu_data_ptr_register(slab, ss_runtime_machine()->device_nodes[device]);
  return slab;
}

ss_slab ss_slab_wrap(ss_pool *pool, ss_region region, uint32_t node, void *array, void *spare) {
  const bool has_gaps = region.columns > 1 && region.pitch > region.bytes;
  ss_slab slab =
      ss_slab_register((ss_replica){array, ss_region_reach(region), pool, NULL, region.bytes,
                                    has_gaps ? region.pitch : 0, NULL, 0, 0},
                       (int)node);
  if (node != STARPU_MAIN_RAM) {
    starpu_data_ptr_register(slab, STARPU_MAIN_RAM);
    ss_replica_on(slab, STARPU_MAIN_RAM)->pointer = spare;
  }
  return slab;
}

ss_slab ss_slab_create_token(void) {
  ss_slab token = NULL;
  starpu_void_data_register(&token);
  return token;
}

void ss_slab_destroy(ss_slab slab) {
  if (!slab)
    return;
  ss_slab_notes *notes = ss_slab_get_notes(slab);
  ss_activity_hold();
  if (ss_slab_pager(slab))
    ss_pager_forget(ss_slab_pager(slab), slab);
  if (notes && notes->results)
    starpu_data_unregister_no_coherency(notes->results);
  starpu_data_unregister_no_coherency(slab);
  ss_activity_release();
  if (notes)
    pthread_mutex_destroy(&notes->mutex);
  ss_free(notes);
}

void ss_slab_discard(ss_slab slab) {
  ss_slab_limit_history(slab, STARPU_W);
  if (ss_slab_pager(slab))
    ss_pager_discard(ss_slab_pager(slab), slab);
  else
    starpu_data_invalidate_submit(slab);
}

static void release_at_once(void *slab) {
  starpu_data_release(slab);
}

void ss_slab_send_home(ss_slab slab) {
  starpu_data_acquire_cb(slab, STARPU_R, release_at_once, slab);
}

void ss_slab_wont_use(ss_slab slab) {
  if (ss_slab_pager(slab))
    ss_pager_wont_use(ss_slab_pager(slab), slab);
}

uint32_t ss_slab_node(ss_slab slab, bool on_device) {
  const int home = starpu_data_get_home_node(slab);
  if (!on_device)
    return STARPU_MAIN_RAM;
  return home > STARPU_MAIN_RAM ? (uint32_t)home : ss_runtime_machine()->device_node;
}

starsolve_status ss_slab_reserve(ss_slab slab, bool on_device) {
  if (!on_device && ss_pool_preallocates(ss_replica_on(slab, STARPU_MAIN_RAM)->pool))
    return ss_slab_preallocate(slab);
  const uint32_t node = ss_slab_node(slab, on_device);
  if (starpu_data_test_if_allocated_on_node(slab, node))
    return STARSOLVE_SUCCESS;
  return ss_pool_reserve(ss_replica_on(slab, STARPU_MAIN_RAM)->pool, node, ss_slab_bytes(slab));
}

void *ss_slab_take(ss_slab slab, bool on_device, enum starpu_data_access_mode mode) {
  const uint32_t node = ss_slab_node(slab, on_device);
  ss_slab_note_use(slab, on_device, mode);
  ss_activity_hold();
  starpu_data_acquire_on_node(slab, (int)node, mode);
  ss_activity_release();
  return ss_replica_on(slab, node)->pointer;
}

void ss_slab_give_back(ss_slab slab, bool on_device) {
  ss_activity_hold();
  starpu_data_release_on_node(slab, (int)ss_slab_node(slab, on_device));
  ss_activity_release();
}

void *ss_slab_acquire(ss_slab slab, enum starpu_data_access_mode mode) {
  ss_activity_hold();
  return ss_slab_take(slab, false, mode);
}

void ss_slab_release(ss_slab slab) {
  ss_slab_give_back(slab, false);
  ss_activity_release();
}

static void clear_on_cpu(void *buffers[], void *unused) {
  const ss_replica *copy = buffers[0];
  (void)unused;
  memset(copy->pointer, 0, (size_t)copy->bytes);
}

static void clear_on_cuda(void *buffers[], void *unused) {
  const ss_replica *copy = buffers[0];
  (void)unused;
  ss_device_clear(copy->pointer, copy->bytes);
}

void ss_slab_default_to_zero(ss_slab slab) {
  static struct starpu_codelet clear = {.where = STARPU_CPU | STARPU_CUDA,
                                        .cpu_funcs = {clear_on_cpu},
                                        .cuda_funcs = {clear_on_cuda},
                                        .nbuffers = 1,
                                        .modes = {STARPU_W},
                                        .name = "clear"};
  if (starpu_data_get_home_node(slab) < 0)
    starpu_data_set_reduction_methods(slab, NULL, &clear);
}
