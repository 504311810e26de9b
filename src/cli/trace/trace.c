/* starsolve trace: runs a command under StarPU's tracer, or takes an earlier recording, and
 * writes its Gantt chart and its summary. */
#include "src/cli/trace/trace.h"
#include "config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char stem[] = "prof_file_starsolve";

typedef struct {
  trace_files files;
  char tool[PATH_MAX];
  trace run;
  summary totals;
  bool is_summarised;
  outcome result; /* apart from the traced command's */
} tracing;

static label recording_of(int32_t rank) {
  label name;
  snprintf(name.text, sizeof name.text, "%s_%d", stem, rank);
  return name;
}

static bool name_recording(const tracing *work, int32_t rank, char path[PATH_MAX],
                           outcome *result) {
  return join_path(path, work->files.folder, recording_of(rank).text, result);
}

static bool check_build(outcome *result) {
  return strstr(STARSOLVE_FEATURES, "fxt") ||
         fail(result, STARSOLVE_ERROR_UNSUPPORTED,
              "this StarPU was built without FxT, and cannot record a trace; install FxT "
              "(libfxt-dev), and build StarPU and StarSolve again");
}

/* --out may go into the folder, but not where the trace would then replace it. */
static bool check_out(const char *out, const trace_files *files, outcome *result) {
  /* The converter's files, and then our own. */
  const char *const taken[] = {"activity.data",
                               "comms.rec",
                               "dag.dot",
                               "data.rec",
                               "distrib.data",
                               "papi.rec",
                               "sched_tasks.rec",
                               "tasks.rec",
                               "trace.html",
                               "trace.rec",
                               CONVERTER_LOG,
                               basename(files->paje),
                               basename(files->gantt),
                               basename(files->summary)};
  char target[PATH_MAX];
  const char *name = out ? name_within(out, files->folder, target) : NULL;
  if (!name)
    return true;
  bool is_taken = false;
  for (size_t k = 0; k < LENGTH(taken); k++)
    is_taken |= strcmp(name, taken[k]) == 0;
  for (int32_t rank = 0; rank < launch_ranks(); rank++)
    is_taken |= strcmp(name, recording_of(rank).text) == 0;
  return !is_taken || fail(result, STARSOLVE_ERROR_ARGUMENT,
                           "--out=%s is one of the trace's own files; give it another name", out);
}

/* All ranks. StarPU takes these settings when the command creates its context. */
static bool start_recording(const request *task, tracing *work) {
  enum { LONGEST_FOLDER = 900 }; /* StarPU cuts a file's path short at 1023 */
  outcome *result = &work->result;
  char *folder = work->files.folder;
  if (task->trace_dir && strlen(task->trace_dir) > LONGEST_FOLDER)
    fail(result, STARSOLVE_ERROR_OPTION, "--trace-dir is longer than %d bytes", LONGEST_FOLDER);
  else if (launch_prints() && check_build(result) && find_converter(work->tool, result) &&
           make_folder(task->trace_dir, &work->files, result))
    check_out(task->out, &work->files, result);
  launch_share(result, sizeof *result);
  if (result->status)
    return false;
  launch_share(folder, sizeof work->files.folder);
  if (launch_any(access(folder, W_OK | X_OK) != 0))
    return fail(result, STARSOLVE_ERROR_FILE,
                "not every rank can write to %s; give --trace-dir a folder that all of them share",
                folder);
  unsetenv("STARPU_GENERATE_TRACE");
  const bool failed = setenv("STARPU_FXT_TRACE", "1", 1) != 0 ||
                      setenv("STARPU_FXT_PREFIX", folder, 1) != 0 ||
                      setenv("STARPU_FXT_SUFFIX", stem, 1) != 0;
  return !launch_any(failed) || fail(result, STARSOLVE_ERROR_MEMORY, "out of memory");
}

static bool collect_recordings(tracing *work) {
  char path[PATH_MAX], whole[PATH_MAX];
  for (int32_t rank = 0; rank < launch_ranks(); rank++) {
    if (!name_recording(work, rank, path, &work->result))
      return false;
    if (!realpath(path, whole))
      return fail(&work->result, STARSOLVE_ERROR_FILE, "%s: StarPU did not write its trace: %s",
                  path, strerror(errno));
    if (add_name(&work->files.recordings, whole, &work->result) < 0)
      return false;
  }
  return true;
}

static void discard_recordings(tracing *work) {
  char path[PATH_MAX];
  for (int32_t rank = 0; rank < launch_ranks(); rank++)
    if (name_recording(work, rank, path, &work->result))
      unlink(path);
}

static bool write_file(tracing *work, const char *path) {
  FILE *file = fopen(path, "wx");
  if (!file)
    return fail(&work->result, STARSOLVE_ERROR_FILE, "%s: cannot write: %s", path, strerror(errno));
  if (path == work->files.gantt)
    print_gantt(&work->run, &work->totals, file, &work->result);
  else
    print_summary(&work->run, &work->totals, file);
  const bool failed = ferror(file);
  if (fclose(file) != 0 || failed)
    fail(&work->result, STARSOLVE_ERROR_FILE, "%s: cannot write: %s", path, strerror(errno));
  if (work->result.status)
    unlink(path);
  return work->result.status == STARSOLVE_SUCCESS;
}

/* What can be read of a damaged trace is still shown, since a crash leaves no other. */
static void analyse(const request *task, tracing *work) {
  outcome *result = &work->result, damage = {0};
  const size_t recordings = work->files.recordings.count;
  if ((recordings > 0 && !convert(work->tool, &work->files, result)) ||
      !read_paje(work->files.paje, &work->run, &damage, result))
    return;
  if (recordings > 1 && work->run.message_threads < (int64_t)recordings) {
    fail(result, STARSOLVE_ERROR_FILE,
         "the %zu files are not the ranks of one run of StarPU-MPI, or some are cut off; give one "
         "at a time",
         recordings);
    return;
  }
  work->is_summarised = set_window(&work->run, task->trace_window, result) &&
                        summarise(&work->run, &work->totals, result) &&
                        write_file(work, work->files.gantt) &&
                        write_file(work, work->files.summary);
  if (damage.status)
    fail(result, damage.status, "%s; the chart and the summary show what comes before",
         damage.error);
}

static void report(const request *task, const tracing *work, const outcome *result) {
  const trace_files *files = &work->files;
  if (task->json) {
    json object = json_resume(result);
    if (work->is_summarised) {
      json inner = json_open(&object, "trace", '{');
      json_text(&inner, "folder", files->folder);
      json_text(&inner, "paje", files->paje);
      json_text(&inner, "gantt", files->gantt);
      json_text(&inner, "summary", files->summary);
      print_summary_json(&work->run, &work->totals, &inner);
      json_close(&inner, '}');
    }
    json_end(&object);
  } else if (work->is_summarised) {
    FILE *stream = is_standard_output(task->out) ? stderr : stdout;
    fprintf(stream, "%strace    %s\nchart    %s\n", task->command == COMMAND_TRACE ? "" : "\n",
            files->paje, files->gantt);
    print_summary(&work->run, &work->totals, stream);
  }
}

/* A run that fails numerically is worth a look. After any other failure there is nothing to see. */
static void record(const request *task, tracing *work, outcome *result) {
  if (!start_recording(task, work))
    return;
  (task->command == COMMAND_PDE ? run_pde : run_solve)(task, result);
  const bool is_useless = launch_any(exit_status(result->status) > 1); /* and all have written */
  if (!launch_prints())
    return;
  fflush(stdout);
  if (is_useless)
    discard_recordings(work);
  else if (collect_recordings(work))
    analyse(task, work);
}

void run_trace(const request *task, outcome *result) {
  tracing work = {0};
  outcome *own = &work.result;
  json_defer();
  const bool is_valid = check_window(task->trace_window, own);
  if (is_valid && task->command != COMMAND_TRACE)
    record(task, &work, result);
  else if (is_valid && launch_prints() && find_inputs(task, &work.files, own) &&
           (work.files.recordings.count == 0 || find_converter(work.tool, own)) &&
           make_folder(task->trace_dir, &work.files, own))
    analyse(task, &work);
  if (work.files.folder_is_new)
    rmdir(work.files.folder); /* only if it is still empty */
  launch_share(own, sizeof *own);
  if (own->status && result->status && launch_prints())
    fprintf(stderr, "starsolve: %s\n", own->error);
  if (own->status)
    fail(result, own->status, "%s", own->error);
  if (launch_prints())
    report(task, &work, result);
  free_summary(&work.totals);
  free_trace(&work.run);
  free_names(&work.files.recordings);
}
