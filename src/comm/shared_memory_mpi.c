/* A segment is a file in memory without a name, so that none outlives its processes. The receiver
 * opens it through the sender's entry in /proc. */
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

typedef struct ss_segment {
  struct ss_segment *next;
  int32_t process; /* the other one */
  bool is_own, busy;
  ss_ticket ticket; /* its file is -1 unless it is open here */
  char *address;
} ss_segment;

static char *map(int file, int64_t bytes, int protection) {
  void *address = mmap(NULL, (size_t)bytes, protection, MAP_SHARED | MAP_POPULATE, file, 0);
  return address == MAP_FAILED ? NULL : address;
}

static bool create_own(int64_t bytes, ss_segment *segment) {
  const int file = memfd_create("starsolve", MFD_CLOEXEC);
  struct stat status;
  *segment = (ss_segment){.is_own = true, .ticket = {-1, 0, 0}};
  if (file < 0)
    return false;
  if (posix_fallocate(file, 0, bytes) == 0 && fstat(file, &status) == 0)
    segment->address = map(file, bytes, PROT_READ | PROT_WRITE);
  if (segment->address)
    segment->ticket = (ss_ticket){file, bytes, status.st_ino};
  else
    close(file);
  return segment->address != NULL;
}

static bool map_other(int32_t process, ss_ticket ticket, ss_segment *segment) {
  char path[64];
  struct stat status;
  snprintf(path, sizeof path, "/proc/%d/fd/%d", process, (int)ticket.file);
  *segment = (ss_segment){.ticket = {-1, ticket.bytes, ticket.inode}};
  if (ticket.inode == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_ino != ticket.inode || status.st_size != ticket.bytes)
    return false;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  segment->address = map(file, ticket.bytes, PROT_READ);
  close(file);
  return segment->address != NULL;
}

static void unmap(const ss_segment *segment) {
  if (segment->address)
    munmap(segment->address, (size_t)segment->ticket.bytes);
  if (segment->ticket.file >= 0)
    close((int)segment->ticket.file);
}

void ss_segments_init(ss_segments *segments) {
  pthread_mutex_init(&segments->mutex, NULL);
  segments->first = NULL;
}

void ss_segments_free(ss_segments *segments) {
  while (segments->first) {
    ss_segment *segment = segments->first;
    segments->first = segment->next;
    unmap(segment);
    ss_free(segment);
  }
  pthread_mutex_destroy(&segments->mutex);
}

typedef struct {
  int32_t rank, process;
  ss_ticket ticket;
} card;

/* Each rank puts its card in a segment. Finding it there shows that the system allows this, and
 * that the process's number means the same to both ranks. */
static bool finds_card(const card *other) {
  ss_segment segment;
  const bool found = map_other(other->process, other->ticket, &segment) &&
                     memcmp(segment.address, other, sizeof *other) == 0;
  unmap(&segment);
  return found;
}

starsolve_status ss_handover_find_processes(const starsolve_context *context, int32_t **processes) {
  const ss_machine *machine = ss_runtime_machine();
  MPI_Comm host = MPI_COMM_NULL;
  ss_segment segment = {.ticket.file = -1};
  card *cards = NULL;
  int neighbours = 0;
  *processes = NULL;
  starsolve_status status = SS_NEW(cards, context->ranks);
  SS_TRY(ss_ranks_agree(context, status ? status : SS_NEW_ZEROED(*processes, context->ranks)));
  int possible = machine->cpu_workers >= LEAST_WORKERS && machine->tasks_may_submit &&
                 create_own(sizeof(card), &segment);
  const card own = {context->rank, getpid(), segment.ticket};
  if (possible)
    memcpy(segment.address, &own, sizeof own);
  MPI_Comm_split_type(context->communicator->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_size(host, &neighbours);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, cards, sizeof own, MPI_BYTE, host);
  for (const card *other = cards; other < cards + neighbours && possible; other++)
    possible = finds_card(other);
  MPI_Allreduce(MPI_IN_PLACE, &possible, 1, MPI_INT, MPI_MIN, host);
  MPI_Comm_free(&host);
  for (const card *other = cards; other < cards + neighbours && possible; other++)
    (*processes)[other->rank] = other->process;
done:
  unmap(&segment);
  ss_free(cards);
  if (status) {
    ss_free(*processes);
    *processes = NULL;
  }
  return status;
}

static bool suits(const ss_segment *segment, const ss_handover *handover) {
  if (segment->process != handover->process || segment->is_own != handover->sends)
    return false;
  return handover->sends ? !segment->busy && segment->ticket.bytes >= handover->bytes
                         : segment->ticket.inode == handover->ticket.inode;
}

/* Irregular messages share a few sizes of segment. */
static int64_t room_for(const ss_handover *handover) {
  int64_t bytes = handover->is_irregular ? 1 << 20 : handover->bytes;
  while (bytes < handover->bytes)
    bytes *= 2;
  return bytes;
}

static ss_segment *add_segment(const ss_handover *handover) {
  ss_segment *segment = NULL;
  if (SS_NEW(segment, 1) ||
      !(handover->sends ? create_own(room_for(handover), segment)
                        : map_other(handover->process, handover->ticket, segment))) {
    ss_free(segment);
    return NULL;
  }
  segment->process = handover->process;
  segment->next = handover->segments->first;
  return handover->segments->first = segment;
}

static void take_segment(ss_handover *handover) {
  pthread_mutex_lock(&handover->segments->mutex);
  ss_segment *segment = handover->segments->first;
  while (segment && !suits(segment, handover))
    segment = segment->next;
  if (segment || (segment = add_segment(handover))) {
    segment->busy = true;
    handover->ticket = segment->ticket;
    handover->shared = segment->address;
  }
  pthread_mutex_unlock(&handover->segments->mutex);
}

void ss_handover_finish(const ss_handover *handover, bool mapped) {
  if (mapped)
    ss_trace_note("sent %lld", (long long)handover->bytes);
  pthread_mutex_lock(&handover->segments->mutex);
  ss_segment *segment = handover->segments->first;
  while (segment && segment->address != handover->shared)
    segment = segment->next;
  if (segment)
    segment->busy = false;
  if (segment && mapped && segment->ticket.file >= 0) {
    close((int)segment->ticket.file);
    segment->ticket.file = -1;
  }
  pthread_mutex_unlock(&handover->segments->mutex);
}

static int32_t parts_of(const ss_handover *handover) {
  return ss_parallel_parts(2 * (double)handover->bytes);
}

static void copy_part(void *argument, int32_t part) {
  const ss_handover *handover = argument;
  const int64_t begin = ss_parallel_start(handover->bytes, parts_of(handover), part);
  const int64_t end = ss_parallel_start(handover->bytes, parts_of(handover), part + 1);
  char *own = handover->values + begin, *shared = handover->shared + begin;
  memcpy(handover->sends ? shared : own, handover->sends ? own : shared, (size_t)(end - begin));
}

static void run(void *buffers[], void *argument) {
  ss_handover *handover = argument;
  (void)buffers;
  ss_activity_task_started();
  take_segment(handover);
  ss_parallel_begin(handover->sequence, SS_TEAM_PERSISTENT);
  if (handover->shared)
    ss_parallel_for(parts_of(handover), copy_part, handover);
  ss_parallel_end();
}

static struct starpu_codelet codelet = {
    .where = STARPU_CPU, .cpu_funcs = {run}, .name = "handover", .color = 0xe08080};

void ss_handover_submit(ss_handover *handover, void (*then)(void *), void *argument) {
  struct starpu_task *task = starpu_task_create();
  task->cl = &codelet;
  task->cl_arg = handover;
  task->callback_func = then;
  task->callback_arg = argument;
  task->priority = ss_clamp_priority(handover->is_irregular ? INT32_MAX : 1);
  if (!ss_activity_submit(task))
    then(argument);
}
