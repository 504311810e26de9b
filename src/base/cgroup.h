/* The limits that Linux control groups, of version 1 or 2, put on this process. */
#ifndef SS_BASE_CGROUP_H
#define SS_BASE_CGROUP_H

#include <stdint.h>

/* Each is INT64_MAX if there is no limit. */
typedef struct ss_cgroup_limits {
  int64_t bytes;
  int64_t cores; /* the quota of CPU time, rounded up */
} ss_cgroup_limits;

/* Reads them from the /proc and the mounts that lie below the folder `root`. */
ss_cgroup_limits ss_cgroup_read_limits(const char *root);

/* The system's own, as they were at the first call. */
ss_cgroup_limits ss_cgroup_get_limits(void);

#endif
