// Running sums of lengths, by CUB's scan.
#include <cub/device/device_scan.cuh>

#include "codelets/amg/items.cuh"

namespace ss {
namespace {

struct SaturatingSum {
  __host__ __device__ int32_t operator()(int32_t a, int32_t b) const {
    return a > INT32_MAX - b ? INT32_MAX : a + b;
  }
};

} // namespace

// In pieces whose workspace fits the worker's scratch. Each starts with the last sum of the one
// before.
void sum_up(int32_t *numbers, int32_t count, ss_device_worker *worker) {
  const int64_t piece = 1 << 24;
  ss_device_scratch *scratch = ss_device_get_scratch(worker);
  for (int64_t first = 0; first + 1 < count; first += piece - 1) {
    size_t bytes = sizeof scratch->sums;
    cub::DeviceScan::InclusiveScan(
        scratch->sums, bytes, numbers + first, numbers + first, SaturatingSum{},
        static_cast<int32_t>(std::min(piece, count - first)), ss_device_stream(worker));
  }
}

} // namespace ss
