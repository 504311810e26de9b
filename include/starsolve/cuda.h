/* Ordering the library's tasks against the caller's CUDA streams. */
#ifndef STARSOLVE_CUDA_H
#define STARSOLVE_CUDA_H

#include <cuda_runtime_api.h>
#include <starsolve/vector.h>

/** starsolve_vector_acquire() on the device, for work on `stream` alone: what is enqueued there
 * from now on follows the vector's earlier tasks. The host may wait for those tasks. */
STARSOLVE_API starsolve_status starsolve_vector_acquire_on_stream(const starsolve_vector *vector,
                                                                  cudaStream_t stream,
                                                                  starsolve_access access,
                                                                  int64_t *stride, void **values);

/** Ends one acquire on the device. The vector's later tasks follow what has been enqueued on
 * `stream` so far. The host does not wait for the stream, unless another acquire of the vector or
 * of its slices is still open. The stream must not be capturing a graph. */
STARSOLVE_API starsolve_status starsolve_vector_release_on_stream(const starsolve_vector *vector,
                                                                  cudaStream_t stream);

#endif
