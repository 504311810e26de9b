/* user: y = A x, by a function of the caller's that expects StarPU vectors.
 * Buffers: x (R), y (W); then a token (R), by which the matrix waits for its tasks. */
#include "codelets/common/user.h"

static void call(const ss_user_product *task, starpu_cpu_func_t function, void *const *buffers) {
  struct starpu_vector_interface vectors[2];
  for (int32_t k = 0; k < 2; k++) {
    const int64_t count = k == 0 ? task->columns : task->rows, size = ss_scalar_size(task->scalar);
    vectors[k] = (struct starpu_vector_interface){.id = STARPU_VECTOR_INTERFACE_ID,
                                                  .ptr = (uintptr_t)buffers[k],
                                                  .dev_handle = (uintptr_t)buffers[k],
                                                  .nx = (uint32_t)count,
                                                  .elemsize = (size_t)size,
                                                  .allocsize = (size_t)(count * size)};
  }
  function((void *[]){&vectors[0], &vectors[1]}, task->argument);
}

static void user_cpu(const void *arguments, void *const *buffers) {
  const ss_user_product *task = arguments;
  call(task, task->cpu, buffers);
}

static starsolve_status user_cuda(const void *arguments, void *const *buffers,
                                  ss_device_worker *worker) {
  const ss_user_product *task = arguments;
  (void)worker;
  call(task, task->cuda, buffers);
  return STARSOLVE_SUCCESS;
}

static ss_codelet codelet = {
    .name = "user", .colour = 0xcc6699, .cpu = user_cpu, .cuda = user_cuda, .teamed = true};

starsolve_status ss_user_submit(ss_queue queue, const ss_user_product *product, ss_span x,
                                ss_span y, ss_slab token) {
  const double bytes =
      (double)((product->rows + product->columns) * ss_scalar_size(product->scalar));
  ss_task *task = ss_task_create(&codelet, product, sizeof *product, 3);
  ss_task_use_span(task, x, STARPU_R);
  ss_task_use_span(task, y, STARPU_W);
  ss_task_use_token(task, token, STARPU_R);
  return ss_task_submit(task, queue, (ss_cost){0, 4 * bytes, 1});
}
