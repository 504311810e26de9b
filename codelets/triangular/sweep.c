/* forward, backward: the substitutions, or sweeps, with a multifrontal factor.
 * Forward, for each front with children first:
 *   [y; v] = [scaled b; 0] + its children's vectors,   y = L11^-1 y,   v -= L21 y.
 * Backward, with parents first, on conjugates:
 *   x = L11^-T (S y - L21^T v),   each child's vector = its rows of [x; v].
 * Buffers: the tables (6, R), b (R), work (W forward, RW backward), output (W, R), the factor
 * (R), the children's outputs (R, W). */
#include "codelets/common/blas.h"
#include "codelets/triangular/triangular.h"
#include "src/base/memory.h"

#include <string.h>

enum { OVERREAD = 64 };

/* Memory that is read in pieces too short for the processor to see a stream, above all backward. */
typedef struct {
  const char *bytes;
  int64_t size, fetched;
} stream;

static inline stream stream_of(bool backward, const char *bytes, int64_t size) {
  return (stream){bytes, size, backward ? size : 0};
}

/* Asks for what comes after the place `reached`. */
static SS_ALWAYS_INLINE void fetch_ahead(bool backward, stream *from, int64_t reached) {
  const int64_t line = 64, ahead = 4096;
  int64_t at = backward ? SS_MIN(from->fetched, reached) : SS_MAX(from->fetched, reached);
  const int64_t end =
      backward ? SS_MAX(reached - ahead, line) : SS_MIN(reached + ahead, from->size);
  for (; backward ? at > end : at < end; at += backward ? -line : line)
    __builtin_prefetch(from->bytes + at - (backward ? line : 0));
  from->fetched = at;
}

#define SS_TEMPLATE "codelets/triangular/sweep_cpu.h"
#include "codelets/common/instantiate.h"

static void sweep_cpu(const void *arguments, void *const *buffers) {
  static void (*const typed[])(const ss_sweep_arguments *, void *const *) = SS_TYPED_TABLE(, sweep);
  const ss_sweep_arguments *task = arguments;
  typed[task->scalar](task, buffers);
}

static ss_codelet forward = {
    .name = "forward", .colour = 0x9b5de5, .cpu = sweep_cpu, .cuda = SS_IF_CUDA(ss_sweep_cuda)};
static ss_codelet backward = {
    .name = "backward", .colour = 0xf15bb5, .cpu = sweep_cpu, .cuda = SS_IF_CUDA(ss_sweep_cuda)};

starsolve_status ss_sweep_submit(ss_queue queue, const ss_sweep_arguments *arguments,
                                 int64_t factor_size, const ss_slab *slabs, const ss_slab *factor,
                                 const ss_slab *inputs) {
  const bool back = arguments->backward;
  ss_task *task = ss_task_create(back ? &backward : &forward, arguments, sizeof *arguments,
                                 SS_SWEEP_FACTOR + arguments->panels + arguments->inputs);
  ss_task_use_all(task, slabs, SS_SWEEP_WORK, STARPU_R);
  ss_task_use(task, slabs[SS_SWEEP_WORK], back && !arguments->starts ? STARPU_RW : STARPU_W);
  /* A root's output is empty, and has been written only if there was a forward sweep. */
  ss_task_use(task, slabs[SS_SWEEP_OUTPUT], back && !arguments->is_root ? STARPU_R : STARPU_W);
  ss_task_use_all(task, factor, arguments->panels, STARPU_R);
  ss_task_use_all(task, inputs, arguments->inputs, back ? STARPU_W : STARPU_R);
  const double values = (double)factor_size;
  return ss_task_submit(
      task, queue,
      (ss_cost){2 * values * arguments->columns.count * ss_scalar_flops(arguments->scalar),
                values * (double)ss_scalar_size(arguments->scalar), arguments->launch_count});
}
