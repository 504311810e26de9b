// The CUDA implementation of warm_up.
#include "codelets/front/launch.cuh"
#include "codelets/triangular/sweep.cuh"
#include "codelets/warm_up/arguments.h"

using namespace ss;

SS_CUDA_IMPLEMENTATION(ss_warm_up_cuda) {
  const auto &task = *static_cast<const ss_warm_up_arguments *>(arguments);
  cublasHandle_t handle = nullptr;
  static_cast<void>(buffers);
  const bool pivoted = task.form != SS_CHOLESKY;
  preload_entries(task.scalar, pivoted);
  if (pivoted) {
    preload_pivoted(task.scalar, task.form);
  } else {
    preload_small(task.scalar);
    preload_steps(task.scalar);
  }
  preload_tiles(task.scalar, pivoted);
  preload_leaf_sweep(task.scalar);
  preload_small_sweep(task.scalar);
  preload_tile_sweep(task.scalar);
  return task.panels && uses_cublas(task.scalar) ? ss_device_cublas(worker, &handle)
                                                 : STARSOLVE_SUCCESS;
}
