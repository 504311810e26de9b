/* Sets StarPU's environment variables while it starts, and restores them afterwards. */
#include "src/task/start/settings.h"

#include "src/base/memory.h"
#include "src/base/path.h"
#include "src/task/start/bus.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
  const char *name, *value;
  const char *unless; /* a setting of the user's that makes ours unsuitable */
  bool if_unbound;
} defaults[] = {
    {"STARPU_SILENT", "1", NULL, false},
    /* Streams, so that one front's panel overlaps another's updates. */
    {"STARPU_NWORKER_PER_CUDA", "4", NULL, false},
    /* Under our scheduler the data is in place already, and looking costs 6% of a solve. */
    {"STARPU_PREFETCH", "0", "STARPU_SCHED", false},
    {"STARPU_WORKERS_NOBIND", "1", NULL, true},
};

/* These would override the configuration, or lead StarPU past our description of the bus. */
static const char *const hidden[] = {"STARPU_NCUDA", "STARPU_WORKERS_CUDAID",
                                     "STARPU_BUS_CALIBRATE", "STARPU_MPI_HOSTNAMES"};

static struct {
  const char *name;
  char *before; /* NULL if it was not set */
} changes[SS_LENGTH(defaults) + SS_LENGTH(hidden) + 3];
static int32_t changed;

static char temporary[128]; /* our folder, or "". StarPU cuts its paths at 255 bytes. */
static bool stands_in;      /* for an unwritable home, and so lasts until StarPU stops */

/* A NULL `value` removes the variable. */
static starsolve_status change(const char *name, const char *value) {
  const char *old = getenv(name);
  char *copy = NULL;
  if (old)
    SS_CHECK(ss_memory_copy_text(old, &copy));
  changes[changed].name = name;
  changes[changed++].before = copy;
  return (value ? setenv(name, value, 1) : unsetenv(name)) == 0
             ? STARSOLVE_SUCCESS
             : SS_ERROR(STARSOLVE_ERROR_MEMORY, "out of memory: cannot set %s", name);
}

/* Makes the folder with its parents, and tries a file in it: access() is wrong for root. */
static bool is_writable(const char *folder, const char *child) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/%s/probe-XXXXXX", folder, child) >= (int)sizeof path)
    return false;
  ss_path_create_parents(path, 0);
  const int file = mkstemp(path);
  if (file < 0)
    return false;
  const bool has_space = write(file, "", 1) == 1;
  close(file);
  unlink(path);
  return has_space;
}

/* StarPU aborts unless it can save the history-based models of the program's own codelets. */
static bool models_are_writable(void) {
  static const char *const homes[] = {"XDG_CACHE_HOME", "STARPU_HOME", "HOME"};
  const char *chosen = getenv("STARPU_PERF_MODEL_DIR");
  if (chosen)
    return *chosen && is_writable(chosen, "codelets");
  for (int32_t i = 0; i < SS_LENGTH(homes); i++) {
    const char *home = getenv(homes[i]);
    if (home)
      return *home && is_writable(home, ".starpu/sampling/codelets");
  }
  return false;
}

void ss_settings_clean_up(void) {
  if (temporary[0])
    ss_path_remove_tree(temporary);
  temporary[0] = '\0';
}

static starsolve_status describe_bus(const ss_host *host, const char *name) {
  const char *const places[] = {getenv("TMPDIR"), "/tmp",         "/var/tmp",
                                "/dev/shm",       getenv("HOME"), "."};
  int cause = 0;
  for (int32_t i = 0; i < SS_LENGTH(places); i++) {
    char folder[sizeof temporary];
    if (!places[i] || !*places[i] || strpbrk(places[i], ":,") ||
        snprintf(folder, sizeof folder, "%s/starsolve-XXXXXX", places[i]) >= (int)sizeof folder)
      continue;
    if (mkdtemp(folder)) {
      memcpy(temporary, folder, sizeof folder);
      if (ss_bus_describe(host, temporary, name))
        return STARSOLVE_SUCCESS;
    }
    cause = errno;
    ss_settings_clean_up();
  }
  return SS_ERROR(STARSOLVE_ERROR_FILE,
                  "StarPU needs a writable folder and has none (%s); set TMPDIR to one",
                  strerror(cause));
}

/* StarPU takes the first description that bears the host's name, and looks in the home folder
 * first. Under a name of our own it passes over what other programs have left there. */
static starsolve_status offer_bus(const ss_host *host) {
  char own[256] = "", name[64], path[PATH_MAX];
  const char *given = getenv("STARPU_HOSTNAME"), *others = getenv("STARPU_PERF_MODEL_PATH");
  gethostname(own, sizeof own - 1);
  own[strcspn(own, ".")] = '\0';
  snprintf(name, sizeof name, "%.50s-starsolve", given && *given ? given : own);
  SS_CHECK(describe_bus(host, name));
  SS_CHECK(change("STARPU_HOSTNAME", name));
  stands_in = !models_are_writable();
  if (stands_in)
    return change("STARPU_PERF_MODEL_DIR", temporary);
  /* StarPU ends the first folder of this list at a colon, and the later ones at commas. */
  const char *separator = !others ? "" : strchr(others, ':') ? "," : ":";
  snprintf(path, sizeof path, "%.3900s%s%s", others ? others : "", separator, temporary);
  return change("STARPU_PERF_MODEL_PATH", path);
}

starsolve_status ss_settings_apply(const ss_host *host, bool unbound) {
  SS_CHECK(offer_bus(host));
  for (int32_t i = 0; i < SS_LENGTH(hidden); i++)
    SS_CHECK(change(hidden[i], NULL));
  for (int32_t i = 0; i < SS_LENGTH(defaults); i++)
    if ((unbound || !defaults[i].if_unbound) && !getenv(defaults[i].name) &&
        !(defaults[i].unless && getenv(defaults[i].unless)))
      SS_CHECK(change(defaults[i].name, defaults[i].value));
  return STARSOLVE_SUCCESS;
}

void ss_settings_withdraw(void) {
  while (changed > 0) {
    changed--;
    if (changes[changed].before)
      setenv(changes[changed].name, changes[changed].before, 1);
    else
      unsetenv(changes[changed].name);
    ss_free(changes[changed].before);
  }
  if (!stands_in)
    ss_settings_clean_up();
}
