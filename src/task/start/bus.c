/* Writes StarPU's description of the memory bus without measuring it.
 *
 * The formats are those of StarPU's perfmodel_bus.c. Its nodes are the NUMA nodes and then the
 * GPUs. A GPU's bandwidth comes from its PCI Express link; only schedulers such as dmda use it. */
#include "src/task/start/bus.h"

#include "src/base/memory.h"
#include "src/task/cuda/device.h"

#include <dlfcn.h>
#include <limits.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#ifdef STARPU_USE_CUDA
enum { MOST_CUDA = STARPU_MAXCUDADEVS };
#else
enum { MOST_CUDA = 0 };
#endif
#ifdef STARPU_USE_OPENCL
enum { MOST_OPENCL = STARPU_MAXOPENCLDEVS };
#else
enum { MOST_OPENCL = 0 };
#endif

/* In MB/s and microseconds. */
enum { USUAL_BANDWIDTH = 12000, DEVICE_LATENCY = 10 };

typedef struct {
  const ss_host *host;
  int32_t cuda, opencl;
  struct {
    int32_t bandwidth, numa_node;
  } devices[MOST_CUDA + MOST_OPENCL + 1];
} bus;

/* StarPU counts the devices of each driver that it was built with, whether or not we use them. */
static int32_t count_cuda_devices(void) {
  int (*get_count)(int *) = NULL, count = 0;
  *(void **)&get_count = MOST_CUDA > 0 ? dlsym(RTLD_DEFAULT, "cudaGetDeviceCount") : NULL;
  return get_count && get_count(&count) == 0 ? SS_MIN(count, MOST_CUDA) : 0;
}

static int32_t count_opencl_devices(void) {
  const uint64_t cpus = 1 << 1, gpus_and_accelerators = 1 << 2 | 1 << 3;
  int32_t (*get_platforms)(uint32_t, void **, uint32_t *) = NULL;
  int32_t (*get_devices)(void *, uint64_t, uint32_t, void **, uint32_t *) = NULL;
  void *platforms[4];
  uint32_t found = 0;
  int32_t count = 0;
  *(void **)&get_platforms = MOST_OPENCL > 0 ? dlsym(RTLD_DEFAULT, "clGetPlatformIDs") : NULL;
  *(void **)&get_devices = MOST_OPENCL > 0 ? dlsym(RTLD_DEFAULT, "clGetDeviceIDs") : NULL;
  if (!get_platforms || !get_devices || get_platforms(SS_LENGTH(platforms), platforms, &found) != 0)
    return 0;
  uint64_t kinds = gpus_and_accelerators;
  if (starpu_getenv_number("STARPU_OPENCL_ON_CPUS") > 0)
    kinds |= cpus;
  if (starpu_getenv_number("STARPU_OPENCL_ONLY_ON_CPUS") > 0)
    kinds = cpus;
  for (int32_t k = 0; k < (int32_t)found && k < SS_LENGTH(platforms); k++) {
    uint32_t devices = 0;
    if (get_devices(platforms[k], kinds, 0, NULL, &devices) == 0)
      count += (int32_t)devices;
  }
  return SS_MIN(count, MOST_OPENCL);
}

/* The whole number with which one of a PCI device's attributes starts, or else 0. */
static int32_t read_attribute(const ss_gpu_address *address, const char *name) {
  char path[128], line[32] = "";
  snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/%s", address->text, name);
  FILE *file = fopen(path, "re");
  if (!file)
    return 0;
  const int32_t number = fgets(line, sizeof line, file) ? (int32_t)strtol(line, NULL, 10) : 0;
  fclose(file);
  return number;
}

static void survey_devices(bus *all) {
  const int32_t per_gigatransfer = 90; /* MB/s on a lane: copies reach some 70% of the signal */
  for (int32_t k = 0; k < all->cuda + all->opencl; k++) {
    const ss_gpu_address address = k < all->cuda ? ss_gpu_get_address(k) : (ss_gpu_address){""};
    const int32_t link =
        read_attribute(&address, "max_link_speed") * read_attribute(&address, "max_link_width");
    const int32_t nearest = read_attribute(&address, "numa_node");
    all->devices[k].bandwidth = link > 0 ? link * per_gigatransfer : USUAL_BANDWIDTH;
    for (int32_t node = 0; node < all->host->numa_nodes; node++)
      if (all->host->numa_numbers[node] == nearest)
        all->devices[k].numa_node = node;
  }
}

static void write_counts(FILE *file, const bus *all) {
  fprintf(file, "%d # cores\n", all->host->cores);
  for (int32_t kind = STARPU_CPU_RAM; kind < STARPU_NRAM; kind++)
    fprintf(file, "%d # nodes\n",
            kind == STARPU_CPU_RAM      ? all->host->numa_nodes
            : kind == STARPU_CUDA_RAM   ? all->cuda
            : kind == STARPU_OPENCL_RAM ? all->opencl
                                        : 0);
}

/* For each device, the NUMA nodes, with its own first. Its driver's thread is bound there. */
static void write_affinities(FILE *file, const bus *all) {
  fputs("# GPU\tNUMA0\t\n", file);
  for (int32_t k = 0; k < all->cuda + all->opencl; k++) {
    fprintf(file, "%d\t", k < all->cuda ? k : k - all->cuda);
    for (int32_t node = 0; node < all->host->numa_nodes; node++)
      fprintf(file, "%d\t", (all->devices[k].numa_node + node) % all->host->numa_nodes);
    fputc('\n', file);
  }
}

/* That of the node's link, or 0 if it is no device. */
static int32_t bandwidth_of(const bus *all, int32_t node) {
  const int32_t device = node - all->host->numa_nodes;
  return device >= 0 && device < all->cuda + all->opencl ? all->devices[device].bandwidth : 0;
}

static void write_matrix(FILE *file, const bus *all, bool latencies) {
  for (int32_t from = 0; from < STARPU_MAXNODES; from++)
    for (int32_t to = 0; to < STARPU_MAXNODES; to++) {
      const int32_t out = bandwidth_of(all, from), in = bandwidth_of(all, to);
      const int32_t slowest = out && in ? SS_MIN(out, in) : out + in;
      const int32_t value =
          latencies ? (slowest ? DEVICE_LATENCY : 0) : (slowest ? slowest : USUAL_BANDWIDTH);
      fprintf(file, "%d%c", from == to ? 0 : value, to + 1 < STARPU_MAXNODES ? '\t' : '\n');
    }
}

static void write_latencies(FILE *file, const bus *all) {
  write_matrix(file, all, true);
}

static void write_bandwidths(FILE *file, const bus *all) {
  write_matrix(file, all, false);
}

bool ss_bus_describe(const ss_host *host, const char *folder, const char *name) {
  /* The platforms are for simulation, and need only exist. */
  static const struct {
    const char *suffix;
    void (*write)(FILE *, const bus *);
  } files[] = {{"config", write_counts},     {"affinity", write_affinities},
               {"latency", write_latencies}, {"bandwidth", write_bandwidths},
               {"platform.xml", NULL},       {"platform.v4.xml", NULL}};
  bus all = {.host = host, .cuda = count_cuda_devices(), .opencl = count_opencl_devices()};
  survey_devices(&all);
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/bus", folder);
  if (mkdir(path, S_IRWXU) != 0)
    return false;
  for (int32_t k = 0; k < SS_LENGTH(files); k++) {
    snprintf(path, sizeof path, "%s/bus/%s.%s", folder, name, files[k].suffix);
    FILE *file = fopen(path, "wxe");
    if (!file)
      return false;
    if (files[k].write)
      files[k].write(file, &all);
    const bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
      return false;
  }
  return true;
}
