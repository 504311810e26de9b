/* The two operations of an eigenvalue estimate.
 * seed: v(i) = random(global row) / sqrt |S(i)|. Buffers: v (W), perhaps S (R).
 * project: w = source - factor v, and sum = u^H |S| w, in double precision.
 * Buffers: source (R), v (R), w (W), u (R), sum (W), perhaps S (R). */
#include "codelets/common/pass.h"
#include "codelets/precond/precond.h"

#define SS_TEMPLATE "codelets/precond/arnoldi_cpu.h"
#include "codelets/common/instantiate.h"

static void seed_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel typed[] = SS_TYPED_TABLE(, seed);
  const ss_seed_arguments *task = arguments;
  ss_pass_run(typed[task->scalar], (ss_pass){task->scalar, task->rows, .vectors = 2}, task,
              buffers);
}

static void project_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel typed[] = SS_TYPED_TABLE(, project);
  const ss_project_arguments *task = arguments;
  ss_pass_run(typed[task->scalar], (ss_pass){task->scalar, task->rows, 5, 1, buffers[4], false},
              task, buffers);
}

static ss_codelet seed = {.name = "seed",
                          .colour = 0xeecc88,
                          .cpu = seed_cpu,
                          .cuda = SS_IF_CUDA(ss_seed_cuda),
                          .teamed = true};
static ss_codelet project = {.name = "project",
                             .colour = 0xddbb66,
                             .cpu = project_cpu,
                             .cuda = SS_IF_CUDA(ss_project_cuda),
                             .teamed = true};

starsolve_status ss_seed_submit(ss_queue queue, int64_t first_row, const ss_column *scale,
                                const ss_column *v) {
  for (int32_t b = 0; b < v->cut.blocks; b++) {
    const ss_seed_arguments arguments = {v->scalar, ss_cut_rows(&v->cut, b),
                                         first_row + v->cut.start[b], scale != NULL};
    ss_task *task = ss_task_create(&seed, &arguments, sizeof arguments, 2);
    ss_task_use_span(task, v->spans[b], STARPU_W);
    if (scale)
      ss_task_use_span(task, scale->spans[b], STARPU_R);
    SS_CHECK(
        ss_task_submit(task, ss_queue_for(queue, b), ss_pass_cost(v->scalar, arguments.rows, 2)));
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_project_submit(ss_queue queue, ss_projection step, const ss_slab *sums) {
  for (int32_t b = 0; b < step.w->cut.blocks; b++) {
    const ss_project_arguments arguments = {step.w->scalar, ss_cut_rows(&step.w->cut, b),
                                            step.factor, step.scale != NULL};
    ss_task *task = ss_task_create(&project, &arguments, sizeof arguments, 6);
    ss_task_use_span(task, step.source->spans[b], STARPU_R);
    ss_task_use_span(task, step.v->spans[b], STARPU_R);
    ss_task_use_span(task, step.w->spans[b], STARPU_W);
    ss_task_use_span(task, step.u->spans[b], STARPU_R);
    ss_task_use(task, sums[b], STARPU_W);
    if (step.scale)
      ss_task_use_span(task, step.scale->spans[b], STARPU_R);
    SS_CHECK(ss_task_submit(task, ss_queue_for(queue, b),
                            ss_pass_cost(arguments.scalar, arguments.rows, 5)));
  }
  return STARSOLVE_SUCCESS;
}
