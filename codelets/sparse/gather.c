/* gather: values(p) = the sum of the caller's values that ss_value_map names for p.
 * Buffers: given (R), received (R), values (W), sources (R); with duplicates also their starts (R).
 */
#include "codelets/sparse/sparse.h"
#include "src/task/parallel.h"

#define SS_TEMPLATE "codelets/sparse/gather_cpu.h"
#include "codelets/common/instantiate.h"

typedef struct {
  const ss_gather_arguments *task;
  void *const *buffers;
  int32_t parts; /* of a team */
} gathering;

static void gather_range(void *argument, ss_range range) {
  static void (*const typed[])(const ss_gather_arguments *, void *const *, ss_range) =
      SS_TYPED_TABLE(, gather);
  const gathering *work = argument;
  typed[work->task->shape.scalar](work->task, work->buffers, range);
}

static void gather_part(void *argument, int32_t part) {
  const gathering *work = argument;
  const int32_t nnz = work->task->shape.nnz, parts = work->parts;
  gather_range(argument, (ss_range){(int32_t)ss_parallel_start(nnz, parts, part),
                                    (int32_t)ss_parallel_start(nnz, parts, part + 1)});
}

static void gather_cpu(const void *arguments, void *const *buffers) {
  const ss_gather_arguments *task = arguments;
  const int32_t parts = ss_parallel_parts(2 * ss_csr_bytes(task->shape));
  ss_parallel_for(parts, gather_part, &(gathering){task, buffers, parts});
}

static ss_codelet codelet = {.name = "gather",
                             .colour = 0xaaccaa,
                             .cpu = gather_cpu,
                             .cuda = SS_IF_CUDA(ss_gather_cuda),
                             .teamed = true};

starsolve_status ss_gather_submit(ss_queue queue, const ss_csr *matrix,
                                  const ss_value_map *value_map, ss_slab given, int64_t count,
                                  ss_slab received) {
  const ss_gather_arguments arguments = {matrix->shape, value_map->mirror, value_map->start != NULL,
                                         count};
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 5);
  ss_task_use(task, count > 0 ? given : received, STARPU_R);
  ss_task_use(task, received ? received : given, STARPU_R);
  ss_task_use(task, matrix->values, STARPU_W);
  ss_task_use(task, value_map->source_slab, STARPU_R);
  if (value_map->start)
    ss_task_use(task, value_map->start_slab, STARPU_R);
  return ss_task_submit(task, queue, (ss_cost){0, 2 * ss_csr_bytes(matrix->shape), 1});
}

void ss_gather_now(ss_jobs *jobs, ss_csr_shape shape, const ss_value_map *value_map,
                   const void *given, void *values) {
  const ss_gather_arguments arguments = {shape, value_map->mirror, value_map->start != NULL,
                                         INT64_MAX};
  void *const buffers[] = {(void *)given, NULL, values, value_map->source, value_map->start};
  ss_jobs_for_rows(jobs, "gather", shape.nnz, gather_range, &(gathering){&arguments, buffers, 1});
}
