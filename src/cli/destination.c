/* Checks --out before the long work, and leaves the file as it is. */
#include "src/base/path.h"
#include "src/cli/cli.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_file(const char *path, const struct stat *file) {
  struct stat about;
  return path && stat(path, &about) == 0 && about.st_dev == file->st_dev &&
         about.st_ino == file->st_ino;
}

bool is_standard_output(const char *path) {
  struct stat output;
  return fstat(STDOUT_FILENO, &output) == 0 && is_file(path, &output) &&
         !is_file("/dev/null", &output);
}

/* The new file is made beside the one that the path's links lead to. Returns an errno, or 0. */
static int check_folder(const char *path) {
  char target[PATH_MAX];
  const int cause = ss_path_follow(path, target);
  if (cause)
    return cause;
  if (ss_path_descriptor(target) >= 0)
    return access(target, F_OK) == 0 ? 0 : EBADF;
  return access(dirname(target), W_OK | X_OK) == 0 ? 0 : errno;
}

const char *name_within(const char *path, const char *folder, char target[PATH_MAX]) {
  char parent[PATH_MAX];
  struct stat about;
  if (ss_path_follow(path, target) != 0 || !ss_path_beside(parent, target, ".") ||
      stat(folder, &about) != 0 || !is_file(parent, &about))
    return NULL;
  const char *slash = strrchr(target, '/');
  return slash ? slash + 1 : target;
}

static bool check_output(const request *task, outcome *result) {
  const char *path = task->out;
  if (!path)
    return true;
  if (is_standard_output(path))
    return !task->json || fail(result, STARSOLVE_ERROR_ARGUMENT,
                               "--out and --json cannot both write to standard output");
  struct stat about;
  int cause = 0;
  if (stat(path, &about) != 0)
    cause = errno == ENOENT && path[strlen(path) - 1] != '/' ? check_folder(path) : errno;
  else if (S_ISDIR(about.st_mode))
    cause = EISDIR;
  else if (S_ISREG(about.st_mode) && is_file(task->input, &about))
    return fail(result, STARSOLVE_ERROR_ARGUMENT, "--out=%s would replace the %s", path,
                task->command == COMMAND_PDE ? "mesh" : "matrix");
  else if (access(path, W_OK) != 0)
    cause = errno;
  else if (S_ISREG(about.st_mode))
    cause = check_folder(path);
  return !cause ||
         fail(result, STARSOLVE_ERROR_FILE, "%s: cannot write: %s", path, strerror(cause));
}

bool check_destination(const request *task, outcome *result) {
  if (launch_prints())
    check_output(task, result);
  launch_share(result, sizeof *result);
  return result->status == STARSOLVE_SUCCESS;
}

bool names_file(const char *input) {
  bool found = access(input, F_OK) == 0 || errno != ENOENT || strchr(input, '/');
  launch_share(&found, sizeof found);
  return found;
}
