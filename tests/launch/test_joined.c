/* On a real GPU: a host's first start leaves the program's data there, and uses the GPU. */
#include "tests/systems.h"

#include <cuda_runtime_api.h>
#include <starpu.h>

int main(void) {
  const int32_t written = 12345;
  int32_t read = 0;
  void *data = NULL;
  if (cudaMalloc(&data, sizeof written) != cudaSuccess) {
    puts("1..0 # SKIP no GPU");
    return 0;
  }
  cudaMemcpy(data, &written, sizeof written, cudaMemcpyHostToDevice);
  setenv("STARPU_HOSTNAME", "never-measured", 1);
  starsolve_context *context = NULL;
  MUST(starsolve_context_create("device=cuda", &context));
  tap_ok(cudaMemcpy(&read, data, sizeof read, cudaMemcpyDeviceToHost) == cudaSuccess &&
             read == written,
         "the program's data survive the first context");
  const int worker = starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0);
  const double bandwidth =
      starpu_transfer_bandwidth(STARPU_MAIN_RAM, starpu_worker_get_memory_node((unsigned)worker));
  tap_ok(bandwidth >= 100 && bandwidth <= 1e6, "StarPU takes the GPU's link for %.0f MB/s",
         bandwidth);
  starsolve_context_destroy(context);
  tap_ok(cudaFree(data) == cudaSuccess, "and the data outlast it");
  return tap_finish();
}
