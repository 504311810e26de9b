// Launches that start before the one ahead of them has ended: programmatic dependent launch, from
// compute capability 9.0. It saves most of the gap between two short kernels, and the later one can
// read the plan's tables meanwhile.
#pragma once

#include "codelets/common/scalar.cuh"

namespace ss {

struct Stream {
  cudaStream_t handle;
  bool overlaps;
};

// The device must also run code that was compiled with the instructions below.
inline Stream stream_of(const ss_device_worker *worker) {
  constexpr int32_t compiled[] = {__CUDA_ARCH_LIST__};
  bool overlaps = false;
  for (const int32_t version : compiled)
    overlaps = overlaps || (version >= 900 && version <= 100 * ss_device_generation(worker));
  return {ss_device_stream(worker), overlaps};
}

// The kernel must call await_earlier_launches() before it touches what they may read or write, and
// in any case before it ends.
template <typename... Parameters, typename... Arguments>
void launch_early(Stream stream, void (*kernel)(Parameters...), dim3 grid, dim3 threads,
                  size_t shared_bytes, const Arguments &...arguments) {
  cudaLaunchAttribute early = {};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t launch = {grid,          threads, shared_bytes,
                                     stream.handle, &early,  stream.overlaps};
  cudaLaunchKernelEx(&launch, kernel, arguments...);
}

// It does start once all blocks of this launch have said so.
__device__ __forceinline__ void let_next_launch_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

__device__ __forceinline__ void await_earlier_launches() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  let_next_launch_start();
}

} // namespace ss
