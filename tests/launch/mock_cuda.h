/* The GPUs that mock_cuda.c shows. They have compute capability 7.5. */
#ifndef TESTS_LAUNCH_MOCK_CUDA_H
#define TESTS_LAUNCH_MOCK_CUDA_H

#include <stdbool.h>
#include <stdint.h>

typedef struct mock_machine {
  int32_t count;
  int32_t slots[32]; /* where each is on the bus */
  bool full;
  uint32_t visited; /* a bit for each that was made current */
} mock_machine;

extern mock_machine mock_cuda;

#endif
