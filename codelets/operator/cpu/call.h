/* The arguments of a generated CPU kernel. The library and the kernel are both compiled with
 * this, after operand_data.h. */
#ifndef SS_CODELETS_OPERATOR_CPU_CALL_H
#define SS_CODELETS_OPERATOR_CPU_CALL_H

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
  int32_t first, last, prefetch_end;
  const void *parameters;
  const int32_t *cells;
  ss_operand_data data[SS_CPU_OPERANDS]; /* the inputs, and then the outputs */
  void *const (*tables)[2];              /* for SS_DENSE: each operand's values and derivatives */
} ss_cpu_call;

#endif
