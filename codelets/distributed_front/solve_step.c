/* forward_leg, backward_leg: one step of a substitution through a distributed front. Together
 * the steps do what codelets/triangular does for a front. With y a panel's rows of the vector,
 * and v a slice's:
 *   diagonal   forward  y = L11^-1 y,   backward  y = L11^-T (S y + sums);
 *   slice      forward  v -= L21 y,     backward  sums -= L21^T v.
 * Buffers: the vector (RW; W to start, R to give the children theirs), and as in arguments.h. */
#include "codelets/common/blas.h"
#include "codelets/distributed_front/distributed_front.h"
#include "src/base/memory.h"
#include "src/task/parallel.h"

#include <string.h>

typedef struct {
  const ss_solve_step_arguments *task;
  void *const *buffers;
} solve_step;

/* The columns of a slice in one part of a team's loop, going backward. */
enum { STRIP = 32 };

#define SS_TEMPLATE "codelets/distributed_front/solve_step_cpu.h"
#include "codelets/common/instantiate.h"

static void solve_step_cpu(const void *arguments, void *const *buffers) {
  static void (*const typed[])(solve_step *) = SS_TYPED_TABLE(, solve_step);
  solve_step work = {arguments, buffers};
  typed[work.task->scalar](&work);
}

static ss_codelet forward = {.name = "forward_leg",
                             .colour = 0x7b3fc4,
                             .cpu = solve_step_cpu,
                             .cuda = SS_IF_CUDA(ss_solve_step_cuda),
                             .teamed = true};
static ss_codelet backward = {.name = "backward_leg",
                              .colour = 0xd13b95,
                              .cpu = solve_step_cpu,
                              .cuda = SS_IF_CUDA(ss_solve_step_cuda),
                              .teamed = true};

starsolve_status ss_solve_step_submit(ss_queue queue, const ss_solve_step_arguments *arguments,
                                      const ss_slab *slabs) {
  const ss_solve_step_kind kind = arguments->kind;
  const bool back = arguments->backward, gives = kind == SS_SOLVE_CHILDREN && back;
  const bool begins = kind == SS_SOLVE_START && (!back || arguments->starts);
  const int32_t inputs = kind == SS_SOLVE_START ? 3 : kind == SS_SOLVE_CHILDREN ? 2 : 1;
  const int32_t children = kind == SS_SOLVE_CHILDREN ? arguments->children : 0;
  ss_task *task = ss_task_create(back ? &backward : &forward, arguments, sizeof *arguments,
                                 1 + inputs + children);
  ss_task_use(task, slabs[SS_SOLVE_VECTOR], begins ? STARPU_W : gives ? STARPU_R : STARPU_RW);
  ss_task_use_all(task, slabs + 1, inputs, STARPU_R);
  ss_task_use_all(task, slabs + 1 + inputs, children, gives ? STARPU_W : STARPU_R);
  const double values =
      (double)ss_extent_size(arguments->extent) / (kind == SS_SOLVE_DIAGONAL ? 2 : 1);
  return ss_task_submit(
      task, queue,
      (ss_cost){2 * values * arguments->columns.count * ss_scalar_flops(arguments->scalar),
                values * (double)ss_scalar_size(arguments->scalar), 1});
}
