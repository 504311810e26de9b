/* Matches a function's arguments with the fields that a caller gives. */
#include "src/base/memory.h"
#include "src/operator/term/term.h"
#include "src/vector/vector.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define MISMATCH(...) SS_ERROR(STARSOLVE_ERROR_ARGUMENT, __VA_ARGS__)

enum { MOST_FIELDS = 2 * SS_MOST_ARGUMENTS + 1 };

static starsolve_status check_list(const ss_term *term, int64_t count,
                                   const starsolve_field *fields) {
  if (count < 1 || count > MOST_FIELDS)
    return MISMATCH("an operator has 1 to %d fields, not %" PRId64, MOST_FIELDS, count);
  if (!fields)
    return MISMATCH("the array fields is NULL");
  for (int32_t f = 0; f < count; f++) {
    const starsolve_field *field = &fields[f];
    if (!field->name)
      return MISMATCH("field %d has no name", f);
    if (!field->restriction)
      return MISMATCH("the field '%s' has no restriction", field->name);
    if (ss_field_find(f, fields, field->name))
      return MISMATCH("the field '%s' is given twice", field->name);
    if (field->restriction->ghosts.context != term->context)
      return MISMATCH("the restriction of '%s' is not of the function's context", field->name);
    if (field->restriction->cells != fields[0].restriction->cells)
      return MISMATCH("the field '%s' has %d cells, but '%s' has %d", field->name,
                      field->restriction->cells, fields[0].name, fields[0].restriction->cells);
    if (field->basis && field->basis->tables.nodes != field->restriction->nodes)
      return MISMATCH("the field '%s' has %d nodes in its restriction, but %d in its basis",
                      field->name, field->restriction->nodes, field->basis->tables.nodes);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status check_same_rule(const starsolve_field *first,
                                        const starsolve_field *field) {
  const starsolve_basis *a = first->basis, *b = field->basis;
  if (a->tables.dimension != b->tables.dimension || a->tables.points != b->tables.points)
    return MISMATCH(
        "the basis of '%s' has %d points in %d dimensions, but that of '%s' has %d in %d",
        field->name, b->tables.points, b->tables.dimension, first->name, a->tables.points,
        a->tables.dimension);
  bool same = !a->cell || !b->cell ||
              (a->cell == b->cell && a->point_positions[0] == b->point_positions[0]);
  for (int32_t q = 0; q < a->tables.points; q++)
    same = same && fabs(a->weights[q] - b->weights[q]) <= 1e-6 * fabs(a->weights[q]);
  return same ? STARSOLVE_SUCCESS
              : MISMATCH("the bases of '%s' and '%s' have different quadrature rules", first->name,
                         field->name);
}

static starsolve_status find_points(ss_term *term, int64_t count, const starsolve_field *fields) {
  const starsolve_field *first = NULL;
  for (int32_t f = 0; f < count; f++) {
    term->points = SS_MAX(term->points, fields[f].restriction->nodes);
    if (fields[f].basis && first)
      SS_CHECK(check_same_rule(first, &fields[f]));
    else if (fields[f].basis)
      first = &fields[f];
  }
  term->cells = fields[0].restriction->cells;
  term->rule = first ? first->basis : NULL;
  if (first)
    term->points = first->basis->tables.points;
  return STARSOLVE_SUCCESS;
}

const ss_binding *ss_term_binding(const ss_term *term, ss_side side, const char *name) {
  for (int32_t k = 0; k < term->counts[side]; k++)
    if (strcmp(term->bindings[side][k].name, name) == 0)
      return &term->bindings[side][k];
  return NULL;
}

ss_kernel_operand ss_binding_operand(const ss_binding *binding) {
  return (ss_kernel_operand){.basis = binding->basis ? ss_basis_host_tables(binding->basis) : NULL,
                             .nodes = binding->restriction->nodes,
                             .components = binding->restriction->components,
                             .value_at = binding->value_at,
                             .derivative_at = binding->derivative_at,
                             .alias = -1};
}

static starsolve_status check_evaluation(const ss_term *term, ss_side side,
                                         const starsolve_argument *argument,
                                         const starsolve_field *field) {
  const starsolve_basis *basis = field->basis;
  const char *what = ss_evaluation_name(argument->evaluation);
  const int32_t nodes = field->restriction->nodes, components = field->restriction->components;
  const bool is_value = argument->evaluation == STARSOLVE_VALUE;
  if (!basis && !is_value)
    return MISMATCH("the %s of '%s' needs a basis", what, field->name);
  if (!basis && nodes != term->points && (nodes != 1 || side == SS_OUT))
    return MISMATCH("the field '%s' has no basis, so it needs a node for each of the %d points%s, "
                    "but it has %d",
                    field->name, term->points, side == SS_IN ? " or just one" : "", nodes);
  const starsolve_evaluation derivative =
      basis ? (starsolve_evaluation)(STARSOLVE_VALUE + basis->continuity) : STARSOLVE_VALUE;
  if (!is_value && argument->evaluation != derivative)
    return MISMATCH("the basis of '%s' has a %s, and no %s", field->name,
                    ss_evaluation_name(derivative), what);
  const int32_t each = !basis     ? 1
                       : is_value ? basis->tables.value_size
                                  : basis->tables.derivative_size;
  if (argument->size != (int64_t)components * each)
    return MISMATCH("%s has %" PRId64 " numbers for the %s of '%s', but that field has %d "
                    "components of %d",
                    term->function->name, argument->size, what, field->name, components, each);
  return STARSOLVE_SUCCESS;
}

static starsolve_status check_vector(const ss_term *term, const starsolve_field *field) {
  const starsolve_vector *vector = field->vector;
  if (vector->context != term->context || vector->references == 0)
    return MISMATCH("the vector of '%s' is of another context, or is a callback's", field->name);
  const starsolve_status status = ss_vector_check_layout(vector, "its vector", term->scalar,
                                                         field->restriction->ghosts.layout, 1);
  return status ? SS_ERROR(status, "in the field '%s', %s", field->name, starsolve_error_detail())
                : status;
}

static starsolve_status bind_argument(ss_term *term, ss_side side,
                                      const starsolve_argument *argument,
                                      const starsolve_field *field) {
  if (!field)
    return MISMATCH("%s needs a field '%s'", term->function->name, argument->field);
  SS_CHECK(check_evaluation(term, side, argument, field));
  if (field->vector)
    SS_CHECK(check_vector(term, field));
  ss_binding *binding = (ss_binding *)ss_term_binding(term, side, field->name);
  if (!binding) {
    binding = &term->bindings[side][term->counts[side]++];
    *binding = (ss_binding){argument->field,
                            ss_restriction_retain(field->restriction),
                            ss_basis_retain(field->basis),
                            field->vector ? ss_vector_retain(field->vector) : NULL,
                            -1,
                            -1};
  }
  int32_t *at =
      argument->evaluation == STARSOLVE_VALUE ? &binding->value_at : &binding->derivative_at;
  if (*at < 0) {
    *at = term->sizes[side];
    term->sizes[side] += (int32_t)argument->size;
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status check_geometry(const starsolve_field *geometry) {
  if (!geometry->basis || geometry->basis->continuity != STARSOLVE_H1 || !geometry->vector)
    return MISMATCH("the field 'geometry' needs an H1 basis, and a vector of coordinates");
  const int32_t d = geometry->basis->tables.dimension, space = geometry->restriction->components;
  if (space < d || space > 3)
    return MISMATCH("the field 'geometry' has %d components, but its cells need %d to 3", space, d);
  return ss_check_real_column(geometry->vector, "the vector of 'geometry'",
                              geometry->restriction->ghosts.layout, false);
}

static starsolve_status check_geometric(const ss_term *term, const starsolve_argument *argument,
                                        const starsolve_field *geometry) {
  const char *name = term->function->name, *what = ss_evaluation_name(argument->evaluation);
  if (argument->evaluation != STARSOLVE_WEIGHT && !geometry)
    return MISMATCH("%s takes the %s, so it needs a field 'geometry'", name, what);
  if (!term->rule)
    return MISMATCH("%s takes the weight, so some field needs a basis", name);
  const int32_t d = term->rule->tables.dimension;
  const int32_t space = geometry ? geometry->restriction->components : d;
  if (argument->evaluation == STARSOLVE_NORMAL && space != d + 1)
    return MISMATCH("cells of %d dimensions in a space of %d have no normal", d, space);
  const int32_t size = ss_geometric_size(argument->evaluation, d, space);
  if (argument->size != size)
    return MISMATCH("%s has %" PRId64 " numbers for the %s, but on these cells there are %d", name,
                    argument->size, what, size);
  return STARSOLVE_SUCCESS;
}

/* Active fields must agree on the rows; a vector that is written may be in no other field. */
static starsolve_status check_vectors(ss_term *term) {
  int32_t active[2] = {0, 0};
  for (int32_t side = SS_IN; side <= SS_OUT; side++)
    for (int32_t k = 0; k < term->counts[side]; k++) {
      const ss_binding *binding = &term->bindings[side][k], *first = term->pair[side];
      if (binding->vector)
        continue;
      if (first && first->restriction->ghosts.layout.signature !=
                       binding->restriction->ghosts.layout.signature)
        return MISMATCH("the fields '%s' and '%s' are both active, but have different rows",
                        first->name, binding->name);
      term->pair[side] = binding;
      active[side]++;
    }
  for (int32_t o = 0; o < term->counts[SS_OUT]; o++)
    for (int32_t k = -o; k < term->counts[SS_IN]; k++) {
      const ss_binding *output = &term->bindings[SS_OUT][o];
      const ss_binding *other = k < 0 ? &term->bindings[SS_OUT][o + k] : &term->bindings[SS_IN][k];
      if (output->vector && other->vector && ss_vectors_overlap(output->vector, other->vector))
        return MISMATCH("the output '%s' overlaps the vector of the %s '%s'", output->name,
                        k < 0 ? "output" : "input", other->name);
    }
  const ss_binding *u = term->pair[SS_IN], *v = term->pair[SS_OUT];
  if (active[SS_IN] != 1 || active[SS_OUT] != 1 || u->basis != v->basis ||
      !ss_restrictions_match(u->restriction, v->restriction))
    term->pair[SS_IN] = term->pair[SS_OUT] = NULL;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_term_bind(ss_term *term, int64_t count, const starsolve_field *fields,
                              const starsolve_field **geometry) {
  const ss_signature *signature = &term->signature;
  SS_CHECK(check_list(term, count, fields));
  *geometry = ss_field_find(count, fields, "geometry");
  if (*geometry)
    SS_CHECK(check_geometry(*geometry));
  SS_CHECK(find_points(term, count, fields));
  term->signature = term->function->signature;
  if (term->function->builtin)
    SS_CHECK(ss_builtin_signature(term->function, count, fields, &term->signature));
  for (ss_side side = SS_IN; side <= SS_OUT; side++)
    for (int32_t k = 0; k < signature->counts[side]; k++) {
      const starsolve_argument *argument = &signature->arguments[side][k];
      SS_CHECK(
          ss_is_of_field(argument->evaluation)
              ? bind_argument(term, side, argument, ss_field_find(count, fields, argument->field))
              : check_geometric(term, argument, *geometry));
    }
  for (const starsolve_field *field = fields; field < fields + count; field++)
    if (field != *geometry && !ss_term_binding(term, SS_IN, field->name) &&
        !ss_term_binding(term, SS_OUT, field->name))
      return MISMATCH("%s has no use for a field '%s'", term->function->name, field->name);
  return check_vectors(term);
}
