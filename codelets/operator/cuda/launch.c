/* Launches a generated kernel on a GPU: fills in its arguments, and sizes a grid of persistent
 * thread blocks that fills the GPU once. */
#include "codelets/operator/cuda/launch.h"

#include "src/base/memory.h"
#include "src/task/cuda/device_worker.h"

#include <stdatomic.h>

#define SS_CUDA_OPERANDS SS_MOST_OPERANDS
#include "codelets/operator/cuda/arguments.h"

/* A multiprocessor writes about 50 GB/s, so a faster kernel needs more blocks to clear for it. A
 * longer lead lets the cache evict the zeros, and a shorter one keeps the cells waiting. */
typedef struct clearing_tuning {
  uint32_t blocks, chunk, lead;
  int64_t least_bytes;
} clearing_tuning;

static const clearing_tuning clearing_tunings[] = {
    [SS_CUDA_STREAMING] = {16, 16 << 10, 512 << 10, 4 << 20},
    [SS_CUDA_COMPUTING] = {16, 16 << 10, 768 << 10, 4 << 20},
    [SS_CUDA_LIGHT] = {24, 32 << 10, 768 << 10, 16 << 20}};

static uint32_t own_stream(void) {
  return (uint32_t)starpu_worker_get_subworkerid(starpu_worker_get_id());
}

bool ss_cuda_kernel_can_clear(const ss_cuda_kernel *generated, const void *values, int64_t bytes) {
  const clearing_tuning *chosen = &clearing_tunings[generated->workload];
  bool has_spare_blocks = true; /* for cells beside the blocks that clear */
  for (int32_t d = 0; d < generated->devices; d++)
    has_spare_blocks &= generated->modules[d].resident_blocks > (int32_t)chosen->blocks;
  return generated->clears && has_spare_blocks && bytes >= chosen->least_bytes &&
         (uintptr_t)values % 16 == 0 && own_stream() < SS_CUDA_STREAMS;
}

static ss_cuda_clearing plan_clearing(const clearing_tuning *chosen, int64_t rows) {
  static atomic_uint_fast64_t launches;
  return (ss_cuda_clearing){chosen->blocks, (uint32_t)rows, chosen->chunk, chosen->lead,
                            ++launches << 30};
}

starsolve_status ss_cuda_kernel_launch(const ss_cuda_kernel *generated, const ss_run *run,
                                       ss_number *dot, ss_device_worker *worker) {
  int device = 0;
  SS_CHECK(ss_device_check(cudaGetDevice(&device)));
  const ss_cuda_module *module = generated->modules;
  while (module->device != device)
    if (++module == generated->modules + generated->devices)
      return SS_ERROR(STARSOLVE_ERROR_DEVICE, "an operator's kernel is not on GPU %d", device);

  ss_cuda_arguments arguments = {.first = (uint32_t)run->first,
                                 .last = (uint32_t)run->last,
                                 .adds = run->adds,
                                 .parameters = run->parameters,
                                 .cells = run->cells,
                                 .dot = dot ? &dot->real : NULL,
                                 .scratch = ss_device_get_scratch(worker)};
  for (int32_t i = 0; i < generated->input_count; i++)
    arguments.operands[i] = run->inputs[i];
  for (int32_t i = 0; i < generated->output_count; i++)
    arguments.operands[generated->input_count + i] = run->outputs[i];
  if (run->clears) {
    arguments.clearing = plan_clearing(&clearing_tunings[generated->workload], run->clears);
    arguments.stream = own_stream();
  }

  const int32_t batches = (run->last - run->first - 1) / generated->cells + 1;
  const int32_t capacity = module->resident_blocks - (int32_t)arguments.clearing.blocks;
  const int32_t blocks = SS_MIN(batches, SS_MAX(capacity - capacity % SS_CUDA_COUNTERS, 1));
  arguments.dynamic =
      run->clears && !dot && generated->workload != SS_CUDA_LIGHT && blocks % SS_CUDA_COUNTERS == 0;
  const dim3 grid = {(uint32_t)blocks + arguments.clearing.blocks, 1, 1};
  const dim3 block = {(uint32_t)generated->threads, 1, 1};
  /* Blocks may wait for each other only in a cooperative launch, where all are resident. */
  return ss_device_check((run->clears ? cudaLaunchCooperativeKernel : cudaLaunchKernel)(
      module->kernel, grid, block, (void *[]){&arguments}, (size_t)generated->shared_bytes,
      ss_device_stream(worker)));
}
