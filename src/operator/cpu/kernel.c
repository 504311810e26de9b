/* Compiles the generated CPU kernels, and calls them. */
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
  if (*entry)
    return STARSOLVE_SUCCESS;
  ss_module_release(*module);
  *module = NULL;
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "the C compiler left out the kernel's entry point");
}

static starsolve_status copy_table(starsolve_scalar scalar, int64_t count, const double *table,
                                   void **copy) {
  SS_CHECK(SS_ALLOCATE(*copy, count, ss_scalar_size(scalar), false));
  for (int64_t i = 0; i < count; i++)
    ss_scalar_store(scalar, *copy, i, (ss_number){table[i], 0});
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
  call.tables = generated->tables;
  for (int32_t i = 0; i < generated->count; i++)
    call.data[i] =
        i < generated->input_count ? run->inputs[i] : run->outputs[i - generated->input_count];
  return generated->entry(&call, scratch);
}

starsolve_status ss_cpu_point_create(const char *source, ss_module **module,
                                     ss_point_function *function) {
  ss_function entry = NULL;
  ss_text text = {0};
  ss_cpu_emit_point(source, &text);
  SS_CHECK(compile(&text, "-O1", module, &entry));
  *function = (ss_point_function)entry;
  return STARSOLVE_SUCCESS;
}
