/* prepare: B(i,j) = scales(i) A(i,j) scales(n + j) in the factor's type, in the order of A's values
 * and followed by a zero. If `conjugates`, the conjugates of all these follow.
 * Buffers: A (3, R), the scales (R), B's values (W). */
#include "codelets/common/team.h"
#include "codelets/front/front.h"

static void prepare_part(void *argument, int32_t part) {
  const ss_team_call *work = argument;
  const ss_prepare_arguments task = *(const ss_prepare_arguments *)work->arguments;
  const int32_t *start = work->buffers[0], *index = work->buffers[1], n = task.shape.rows;
  const double *scales = work->buffers[3];
  const int64_t count = (int64_t)task.shape.nnz + 1;
  const ss_range rows = ss_csr_part(n, start, work->parts, part);
  for (int32_t i = rows.begin; i < rows.end; i++)
    for (int32_t p = start[i]; p < start[i + 1]; p++) {
      const ss_number given = ss_scalar_load(task.shape.scalar, work->buffers[2], p);
      const double right = scales[(int64_t)n + index[p]];
      const ss_number value = {given.real * scales[i] * right, given.imaginary * scales[i] * right};
      ss_scalar_store(task.scalar, work->buffers[4], p, value);
      if (task.conjugates)
        ss_scalar_store(task.scalar, work->buffers[4], count + p,
                        (ss_number){value.real, -value.imaginary});
    }
  for (int32_t copy = 0; copy <= task.conjugates && part == 0; copy++)
    ss_scalar_store(task.scalar, work->buffers[4], copy * count + count - 1, (ss_number){0, 0});
}

static void prepare_cpu(const void *arguments, void *const *buffers) {
  const ss_prepare_arguments *task = arguments;
  ss_team_run(ss_parallel_parts(2 * ss_csr_bytes(task->shape)), prepare_part, task, buffers);
}

static ss_codelet codelet = {.name = "prepare",
                             .colour = 0xb5c99a,
                             .cpu = prepare_cpu,
                             .cuda = SS_IF_CUDA(ss_prepare_cuda),
                             .teamed = true};

starsolve_status ss_prepare_submit(ss_queue queue, const ss_csr *matrix, starsolve_scalar scalar,
                                   bool conjugates, ss_slab scales, ss_slab prepared) {
  const ss_prepare_arguments arguments = {matrix->shape, scalar, conjugates};
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 5);
  ss_csr_use(task, matrix);
  ss_task_use(task, scales, STARPU_R);
  ss_task_use(task, prepared, STARPU_W);
  return ss_task_submit(task, queue,
                        (ss_cost){2.0 * matrix->shape.nnz, 2 * ss_csr_bytes(matrix->shape), 1});
}
