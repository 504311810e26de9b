/* The CUDA runtime is looked up in the driver's own libraries, so that the harness builds without
 * a toolkit and never brings a second runtime. */
#include "bench/memory.h"

#include "bench/problem.h"

#include <dlfcn.h>
#include <string.h>

enum { TO_DEVICE = 1, TO_HOST = 2 }; /* cudaMemcpyKind */

static struct {
  int (*allocate)(void **pointer, size_t bytes);
  int (*release)(void *pointer);
  int (*copy)(void *target, const void *source, size_t bytes, int kind);
  int (*synchronize)(void);
  int (*measure)(size_t *available, size_t *total);
} cuda;

static void find(void *function, const char *name) {
  void *address = dlsym(RTLD_DEFAULT, name);
  if (!address)
    die("this driver was built without CUDA");
  memcpy(function, (const void *)&address, sizeof address);
}

static void check(int code, const char *name) {
  if (code != 0)
    die("%s failed with CUDA error %d", name, code);
}

void memory_use_device(void) {
  find((void *)&cuda.allocate, "cudaMalloc");
  find((void *)&cuda.release, "cudaFree");
  find((void *)&cuda.copy, "cudaMemcpy");
  find((void *)&cuda.synchronize, "cudaDeviceSynchronize");
  find((void *)&cuda.measure, "cudaMemGetInfo");
}

void memory_synchronize(void) {
  if (cuda.synchronize)
    check(cuda.synchronize(), "cudaDeviceSynchronize");
}

void *memory_lend(void *host, size_t bytes) {
  if (!cuda.allocate)
    return host;
  void *lent = NULL;
  check(cuda.allocate(&lent, bytes), "cudaMalloc");
  check(cuda.copy(lent, host, bytes, TO_DEVICE), "cudaMemcpy");
  memory_synchronize(); /* a copy from pageable memory may return before it lands */
  return lent;
}

void memory_reclaim(void *host, void *lent, size_t bytes) {
  if (!cuda.release)
    return;
  memory_synchronize();
  if (bytes > 0)
    check(cuda.copy(host, lent, bytes, TO_HOST), "cudaMemcpy");
  check(cuda.release(lent), "cudaFree");
}

double memory_device_used(void) {
  size_t available = 0, total = 0;
  if (cuda.measure)
    check(cuda.measure(&available, &total), "cudaMemGetInfo");
  return (double)(total - available);
}
