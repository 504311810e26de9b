/* Creates boundary value problems, and checks and records their materials, loads and Dirichlet
 * conditions. */
#include "src/space/problem/problem.h"

#include "src/base/memory.h"
#include "src/space/samples.h"
#include "src/task/runtime/trace.h"

#include <math.h>
#include <starsolve/matrix.h>
#include <starsolve/solver.h>
#include <string.h>

starsolve_status starsolve_problem_create(const starsolve_mesh *mesh, starsolve_equation equation,
                                          int64_t degree, starsolve_problem **problem) {
  SS_PHASE("build");
  SS_REQUIRE_RESULT(problem);
  SS_REQUIRE(mesh);
  const ss_equation *found = NULL;
  const ss_builtin *function = NULL;
  starsolve_problem *made = NULL;
  starsolve_space *space = NULL;
  starsolve_status status = ss_equation_find(equation, &found);
  SS_CHECK(
      ss_ranks_agree(mesh->context, status ? status : ss_builtin_find(found->function, &function)));
  SS_CHECK(ss_space_create(mesh, status, degree, function->is_vector ? mesh->dimension : 1,
                           found->has_hinges, &space));
  SS_TRY(ss_ranks_agree(mesh->context, SS_NEW_ZEROED(made, 1)));
  made->space = ss_space_retain(space);
  made->equation = found;
  made->function = function;
  *problem = made;
done:
  if (status)
    starsolve_problem_destroy(made);
  starsolve_space_destroy(space);
  return status;
}

starsolve_status starsolve_problem_destroy(starsolve_problem *problem) {
  if (!problem)
    return STARSOLVE_SUCCESS;
  starsolve_solver_destroy(problem->solver);
  starsolve_matrix_destroy(problem->matrix);
  starsolve_space_destroy(problem->space);
  ss_free(problem->data);
  ss_free(problem);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_problem_get_space(const starsolve_problem *problem,
                                             starsolve_space **space) {
  SS_REQUIRE_RESULT(space);
  SS_REQUIRE(problem);
  *space = ss_space_retain(problem->space);
  return STARSOLVE_SUCCESS;
}

static const char *datum_name(ss_datum_kind kind) {
  static const char *const names[] = {"the material", "the source", "the flux", "the pressure",
                                      "the Dirichlet value"};
  return names[kind];
}

const ss_group *ss_datum_group(const starsolve_problem *problem, const ss_datum *datum) {
  const starsolve_mesh *mesh = problem->space->mesh;
  if (datum->group != SS_EVERYWHERE)
    return &mesh->groups[datum->group];
  return datum->kind <= SS_SOURCE ? NULL : &mesh->boundary;
}

starsolve_status ss_datum_at(const ss_datum *datum, const double x[3], double values[3]) {
  memcpy(values, datum->values, sizeof datum->values); /* zeros, if there is a function */
  return datum->function ? ss_sample_function(datum->function, datum->user, datum_name(datum->kind),
                                              x, datum->components, values)
                         : STARSOLVE_SUCCESS;
}

static starsolve_status take_values(const starsolve_problem *problem, const double *values,
                                    ss_datum *datum) {
  const char *name = datum_name(datum->kind);
  const int32_t count = datum->kind == SS_MATERIAL   ? problem->function->factors
                        : datum->kind == SS_PRESSURE ? 1
                                                     : problem->space->components;
  if (datum->kind == SS_PRESSURE && !problem->equation->takes_pressure)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a pressure needs an elastic body; give a flux");
  if (datum->components >> count)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "u has %d component%s, so %#x does not name some",
                    count, count > 1 ? "s" : "", datum->components);
  if (values && datum->function)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "give %s as values or as a function, not as both",
                    name);
  if (!values && datum->kind == SS_MATERIAL)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the material's values are NULL");
  if (!datum->components)
    datum->components = (1U << count) - 1;
  for (int32_t k = 0; values && k < count; k++) {
    datum->values[k] = datum->components >> k & 1 ? values[k] : 0;
    if (!isfinite(datum->values[k]))
      return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "%s is %g", name, values[k]);
  }
  return datum->kind == SS_MATERIAL ? problem->equation->convert_material(datum->values)
                                    : STARSOLVE_SUCCESS;
}

static starsolve_status find_groups(const starsolve_mesh *mesh, const char *key, ss_datum_kind kind,
                                    int32_t groups[4], int32_t *count) {
  const int32_t highest = mesh->dimension - (kind == SS_FLUX || kind == SS_PRESSURE);
  const ss_group *found[4];
  /* Gmsh's numbers repeat from one dimension to the next, and a Dirichlet value is rarely for
   * cells. */
  starsolve_status status = STARSOLVE_SUCCESS;
  *count = 0;
  if (kind == SS_DIRICHLET)
    status = ss_mesh_find_groups(mesh, key, 0, highest - 1, found, count);
  if (*count == 0)
    status =
        ss_mesh_find_groups(mesh, key, kind == SS_DIRICHLET ? 0 : highest, highest, found, count);
  SS_CHECK(status);
  for (int32_t k = 0; k < *count; k++) {
    groups[k] = (int32_t)(found[k] - mesh->groups);
    if (kind == SS_PRESSURE && !ss_group_includes(&mesh->boundary, found[k]))
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "the group '%s' has faces inside the mesh, where a pressure has no direction",
                      key);
  }
  return STARSOLVE_SUCCESS;
}

/* A datum replaces an earlier one for the same place. The array has the capacity for it. */
static void append(starsolve_problem *problem, ss_datum datum) {
  int64_t kept = 0;
  for (int64_t k = 0; k < problem->count; k++) {
    const ss_datum *old = &problem->data[k];
    if (old->kind != datum.kind || old->group != datum.group || old->components != datum.components)
      problem->data[kept++] = *old;
  }
  if (datum.kind == SS_MATERIAL || (datum.kind == SS_DIRICHLET && kept == problem->count)) {
    starsolve_matrix_destroy(problem->matrix);
    problem->matrix = NULL;
    problem->solver_is_current = false;
  }
  problem->data[kept] = datum;
  problem->count = kept + 1;
}

static starsolve_status add(starsolve_problem *problem, const char *group, const double *values,
                            ss_datum datum) {
  int32_t groups[4] = {SS_EVERYWHERE}, count = 1;
  starsolve_status status = take_values(problem, values, &datum);
  if (!status && group)
    status = find_groups(problem->space->mesh, group, datum.kind, groups, &count);
  if (!status)
    status = SS_GROW(problem->data, problem->capacity, problem->count + count);
  SS_CHECK(ss_ranks_agree_on(problem->space->context, status,
                             "the kind, group and components of data",
                             (int64_t[]){datum.kind, groups[0], count, datum.components}, 4));
  for (int32_t k = 0; k < count; k++) {
    datum.group = groups[k];
    append(problem, datum);
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_problem_set_material(starsolve_problem *problem, const char *group,
                                                const double *values) {
  SS_REQUIRE(problem);
  return add(problem, group, values, (ss_datum){.kind = SS_MATERIAL});
}

starsolve_status starsolve_problem_set_source(starsolve_problem *problem, const char *group,
                                              const double *values,
                                              starsolve_position_callback function, void *user) {
  SS_REQUIRE(problem);
  return add(problem, group, values,
             (ss_datum){.kind = SS_SOURCE, .function = function, .user = user});
}

starsolve_status starsolve_problem_set_flux(starsolve_problem *problem, const char *group,
                                            const double *values,
                                            starsolve_position_callback function, void *user) {
  SS_REQUIRE(problem);
  return add(problem, group, values,
             (ss_datum){.kind = SS_FLUX, .function = function, .user = user});
}

starsolve_status starsolve_problem_set_pressure(starsolve_problem *problem, const char *group,
                                                double pressure) {
  SS_REQUIRE(problem);
  return add(problem, group, &pressure, (ss_datum){.kind = SS_PRESSURE});
}

starsolve_status starsolve_problem_set_dirichlet(starsolve_problem *problem, const char *group,
                                                 uint32_t components, const double *values,
                                                 starsolve_position_callback function, void *user) {
  SS_REQUIRE(problem);
  return add(
      problem, group, values,
      (ss_datum){
          .kind = SS_DIRICHLET, .components = components, .function = function, .user = user});
}
