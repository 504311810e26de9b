/* A vector: this rank's rows, in one slab that its views share. */
#ifndef SS_VECTOR_VECTOR_H
#define SS_VECTOR_VECTOR_H

#include "src/runtime/ranks.h"
#include "src/runtime/scalar.h"

#include <starsolve/vector.h>

struct starsolve_vector {
  starsolve_context *context;
  starsolve_scalar scalar;
  int64_t rows, columns; /* this rank's rows */
  int64_t stride;        /* values from one column to the next */
  ss_spread spread;
  ss_slab slab;
  int64_t offset; /* of the first value, in bytes */
  bool partial;   /* it is not all of the slab, packed */
  void *home;     /* the host's copy, whose pages cost nothing until they are touched */
  /* What a later module keeps with the vector, such as its ghosts' forest. */
  void *attachment;
  void (*free_attachment)(void *attachment);
};

/* A vector of zeros with a spread that is known already. Not collective. */
starsolve_status ss_vector_create(starsolve_context *context, starsolve_scalar scalar,
                                  ss_spread spread, int64_t columns, starsolve_vector **vector);

/* One column over a span that it does not own, to show to a callback. It is not to be destroyed. */
starsolve_vector ss_vector_over(starsolve_context *context, starsolve_scalar scalar,
                                ss_spread spread, ss_span span);

static inline ss_span ss_vector_span(const starsolve_vector *vector, int64_t column) {
  return (ss_span){vector->slab,
                   vector->offset + column * vector->stride * ss_scalar_size(vector->scalar),
                   vector->partial || vector->columns > 1};
}

/* Whether they have a value in common. */
bool ss_vectors_overlap(const starsolve_vector *a, const starsolve_vector *b);

static inline int64_t ss_vector_bytes(const starsolve_vector *vector) {
  return vector->rows * vector->columns * ss_scalar_size(vector->scalar);
}

/* Refuses a vector, called `name`, of another type, another number of columns or other rows on any
 * rank. */
starsolve_status ss_vector_check_spread(const starsolve_vector *vector, const char *name,
                                        starsolve_scalar scalar, ss_spread spread, int64_t columns);

/* Refuses a vector, called `name`, of another type or size. */
starsolve_status ss_vector_check_shape(const starsolve_vector *vector, const char *name,
                                       starsolve_scalar scalar, int64_t rows, int64_t columns);

#endif
