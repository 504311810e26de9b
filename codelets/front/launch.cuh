// The CUDA kernels under the factorization codelets. Each takes either a batch of fronts, as the
// items of a launch, or one panel of a large front.
#pragma once

#include "codelets/common/buffers.cuh"
#include "codelets/common/overlap.cuh"
#include "codelets/front/arguments.h"

namespace ss {

// One launch over a batch of fronts. The buffers are those of the task that factors their
// subtrees.
struct Batch {
  Buffers buffers;
  const ss_item *items;
  ss_launch_kind kind;
  ss_form form;
  int32_t detail, block_width;
  int32_t side_stride; // from a buffer of side 0 to that of side 1
  double limit;        // on a pivot's growth
  int64_t diagonal;    // L(j, j) goes to scratch[diagonal + j]

  __device__ const ss_front &front(int32_t index) const {
    return static_cast<const ss_front *>(buffers.near[SS_SUBTREES_FRONTS])[index];
  }

  __device__ int32_t last_side() const {
    return ss_form_sides(form) - 1;
  }

  template <typename T>
  __device__ T *buffer(int32_t index, int32_t side) const {
    return buffers.get<T>(index + side * side_stride);
  }

  template <typename T>
  __device__ T *panel(const ss_front &front, int32_t side = 0) const {
    return buffer<T>(SS_SUBTREES_FACTOR, side) + front.factor;
  }

  template <typename T>
  __device__ T *block(const ss_front &front, int32_t side = 0) const {
    return buffer<T>(front.is_root ? SS_SUBTREES_OUTPUT : SS_SUBTREES_SCRATCH, side) + front.block;
  }

  template <typename T>
  __device__ ss_pivot_record *records(const ss_front &front) const {
    return reinterpret_cast<ss_pivot_record *>(buffer<T>(SS_SUBTREES_FACTOR, 0) + front.records);
  }

  template <typename T>
  __device__ T &diagonal_at(int32_t column) const {
    return static_cast<T *>(buffers.near[SS_SUBTREES_SCRATCH])[diagonal + column];
  }
};

struct Panel {
  void *values, *last_side; // the same, unless the form has two sides
  ss_pivot_record *records; // of a pivoted form
  int32_t rows, columns;
  ss_spare_rows spare;
};

// C -= A S B^H, or A B^T for SS_LDLT.
struct Product {
  void *c;
  const void *a, *b;
  const ss_pivot_record *records; // with S, for SS_LDLH
  int32_t c_stride, a_stride, b_stride;
  int32_t rows, columns, depth;
  bool lower; // only C's entries on and below its diagonal matter
};

// Where launches go, and in which type they compute.
struct Queue {
  starsolve_scalar scalar;
  cudaStream_t stream;
  bool overlaps = false;

  operator Stream() const {
    return {stream, overlaps};
  }
};

// For the update of a panel. In f64 our own kernel is as fast, and spares cuBLAS's start-up and its
// workspaces.
inline bool uses_cublas(starsolve_scalar scalar) {
  return scalar != STARSOLVE_F64;
}

// codelets.cu: [A11; A21] = [L11; L21] L11^H, for a panel without gaps between its columns.
void launch_cholesky(Queue queue, void *values, int32_t rows, int32_t columns);

// small_front.cu
void launch_small(Queue queue, const Batch &batch, int32_t items, int32_t values);

// step.cu: SS_LAUNCH_STEP and SS_LAUNCH_DIAGONAL, for the batch's items or else for `single`.
void launch_step(Queue queue, const Batch &batch, Panel single, int32_t blocks);

// pivoted.cu: the same two for the pivoted forms.
void launch_pivoted_small(Queue queue, const Batch &batch, int32_t items, int32_t values);
void launch_pivoted_step(Queue queue, const Batch &batch, Panel single, int32_t blocks);
// After a step, with the same items or panel: delays its pivots that fail.
void launch_delay(Queue queue, const Batch &batch, Panel single, int32_t blocks);

// tile.cu: SS_LAUNCH_GATHER, SS_LAUNCH_TRAIL and SS_LAUNCH_BLOCK.
void launch_tiles(Queue queue, const Batch &batch, int32_t items);
void launch_extend(Queue queue, const Buffers &buffers, const ss_extend_arguments &task);
// One product, or one of the same shape for each side.
void launch_update(Queue queue, ss_form form, const Product *products, int32_t count);

// entries.cu
starsolve_status launch_assemble(Queue queue, const ss_entry *entries, int32_t count,
                                 const void *values, void *factor, int64_t size);
void launch_report(Queue queue, const void *diagonal, int64_t stride, int32_t count,
                   const ss_factor_common &task);
void launch_report(Queue queue, const ss_pivot_record *records, int32_t count,
                   const ss_factor_common &task);
// Copies the product's B S to `copy`, without gaps between its columns.
void launch_signed_copy(Queue queue, const Product &product, void *copy);

// Each of those files can load its kernels ahead of time.
void preload_small(starsolve_scalar scalar);
void preload_steps(starsolve_scalar scalar);
void preload_pivoted(starsolve_scalar scalar, ss_form form);
void preload_prepare(starsolve_scalar scalar);
void preload_tiles(starsolve_scalar scalar, bool pivoted);
void preload_entries(starsolve_scalar scalar, bool pivoted);

} // namespace ss
