/* add_block, pack_block: the extend-add  target(map(i), map(j)) += block(i, j),  over the
 * subblocks of one transfer. Between ranks it is two tasks: the sender packs the subblocks into
 * a message, and the receiver adds that.
 * Buffers: the subblocks, the row maps and the relative maps (R), source (R), target (RW, or W
 * to pack or to start from zero). */
#include "codelets/common/blas.h"
#include "codelets/distributed_front/distributed_front.h"

#include <string.h>

#define SS_TEMPLATE "codelets/distributed_front/add_block_cpu.h"
#include "codelets/common/instantiate.h"

static void add_block_cpu(const void *arguments, void *const *buffers) {
  static void (*const typed[])(const ss_add_block_arguments *, void *const *) =
      SS_TYPED_TABLE(, add_block);
  const ss_add_block_arguments *task = arguments;
  if (task->overwrite && task->mode != SS_ADD_BLOCK_PACK)
    memset(buffers[SS_ADD_BLOCK_TARGET], 0,
           (size_t)(ss_extent_size(task->target) * ss_scalar_size(task->scalar)));
  /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the table has all four types */
  typed[task->scalar](task, buffers);
}

static ss_codelet pack = {.name = "pack_block",
                          .colour = 0xd4a373,
                          .cpu = add_block_cpu,
                          .cuda = SS_IF_CUDA(ss_add_block_cuda)};
static ss_codelet add = {.name = "add_block",
                         .colour = 0xf4a261,
                         .cpu = add_block_cpu,
                         .cuda = SS_IF_CUDA(ss_add_block_cuda)};

starsolve_status ss_add_block_submit(ss_queue queue, const ss_add_block_arguments *arguments,
                                     int64_t size, const ss_slab *slabs) {
  const bool packs = arguments->mode == SS_ADD_BLOCK_PACK;
  ss_task *task =
      ss_task_create(packs ? &pack : &add, arguments, sizeof *arguments, SS_ADD_BLOCK_TARGET + 1);
  ss_task_use_all(task, slabs, SS_ADD_BLOCK_TARGET, STARPU_R);
  ss_task_use(task, slabs[SS_ADD_BLOCK_TARGET],
              packs || arguments->overwrite ? STARPU_W : STARPU_RW);
  return ss_task_submit(task, queue,
                        (ss_cost){0, 3 * (double)(size * ss_scalar_size(arguments->scalar)), 1});
}
