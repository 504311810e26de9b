/* The form of a caller's own operator on a space. At a lower degree it has the same point
 * functions, parameters and passive fields, and the active field of that degree. */
#include "src/base/memory.h"
#include "src/operator/operator.h"
#include "src/precond/pmg/problem.h"
#include "src/space/problem/form.h"

#include <math.h>

static const starsolve_restriction *active_restriction(const ss_term *term) {
  return term->pair[SS_IN] ? ss_restriction_root(term->pair[SS_IN]->restriction) : NULL;
}

bool ss_matrix_is_on_space(const starsolve_matrix *matrix) {
  const ss_operator *op = matrix->kind == &ss_operator_kind ? matrix->state : NULL;
  for (int32_t m = 0; op && m < op->count; m++)
    if (active_restriction(op->summands[m].term) && active_restriction(op->summands[m].term)->mesh)
      return true;
  return false;
}

static starsolve_status check_term(const ss_term *term, const ss_term *first) {
  const starsolve_restriction *r = active_restriction(term), *wanted = active_restriction(first);
  const starsolve_basis *basis = r ? term->pair[SS_IN]->basis : NULL;
  const char *fault = NULL;
  if (!r || !r->mesh || r->mesh != wanted->mesh || r->components != wanted->components ||
      term->pair[SS_IN]->restriction->signs || !basis ||
      basis->cell != r->mesh->cells[r->list].shape ||
      basis->degree != first->pair[SS_IN]->basis->degree)
    fault = "does not have that space's field as its only active input and output";
  else if (term->counts[SS_OUT] > 1)
    fault = "has a passive output";
  else if (!term->signature.symmetric)
    fault = "lacks STARSOLVE_FUNCTION_SYMMETRIC";
  else if (term->scalar != STARSOLVE_F64)
    fault = "is not in f64";
  else if (r->components > 8)
    fault = "has more than 8 components";
  if (!fault)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "precond=pmg cannot lower the degree of this operator on a space, because %s %s; "
                  "use precond=chebyshev, or name an operator without that term with "
                  "starsolve_solver_set_precond_source",
                  term->function->name, fault);
}

static starsolve_status check_operator(const starsolve_matrix *matrix) {
  const ss_operator *op = matrix->state;
  for (int32_t m = 0; m < op->count; m++)
    SS_CHECK(check_term(op->summands[m].term, op->summands[0].term));
  if (matrix->hermitian)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_NOT_SYMMETRIC,
                  "precond=pmg needs the same constraints on an operator's input and output");
}

/* An entity is fixed in a component if any of its nodes is. Only the own ones are ever read. */
static void mark_fixed(const ss_operator *op, ss_weak_form *form) {
  const starsolve_space *space = form->space;
  const int64_t components = space->components;
  for (int32_t entity = 0; op->identity_rows && entity < space->topology.ghosts.layout.own;
       entity++)
    for (int64_t row = space->nodes.start[entity] * components;
         row < space->nodes.start[entity + 1] * components; row++)
      if (op->identity_rows[row])
        form->fixed[entity] |= (uint8_t)(1 << row % components);
}

/* The space is made again, and numbers its nodes as it did before. A vector with a component for
 * each axis is taken for a displacement, whose rigid-body modes include the constants. */
starsolve_status ss_discretization_derive(const starsolve_matrix *matrix,
                                          ss_discretization **discretization) {
  const ss_operator *op = matrix->state;
  const ss_equation *equation = NULL;
  starsolve_space *space = NULL;
  ss_weak_form *form = NULL;
  SS_CHECK(ss_ranks_agree(matrix->context, check_operator(matrix)));
  const starsolve_restriction *r = active_restriction(op->summands[0].term);
  starsolve_status status = ss_equation_find(
      r->components == r->mesh->dimension ? STARSOLVE_ELASTICITY : STARSOLVE_POISSON, &equation);
  SS_TRY(ss_space_create(r->mesh, status, op->summands[0].term->pair[SS_IN]->basis->degree,
                         r->components, false, &space));
  SS_TRY(ss_ranks_agree(matrix->context, ss_form_create(space, equation, NULL, &form)));
  form->given = op;
  mark_fixed(op, form);
  *discretization = &form->discretization;
done:
  if (status && form)
    form->discretization.destroy(&form->discretization);
  starsolve_space_destroy(space);
  return status;
}

/* A Lagrange basis of any degree at the points of another. */
static starsolve_status basis_at_points(starsolve_context *context, const starsolve_basis *other,
                                        int32_t degree, starsolve_basis **basis) {
  const ss_tables *tables = &other->tables;
  const bool has_ends = tables->points_1d > 1 && other->rule.points[0] == -1;
  return starsolve_basis_create_lagrange(
      context, other->cell, degree, has_ends ? STARSOLVE_LOBATTO : STARSOLVE_GAUSS,
      lround(pow(tables->points, 1.0 / tables->dimension)), basis);
}

/* Whether its passive fields tie it to its own points, or else a lower degree can take fewer. */
static bool keeps_points(const ss_term *term) {
  bool keeps = term->geometry.basis && !term->geometry.basis->cell;
  for (const ss_binding *u = term->bindings[SS_IN]; u < term->bindings[SS_IN] + term->counts[SS_IN];
       u++)
    keeps |= u->vector && (u->basis || u->restriction->nodes > 1);
  return keeps;
}

/* Over the term's own coordinates. Collective. It is to be released also after a failure. */
static starsolve_status geometry_field(const ss_term *term, starsolve_status status,
                                       const starsolve_basis *points, starsolve_field *field) {
  const ss_geometry *geometry = &term->geometry;
  const int64_t nodes = geometry->basis->tables.nodes;
  starsolve_restriction *restriction = NULL;
  starsolve_basis *basis = keeps_points(term) ? ss_basis_retain(geometry->basis) : NULL;
  starsolve_vector *vector = NULL;
  if (!status && !basis)
    status = basis_at_points(term->context, points, geometry->basis->degree, &basis);
  SS_TRY(ss_ranks_agree(term->context, status));
  SS_TRY(starsolve_restriction_create_strided(term->context, term->cells, nodes, geometry->space, 0,
                                              0, 0, &restriction));
  SS_TRY(starsolve_vector_wrap(term->context, STARSOLVE_F64, term->cells * nodes * geometry->space,
                               1, 0, geometry->coordinates, &vector));
done:
  *field = (starsolve_field){"geometry", restriction, basis, vector};
  return status;
}

starsolve_status ss_term_at_degree(const ss_term *term, starsolve_restriction *const *restrictions,
                                   int32_t degree, const char *options, ss_term **made) {
  const ss_binding *u = term->pair[SS_IN], *v = term->pair[SS_OUT];
  const starsolve_restriction *restriction = restrictions[active_restriction(term)->list];
  starsolve_field fields[SS_MOST_ARGUMENTS + 2], geometry = {0};
  starsolve_basis *basis = NULL;
  int32_t count = 0;
  starsolve_status status =
      keeps_points(term) ? basis_at_points(term->context, u->basis, degree, &basis)
                         : starsolve_basis_create_lagrange(term->context, u->basis->cell, degree,
                                                           STARSOLVE_GAUSS, degree + 1, &basis);
  SS_TRY(term->geometry.basis ? geometry_field(term, status, basis, &geometry)
                              : ss_ranks_agree(term->context, status));
  for (const ss_binding *in = term->bindings[SS_IN]; count < term->counts[SS_IN]; in++)
    fields[count++] = (starsolve_field){in->name, in == u ? restriction : in->restriction,
                                        in == u ? basis : in->basis, in->vector};
  if (strcmp(u->name, v->name) != 0)
    fields[count++] = (starsolve_field){v->name, restriction, basis, NULL};
  if (term->geometry.basis)
    fields[count++] = geometry;
  SS_TRY(ss_term_create(term->function, term->scalar, count, fields, options, made));
  memcpy((*made)->parameters, term->parameters, sizeof term->parameters);
  ss_term_publish_parameters(*made);
done:
  ss_field_release(&geometry);
  starsolve_basis_destroy(basis);
  return status;
}
