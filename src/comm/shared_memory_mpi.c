/* Copies messages into and out of segments of shared memory, with all the cores of a rank.
 *
 * A segment is a file in memory without a name, so that none outlives its processes. The
 * receiver opens it through the sender's entry in /proc. */
#include "src/comm/shared_memory.h"

#include "src/base/memory.h"
#include "src/comm/communicator.h"
#include "src/task/parallel.h"
#include "src/task/runtime/activity.h"
#include "src/task/runtime/trace.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* With fewer, two copies by a team are no faster than MPI's. */
enum { LEAST_WORKERS = 3 };

typedef struct ss_shm_segment {
  struct ss_shm_segment *next;
  int32_t process; /* the other one */
  bool is_own, busy;
  ss_shm_descriptor descriptor; /* its file is -1 unless it is open here */
  char *address;
} ss_shm_segment;

static char *map(int file, int64_t bytes, int protection) {
  void *address = mmap(NULL, (size_t)bytes, protection, MAP_SHARED | MAP_POPULATE, file, 0);
  return address == MAP_FAILED ? NULL : address;
}

static bool create_own(int64_t bytes, ss_shm_segment *segment) {
  const int file = memfd_create("starsolve", MFD_CLOEXEC);
  struct stat status;
  *segment = (ss_shm_segment){.is_own = true, .descriptor = {-1, 0, 0}};
  if (file < 0)
    return false;
  if (posix_fallocate(file, 0, bytes) == 0 && fstat(file, &status) == 0)
    segment->address = map(file, bytes, PROT_READ | PROT_WRITE);
  if (segment->address)
    segment->descriptor = (ss_shm_descriptor){file, bytes, status.st_ino};
  else
    close(file);
  return segment->address != NULL;
}

static bool map_other(int32_t process, ss_shm_descriptor descriptor, ss_shm_segment *segment) {
  char path[64];
  struct stat status;
  snprintf(path, sizeof path, "/proc/%d/fd/%d", process, (int)descriptor.file);
  *segment = (ss_shm_segment){.descriptor = {-1, descriptor.bytes, descriptor.inode}};
  if (descriptor.inode == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_ino != descriptor.inode || status.st_size != descriptor.bytes)
    return false;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  segment->address = map(file, descriptor.bytes, PROT_READ);
  close(file);
  return segment->address != NULL;
}

static void unmap(const ss_shm_segment *segment) {
  if (segment->address)
    munmap(segment->address, (size_t)segment->descriptor.bytes);
  if (segment->descriptor.file >= 0)
    close((int)segment->descriptor.file);
}

void ss_shm_segments_init(ss_shm_segments *segments) {
  pthread_mutex_init(&segments->mutex, NULL);
  segments->first = NULL;
}

void ss_shm_segments_free(ss_shm_segments *segments) {
  while (segments->first) {
    ss_shm_segment *segment = segments->first;
    segments->first = segment->next;
    unmap(segment);
    ss_free(segment);
  }
  pthread_mutex_destroy(&segments->mutex);
}

typedef struct {
  int32_t rank, process;
  ss_shm_descriptor descriptor;
} identity;

/* Each rank puts its identity in a segment. Finding it there shows that the system allows this, and
 * that the process's number means the same to both ranks. */
static bool can_map(const identity *other) {
  ss_shm_segment segment;
  const bool found = map_other(other->process, other->descriptor, &segment) &&
                     memcmp(segment.address, other, sizeof *other) == 0;
  unmap(&segment);
  return found;
}

starsolve_status ss_shm_find_processes(const starsolve_context *context, int32_t **processes) {
  const ss_machine *machine = ss_runtime_machine();
  MPI_Comm host = MPI_COMM_NULL;
  ss_shm_segment segment = {.descriptor.file = -1};
  identity *identities = NULL;
  int neighbours = 0;
  *processes = NULL;
  starsolve_status status = SS_NEW(identities, context->ranks);
  SS_TRY(ss_ranks_agree(context, status ? status : SS_NEW_ZEROED(*processes, context->ranks)));
  int possible = machine->cpu_workers >= LEAST_WORKERS && machine->tasks_may_submit &&
                 create_own(sizeof(identity), &segment);
  const identity own = {context->rank, getpid(), segment.descriptor};
  if (possible)
    memcpy(segment.address, &own, sizeof own);
  MPI_Comm_split_type(context->communicator->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_size(host, &neighbours);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, identities, sizeof own, MPI_BYTE, host);
  for (const identity *other = identities; other < identities + neighbours && possible; other++)
    possible = can_map(other);
  MPI_Allreduce(MPI_IN_PLACE, &possible, 1, MPI_INT, MPI_MIN, host);
  MPI_Comm_free(&host);
  for (const identity *other = identities; other < identities + neighbours && possible; other++)
    (*processes)[other->rank] = other->process;
done:
  unmap(&segment);
  ss_free(identities);
  if (status) {
    ss_free(*processes);
    *processes = NULL;
  }
  return status;
}

static bool is_reusable(const ss_shm_segment *segment, const ss_shm_copy *copy) {
  if (segment->process != copy->process || segment->is_own != copy->sends)
    return false;
  return copy->sends ? !segment->busy && segment->descriptor.bytes >= copy->bytes
                     : segment->descriptor.inode == copy->descriptor.inode;
}

/* Irregular messages share a few sizes of segment. */
static int64_t segment_bytes(const ss_shm_copy *copy) {
  int64_t bytes = copy->is_irregular ? 1 << 20 : copy->bytes;
  while (bytes < copy->bytes)
    bytes *= 2;
  return bytes;
}

static ss_shm_segment *add_segment(const ss_shm_copy *copy) {
  ss_shm_segment *segment = NULL;
  if (SS_NEW(segment, 1) || !(copy->sends ? create_own(segment_bytes(copy), segment)
                                          : map_other(copy->process, copy->descriptor, segment))) {
    ss_free(segment);
    return NULL;
  }
  segment->process = copy->process;
  segment->next = copy->segments->first;
  return copy->segments->first = segment;
}

static void take_segment(ss_shm_copy *copy) {
  pthread_mutex_lock(&copy->segments->mutex);
  ss_shm_segment *segment = copy->segments->first;
  while (segment && !is_reusable(segment, copy))
    segment = segment->next;
  if (segment || (segment = add_segment(copy))) {
    segment->busy = true;
    copy->descriptor = segment->descriptor;
    copy->shared = segment->address;
  }
  pthread_mutex_unlock(&copy->segments->mutex);
}

void ss_shm_finish_copy(const ss_shm_copy *copy, bool mapped) {
  if (mapped)
    ss_trace_note("sent %lld", (long long)copy->bytes);
  pthread_mutex_lock(&copy->segments->mutex);
  ss_shm_segment *segment = copy->segments->first;
  while (segment && segment->address != copy->shared)
    segment = segment->next;
  if (segment)
    segment->busy = false;
  if (segment && mapped && segment->descriptor.file >= 0) {
    close((int)segment->descriptor.file);
    segment->descriptor.file = -1;
  }
  pthread_mutex_unlock(&copy->segments->mutex);
}

static int32_t parts_of(const ss_shm_copy *copy) {
  return ss_parallel_parts(2 * (double)copy->bytes);
}

static void copy_part(void *argument, int32_t part) {
  const ss_shm_copy *copy = argument;
  const int64_t begin = ss_parallel_start(copy->bytes, parts_of(copy), part);
  const int64_t end = ss_parallel_start(copy->bytes, parts_of(copy), part + 1);
  char *own = copy->values + begin, *shared = copy->shared + begin;
  memcpy(copy->sends ? shared : own, copy->sends ? own : shared, (size_t)(end - begin));
}

static void run(void *buffers[], void *argument) {
  ss_shm_copy *copy = argument;
  (void)buffers;
  ss_activity_task_started();
  take_segment(copy);
  ss_parallel_begin(copy->sequence, SS_TEAM_PERSISTENT);
  if (copy->shared)
    ss_parallel_for(parts_of(copy), copy_part, copy);
  ss_parallel_end();
}

static struct starpu_codelet codelet = {
    .where = STARPU_CPU, .cpu_funcs = {run}, .name = "handover", .color = 0xe08080};

void ss_shm_submit_copy(ss_shm_copy *copy, void (*then)(void *), void *argument) {
  struct starpu_task *task = starpu_task_create();
  task->cl = &codelet;
  task->cl_arg = copy;
  task->callback_func = then;
  task->callback_arg = argument;
  task->priority = ss_clamp_priority(copy->is_irregular ? INT32_MAX : 1);
  if (!ss_activity_submit(task))
    then(argument);
}
