/* The parallel loop, in a tree of jobs and in codelets that share the same workers. */
#include "src/base/clock.h"
#include "src/task/context.h"
#include "src/task/jobs.h"
#include "src/task/parallel.h"
#include "src/task/task.h"
#include "tests/tap.h"

enum { WORKERS = 4, NODES = 63, LOOPS = 40, MOST_PARTS = 70, TASKS = 20 };

static atomic_int wrong_loops, loops_run;

static void visit(void *argument, int32_t part) {
  ((atomic_int *)argument)[part]++;
}

/* Loops of many lengths, each of which must visit every part exactly once before it returns. */
static void run_loops(int32_t seed) {
  for (int32_t loop = 0; loop < LOOPS; loop++) {
    atomic_int visits[MOST_PARTS] = {0};
    const int32_t parts = (seed + 13 * loop) % MOST_PARTS;
    ss_parallel_for(parts, visit, visits);
    for (int32_t part = 0; part < MOST_PARTS; part++)
      wrong_loops += visits[part] != (part < parts);
    loops_run++;
  }
}

static void run_codelet(const void *arguments, void *const *buffers) {
  (void)buffers;
  run_loops(*(const int32_t *)arguments);
}

static starsolve_status run_nested(void *argument, int32_t part) {
  run_loops(*(const int32_t *)argument + part);
  return STARSOLVE_SUCCESS;
}

static int32_t nodes[NODES];

static starsolve_status run_node(ss_jobs *jobs, void *argument) {
  const int32_t node = *(const int32_t *)argument;
  for (int32_t child = 2 * node + 1; child <= 2 * node + 2 && child < NODES; child++) {
    nodes[child] = child;
    ss_jobs_spawn(jobs, "node", NODES - child, run_node, &nodes[child]);
  }
  run_loops(node);
  return ss_jobs_for(jobs, "nested", 2, run_nested, argument);
}

static void test_every_part_once(starsolve_context *context) {
  static ss_codelet codelet = {.name = "loops", .cpu = run_codelet};
  const ss_queue queue = {&context->sequence, SS_ON_CPU, 0, 0};
  for (int32_t k = 0; k < TASKS; k++)
    MUST(ss_task_submit(ss_task_create(&codelet, &k, sizeof k, 0), queue, (ss_cost){0, 0, 0}));
  MUST(ss_jobs_run(context, NULL, true, run_node, nodes));
  MUST(ss_sequence_wait(&context->sequence, NULL));
  tap_ok(wrong_loops == 0 && loops_run == (3 * NODES + TASKS) * LOOPS,
         "each part runs once, in %d loops of jobs and codelets", loops_run);
}

/* Returns once all workers wait here together. */
static starsolve_status await_all(void *arrived, int32_t part) {
  const double deadline = ss_clock_seconds() + 30;
  ++*(atomic_int *)arrived;
  while (*(atomic_int *)arrived < WORKERS)
    if (sched_yield() != 0 || ss_clock_seconds() > deadline)
      return SS_ERROR(STARSOLVE_ERROR_STATE, "part %d waited in vain", part);
  return STARSOLVE_SUCCESS;
}

static starsolve_status await_all_jobs(ss_jobs *jobs, void *arrived) {
  (void)jobs;
  return await_all(arrived, 0);
}

/* The spawned jobs can all run beside this one only if the loop's helpers have left. */
static starsolve_status occupy_workers(ss_jobs *jobs, void *argument) {
  atomic_int *arrived = argument;
  SS_CHECK(ss_jobs_for(jobs, "loop", WORKERS, await_all, &arrived[0]));
  for (int32_t k = 1; k < WORKERS; k++)
    ss_jobs_spawn(jobs, "spawned", 1, await_all_jobs, &arrived[1]);
  return await_all(&arrived[1], 0);
}

static starsolve_status fail_in_part(void *argument, int32_t part) {
  (void)argument;
  return part == 37 ? SS_ERROR(STARSOLVE_ERROR_BREAKDOWN, "part %d", part) : STARSOLVE_SUCCESS;
}

static starsolve_status run_failing_loop(ss_jobs *jobs, void *seen) {
  *(starsolve_status *)seen = ss_jobs_for(jobs, "failing", MOST_PARTS, fail_in_part, NULL);
  return STARSOLVE_SUCCESS;
}

int main(void) {
  starsolve_context *context = NULL;
  setenv("STARPU_NCPU", "4", 1);
  unsetenv("STARPU_SCHED");
  MUST(starsolve_context_create("device=cpu", &context));
  test_every_part_once(context);
  atomic_int arrived[2] = {0};
  tap_ok(!ss_jobs_run(context, NULL, true, occupy_workers, arrived),
         "all workers join a job's loop, and are free for other jobs after it");
  starsolve_status seen = STARSOLVE_SUCCESS;
  tap_fails(ss_jobs_run(context, NULL, true, run_failing_loop, &seen), STARSOLVE_ERROR_BREAKDOWN,
            "part 37", "a part's failure reaches the caller with its message");
  tap_ok(seen == STARSOLVE_ERROR_BREAKDOWN, "and the job that ran the loop");
  starsolve_context_destroy(context);
  return tap_finish();
}
