/* The CUDA generator's entry points in a build without CUDA. */
#include "codelets/operator/generated.h"

static starsolve_status refuse(void) {
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "this StarSolve was built without CUDA");
}

starsolve_status ss_cuda_kernel_create(const ss_kernel *kernel, ss_cuda_kernel **generated,
                                       int32_t *lanes) {
  (void)kernel;
  *generated = NULL;
  *lanes = 1;
  return refuse();
}

void ss_cuda_kernel_destroy(ss_cuda_kernel *generated) {
  (void)generated;
}

bool ss_cuda_kernel_can_clear(const ss_cuda_kernel *generated, const void *values, int64_t bytes) {
  (void)generated, (void)values, (void)bytes;
  return false;
}

starsolve_status ss_cuda_kernel_launch(const ss_cuda_kernel *generated, const ss_run *run,
                                       ss_number *dot, ss_device_worker *worker) {
  (void)generated, (void)run, (void)dot, (void)worker;
  return refuse();
}
