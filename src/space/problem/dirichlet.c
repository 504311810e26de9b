/* Marks the mesh entities that have Dirichlet conditions, and interpolates their values into the
 * lifting g. A rank may have an entity but no member of its group, so the ranks agree on which
 * condition is the latest for each. */
#include "src/base/memory.h"
#include "src/space/problem/problem.h"

static void mark_group(const starsolve_problem *problem, int32_t index, int32_t *latest) {
  const ss_topology *topology = &problem->space->topology;
  const int64_t components = problem->space->components;
  const ss_datum *datum = &problem->data[index];
  const ss_group *group = ss_datum_group(problem, datum);
  for (int64_t m = 0; m < group->count; m++) {
    const ss_group_member member = group->members[m];
    const ss_slots *slots = &topology->slots[member.list];
    const int32_t *entities = ss_topology_cell(topology, member.list, member.cell);
    for (int32_t slot = 0; slot < slots->count; slot++)
      for (int32_t c = 0; !(slots->parts[slot] & ~member.part) && c < components; c++)
        if (datum->components >> c & 1)
          latest[entities[slot] * components + c] = index + 1;
  }
}

/* For each component of each entity: 0, or one more than the index of its datum. */
static starsolve_status find_latest(const starsolve_problem *problem, int32_t **latest) {
  const starsolve_space *space = problem->space;
  SS_CHECK(ss_ranks_agree(
      space->context, SS_NEW_ZEROED(*latest, (int64_t)space->topology.count * space->components)));
  for (int32_t index = 0; index < problem->count; index++)
    if (problem->data[index].kind == SS_DIRICHLET)
      mark_group(problem, index, *latest);
  return ss_topology_max(&space->topology, STARSOLVE_SUCCESS, space->components, *latest);
}

starsolve_status ss_dirichlet_mark(const starsolve_problem *problem, ss_weak_form *form) {
  const int64_t components = problem->space->components;
  int32_t *latest = NULL;
  const starsolve_status status = find_latest(problem, &latest);
  for (int32_t entity = 0; !status && entity < problem->space->topology.count; entity++)
    for (int32_t c = 0; c < components; c++)
      form->fixed[entity] |= (uint8_t)((latest[entity * components + c] > 0) << c);
  ss_free(latest);
  return status;
}

typedef struct {
  const starsolve_problem *problem;
  int32_t *latest;
  double *g;
} lifting;

static starsolve_status take_values(void *argument, int32_t entity, int32_t node,
                                    const double x[3]) {
  const lifting *work = argument;
  const int32_t components = work->problem->space->components;
  const int32_t *latest = work->latest + (int64_t)entity * components;
  double values[3] = {0, 0, 0};
  for (int32_t c = 0; c < SS_MIN(components, SS_LENGTH(values)); c++) {
    if (!latest[c])
      continue;
    if (c == 0 || latest[c] != latest[c - 1])
      SS_CHECK(ss_datum_at(&work->problem->data[latest[c] - 1], x, values));
    work->g[(int64_t)node * components + c] = values[c];
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_dirichlet_values(const starsolve_problem *problem, const ss_weak_form *form,
                                     double *g) {
  const starsolve_space *space = problem->space;
  lifting work = {problem, NULL, g};
  starsolve_status status = find_latest(problem, &work.latest);
  if (!status)
    status = ss_nodes_visit(&space->nodes, form->fixed, take_values, &work);
  ss_free(work.latest);
  return ss_ghosts_fetch(&space->nodes.ghosts, status, space->components * (int64_t)sizeof *g, g);
}
