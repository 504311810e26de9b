/* Reads the limits on memory and CPU time from Linux control groups.
 *
 * A limit is the least that the process's group or any ancestor sets. /proc/self/cgroup names
 * the group in each hierarchy, and /proc/self/mountinfo says where the hierarchy is mounted. */
#include "src/base/cgroup.h"

#include "src/base/range.h"

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name) {
  char path[PATH_MAX];
  return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* Number `index` of a file's first line. It is not positive if the file is missing or says "max".
 */
static int64_t read_number(const char *folder, const char *name, int32_t index) {
  char line[64] = "", *next = line;
  int64_t number = 0;
  FILE *file = open_in(folder, name);
  if (!file)
    return 0;
  if (fgets(line, sizeof line, file))
    for (int32_t k = 0; k <= index; k++)
      number = strtoll(next, &next, 10);
  fclose(file);
  return number;
}

static void apply_group(const char *folder, bool unified, ss_cgroup_limits *limits) {
  const int64_t bytes = read_number(folder, unified ? "memory.max" : "memory.limit_in_bytes", 0);
  const int64_t quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
  const int64_t period = read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
  if (bytes > 0)
    limits->bytes = SS_MIN(limits->bytes, bytes);
  if (quota > 0 && period > 0)
    limits->cores = SS_MIN(limits->cores, (quota - 1) / period + 1);
}

static bool lists(const char *list, const char *word) {
  const size_t length = strlen(word);
  for (; *list; list += strcspn(list, ","), list += *list == ',')
    if (strcspn(list, ",") == length && strncmp(list, word, length) == 0)
      return true;
  return false;
}

/* A mount shows the hierarchy from its group `top` down, and a container's shows no more. */
static void apply_ancestors(const char *root, const char *mount, const char *top, const char *group,
                            bool unified, ss_cgroup_limits *limits) {
  const size_t hidden = strcmp(top, "/") == 0 ? 0 : strlen(top);
  const size_t shortest = strlen(root) + strlen(mount);
  char folder[PATH_MAX];
  if (strncmp(group, top, hidden) != 0 || (group[hidden] && group[hidden] != '/') ||
      snprintf(folder, sizeof folder, "%s%s%s/", root, mount, group + hidden) >= PATH_MAX)
    return;
  for (char *slash; (slash = strrchr(folder + shortest, '/'));) {
    *slash = '\0';
    apply_group(folder, unified, limits);
  }
}

/* `controller` is NULL for the unified hierarchy. A line of mountinfo is
 * "id parent device top mount options... - type source controllers". */
static void apply_hierarchy(const char *root, const char *controller, const char *group,
                            ss_cgroup_limits *limits) {
  char line[PATH_MAX], top[1024], mount[1024], type[16], controllers[256];
  FILE *mounts = open_in(root, "proc/self/mountinfo");
  if (!mounts)
    return;
  while (fgets(line, sizeof line, mounts)) {
    const char *tail = strstr(line, " - cgroup");
    if (tail && sscanf(line, "%*s %*s %*s %1023s %1023s", top, mount) == 2 &&
        sscanf(tail, " - %15s %*s %255s", type, controllers) == 2 &&
        (controller ? lists(controllers, controller) : strcmp(type, "cgroup2") == 0))
      apply_ancestors(root, mount, top, group, !controller, limits);
  }
  fclose(mounts);
}

ss_cgroup_limits ss_cgroup_read_limits(const char *root) {
  ss_cgroup_limits limits = {INT64_MAX, INT64_MAX};
  char line[PATH_MAX]; /* "id:controllers:group" */
  FILE *groups = open_in(root, "proc/self/cgroup");
  if (!groups)
    return limits;
  while (fgets(line, sizeof line, groups)) {
    char *rest = line;
    strsep(&rest, ":");
    const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
    if (!group)
      continue;
    if (!*controllers)
      apply_hierarchy(root, NULL, group, &limits);
    if (lists(controllers, "memory"))
      apply_hierarchy(root, "memory", group, &limits);
    if (lists(controllers, "cpu"))
      apply_hierarchy(root, "cpu", group, &limits);
  }
  fclose(groups);
  return limits;
}

static ss_cgroup_limits own_limits;

static void read_own_limits(void) {
  own_limits = ss_cgroup_read_limits("");
}

ss_cgroup_limits ss_cgroup_get_limits(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_own_limits);
  return own_limits;
}
