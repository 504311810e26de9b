/* The text of a kernel: the plan as constants, and one call into codelets/operator/cuda. */
#include "src/operator/cuda/plan.h"

#include "src/base/memory.h"
#include "src/jit/nvrtc.h"

#include <string.h>

#define FOLDER "codelets/operator/cuda/"

enum { MOST_HEADERS = 24, CONSTANT_BYTES = 16 << 10 };

static void add_plan(ss_text *text, const ss_cuda_plan *plan) {
  const ss_kernel *kernel = plan->kernel;
  const ss_constant constants[] = {{"indexed", SS_INDEXED},
                                   {"strided", SS_STRIDED},
                                   {"packed", SS_PACKED},
                                   {"dimension", kernel->dimension},
                                   {"points", kernel->points},
                                   {"points_1d", kernel->points_1d},
                                   {"weight_at", SS_MAX(kernel->weight_at, 0)},
                                   {"in_size", kernel->in_size},
                                   {"out_size", kernel->out_size},
                                   {"gives_dot", kernel->gives_dot},
                                   {"cells", plan->tuning.cells},
                                   {"ahead", plan->tuning.ahead},
                                   {"rows", plan->rows},
                                   {"depth", plan->depth},
                                   {"threads", plan->threads},
                                   {"lanes", plan->lanes},
                                   {"cells_first", plan->cells_first},
                                   {"unrolled", plan->unrolled},
                                   {"in_place", plan->in_place},
                                   {"clears", plan->clears},
                                   {"trilinear_stride", ss_cuda_trilinear_stride(kernel)},
                                   {"weights", plan->weights}};
  ss_emit_constants(text, "static constexpr int32_t ", " = ", ";\n", SS_LENGTH(constants),
                    constants);
  ss_text_add(text,
              "constexpr uint32_t index_skip = %#x, index_negated = %#x,"
              " index_mask = %#x;\n",
              SS_INDEX_SKIP, SS_INDEX_NEGATED, SS_INDEX_MASK);
}

static void add_field(ss_text *text, const ss_cuda_field *field, int32_t slot) {
  const ss_kernel_operand *operand = field->operand;
  const ss_tables basis = operand->basis ? *operand->basis : (ss_tables){0};
  const ss_constant constants[] = {{"slot", slot},
                                   {"access", operand->access},
                                   {"nodes", operand->nodes},
                                   {"components", operand->components},
                                   {"value_at", operand->value_at},
                                   {"derivative_at", operand->derivative_at},
                                   {"index_each", operand->index_each},
                                   {"interleaved", operand->interleaved},
                                   {"oriented", operand->oriented},
                                   {"nodes_1d", basis.nodes_1d},
                                   {"value_size", basis.value_size},
                                   {"derivative_size", basis.derivative_size},
                                   {"is_identity", basis.is_identity},
                                   {"preloaded", field->preloaded},
                                   {"pass_width", field->pass_width},
                                   {"j_stride", field->strides.j},
                                   {"k_stride", field->strides.k},
                                   {"tile_stride", field->strides.tile},
                                   {"j_period", field->strides.j_period},
                                   {"k_period", field->strides.k_period},
                                   {"tile_period", field->strides.tile_period},
                                   {"work_at", field->work_at},
                                   {"table", field->table}};
  ss_text_add(text, "struct Field%d {\n", slot);
  ss_emit_constants(text, "static constexpr int32_t ", " = ", ";\n", SS_LENGTH(constants),
                    constants);
  ss_text_add(text, "};\n");
}

/* Trilinear inputs come first, so that a tensor input's barriers serve them too. */
static void add_entry(ss_text *text, const ss_cuda_plan *plan) {
  static const char *const kinds[] = {[SS_CUDA_TRILINEAR] = "Trilinear",
                                      [SS_CUDA_POINT] = "Point",
                                      [SS_CUDA_TENSOR] = "Tensor",
                                      [SS_CUDA_DENSE] = "Dense"};
  ss_text_add(text,
              "extern \"C\" __global__ void __launch_bounds__(%d, %d)\n"
              "ss_apply(const __grid_constant__ ss_cuda_arguments on) {\n"
              "  ss::run(on%s",
              plan->threads, plan->blocks, plan->kernel->weight_at >= 0 ? ", ss::Weight()" : "");
  for (int32_t kind = 0; kind < SS_LENGTH(kinds); kind++)
    for (int32_t f = 0; f < plan->field_count; f++)
      if ((int32_t)plan->fields[f].kind == kind)
        ss_text_add(text, ", ss::%s%s<ss::Field%d>()", kinds[kind],
                    plan->fields[f].is_output ? "Output" : "Input", f);
  ss_text_add(text, ");\n}\n");
}

/* Constant memory is fast only while a warp's threads read the same entry. */
static const char *table_space(const ss_cuda_plan *plan) {
  const bool is_uniform = plan->kernel->points_1d > 0 || plan->rows == 1;
  const bool is_small = plan->table_size * ss_scalar_size(plan->kernel->scalar) <= CONSTANT_BYTES;
  return is_uniform && is_small ? "__constant__" : "__device__";
}

static void add_kernel(ss_text *text, const ss_cuda_plan *plan) {
  ss_text_add(text,
              "#include \"codelets/common/scalar.cuh\"\n"
              "#include \"src/task/cuda/scratch.h\"\n"
              "#include \"codelets/operator/operand_data.h\"\n"
              "#define SS_CUDA_OPERANDS %d\n"
              "#include \"" FOLDER "arguments.h\"\n"
              "typedef %s starsolve_real;\n"
              "extern \"C\" {\n%s __align__(16) starsolve_real ss_tables[%d];\n}\n"
              "namespace ss {\nusing Real = starsolve_real;\n",
              SS_MAX(plan->field_count, 1),
              ss_scalar_is_single(plan->kernel->scalar) ? "float" : "double", table_space(plan),
              SS_MAX(plan->table_size, 1));
  add_plan(text, plan);
  for (int32_t f = 0; f < plan->field_count; f++)
    add_field(text, &plan->fields[f], f);
  ss_text_add(text, "}\n#include \"" FOLDER "kernel.cuh\"\n");
  add_entry(text, plan);
  ss_text_add(text, "%s\n", plan->kernel->source);
}

starsolve_status ss_cuda_plan_compile(const ss_cuda_plan *plan, int32_t capability, void **code,
                                      int64_t *size) {
  ss_embedded_file headers[MOST_HEADERS] = {
      {"codelets/common/scalar.cuh", ss_embedded_text(FOLDER "prelude.cuh")}};
  static const char *const shared[] = {
      "codelets/common/reduce.cuh", "codelets/operator/operand_data.h", "src/task/cuda/scratch.h"};
  int32_t count = 1;
  for (int32_t k = 0; k < SS_LENGTH(shared); k++)
    headers[count++] = (ss_embedded_file){shared[k], ss_embedded_text(shared[k])};
  for (const ss_embedded_file *file = ss_embedded; file->name && count < MOST_HEADERS; file++)
    if (strncmp(file->name, FOLDER, strlen(FOLDER)) == 0)
      headers[count++] = *file;

  ss_text text = {0};
  add_kernel(&text, plan);
  const ss_cuda_source source = {text.data, headers, count};
  const starsolve_status status =
      text.status ? text.status : ss_cuda_compile(&source, capability, code, size);
  ss_text_free(&text);
  return status;
}
