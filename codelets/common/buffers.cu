// Passes the addresses of a task's buffers to its kernels, however many there are.
#include "codelets/common/buffers.cuh"

#include <algorithm>

namespace ss {
namespace {

// A kernel's arguments reach the device in stream order; a copy from pageable memory may block.
struct Addresses {
  static constexpr int32_t size = 256;
  void *address[size];
};

__global__ void store_addresses(const __grid_constant__ Addresses part, void **table) {
  table[threadIdx.x] = part.address[threadIdx.x];
}

} // namespace

starsolve_status describe_buffers(ss_device_worker *worker, void *const *buffers, int32_t count,
                                  Buffers *described) {
  *described = {};
  std::copy_n(buffers, std::min(count, Buffers::near_count), described->near);
  if (count > Buffers::near_count)
    SS_CHECK(ss_device_pointer_table(worker, count, &described->far));
  for (int32_t first = Buffers::near_count; first < count; first += Addresses::size) {
    const int32_t size = std::min(Addresses::size, count - first);
    Addresses part = {};
    std::copy_n(buffers + first, size, part.address);
    store_addresses<<<1, size, 0, ss_device_stream(worker)>>>(part, described->far + first);
  }
  return STARSOLVE_SUCCESS;
}

} // namespace ss
