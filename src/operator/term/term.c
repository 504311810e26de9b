/* Creates a term from a point function and its fields, and releases it. */
#include "src/operator/term/term.h"

#include "src/base/memory.h"
#include "src/vector/vector.h"

void ss_term_publish_parameters(ss_term *term) {
  ss_span_store(ss_span_of(term->parameter_array.slab), term->scalar, SS_PARAMETERS,
                term->parameters);
}

static starsolve_status begin(const starsolve_function *function, starsolve_scalar scalar,
                              const char *options, ss_term **term) {
  ss_place place = SS_ON_CPU;
  SS_CHECK(ss_scalar_check(scalar));
  if (ss_scalar_is_complex(scalar))
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "an operator is f32 or f64, not %s",
                    ss_scalar_name(scalar));
  SS_CHECK(SS_NEW_ZEROED(*term, 1));
  ss_term *made = *term;
  made->references = 1;
  pthread_mutex_init(&made->mutex, NULL);
  made->function = ss_function_retain(function);
  made->context = function->context;
  made->scalar = scalar;
  made->options = made->context->options;
  SS_CHECK(ss_options_parse(&made->options, options));
  SS_CHECK(ss_context_allowed_place(&made->options, &place));
  SS_CHECK(ss_host_array_create(made->context->pool, SS_PARAMETERS * ss_scalar_size(scalar),
                                &made->parameter_array));
  for (int32_t k = 0; function->builtin && k < SS_PARAMETERS; k++)
    made->parameters[k] = 1;
  ss_term_publish_parameters(made);
  return STARSOLVE_SUCCESS;
}

/* What decides the collective calls that follow: the fields, and which of them are passive. */
static int64_t signature_of(const ss_term *term, const starsolve_field *geometry) {
  int64_t signature = 2 + (geometry != NULL);
  for (int32_t side = SS_IN; side <= SS_OUT; side++)
    for (int32_t k = 0; k < SS_MOST_ARGUMENTS; k++)
      signature =
          3 * signature + (k >= term->counts[side] ? 0 : 1 + !term->bindings[side][k].vector);
  return signature;
}

starsolve_status ss_term_create(const starsolve_function *function, starsolve_scalar scalar,
                                int64_t field_count, const starsolve_field *fields,
                                const char *options, ss_term **term) {
  const starsolve_field *geometry = NULL;
  *term = NULL;
  starsolve_status status = begin(function, scalar, options, term);
  if (!status)
    status = ss_term_bind(*term, field_count, fields, &geometry);
  const int64_t agreed[] = {scalar, status ? 0 : signature_of(*term, geometry)};
  SS_CHECK(
      ss_ranks_agree_on(function->context, status, "an operator's type and fields", agreed, 2));
  if (geometry)
    SS_CHECK(ss_geometry_create(*term, geometry));
  return ss_ranks_agree(function->context, ss_term_lay_out_points(*term));
}

void ss_term_release(ss_term *term) {
  if (!term || --term->references > 0)
    return;
  ss_host_array_destroy(&term->parameter_array);
  ss_term_free_backends(term);
  for (int32_t geometry = 0; geometry < SS_LENGTH(term->point_layouts); geometry++) {
    ss_module_release(term->point_layouts[geometry].module);
    ss_free(term->point_layouts[geometry].source);
  }
  for (int32_t side = SS_IN; side <= SS_OUT; side++)
    for (int32_t k = 0; k < term->counts[side]; k++) {
      starsolve_restriction_destroy(term->bindings[side][k].restriction);
      starsolve_basis_destroy(term->bindings[side][k].basis);
      starsolve_vector_destroy(term->bindings[side][k].vector);
    }
  ss_geometry_free(&term->geometry);
  pthread_mutex_destroy(&term->mutex);
  starsolve_function_destroy(term->function);
  ss_free(term->users);
  ss_free(term);
}
