/* What a generated kernel is launched with. NVRTC reads this file too, so it includes nothing. */
#ifndef SS_CODELETS_OPERATOR_CUDA_ARGUMENTS_H
#define SS_CODELETS_OPERATOR_CUDA_ARGUMENTS_H

typedef struct ss_cuda_data {
  void *values;
  const uint32_t *indices;
  int64_t cell_stride, node_stride, component_stride;
} ss_cuda_data;

/* As in ss_run. A kernel declares no more operands than it has: its inputs, then its outputs. */
typedef struct ss_cuda_arguments {
  uint32_t first, last, adds;
  const void *parameters;
  const int32_t *cells;
  double *dot;
  struct ss_device_scratch *scratch;
  ss_cuda_data operands[SS_CUDA_OPERANDS];
} ss_cuda_arguments;

#endif
