/* A vector: this rank's rows, in one slab that its views share. */
#ifndef SS_VECTOR_VECTOR_H
#define SS_VECTOR_VECTOR_H

#include "codelets/vector/vector.h"
#include "src/base/scalar.h"
#include "src/comm/ranks.h"

#include <starsolve/vector.h>

/* Owns the slab of a vector and of its views. */
typedef struct ss_storage ss_storage;

struct starsolve_vector {
  atomic_int references; /* 0 in one that is not counted, such as those of ss_vector_over() */
  atomic_int holds;      /* the caller's acquires of this very handle */
  starsolve_context *context;
  starsolve_scalar scalar;
  int64_t rows, columns; /* this rank's rows */
  int64_t stride;        /* values from one column to the next */
  ss_layout layout;
  ss_slab slab;
  int64_t offset;      /* of the first value, in bytes */
  bool partial;        /* it is not all of the slab, packed */
  bool wraps;          /* it was made over a caller's array */
  ss_storage *storage; /* NULL if the slab is borrowed */
  /* What a higher layer keeps with the vector, such as its ghosts' forest. */
  void *attachment;
  void (*free_attachment)(void *attachment);
};

/* A vector of zeros with a layout that is known already. Not collective. */
starsolve_status ss_vector_create(starsolve_context *context, starsolve_scalar scalar,
                                  ss_layout layout, int64_t columns, starsolve_vector **vector);

/* One column over a span that it does not own, to show to a callback. Destroying it does nothing.
 * Where the slab has no value yet, it reads as zeros. */
starsolve_vector ss_vector_over(starsolve_context *context, starsolve_scalar scalar,
                                ss_layout layout, ss_span span);

/* After the callback: ends the acquires that it has left open, and refuses them. */
starsolve_status ss_vector_force_release(starsolve_vector *over);

/* Whether it, or the vector that it is a view of, lives in a caller's array. */
bool ss_vector_is_wrapped(const starsolve_vector *vector);

/* Another reference, which starsolve_vector_destroy() drops. One that is not counted is not kept
 * alive by it. */
starsolve_vector *ss_vector_retain(const starsolve_vector *vector);

/* Returns `status`, and after a failure destroys and clears `*vector`. */
starsolve_status ss_vector_destroy_on_failure(starsolve_status status, starsolve_vector **vector);

/* `rows` rows from `first` on, as an uncounted value for use on this rank alone. */
starsolve_vector ss_vector_rows(const starsolve_vector *vector, int64_t first, int64_t rows);
/* `columns` columns from `first` on, as an uncounted value. */
starsolve_vector ss_vector_columns(const starsolve_vector *vector, int64_t first, int64_t columns);

/* A counted view, equal to such a value but for its layout. Not collective. */
starsolve_status ss_vector_view(const starsolve_vector *part, ss_layout layout,
                                starsolve_vector **view);

/* Refuses a range that is not within `count` rows or columns, which `what` names. */
starsolve_status ss_vector_check_range(const char *what, int64_t first, int64_t length,
                                       int64_t count);

static inline ss_panel ss_vector_panel(const starsolve_vector *vector) {
  return (ss_panel){{vector->slab, vector->offset, vector->partial}, vector->stride};
}

static inline ss_extent ss_vector_extent(const starsolve_vector *vector) {
  return (ss_extent){vector->scalar, vector->rows, vector->columns};
}

static inline ss_span ss_vector_span(const starsolve_vector *vector, int64_t column) {
  return (ss_span){vector->slab,
                   vector->offset + column * vector->stride * ss_scalar_size(vector->scalar),
                   vector->partial || vector->columns > 1};
}

static inline ss_region ss_vector_region(const starsolve_vector *vector) {
  const int64_t size = ss_scalar_size(vector->scalar);
  return (ss_region){vector->offset, vector->rows * size, vector->columns, vector->stride * size,
                     vector->partial};
}

/* Chooses where an operation on vectors runs: where the least has to move. Start from zeros, add
 * each vector with how it is used, and ask for the queue. */
typedef struct ss_locality {
  int64_t touched, to_host, to_device; /* bytes */
  bool prefers_host, prefers_device;
  uint32_t node; /* of a wrapped device array, or 0 */
} ss_locality;

void ss_locality_add(ss_locality *locality, const starsolve_vector *vector,
                     enum starpu_data_access_mode mode);
ss_queue ss_locality_queue(const ss_locality *locality, starsolve_context *context);

/* The block whose tasks run on the GPU with this memory node. */
int32_t ss_block_on_node(uint32_t node);

/* Ends one of the caller's acquires, if there is one. For one that involves the device, `order` is
 * called first, and sees to it that later tasks follow the caller's work there. `is_last` tells it
 * whether the slab is about to be free. */
typedef starsolve_status (*ss_release_order)(const starsolve_vector *vector, bool is_last,
                                             void *argument);
starsolve_status ss_vector_end_hold(const starsolve_vector *vector, ss_release_order order,
                                    void *argument);

/* Whether they have a value in common. */
bool ss_vectors_overlap(const starsolve_vector *a, const starsolve_vector *b);

/* Whether they are the same values in the same order. */
bool ss_vectors_coincide(const starsolve_vector *a, const starsolve_vector *b);

static inline int64_t ss_vector_bytes(const starsolve_vector *vector) {
  return vector->rows * vector->columns * ss_scalar_size(vector->scalar);
}

/* Refuses a vector, called `name`, of another type, another number of columns or other rows on any
 * rank. */
starsolve_status ss_vector_check_layout(const starsolve_vector *vector, const char *name,
                                        starsolve_scalar scalar, ss_layout layout, int64_t columns);

/* Refuses a vector, called `name`, that the caller has acquired in a way that a task which reads
 * it, or `writes` it, would have to wait for. */
starsolve_status ss_vector_check_free(const starsolve_vector *vector, const char *name,
                                      bool writes);

/* Refuses a caller's array of a vector's shape that is NULL or has a bad stride. Gives the bytes
 * between its columns. */
starsolve_status ss_vector_check_array(const starsolve_vector *vector, int64_t stride,
                                       const void *values, int64_t *pitch);

/* Refuses an imaginary part if the vector is real. */
starsolve_status ss_vector_check_imaginary(const starsolve_vector *vector, ss_number number);

/* Refuses an input, called `name`, that is unlike the result, or overlaps it only in part. */
starsolve_status ss_vector_check_operand(const starsolve_vector *input, const char *name,
                                         const starsolve_vector *result);

/* Refuses a vector, called `name`, of integers or bytes. */
starsolve_status ss_vector_check_numbers(const starsolve_vector *vector, const char *name);

/* Refuses a vector, called `name`, of another type or size, or one that is not free to be read. */
starsolve_status ss_vector_check_shape(const starsolve_vector *vector, const char *name,
                                       starsolve_scalar scalar, int64_t rows, int64_t columns);

#endif
