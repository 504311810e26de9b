// A task's panels, as a kernel argument.
#pragma once

#include "codelets/common/scalar.cuh"
#include "codelets/vector/arguments.h"

namespace ss {

struct Panels {
  ss_panel_shape shape;
  void *start[SS_MOST_TERMS + 1];

  template <typename T>
  __device__ T &at(int32_t panel, int64_t row, int64_t column) const {
    return static_cast<T *>(start[panel])[row + column * shape.strides[panel]];
  }
};

inline Panels panels_of(const ss_panel_shape &shape, void *const *buffers) {
  Panels panels = {shape, {}};
  for (int32_t k = 0; k < shape.count; k++)
    panels.start[k] = buffers[k];
  return panels;
}

} // namespace ss
