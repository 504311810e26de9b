#include "src/runtime/settings.h"

#include "src/runtime/memory.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char model_variable[] = "STARPU_PERF_MODEL_DIR";

static struct {
  const char *name, *value;
  const char *unless; /* a setting of the user's that makes ours unsuitable */
  bool if_crowded, applied;
} defaults[] = {
    {"STARPU_SILENT", "1", NULL, false, false},
    /* Streams, so that one front's panel overlaps another's updates. */
    {"STARPU_NWORKER_PER_CUDA", "4", NULL, false, false},
    /* Under our scheduler the data is in place already, and looking costs 6% of a solve. */
    {"STARPU_PREFETCH", "0", "STARPU_SCHED", false, false},
    /* With more ranks than cores, the system balances the threads. */
    {"STARPU_WORKERS_NOBIND", "1", NULL, true, false},
};

static char temporary[PATH_MAX];       /* the stand-in folder, or "" */
static char users_model_dir[PATH_MAX]; /* the unwritable setting that it hides, or "" */

/* Makes the folder with its parents, and tries a file in it: access() is wrong for root. */
static bool is_writable(const char *folder, const char *child) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/%s/probe-XXXXXX", folder, child) >= (int)sizeof path)
    return false;
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
  const int file = mkstemp(path);
  if (file < 0)
    return false;
  const bool has_room = write(file, "", 1) == 1;
  close(file);
  unlink(path);
  return has_room;
}

/* Where StarPU keeps its measurements of the bus: a child of the folder returned, if there is one.
 */
static const char *bus_folder(const char **child) {
  static const char *const homes[] = {"XDG_CACHE_HOME", "STARPU_HOME", "HOME"};
  const char *chosen = getenv(model_variable);
  *child = chosen ? "bus" : ".starpu/sampling/bus";
  if (chosen)
    return chosen;
  for (int32_t i = 0; i < SS_LENGTH(homes); i++) {
    const char *home = getenv(homes[i]);
    if (home)
      return *home ? home : NULL;
  }
  return NULL;
}

/* StarPU aborts unless it can write its calibration where it has decided to. */
static bool models_are_writable(void) {
  const char *child = NULL, *folder = bus_folder(&child);
  return folder && is_writable(folder, child);
}

bool ss_settings_bus_is_measured(void) {
  char host[256] = "", path[PATH_MAX];
  const char *child = NULL, *folder = bus_folder(&child), *name = getenv("STARPU_HOSTNAME");
  gethostname(host, sizeof host - 1);
  host[strcspn(host, ".")] = '\0';
  return folder &&
         snprintf(path, sizeof path, "%s/%s/%s.config", folder, child,
                  name && *name ? name : host) < (int)sizeof path &&
         access(path, R_OK) == 0;
}

static starsolve_status use_temporary_folder(void) {
  const char *const places[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm", "."};
  for (int32_t i = 0; i < SS_LENGTH(places); i++) {
    if (!places[i] || !*places[i])
      continue;
    snprintf(temporary, sizeof temporary, "%s/starsolve-XXXXXX", places[i]);
    if (mkdtemp(temporary)) {
      const char *old = getenv(model_variable);
      snprintf(users_model_dir, sizeof users_model_dir, "%s", old ? old : "");
      setenv(model_variable, temporary, 1);
      return STARSOLVE_SUCCESS;
    }
  }
  temporary[0] = '\0';
  return SS_ERROR(STARSOLVE_ERROR_FILE,
                  "StarPU needs a writable folder and has none (%s); set STARPU_HOME to one",
                  strerror(errno));
}

starsolve_status ss_settings_apply(bool crowded) {
  if (!models_are_writable())
    SS_CHECK(use_temporary_folder());
  for (int32_t i = 0; i < SS_LENGTH(defaults); i++)
    defaults[i].applied = (crowded || !defaults[i].if_crowded) && !getenv(defaults[i].name) &&
                          !(defaults[i].unless && getenv(defaults[i].unless)) &&
                          setenv(defaults[i].name, defaults[i].value, 0) == 0;
  return STARSOLVE_SUCCESS;
}

void ss_settings_withdraw(void) {
  for (int32_t i = 0; i < SS_LENGTH(defaults); i++)
    if (defaults[i].applied)
      unsetenv(defaults[i].name);
  if (temporary[0] && users_model_dir[0])
    setenv(model_variable, users_model_dir, 1);
  else if (temporary[0])
    unsetenv(model_variable);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

void ss_settings_clean_up(void) {
  const int open_folders = 8;
  if (temporary[0])
    nftw(temporary, remove_entry, open_folders, FTW_DEPTH | FTW_PHYS);
  temporary[0] = '\0';
}
