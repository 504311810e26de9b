/* Chooses a kernel's backend, and caches it in the term: generated for a GPU, generated for the
 * cores, or the interpreter. */
#include "src/base/memory.h"
#include "src/operator/term/term.h"

#include <string.h>

/* All in which a term's kernels differ. */
typedef struct {
  int32_t geometry, on_gpu, operands[SS_MOST_OPERANDS];
} backend_key;

typedef struct ss_cached_backend {
  struct ss_cached_backend *next;
  backend_key key;
  ss_kernel_backend backend;
  void *allocation; /* of the scratch */
} cached_backend;

static backend_key key_of(int32_t geometry, const ss_kernel *kernel, bool on_gpu) {
  backend_key key = {geometry, on_gpu, {0}};
  for (int32_t k = 0; k < kernel->input_count + kernel->output_count; k++) {
    const ss_kernel_operand *operand = ss_operand_at(kernel, k);
    key.operands[k] = (int32_t)operand->access + 4 * operand->index_each +
                      8 * operand->interleaved + 16 * operand->oriented + 32 * operand->alias;
  }
  return key;
}

typedef enum { TENSOR, DENSE, HOST } table_form;

/* False if a basis has no such form. The geometry's operands follow the input fields. */
static bool set_bases(const ss_term *term, table_form form, ss_kernel *kernel) {
  const starsolve_basis *rule = term->rule;
  for (int32_t k = 0; k < kernel->input_count + kernel->output_count; k++) {
    ss_kernel_operand *operand = (ss_kernel_operand *)ss_operand_at(kernel, k);
    const starsolve_basis *basis = k >= kernel->input_count
                                       ? term->bindings[SS_OUT][k - kernel->input_count].basis
                                   : k < term->counts[SS_IN] ? term->bindings[SS_IN][k].basis
                                                             : term->geometry.basis;
    if (!operand->basis)
      continue;
    if (form == TENSOR ? !basis->tables.nodes_1d : form == DENSE && !basis->dense.values)
      return false;
    operand->basis = form == TENSOR  ? &basis->tables
                     : form == DENSE ? &basis->dense
                                     : ss_basis_host_tables(basis);
  }
  kernel->points_1d = form == TENSOR && rule ? rule->tables.points_1d : 0;
  if (kernel->weight_at >= 0 && rule)
    kernel->weights = form == TENSOR ? rule->rule.weights : rule->weights;
  return form != TENSOR || kernel->points_1d > 0;
}

static starsolve_status generate(const ss_term *term, bool on_gpu, ss_kernel_backend *backend) {
  ss_kernel *kernel = &backend->kernel;
  starsolve_status status = SS_ERROR(
      STARSOLVE_ERROR_UNSUPPORTED, "no kernel can be generated for %s: %s", term->function->name,
      kernel->source ? "its tensor bases are too large to be mixed with others"
                     : "it has no source");
  for (table_form form = TENSOR; form <= DENSE && status == STARSOLVE_ERROR_UNSUPPORTED; form++)
    if (kernel->source && set_bases(term, form, kernel))
      status = on_gpu ? ss_cuda_kernel_create(kernel, &backend->cuda, &backend->lanes)
                      : ss_cpu_kernel_create(kernel, &backend->cpu, &backend->lanes,
                                             &backend->scratch_bytes);
  return status;
}

static starsolve_status build(ss_term *term, cached_backend *cached) {
  ss_kernel_backend *backend = &cached->backend;
  const int32_t choice = term->options.kernel;
  starsolve_status status = STARSOLVE_ERROR_UNSUPPORTED;
  if (choice == SS_KERNEL_GENERATED)
    SS_CHECK(status = generate(term, cached->key.on_gpu, backend));
  for (int32_t on_gpu = cached->key.on_gpu; on_gpu >= 0; on_gpu--)
    if (choice == SS_KERNEL_AUTO && backend->kernel.source && status == STARSOLVE_ERROR_UNSUPPORTED)
      status = generate(term, on_gpu, backend);
  if (status == STARSOLVE_ERROR_UNSUPPORTED) {
    set_bases(term, HOST, &backend->kernel);
    backend->lanes = 1;
    backend->scratch_bytes = ss_interpret_scratch_bytes(&backend->kernel);
    status = ss_term_qfunction(term, cached->key.geometry, &backend->qfunction);
  }
  if (status || backend->cuda)
    return status;
  backend->scratch_bytes = (backend->scratch_bytes + 63) / 64 * 64;
  cached->allocation =
      ss_memory_allocate(backend->scratch_bytes * ss_runtime_machine()->cpu_workers + 64, 1, false);
  backend->scratch = cached->allocation ? ss_align_to_line(cached->allocation) : NULL;
  return cached->allocation ? STARSOLVE_SUCCESS : STARSOLVE_ERROR_MEMORY;
}

static void free_backend(cached_backend *cached) {
  ss_cpu_kernel_destroy(cached->backend.cpu);
  ss_cuda_kernel_destroy(cached->backend.cuda);
  ss_free(cached->allocation);
  ss_free(cached);
}

/* Two threads may both build one, which does no harm. */
starsolve_status ss_term_backend(ss_term *term, int32_t geometry, const ss_kernel *kernel,
                                 bool on_gpu, const ss_kernel_backend **backend) {
  const backend_key key = key_of(geometry, kernel, on_gpu);
  pthread_mutex_lock(&term->mutex);
  cached_backend *cached = term->backends;
  while (cached && memcmp(&cached->key, &key, sizeof key) != 0)
    cached = cached->next;
  pthread_mutex_unlock(&term->mutex);
  if (!cached) {
    SS_CHECK(SS_NEW_ZEROED(cached, 1));
    cached->key = key;
    cached->backend.kernel = *kernel;
    const starsolve_status status = build(term, cached);
    if (status) {
      free_backend(cached);
      return status;
    }
    pthread_mutex_lock(&term->mutex);
    cached->next = term->backends;
    term->backends = cached;
    pthread_mutex_unlock(&term->mutex);
  }
  *backend = &cached->backend;
  return STARSOLVE_SUCCESS;
}

void ss_term_free_backends(ss_term *term) {
  while (term->backends) {
    cached_backend *cached = term->backends;
    term->backends = cached->next;
    free_backend(cached);
  }
}
