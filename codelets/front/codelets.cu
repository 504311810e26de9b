// The CUDA implementations of the factorization codelets: which kernels run, in which order.
#include "codelets/front/launch.cuh"

using namespace ss;

namespace {

// The address of a buffer's value number `offset`.
template <typename To = void>
To *at(Queue queue, const void *buffer, int64_t offset) {
  char *bytes = static_cast<char *>(const_cast<void *>(buffer));
  return reinterpret_cast<To *>(bytes + offset * ss_scalar_size(queue.scalar));
}

void launch_items(Queue queue, const Batch &batch, const ss_launch &launch) {
  const bool pivoted = batch.form != SS_CHOLESKY;
  if (launch.kind == SS_LAUNCH_SMALL)
    (pivoted ? launch_pivoted_small : launch_small)(queue, batch, launch.items, launch.values);
  else if (launch.kind == SS_LAUNCH_DELAY)
    launch_delay(queue, batch, {}, launch.items);
  else if (launch.kind != SS_LAUNCH_STEP && launch.kind != SS_LAUNCH_DIAGONAL)
    launch_tiles(queue, batch, launch.items);
  else
    (pivoted ? launch_pivoted_step : launch_step)(queue, batch, {}, launch.items);
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_subtrees_cuda) {
  const auto &task = *static_cast<const ss_subtrees_arguments *>(arguments);
  const Queue queue = {task.common.scalar, ss_device_stream(worker)};
  const int32_t sides = ss_form_sides(task.common.form);
  Batch batch = {};
  batch.form = task.common.form;
  batch.limit = task.common.limit;
  batch.block_width = task.block_width;
  const Queue early = {queue.scalar, queue.stream, stream_of(worker).overlaps};
  batch.side_stride = ss_subtrees_side_stride(&task);
  batch.diagonal = task.diagonal - task.common.first_column;
  SS_CHECK(describe_buffers(worker, buffers, SS_SUBTREES_ENTRIES + sides * batch.side_stride,
                            &batch.buffers));
  for (int32_t side = 0; side < sides; side++) {
    void *const *own = buffers + side * batch.side_stride;
    SS_CHECK(launch_assemble(
        queue, static_cast<const ss_entry *>(own[SS_SUBTREES_ENTRIES]) + task.entry_begin,
        task.entry_end - task.entry_begin, buffers[SS_SUBTREES_VALUES], own[SS_SUBTREES_FACTOR],
        task.factor_size));
  }
  for (const ss_launch *launch = task.launches; launch < task.launches + task.launch_count;
       launch++) {
    batch.items = static_cast<const ss_item *>(buffers[SS_SUBTREES_ITEMS]) + launch->first_item;
    batch.kind = launch->kind;
    batch.detail = launch->detail;
    // The first starts after A's entries are in place, so all may read those early.
    launch_items(launch > task.launches ? early : queue, batch, *launch);
  }
  if (batch.form == SS_CHOLESKY)
    launch_report(early, at(queue, buffers[SS_SUBTREES_SCRATCH], task.diagonal), 1, task.pivots,
                  task.common);
  else
    launch_report(early, at<ss_pivot_record>(queue, buffers[SS_SUBTREES_FACTOR], task.records),
                  task.pivots, task.common);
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

namespace {

// The update of a panel's later columns that follows a step, on each side.
void launch_trail(Queue queue, ss_form form, const Panel &panel, int32_t step) {
  const int32_t next = (step + 1) * SS_STEP, depth = ss_trail_depth(step), rows = panel.rows;
  if (next >= panel.columns)
    return;
  const int64_t left = next + int64_t{next - depth} * rows;
  const auto product = [&](void *own, void *other) {
    return Product{at(queue, own, next * (int64_t{rows} + 1)),
                   at(queue, own, left),
                   at(queue, other, left),
                   form == SS_LDLH ? panel.records + next - depth : nullptr,
                   rows,
                   rows,
                   rows,
                   rows - next,
                   min(depth, panel.columns - next),
                   depth,
                   true};
  };
  const Product products[2] = {product(panel.values, panel.last_side),
                               product(panel.last_side, panel.values)};
  launch_update(queue, form, products, ss_form_sides(form));
}

// Factors SS_STEP columns at a time, and stores the diagonal tiles last.
void factor_panel(Queue queue, ss_form form, const Panel &panel, double limit = 0) {
  const auto launch = form == SS_CHOLESKY ? launch_step : launch_pivoted_step;
  Batch batch = {};
  batch.form = form;
  batch.limit = limit;
  batch.kind = SS_LAUNCH_STEP;
  for (int32_t step = 0; step * SS_STEP < panel.columns; step++) {
    const int32_t below = panel.rows - min(panel.columns, (step + 1) * SS_STEP);
    batch.detail = step;
    launch(queue, batch, panel, blocks_of(max(below, panel.spare.count > 0), SS_STEP_ROWS));
    if (panel.spare.count > 0)
      launch_delay(queue, batch, panel, 1);
    launch_trail(queue, form, panel, step);
  }
  batch.kind = SS_LAUNCH_DIAGONAL;
  batch.detail = 0;
  launch(queue, batch, panel, blocks_of(panel.columns, SS_STEP));
}

// cuBLAS has no product for a trapezoid, so this also fills the unused corner above the diagonal.
starsolve_status update_by_cublas(ss_device_worker *worker, starsolve_scalar scalar, ss_form form,
                                  const Product &product) {
  static const cudaDataType types[SS_SCALAR_TABLE] = {
      {}, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
  const bool conjugates = ss_scalar_is_complex(scalar) && form != SS_LDLT;
  cublasHandle_t handle = nullptr;
  SS_CHECK(ss_device_cublas(worker, &handle));
  return dispatch(scalar, [&](auto zero) {
    using T = decltype(zero);
    const T minus_one = make<T>(-1), one = make<T>(1);
    return ss_device_check_cublas(cublasGemmEx(
        handle, CUBLAS_OP_N, conjugates ? CUBLAS_OP_C : CUBLAS_OP_T, product.rows, product.columns,
        product.depth, &minus_one, product.a, types[scalar], product.a_stride, product.b,
        types[scalar], product.b_stride, &one, product.c, types[scalar], product.c_stride,
        ss_scalar_is_single(scalar) ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F,
        CUBLAS_GEMM_DEFAULT));
  });
}

// Nor does it take signs, so B S goes through the workspace, for as many of C's columns as fit.
starsolve_status update_with_signs(ss_device_worker *worker, Queue queue, const Product &whole) {
  const int64_t capacity = SS_WORKSPACE_BYTES / ss_scalar_size(queue.scalar) / max(whole.depth, 1);
  const int32_t width = static_cast<int32_t>(capacity - capacity % SS_TILE);
  if (width == 0) {
    launch_update(queue, SS_LDLH, &whole, 1);
    return STARSOLVE_SUCCESS;
  }
  void *copy = nullptr;
  SS_CHECK(ss_device_workspace(worker, &copy));
  for (int32_t j = 0; j < whole.columns; j += width) {
    const int32_t top = whole.lower ? j : 0;
    Product part = whole;
    part.c = at(queue, whole.c, top + int64_t{j} * whole.c_stride);
    part.a = at(queue, whole.a, top);
    part.b = at(queue, whole.b, j);
    part.rows -= top;
    part.columns = min(width, whole.columns - j);
    launch_signed_copy(queue, part, copy);
    part.b = copy;
    part.b_stride = part.columns;
    SS_CHECK(update_by_cublas(worker, queue.scalar, SS_LDLH, part));
  }
  return STARSOLVE_SUCCESS;
}

} // namespace

void ss::launch_cholesky(Queue queue, void *values, int32_t rows, int32_t columns) {
  factor_panel(queue, SS_CHOLESKY, {values, values, nullptr, rows, columns, {}});
}

SS_CUDA_IMPLEMENTATION(ss_panel_cuda) {
  const auto &task = *static_cast<const ss_panel_arguments *>(arguments);
  const Queue queue = {task.common.scalar, ss_device_stream(worker)};
  const int32_t rows = task.panel.rows, columns = task.panel.columns;
  if (task.common.form == SS_CHOLESKY) {
    launch_cholesky(queue, buffers[0], rows, columns);
    launch_report(queue, buffers[0], rows + 1, columns, task.common);
    return STARSOLVE_SUCCESS;
  }
  ss_pivot_record *records =
      at<ss_pivot_record>(queue, buffers[0], ss_records_start(int64_t{rows} * columns));
  SS_CHECK(ss_device_check(cudaMemsetAsync(records, 0, columns * sizeof *records, queue.stream)));
  factor_panel(queue, task.common.form,
               {buffers[0], buffers[ss_form_sides(task.common.form) - 1], records, rows, columns,
                ss_panel_spare_rows(&task)},
               task.common.limit);
  launch_report(queue, records, columns, task.common);
  return STARSOLVE_SUCCESS;
}

SS_CUDA_IMPLEMENTATION(ss_update_cuda) {
  const auto &task = *static_cast<const ss_update_arguments *>(arguments);
  const Queue queue = {task.common.scalar, ss_device_stream(worker)};
  const ss_form form = task.common.form;
  const void *b = buffers[task.b_buffer];
  const Product product = {at(queue, buffers[SS_UPDATE_C], task.c.offset),
                           at(queue, buffers[SS_UPDATE_A], task.a.offset),
                           at(queue, b, task.b.offset),
                           form == SS_LDLH ? at<ss_pivot_record>(queue, b, task.records) : nullptr,
                           task.c.stride,
                           task.a.stride,
                           task.b.stride,
                           task.rows,
                           task.columns,
                           task.depth,
                           task.lower};
  if (uses_cublas(queue.scalar))
    return product.records ? update_with_signs(worker, queue, product)
                           : update_by_cublas(worker, queue.scalar, form, product);
  launch_update(queue, form, &product, 1);
  return STARSOLVE_SUCCESS;
}
