/* lanczos: one of the two sums of a step of Lanczos's method on A S, with the inner product
 * u^H S v. Its coefficients come from the table of the earlier sums, so the host need not see them.
 * Slot 0 makes v(0) random. Slot 2j + 1 is z^H (A z), where z = S v(j). Slot 2j + 2 makes v(j+1) in
 * the place of v(j-1), and its z, and is the square of its norm.
 * Buffers: the table (RW), z (RW), A z (R), v(j) (R), v(j-1) (RW), perhaps S (R). Those that have
 * no value yet are W. */
#include "codelets/amg/amg.h"
#include "codelets/common/pass.h"
#include "codelets/precond/arguments.h"

#define SS_TEMPLATE "codelets/amg/lanczos_cpu.h"
#include "codelets/common/instantiate.h"

static void lanczos_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel typed[] = SS_TYPED_TABLE(, lanczos);
  const ss_lanczos_arguments *task = arguments;
  ss_number sum = {0, 0};
  ss_pass_run(typed[task->scalar], (ss_pass){task->scalar, task->rows, 5, 1, &sum, false}, task,
              buffers);
  ((double *)buffers[0])[task->slot] = sum.real;
}

static ss_codelet codelet = {.name = "lanczos",
                             .colour = 0xddbb66,
                             .cpu = lanczos_cpu,
                             .cuda = SS_IF_CUDA(ss_amg_lanczos_cuda),
                             .teamed = true};

starsolve_status ss_lanczos_submit(ss_queue queue, const ss_lanczos *work, int32_t slot) {
  const bool starts = slot == 0;
  const int32_t next = (slot + 1) / 2 % 2;
  for (int32_t b = 0; b < work->scaled.cut.blocks; b++) {
    const ss_lanczos_arguments arguments = {work->scaled.scalar, ss_cut_rows(&work->scaled.cut, b),
                                            work->first_row + work->scaled.cut.start[b], slot,
                                            work->scale != NULL};
    ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 6);
    ss_task_use(task, work->tables[b], starts ? STARPU_W : STARPU_RW);
    ss_task_use_span(task, work->scaled.spans[b], starts ? STARPU_W : STARPU_RW);
    ss_task_use_span(task, work->product.spans[b], starts ? STARPU_W : STARPU_R);
    ss_task_use_span(task, work->basis[1 - next].spans[b], starts ? STARPU_W : STARPU_R);
    ss_task_use_span(task, work->basis[next].spans[b], starts ? STARPU_W : STARPU_RW);
    if (work->scale)
      ss_task_use_span(task, work->scale->spans[b], STARPU_R);
    SS_CHECK(ss_task_submit(task, ss_queue_for(queue, b),
                            ss_pass_cost(arguments.scalar, arguments.rows, slot % 2 ? 2 : 6)));
  }
  return STARSOLVE_SUCCESS;
}
