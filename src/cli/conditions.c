/* The flags that give pde its data, as --key=GROUP:VALUES. A group's name may hold colons too. */
#include "src/cli/cli.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool parse_values(const char *text, condition *item, outcome *result) {
  for (bool more = true; more; item->count++) {
    const size_t length = strcspn(text, ",");
    char *end = NULL;
    if (item->count == LENGTH(item->values))
      return fail(result, STARSOLVE_ERROR_OPTION, "%s has more than three values", item->argument);
    const double value = strtod(text, &end);
    if (length > 0 && end == text + length && isfinite(value)) {
      item->values[item->count] = value;
      item->given |= 1U << item->count;
    } else if (item->kind != CONDITION_DIRICHLET || length != 4 || strncmp(text, "free", 4) != 0) {
      return fail(result, STARSOLVE_ERROR_OPTION,
                  "%s: \"%.*s\" is not a finite number; the form is GROUP:VALUE,VALUE...",
                  item->argument, (int)length, text);
    }
    more = text[length] == ',';
    text += length + more;
  }
  return item->given || fail(result, STARSOLVE_ERROR_OPTION, "%s fixes nothing", item->argument);
}

bool parse_condition(condition_kind kind, const char *argument, request *task, outcome *result) {
  const char *text = argument + strcspn(argument, "=") + 1, *colon = strrchr(text, ':');
  const char *values = colon ? colon + 1 : kind == CONDITION_DIRICHLET ? "0" : text;
  const size_t length = colon ? (size_t)(colon - text) : values == text ? 0 : strlen(text);
  condition item = {.kind = kind, .argument = argument};
  if (values == text && kind < CONDITION_SOURCE)
    return fail(result, STARSOLVE_ERROR_OPTION, "%s needs a group and values: %.*sGROUP:VALUES",
                argument, (int)(text - argument), argument);
  if (!parse_values(values, &item, result))
    return false;
  condition *list = realloc(task->conditions, (task->condition_count + 1) * sizeof *list);
  if (list)
    task->conditions = list;
  if (!list || (length > 0 && !(item.group = strndup(text, length))))
    return fail(result, STARSOLVE_ERROR_MEMORY, "out of memory");
  list[task->condition_count++] = item;
  return true;
}

void free_conditions(request *task) {
  for (size_t k = 0; k < task->condition_count; k++)
    free(task->conditions[k].group);
  free(task->conditions);
}

bool lacks_conditions(const request *task) {
  for (size_t k = 0; k < task->condition_count; k++)
    if (task->conditions[k].kind != CONDITION_MATERIAL || task->conditions[k].group)
      return false;
  return true;
}

static starsolve_status apply(const condition *item, starsolve_problem *problem) {
  switch (item->kind) {
  case CONDITION_DIRICHLET:
    return starsolve_problem_set_dirichlet(problem, item->group, item->given, item->values, NULL,
                                           NULL);
  case CONDITION_PRESSURE:
    return starsolve_problem_set_pressure(problem, item->group, item->values[0]);
  case CONDITION_SOURCE:
    return starsolve_problem_set_source(problem, item->group, item->values, NULL, NULL);
  case CONDITION_MATERIAL:
    return starsolve_problem_set_material(problem, item->group, item->values);
  default:
    return starsolve_problem_set_flux(problem, item->group, item->values, NULL, NULL);
  }
}

bool apply_conditions(const request *task, int32_t dimension, int32_t components,
                      starsolve_problem *problem, outcome *result) {
  for (size_t k = 0; k < task->condition_count; k++) {
    condition item = task->conditions[k];
    const int32_t wanted = item.kind == CONDITION_PRESSURE ? 1
                           : item.kind == CONDITION_MATERIAL
                               ? equation_of(task->equation)->material_count
                               : components;
    if (item.kind == CONDITION_TRACTION && components == 1)
      return fail(result, STARSOLVE_ERROR_OPTION, "%s needs --problem=elasticity", item.argument);
    /* One zero stands for a vector of them. */
    if (item.count == 1 && item.values[0] == 0 && item.kind != CONDITION_MATERIAL) {
      item.count = wanted;
      item.given = STARSOLVE_ALL_COMPONENTS;
    }
    if (item.count != wanted)
      return fail(result, STARSOLVE_ERROR_OPTION, "%s has %d value%s, but %s in %dD takes %d",
                  item.argument, item.count, plural(item.count), equation_of(task->equation)->name,
                  dimension, wanted);
    const starsolve_status status = apply(&item, problem);
    if (status)
      return fail(result, status, "%s: %s", item.argument, starsolve_error_detail());
  }
  return true;
}
