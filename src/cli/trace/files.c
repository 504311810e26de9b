/* Finds the files of a recording, and makes a folder for the results. StarPU's converter writes a
 * dozen files under fixed names, so that folder is always one that holds nothing of the user's. */
#include "src/cli/trace/trace.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool join_path(char path[PATH_MAX], const char *folder, const char *name, outcome *result) {
  const char *slash = *folder && folder[strlen(folder) - 1] == '/' ? "" : "/";
  return snprintf(path, PATH_MAX, "%s%s%s", folder, slash, name) < PATH_MAX ||
         fail(result, STARSOLVE_ERROR_FILE, "%.200s...: the path is too long", folder);
}

static bool check_empty(const char *path, outcome *result) {
  DIR *folder = access(path, W_OK) == 0 ? opendir(path) : NULL;
  if (!folder)
    return fail(result, STARSOLVE_ERROR_FILE, "%s: cannot write a trace there: %s", path,
                strerror(errno));
  const struct dirent *entry = readdir(folder);
  while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0))
    entry = readdir(folder);
  const bool is_empty = !entry;
  closedir(folder);
  return is_empty || fail(result, STARSOLVE_ERROR_FILE,
                          "%s is not empty; --trace-dir takes a new or empty folder, so that "
                          "nothing is overwritten",
                          path);
}

bool make_folder(const char *wanted, trace_files *files, outcome *result) {
  char *path = files->folder;
  snprintf(path, PATH_MAX, "%s", wanted ? wanted : "starsolve-trace");
  int failed = mkdir(wanted ? wanted : path, 0777);
  for (int32_t number = 2; failed && errno == EEXIST && !wanted; number++) {
    snprintf(path, PATH_MAX, "starsolve-trace-%d", number);
    failed = mkdir(path, 0777);
  }
  if (failed && errno != EEXIST)
    return fail(result, STARSOLVE_ERROR_FILE, "%.900s: cannot make the folder: %s%s", path,
                strerror(errno), wanted ? "" : "; name another with --trace-dir");
  files->folder_is_new = !failed;
  return (!failed || check_empty(path, result)) &&
         (*files->paje || join_path(files->paje, path, "paje.trace", result)) &&
         join_path(files->gantt, path, "gantt.svg", result) &&
         join_path(files->summary, path, "summary.txt", result);
}

typedef enum { CONTENT_OTHER, CONTENT_FXT, CONTENT_PAJE } content;

/* An FxT file opens with a big-endian number for the processor, and then the size and the type,
 * which is 1, of its first block. Sets errno if it cannot read. */
static content content_of(const char *path) {
  unsigned char start[64] = {0};
  struct stat about;
  errno = 0;
  FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "rb") : NULL;
  if (!file)
    return CONTENT_OTHER;
  const size_t size = fread(start, 1, sizeof start - 1, file);
  fclose(file);
  errno = 0;
  const char *text = (const char *)start + strspn((const char *)start, BYTE_ORDER_MARK " \t\r\n");
  if (strncmp(text, "%EventDef", strlen("%EventDef")) == 0 || *text == '#')
    return CONTENT_PAJE;
  const bool is_fxt = size >= 16 && memcmp(start, "\0\0\0", 3) == 0 && start[12] + start[15] == 1 &&
                      start[13] + start[14] == 0;
  return is_fxt ? CONTENT_FXT : CONTENT_OTHER;
}

static bool add_file(const char *path, trace_files *files, outcome *result) {
  const content kind = content_of(path);
  if (kind == CONTENT_OTHER && errno)
    return fail(result, STARSOLVE_ERROR_FILE, "%s: cannot read: %s", path, strerror(errno));
  if (kind == CONTENT_OTHER)
    return fail(result, STARSOLVE_ERROR_FILE,
                "%s is neither an FxT nor a Paje trace, or is cut off at its start; to record a "
                "run, use \"trace solve\" or \"trace pde\"",
                path);
  if (*files->paje || (kind == CONTENT_PAJE && files->recordings.count > 0))
    return fail(result, STARSOLVE_ERROR_ARGUMENT,
                "%s: a Paje file holds a whole run, and must be given alone",
                *files->paje ? files->paje : path);
  char whole[PATH_MAX];
  if (kind == CONTENT_PAJE)
    snprintf(files->paje, PATH_MAX, "%s", path);
  else if (realpath(path, whole))
    add_name(&files->recordings, whole, result);
  else
    fail(result, STARSOLVE_ERROR_FILE, "%s: cannot read: %s", path, strerror(errno));
  return result->status == STARSOLVE_SUCCESS;
}

/* StarPU names a file STEM_RANK. Returns the stem's length, or 0. */
static size_t stem_length(const char *name) {
  const char *mark = strrchr(name, '_');
  return mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")] ? (size_t)(mark - name) : 0;
}

static bool add_folder(const char *path, trace_files *files, outcome *result) {
  struct dirent **entries = NULL;
  const int count = scandir(path, &entries, NULL, versionsort);
  if (count < 0)
    return fail(result, STARSOLVE_ERROR_FILE, "%s: cannot read: %s", path, strerror(errno));
  char file[PATH_MAX];
  const char *first = NULL;
  for (int k = 0; k < count && !result->status; k++) {
    const char *name = entries[k]->d_name;
    const size_t stem = stem_length(name);
    if (stem == 0 || !join_path(file, path, name, result) ||
        (strncmp(name, "prof_file_", strlen("prof_file_")) != 0 && content_of(file) != CONTENT_FXT))
      continue;
    first = first ? first : name;
    if (stem == stem_length(first) && strncmp(name, first, stem) == 0)
      add_file(file, files, result);
    else
      fail(result, STARSOLVE_ERROR_ARGUMENT,
           "%s holds several runs, such as %s and %s; name the files of one", path, first, name);
  }
  const bool found = first != NULL;
  for (int k = 0; k < count; k++)
    free(entries[k]);
  free(entries);
  if (result->status || found || !join_path(file, path, "paje.trace", result))
    return result->status == STARSOLVE_SUCCESS;
  return access(file, F_OK) == 0
             ? add_file(file, files, result)
             : fail(result, STARSOLVE_ERROR_FILE,
                    "%s holds no trace; a program leaves one there if it runs with "
                    "STARPU_FXT_TRACE=1 and STARPU_FXT_PREFIX set to it, and destroys its contexts",
                    path);
}

bool find_inputs(const request *task, trace_files *files, outcome *result) {
  for (size_t k = 0; k < task->trace_count; k++) {
    struct stat about;
    const bool is_folder = stat(task->traces[k], &about) == 0 && S_ISDIR(about.st_mode);
    if (!(is_folder ? add_folder : add_file)(task->traces[k], files, result))
      return false;
  }
  return true;
}
