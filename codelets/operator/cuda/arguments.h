/* What a generated kernel is launched with. NVRTC reads this file too, so it includes nothing. */
#ifndef SS_CODELETS_OPERATOR_CUDA_ARGUMENTS_H
#define SS_CODELETS_OPERATOR_CUDA_ARGUMENTS_H

enum { SS_CUDA_STREAMS = 16, SS_CUDA_MOST_CLEARING = 32, SS_CUDA_COUNTERS = 4 };

/* See clearing.cuh. Without `blocks` the kernel clears nothing. */
typedef struct ss_cuda_clearing {
  uint32_t blocks, rows, chunk, lead;
  uint64_t origin;
} ss_cuda_clearing;

/* As in ss_run. A kernel declares no more operands than it has: its inputs, then its outputs. */
typedef struct ss_cuda_arguments {
  uint32_t first, last, adds;
  uint32_t stream;  /* of this GPU's, if the kernel clears or is dynamic */
  uint32_t dynamic; /* blocks claim batches as they become free, and not cyclically */
  const void *parameters;
  const int32_t *cells;
  double *dot; /* an ss_number */
  struct ss_device_scratch *scratch;
  ss_cuda_clearing clearing;
  ss_operand_data operands[SS_CUDA_OPERANDS];
} ss_cuda_arguments;

#endif
