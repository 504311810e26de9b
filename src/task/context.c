/* Creates contexts, chooses between cores and GPUs for small operations, and reports progress
 * and statistics. */
#include "src/task/context.h"

#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/base/names.h"
#include "src/task/parallel.h"

starsolve_status ss_context_allowed_place(const ss_options *options, ss_place *place) {
  const ss_machine *machine = ss_runtime_machine();
  const bool cpu = machine->cpu_workers > 0 && options->device != SS_DEVICE_CUDA;
  const bool cuda = machine->cuda_workers > 0 && options->device != SS_DEVICE_CPU;
  *place = (ss_place)((cpu ? SS_ON_CPU : 0) | (cuda ? SS_ON_CUDA : 0));
  if (cpu || cuda)
    return STARSOLVE_SUCCESS;
  if (options->device != SS_DEVICE_CUDA)
    return SS_ERROR(STARSOLVE_ERROR_DEVICE, "StarPU has no CPU worker; check STARPU_NCPU");
  if (!SS_DEVICE_SUPPORT)
    return SS_ERROR(STARSOLVE_ERROR_DEVICE,
                    "device=cuda, but this StarSolve was built without CUDA; use device=auto");
  if (machine->why_no_gpu[0])
    return SS_ERROR(STARSOLVE_ERROR_DEVICE, "device=cuda, but %s; device=auto runs on the cores",
                    machine->why_no_gpu);
  return SS_ERROR(STARSOLVE_ERROR_DEVICE,
                  "device=cuda, but StarPU has no GPU worker: there is no GPU or driver, "
                  "STARPU_NCUDA or CUDA_VISIBLE_DEVICES hides it, or the first context was made "
                  "with device=cpu; device=auto runs on what there is");
}

ss_place ss_context_place(const ss_options *options, int64_t bytes) {
  const int64_t worth_a_launch = 1 << 20;
  ss_place place = SS_ON_CPU;
  ss_context_allowed_place(options, &place);
  if (place == SS_ON_ANY && bytes > ss_runtime_machine()->device_bytes / 4)
    return SS_ON_CPU;
  if (place == SS_ON_ANY && options->placement == SS_PLACEMENT_AUTO)
    return bytes < worth_a_launch ? SS_ON_CPU : SS_ON_CUDA;
  return place;
}

ss_queue ss_context_queue(starsolve_context *context, int64_t bytes) {
  return (ss_queue){&context->sequence, ss_context_place(&context->options, bytes), 0, 0};
}

void ss_sequence_init(ss_sequence *sequence, starsolve_context *context) {
  *sequence = (ss_sequence){.context = context, .report = ss_context_report};
  pthread_mutex_init(&sequence->mutex, NULL);
  pthread_cond_init(&sequence->drained, NULL);
}

starsolve_status ss_context_create(const char *options, const ss_share *share,
                                   starsolve_context **context) {
  *context = NULL;
  const double start = ss_clock_seconds();
  ss_options parsed;
  SS_CHECK(ss_runtime_read_options(&parsed));
  SS_CHECK(ss_options_parse(&parsed, options));
  SS_CHECK(ss_runtime_retain(parsed.device != SS_DEVICE_CPU, share, ss_parallel_help));

  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_context *made = NULL;
  ss_place place = SS_ON_CPU;
  SS_TRY(ss_context_allowed_place(&parsed, &place));
  SS_TRY(SS_NEW_ZEROED(made, 1));
  SS_TRY(ss_pool_create(false, &made->pool));
  ss_pool_enable_preallocation(made->pool);
  made->references = 1;
  made->options = parsed;
  made->ranks = made->neighbours = 1;
  made->self = made;
  ss_sequence_init(&made->sequence, made);
  made->start_seconds = ss_clock_seconds() - start;
  *context = made;
done:
  if (status) {
    ss_free(made);
    ss_runtime_release();
  }
  return status;
}

starsolve_status starsolve_context_create(const char *options, starsolve_context **context) {
  if (context)
    *context = NULL;
  SS_REQUIRE(context);
  return ss_context_create(options, NULL, context);
}

starsolve_context *ss_context_retain(starsolve_context *context) {
  context->references++;
  return context;
}

starsolve_status starsolve_context_destroy(starsolve_context *context) {
  while (context && !ss_process_is_inherited() && --context->references == 0) {
    starsolve_context *self = context->self == context ? NULL : context->self;
    ss_sequence_close(&context->sequence);
    ss_pool_destroy(context->pool);
    if (context->communicator)
      context->free_communicator(context->communicator);
    ss_free(context);
    ss_runtime_release();
    context = self;
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_context_set_progress(starsolve_context *context,
                                                starsolve_progress_callback callback, void *user) {
  SS_REQUIRE(context);
  context->progress = callback;
  context->progress_user = user;
  return STARSOLVE_SUCCESS;
}

void ss_context_report(starsolve_context *context, const char *phase, double fraction) {
  static _Thread_local double last_report;
  const double interval = 0.09;
  if (!context->progress)
    return;
  const double now = ss_clock_seconds();
  if (fraction < 1 && now - last_report < interval)
    return;
  last_report = fraction < 1 ? now : 0;
  context->progress(phase, fraction, context->progress_user);
}

starsolve_status starsolve_context_get_stat(const starsolve_context *context, const char *name,
                                            double *value) {
  SS_REQUIRE(context);
  SS_REQUIRE(name);
  SS_REQUIRE(value);
  const ss_machine *machine = ss_runtime_machine();
  const ss_stat stats[] = {
      {"rank", context->rank},
      {"ranks", context->ranks},
      {"workers.cpu", machine->cpu_workers},
      {"workers.cuda", machine->cuda_workers},
      {"devices", machine->devices},
      {"memory.host", (double)ss_memory_host_capacity()},
      {"memory.device", (double)machine->device_bytes},
      {"tasks.cpu",
       (double)(context->tasks[0] + (context->ranks > 1 ? context->self->tasks[0] : 0))},
      {"tasks.cuda",
       (double)(context->tasks[1] + (context->ranks > 1 ? context->self->tasks[1] : 0))},
      {"seconds.start", context->start_seconds},
  };
  return ss_stats_get(stats, SS_LENGTH(stats), name, value);
}

starsolve_status starsolve_context_get_stat_text(const starsolve_context *context, const char *name,
                                                 const char **text) {
  SS_REQUIRE(context);
  SS_REQUIRE(name);
  SS_REQUIRE(text);
  const ss_machine *machine = ss_runtime_machine();
  const ss_text_stat stats[] = {
      {"scheduler", machine->scheduler},
      {"device", machine->device_name},
      {"starpu", machine->starpu_version},
      {"features", STARSOLVE_FEATURES},
  };
  int32_t index = 0;
  SS_CHECK(SS_FIND("text statistic", name, stats, &index));
  *text = stats[index].text;
  return STARSOLVE_SUCCESS;
}
