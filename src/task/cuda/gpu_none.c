/* gpu.h for a build without CUDA. */
#include "src/task/cuda/gpu.h"

ss_gpu_address ss_gpu_get_address(int32_t device) {
  (void)device;
  return (ss_gpu_address){""};
}

int32_t ss_gpu_find_missing_code(int32_t device) {
  (void)device;
  return 0;
}
