/* The GPU's memory. The CUDA runtime is looked up in the driver's own libraries, so that the
 * harness builds without a toolkit and never brings a second runtime. */
#include "bench/harness/harness.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum { BY_ADDRESS = 4 }; /* cudaMemcpyDefault */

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

static bool has_cuda(void) {
  if (!cuda.allocate && on_gpu()) {
    find((void *)&cuda.allocate, "cudaMalloc");
    find((void *)&cuda.release, "cudaFree");
    find((void *)&cuda.copy, "cudaMemcpy");
    find((void *)&cuda.synchronize, "cudaDeviceSynchronize");
    find((void *)&cuda.measure, "cudaMemGetInfo");
  }
  return cuda.allocate != NULL;
}

static void check(int code, const char *name) {
  if (code != 0)
    die("%s failed with CUDA error %d", name, code);
}

void device_synchronize(void) {
  if (has_cuda())
    check(cuda.synchronize(), "cudaDeviceSynchronize");
}

void device_copy(void *target, const void *source, size_t bytes) {
  if (has_cuda())
    check(cuda.copy(target, source, bytes, BY_ADDRESS), "cudaMemcpy");
  else
    memcpy(target, source, bytes);
  device_synchronize(); /* a copy may return before it lands */
}

void *device_lend(const void *host, size_t bytes) {
  void *lent = (void *)host;
  if (has_cuda()) {
    check(cuda.allocate(&lent, bytes), "cudaMalloc");
    device_copy(lent, host, bytes);
  }
  return lent;
}

void device_reclaim(void *host, void *lent, size_t bytes) {
  if (!has_cuda())
    return;
  device_synchronize();
  if (bytes > 0)
    device_copy(host, lent, bytes);
  check(cuda.release(lent), "cudaFree");
}

double device_bytes(void) {
  size_t available = 0, total = 0;
  if (has_cuda())
    check(cuda.measure(&available, &total), "cudaMemGetInfo");
  return (double)(total - available);
}

typedef struct watch {
  atomic_bool done;
  double peak;
} watch;

static void *poll_device(void *argument) {
  watch *state = argument;
  do {
    state->peak = fmax(state->peak, device_bytes());
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  } while (!atomic_load(&state->done));
  return NULL;
}

double device_peak_bytes(void (*run)(void)) {
  watch state = {0};
  pthread_t thread;
  if (pthread_create(&thread, NULL, poll_device, &state) != 0)
    die("cannot start a thread");
  run();
  atomic_store(&state.done, true);
  pthread_join(thread, NULL);
  return fmax(state.peak, device_bytes());
}
