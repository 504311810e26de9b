/* Vectors and multi-vectors. Their values move between host and device when a task needs them. */
#ifndef STARSOLVE_VECTOR_H
#define STARSOLVE_VECTOR_H

#include <starsolve/core.h>

/** Creates `columns` columns of `rows` zeros. Either size may be 0. */
STARSOLVE_API starsolve_status starsolve_vector_create(starsolve_context *context,
                                                       starsolve_scalar scalar, int64_t rows,
                                                       int64_t columns, starsolve_vector **vector);

/** Reads a Matrix Market file, array or coordinate, a plain column of numbers, or the right-hand
 * sides stored in a Harwell-Boeing file; gzip or not. */
STARSOLVE_API starsolve_status starsolve_vector_read(starsolve_context *context,
                                                     starsolve_scalar scalar, const char *path,
                                                     starsolve_vector **vector);

/** Writes a Matrix Market array that reads back to the same bits, compressed if `path` ends in
 * ".gz". A regular file is replaced whole or not at all. */
STARSOLVE_API starsolve_status starsolve_vector_write(const starsolve_vector *vector,
                                                      const char *path);

/** Drops the caller's reference. */
STARSOLVE_API starsolve_status starsolve_vector_destroy(starsolve_vector *vector);

/** The type and the sizes. Any output may be NULL. */
STARSOLVE_API starsolve_status starsolve_vector_get_shape(const starsolve_vector *vector,
                                                          starsolve_scalar *scalar, int64_t *rows,
                                                          int64_t *columns);

/** Copies all values in. Column j starts at values[j * stride]; a stride of 0 means `rows`. */
STARSOLVE_API starsolve_status starsolve_vector_set_values(starsolve_vector *vector, int64_t stride,
                                                           const void *values);

/** Waits for the tasks that write the vector, and copies all values out, laid out likewise. */
STARSOLVE_API starsolve_status starsolve_vector_get_values(const starsolve_vector *vector,
                                                           int64_t stride, void *values);

/** Sets every value to real + i imaginary. A real vector needs an imaginary part of 0. */
STARSOLVE_API starsolve_status starsolve_vector_fill(starsolve_vector *vector, double real,
                                                     double imaginary);

/** Copies `source` into `target`, which has the same type and sizes. */
STARSOLVE_API starsolve_status starsolve_vector_copy(const starsolve_vector *source,
                                                     starsolve_vector *target);

#endif
