/* Shares the parts of a loop among CPU workers, without a lock.
 *
 * Each worker has a team, in which it publishes its running loop. The parts are divided into
 * contiguous shares, each with an atomic cursor. A member empties its own share and then steals
 * from the others'. The loop ends when the count of finished parts is complete. */
#include "src/task/parallel.h"

#include "src/base/clock.h"
#include "src/base/range.h"
#include "src/task/runtime/activity.h"
#include "src/task/runtime/machine.h"
#include "src/task/runtime/trace.h"

#include <sched.h>
#include <stdalign.h>

enum { MOST_MEMBERS = 64, CACHE_LINE = 64 };

/* Inviting takes some 40 microseconds, about as long as a team needs for this many parts. */
enum { MOST_UNINVITED_PARTS = 96 };

/* The bit of a loop that has a dynamic schedule: one share, from which all members take. */
static const uint64_t dynamic = UINT64_C(1) << 31;

/* `loop` packs a serial number (high 32 bits), that bit and the count of parts. A cursor packs a
 * serial number and the parts taken from one share. A late member fails to advance a cursor, so one
 * that succeeds holds a part of a loop that is still running, and only then reads its body. */
typedef struct {
  alignas(CACHE_LINE) atomic_uint_fast64_t loop;
  atomic_uint_fast64_t epoch; /* counts the tasks that have invited helpers and ended */
  ss_parallel_body body;
  void *argument;
  const char *name; /* only in a trace */
  int32_t members;
  alignas(CACHE_LINE) atomic_int finished;
  alignas(CACHE_LINE) atomic_int invited, wanted;
  struct {
    alignas(CACHE_LINE) atomic_uint_fast64_t taken;
  } cursors[MOST_MEMBERS];
} team;

/* One for each worker, since a helper may come long after the task that invited it. */
static team teams[STARPU_NMAXWORKERS];
static _Thread_local ss_sequence *task_sequence; /* set while this thread may start a loop */
static _Thread_local int32_t parts_so_far;       /* in the running task, until it invites */
static _Thread_local ss_team_kind task_kind;
static _Thread_local const char *step_name;
static atomic_uint_fast64_t open_loops; /* a bit for each team whose loop idle workers may join */

static int32_t own_number(void) {
  return starpu_worker_get_devid(starpu_worker_get_id());
}

static bool take(atomic_uint_fast64_t *cursor, uint32_t number, int32_t size, int32_t *index) {
  uint_fast64_t seen = *cursor;
  do {
    const int32_t ahead = (int32_t)((uint32_t)(seen >> 32) - number);
    *index = ahead < 0 ? 0 : (int32_t)(uint32_t)seen;
    if (ahead > 0 || *index >= size)
      return false;
  } while (!atomic_compare_exchange_weak(cursor, &seen,
                                         (uint64_t)number << 32 | (uint32_t)(*index + 1)));
  return true;
}

/* Returns the loop's name, if it took a part. */
static const char *take_parts(team *shared, uint64_t loop) {
  const int64_t parts = (int64_t)(loop & INT32_MAX), members = loop & dynamic ? 1 : shared->members;
  const int32_t own = own_number();
  int32_t done = 0, index = 0;
  for (int32_t step = 0; step < members; step++) {
    const int64_t member = (own + step) % members;
    const int32_t first = (int32_t)(parts * member / members);
    const int32_t size = (int32_t)(parts * (member + 1) / members) - first;
    for (; take(&shared->cursors[member].taken, (uint32_t)(loop >> 32), size, &index); done++)
      shared->body(shared->argument, first + index);
  }
  if (done == 0)
    return NULL;
  const char *name = shared->name;
  shared->finished += done;
  return name;
}

static void help(team *shared, uint64_t loop) {
  const double start = ss_tracing ? ss_clock_seconds() : 0;
  const char *name = take_parts(shared, loop);
  if (name && start > 0)
    ss_trace_note("help %d %lld %s", starpu_worker_get_id(),
                  ss_nanoseconds(ss_clock_seconds() - start), name);
}

bool ss_parallel_help(void) {
  static _Thread_local uint64_t last[MOST_MEMBERS];
  bool helped = false;
  for (uint64_t open = open_loops; open != 0; open &= open - 1) {
    const int32_t number = __builtin_ctzll(open);
    const uint64_t loop = teams[number].loop;
    if (loop == last[number])
      continue;
    ss_activity_confine_blas();
    help(&teams[number], last[number] = loop);
    helped = true;
  }
  return helped;
}

/* Spins briefly, and then lets any other thread of this core run. */
static void idle(int32_t *turns) {
  if (*turns >= 200)
    sched_yield();
  else
    ++*turns;
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

static void invite(team *shared, uint64_t epoch, ss_sequence *sequence);

static void stay_and_help(void *buffers[], void *argument) {
  const struct starpu_task *task = starpu_task_get_current();
  team *shared = argument;
  uint64_t last = 0;
  (void)buffers;
  ss_activity_task_started();
  ss_activity_confine_blas();
  if (ss_tracing)
    ss_trace_note("guest %d", starpu_worker_get_id());
  if (shared->epoch == task->tag_id)
    invite(shared, task->tag_id, task->callback_arg);
  for (int32_t turns = 0; shared->epoch == task->tag_id; idle(&turns))
    if (shared->loop != last) {
      help(shared, last = shared->loop);
      turns = 0;
    }
}

/* The task's tag is its loop. If that has ended, no part is left to take. */
static void help_once(void *buffers[], void *argument) {
  (void)buffers;
  ss_activity_task_started();
  take_parts(argument, starpu_task_get_current()->tag_id);
}

static void retire(void *sequence) {
  ss_sequence_leave(sequence, 0);
}

static struct starpu_codelet codelets[] = {
    [SS_TEAM_PERSISTENT] = {.where = STARPU_CPU,
                            .cpu_funcs = {stay_and_help},
                            .name = "team",
                            .color = 0xdddddd},
    [SS_TEAM_PER_LOOP] = {
        .where = STARPU_CPU, .cpu_funcs = {help_once}, .name = "job", .color = 0x999999}};

static void submit_helper(team *shared, ss_team_kind kind, uint64_t tag, ss_sequence *sequence) {
  struct starpu_task *task = starpu_task_create();
  task->cl = &codelets[kind];
  task->cl_arg = shared;
  task->tag_id = tag;
  task->callback_func = retire;
  task->callback_arg = sequence;
  task->priority = ss_clamp_priority(kind == SS_TEAM_PER_LOOP ? INT32_MAX : -1);
  if (kind == SS_TEAM_PER_LOOP)
    ss_trace_label(task, step_name);
  ss_sequence_enter(sequence, 0, true);
  if (!ss_activity_submit(task))
    retire(sequence);
}

/* Each member of a persistent team invites two more, so all have come after a few rounds. */
static void invite(team *shared, uint64_t epoch, ss_sequence *sequence) {
  for (int32_t turn = 0; turn < 2; turn++) {
    if (shared->invited++ >= shared->wanted) {
      shared->invited--;
      return;
    }
    submit_helper(shared, SS_TEAM_PERSISTENT, epoch, sequence);
  }
}

/* Loop numbers wrap around, and a cursor that no loop had needed for 2^31 of them would seem to be
 * ahead. So now and then all are set to the end of the last loop. */
static uint32_t next_number(team *shared) {
  const uint32_t last = (uint32_t)(shared->loop >> 32), period = 1024;
  for (int32_t member = 0; member < MOST_MEMBERS && last % period == 0; member++)
    shared->cursors[member].taken = (uint64_t)last << 32 | INT32_MAX;
  return last + 1;
}

void ss_parallel_for(int32_t parts, ss_parallel_body body, void *argument) {
  ss_sequence *sequence = task_sequence;
  const ss_machine *machine = ss_runtime_machine();
  if (!sequence || parts < 2 || machine->cpu_workers < 2 || !machine->tasks_may_submit) {
    for (int32_t part = 0; part < parts; part++)
      body(argument, part);
    return;
  }
  const int32_t own = own_number();
  team *shared = &teams[own];
  const int32_t members = SS_MIN(machine->cpu_workers, MOST_MEMBERS);
  if (shared->members != members)
    shared->members = members;
  shared->body = body;
  shared->argument = argument;
  if (ss_tracing)
    shared->name = step_name ? step_name : starpu_task_get_name(starpu_task_get_current());
  shared->finished = 0;
  const bool persists = task_kind == SS_TEAM_PERSISTENT;
  const uint64_t loop =
      (uint64_t)next_number(shared) << 32 | (persists ? 0 : dynamic) | (uint32_t)parts;
  const int32_t helpers = SS_MIN(parts, machine->cpu_workers) - 1;
  shared->loop = loop;
  if (persists && shared->wanted == 0)
    parts_so_far += SS_MIN(parts, SS_MOST_PARTS);
  const bool is_open = persists && shared->wanted == 0 && parts_so_far <= MOST_UNINVITED_PARTS &&
                       own < MOST_MEMBERS && ss_activity_idlers_are_awake();
  if (is_open) {
    open_loops |= UINT64_C(1) << own;
  } else if (!persists) {
    /* A helper reports its parts when it finds no more, and then no other is needed. */
    for (int32_t k = 0; k < helpers && shared->finished == 0; k++)
      submit_helper(shared, SS_TEAM_PER_LOOP, loop, sequence);
  } else if (helpers > shared->wanted) {
    shared->wanted = helpers;
    invite(shared, shared->epoch, sequence);
  }
  task_sequence = NULL;
  take_parts(shared, loop);
  if (is_open)
    open_loops &= ~(UINT64_C(1) << own);
  for (int32_t turns = 0; shared->finished < parts;)
    idle(&turns);
  task_sequence = sequence;
}

int32_t ss_parallel_parts(double bytes) {
  const double least = 1 << 16; /* a few microseconds */
  return bytes < 2 * least ? 1 : (int32_t)SS_MIN(bytes / least, SS_MOST_PARTS);
}

void ss_parallel_begin(ss_sequence *sequence, ss_team_kind kind) {
  task_kind = kind;
  task_sequence = sequence;
  parts_so_far = 0;
  step_name = NULL;
}

void ss_parallel_set_name(const char *name) {
  step_name = name;
}

void ss_parallel_end(void) {
  team *shared = &teams[own_number()];
  task_sequence = NULL;
  if (shared->wanted == 0)
    return;
  shared->epoch++;
  shared->wanted = shared->invited = 0;
}
