/* Runs the C compiler in a private folder, and reads back its shared object or its first error. */
#include "src/jit/compiler.h"

#include "src/base/memory.h"
#include "src/base/spawn.h"
#include "src/jit/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Relative entries of the PATH are passed over: they depend on where the user happens to be. */
static bool find_program(const char *name, char path[PATH_MAX]) {
  if (strchr(name, '/'))
    return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && ss_path_is_program(path);
  const char *next = secure_getenv("PATH");
  for (next = next ? next : "/usr/bin:/bin"; *next; next += strspn(next, ":")) {
    const int length = (int)strcspn(next, ":");
    if (*next == '/' && snprintf(path, PATH_MAX, "%.*s/%s", length, next, name) < PATH_MAX &&
        ss_path_is_program(path))
      return true;
    next += length;
  }
  return false;
}

starsolve_status ss_compiler_find(char path[PATH_MAX], ss_text *key) {
  const char *chosen = secure_getenv("STARSOLVE_CC");
  char real[PATH_MAX];
  struct stat facts;
  const bool found =
      chosen ? find_program(chosen, path)
             : find_program("cc", path) || find_program("gcc", path) || find_program("clang", path);
  if (!found || !realpath(path, real) || stat(real, &facts) != 0)
    return chosen ? SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                             "there is no C compiler: STARSOLVE_CC is \"%s\", which is no program",
                             chosen)
                  : SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                             "there is no C compiler: put cc on the PATH, or set STARSOLVE_CC");
  ss_cache_key_add(key, path);
  ss_cache_key_add(key, real);
  ss_text_add(key, "%jd %jd %ld\n", (intmax_t)facts.st_size, (intmax_t)facts.st_mtim.tv_sec,
              facts.st_mtim.tv_nsec);
  return STARSOLVE_SUCCESS;
}

typedef struct {
  char folder[PATH_MAX], source[PATH_MAX], object[PATH_MAX], log[PATH_MAX];
} workspace;

static bool write_source(const char *path, const char *source) {
  const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0)
    return false;
  const bool written = ss_file_write(file, source, (int64_t)strlen(source));
  return close(file) == 0 && written;
}

static starsolve_status create_workspace(const char *source, workspace *files) {
  for (int32_t place = 0; place < SS_SCRATCH_PLACES; place++) {
    if (!ss_folder_create_scratch(place, files->folder))
      continue;
    if (ss_path_join(files->source, files->folder, "kernel.c") &&
        ss_path_join(files->object, files->folder, "kernel.so") &&
        ss_path_join(files->log, files->folder, "log") && write_source(files->source, source))
      return STARSOLVE_SUCCESS;
    ss_path_remove_tree(files->folder);
  }
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "the C compiler has nowhere to write: set TMPDIR to a folder of your own");
}

/* The process's environment, less what would change the output unknown to the cache, translate the
 * messages or load a tool into the compiler. `own` sets TMPDIR. */
static starsolve_status create_environment(char *own, char ***variables) {
  static const char *const dropped[] = {
      "TMPDIR=", "LC_ALL=", "LD_PRELOAD=", "CPATH=", "C_INCLUDE_PATH=", "DEPENDENCIES_OUTPUT="};
  static char plain[] = "LC_ALL=C";
  int64_t count = 0, kept = 0;
  while (environ && environ[count])
    count++;
  SS_CHECK(SS_NEW_ZEROED(*variables, count + 3));
  (*variables)[kept++] = own;
  (*variables)[kept++] = plain;
  for (int64_t i = 0; i < count; i++) {
    bool keep = true;
    for (int32_t j = 0; j < SS_LENGTH(dropped); j++)
      keep = keep && strncmp(environ[i], dropped[j], strlen(dropped[j])) != 0;
    if (keep)
      (*variables)[kept++] = environ[i];
  }
  return STARSOLVE_SUCCESS;
}

/* Quotes the log from its first error, leaving out warnings about other lines. */
static starsolve_status report(const char *path) {
  char line[SS_DETAIL_SIZE], message[SS_DETAIL_SIZE] = "";
  size_t length = 0;
  bool found = false;
  FILE *log = fopen(path, "re");
  while (log && fgets(line, sizeof line, log)) {
    if (!found && strstr(line, "error: ")) {
      found = true;
      length = 0;
    }
    if (length < sizeof message)
      length += (size_t)snprintf(message + length, sizeof message - length, "%s", line);
  }
  if (log)
    fclose(log);
  for (length = strlen(message); length > 0 && message[length - 1] == '\n';)
    message[--length] = '\0';
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s",
                  length > 0 ? message : "the compiler failed without a message");
}

static starsolve_status read_object(const workspace *files, void **bytes, int64_t *size) {
  const int file = open(files->object, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return report(files->log);
  struct stat facts;
  *size = fstat(file, &facts) == 0 ? facts.st_size : 0;
  starsolve_status status = SS_ALLOCATE(*bytes, *size, 1, false);
  if (!status && (*size == 0 || !ss_file_read(file, *bytes, *size)))
    status = SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "the C compiler's output cannot be read");
  close(file);
  return status;
}

starsolve_status ss_compiler_run(const char *path, const char *const options[], const char *source,
                                 void **bytes, int64_t *size) {
  workspace files;
  *bytes = NULL;
  SS_CHECK(create_workspace(source, &files));
  const char *command[SS_MOST_COMPILER_OPTIONS + 6] = {path};
  int32_t count = 1;
  while (*options)
    command[count++] = *options++;
  command[count++] = "-o";
  command[count++] = files.object;
  command[count++] = files.source;
  command[count] = "-lm";

  char temporary[PATH_MAX + 8], **variables = NULL;
  snprintf(temporary, sizeof temporary, "TMPDIR=%s", files.folder);
  starsolve_status status = STARSOLVE_SUCCESS;
  int ending = 0;
  SS_TRY(create_environment(temporary, &variables));
  const int error = ss_spawn(command, variables, NULL, files.log, &ending);
  /* If the host hides the exit status, the object tells: a compiler that fails leaves none. */
  if (error && error != ECHILD)
    SS_TRY(SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "the C compiler %s cannot be run: %s", path,
                    strerror(error)));
  status = ending == 0 ? read_object(&files, bytes, size) : report(files.log);
done:
  if (status) {
    ss_free(*bytes);
    *bytes = NULL;
  }
  ss_free(variables);
  ss_path_remove_tree(files.folder);
  return status;
}
