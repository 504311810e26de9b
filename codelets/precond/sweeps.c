/* sweeps: x = U^-1 L^-1 b, by the steps of an ss_sweeps_shape.
 * Buffers: its tables (R), b (R), x (W), a workspace (W). */
#include "codelets/common/blas.h"
#include "codelets/precond/precond.h"
#include "src/base/memory.h"
#include "src/task/parallel.h"

#define SS_TEMPLATE "codelets/precond/sweeps_cpu.h"
#include "codelets/common/instantiate.h"

typedef void (*steps_kernel)(const ss_sweeps_shape *shape, void *const *buffers, int32_t begin,
                             int32_t end);

typedef struct {
  steps_kernel kernel;
  const ss_sweeps_shape *shape;
  void *const *buffers;
  const int32_t *group;
} stage_loop;

static void run_group(void *argument, int32_t part) {
  const stage_loop *loop = argument;
  loop->kernel(loop->shape, loop->buffers, loop->group[part], loop->group[part + 1]);
}

static void sweeps_cpu(const void *arguments, void *const *buffers) {
  static const steps_kernel typed[] = SS_TYPED_TABLE(, steps);
  const ss_sweeps_shape *shape = arguments;
  const int32_t *group = buffers[SS_SWEEP_GROUP], *stage = buffers[SS_SWEEP_STAGE];
  if (shape->for_gpu) {
    typed[shape->scalar](shape, buffers, 0, 2 * shape->rows);
    return;
  }
  for (int32_t t = 0; t < shape->stages; t++)
    ss_parallel_for(stage[t + 1] - stage[t], run_group,
                    &(stage_loop){typed[shape->scalar], shape, buffers, group + stage[t]});
}

static ss_codelet codelet = {.name = "sweeps",
                             .colour = 0xbb7722,
                             .cpu = sweeps_cpu,
                             .cuda = SS_IF_CUDA(ss_sweeps_cuda),
                             .teamed = true};

starsolve_status ss_sweeps_submit(ss_queue queue, const ss_sweeps *sweeps, ss_span b, ss_span x) {
  const ss_sweeps_shape shape = sweeps->shape;
  const double size = (double)ss_scalar_size(shape.scalar), levels_a_launch = 6;
  ss_task *task = ss_task_create(&codelet, &shape, sizeof shape, SS_SWEEP_WORK + 1);
  ss_task_use_all(task, sweeps->tables, SS_SWEEP_TABLES, STARPU_R);
  ss_task_use_span(task, b, STARPU_R);
  ss_task_use_span(task, x, STARPU_W);
  if (shape.for_gpu)
    ss_task_use(task, sweeps->work, STARPU_W);
  else
    queue.place = SS_ON_CPU;
  return ss_task_submit(task, queue,
                        (ss_cost){2.0 * shape.entries * ss_scalar_flops(shape.scalar),
                                  shape.entries * (4 + size) + shape.rows * (16 + 4 * size),
                                  2 + shape.levels / levels_a_launch});
}
