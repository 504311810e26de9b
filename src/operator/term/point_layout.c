/* Lays out the inputs and outputs of a term's point function for each way of keeping the
 * geometry, and writes the text of ss_point() that calls it. */
#include "src/base/memory.h"
#include "src/jit/sources.h"
#include "src/operator/term/term.h"

#include <string.h>

static int32_t place_of(const ss_binding *binding, starsolve_evaluation evaluation) {
  return evaluation == STARSOLVE_VALUE ? binding->value_at : binding->derivative_at;
}

bool ss_term_gives_dot(const ss_term *term) {
  const ss_binding *u = term->pair[SS_IN], *v = term->pair[SS_OUT];
  return u && (v->value_at < 0 || u->value_at >= 0) &&
         (v->derivative_at < 0 || u->derivative_at >= 0);
}

/* Gives `at` the next places of `in`, unless it has some. */
static int32_t claim(ss_qfunction *qfunction, int32_t *at, int32_t size) {
  if (*at < 0) {
    *at = qfunction->in_size;
    qfunction->in_size += size;
  }
  return *at;
}

static bool is_factor(int32_t geometry, starsolve_evaluation evaluation) {
  return evaluation > STARSOLVE_WEIGHT && geometry != SS_GEOMETRY_RECOMPUTED &&
         (evaluation != STARSOLVE_POSITION || geometry == SS_GEOMETRY_STORED);
}

static void lay_out_factors(const ss_term *term, int32_t geometry, ss_point_layout *layout) {
  memset(layout->factor_at, -1, sizeof layout->factor_at);
  for (int32_t i = 0; i < term->signature.counts[SS_IN]; i++) {
    const starsolve_argument *input = &term->signature.arguments[SS_IN][i];
    if (is_factor(geometry, input->evaluation) && layout->factor_at[input->evaluation] < 0) {
      layout->factor_at[input->evaluation] = layout->factor_count;
      layout->factor_count += (int32_t)input->size;
    }
  }
  if (layout->factor_count > 0)
    claim(&layout->qfunction, &layout->factors_at, layout->factor_count);
}

static ss_qfunction_argument prepare_input(const ss_term *term, int32_t geometry,
                                           ss_point_layout *layout,
                                           const starsolve_argument *input) {
  ss_qfunction *qfunction = &layout->qfunction;
  const starsolve_evaluation evaluation = input->evaluation;
  const bool has_weight = evaluation == STARSOLVE_MEASURE || evaluation == STARSOLVE_METRIC;
  ss_qfunction_argument made = {SS_ARGUMENT_DIRECT, evaluation, 0, (int32_t)input->size};
  if (ss_is_of_field(evaluation)) {
    made.at = place_of(ss_term_binding(term, SS_IN, input->field), evaluation);
  } else if (evaluation == STARSOLVE_WEIGHT) {
    made.at = claim(qfunction, &qfunction->weight_at, 1);
  } else if (is_factor(geometry, evaluation)) {
    made.at = layout->factors_at + layout->factor_at[evaluation];
    made.origin =
        has_weight && geometry == SS_GEOMETRY_AFFINE ? SS_ARGUMENT_WEIGHTED : SS_ARGUMENT_DIRECT;
  } else if (evaluation == STARSOLVE_POSITION) {
    made.at = claim(qfunction, &layout->position_at, made.size);
  } else {
    made.at = claim(qfunction, &layout->jacobian_at, qfunction->dimension * qfunction->space);
    made.origin = evaluation == STARSOLVE_JACOBIAN ? SS_ARGUMENT_DIRECT : SS_ARGUMENT_FROM_JACOBIAN;
  }
  if (has_weight && made.origin != SS_ARGUMENT_DIRECT)
    claim(qfunction, &qfunction->weight_at, 1);
  return made;
}

static void lay_out_point(const ss_term *term, int32_t geometry, ss_point_layout *layout) {
  const ss_signature *signature = &term->signature;
  ss_qfunction *qfunction = &layout->qfunction;
  *layout = (ss_point_layout){.factors_at = -1, .jacobian_at = -1, .position_at = -1};
  *qfunction = (ss_qfunction){.builtin = term->function->builtin,
                              .callback = term->function->callback,
                              .dimension = term->rule ? term->rule->tables.dimension : 1,
                              .space = term->geometry.space,
                              .components = signature->components,
                              .factors = signature->factors,
                              .input_count = signature->counts[SS_IN],
                              .output_count = signature->counts[SS_OUT],
                              .in_size = term->sizes[SS_IN],
                              .out_size = term->sizes[SS_OUT],
                              .weight_at = -1};
  lay_out_factors(term, geometry, layout);
  for (int32_t i = 0; i < qfunction->input_count; i++)
    qfunction->inputs[i] = prepare_input(term, geometry, layout, &signature->arguments[SS_IN][i]);
  for (int32_t o = 0; o < qfunction->output_count; o++) {
    const starsolve_argument *output = &signature->arguments[SS_OUT][o];
    const ss_binding *binding = ss_term_binding(term, SS_OUT, output->field);
    qfunction->outputs[o] =
        (ss_qfunction_argument){SS_ARGUMENT_DIRECT, output->evaluation,
                                place_of(binding, output->evaluation), (int32_t)output->size};
    qfunction->paired_at[o] = ss_term_gives_dot(term) && !binding->vector
                                  ? place_of(term->pair[SS_IN], output->evaluation)
                                  : -1;
  }
}

static void write_input(const ss_qfunction *qfunction, int32_t i, ss_text *text) {
  const ss_qfunction_argument *input = &qfunction->inputs[i];
  const char *name = input->evaluation == STARSOLVE_MEASURE  ? "measure"
                     : input->evaluation == STARSOLVE_METRIC ? "metric"
                     : input->evaluation == STARSOLVE_NORMAL ? "normal"
                                                             : "inverse";
  if (input->origin == SS_ARGUMENT_DIRECT)
    ss_text_add(text, "  const starsolve_real *const ss_at_%d = ss_at_all + %d;\n", i, input->at);
  else if (input->origin == SS_ARGUMENT_WEIGHTED)
    ss_text_add(text,
                "  starsolve_real ss_at_%d[%d];\n"
                "  ss_at_times(%d, ss_at_weight, ss_at_all + %d, ss_at_%d);\n",
                i, input->size, input->size, input->at, i);
  else
    ss_text_add(text,
                "  starsolve_real ss_at_%d[%d];\n"
                "  ss_at_%s(%d, %d, ss_at_all + %d, ss_at_weight, ss_at_%d);\n",
                i, input->size, name, qfunction->dimension, qfunction->space, input->at, i);
}

static void write_call(const ss_qfunction *qfunction, const char *name, ss_text *text) {
  const ss_builtin *builtin = qfunction->builtin;
  ss_text_add(text, "  const starsolve_real *const ss_at_in[] = {");
  for (int32_t i = 0; i < qfunction->input_count; i++)
    ss_text_add(text, "ss_at_%d, ", i);
  ss_text_add(text, "ss_at_all};\n  starsolve_real *const ss_at_out[] = {");
  for (int32_t o = 0; o < qfunction->output_count; o++)
    ss_text_add(text, "ss_at_results + %d, ", qfunction->outputs[o].at);
  ss_text_add(text, "ss_at_results};\n");
  if (builtin && builtin->from_jacobian &&
      qfunction->inputs[1].origin == SS_ARGUMENT_FROM_JACOBIAN && qfunction->components == 1 &&
      qfunction->dimension == qfunction->space) {
    ss_text_add(text,
                "  %s(%d, ss_at_weight * ss_at_factor(0, %d, ss_at_parameters, "
                "ss_at_in + 2), ss_at_all + %d, ss_at_in[0], ss_at_out[0]);\n",
                builtin->from_jacobian, qfunction->dimension, qfunction->factors,
                qfunction->inputs[1].at);
  } else if (builtin) {
    ss_text_add(text, "  %s(%d, %d, %d, ss_at_parameters, ss_at_in, ss_at_out);\n", builtin->symbol,
                qfunction->dimension, qfunction->components, qfunction->factors);
  } else {
    for (int32_t k = 0; k < qfunction->out_size; k++)
      ss_text_add(text, "  ss_at_results[%d] = 0;\n", k);
    ss_text_add(text, "  %s(ss_at_parameters, ss_at_in, ss_at_out);\n", name);
  }
}

/* The declaration has the user's function inlined, and its parameters checked. */
static void write_function(const starsolve_function *function, ss_text *text) {
  ss_text_add_embedded(text, "codelets/operator/point/geometry.h");
  ss_text_add_embedded(text, "codelets/operator/point/builtin.h");
  if (function->builtin)
    return;
  ss_text_add(text,
              "#ifdef __cplusplus\n#define restrict __restrict__\n#endif\n"
              "SS_INLINE void %s(const starsolve_real *, const starsolve_real *const *, "
              "starsolve_real *const *);\n",
              function->name);
  ss_text_add_source(text, function->name, function->source);
}

static starsolve_status write_source(const starsolve_function *function, ss_point_layout *layout) {
  const ss_qfunction *qfunction = &layout->qfunction;
  const char *plus = "";
  ss_text text = {0};
  write_function(function, &text);
  ss_text_add(&text, "SS_INLINE starsolve_real ss_point(const starsolve_real *ss_at_parameters, "
                     "const starsolve_real *ss_at_all, starsolve_real *ss_at_results) {\n");
  if (qfunction->weight_at >= 0)
    ss_text_add(&text, "  const starsolve_real ss_at_weight = ss_at_all[%d];\n",
                qfunction->weight_at);
  else
    ss_text_add(&text, "  const starsolve_real ss_at_weight = 1;\n");
  ss_text_add(&text, "  (void)ss_at_weight;\n");
  for (int32_t i = 0; i < qfunction->input_count; i++)
    write_input(qfunction, i, &text);
  write_call(qfunction, function->name, &text);
  ss_text_add(&text, "  return ");
  for (int32_t o = 0; o < qfunction->output_count; o++)
    for (int32_t k = 0; qfunction->paired_at[o] >= 0 && k < qfunction->outputs[o].size;
         k++, plus = " + ")
      ss_text_add(&text, "%sss_at_all[%d] * ss_at_results[%d]", plus, qfunction->paired_at[o] + k,
                  qfunction->outputs[o].at + k);
  ss_text_add(&text, "%s;\n}\n", *plus ? "" : "0");
  layout->source = text.data;
  return text.status;
}

starsolve_status ss_term_lay_out_points(ss_term *term) {
  for (int32_t geometry = SS_GEOMETRY_AFFINE; geometry <= SS_GEOMETRY_STORED; geometry++) {
    lay_out_point(term, geometry, &term->point_layouts[geometry]);
    if (term->function->builtin || term->function->source)
      SS_CHECK(write_source(term->function, &term->point_layouts[geometry]));
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_term_qfunction(ss_term *term, int32_t geometry,
                                   const ss_qfunction **qfunction) {
  ss_point_layout *layout = &term->point_layouts[geometry];
  starsolve_status status = STARSOLVE_SUCCESS;
  *qfunction = &layout->qfunction;
  if (layout->qfunction.builtin || layout->qfunction.callback)
    return status;
  pthread_mutex_lock(&term->mutex);
  if (!layout->module)
    status = ss_cpu_point_create(layout->source, &layout->module, &layout->qfunction.compiled);
  pthread_mutex_unlock(&term->mutex);
  if (status == STARSOLVE_ERROR_UNSUPPORTED)
    return SS_ERROR(status, "%s needs a callback to run on the cores, because %s",
                    term->function->name, starsolve_error_detail());
  return status;
}
