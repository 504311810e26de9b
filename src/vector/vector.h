/* A vector: packed columns in one slab. */
#ifndef SS_VECTOR_VECTOR_H
#define SS_VECTOR_VECTOR_H

#include "src/runtime/context.h"
#include "src/runtime/scalar.h"

#include <starsolve/vector.h>

struct starsolve_vector {
  starsolve_context *context;
  starsolve_scalar scalar;
  int64_t rows, columns;
  void *home; /* the host's copy, whose pages cost nothing until they are touched */
  ss_slab slab;
};

static inline int64_t ss_vector_bytes(const starsolve_vector *vector) {
  return vector->rows * vector->columns * ss_scalar_size(vector->scalar);
}

/* Refuses a vector, called `name`, of another type or size. */
starsolve_status ss_vector_check_shape(const starsolve_vector *vector, const char *name,
                                       starsolve_scalar scalar, int64_t rows, int64_t columns);

#endif
