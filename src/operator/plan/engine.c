/* Finds a way to run a kernel: generated for a GPU, generated for the cores, or interpreted. */
#include "src/base/memory.h"
#include "src/operator/term.h"

#include <string.h>

/* All in which a term's kernels differ. */
typedef struct {
  int32_t geometry, on_gpu, operands[SS_MOST_OPERANDS];
} engine_key;

typedef struct ss_kept_engine {
  struct ss_kept_engine *next;
  engine_key key;
  ss_engine engine;
  void *allocation; /* of the scratch */
} kept_engine;

static engine_key key_of(int32_t geometry, const ss_kernel *kernel, bool on_gpu) {
  engine_key key = {geometry, on_gpu, {0}};
  for (int32_t k = 0; k < kernel->input_count + kernel->output_count; k++) {
    const ss_operand *operand = ss_kernel_operand(kernel, k);
    key.operands[k] = (int32_t)operand->access + 4 * operand->index_each +
                      8 * operand->interleaved + 16 * operand->oriented + 32 * operand->twin;
  }
  return key;
}

typedef enum { TENSOR, DENSE, QUICKEST } table_form;

/* False if a basis has no such form. The geometry's operands follow the input fields. */
static bool give_bases(const ss_term *term, table_form form, ss_kernel *kernel) {
  const starsolve_basis *rule = term->rule;
  for (int32_t k = 0; k < kernel->input_count + kernel->output_count; k++) {
    ss_operand *operand = (ss_operand *)ss_kernel_operand(kernel, k);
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
                                     : ss_basis_quickest(basis);
  }
  kernel->points_1d = form == TENSOR && rule ? rule->tables.points_1d : 0;
  if (kernel->weight_at >= 0 && rule)
    kernel->weights = form == TENSOR ? rule->rule.weights : rule->weights;
  return form != TENSOR || kernel->points_1d > 0;
}

static starsolve_status generate(const ss_term *term, bool on_gpu, ss_engine *engine) {
  ss_kernel *kernel = &engine->kernel;
  starsolve_status status = SS_ERROR(
      STARSOLVE_ERROR_UNSUPPORTED, "no kernel can be generated for %s: %s", term->function->name,
      kernel->source ? "its tensor bases are too large to be mixed with others"
                     : "it has no source");
  for (table_form form = TENSOR; form <= DENSE && status == STARSOLVE_ERROR_UNSUPPORTED; form++)
    if (kernel->source && give_bases(term, form, kernel))
      status = on_gpu ? ss_cuda_kernel_create(kernel, &engine->cuda, &engine->lanes)
                      : ss_cpu_kernel_create(kernel, &engine->cpu, &engine->lanes,
                                             &engine->scratch_bytes);
  return status;
}

static starsolve_status build(ss_term *term, kept_engine *kept) {
  ss_engine *engine = &kept->engine;
  const int32_t choice = term->options.kernel;
  starsolve_status status = STARSOLVE_ERROR_UNSUPPORTED;
  if (choice == SS_KERNEL_GENERATED)
    SS_CHECK(status = generate(term, kept->key.on_gpu, engine));
  for (int32_t on_gpu = kept->key.on_gpu; on_gpu >= 0; on_gpu--)
    if (choice == SS_KERNEL_AUTO && engine->kernel.source && status == STARSOLVE_ERROR_UNSUPPORTED)
      status = generate(term, on_gpu, engine);
  if (status == STARSOLVE_ERROR_UNSUPPORTED) {
    give_bases(term, QUICKEST, &engine->kernel);
    engine->lanes = 1;
    engine->scratch_bytes = ss_interpret_scratch_bytes(&engine->kernel);
    status = ss_term_recipe(term, kept->key.geometry, &engine->recipe);
  }
  if (status || engine->cuda)
    return status;
  engine->scratch_bytes = (engine->scratch_bytes + 63) / 64 * 64;
  kept->allocation =
      ss_memory_allocate(engine->scratch_bytes * ss_runtime_machine()->cpu_workers + 64, 1, false);
  engine->scratch = kept->allocation ? ss_align_to_line(kept->allocation) : NULL;
  return kept->allocation ? STARSOLVE_SUCCESS : STARSOLVE_ERROR_MEMORY;
}

static void free_engine(kept_engine *kept) {
  ss_cpu_kernel_destroy(kept->engine.cpu);
  ss_cuda_kernel_destroy(kept->engine.cuda);
  ss_free(kept->allocation);
  ss_free(kept);
}

/* Two threads may both build one, which does no harm. */
starsolve_status ss_term_engine(ss_term *term, int32_t geometry, const ss_kernel *kernel,
                                bool on_gpu, const ss_engine **engine) {
  const engine_key key = key_of(geometry, kernel, on_gpu);
  pthread_mutex_lock(&term->mutex);
  kept_engine *kept = term->engines;
  while (kept && memcmp(&kept->key, &key, sizeof key) != 0)
    kept = kept->next;
  pthread_mutex_unlock(&term->mutex);
  if (!kept) {
    SS_CHECK(SS_NEW_ZEROED(kept, 1));
    kept->key = key;
    kept->engine.kernel = *kernel;
    const starsolve_status status = build(term, kept);
    if (status) {
      free_engine(kept);
      return status;
    }
    pthread_mutex_lock(&term->mutex);
    kept->next = term->engines;
    term->engines = kept;
    pthread_mutex_unlock(&term->mutex);
  }
  *engine = &kept->engine;
  return STARSOLVE_SUCCESS;
}

void ss_term_free_engines(ss_term *term) {
  while (term->engines) {
    kept_engine *kept = term->engines;
    term->engines = kept->next;
    free_engine(kept);
  }
}
