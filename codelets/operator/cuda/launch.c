#include "codelets/operator/cuda/launch.h"

#include "src/runtime/device_worker.h"
#include "src/runtime/memory.h"

#define SS_CUDA_OPERANDS (SS_MOST_INPUTS + SS_MOST_OUTPUTS)
#include "codelets/operator/cuda/arguments.h"

static ss_cuda_data data_of(const ss_operand_data *data) {
  return (ss_cuda_data){data->values, data->indices, data->cell_stride, data->node_stride,
                        data->component_stride};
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
    arguments.operands[i] = data_of(&run->inputs[i]);
  for (int32_t i = 0; i < generated->output_count; i++)
    arguments.operands[generated->input_count + i] = data_of(&run->outputs[i]);

  const int32_t batches = (run->last - run->first - 1) / generated->cells + 1;
  const dim3 grid = {(uint32_t)SS_MIN(batches, module->resident_blocks), 1, 1};
  const dim3 block = {(uint32_t)generated->threads, 1, 1};
  return ss_device_check(cudaLaunchKernel(module->kernel, grid, block, (void *[]){&arguments},
                                          (size_t)generated->shared_bytes,
                                          ss_device_stream(worker)));
}
