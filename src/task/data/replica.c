/* Allocates, frees and copies the replicas of a slab when StarPU asks for it. */
#include "src/task/data/replica.h"

#include "src/task/cuda/device.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

/* The values of ss_replica.preallocation. */
enum { UNALLOCATED, PREALLOCATED, SETTLED };

static void register_replicas(ss_slab slab, int home_node, void *model) {
  for (int32_t node = 0; node < STARPU_MAXNODES; node++) {
    ss_replica *copy = ss_replica_on(slab, (uint32_t)node);
    *copy = *(const ss_replica *)model;
    if (node != home_node)
      copy->pointer = NULL;
    if (home_node >= 0 || !ss_pool_preallocates(copy->pool))
      copy->preallocation = SETTLED;
  }
}

static starpu_ssize_t allocate_replica(void *interface, unsigned node) {
  ss_replica *copy = interface;
  copy->block = copy->preallocation == PREALLOCATED
                    ? ss_pool_take_preallocated(copy->pool, copy->bytes, &copy->pointer)
                    : NULL;
  if (!copy->block)
    copy->block = ss_pool_take(copy->pool, node, copy->bytes, &copy->pointer);
  if (copy->block)
    copy->preallocation = SETTLED;
  return copy->block ? copy->bytes : -ENOMEM;
}

static void free_preallocated(const ss_replica *copy) {
  ss_block *block = ss_pool_take_preallocated(copy->pool, copy->bytes, &(void *){NULL});
  if (block)
    ss_pool_give_back(copy->pool, block);
}

static void unregister_replicas(ss_slab slab) {
  const ss_replica *copy = ss_replica_on(slab, STARPU_MAIN_RAM);
  if (copy->preallocation == PREALLOCATED)
    free_preallocated(copy);
}

static void free_replica(void *interface, unsigned node) {
  ss_replica *copy = interface;
  (void)node;
  ss_pool_give_back(copy->pool, copy->block);
  copy->block = NULL;
  copy->pointer = NULL;
}

static int copy_replica(void *source, unsigned source_node, void *target, unsigned target_node,
                        void *event) {
  const ss_replica *from = source, *to = target;
  const uintptr_t start = (uintptr_t)from->pointer, end = (uintptr_t)to->pointer;
  const size_t run = (size_t)(from->pitch ? from->run : from->bytes), pitch = (size_t)from->pitch;
  const size_t runs = pitch ? (size_t)from->bytes / pitch + 1 : 1;
  starpu_interface_data_copy(source_node, target_node, runs * run);
  /* StarPU's copies take each side's memory to be of its node's kind. */
  if (ss_block_overflows(from->block) || ss_block_overflows(to->block)) {
    const int64_t step = (int64_t)(pitch ? pitch : run);
    ss_device_copy(to->pointer, step, from->pointer, step, (int64_t)run, (int64_t)runs);
    return event ? -EAGAIN : 0;
  }
  if (runs > 1 && pitch <= INT32_MAX) /* CUDA's limit */
    return starpu_interface_copy2d(start, 0, source_node, end, 0, target_node, run, runs, pitch,
                                   pitch, event);
  int pending = 0;
  for (size_t j = 0; j < runs; j++)
    if (starpu_interface_copy(start, j * pitch, source_node, end, j * pitch, target_node, run,
                              event))
      pending = -EAGAIN;
  return pending;
}

static void *replica_pointer(void *interface, unsigned node) {
  (void)node;
  return ((const ss_replica *)interface)->pointer;
}

static size_t slab_size(ss_slab slab) {
  return (size_t)ss_replica_on(slab, STARPU_MAIN_RAM)->bytes;
}

static uint32_t slab_footprint(ss_slab slab) {
  return starpu_hash_crc32c_be((uint32_t)slab_size(slab), 0);
}

static int interchangeable(void *first, void *second) {
  const ss_replica *a = first, *b = second;
  return a->bytes == b->bytes && a->pool == b->pool;
}

static starpu_ssize_t describe(void *interface, char *text, size_t size) {
  return snprintf(text, size, "S%lld", (long long)((const ss_replica *)interface)->bytes);
}

static const struct starpu_data_copy_methods copy_methods = {.any_to_any = copy_replica};

static struct starpu_data_interface_ops operations = {
    .register_data_handle = register_replicas,
    .unregister_data_handle = unregister_replicas,
    .allocate_data_on_node = allocate_replica,
    .free_data_on_node = free_replica,
    .copy_methods = &copy_methods,
    .to_pointer = replica_pointer,
    .get_size = slab_size,
    .footprint = slab_footprint,
    .compare = interchangeable,
    .describe = describe,
    .interfaceid = STARPU_UNKNOWN_INTERFACE_ID,
    .interface_size = sizeof(ss_replica),
    .dontcache = 1, /* the pool is the cache */
    .name = "STARSOLVE_SLAB",
};

bool ss_slab_is_token(ss_slab slab) {
  return starpu_data_get_interface_id(slab) != operations.interfaceid;
}

ss_slab ss_slab_register(ss_replica model, int home_node) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* StarPU's table of types has none */
  ss_slab slab = NULL;
  pthread_mutex_lock(&mutex);
  starpu_data_register(&slab, home_node, &model, &operations);
  pthread_mutex_unlock(&mutex);
  return slab;
}

ss_pager *ss_slab_pager(ss_slab slab) {
  return ss_slab_is_token(slab) ? NULL : ss_replica_on(slab, STARPU_MAIN_RAM)->pager;
}

void ss_slab_point(ss_slab slab, uint32_t node, void *address) {
  ss_replica_on(slab, node)->pointer = address;
}

void *ss_slab_pointer(void *buffer) {
  return ((const ss_replica *)buffer)->pointer;
}

int64_t ss_slab_bytes(ss_slab slab) {
  return (int64_t)slab_size(slab);
}

static bool set_preallocation(ss_replica *copy, int32_t preallocation) {
  int32_t seen = UNALLOCATED;
  return __atomic_compare_exchange_n(&copy->preallocation, &seen, preallocation, false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

starsolve_status ss_slab_preallocate(ss_slab slab) {
  if (ss_slab_is_token(slab))
    return STARSOLVE_SUCCESS;
  ss_replica *copy = ss_replica_on(slab, STARPU_MAIN_RAM);
  if (__atomic_load_n(&copy->preallocation, __ATOMIC_RELAXED) != UNALLOCATED)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_pool_preallocate(copy->pool, copy->bytes));
  if (!set_preallocation(copy, PREALLOCATED))
    free_preallocated(copy);
  return STARSOLVE_SUCCESS;
}

void ss_slab_skip_preallocation(ss_slab slab) {
  if (!ss_slab_is_token(slab))
    set_preallocation(ss_replica_on(slab, STARPU_MAIN_RAM), SETTLED);
}
