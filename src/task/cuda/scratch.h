/* A GPU worker's scratch memory for reductions. NVRTC, which has no standard headers, reads this
 * file too, so it includes nothing. */
#ifndef SS_TASK_CUDA_SCRATCH_H
#define SS_TASK_CUDA_SCRATCH_H

enum { SS_SCRATCH_SUMS = 1 << 17 };

/* Device memory for sums and counts over a launch. A kernel finds `arrived` at 0, and leaves it so.
 */
typedef struct ss_device_scratch {
  uint32_t arrived;
  double sums[SS_SCRATCH_SUMS];
} ss_device_scratch;

#endif
