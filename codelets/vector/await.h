/* A task that stands for a caller's work on a CUDA stream. Only in a build with CUDA. */
#ifndef SS_CODELETS_VECTOR_AWAIT_H
#define SS_CODELETS_VECTOR_AWAIT_H

#include "src/task/task.h"

#include <cuda_runtime_api.h>

/* It ends after what is on `stream` now. The slab has notes, and stays on the GPU until then. */
starsolve_status ss_await_submit(ss_queue queue, cudaStream_t stream, ss_slab slab,
                                 enum starpu_data_access_mode mode);

#endif
