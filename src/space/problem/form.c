/* Builds a bilinear form's operators at its own degree and at lower ones, the transfers between
 * them, and its assembled matrix. */
#include "src/space/problem/form.h"

#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/operator/operator.h"
#include "src/vector/vector.h"

#include <starsolve/matrix.h>
#include <string.h>

/* The space's own nodes, or new ones in `temporary`, which is then to be freed. Collective. */
static starsolve_status find_nodes(const ss_weak_form *form, int32_t degree, ss_nodes *temporary,
                                   const ss_nodes **nodes) {
  *nodes = degree == form->discretization.degree ? &form->space->nodes : temporary;
  return *nodes == temporary ? ss_nodes_create(&form->space->topology, degree, temporary)
                             : STARSOLVE_SUCCESS;
}

static starsolve_status list_fixed_rows(const ss_weak_form *form, const ss_nodes *nodes,
                                        ss_row_set *list) {
  const int32_t components = form->space->components;
  for (int64_t entity = 0; entity < nodes->topology->ghosts.layout.own; entity++)
    for (int32_t c = 0; form->fixed[entity] >> c; c++)
      for (int32_t node = nodes->start[entity];
           form->fixed[entity] >> c & 1 && node < nodes->start[entity + 1]; node++) {
        SS_CHECK(SS_GROW(list->rows, list->capacity, list->count + 1));
        list->rows[list->count++] = (nodes->ghosts.layout.first + node) * components + c;
      }
  return STARSOLVE_SUCCESS;
}

static starsolve_status make_restrictions(const ss_weak_form *form, int32_t degree,
                                          starsolve_restriction **made) {
  const starsolve_space *space = form->space;
  starsolve_status status = STARSOLVE_SUCCESS;
  const ss_nodes *nodes = NULL;
  ss_nodes temporary = {0};
  ss_row_set fixed = {0};
  SS_TRY(find_nodes(form, degree, &temporary, &nodes));
  SS_TRY(ss_ranks_agree(space->context, list_fixed_rows(form, nodes, &fixed)));
  for (int32_t list = 0; !status && list < space->mesh->lists; list++) {
    starsolve_restriction *plain = NULL;
    if (made[list])
      continue;
    SS_TRY(ss_nodes_restriction(nodes, list, space->components, &plain));
    status = starsolve_restriction_create_constrained(plain, fixed.count, fixed.rows,
                                                      STARSOLVE_INDEX64, &made[list]);
    starsolve_restriction_destroy(plain);
  }
done:
  ss_free(fixed.rows);
  ss_nodes_free(&temporary);
  return status;
}

/* On a straight simplex the integrand has the degree 2 p - 2. */
static int32_t points_for(const starsolve_mesh *mesh, int32_t list, int32_t degree) {
  return ss_shape_is_simplex(mesh->cells[list].shape) && mesh->degree == 1 ? degree : degree + 1;
}

/* Makes the form's restrictions of a degree, unless it has them. Collective. */
static starsolve_status find_restrictions(ss_weak_form *form, int32_t degree) {
  if (degree < 1 || degree > form->discretization.degree)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a problem of degree %d has no level of degree %d",
                    form->discretization.degree, degree);
  starsolve_restriction **restrictions = form->restrictions[degree];
  pthread_mutex_lock(&form->mutex);
  const starsolve_status status = restrictions[form->space->mesh->lists - 1]
                                      ? STARSOLVE_SUCCESS
                                      : make_restrictions(form, degree, restrictions);
  pthread_mutex_unlock(&form->mutex);
  return status;
}

/* The field "u" of a list. Its basis is to be released. */
static starsolve_status open_field(const starsolve_mesh *mesh, int32_t list, int32_t degree,
                                   starsolve_restriction *const *restrictions,
                                   starsolve_field *field) {
  starsolve_basis *basis = NULL;
  const starsolve_status status =
      starsolve_basis_create_lagrange(mesh->context, mesh->cells[list].shape, degree,
                                      STARSOLVE_GAUSS, points_for(mesh, list, degree), &basis);
  *field = (starsolve_field){"u", restrictions[list], basis, NULL};
  return status;
}

/* Those of all lists. Their bases are to be released, also after a failure. Collective. */
static starsolve_status open_fields(ss_weak_form *form, int32_t degree, starsolve_field *fields) {
  const starsolve_mesh *mesh = form->space->mesh;
  starsolve_status status = find_restrictions(form, degree);
  for (int32_t list = 0; !status && list < mesh->lists; list++)
    status = open_field(mesh, list, degree, form->restrictions[degree], &fields[list]);
  return ss_ranks_agree(mesh->context, status);
}

static void close_fields(starsolve_field *fields) {
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++)
    starsolve_basis_destroy((starsolve_basis *)fields[list].basis);
}

/* Collective. The field is to be released also after a failure. */
static starsolve_status coefficient_field(const ss_weak_form *form, int32_t list,
                                          starsolve_scalar scalar, starsolve_field *field) {
  starsolve_context *context = form->space->context;
  const int64_t cells = form->space->mesh->cells[list].count,
                count = cells * form->function->factors;
  starsolve_restriction *restriction = NULL;
  starsolve_vector *vector = NULL;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(starsolve_restriction_create_strided(context, cells, 1, form->function->factors, 0, 0, 0,
                                              &restriction));
  SS_TRY(ss_ranks_agree(context,
                        ss_vector_create(context, scalar, restriction->ghosts.layout, 1, &vector)));
  ss_span_store(ss_vector_span(vector, 0), scalar, count, form->factors[list]);
done:
  *field = (starsolve_field){"coefficient", restriction, NULL, vector};
  return status;
}

/* Collective. The term is to be released also after a failure. */
static starsolve_status make_term(const ss_weak_form *form, int32_t list, int32_t degree,
                                  starsolve_restriction *const *restrictions,
                                  starsolve_scalar scalar, const char *options, ss_term **term) {
  const starsolve_mesh *mesh = form->space->mesh;
  starsolve_field fields[3] = {{0}};
  starsolve_function *function = NULL;
  starsolve_status status = open_field(mesh, list, degree, restrictions, &fields[0]);
  if (!status)
    status =
        ss_function_create_builtin(mesh->context, form->function->name, form->function, &function);
  SS_TRY(ss_geometry_field(mesh, status, list, points_for(mesh, list, degree), true, &fields[1]));
  if (form->factors[list])
    SS_TRY(coefficient_field(form, list, scalar, &fields[2]));
  SS_TRY(ss_term_create(function, scalar, form->factors[list] ? 3 : 2, fields, options, term));
  if (!form->factors[list]) {
    memcpy((*term)->parameters, form->uniform, sizeof *form->uniform * form->function->factors);
    ss_term_publish_parameters(*term);
  }
done:
  starsolve_basis_destroy((starsolve_basis *)fields[0].basis);
  ss_field_release(&fields[1]);
  ss_field_release(&fields[2]);
  starsolve_function_destroy(function);
  return status;
}

/* One that is not `applied` gets no kernels. */
static starsolve_status make_operator(const ss_weak_form *form, int32_t degree,
                                      starsolve_restriction *const *restrictions,
                                      starsolve_scalar scalar, const char *options, bool applied,
                                      starsolve_matrix **op) {
  starsolve_context *context = form->space->context;
  const int32_t count = form->given ? form->given->count : form->space->mesh->lists;
  const double start = ss_clock_seconds();
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_term **terms = NULL;
  SS_TRY(ss_ranks_agree(context, SS_ALLOCATE(terms, count, sizeof(ss_term *), true)));
  for (int32_t k = 0; k < count; k++)
    SS_TRY(form->given ? ss_term_at_degree(form->given->summands[k].term, restrictions, degree,
                                           options, &terms[k])
                       : make_term(form, k, degree, restrictions, scalar, options, &terms[k]));
  SS_TRY(applied ? ss_operator_create(context, status, count, terms, true, start, op)
                 : ss_operator_create_unplanned(context, status, count, terms, true, op));
done:
  for (int32_t k = 0; terms && k < count; k++)
    ss_term_release(terms[k]);
  ss_free(terms);
  return status;
}

static starsolve_status level(ss_discretization *discretization, int32_t degree,
                              starsolve_scalar scalar, const char *options, starsolve_matrix **op) {
  ss_weak_form *form = (ss_weak_form *)discretization;
  *op = NULL;
  SS_CHECK(find_restrictions(form, degree));
  return make_operator(form, degree, form->restrictions[degree], scalar, options, true, op);
}

static starsolve_status transfer(ss_discretization *discretization, int32_t coarse, int32_t fine,
                                 starsolve_scalar scalar, const char *options,
                                 starsolve_matrix **interpolation, starsolve_matrix **transpose) {
  ss_weak_form *form = (ss_weak_form *)discretization;
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_field from[SS_MOST_SHAPES] = {{0}}, to[SS_MOST_SHAPES] = {{0}};
  *interpolation = *transpose = NULL;
  SS_TRY(open_fields(form, coarse, from));
  SS_TRY(open_fields(form, fine, to));
  SS_TRY(ss_operator_create_transfer(form->space->mesh->lists, from, to, scalar, options,
                                     interpolation, transpose));
done:
  close_fields(from);
  close_fields(to);
  return status;
}

starsolve_status ss_form_assemble_on(const ss_weak_form *form, int32_t degree,
                                     starsolve_restriction *const *restrictions,
                                     starsolve_matrix **matrix) {
  starsolve_matrix *op = NULL;
  SS_CHECK(make_operator(form, degree, restrictions, STARSOLVE_F64, NULL, false, &op));
  const starsolve_status status = starsolve_operator_assemble(op, matrix);
  starsolve_matrix_destroy(op);
  return status;
}

starsolve_status ss_form_assemble(ss_weak_form *form, int32_t degree, starsolve_matrix **matrix) {
  const int32_t components = form->space->components;
  starsolve_status status = STARSOLVE_SUCCESS;
  const ss_nodes *nodes = NULL;
  ss_nodes temporary = {0};
  *matrix = NULL;
  SS_TRY(find_restrictions(form, degree));
  SS_TRY(ss_form_assemble_on(form, degree, form->restrictions[degree], matrix));
  /* Multigrid takes each component's constant by default. */
  if (ss_form_mode_count(form) > 1) {
    SS_TRY(find_nodes(form, degree, &temporary, &nodes));
    SS_TRY(ss_form_attach_null_space(form, nodes, *matrix));
  } else if (components > 1) {
    SS_TRY(starsolve_matrix_set_near_null_space(*matrix, components, NULL));
  }
done:
  ss_nodes_free(&temporary);
  return ss_matrix_destroy_on_failure(status, matrix);
}

static starsolve_status assemble(ss_discretization *discretization, starsolve_matrix **matrix) {
  return ss_form_assemble((ss_weak_form *)discretization, 1, matrix);
}

static void destroy(ss_discretization *discretization) {
  ss_weak_form *form = (ss_weak_form *)discretization;
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++) {
    for (int32_t degree = 1; degree <= SS_MOST_DEGREE; degree++)
      starsolve_restriction_destroy(form->restrictions[degree][list]);
    ss_free(form->factors[list]);
  }
  pthread_mutex_destroy(&form->mutex);
  starsolve_space_destroy(form->space);
  ss_free(form->survey.in_subdomain);
  ss_free(form->fixed);
  ss_free(form);
}

starsolve_status ss_form_create(const starsolve_space *space, const ss_equation *equation,
                                const ss_builtin *function, ss_weak_form **form) {
  SS_CHECK(SS_NEW(*form, 1));
  **form = (ss_weak_form){.discretization = {.level = level,
                                             .transfer = transfer,
                                             .assemble = assemble,
                                             .destroy = destroy,
                                             .degree = space->nodes.degree,
                                             .components = space->components,
                                             .dimension = space->mesh->dimension},
                          .space = ss_space_retain(space),
                          .equation = equation,
                          .function = function};
  pthread_mutex_init(&(*form)->mutex, NULL);
  return SS_NEW_ZEROED((*form)->fixed, space->topology.count);
}
