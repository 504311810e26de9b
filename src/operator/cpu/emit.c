/* The constants and the glue around the files of codelets/operator/cpu. The point function comes
 * last, so that the user's macros reach none of them. */
#include "src/operator/cpu/layout.h"

#include "src/base/memory.h"

#define FILE_NAMED(name) "codelets/operator/cpu/" name ".h"

static void add_sizes(const ss_cpu_layout *layout, ss_text *text) {
  const ss_kernel *kernel = layout->kernel;
  int64_t methods = 0, oriented = 0;
  for (int32_t i = 0; i < layout->count; i++) {
    methods |= 1 << layout->fields[i].method;
    oriented |= layout->fields[i].operand->oriented;
  }
  const ss_constant sizes[] = {{"LANES", layout->lanes},
                               {"AXES", layout->axes},
                               {"LINE", layout->line},
                               {"LINES", layout->lines},
                               {"LAYERS", layout->layers},
                               {"PITCH", layout->pitch},
                               {"LONGEST", layout->longest},
                               {"INPUT_COUNT", kernel->input_count},
                               {"IN_SIZE", kernel->in_size},
                               {"OUT_SIZE", kernel->out_size},
                               {"WEIGHT_AT", kernel->weight_at},
                               {"GIVES_DOT", kernel->gives_dot},
                               {"CORNER_FIELDS", layout->corner_fields},
                               {"METHODS", methods},
                               {"ORIENTED", oriented},
                               {"STREAM", layout->stream},
                               {"STREAM_BYTES", layout->stream_bytes},
                               {"STREAM_LEAD", layout->stream_lead},
                               {"STREAM_STEP", layout->stream_step},
                               {"PARAMETERS", SS_PARAMETERS},
                               {"INDEX_NEGATED", SS_INDEX_NEGATED},
                               {"INDEX_MASK", SS_INDEX_MASK}};
  ss_emit_constants(text, "#define SS_", " (", ")\n", SS_LENGTH(sizes), sizes);
  ss_text_add(text, "#define SS_EACH_LANE");
  for (int32_t lane = 0; lane < layout->lanes; lane++)
    ss_text_add(text, " SS_LANE(%d),", lane);
  ss_text_add(text, "\n");
}

/* Without `values` the array is all zeros. */
static void add_array(ss_text *text, const char *type, const char *name, int32_t number,
                      int32_t count, const double *values) {
  ss_text_add(text, "static const %s ss_%s%.0d[%d] = {", type, name, number, count);
  for (int32_t i = 0; i < (values ? count : 1); i++) {
    ss_text_add_number(text, values ? values[i] : 0);
    ss_text_add(text, ",");
  }
  ss_text_add(text, "};\n");
}

static void add_tables(const ss_cpu_field *field, int32_t name, ss_text *text) {
  static const ss_tables none;
  const ss_tables *basis = field->operand->basis ? field->operand->basis : &none;
  const bool tensor = field->method == SS_COLLOCATED || field->method == SS_SEPARATE;
  const bool collocated = field->method == SS_COLLOCATED && field->derivative_size > 0;
  const int32_t size = tensor ? basis->points_1d * basis->nodes_1d : 1;
  const int32_t line = field->method == SS_TRILINEAR ? basis->points_1d : 0;
  double positions[64] = {0};
  for (int32_t q = 0; q < line; q++)
    positions[q] = basis->values[2 * q + 1] - basis->values[2 * q];
  add_array(text, "double", "interpolation", name, size, tensor ? basis->values : NULL);
  add_array(text, "double", "differentiation", name, size,
            field->method == SS_SEPARATE ? basis->derivatives : NULL);
  add_array(text, "double", "collocated", name,
            collocated ? basis->points_1d * basis->points_1d : 1,
            collocated ? basis->collocated : NULL);
  add_array(text, "starsolve_real", "positions", name, SS_MAX(line, 1), positions);
}

static void add_field(const ss_cpu_field *field, int32_t number, ss_text *text) {
  const ss_kernel_operand *operand = field->operand;
  const int32_t name = number + 1;
  const ss_constant members[] = {{"number", number},
                                 {"method", field->method},
                                 {"indexed", operand->access == SS_INDEXED},
                                 {"strided", operand->access == SS_STRIDED},
                                 {"index_each", operand->index_each},

                                 {"identity", operand->basis && operand->basis->is_identity},
                                 {"planar", !operand->index_each && !operand->interleaved},
                                 {"samples", field->samples},
                                 {"alias", field->alias},
                                 {"nodes", operand->nodes},
                                 {"nodes_1d", operand->basis ? operand->basis->nodes_1d : 0},
                                 {"components", operand->components},
                                 {"value_at", operand->value_at},
                                 {"value_size", field->value_size},
                                 {"derivative_at", operand->derivative_at},
                                 {"derivative_size", field->derivative_size},
                                 {"values", field->values},
                                 {"derivatives[0]", field->derivatives[0]},
                                 {"derivatives[1]", field->derivatives[1]},
                                 {"derivatives[2]", field->derivatives[2]},
                                 {"pitches[0]", field->pitches[0]},
                                 {"pitches[1]", field->pitches[1]},
                                 {"pitches[2]", field->pitches[2]},
                                 {"step", field->step},
                                 {"spare_indices", field->spare_indices},
                                 {"corners", field->corners}};
  static const char *const tables[] = {"interpolation", "differentiation", "collocated",
                                       "positions"};
  add_tables(field, name, text);
  ss_text_add(text, "static const ss_field ss_field%d = {\n", name);
  ss_emit_constants(text, "  .", " = ", ",\n", SS_LENGTH(members), members);
  for (int32_t i = 0; i < SS_LENGTH(tables); i++)
    ss_text_add(text, "  .%s = ss_%s%d,\n", tables[i], tables[i], name);
  ss_text_add(text, "};\n");
}

/* Fields that the point function does not see are left out. */
static void add_list(const ss_cpu_layout *layout, const char *name, int32_t first, int32_t last,
                     ss_text *text) {
  ss_text_add(text, "#define %s(step, ...)", name);
  for (int32_t i = first; i < last; i++)
    if (layout->fields[i].value_size + layout->fields[i].derivative_size > 0)
      ss_text_add(text, " step(&ss_field%d, __VA_ARGS__);", i + 1);
  ss_text_add(text, "\n");
}

void ss_cpu_emit_kernel(const ss_cpu_layout *layout, ss_text *text) {
  static const char *const bodies[] = {FILE_NAMED("restrict"), FILE_NAMED("tensor"),
                                       FILE_NAMED("trilinear"), FILE_NAMED("dense"),
                                       FILE_NAMED("cells")};
  const ss_kernel *kernel = layout->kernel;
  const bool single = kernel->scalar == STARSOLVE_F32;
  ss_text_add(text, "#include <stdint.h>\n");
  ss_text_add_embedded(text, "codelets/operator/operand_data.h");
  ss_text_add_embedded(text, FILE_NAMED("call"));
  ss_text_add(text, "typedef %s starsolve_real;\ntypedef %s ss_word;\n",
              single ? "float" : "double", single ? "int32_t" : "int64_t");
  add_sizes(layout, text);
  ss_text_add_embedded(text, FILE_NAMED("prelude"));
  ss_text_add_embedded(text, FILE_NAMED("field"));
  add_array(text, "starsolve_real", "weights", 0, layout->line,
            kernel->weight_at >= 0 ? kernel->weights : NULL);
  for (int32_t i = 0; i < layout->count; i++)
    add_field(&layout->fields[i], i, text);
  add_list(layout, "SS_INPUTS", 0, kernel->input_count, text);
  add_list(layout, "SS_OUTPUTS", kernel->input_count, layout->count, text);
  for (int32_t i = 0; i < SS_LENGTH(bodies); i++)
    ss_text_add_embedded(text, bodies[i]);
  ss_text_add(text, "%s\n", kernel->source);
}

void ss_cpu_emit_point(const char *source, ss_text *text) {
  ss_text_add(text, "typedef double starsolve_real;\n");
  ss_text_add_embedded(text, FILE_NAMED("prelude"));
  ss_text_add_embedded(text, FILE_NAMED("point"));
  ss_text_add(text, "%s\n", source);
}
