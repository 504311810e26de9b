/* The choices behind a generated CPU kernel. codelets/operator/cpu/field.h explains the terms. */
#ifndef SS_OPERATOR_CPU_LAYOUT_H
#define SS_OPERATOR_CPU_LAYOUT_H

#include "src/operator/generator/generator.h"

#include "codelets/operator/cpu/call.h"

typedef struct {
  const ss_kernel_operand *operand;
  ss_cpu_method method;
  int32_t value_size, derivative_size; /* 0 if it is not used */
  int32_t samples, alias;
  int64_t values, derivatives[3], pitches[3], step, spare_indices, corners;
} ss_cpu_field;

typedef struct {
  const ss_kernel *kernel;
  int32_t lanes, vector_bytes;
  int32_t axes, line, lines, layers, pitch, longest;
  int32_t count; /* of the fields: the inputs, and then the outputs */
  ss_cpu_field fields[SS_CPU_OPERANDS];
  int64_t scratch; /* in vectors, like the fields' places */
  int32_t corner_fields;
  /* The input that is prefetched: its bytes in a batch, how many batches ahead, and its bytes
   * at each step. */
  int32_t stream, stream_lead, stream_step;
  int64_t stream_bytes;
} ss_cpu_layout;

starsolve_status ss_cpu_lay_out(const ss_kernel *kernel, int32_t vector_bytes,
                                ss_cpu_layout *layout);

/* The source of the whole kernel, or of a point function alone. Both export ss_entry. */
void ss_cpu_emit_kernel(const ss_cpu_layout *layout, ss_text *text);
void ss_cpu_emit_point(const char *source, ss_text *text);

#endif
