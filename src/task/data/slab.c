#include "src/task/data/slab.h"

#include "src/base/memory.h"
#include "src/task/activity.h"
#include "src/task/cuda/device_access.h"
#include "src/task/data/pager.h"
#include "src/task/start/runtime.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { UNPROMISED, PROMISED, NEEDS_NO_PROMISE };

/* Each costs 32 bytes, and freeing them all costs about as much as a task. */
enum { MOST_LISTED_READS = 64 };

/* A slab's copy on one memory node. */
typedef struct {
  void *pointer;
  int64_t bytes;
  ss_pool *pool;
  ss_block *block;
  int64_t run, pitch; /* 0 unless only a run of each pitch is ours */
  ss_pager *pager;
  int32_t promise; /* of the host's copy */
  int32_t reads;   /* in the host's copy: those that StarPU may remember, roughly */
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
    if (home_node >= 0 || !ss_pool_makes_promises(copy->pool))
      copy->promise = NEEDS_NO_PROMISE;
  }
}

static starpu_ssize_t allocate_replica(void *interface, unsigned node) {
  replica *copy = interface;
  copy->block = copy->promise == PROMISED
                    ? ss_pool_take_promised(copy->pool, copy->bytes, &copy->pointer)
                    : NULL;
  if (!copy->block)
    copy->block = ss_pool_take(copy->pool, node, copy->bytes, &copy->pointer);
  if (copy->block)
    copy->promise = NEEDS_NO_PROMISE;
  return copy->block ? copy->bytes : -ENOMEM;
}

static void break_promise(const replica *copy) {
  ss_block *block = ss_pool_take_promised(copy->pool, copy->bytes, &(void *){NULL});
  if (block)
    ss_pool_give_back(copy->pool, block);
}

static void unregister_replicas(ss_slab slab) {
  const replica *copy = replica_on(slab, STARPU_MAIN_RAM);
  if (copy->promise == PROMISED)
    break_promise(copy);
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
    .interface_size = sizeof(replica),
    .dontcache = 1, /* the pool is the cache */
    .name = "STARSOLVE_SLAB",
};

static bool is_token(ss_slab slab) {
  return starpu_data_get_interface_id(slab) != operations.interfaceid;
}

static ss_slab register_slab(replica model, int home_node) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* StarPU's table of types has none */
  ss_slab slab = NULL;
  pthread_mutex_lock(&mutex);
  starpu_data_register(&slab, home_node, &model, &operations);
  pthread_mutex_unlock(&mutex);
  return slab;
}

ss_slab ss_slab_create(ss_pool *pool, int64_t bytes, void *home) {
  ss_pager *pager = home ? NULL : ss_pool_pager_for(pool, bytes);
  ss_slab slab = register_slab(
      (replica){.pointer = home, .bytes = SS_MAX(bytes, 1), .pool = pool, .pager = pager},
      home ? STARPU_MAIN_RAM : -1);
  for (int32_t device = 0; pager && device < ss_pager_devices(pager); device++)
    starpu_data_ptr_register(slab, ss_runtime_machine()->device_nodes[device]);
  return slab;
}

ss_slab ss_slab_wrap(ss_pool *pool, ss_region region, uint32_t node, void *array, void *spare) {
  const bool has_gaps = region.columns > 1 && region.pitch > region.bytes;
  ss_slab slab = register_slab((replica){array, ss_region_reach(region), pool, NULL, region.bytes,
                                         has_gaps ? region.pitch : 0, NULL, UNPROMISED, 0},
                               (int)node);
  if (node != STARPU_MAIN_RAM) {
    starpu_data_ptr_register(slab, STARPU_MAIN_RAM);
    replica_on(slab, STARPU_MAIN_RAM)->pointer = spare;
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
  if (is_token(slab)) { /* it has no place for a count */
    if (mode == STARPU_R)
      forget_readers(slab);
    return;
  }
  int32_t *reads = &replica_on(slab, STARPU_MAIN_RAM)->reads;
  const int32_t before = __atomic_load_n(reads, __ATOMIC_RELAXED);
  const bool restarts = mode != STARPU_R || (before == MOST_LISTED_READS && forget_readers(slab));
  __atomic_store_n(reads, restarts ? 0 : SS_MIN(before + 1, MOST_LISTED_READS), __ATOMIC_RELAXED);
}

void ss_slab_discard(ss_slab slab) {
  ss_slab_limit_history(slab, STARPU_W);
  if (ss_slab_pager(slab))
    ss_pager_discard(ss_slab_pager(slab), slab);
  else
    starpu_data_invalidate_submit(slab);
}

void ss_slab_rest(ss_slab slab) {
  if (ss_slab_pager(slab))
    ss_pager_rest(ss_slab_pager(slab), slab);
}

ss_pager *ss_slab_pager(ss_slab slab) {
  return is_token(slab) ? NULL : replica_on(slab, STARPU_MAIN_RAM)->pager;
}

void ss_slab_point(ss_slab slab, uint32_t node, void *address) {
  replica_on(slab, node)->pointer = address;
}

void *ss_slab_pointer(void *buffer) {
  return ((const replica *)buffer)->pointer;
}

int64_t ss_slab_bytes(ss_slab slab) {
  return (int64_t)slab_size(slab);
}

uint32_t ss_slab_node(ss_slab slab, bool on_device) {
  const int home = starpu_data_get_home_node(slab);
  if (!on_device)
    return STARPU_MAIN_RAM;
  return home > STARPU_MAIN_RAM ? (uint32_t)home : ss_runtime_machine()->device_node;
}

static bool settle_promise(replica *copy, int32_t promise) {
  int32_t seen = UNPROMISED;
  return __atomic_compare_exchange_n(&copy->promise, &seen, promise, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}

starsolve_status ss_slab_promise(ss_slab slab) {
  if (is_token(slab))
    return STARSOLVE_SUCCESS;
  replica *copy = replica_on(slab, STARPU_MAIN_RAM);
  if (__atomic_load_n(&copy->promise, __ATOMIC_RELAXED) != UNPROMISED)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_pool_promise(copy->pool, copy->bytes));
  if (!settle_promise(copy, PROMISED))
    break_promise(copy);
  return STARSOLVE_SUCCESS;
}

void ss_slab_waive_promise(ss_slab slab) {
  if (!is_token(slab))
    settle_promise(replica_on(slab, STARPU_MAIN_RAM), NEEDS_NO_PROMISE);
}

starsolve_status ss_slab_reserve(ss_slab slab, bool on_device) {
  if (!on_device && ss_pool_makes_promises(replica_on(slab, STARPU_MAIN_RAM)->pool))
    return ss_slab_promise(slab);
  const uint32_t node = ss_slab_node(slab, on_device);
  if (starpu_data_test_if_allocated_on_node(slab, node))
    return STARSOLVE_SUCCESS;
  return ss_pool_reserve(replica_on(slab, STARPU_MAIN_RAM)->pool, node, ss_slab_bytes(slab));
}

void *ss_slab_take(ss_slab slab, bool on_device, enum starpu_data_access_mode mode) {
  const uint32_t node = ss_slab_node(slab, on_device);
  ss_slab_note_use(slab, on_device, mode);
  ss_activity_hold();
  starpu_data_acquire_on_node(slab, (int)node, mode);
  ss_activity_release();
  return replica_on(slab, node)->pointer;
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
  const replica *copy = buffers[0];
  (void)unused;
  memset(copy->pointer, 0, (size_t)copy->bytes);
}

static void clear_on_cuda(void *buffers[], void *unused) {
  const replica *copy = buffers[0];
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
