/* Makes a GPU current for a few calls, by pushing its primary context on the thread's stack of
 * contexts and popping it.
 *
 * cudaSetDevice() cannot be undone: a thread that never chose a GPU reports GPU 0, and going
 * back to that makes a context there. So does nearly any other call of the runtime on such a
 * thread. */
#include "src/task/cuda/device_scope.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>

/* The driver is not linked, so that the library loads on a machine without one. The runtime has
 * loaded and initialized it by the time that a GPU is known. */
static struct {
  CUresult (*get_device)(CUdevice *device, int number);
  CUresult (*get_current_device)(CUdevice *device);
  CUresult (*retain)(CUcontext *context, CUdevice device);
  CUresult (*release)(CUdevice device);
  CUresult (*push)(CUcontext context);
  CUresult (*pop)(CUcontext *context);
} driver;

static void load_driver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_LAZY);
  if (!library)
    return;
  *(void **)&driver.get_device = dlsym(library, "cuDeviceGet");
  *(void **)&driver.get_current_device = dlsym(library, "cuCtxGetDevice");
  *(void **)&driver.retain = dlsym(library, "cuDevicePrimaryCtxRetain");
  *(void **)&driver.release = dlsym(library, "cuDevicePrimaryCtxRelease_v2");
  *(void **)&driver.push = dlsym(library, "cuCtxPushCurrent_v2");
  *(void **)&driver.pop = dlsym(library, "cuCtxPopCurrent_v2");
}

/* These calls fail only without a working GPU, which the call in the scope then reports. */
ss_device_scope ss_device_enter(int32_t device) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_driver);
  ss_device_scope scope = {0, false};
  CUdevice current = 0;
  CUcontext context = NULL;
  if (!driver.get_device || driver.get_device(&scope.device, device) != CUDA_SUCCESS ||
      (driver.get_current_device(&current) == CUDA_SUCCESS && current == scope.device) ||
      driver.retain(&context, scope.device) != CUDA_SUCCESS)
    return scope;
  scope.pushed = driver.push(context) == CUDA_SUCCESS;
  if (!scope.pushed)
    driver.release(scope.device);
  return scope;
}

void ss_device_leave(ss_device_scope scope) {
  if (!scope.pushed)
    return;
  driver.pop(&(CUcontext){NULL});
  driver.release(scope.device);
}
