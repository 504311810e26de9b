/* Pages slabs in and out of a GPU's arena, by submitting copies and dependencies ahead of each
 * task.
 *
 * To StarPU, a paged slab always has memory on the GPU. Its copy there is valid only while it
 * has an extent. It is evicted by being acquired for writing on the host. */
#include "src/task/data/pager.h"

#include "src/base/memory.h"
#include "src/task/cuda/device.h"
#include "src/task/runtime/machine.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct {
  ss_arena arena;
  char *base;
  uint32_t node;
  struct starpu_codelet *fetch;
} device_arena;

struct ss_pager {
  pthread_mutex_t mutex; /* keeps the extents in step with the order of submission */
  int32_t devices;
  int64_t bytes;
  device_arena gpus[SS_MOST_DEVICES];
};

static atomic_int pagers;

/* StarPU reads a codelet after its task has let go of the data, so these outlive the pagers. */
static struct starpu_codelet fetch_codelets[STARPU_MAXNODES];

static void describe_fetches(void) {
  for (int32_t node = 0; node < STARPU_MAXNODES; node++)
    fetch_codelets[node] = (struct starpu_codelet){.where = STARPU_NOWHERE,
                                                   .nbuffers = 1,
                                                   .modes = {STARPU_R},
                                                   .specific_nodes = 1,
                                                   .nodes = {node},
                                                   .name = "fetch"};
}

static starsolve_status open_arena(device_arena *gpu, uint32_t node, int64_t bytes) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, describe_fetches);
  gpu->fetch = &fetch_codelets[node];
  gpu->node = node;
  SS_CHECK(SS_GROW(gpu->arena.extents, gpu->arena.capacity, 1));
  gpu->arena.extents[gpu->arena.count++] = (ss_arena_extent){.size = bytes};
  gpu->base = ss_device_allocate(node, bytes);
  return gpu->base ? STARSOLVE_SUCCESS
                   : SS_ERROR(STARSOLVE_ERROR_MEMORY,
                              "out of GPU memory: cannot allocate %lld bytes", (long long)bytes);
}

starsolve_status ss_pager_create(int32_t devices, int64_t bytes, ss_pager **pager) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_pager *made = NULL;
  SS_CHECK(SS_NEW_ZEROED(made, 1));
  pthread_mutex_init(&made->mutex, NULL);
  pagers++;
  made->devices = devices;
  made->bytes = bytes;
  for (int32_t device = 0; device < devices && !status; device++)
    status = open_arena(&made->gpus[device], ss_runtime_machine()->device_nodes[device], bytes);
  if (status)
    ss_pager_destroy(made);
  else
    *pager = made;
  return status;
}

void ss_pager_destroy(ss_pager *pager) {
  if (!pager)
    return;
  for (const device_arena *gpu = pager->gpus; gpu < pager->gpus + pager->devices; gpu++) {
    if (gpu->base)
      ss_device_free(gpu->node, gpu->base, pager->bytes);
    ss_free(gpu->arena.extents);
  }
  pthread_mutex_destroy(&pager->mutex);
  pagers--;
  ss_free(pager);
}

int32_t ss_pager_devices(const ss_pager *pager) {
  return pager->devices;
}

int64_t ss_pager_bytes(const ss_pager *pager) {
  return pager->bytes;
}

ss_pager *ss_pager_of(const ss_use *uses, int32_t count) {
  ss_pager *pager = NULL;
  for (int32_t i = 0; pagers > 0 && i < count && !pager; i++)
    pager = ss_slab_pager(uses[i].slab);
  return pager;
}

int64_t ss_pager_count_bytes(const ss_use *uses, int32_t count) {
  int64_t bytes = 0;
  for (int32_t i = 0; i < count; i++)
    if (ss_slab_pager(uses[i].slab))
      bytes += ss_pool_rounded(ss_slab_bytes(uses[i].slab));
  return bytes;
}

/* Tasks that run nowhere and move nothing. Later tasks on their slabs wait for the earlier ones. */
static struct starpu_codelet wait_codelet = {
    .where = STARPU_NOWHERE, .nbuffers = 2, .modes = {STARPU_W, STARPU_W}, .name = "await_memory"};
static struct starpu_codelet address_codelet = {
    .where = STARPU_NOWHERE, .nbuffers = 1, .modes = {STARPU_W}, .name = "take_memory"};

/* Only a task that needs a worker can be refused. */
static void submit_step(struct starpu_task *task) {
  const int error = starpu_task_submit(task);
  (void)error;
}

static void submit_wait(ss_slab evicted, ss_slab incoming) {
  struct starpu_task *task = starpu_task_create();
  task->cl = &wait_codelet;
  task->handles[0] = evicted;
  task->handles[1] = incoming;
  submit_step(task);
}

static void set_address(void *address) {
  const struct starpu_task *task = starpu_task_get_current();
  ss_slab_point(task->handles[0], ((const device_arena *)task->cl_arg)->node, address);
}

static void submit_address(device_arena *gpu, const ss_arena_extent *extent) {
  struct starpu_task *task = starpu_task_create();
  task->cl = &address_codelet;
  task->cl_arg = gpu;
  task->handles[0] = extent->slab;
  task->prologue_callback_pop_func = set_address;
  task->prologue_callback_pop_arg = gpu->base + extent->offset;
  submit_step(task);
}

/* The copy starts as soon as its extent is free, and not only when its task is ready. */
static void submit_fetch(const device_arena *gpu, ss_slab slab) {
  struct starpu_task *task = starpu_task_create();
  task->cl = gpu->fetch;
  task->handles[0] = slab;
  submit_step(task);
}

static void release_on_host(void *slab) {
  starpu_data_release_on_node(slab, STARPU_MAIN_RAM);
}

/* The first acquire waits only for the last write, and the second for the readers. */
static void evict(ss_arena_extent *extent) {
  if (extent->state == SS_EXTENT_DIRTY)
    starpu_data_acquire_on_node_cb(extent->slab, STARPU_MAIN_RAM, STARPU_R, release_on_host,
                                   extent->slab);
  if (extent->state == SS_EXTENT_DIRTY || extent->state == SS_EXTENT_CLEAN)
    starpu_data_acquire_on_node_cb(extent->slab, STARPU_MAIN_RAM, STARPU_RW, release_on_host,
                                   extent->slab);
  extent->state = SS_EXTENT_FREE;
  extent->needed = false;
}

static bool assign_extent(device_arena *gpu, ss_slab slab, bool packed) {
  ss_arena *arena = &gpu->arena;
  const int64_t size = ss_pool_rounded(ss_slab_bytes(slab));
  const ss_range run = ss_arena_choose(arena, size, packed);
  if (ss_range_size(run) == 0)
    return false;
  for (ss_arena_extent *extent = arena->extents + run.begin; extent < arena->extents + run.end;
       extent++) {
    evict(extent);
    if (extent->slab && extent->slab != slab)
      submit_wait(extent->slab, slab);
  }
  submit_address(gpu, ss_arena_assign(arena, run, slab, size));
  return true;
}

static bool assign_all(device_arena *gpu, const ss_use *uses, int32_t count, bool packed) {
  for (int32_t i = 0; i < count; i++) {
    ss_arena_extent *extent = ss_arena_find(&gpu->arena, uses[i].slab);
    if (extent)
      extent->needed = true;
  }
  for (int32_t i = 0; i < count; i++)
    if (ss_slab_pager(uses[i].slab) && !ss_arena_find(&gpu->arena, uses[i].slab) &&
        !assign_extent(gpu, uses[i].slab, packed))
      return false;
  return true;
}

static void note_use(device_arena *gpu, ss_use use) {
  ss_arena *arena = &gpu->arena;
  for (ss_arena_extent *extent = arena->extents; extent < arena->extents + arena->count; extent++) {
    if (extent->slab != use.slab)
      continue;
    const double copy = (double)extent->size / SS_LINK_RATE;
    extent->free_at = SS_MAX(extent->free_at, arena->clock + (use.mode & STARPU_W ? copy : 0));
    if (extent->state == SS_EXTENT_FREE)
      continue;
    if (extent->state == SS_EXTENT_ASSIGNED && (use.mode & STARPU_R)) {
      submit_fetch(gpu, use.slab);
      arena->clock += copy;
    }
    if (use.mode & STARPU_W)
      extent->state = SS_EXTENT_DIRTY;
    else if (extent->state == SS_EXTENT_ASSIGNED)
      extent->state = SS_EXTENT_CLEAN;
    extent->cold = extent->state == SS_EXTENT_CLEAN || (extent->cold && !(use.mode & STARPU_W));
    extent->needed = false;
  }
}

/* The task's own slabs may leave no gap wide enough. Then all start afresh, side by side. */
static bool page_in(device_arena *gpu, const ss_use *uses, int32_t count, double flops) {
  ss_arena *arena = &gpu->arena;
  if (SS_GROW(arena->extents, arena->capacity, arena->count + 2 * (int64_t)count))
    return false;
  if (!assign_all(gpu, uses, count, false)) {
    for (int32_t s = 0; s < arena->count; s++)
      evict(&arena->extents[s]);
    assign_all(gpu, uses, count, true);
  }
  arena->clock +=
      ss_cost_seconds((ss_cost){flops, (double)ss_pager_count_bytes(uses, count), 1}, true);
  for (int32_t i = 0; i < count; i++)
    note_use(gpu, uses[i]);
  return true;
}

/* For a slab whose copies are about to lose their value, on every GPU but `keeper`. */
static void drop_copies(ss_pager *pager, ss_slab slab, int32_t keeper) {
  for (int32_t device = 0; device < pager->devices; device++) {
    ss_arena *arena = &pager->gpus[device].arena;
    ss_arena_extent *extent = device == keeper ? NULL : ss_arena_find(arena, slab);
    if (extent) {
      extent->state = SS_EXTENT_FREE;
      extent->free_at = SS_MIN(extent->free_at, arena->clock);
    }
  }
}

int ss_pager_submit(struct starpu_task *task, const ss_use *uses, int32_t count, int32_t device) {
  ss_pager *pager = ss_pager_of(uses, count);
  if (!pager)
    return starpu_task_submit(task);
  int error = -ENOMEM;
  pthread_mutex_lock(&pager->mutex);
  if (device < 0 || device >= pager->devices ||
      page_in(&pager->gpus[device], uses, count, task->flops)) {
    for (int32_t i = 0; i < count; i++)
      if (uses[i].mode & STARPU_W)
        drop_copies(pager, uses[i].slab, device);
    error = starpu_task_submit(task);
  }
  pthread_mutex_unlock(&pager->mutex);
  return error;
}

void ss_pager_discard(ss_pager *pager, ss_slab slab) {
  pthread_mutex_lock(&pager->mutex);
  drop_copies(pager, slab, -1);
  starpu_data_invalidate_submit(slab);
  pthread_mutex_unlock(&pager->mutex);
}

void ss_pager_wont_use(ss_pager *pager, ss_slab slab) {
  pthread_mutex_lock(&pager->mutex);
  for (int32_t device = 0; device < pager->devices; device++) {
    ss_arena_extent *extent = ss_arena_find(&pager->gpus[device].arena, slab);
    if (extent)
      extent->cold = true;
  }
  pthread_mutex_unlock(&pager->mutex);
}

void ss_pager_forget(ss_pager *pager, ss_slab slab) {
  starpu_data_acquire_on_node(slab, STARPU_ACQUIRE_NO_NODE, STARPU_W);
  starpu_data_release_on_node(slab, STARPU_ACQUIRE_NO_NODE);
  pthread_mutex_lock(&pager->mutex);
  for (device_arena *gpu = pager->gpus; gpu < pager->gpus + pager->devices; gpu++)
    for (ss_arena_extent *extent = gpu->arena.extents;
         extent < gpu->arena.extents + gpu->arena.count; extent++)
      if (extent->slab == slab)
        *extent = (ss_arena_extent){.offset = extent->offset, .size = extent->size};
  pthread_mutex_unlock(&pager->mutex);
}
