/* Vectors and multi-vectors. Their values move between host and device when a task needs them.
 *
 * On several ranks each has a run of the rows, and `rows` and `first` count the rank's own. Calls
 * that are marked collective fail on all ranks or on none. The others send no message. */
#ifndef STARSOLVE_VECTOR_H
#define STARSOLVE_VECTOR_H

#include <starsolve/core.h>

/** A norm of each column of a vector, or of a matrix. */
typedef enum starsolve_norm {
  STARSOLVE_NORM_1 = 1,        /**< the sum of magnitudes; of a matrix, the greatest column sum */
  STARSOLVE_NORM_2 = 2,        /**< the root of the sum of squared magnitudes */
  STARSOLVE_NORM_INFINITY = 3, /**< the greatest magnitude; of a matrix, the greatest row sum */
  STARSOLVE_NORM_FROBENIUS = 4 /**< the 2-norm of all columns taken together */
} starsolve_norm;

/** Where the caller wants to see a vector's values. */
typedef enum starsolve_memory {
  STARSOLVE_MEMORY_HOST = 1,
  STARSOLVE_MEMORY_DEVICE = 2 /**< the GPU of a wrapped device array, or else the first one */
} starsolve_memory;

/** What the caller will do with them. */
typedef enum starsolve_access {
  STARSOLVE_ACCESS_READ = 1,
  STARSOLVE_ACCESS_WRITE = 2, /**< set every value, without reading the old ones */
  STARSOLVE_ACCESS_READ_WRITE = 3
} starsolve_access;

/** Creates `columns` columns of `rows` zeros. Either size may be 0. Collective. */
STARSOLVE_API starsolve_status starsolve_vector_create(starsolve_context *context,
                                                       starsolve_scalar scalar, int64_t rows,
                                                       int64_t columns, starsolve_vector **vector);

/** Creates a copy of a host or device array. Column j starts at values[j * stride]; a stride of 0
 * means `rows`. Collective. */
STARSOLVE_API starsolve_status starsolve_vector_create_from(starsolve_context *context,
                                                            starsolve_scalar scalar, int64_t rows,
                                                            int64_t columns, int64_t stride,
                                                            const void *values,
                                                            starsolve_vector **vector);

/** Likewise, but the vector lives in the array, and nothing is copied. Until the vector, its slices
 * and any object that keeps it are destroyed, the array must stay allocated, must not be wrapped
 * again, and may be touched only between an acquire on its side and the release. It has the latest
 * values then, and after the destroy. What lies between its columns is left alone. Collective. */
STARSOLVE_API starsolve_status starsolve_vector_wrap(starsolve_context *context,
                                                     starsolve_scalar scalar, int64_t rows,
                                                     int64_t columns, int64_t stride, void *values,
                                                     starsolve_vector **vector);

/** A view of `rows` rows from `first` on. It shares its values with `vector`, and may outlive it.
 * For threads, and for an acquire, a vector and its slices are one object. Collective. */
STARSOLVE_API starsolve_status starsolve_vector_slice_rows(starsolve_vector *vector, int64_t first,
                                                           int64_t rows, starsolve_vector **slice);

/** A view of `columns` columns from `first` on. Collective. */
STARSOLVE_API starsolve_status starsolve_vector_slice_columns(starsolve_vector *vector,
                                                              int64_t first, int64_t columns,
                                                              starsolve_vector **slice);

/** Reads a Matrix Market file, array or coordinate, columns of numbers as NumPy, MATLAB and
 * spreadsheets write them, or the right-hand sides stored in a Harwell-Boeing file; gzip or not. */
STARSOLVE_API starsolve_status starsolve_vector_read(starsolve_context *context,
                                                     starsolve_scalar scalar, const char *path,
                                                     starsolve_vector **vector);

/** Writes a Matrix Market array that reads back to the same bits, compressed if `path` ends in
 * ".gz". A regular file is replaced whole or not at all. */
STARSOLVE_API starsolve_status starsolve_vector_write(const starsolve_vector *vector,
                                                      const char *path);

/** Drops the caller's reference. It refuses a vector that is acquired. */
STARSOLVE_API starsolve_status starsolve_vector_destroy(starsolve_vector *vector);

/** The type and the sizes. Any output may be NULL. */
STARSOLVE_API starsolve_status starsolve_vector_get_shape(const starsolve_vector *vector,
                                                          starsolve_scalar *scalar, int64_t *rows,
                                                          int64_t *columns);

/** The global index of this rank's first row, and the rows of all ranks. Either may be NULL. */
STARSOLVE_API starsolve_status starsolve_vector_get_range(const starsolve_vector *vector,
                                                          int64_t *first_row, int64_t *global_rows);

/** Copies all values in. Column j starts at values[j * stride]; a stride of 0 means `rows`. */
STARSOLVE_API starsolve_status starsolve_vector_set_values(starsolve_vector *vector, int64_t stride,
                                                           const void *values);

/** Waits for the tasks that write the vector, and copies all values out, laid out likewise. */
STARSOLVE_API starsolve_status starsolve_vector_get_values(const starsolve_vector *vector,
                                                           int64_t stride, void *values);

/** Copies in `rows` rows from `first` on. A stride of 0 means that many. */
STARSOLVE_API starsolve_status starsolve_vector_set_rows(starsolve_vector *vector, int64_t first,
                                                         int64_t rows, int64_t stride,
                                                         const void *values);

/** Waits for the tasks that write the vector, and copies those rows out. */
STARSOLVE_API starsolve_status starsolve_vector_get_rows(const starsolve_vector *vector,
                                                         int64_t first, int64_t rows,
                                                         int64_t stride, void *values);

/** Waits for the vector's tasks and gives the address of its values in `memory`, until the release.
 * They move only if they are to be read and are not there yet. Column j starts at
 * values[j * stride]; `stride` may be NULL.
 *
 * Until the release, a call that would change the vector, or read one that is acquired for writing,
 * fails with STARSOLVE_ERROR_STATE. Several slices of one vector may be acquired at once, on the
 * same side if any is for writing. */
STARSOLVE_API starsolve_status starsolve_vector_acquire(const starsolve_vector *vector,
                                                        starsolve_memory memory,
                                                        starsolve_access access, int64_t *stride,
                                                        void **values);

/** Ends one acquire. After one on the device it waits for CUDA's legacy default stream; for other
 * streams see starsolve/cuda.h. */
STARSOLVE_API starsolve_status starsolve_vector_release(const starsolve_vector *vector);

/** Sets every value to real + i imaginary. A real vector needs an imaginary part of 0, and one of
 * integers or bytes a whole number that fits. */
STARSOLVE_API starsolve_status starsolve_vector_fill(starsolve_vector *vector, double real,
                                                     double imaginary);

/** Copies `source` into `target`, which has the same type and sizes. */
STARSOLVE_API starsolve_status starsolve_vector_copy(const starsolve_vector *source,
                                                     starsolve_vector *target);

/** Copies `rows` rows from `first` on to those of `target` from `target_first` on. The two have the
 * same type and columns, and the ranges do not overlap. */
STARSOLVE_API starsolve_status starsolve_vector_copy_rows(const starsolve_vector *source,
                                                          int64_t first, int64_t rows,
                                                          int64_t target_first,
                                                          starsolve_vector *target);

/* Arithmetic, on vectors of one floating-point type and one shape.
 * - A result may be one of the inputs, but must not overlap one in part.
 * - A coefficient is a real and an imaginary part, which is 0 for real vectors. A term whose
 *   coefficient is 0 is left out, even if it holds NaN.
 * - An array of coefficients or of dot products has one double for each if the vectors are real,
 *   and two if they are complex, in single precision too. It is in host memory. */

/** y = a y. */
STARSOLVE_API starsolve_status starsolve_vector_scale(starsolve_vector *y, double a_real,
                                                      double a_imaginary);

/** y = a x + y. */
STARSOLVE_API starsolve_status starsolve_vector_axpy(starsolve_vector *y, double a_real,
                                                     double a_imaginary, const starsolve_vector *x);

/** y = a x + b y. */
STARSOLVE_API starsolve_status starsolve_vector_axpby(starsolve_vector *y, double a_real,
                                                      double a_imaginary, const starsolve_vector *x,
                                                      double b_real, double b_imaginary);

/** y = a[0] x[0] + ... + a[count-1] x[count-1] + y. */
STARSOLVE_API starsolve_status starsolve_vector_maxpy(starsolve_vector *y, int64_t count,
                                                      const double *a, starsolve_vector *const *x);

/** w = a x + y. */
STARSOLVE_API starsolve_status starsolve_vector_waxpy(const starsolve_vector *x, double a_real,
                                                      double a_imaginary, const starsolve_vector *y,
                                                      starsolve_vector *w);

/** w(i) = x(i) y(i). */
STARSOLVE_API starsolve_status starsolve_vector_multiply(const starsolve_vector *x,
                                                         const starsolve_vector *y,
                                                         starsolve_vector *w);

/** w(i) = x(i) / y(i). Dividing by 0 gives an infinity or NaN. */
STARSOLVE_API starsolve_status starsolve_vector_divide(const starsolve_vector *x,
                                                       const starsolve_vector *y,
                                                       starsolve_vector *w);

/** For each column, the sum of conj(x(i)) y(i) over all ranks. Collective. */
STARSOLVE_API starsolve_status starsolve_vector_dot(const starsolve_vector *x,
                                                    const starsolve_vector *y, double *dots);

/** The dot products of x[0] with y, then of x[1] with y, and so on, with one wait. Collective. */
STARSOLVE_API starsolve_status starsolve_vector_mdot(const starsolve_vector *y, int64_t count,
                                                     starsolve_vector *const *x, double *dots);

/** A norm for each column, or a single Frobenius norm, over all ranks. It overflows only if the
 * norm itself does, and is NaN if a value is. Collective. */
STARSOLVE_API starsolve_status starsolve_vector_norm(const starsolve_vector *vector,
                                                     starsolve_norm norm, double *norms);

#endif
