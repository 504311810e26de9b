/* Runs starpu_fxt_tool, which converts FxT recordings to a Paje trace. FxT's events change between
 * releases, so the tool that belongs to the loaded StarPU comes before any on the PATH. */
#include "src/base/path.h"
#include "src/base/spawn.h"
#include "src/cli/trace/trace.h"

#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char tool_name[] = "starpu_fxt_tool";

static bool is_in(const char *folder, size_t length, const char *below, char tool[PATH_MAX]) {
  char path[PATH_MAX];
  return snprintf(path, sizeof path, "%.*s%s/%s", (int)length, folder, below, tool_name) <
             PATH_MAX &&
         realpath(path, tool) && ss_path_is_program(tool);
}

static int is_beside(struct dl_phdr_info *library, size_t size, void *tool) {
  const char *path = library->dlpi_name, *name = strrchr(path, '/');
  (void)size;
  return name && strncmp(name, "/libstarpu-", strlen("/libstarpu-")) == 0 &&
         (is_in(path, (size_t)(name - path), "/../bin", tool) ||
          is_in(path, (size_t)(name - path), "/../../bin", tool));
}

bool find_converter(char tool[PATH_MAX], outcome *result) {
  const char *chosen = getenv("STARSOLVE_FXT_TOOL");
  if (chosen && *chosen)
    return (realpath(chosen, tool) && ss_path_is_program(tool)) ||
           fail(result, STARSOLVE_ERROR_FILE, "STARSOLVE_FXT_TOOL=%s is not a program; name a %s",
                chosen, tool_name);
  if (!dl_iterate_phdr(is_beside, tool))
    snprintf(tool, PATH_MAX, "%s", tool_name);
  return true;
}

static bool judge(int status, const trace_files *files, outcome *result) {
  char path[PATH_MAX], line[512], last[512] = "no message", ending[64];
  FILE *log = join_path(path, files->folder, CONVERTER_LOG, result) ? fopen(path, "r") : NULL;
  bool mixes_runs = false;
  while (log && fgets(line, sizeof line, log)) {
    mixes_runs |= strstr(line, "different run") != NULL;
    line[strcspn(line, "\n")] = '\0';
    if (*line && !strstr(line, "Parsing file"))
      memcpy(last, line, sizeof last);
  }
  if (log)
    fclose(log);
  if (mixes_runs)
    return fail(result, STARSOLVE_ERROR_FILE,
                "%s and the other files are not all from one run; an earlier run on more ranks may "
                "have left some",
                files->recordings.texts[0]);
  if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
    return result->status == STARSOLVE_SUCCESS;
  if (WIFEXITED(status))
    snprintf(ending, sizeof ending, "exit status %d", WEXITSTATUS(status));
  else
    snprintf(ending, sizeof ending, "%s", strsignal(WTERMSIG(status)));
  const bool several = files->recordings.count > 1;
  return fail(result, STARSOLVE_ERROR_FILE,
              "%s failed on %s%s (%s; %s): the trace may be cut off, damaged%s, or from another "
              "release of StarPU; its output is in %s",
              tool_name, files->recordings.texts[0], several ? " and the other files" : "", ending,
              last, several ? ", not the ranks of one run" : "", path);
}

bool convert(const char *tool, const trace_files *files, outcome *result) {
  const size_t count = files->recordings.count;
  const char **words = allocate(count + 3, sizeof *words, result);
  if (!words)
    return false;
  words[0] = tool;
  words[1] = "-c"; /* colours for codelets that have none */
  words[2] = "-i";
  memcpy(words + 3, files->recordings.texts, count * sizeof *words);
  unsetenv("STARPU_SILENT"); /* which would hide its warnings */
  signal(SIGCHLD, SIG_DFL);  /* a parent that ignores it would hide its status */
  int status = 0;
  /* The tool cuts the path of its -d short without a word, so it runs within the folder instead. */
  const int error = ss_spawn(words, environ, files->folder, CONVERTER_LOG, &status);
  free(words);
  if (error == ENOENT && strcmp(tool, tool_name) == 0)
    return fail(result, STARSOLVE_ERROR_UNSUPPORTED,
                "%s is neither beside StarPU nor on the PATH; it comes with a StarPU that is built "
                "with FxT, and STARSOLVE_FXT_TOOL may name it",
                tool_name);
  return error ? fail(result, STARSOLVE_ERROR_FILE, "cannot run %s: %s", tool, strerror(error))
               : judge(status, files, result);
}
