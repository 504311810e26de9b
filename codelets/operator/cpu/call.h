/* The arguments of a generated CPU kernel. The library and the kernel are both compiled with this.
 */
#ifndef SS_CODELETS_OPERATOR_CPU_CALL_H
#define SS_CODELETS_OPERATOR_CPU_CALL_H

#include <stdint.h>

enum { SS_CPU_OPERANDS = 34 };

/* How an operand gets from its nodes to the points. */
typedef enum {
  SS_IN_PLACE,   /* packed, with no basis: read where it lies */
  SS_COPIED,     /* no basis */
  SS_TRILINEAR,  /* eight corners, evaluated point by point in registers */
  SS_COLLOCATED, /* tensor: interpolated, and then differentiated at the points */
  SS_SEPARATE,   /* tensor, with too few points for that: each derivative from the nodes */
  SS_DENSE       /* products with full tables */
} ss_cpu_method;

typedef struct {
  void *values;
  const uint32_t *indices;
  int64_t cell_stride, node_stride, component_stride;
  const void *value_table, *derivative_table; /* for SS_DENSE */
} ss_cpu_data;

typedef struct {
  int32_t first, last, prefetch_end;
  const void *parameters;
  const int32_t *cells;
  ss_cpu_data data[SS_CPU_OPERANDS]; /* the inputs, and then the outputs */
} ss_cpu_call;

#endif
