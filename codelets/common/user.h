/* A product by the caller's own codelet. */
#ifndef SS_CODELETS_COMMON_USER_H
#define SS_CODELETS_COMMON_USER_H

#include "src/task/task.h"

typedef struct ss_user_product {
  starsolve_scalar scalar;
  int64_t rows, columns;
  starpu_cpu_func_t cpu;
  starpu_cuda_func_t cuda;
  void *argument;
} ss_user_product;

/* The queue's place must have a function for each of its kinds of worker. */
starsolve_status ss_user_submit(ss_queue queue, const ss_user_product *product, ss_span x,
                                ss_span y, ss_slab token);

#endif
