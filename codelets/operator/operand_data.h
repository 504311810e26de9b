/* Where an operand's values and indices lie. The library and the generated kernels are all compiled
 * with this file, and NVRTC has no standard headers, so it includes nothing. */
#ifndef SS_CODELETS_OPERATOR_OPERAND_DATA_H
#define SS_CODELETS_OPERATOR_OPERAND_DATA_H

typedef struct ss_operand_data {
  void *values;
  const uint32_t *indices;
  int64_t cell_stride, node_stride, component_stride;
} ss_operand_data;

#endif
