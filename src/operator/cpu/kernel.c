/* Compiles CPU kernels, and calls them. */
#include "codelets/operator/generated.h"
#include "src/base/memory.h"
#include "src/jit/compile.h"
#include "src/operator/cpu/layout.h"

struct ss_cpu_kernel {
  ss_module *module;
  double (*entry)(const ss_cpu_call *call, void *scratch);
  int32_t input_count, count;
  void *tables[SS_CPU_OPERANDS][2]; /* dense values and derivatives, in the kernel's precision */
};

struct ss_cpu_point {
  ss_module *module;
};

/* Frees the text. The warnings that become errors are for mistakes that would crash. With hidden
 * names, a user's function is never taken for the program's own of that name. */
static starsolve_status compile(ss_text *text, const char *level, ss_module **module,
                                ss_function *entry) {
  const char *const options[] = {level,
                                 "-std=c11",
                                 "-ffp-contract=fast",
                                 "-fno-math-errno",
                                 "-fno-trapping-math",
                                 "-fno-stack-protector",
                                 "-fvisibility=hidden",
                                 "-Werror=implicit-function-declaration",
                                 "-Werror=incompatible-pointer-types",
                                 "-Werror=int-conversion",
                                 "-Werror=return-type",
                                 "-s",
                                 NULL};
  const starsolve_status status =
      text->status ? text->status : ss_compile(text->data, ss_compile_target(), options, module);
  ss_text_free(text);
  SS_CHECK(status);
  *entry = ss_module_function(*module, "ss_entry");
  return *entry ? STARSOLVE_SUCCESS
                : SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                           "the C compiler left out the kernel's entry point");
}

static starsolve_status copy_table(starsolve_scalar scalar, int64_t count, const double *table,
                                   void **copy) {
  const bool single = scalar == STARSOLVE_F32;
  *copy = ss_memory_allocate(count, single ? sizeof(float) : sizeof(double), false);
  if (!*copy)
    return STARSOLVE_ERROR_MEMORY;
  for (int64_t i = 0; i < count; i++)
    if (single)
      ((float *)*copy)[i] = (float)table[i];
    else
      ((double *)*copy)[i] = table[i];
  return STARSOLVE_SUCCESS;
}

static starsolve_status copy_tables(const ss_cpu_layout *layout, ss_cpu_kernel *generated) {
  for (int32_t i = 0; i < layout->count; i++) {
    const ss_cpu_field *field = &layout->fields[i];
    const ss_tables *basis = field->operand->basis;
    if (field->method != SS_DENSE)
      continue;
    const int64_t size = (int64_t)basis->points * basis->nodes;
    SS_CHECK(copy_table(layout->kernel->scalar, field->value_size * size, basis->values,
                        &generated->tables[i][0]));
    SS_CHECK(copy_table(layout->kernel->scalar, field->derivative_size * size, basis->derivatives,
                        &generated->tables[i][1]));
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_cpu_kernel_create(const ss_kernel *kernel, ss_cpu_kernel **generated,
                                      int32_t *lanes, int64_t *scratch_bytes) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_cpu_layout layout;
  ss_cpu_kernel *fresh = NULL;
  ss_function entry = NULL;
  ss_text text = {0};
  *generated = NULL;
  SS_CHECK(ss_cpu_lay_out(kernel, ss_compile_target()->vector_bytes, &layout));
  SS_CHECK(SS_NEW_ZEROED(fresh, 1));
  fresh->input_count = kernel->input_count;
  fresh->count = layout.count;
  SS_TRY(copy_tables(&layout, fresh));
  ss_cpu_emit_kernel(&layout, &text);
  SS_TRY(compile(&text, "-O3", &fresh->module, &entry));
  fresh->entry = (double (*)(const ss_cpu_call *, void *))entry;
  *lanes = layout.lanes;
  *scratch_bytes = (layout.scratch * layout.vector_bytes + 63) / 64 * 64;
  *generated = fresh;
done:
  if (status)
    ss_cpu_kernel_destroy(fresh);
  return status;
}

void ss_cpu_kernel_destroy(ss_cpu_kernel *generated) {
  if (!generated)
    return;
  for (int32_t i = 0; i < generated->count; i++) {
    ss_free(generated->tables[i][0]);
    ss_free(generated->tables[i][1]);
  }
  ss_module_release(generated->module);
  ss_free(generated);
}

double ss_cpu_kernel_run(const ss_cpu_kernel *generated, const ss_run *run, void *scratch) {
  ss_cpu_call call;
  call.first = run->first;
  call.last = run->last;
  call.prefetch_end = SS_MAX(run->prefetch_end, run->last);
  call.parameters = run->parameters;
  call.cells = run->cells;
  for (int32_t i = 0; i < generated->count; i++) {
    const int32_t output = i - generated->input_count;
    const ss_operand_data *data = output < 0 ? &run->inputs[i] : &run->outputs[output];
    call.data[i] = (ss_cpu_data){.values = data->values,
                                 .indices = data->indices,
                                 .cell_stride = data->cell_stride,
                                 .node_stride = data->node_stride,
                                 .component_stride = data->component_stride,
                                 .value_table = generated->tables[i][0],
                                 .derivative_table = generated->tables[i][1]};
  }
  return generated->entry(&call, scratch);
}

starsolve_status ss_cpu_point_create(const char *source, ss_cpu_point **compiled,
                                     ss_point_function *function) {
  ss_function entry = NULL;
  ss_text text = {0};
  SS_CHECK(SS_NEW_ZEROED(*compiled, 1));
  ss_cpu_emit_point(source, &text);
  const starsolve_status status = compile(&text, "-O1", &(*compiled)->module, &entry);
  *function = (ss_point_function)entry;
  if (status) {
    ss_cpu_point_destroy(*compiled);
    *compiled = NULL;
  }
  return status;
}

void ss_cpu_point_destroy(ss_cpu_point *compiled) {
  if (compiled)
    ss_module_release(compiled->module);
  ss_free(compiled);
}
