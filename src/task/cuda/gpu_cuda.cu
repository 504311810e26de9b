// Whether a GPU can run the build's kernels depends on its binaries, its PTX and the driver's age.
// CUDA decides that, when it is asked to load an empty kernel that was compiled like the others.
#include "src/task/cuda/device.h"

#include <cctype>
#include <cuda_runtime.h>
#include <pthread.h>

namespace {

__global__ void nothing() {}

struct trial {
  int32_t device;
  cudaError_t error;
};

void *load(void *argument) {
  trial *asked = static_cast<trial *>(argument);
  cudaFuncAttributes attributes;
  asked->error = cudaSetDevice(asked->device);
  if (asked->error == cudaSuccess)
    asked->error = cudaFuncGetAttributes(&attributes, nothing);
  return nullptr;
}

} // namespace

ss_gpu_address ss_gpu_get_address(int32_t device) {
  ss_gpu_address address = {};
  char text[sizeof address.text] = "";
  if (cudaDeviceGetPCIBusId(text, sizeof text - 1, device) != cudaSuccess)
    cudaGetLastError();
  for (int32_t k = 0; text[k]; k++)
    address.text[k] = static_cast<char>(std::tolower(text[k]));
  return address;
}

// On a thread of its own, so that the caller keeps its current device and its last error.
int32_t ss_gpu_find_missing_code(int32_t device) {
  trial asked = {device, cudaSuccess};
  pthread_t thread;
  if (pthread_create(&thread, nullptr, load, &asked) == 0)
    pthread_join(thread, nullptr);
  if (asked.error == cudaSuccess || asked.error == cudaErrorMemoryAllocation)
    return 0;
  int major = 1, minor = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
  return 10 * major + minor;
}
