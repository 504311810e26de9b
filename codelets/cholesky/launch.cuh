// The device kernels under the factorization codelets. Each takes either the items of a forest's
// launch or one panel of a large front.
#pragma once

#include "codelets/cholesky/arguments.h"
#include "codelets/common/buffers.cuh"

namespace ss {

// One launch of a forest. The buffers are the forest task's.
struct Batch {
  Buffers buffers;
  const ss_item *items;
  ss_launch_kind kind;
  int32_t detail, block_width;
  int64_t diagonal; // L(j, j) goes to scratch[diagonal + j]

  __device__ const ss_front &front(int32_t index) const {
    return static_cast<const ss_front *>(buffers.near[SS_FOREST_FRONTS])[index];
  }

  template <typename T>
  __device__ T *panel(const ss_front &front) const {
    return static_cast<T *>(buffers.near[SS_FOREST_FACTOR]) + front.factor;
  }

  template <typename T>
  __device__ T *block(const ss_front &front) const {
    return buffers.get<T>(front.is_root ? SS_FOREST_OUTPUT : SS_FOREST_SCRATCH) + front.block;
  }

  template <typename T>
  __device__ T &diagonal_at(int32_t column) const {
    return static_cast<T *>(buffers.near[SS_FOREST_SCRATCH])[diagonal + column];
  }
};

struct Panel {
  void *values;
  int32_t rows, columns;
};

// Where launches go, and in which type they compute.
struct Queue {
  starsolve_scalar scalar;
  cudaStream_t stream;
};

// small_front.cu
void launch_small(Queue queue, const Batch &batch, int32_t items);

// step.cu: SS_LAUNCH_STEP and SS_LAUNCH_DIAGONAL.
void launch_step(Queue queue, const Batch &batch, int32_t items);
void launch_step(Queue queue, Panel panel, int32_t step);
void launch_diagonal(Queue queue, Panel panel);

// tile.cu: SS_LAUNCH_GATHER, SS_LAUNCH_TRAIL and SS_LAUNCH_BLOCK.
void launch_tiles(Queue queue, const Batch &batch, int32_t items);
void launch_extend(Queue queue, const Buffers &buffers, const ss_extend_arguments &task);
// C -= A B^H on and below the diagonal, where B is the first rows of A.
void launch_update(Queue queue, Panel c, int32_t c_stride, const void *a, int32_t a_stride,
                   int32_t depth);

// entries.cu
starsolve_status launch_assemble(Queue queue, const ss_entry *entries, int32_t count,
                                 const void *values, void *factor, int64_t size);
void launch_report(Queue queue, const void *diagonal, int64_t stride, int32_t count,
                   const ss_factor_common &task);

// Each of those files can load its kernels ahead of time.
void preload_small(starsolve_scalar scalar);
void preload_steps(starsolve_scalar scalar);
void preload_tiles(starsolve_scalar scalar);
void preload_entries(starsolve_scalar scalar);

} // namespace ss
