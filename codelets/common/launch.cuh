// Launches a kernel on a worker's stream, with a task's untyped buffers as its typed pointers.
#pragma once

#include "codelets/common/scalar.cuh"
#include "src/task/cuda/device_worker.h"

namespace ss {

// An empty grid launches nothing. The worker looks for errors when the task ends.
template <typename... Parameters, typename... Arguments>
starsolve_status launch_kernel(void (*kernel)(Parameters...), int32_t blocks, dim3 threads,
                               ss_device_worker *worker, Arguments... arguments) {
  if (blocks > 0)
    kernel<<<blocks, threads, 0, ss_device_stream(worker)>>>(static_cast<Parameters>(arguments)...);
  return STARSOLVE_SUCCESS;
}

// A buffer that the task may lack.
inline void *buffer_if(bool present, void *const *buffers, int32_t index) {
  return present ? buffers[index] : nullptr;
}

} // namespace ss
