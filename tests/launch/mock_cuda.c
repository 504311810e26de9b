/* Stands in for the CUDA runtime's answers, in the program that links it, StarPU included. Its GPUs
 * load no kernel, so no worker ever starts on one. */
#include "tests/launch/mock_cuda.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

mock_machine mock_cuda;

cudaError_t cudaGetDeviceCount(int *count) {
  *count = mock_cuda.count;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device) {
  snprintf(text, (size_t)size, "FFFF:%02X:00.0", (unsigned)mock_cuda.slots[device]);
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  mock_cuda.visited |= 1U << device;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
  *total = (size_t)1 << 32;
  *available = mock_cuda.full ? 0 : *total;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function) {
  (void)attributes, (void)function;
  return cudaErrorNoKernelImageForDevice;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
  (void)device;
  *value = attribute == cudaDevAttrComputeCapabilityMajor ? 7 : 5;
  return cudaSuccess;
}
