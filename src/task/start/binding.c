/* Finds the CPUs that the process may use, and whether its binding is only Open MPI's default. */
#include "src/task/start/binding.h"

#include "src/base/memory.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With OMP_PROC_BIND, OpenMP divides the process's CPUs into places and binds the first thread to
 * the first place. GNU's library does so as it is loaded, also if it came with a plug-in. */
static void add_openmp_places(cpu_set_t *cpus) {
  int (*binds)(void) = NULL, (*count_places)(void) = NULL, (*count_cpus)(int) = NULL;
  void (*list_cpus)(int, int *) = NULL;
  void *gnu = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD), *scope = gnu ? gnu : RTLD_DEFAULT;
  *(void **)&binds = dlsym(scope, "omp_get_proc_bind");
  *(void **)&count_places = dlsym(scope, "omp_get_num_places");
  *(void **)&count_cpus = dlsym(scope, "omp_get_place_num_procs");
  *(void **)&list_cpus = dlsym(scope, "omp_get_place_proc_ids");
  const bool bound = binds && count_places && count_cpus && list_cpus && binds();
  for (int place = 0; bound && place < count_places(); place++) {
    int numbers[CPU_SETSIZE];
    const int count = count_cpus(place);
    if (count > CPU_SETSIZE)
      continue;
    list_cpus(place, numbers);
    for (int k = 0; k < count; k++)
      CPU_SET(numbers[k], cpus);
  }
  if (gnu)
    dlclose(gnu);
}

void ss_binding_get_cpus(const ss_host *host, cpu_set_t *cpus) {
  const char *heeds = getenv("STARPU_WORKERS_GETBIND");
  if ((heeds && strcmp(heeds, "0") == 0) || sched_getaffinity(0, sizeof *cpus, cpus) != 0)
    ss_host_get_all_cpus(host, cpus);
  else
    add_openmp_places(cpus);
}

/* Open MPI 4 hands its options on in the environment. A mapping says where ranks go, and not how
 * many cores they get, unless it has the modifier PE. */
static bool orte_chose(void) {
  static const char *const choices[] = {
      "OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_bind_to_core",
      "OMPI_MCA_hwloc_base_bind_to_socket", "OMPI_MCA_hwloc_base_cpu_set",
      "OMPI_MCA_hwloc_base_cpu_list",       "OMPI_MCA_rmaps_base_cpus_per_proc",
      "OMPI_MCA_rmaps_base_cpus_per_rank",  "OMPI_MCA_orte_rankfile",
      "OMPI_MCA_rmaps_rank_file_path"};
  const char *mapping = getenv("OMPI_MCA_rmaps_base_mapping_policy");
  for (int32_t k = 0; k < SS_LENGTH(choices); k++)
    if (getenv(choices[k]))
      return false;
  return !mapping || !strcasestr(mapping, "pe=");
}

/* A default has the qualifier IF-SUPPORTED. So has PE=n, which shows as several cores. */
bool ss_binding_policies_are_default(const char *binding, const char *mapping, int32_t cores) {
  const bool to_one_core = strncmp(binding, "CORE", 4) == 0 || strncmp(binding, "HWTHREAD", 8) == 0;
  return strstr(binding, "IF-SUPPORTED") && !strstr(mapping, "PE-LIST") &&
         !strstr(mapping, "BYUSER") && !(to_one_core && cores > 1);
}

/* Open MPI 5 tells its policies only through PMIx. These types are those of the standard's ABI. */
typedef struct {
  char job[256];
  uint32_t rank;
} pmix_process;

typedef struct {
  uint16_t type;
  char *text;
} pmix_value;

static void get_policy(void *pmix, pmix_process process, const char *key, char *text, size_t size) {
  const uint16_t string_type = 3;
  int (*get)(const pmix_process *, const char *, const void *, size_t, pmix_value **) = NULL;
  pmix_value *value = NULL;
  *(void **)&get = dlsym(pmix, "PMIx_Get");
  process.rank = UINT32_MAX - 1; /* the whole job */
  if (!get || get(&process, key, NULL, 0, &value) != 0 || !value)
    return;
  if (value->type == string_type && value->text) {
    snprintf(text, size, "%s", value->text);
    free(value->text);
  }
  free(value);
}

/* PMIx counts its users, so this may come before MPI_Init or after it. */
static bool prrte_chose(int32_t cores) {
  int (*connect)(pmix_process *, void *, size_t) = NULL, (*disconnect)(const void *, size_t) = NULL;
  char binding[128] = "", mapping[128] = "";
  pmix_process self = {"", 0};
  void *pmix = dlopen("libpmix.so.2", RTLD_LAZY | RTLD_NODELETE);
  if (!pmix)
    return false;
  *(void **)&connect = dlsym(pmix, "PMIx_Init");
  *(void **)&disconnect = dlsym(pmix, "PMIx_Finalize");
  if (connect && disconnect && connect(&self, NULL, 0) == 0) {
    get_policy(pmix, self, "pmix.bindto", binding, sizeof binding);
    get_policy(pmix, self, "pmix.mapby", mapping, sizeof mapping);
    disconnect(NULL, 0);
  }
  dlclose(pmix);
  return ss_binding_policies_are_default(binding, mapping, cores);
}

bool ss_binding_is_default(const ss_host *host, const cpu_set_t *cpus, int32_t local_rank,
                           int32_t local_ranks) {
  const char *launched = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (!launched || strtol(launched, NULL, 10) != local_ranks)
    return false;
  /* Open MPI starts from the first core, so a first rank that is elsewhere was moved on purpose. */
  if (local_rank == 0 && !CPU_ISSET(host->cpu[0].number, cpus))
    return false;
  if (getenv("OMPI_MCA_orte_bound_at_launch"))
    return orte_chose();
  return getenv("PRTE_LAUNCHED") && prrte_chose(ss_host_count_cores(host, cpus));
}
