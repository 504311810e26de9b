#include "codelets/common/buffers.cuh"

namespace ss {
namespace {

// A kernel's arguments reach the device in stream order; a copy from pageable memory may block.
__global__ void store_addresses(const __grid_constant__ Buffers part, int32_t first, int32_t count) {
  if (static_cast<int32_t>(threadIdx.x) < count)
    part.far[first + threadIdx.x] = part.near[threadIdx.x];
}

} // namespace

starsolve_status describe_buffers(ss_device_worker *worker, void *const *buffers, int32_t count,
                                  Buffers *described) {
  constexpr int32_t size = Buffers::near_count;
  *described = {};
  if (count > size)
    SS_CHECK(ss_device_pointer_table(worker, count, &described->far));
  for (int32_t first = (count - 1) / size * size; first >= 0; first -= size) {
    const int32_t part = min(size, count - first);
    for (int32_t i = 0; i < part; i++)
      described->near[i] = buffers[first + i];
    if (first > 0)
      store_addresses<<<1, size, 0, ss_device_stream(worker)>>>(*described, first, part);
  }
  return STARSOLVE_SUCCESS;
}

} // namespace ss
