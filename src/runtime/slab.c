#include "src/runtime/slab.h"

#include "src/runtime/activity.h"
#include "src/runtime/device.h"
#include "src/runtime/runtime.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* A slab's copy on one memory node. */
typedef struct {
  void *pointer;
  int64_t bytes;
  ss_pool *pool;
  ss_block *block;
} replica;

static replica *replica_on(ss_slab slab, uint32_t node) {
  return starpu_data_get_interface_on_node(slab, node);
}

static void register_replicas(ss_slab slab, int home_node, void *model) {
  for (int32_t node = 0; node < STARPU_MAXNODES; node++) {
    replica *copy = replica_on(slab, (uint32_t)node);
    *copy = *(const replica *)model;
    if (node != home_node)
      copy->pointer = NULL;
  }
}

static starpu_ssize_t allocate_replica(void *interface, unsigned node) {
  replica *copy = interface;
  copy->block = ss_pool_take(copy->pool, node, copy->bytes, &copy->pointer);
  return copy->block ? copy->bytes : -ENOMEM;
}

static void free_replica(void *interface, unsigned node) {
  replica *copy = interface;
  (void)node;
  ss_pool_give_back(copy->pool, copy->block);
  copy->block = NULL;
  copy->pointer = NULL;
}

static int copy_replica(void *source, unsigned source_node, void *target, unsigned target_node,
                        void *event) {
  const replica *from = source, *to = target;
  starpu_interface_data_copy(source_node, target_node, (size_t)from->bytes);
  return starpu_interface_copy((uintptr_t)from->pointer, 0, source_node, (uintptr_t)to->pointer, 0,
                               target_node, (size_t)from->bytes, event);
}

static void *replica_pointer(void *interface, unsigned node) {
  (void)node;
  return ((const replica *)interface)->pointer;
}

static size_t slab_size(ss_slab slab) {
  return (size_t)replica_on(slab, STARPU_MAIN_RAM)->bytes;
}

static uint32_t slab_footprint(ss_slab slab) {
  return starpu_hash_crc32c_be((uint32_t)slab_size(slab), 0);
}

static int interchangeable(void *first, void *second) {
  const replica *a = first, *b = second;
  return a->bytes == b->bytes && a->pool == b->pool;
}

static starpu_ssize_t describe(void *interface, char *text, size_t size) {
  return snprintf(text, size, "S%lld", (long long)((const replica *)interface)->bytes);
}

static const struct starpu_data_copy_methods copy_methods = {.any_to_any = copy_replica};

static struct starpu_data_interface_ops operations = {
    .register_data_handle = register_replicas,
    .allocate_data_on_node = allocate_replica,
    .free_data_on_node = free_replica,
    .copy_methods = &copy_methods,
    .to_pointer = replica_pointer,
    .get_size = slab_size,
    .footprint = slab_footprint,
    .compare = interchangeable,
    .describe = describe,
    .interfaceid = STARPU_UNKNOWN_INTERFACE_ID,
    .interface_size = sizeof(replica),
    .dontcache = 1, /* the pool is the cache */
    .name = "STARSOLVE_SLAB",
};

ss_slab ss_slab_create(ss_pool *pool, int64_t bytes, void *home) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* StarPU's table of types has none */
  replica model = {home, bytes > 0 ? bytes : 1, pool, NULL};
  ss_slab slab = NULL;
  pthread_mutex_lock(&mutex);
  starpu_data_register(&slab, home ? STARPU_MAIN_RAM : -1, &model, &operations);
  pthread_mutex_unlock(&mutex);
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
  ss_activity_hold();
  starpu_data_unregister_no_coherency(slab);
  ss_activity_release();
}

void ss_slab_discard(ss_slab slab) {
  starpu_data_invalidate_submit(slab);
}

void *ss_slab_pointer(void *buffer) {
  return ((const replica *)buffer)->pointer;
}

static void *acquire_on(ss_slab slab, uint32_t node, enum starpu_data_access_mode mode) {
  ss_activity_hold();
  starpu_data_acquire_on_node(slab, (int)node, mode);
  return replica_on(slab, node)->pointer;
}

static void release_on(ss_slab slab, uint32_t node) {
  starpu_data_release_on_node(slab, (int)node);
  ss_activity_release();
}

void *ss_slab_acquire(ss_slab slab, enum starpu_data_access_mode mode) {
  return acquire_on(slab, STARPU_MAIN_RAM, mode);
}

void ss_slab_release(ss_slab slab) {
  release_on(slab, STARPU_MAIN_RAM);
}

/* A caller's device array meets the slab on the GPU, if the slab is there or has room to be. */
static uint32_t meeting_node(ss_slab slab, bool on_device) {
  const uint32_t node = ss_runtime_machine()->device_node;
  if (on_device && (starpu_data_test_if_allocated_on_node(slab, node) ||
                    (int64_t)slab_size(slab) < ss_device_free_bytes() / 2))
    return node;
  return STARPU_MAIN_RAM;
}

static starsolve_status copy_runs(bool on_device, char *target, int64_t target_pitch,
                                  const char *source, int64_t source_pitch, int64_t bytes,
                                  int64_t columns) {
  if (on_device)
    return ss_device_copy(target, target_pitch, source, source_pitch, bytes, columns);
  for (int64_t j = 0; j < columns; j++)
    memcpy(target + j * target_pitch, source + j * source_pitch, (size_t)bytes);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_slab_write(ss_slab slab, int64_t bytes, int64_t columns, const void *source,
                               int64_t pitch) {
  if (bytes == 0 || columns == 0)
    return STARSOLVE_SUCCESS;
  const bool on_device = ss_device_owns(source);
  const uint32_t node = meeting_node(slab, on_device);
  const starsolve_status status =
      copy_runs(on_device, acquire_on(slab, node, STARPU_W), bytes, source, pitch, bytes, columns);
  release_on(slab, node);
  return status;
}

starsolve_status ss_slab_read(ss_slab slab, int64_t bytes, int64_t columns, void *target,
                              int64_t pitch) {
  if (bytes == 0 || columns == 0)
    return STARSOLVE_SUCCESS;
  const bool on_device = ss_device_owns(target);
  const uint32_t node = meeting_node(slab, on_device);
  const starsolve_status status =
      copy_runs(on_device, target, pitch, acquire_on(slab, node, STARPU_R), bytes, bytes, columns);
  release_on(slab, node);
  return status;
}
