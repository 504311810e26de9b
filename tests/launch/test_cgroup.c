/* Limits of control groups, read from mock /proc and /sys trees. */
#include "src/base/cgroup.h"
#include "tests/tap.h"

#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>

static char root[] = "/tmp/starsolve-test-XXXXXX";

static void put(const char *name, const char *text) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", root, name);
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
  FILE *file = fopen(path, "w");
  if (!file || fputs(text, file) < 0 || fclose(file) != 0)
    abort();
}

static void expect(int64_t bytes, int64_t cores, const char *name) {
  const ss_cgroup_limits found = ss_cgroup_read_limits(root);
  if (!tap_ok(found.bytes == bytes && found.cores == cores, "%s", name))
    tap_note("%lld bytes, %lld cores", (long long)found.bytes, (long long)found.cores);
}

static void check_version_2(void) {
  put("proc/self/cgroup", "0::/slurm/job_7/step_0/task_1\n");
  put("proc/self/mountinfo", "22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
                             "30 22 0:26 / /v2 rw,nosuid shared:4 - cgroup2 cgroup2 rw\n");
  put("v2/slurm/job_7/step_0/task_1/memory.max", "max\n");
  put("v2/slurm/job_7/step_0/task_1/cpu.max", "max 100000\n");
  put("v2/slurm/job_8/memory.max", "1000\n");
  expect(INT64_MAX, INT64_MAX, "v2: \"max\" and another job's limit are none");
  put("v2/slurm/job_7/memory.max", "8000000000\n");
  put("v2/slurm/job_7/step_0/memory.max", "9000000000\n");
  put("v2/slurm/cpu.max", "125000 50000\n");
  put("v2/slurm/job_7/cpu.max", "800000 100000\n");
  expect(8000000000, 3, "v2: the least of the ancestors' limits, with 2.5 cores rounded up");
  put("proc/self/cgroup", "0::/\n");
  put("v2/memory.max", "500000000\n");
  put("v2/cpu.max", "20000 100000\n");
  expect(500000000, 1, "v2: a container's own root");
}

static void check_version_1(void) {
  put("proc/self/cgroup",
      "5:cpuset:/other\n4:memory:/job/step\n3:cpu,cpuacct:/job\n1:name=systemd:/\n0::/job\n");
  put("proc/self/mountinfo", "31 22 0:27 / /v1/cpuset rw - cgroup cgroup rw,cpuset\n"
                             "32 22 0:28 / /v1/memory rw - cgroup cgroup rw,memory\n"
                             "33 22 0:29 / /v1/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
                             "34 22 0:30 / /v1/unified rw - cgroup2 cgroup2 rw\n");
  put("v1/memory/memory.limit_in_bytes", "9223372036854771712\n");
  put("v1/memory/job/memory.limit_in_bytes", "3000000000\n");
  put("v1/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
  put("v1/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  put("v1/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  put("v1/cpu,cpuacct/job/cpu.cfs_quota_us", "400000\n");
  put("v1/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  put("v1/cpu,cpuacct/other/cpu.cfs_quota_us", "100000\n");
  put("v1/cpu,cpuacct/other/cpu.cfs_period_us", "100000\n");
  expect(3000000000, 4, "v1: each controller has its own group and mount");
  put("proc/self/cgroup", "4:memory:/docker/abc/inner\n");
  put("proc/self/mountinfo", "32 22 0:28 /docker/abc /box rw - cgroup cgroup rw,memory\n"
                             "35 22 0:28 /docker/ab /next rw - cgroup cgroup rw,memory\n");
  put("box/memory.limit_in_bytes", "2000000000\n");
  put("next/memory.limit_in_bytes", "1000\n");
  expect(2000000000, INT64_MAX, "v1: a container whose mount starts at its group");
  put("box/inner/memory.limit_in_bytes", "1000000000\n");
  expect(1000000000, INT64_MAX, "v1: and a group inside it");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

int main(void) {
  if (!mkdtemp(root))
    abort();
  expect(INT64_MAX, INT64_MAX, "no /proc, no limits");
  check_version_2();
  check_version_1();
  put("proc/self/cgroup", "\nnonsense\n4:memory");
  expect(INT64_MAX, INT64_MAX, "lines that name no group are passed over");
  nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  return tap_finish();
}
