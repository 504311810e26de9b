/* starsolve info: prints this build's features, and the workers and memory that it finds. */
#include "src/cli/cli.h"

static const char *text(const starsolve_context *context, const char *name) {
  const char *value = NULL;
  return starsolve_context_get_stat_text(context, name, &value) == STARSOLVE_SUCCESS ? value : "";
}

static void print_json(const starsolve_context *context, const outcome *result) {
  static const char *const numbers[] = {"devices",     "workers.cpu",   "workers.cuda",
                                        "memory.host", "memory.device", "ranks"};
  json object = json_begin(result);
  json_text(&object, "version", starsolve_version_string());
  if (context) {
    json_words(&object, "features", text(context, "features"));
    json_text(&object, "starpu", text(context, "starpu"));
    json_text(&object, "scheduler", text(context, "scheduler"));
    json_text(&object, "gpu", text(context, "device"));
    for (size_t k = 0; k < LENGTH(numbers); k++)
      json_number(&object, numbers[k], context_number(context, numbers[k]));
  }
  json_end(&object);
}

static void print_plain(const starsolve_context *context) {
  const char *features = text(context, "features");
  printf("version    %s\n", starsolve_version_string());
  printf("features   %s\n", *features ? features : "none");
  printf("StarPU     %s\n", text(context, "starpu"));
  printf("scheduler  %s\n", text(context, "scheduler"));
  printf("workers    %.0f CPU, %.0f CUDA\n", context_number(context, "workers.cpu"),
         context_number(context, "workers.cuda"));
  if (context_number(context, "devices") > 0)
    printf("GPU        %.0f x %s\n", context_number(context, "devices"), text(context, "device"));
  else
    puts("GPU        none");
  printf("memory     %s on the host, %s on GPUs\n",
         format_bytes(context_number(context, "memory.host")).text,
         format_bytes(context_number(context, "memory.device")).text);
  printf("ranks      %.0f\n", context_number(context, "ranks"));
}

void run_info(const request *task, outcome *result) {
  starsolve_context *context = NULL;
  const bool ok = succeeded(result, launch_create_context(task->options, &context));
  if (launch_prints() && task->json)
    print_json(context, result);
  else if (launch_prints() && ok)
    print_plain(context);
  starsolve_context_destroy(context);
}
