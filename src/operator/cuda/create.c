/* Creates a CUDA kernel: plans it, compiles it with NVRTC, and loads it with its tables on every
 * GPU. */
#include "codelets/operator/cuda/launch.h"
#include "src/base/memory.h"
#include "src/operator/cuda/plan.h"

/* GPUs of one kind in a row share a compilation. */
static starsolve_status load(const ss_cuda_plan *plan, const ss_cuda_device *devices,
                             ss_cuda_kernel *generated) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const int64_t bytes = plan->table_size * ss_scalar_size(plan->kernel->scalar);
  char *tables = NULL;
  void *code = NULL;
  int64_t size = 0;
  SS_CHECK(SS_NEW_ZEROED(tables, bytes));
  ss_cuda_fill_tables(plan, tables);
  const ss_cuda_entry entry = {
      "ss_apply", generated->threads, generated->shared_bytes, "ss_tables", tables, bytes};
  for (int32_t d = 0; d < generated->devices; d++) {
    if (d == 0 || devices[d].capability != devices[d - 1].capability) {
      ss_free(code);
      code = NULL;
      SS_TRY(ss_cuda_plan_compile(plan, devices[d].capability, &code, &size));
    }
    SS_TRY(ss_cuda_module_load(code, devices[d].id, &entry, &generated->modules[d]));
  }
done:
  ss_free(code);
  ss_free(tables);
  return status;
}

static ss_cuda_workload workload_of(const ss_cuda_plan *plan) {
  if (plan->widest == 1)
    return SS_CUDA_LIGHT;
  for (int32_t f = 0; f < plan->field_count; f++)
    if (plan->fields[f].kind == SS_CUDA_POINT && plan->fields[f].operand->nodes > 1)
      return SS_CUDA_STREAMING;
  return SS_CUDA_COMPUTING;
}

starsolve_status ss_cuda_kernel_create(const ss_kernel *kernel, ss_cuda_kernel **generated,
                                       int32_t *lanes) {
  ss_cuda_device devices[SS_MOST_DEVICES];
  int32_t count = 0, shared_bytes = INT32_MAX;
  ss_cuda_plan plan;
  *generated = NULL;
  SS_CHECK(ss_cuda_list_devices(devices, &count));
  for (int32_t d = 0; d < count; d++)
    shared_bytes = SS_MIN(shared_bytes, devices[d].shared_bytes);
  SS_CHECK(ss_cuda_plan_create(kernel, NULL, shared_bytes, &plan));

  ss_cuda_kernel *made = NULL;
  SS_CHECK(SS_NEW(made, 1));
  *made = (ss_cuda_kernel){.input_count = kernel->input_count,
                           .output_count = kernel->output_count,
                           .cells = plan.tuning.cells,
                           .threads = plan.threads,
                           .shared_bytes = plan.work_size * (int32_t)ss_scalar_size(kernel->scalar),
                           .clears = plan.clears,
                           .workload = workload_of(&plan),
                           .devices = count};
  const starsolve_status status = load(&plan, devices, made);
  if (status) {
    ss_cuda_kernel_destroy(made);
    return status;
  }
  *generated = made;
  *lanes = plan.lanes;
  return STARSOLVE_SUCCESS;
}

void ss_cuda_kernel_destroy(ss_cuda_kernel *generated) {
  for (int32_t d = 0; generated && d < generated->devices; d++)
    ss_cuda_module_unload(&generated->modules[d]);
  ss_free(generated);
}
