/* Shares of cores and GPUs, on a synthetic host and under mock launchers. */
#include "src/base/memory.h"
#include "src/task/start/binding.h"
#include "src/task/start/share.h"
#include "tests/tap.h"

static ss_host host;

/* The set of the bits of `mask`. */
static cpu_set_t cpus_of(uint32_t mask) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  for (int32_t cpu = 0; cpu < 32; cpu++)
    if (mask >> cpu & 1)
      CPU_SET(cpu, &cpus);
  return cpus;
}

/* `expected` has the system's numbers of the workers' CPUs, the cores to keep busy, and whether the
 * workers are bound. */
static void expect_cores(uint32_t mask, ss_fraction fraction, int64_t quota, int32_t per_core,
                         const char *expected, const char *name) {
  ss_share share = {.local_ranks = fraction.count, .cpus = cpus_of(mask)};
  uint32_t ids[STARPU_NMAXWORKERS];
  char found[256] = "";
  int length = 0;
  ss_share_take_cores(&host, fraction, quota, &share);
  const int32_t count = ss_share_list_cpus(&host, &share, per_core, ids);
  bool repeats = true;
  for (int32_t k = count; k < STARPU_NMAXWORKERS; k++)
    repeats = repeats && ids[k] == ids[k % count];
  for (int32_t k = 0; k < count; k++)
    length += sprintf(found + length, "%d ", host.cpu[ids[k]].number);
  sprintf(found + length, "/ %d %s", share.cores, share.unbound ? "free" : "bound");
  tap_ok(repeats && strcmp(found, expected) == 0, "%s: %s", name, found);
}

static void check_cores(void) {
  const ss_fraction all = {0, 1};
  const int64_t none = INT64_MAX;
  expect_cores(0xffff, all, none, 1, "0 1 2 3 4 5 6 7 / 8 bound", "a worker for each core");
  expect_cores(0x000f, all, none, 1, "0 1 2 3 / 4 bound", "one thread of each of four cores");
  expect_cores(0x4485, all, none, 1, "0 2 14 7 / 4 bound", "a mask with gaps");
  expect_cores(0x0303, all, none, 2, "0 8 1 9 / 2 bound", "both threads, if they are asked for");
  expect_cores(0xffff, (ss_fraction){1, 3}, none, 1, "2 3 4 / 3 bound", "the second of 3 ranks");
  expect_cores(0x00aa, (ss_fraction){1, 2}, none, 1, "5 7 / 2 bound", "ranks divide a gapped mask");
  expect_cores(0x0303, (ss_fraction){2, 3}, none, 1, "0 1 / 1 free", "more ranks than cores");
  expect_cores(0x003f, all, 2, 1, "0 1 2 3 4 5 / 2 free", "a quota of two cores");
  expect_cores(0x0003, all, 2, 1, "0 1 / 2 bound", "a quota that covers the mask");
  expect_cores(0xffff, (ss_fraction){1, 2}, 5, 1, "4 5 6 7 / 2 free", "ranks divide a quota");
  expect_cores(0xffff, (ss_fraction){0, 4}, 1, 1, "0 1 / 1 free", "but each keeps a worker");
}

static void check_gpus(void) {
  const int32_t most = STARPU_MAXCUDADEVS;
  bool within = true, even = true;
  for (int32_t visible = 0; visible <= 2 * most + 1; visible++)
    for (int32_t ranks = 1; ranks <= 2 * most + 1; ranks++) {
      const int32_t usable = SS_MIN(visible, most);
      int32_t users[STARPU_MAXCUDADEVS + 1] = {0};
      for (int32_t rank = 0; rank < ranks; rank++)
        for (int32_t wanted = -1; wanted <= 2 * most; wanted++) {
          const ss_gpu_list list = ss_share_list_gpus((ss_fraction){rank, ranks}, visible, wanted);
          even = even && (wanted < 0 ? list.count >= SS_MIN(usable, 1)
                                     : list.count == SS_MIN(wanted, usable));
          for (int32_t k = 0; k < list.count && within; k++) {
            within = list.ids[k] >= 0 && list.ids[k] < usable;
            users[within ? list.ids[k] : 0] += wanted < 0;
          }
        }
      for (int32_t gpu = 0; gpu < usable; gpu++)
        even = even && users[gpu] >= SS_MAX(ranks / usable, 1) &&
               users[gpu] <= (ranks + usable - 1) / usable;
    }
  tap_ok(within, "no GPU's number reaches StarPU's limit of %d", most);
  tap_ok(even, "every rank has a GPU, and the GPUs have equally many ranks");
  ss_gpu_list list;
  char beyond[32];
  snprintf(beyond, sizeof beyond, "0 %d", most);
  tap_fails(ss_share_parse_gpus(beyond, most + 4, -1, &list), STARSOLVE_ERROR_OPTION,
            "CUDA_VISIBLE_DEVICES", "a named GPU beyond the limit is refused");
  tap_fails(ss_share_parse_gpus("first", 2, -1, &list), STARSOLVE_ERROR_OPTION, "CUDAID=first",
            "and so is a word");
  if (most < 3) {
    tap_skip("named GPUs", "StarPU takes too few");
    return;
  }
  tap_ok(!ss_share_parse_gpus("2 2, 0 1", 3, 2, &list) && list.count == 2 && list.ids[0] == 2 &&
             list.ids[1] == 0,
         "named GPUs come in order, once each, and as many as are wanted");
}

static bool is_default_with(const char *name, const char *value) {
  const cpu_set_t first_core = cpus_of(0x0101);
  setenv(name, value, 1);
  const bool found = ss_binding_is_default(&host, &first_core, 0, 1);
  unsetenv(name);
  return found;
}

static void check_launchers(void) {
  const char *const mapping = "OMPI_MCA_rmaps_base_mapping_policy";
  const cpu_set_t second_core = cpus_of(0x0202);
  tap_ok(!is_default_with("SLURM_STEP_NUM_TASKS", "1"), "a batch system's binding is kept");
  setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "1", 1);
  setenv("OMPI_MCA_orte_bound_at_launch", "1", 1);
  tap_ok(is_default_with(mapping, "ppr:1:node"), "Open MPI 4: a mapping is no binding");
  tap_ok(!is_default_with(mapping, "ppr:1:node:PE=4") &&
             !is_default_with("OMPI_MCA_hwloc_base_binding_policy", "core") &&
             !is_default_with("OMPI_MCA_hwloc_base_cpu_set", "0"),
         "but PE, --bind-to and --cpu-set are");
  tap_ok(!ss_binding_is_default(&host, &second_core, 0, 1), "and so is a wrapper's");
  tap_ok(!is_default_with("OMPI_COMM_WORLD_LOCAL_SIZE", "2"),
         "the cores of ranks outside the context stay theirs");
  tap_ok(ss_binding_policies_are_default("CORE:IF-SUPPORTED", "BYNODE:NOOVERSUBSCRIBE", 1) &&
             ss_binding_policies_are_default("NUMA:IF-SUPPORTED", "BYNUMA:NOOVERSUBSCRIBE", 4),
         "Open MPI 5: the defaults");
  tap_ok(!ss_binding_policies_are_default("CORE", "BYCORE:NOOVERSUBSCRIBE", 1) &&
             !ss_binding_policies_are_default("CORE:IF-SUPPORTED", "BYNODE:NOOVERSUBSCRIBE", 4) &&
             !ss_binding_policies_are_default("CORE:IF-SUPPORTED", "PE-LIST:NOOVERSUBSCRIBE", 1) &&
             !ss_binding_policies_are_default("CORE:IF-SUPPORTED", "BYUSER:NOOVERSUBSCRIBE", 1),
         "and not --bind-to, PE=4, --cpu-set or a rank file");
}

int main(void) {
  /* As on Linux, core c has the CPUs c and c + 8. */
  setenv("HWLOC_SYNTHETIC", "pack:2 core:4 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)", 1);
  MUST(ss_host_load(&host));
  tap_ok(host.cores == 8 && host.cpus == 16, "the host has 8 cores of 2 threads");
  check_cores();
  check_gpus();
  check_launchers();
  return tap_finish();
}
