/* What is asked about a GPU before StarPU starts. A build without CUDA links gpu_none.c. */
#ifndef SS_TASK_CUDA_GPU_H
#define SS_TASK_CUDA_GPU_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* On the PCI bus, as Linux writes it, and padded with zeros. Empty if it is unknown. */
typedef struct ss_gpu_address {
  char text[32];
} ss_gpu_address;

ss_gpu_address ss_gpu_get_address(int32_t device);

/* The GPU's compute capability, such as 75, if it cannot load this build's kernels; or else 0.
 * This makes a context there. */
int32_t ss_gpu_find_missing_code(int32_t device);

#ifdef __cplusplus
}
#endif

#endif
