/* Gives each cell the latest material that covers it. A problem with no material at all has the
 * unit one; once any is given, every cell needs its own. */
#include "src/base/memory.h"
#include "src/space/problem/problem.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* A cell that no material covers is left with NaN. */
static starsolve_status set_factors(const starsolve_problem *problem, ss_weak_form *form) {
  const starsolve_mesh *mesh = problem->space->mesh;
  const int64_t count = form->function->factors;
  for (int32_t list = 0; list < mesh->lists; list++) {
    SS_CHECK(SS_NEW(form->factors[list], mesh->cells[list].count * count));
    for (int64_t k = 0; k < mesh->cells[list].count * count; k++)
      form->factors[list][k] = NAN;
  }
  for (const ss_datum *datum = problem->data; datum < problem->data + problem->count; datum++) {
    if (datum->kind != SS_MATERIAL)
      continue;
    const ss_group *group = ss_datum_group(problem, datum);
    for (int32_t list = 0; !group && list < mesh->lists; list++)
      for (int64_t k = 0; k < mesh->cells[list].count * count; k++)
        form->factors[list][k] = datum->values[k % count];
    for (int64_t m = 0; group && m < group->count; m++)
      memcpy(form->factors[group->members[m].list] + group->members[m].cell * count, datum->values,
             sizeof *datum->values * count);
  }
  return STARSOLVE_SUCCESS;
}

static bool is_uncovered(const ss_weak_form *form, int32_t list, int32_t cell) {
  return isnan(*ss_form_factors(form, list, cell));
}

/* Counts this rank's uncovered cells in each group, and after those the ones in no group. */
static starsolve_status count_by_group(const ss_weak_form *form, int64_t *counts) {
  const starsolve_mesh *mesh = form->space->mesh;
  for (int32_t list = 0; list < mesh->lists; list++) {
    bool *grouped = NULL;
    SS_CHECK(SS_NEW_ZEROED(grouped, mesh->cells[list].count));
    for (int32_t index = 0; index < mesh->group_count; index++) {
      const ss_group *group = &mesh->groups[index];
      for (int64_t m = 0; group->dimension == mesh->dimension && m < group->count; m++)
        if (group->members[m].list == list) {
          grouped[group->members[m].cell] = true;
          counts[index] += is_uncovered(form, list, group->members[m].cell);
        }
    }
    for (int32_t cell = 0; cell < mesh->cells[list].count; cell++)
      counts[mesh->group_count] += !grouped[cell] && is_uncovered(form, list, cell);
    ss_free(grouped);
  }
  return STARSOLVE_SUCCESS;
}

/* Groups that are wholly uncovered come first, since a long list is cut off. */
static starsolve_status refuse_uncovered(const starsolve_mesh *mesh, int64_t uncovered,
                                         const int64_t *counts) {
  char list[512] = "";
  size_t length = 0;
  if (counts[mesh->group_count] > 0)
    length =
        (size_t)snprintf(list, sizeof list, ", %" PRId64 " in no group", counts[mesh->group_count]);
  for (int32_t partly = 0; partly < 2; partly++)
    for (int32_t index = 0; index < mesh->group_count && length < sizeof list - 128; index++) {
      const ss_group *group = &mesh->groups[index];
      if (counts[index] == 0 || (counts[index] < group->total) != partly)
        continue;
      char name[72];
      if (*group->name)
        snprintf(name, sizeof name, "'%.64s'", group->name);
      else
        snprintf(name, sizeof name, "%" PRId64, group->number);
      length += (size_t)snprintf(list + length, sizeof list - length,
                                 ", %" PRId64 " in the group %s", counts[index], name);
    }
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "there is no material for %" PRId64 " of the %" PRId64
                  " cells: %s%s; give each group its material, or first give one without a group, "
                  "which is for all cells",
                  uncovered, mesh->cells[0].total + mesh->cells[1].total, list + strlen(", "),
                  length < sizeof list - 128 ? "" : ", ...");
}

static starsolve_status check_covered(const ss_weak_form *form) {
  const starsolve_mesh *mesh = form->space->mesh;
  int64_t uncovered = 0, *counts = NULL;
  for (int32_t list = 0; list < mesh->lists; list++)
    for (int32_t cell = 0; cell < mesh->cells[list].count; cell++)
      uncovered += is_uncovered(form, list, cell);
  ss_ranks_all_reduce_integers(mesh->context, SS_REDUCE_SUM, &uncovered, 1);
  if (uncovered == 0)
    return STARSOLVE_SUCCESS;
  starsolve_status status = SS_NEW_ZEROED(counts, mesh->group_count + 1);
  SS_TRY(ss_ranks_agree(mesh->context, status ? status : count_by_group(form, counts)));
  ss_ranks_all_reduce_integers(mesh->context, SS_REDUCE_SUM, counts, mesh->group_count + 1);
  status = refuse_uncovered(mesh, uncovered, counts);
done:
  ss_free(counts);
  return status;
}

/* One material for all cells spares the operator a field. */
starsolve_status ss_materials_take(const starsolve_problem *problem, ss_weak_form *form) {
  const starsolve_mesh *mesh = problem->space->mesh;
  const int64_t cells = mesh->cells[0].total + mesh->cells[1].total;
  bool varies = false;
  memcpy(form->uniform, problem->equation->default_material, sizeof form->uniform);
  SS_CHECK(problem->equation->convert_material(form->uniform));
  for (int64_t k = 0; k < problem->count; k++) {
    const ss_datum *datum = &problem->data[k];
    if (datum->kind != SS_MATERIAL)
      continue;
    const ss_group *group = ss_datum_group(problem, datum);
    varies = group && group->total < cells;
    memcpy(form->uniform, datum->values, sizeof form->uniform);
  }
  if (!varies)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_ranks_agree(mesh->context, set_factors(problem, form)));
  return check_covered(form);
}
