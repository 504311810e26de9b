/* Matrices that are the caller's own code. Iterative methods take them, as A or as a
 * preconditioner. `rows` and `columns` are this rank's shares, and creation is collective. */
#ifndef STARSOLVE_CALLBACK_H
#define STARSOLVE_CALLBACK_H

#include <starsolve/core.h>

/** What the caller promises of such a matrix; combine them with |. */
enum starsolve_property {
  STARSOLVE_HERMITIAN = 1 << 0, /**< it equals its conjugate transpose */
  STARSOLVE_VARYING = 1 << 1    /**< it is not one fixed linear map; for preconditioners only */
};

/** Computes y = A x, for vectors of one column that are valid until it returns. It runs on the
 * thread that called the library, on all ranks together. It may acquire the vectors on either side,
 * or submit work on them and return without waiting, but must not use the solver that called it.
 * Any status but success ends the call that needed the product, with that status. */
typedef starsolve_status (*starsolve_apply_callback)(const starsolve_vector *x, starsolve_vector *y,
                                                     void *user);

/** Creates a matrix whose product is `apply`. */
STARSOLVE_API starsolve_status starsolve_matrix_create_callback(
    starsolve_context *context, starsolve_scalar scalar, int64_t rows, int64_t columns,
    starsolve_apply_callback apply, void *user, uint32_t properties, starsolve_matrix **matrix);

struct starpu_codelet;

/** Creates a matrix whose product is a StarPU codelet, and so a step of the solver's own tasks.
 *
 * The codelet's first CPU and CUDA functions are used; it needs at least one. They get `argument`,
 * and two buffers for the STARPU_VECTOR_GET macros: this rank's part of x, to read, and of y, to
 * set. A CUDA function launches on starpu_cuda_get_local_stream(). They may be called a few times
 * after the last iteration, and never once the matrix and its solvers are destroyed. Sizes are
 * below 2^32. */
STARSOLVE_API starsolve_status starsolve_matrix_create_codelet(starsolve_context *context,
                                                               starsolve_scalar scalar,
                                                               int64_t rows, int64_t columns,
                                                               const struct starpu_codelet *codelet,
                                                               void *argument, uint32_t properties,
                                                               starsolve_matrix **matrix);

#endif
