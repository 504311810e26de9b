/* Finds a built-in point function by name, and sizes its arguments for the fields of an
 * operator. */
#include "src/base/names.h"
#include "src/operator/element/basis.h"
#include "src/operator/element/function.h"
#include "src/operator/element/restriction.h"

starsolve_status ss_builtin_find(const char *name, const ss_builtin **builtin) {
  int32_t row = 0;
  SS_CHECK(ss_names_find("built-in function", name, ss_builtins, sizeof *ss_builtins,
                         ss_builtin_count, &row));
  *builtin = &ss_builtins[row];
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_function_create_builtin(starsolve_context *context, const char *name,
                                                   starsolve_function **function) {
  SS_REQUIRE_RESULT(function);
  SS_REQUIRE(context);
  SS_REQUIRE(name);
  const ss_builtin *builtin = NULL;
  SS_CHECK(ss_builtin_find(name, &builtin));
  return ss_function_create_builtin(context, name, builtin, function);
}

static starsolve_status check_sizes(const starsolve_function *function,
                                    const ss_signature *signature, int32_t d, int32_t space) {
  const int32_t components = signature->components, wanted = function->builtin->factors;
  const int32_t factors = wanted ? wanted : components;
  if (function->builtin->on_boundary && space != d + 1)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%s is for the faces of cells, but these have %d dimensions in a space of %d",
                    function->name, d, space);
  if (function->builtin->is_vector && (components != d || space != d))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%s on cells of %d dimensions needs as many components in 'u' and in "
                    "'geometry', not %d and %d",
                    function->name, d, components, space);
  if (signature->factors > 1 && signature->factors != factors)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the field 'coefficient' has %d components, but %s has %d factors to multiply",
                    signature->factors, function->name, factors);
  if (components * d > SS_MOST_ARGUMENT_SIZE)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "%s takes up to %d components here, not %d",
                    function->name, SS_MOST_ARGUMENT_SIZE / d, components);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_builtin_signature(const starsolve_function *function, int64_t count,
                                      const starsolve_field *fields, ss_signature *signature) {
  const bool is_load = !ss_is_of_field(function->builtin->arguments[SS_IN][0]);
  const starsolve_field *u = ss_field_find(count, fields, "u");
  const starsolve_field *v = ss_field_find(count, fields, "v");
  const starsolve_field *geometry = ss_field_find(count, fields, "geometry");
  const starsolve_field *coefficient = ss_field_find(count, fields, "coefficient");
  const char *missing = !(is_load ? v : u) ? (is_load ? "v" : "u") : NULL;
  if (!missing && function->builtin != &ss_builtin_scale && (!geometry || !geometry->basis))
    missing = "geometry";
  if (missing)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s needs a field '%s', with a basis", function->name,
                    missing);
  if (coefficient && !coefficient->vector)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the field 'coefficient' needs a vector");

  v = v ? v : u;
  const int32_t d = geometry && geometry->basis ? geometry->basis->tables.dimension : 1;
  const int32_t space = geometry ? SS_MIN(geometry->restriction->components, 4) : 1;
  *signature = (ss_signature){.components = v->restriction->components,
                              .factors = coefficient ? coefficient->restriction->components : 0,
                              .symmetric = !is_load && u->basis == v->basis &&
                                           ss_restrictions_match(u->restriction, v->restriction)};
  SS_CHECK(check_sizes(function, signature, d, space));
  for (int32_t side = SS_IN; side <= SS_OUT; side++)
    for (const starsolve_evaluation *e = function->builtin->arguments[side]; *e; e++) {
      const int32_t each = *e == STARSOLVE_GRADIENT ? d : 1;
      signature->arguments[side][signature->counts[side]++] =
          ss_is_of_field(*e) ? (starsolve_argument){side == SS_OUT && v != u ? "v" : "u", *e,
                                                    (int64_t)signature->components * each}
                             : (starsolve_argument){NULL, *e, ss_geometric_size(*e, d, space)};
    }
  if (coefficient)
    signature->arguments[SS_IN][signature->counts[SS_IN]++] =
        (starsolve_argument){"coefficient", STARSOLVE_VALUE, signature->factors};
  return STARSOLVE_SUCCESS;
}
