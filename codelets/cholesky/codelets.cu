// The CUDA implementations of the factorization codelets: which kernels run, in which order.
#include "codelets/cholesky/launch.cuh"
#include "codelets/triangular/sweep.cuh"

using namespace ss;

SS_CUDA_IMPLEMENTATION(ss_forest_cuda) {
  const auto &task = *static_cast<const ss_forest_arguments *>(arguments);
  const Queue queue = {task.common.scalar, ss_device_stream(worker)};
  Batch batch = {};
  batch.block_width = task.block_width;
  batch.diagonal = task.diagonal - task.common.first_column;
  SS_CHECK(describe_buffers(worker, buffers, SS_FOREST_INPUTS + task.inputs, &batch.buffers));
  SS_CHECK(launch_assemble(
      queue, static_cast<const ss_entry *>(buffers[SS_FOREST_ENTRIES]) + task.entry_begin,
      task.entry_end - task.entry_begin, buffers[SS_FOREST_VALUES], buffers[SS_FOREST_FACTOR],
      task.factor_size));
  for (const ss_launch *launch = task.launches; launch < task.launches + task.launch_count;
       launch++) {
    batch.items = static_cast<const ss_item *>(buffers[SS_FOREST_ITEMS]) + launch->first_item;
    batch.kind = launch->kind;
    batch.detail = launch->detail;
    if (launch->kind == SS_LAUNCH_SMALL)
      launch_small(queue, batch, launch->items);
    else if (launch->kind == SS_LAUNCH_STEP || launch->kind == SS_LAUNCH_DIAGONAL)
      launch_step(queue, batch, launch->items);
    else
      launch_tiles(queue, batch, launch->items);
  }
  const char *scratch = static_cast<const char *>(buffers[SS_FOREST_SCRATCH]);
  launch_report(queue, scratch + task.diagonal * ss_scalar_size(queue.scalar), 1, task.pivots,
                task.common);
  return STARSOLVE_SUCCESS;
}

SS_CUDA_IMPLEMENTATION(ss_assemble_cuda) {
  const auto &task = *static_cast<const ss_assemble_arguments *>(arguments);
  return launch_assemble({task.common.scalar, ss_device_stream(worker)},
                         static_cast<const ss_entry *>(buffers[0]) + task.entry_begin,
                         task.entry_end - task.entry_begin, buffers[1], buffers[2], task.size);
}

SS_CUDA_IMPLEMENTATION(ss_extend_cuda) {
  const auto &task = *static_cast<const ss_extend_arguments *>(arguments);
  Buffers described;
  SS_CHECK(describe_buffers(worker, buffers, SS_EXTEND_INPUTS + task.inputs, &described));
  launch_extend({task.common.scalar, ss_device_stream(worker)}, described, task);
  return STARSOLVE_SUCCESS;
}

SS_CUDA_IMPLEMENTATION(ss_panel_cuda) {
  const auto &task = *static_cast<const ss_panel_arguments *>(arguments);
  const Queue queue = {task.common.scalar, ss_device_stream(worker)};
  const Panel panel = {buffers[0], task.panel.rows, task.panel.columns};
  const auto at = [&](int64_t row, int64_t column) {
    return static_cast<char *>(panel.values) +
           (row + column * panel.rows) * ss_scalar_size(queue.scalar);
  };
  for (int32_t step = 0; step * SS_STEP < panel.columns; step++) {
    const int32_t next = (step + 1) * SS_STEP, depth = ss_trail_depth(step);
    launch_step(queue, panel, step);
    if (next < panel.columns)
      launch_update(queue, {at(next, next), panel.rows - next, min(depth, panel.columns - next)},
                    panel.rows, at(next, next - depth), panel.rows, depth);
  }
  launch_diagonal(queue, panel);
  launch_report(queue, panel.values, panel.rows + 1, panel.columns, task.common);
  return STARSOLVE_SUCCESS;
}

namespace {

// In f64 our own kernel is as fast, and spares cuBLAS's start-up and its workspaces.
bool uses_cublas(starsolve_scalar scalar) {
  return scalar != STARSOLVE_F64;
}

// cuBLAS has no product for a trapezoid, so this also fills the unused corner above the diagonal.
starsolve_status update_by_cublas(ss_device_worker *worker, starsolve_scalar scalar, Panel c,
                                  const void *a, int32_t a_stride, int32_t depth) {
  static const cudaDataType types[SS_SCALAR_TABLE] = {
      {}, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
  cublasHandle_t handle = nullptr;
  SS_CHECK(ss_device_cublas(worker, &handle));
  return dispatch(scalar, [&](auto zero) {
    using T = decltype(zero);
    const T minus_one = make<T>(-1), one = make<T>(1);
    return ss_device_check_cublas(
        cublasGemmEx(handle, CUBLAS_OP_N, Traits<T>::is_complex ? CUBLAS_OP_C : CUBLAS_OP_T, c.rows,
                     c.columns, depth, &minus_one, a, types[scalar], a_stride, a, types[scalar],
                     a_stride, &one, c.values, types[scalar], c.rows,
                     ss_scalar_is_single(scalar) ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F,
                     CUBLAS_GEMM_DEFAULT));
  });
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_update_cuda) {
  const auto &task = *static_cast<const ss_update_arguments *>(arguments);
  const starsolve_scalar scalar = task.common.scalar;
  const Panel target = {buffers[SS_UPDATE_C], task.rows, task.columns};
  const char *rows =
      static_cast<const char *>(buffers[SS_UPDATE_A]) + task.a.offset * ss_scalar_size(scalar);
  if (uses_cublas(scalar))
    return update_by_cublas(worker, scalar, target, rows, task.a.stride, task.depth);
  launch_update({scalar, ss_device_stream(worker)}, target, target.rows, rows, task.a.stride,
                task.depth);
  return STARSOLVE_SUCCESS;
}

SS_CUDA_IMPLEMENTATION(ss_prepare_cuda) {
  static_cast<void>(arguments), static_cast<void>(buffers), static_cast<void>(worker);
  return ss_device_check(cudaErrorNotSupported);
}

SS_CUDA_IMPLEMENTATION(ss_warm_up_cuda) {
  const auto &task = *static_cast<const ss_warm_up_arguments *>(arguments);
  cublasHandle_t handle = nullptr;
  static_cast<void>(buffers);
  preload_entries(task.scalar);
  preload_small(task.scalar);
  preload_steps(task.scalar);
  preload_tiles(task.scalar);
  preload_small_sweep(task.scalar);
  preload_tile_sweep(task.scalar);
  return task.panels && uses_cublas(task.scalar) ? ss_device_cublas(worker, &handle)
                                                 : STARSOLVE_SUCCESS;
}
