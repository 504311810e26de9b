/* Vectors in the caller's own StarPU tasks. */
#ifndef STARSOLVE_STARPU_H
#define STARSOLVE_STARPU_H

#include <starpu.h>
#include <starsolve/vector.h>

/** The data handle in which the vector starts after `offset` bytes, with `stride` values from one
 * column to the next; `stride` may be NULL. Tasks that name the handle are ordered with the
 * library's own. It is valid as long as the vector.
 *
 * Slices and ghosts share the handle of their vector, and STARPU_W discards all that it holds: to
 * write a part, ask for STARPU_RW. Do not partition or unregister the handle, nor set its user
 * data. */
STARSOLVE_API starsolve_status starsolve_vector_get_handle(const starsolve_vector *vector,
                                                           starpu_data_handle_t *handle,
                                                           int64_t *offset, int64_t *stride);

/** In a codelet: the address of a vector's values on the running worker, from the buffer of its
 * handle and its offset. The handle has none of StarPU's own interfaces. */
STARSOLVE_API starsolve_status starsolve_buffer_get_values(void *buffer, int64_t offset,
                                                           void **values);

#endif
