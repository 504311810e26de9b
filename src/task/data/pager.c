/* To StarPU, a paged slab always has memory on the GPU. Its copy there is valid only while it has a
 * seat: it leaves by being acquired for writing on the host. */
#include "src/task/data/pager.h"

#include "src/base/memory.h"

#include <errno.h>

typedef struct {
  ss_arena arena;
  char *base;
  uint32_t node;
  struct starpu_codelet *fetch;
} device_room;

struct ss_pager {
  pthread_mutex_t mutex; /* keeps the seats in step with the order of submission */
  int32_t devices;
  int64_t bytes;
  device_room rooms[SS_MOST_DEVICES];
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

static starsolve_status open_room(device_room *room, uint32_t node, int64_t bytes) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, describe_fetches);
  room->fetch = &fetch_codelets[node];
  room->node = node;
  SS_CHECK(SS_GROW(room->arena.seats, room->arena.capacity, 1));
  room->arena.seats[room->arena.count++] = (ss_seat){.size = bytes};
  room->base = ss_device_allocate(node, bytes);
  return room->base ? STARSOLVE_SUCCESS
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
    status = open_room(&made->rooms[device], ss_runtime_machine()->device_nodes[device], bytes);
  if (status)
    ss_pager_destroy(made);
  else
    *pager = made;
  return status;
}

void ss_pager_destroy(ss_pager *pager) {
  if (!pager)
    return;
  for (const device_room *room = pager->rooms; room < pager->rooms + pager->devices; room++) {
    if (room->base)
      ss_device_free(room->node, room->base, pager->bytes);
    ss_free(room->arena.seats);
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

static int64_t paged_bytes(const ss_use *uses, int32_t count) {
  int64_t bytes = 0;
  for (int32_t i = 0; i < count; i++)
    if (ss_slab_pager(uses[i].slab))
      bytes += ss_pool_rounded(ss_slab_bytes(uses[i].slab));
  return bytes;
}

starsolve_status ss_pager_place(const ss_task *task, ss_place *place) {
  const ss_pager *pager = ss_pager_of(task->uses, task->buffers);
  if (!pager || *place == SS_ON_CPU)
    return STARSOLVE_SUCCESS;
  const int64_t bytes = paged_bytes(task->uses, task->buffers);
  *place = bytes <= pager->bytes && task->codelet->cuda ? SS_ON_CUDA : SS_ON_CPU;
  if (*place == SS_ON_CUDA || (task->codelet->cpu && ss_runtime_machine()->cpu_workers > 0))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "the task %s needs %lld bytes, but the GPU has room for %lld, and StarPU has no "
                  "CPU worker to take it",
                  task->codelet->name, (long long)bytes, (long long)pager->bytes);
}

/* Tasks that run nowhere and move nothing. Later tasks on their slabs wait for the earlier ones. */
static struct starpu_codelet wait_codelet = {
    .where = STARPU_NOWHERE, .nbuffers = 2, .modes = {STARPU_W, STARPU_W}, .name = "await_seat"};
static struct starpu_codelet seat_codelet = {
    .where = STARPU_NOWHERE, .nbuffers = 1, .modes = {STARPU_W}, .name = "take_seat"};

/* Only a task that needs a worker can be refused. */
static void submit_step(struct starpu_task *task) {
  const int error = starpu_task_submit(task);
  (void)error;
}

static void submit_wait(ss_slab leaving, ss_slab coming) {
  struct starpu_task *task = starpu_task_create();
  task->cl = &wait_codelet;
  task->handles[0] = leaving;
  task->handles[1] = coming;
  submit_step(task);
}

static void point_at_seat(void *address) {
  const struct starpu_task *task = starpu_task_get_current();
  ss_slab_point(task->handles[0], ((const device_room *)task->cl_arg)->node, address);
}

static void submit_seat(device_room *room, const ss_seat *seat) {
  struct starpu_task *task = starpu_task_create();
  task->cl = &seat_codelet;
  task->cl_arg = room;
  task->handles[0] = seat->slab;
  task->prologue_callback_pop_func = point_at_seat;
  task->prologue_callback_pop_arg = room->base + seat->offset;
  submit_step(task);
}

/* The value sets out as soon as its seat is free, and not only when its task is ready. */
static void submit_fetch(const device_room *room, ss_slab slab) {
  struct starpu_task *task = starpu_task_create();
  task->cl = room->fetch;
  task->handles[0] = slab;
  submit_step(task);
}

static void release_on_host(void *slab) {
  starpu_data_release_on_node(slab, STARPU_MAIN_RAM);
}

/* The first acquire waits only for the last write, and the second for the readers. */
static void vacate(ss_seat *seat) {
  if (seat->state == SS_SEAT_DIRTY)
    starpu_data_acquire_on_node_cb(seat->slab, STARPU_MAIN_RAM, STARPU_R, release_on_host,
                                   seat->slab);
  if (seat->state == SS_SEAT_DIRTY || seat->state == SS_SEAT_CLEAN)
    starpu_data_acquire_on_node_cb(seat->slab, STARPU_MAIN_RAM, STARPU_RW, release_on_host,
                                   seat->slab);
  seat->state = SS_SEAT_VACANT;
  seat->needed = false;
}

static bool find_seat(device_room *room, ss_slab slab, bool packed) {
  ss_arena *arena = &room->arena;
  const int64_t size = ss_pool_rounded(ss_slab_bytes(slab));
  const ss_range run = ss_arena_choose(arena, size, packed);
  if (ss_range_size(run) == 0)
    return false;
  for (ss_seat *seat = arena->seats + run.begin; seat < arena->seats + run.end; seat++) {
    vacate(seat);
    if (seat->slab && seat->slab != slab)
      submit_wait(seat->slab, slab);
  }
  submit_seat(room, ss_arena_give(arena, run, slab, size));
  return true;
}

static bool seat_all(device_room *room, const ss_use *uses, int32_t count, bool packed) {
  for (int32_t i = 0; i < count; i++) {
    ss_seat *seat = ss_arena_find(&room->arena, uses[i].slab);
    if (seat)
      seat->needed = true;
  }
  for (int32_t i = 0; i < count; i++)
    if (ss_slab_pager(uses[i].slab) && !ss_arena_find(&room->arena, uses[i].slab) &&
        !find_seat(room, uses[i].slab, packed))
      return false;
  return true;
}

static void note_use(device_room *room, ss_use use) {
  ss_arena *arena = &room->arena;
  for (ss_seat *seat = arena->seats; seat < arena->seats + arena->count; seat++) {
    if (seat->slab != use.slab)
      continue;
    const double copy = (double)seat->size / SS_LINK_RATE;
    seat->free_at = SS_MAX(seat->free_at, arena->clock + (use.mode & STARPU_W ? copy : 0));
    if (seat->state == SS_SEAT_VACANT)
      continue;
    if (seat->state == SS_SEAT_GIVEN && (use.mode & STARPU_R)) {
      submit_fetch(room, use.slab);
      arena->clock += copy;
    }
    if (use.mode & STARPU_W)
      seat->state = SS_SEAT_DIRTY;
    else if (seat->state == SS_SEAT_GIVEN)
      seat->state = SS_SEAT_CLEAN;
    seat->resting = seat->state == SS_SEAT_CLEAN || (seat->resting && !(use.mode & STARPU_W));
    seat->needed = false;
  }
}

/* The task's own slabs may leave no gap wide enough. Then all start afresh, side by side. */
static bool make_room(device_room *room, const ss_use *uses, int32_t count, double flops) {
  ss_arena *arena = &room->arena;
  if (SS_GROW(arena->seats, arena->capacity, arena->count + 2 * (int64_t)count))
    return false;
  if (!seat_all(room, uses, count, false)) {
    for (int32_t s = 0; s < arena->count; s++)
      vacate(&arena->seats[s]);
    seat_all(room, uses, count, true);
  }
  arena->clock += ss_cost_seconds((ss_cost){flops, (double)paged_bytes(uses, count), 1}, true);
  for (int32_t i = 0; i < count; i++)
    note_use(room, uses[i]);
  return true;
}

/* For a slab whose copies are about to lose their value, on every GPU but `keeper`. */
static void drop_copies(ss_pager *pager, ss_slab slab, int32_t keeper) {
  for (int32_t device = 0; device < pager->devices; device++) {
    ss_arena *arena = &pager->rooms[device].arena;
    ss_seat *seat = device == keeper ? NULL : ss_arena_find(arena, slab);
    if (seat) {
      seat->state = SS_SEAT_VACANT;
      seat->free_at = SS_MIN(seat->free_at, arena->clock);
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
      make_room(&pager->rooms[device], uses, count, task->flops)) {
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

void ss_pager_rest(ss_pager *pager, ss_slab slab) {
  pthread_mutex_lock(&pager->mutex);
  for (int32_t device = 0; device < pager->devices; device++) {
    ss_seat *seat = ss_arena_find(&pager->rooms[device].arena, slab);
    if (seat)
      seat->resting = true;
  }
  pthread_mutex_unlock(&pager->mutex);
}

void ss_pager_forget(ss_pager *pager, ss_slab slab) {
  starpu_data_acquire_on_node(slab, STARPU_ACQUIRE_NO_NODE, STARPU_W);
  starpu_data_release_on_node(slab, STARPU_ACQUIRE_NO_NODE);
  pthread_mutex_lock(&pager->mutex);
  for (device_room *room = pager->rooms; room < pager->rooms + pager->devices; room++)
    for (ss_seat *seat = room->arena.seats; seat < room->arena.seats + room->arena.count; seat++)
      if (seat->slab == slab)
        *seat = (ss_seat){.offset = seat->offset, .size = seat->size};
  pthread_mutex_unlock(&pager->mutex);
}
