/* Creates point functions: checks and copies their arguments and their source. */
#include "src/operator/element/function.h"

#include "src/base/memory.h"

#include <inttypes.h>
#include <string.h>

const char *ss_evaluation_name(starsolve_evaluation evaluation) {
  static const char *const names[] = {
      "value",   "gradient", "divergence",       "curl",   "weight", "position",
      "measure", "Jacobian", "inverse Jacobian", "metric", "normal"};
  return names[evaluation - STARSOLVE_VALUE];
}

int32_t ss_geometric_size(starsolve_evaluation evaluation, int32_t dimension, int32_t space) {
  if (evaluation == STARSOLVE_POSITION || evaluation == STARSOLVE_NORMAL)
    return space;
  if (evaluation == STARSOLVE_JACOBIAN || evaluation == STARSOLVE_INVERSE_JACOBIAN)
    return dimension * space;
  return evaluation == STARSOLVE_METRIC ? dimension * (dimension + 1) / 2 : 1;
}

const starsolve_field *ss_field_find(int64_t count, const starsolve_field *fields,
                                     const char *name) {
  for (int64_t f = 0; f < count; f++)
    if (strcmp(fields[f].name, name) == 0)
      return &fields[f];
  return NULL;
}

static starsolve_status begin(starsolve_context *context, const char *name,
                              starsolve_function **made) {
  SS_CHECK(SS_NEW_ZEROED(*made, 1));
  (*made)->references = 1;
  (*made)->context = ss_context_retain(context);
  return ss_memory_copy_text(name, &(*made)->name);
}

static starsolve_status finish(starsolve_status status, starsolve_function *made,
                               starsolve_function **function) {
  if (status)
    starsolve_function_destroy(made);
  else
    *function = made;
  return status;
}

static starsolve_status check_argument(ss_side side, const starsolve_argument *list, int32_t k) {
  const char *noun = side == SS_IN ? "input" : "output";
  const starsolve_evaluation evaluation = list[k].evaluation;
  if (evaluation < STARSOLVE_VALUE || evaluation > STARSOLVE_NORMAL)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s %d has %d, which is not a starsolve_evaluation",
                    noun, k, (int)evaluation);
  if (side == SS_OUT && !ss_is_of_field(evaluation))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "output %d is the %s, which can only be an input", k,
                    ss_evaluation_name(evaluation));
  if (ss_is_of_field(evaluation) && !list[k].field)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s %d names no field", noun, k);
  if (list[k].size < 1 || list[k].size > SS_MOST_ARGUMENT_SIZE)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s %d has size %" PRId64 ", not 1 to %d", noun, k,
                    list[k].size, SS_MOST_ARGUMENT_SIZE);
  for (int32_t j = 0; side == SS_OUT && j < k; j++)
    if (list[j].evaluation == evaluation && strcmp(list[j].field, list[k].field) == 0)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "outputs %d and %d are both the %s of '%s'", j, k,
                      ss_evaluation_name(evaluation), list[k].field);
  return STARSOLVE_SUCCESS;
}

static starsolve_status take_arguments(ss_signature *signature, ss_side side, int64_t count,
                                       const starsolve_argument *list) {
  const char *noun = side == SS_IN ? "inputs" : "outputs";
  if (count < side || count > SS_MOST_ARGUMENTS)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a function has %d to %d %s, not %" PRId64, (int)side,
                    SS_MOST_ARGUMENTS, noun, count);
  if (count > 0 && !list)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the array %s is NULL", noun);
  for (int32_t k = 0; k < count; k++) {
    char *field = NULL;
    SS_CHECK(check_argument(side, list, k));
    if (ss_is_of_field(list[k].evaluation))
      SS_CHECK(ss_memory_copy_text(list[k].field, &field));
    signature->arguments[side][signature->counts[side]++] =
        (starsolve_argument){field, list[k].evaluation, list[k].size};
  }
  return STARSOLVE_SUCCESS;
}

static bool is_identifier(const char *name) {
  static const char letters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return *name && strchr(letters + 10, *name) && !name[strspn(name, letters)];
}

/* A header's text would not be part of the key under which the kernel is cached. */
static starsolve_status check_includes(const char *name, const char *source) {
  for (int32_t number = 1; source; number++) {
    const char *word = source + strspn(source, " \t");
    if (*word == '#' && strncmp(word + 1 + strspn(word + 1, " \t"), "include", 7) == 0)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "%s:%d: a point function cannot include a file; it has <math.h> already, and "
                      "other text goes into its source",
                      name, number);
    source = strchr(source, '\n');
    source = source ? source + 1 : NULL;
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_function_create(starsolve_context *context, const char *name,
                                           const char *source, starsolve_point_callback callback,
                                           int64_t input_count, const starsolve_argument *inputs,
                                           int64_t output_count, const starsolve_argument *outputs,
                                           uint32_t properties, starsolve_function **function) {
  SS_REQUIRE_RESULT(function);
  SS_REQUIRE(context);
  SS_REQUIRE(name);
  if (!source && !callback)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the function %s has no source and no callback",
                    name);
  if (source && !is_identifier(name))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "'%s' is not a name that a C function can have",
                    name);
  SS_CHECK(check_includes(name, source));
  if (properties & ~(uint32_t)STARSOLVE_FUNCTION_SYMMETRIC)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the properties 0x%x have an unknown flag",
                    properties);
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_function *made = NULL;
  SS_TRY(begin(context, name, &made));
  made->callback = callback;
  made->signature.symmetric = properties & STARSOLVE_FUNCTION_SYMMETRIC;
  if (source)
    SS_TRY(ss_memory_copy_text(source, &made->source));
  SS_TRY(take_arguments(&made->signature, SS_IN, input_count, inputs));
  SS_TRY(take_arguments(&made->signature, SS_OUT, output_count, outputs));
done:
  return finish(status, made, function);
}

starsolve_status ss_function_create_builtin(starsolve_context *context, const char *name,
                                            const ss_builtin *builtin,
                                            starsolve_function **function) {
  starsolve_function *made = NULL;
  const starsolve_status status = begin(context, name, &made);
  if (!status)
    made->builtin = builtin;
  return finish(status, made, function);
}

starsolve_function *ss_function_retain(const starsolve_function *function) {
  starsolve_function *counted = (starsolve_function *)function;
  counted->references++;
  return counted;
}

starsolve_status starsolve_function_destroy(starsolve_function *function) {
  if (!function || --function->references > 0)
    return STARSOLVE_SUCCESS;
  for (int32_t side = SS_IN; side <= SS_OUT; side++)
    for (int32_t k = 0; k < function->signature.counts[side]; k++)
      ss_free((char *)function->signature.arguments[side][k].field);
  ss_free(function->name);
  ss_free(function->source);
  starsolve_context_destroy(function->context);
  ss_free(function);
  return STARSOLVE_SUCCESS;
}
