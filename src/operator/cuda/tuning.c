#include "src/operator/cuda/plan.h"

#include "src/runtime/memory.h"

ss_cuda_tuning ss_cuda_tune(const ss_cuda_plan *plan) {
  ss_cuda_tuning tuning = {.cells = 1, .registers = 128, .together = 3, .prefetches = 2};
  if (plan->kernel->points_1d > 0 || !plan->cells_first) {
    tuning.cells = SS_MAX(128 / plan->rows, 1);
  } else {
    tuning.cells = 128;
    while (tuning.cells * plan->rows > (tuning.cells > SS_WARP ? 128 : 512))
      tuning.cells /= 2;
  }
  if (plan->kernel->out_size > 4)
    tuning.registers = 255;
  return tuning;
}
