/* A body is held if none of its motions vanishes at all its fixed vertices, that is, if their Gram
 * matrix there is definite. Elastic cells make one body only if they share sides, since a vertex or
 * an edge is a hinge; but a body that is held fixes such vertices for its neighbours. */
#include "src/base/memory.h"
#include "src/space/connected.h"
#include "src/space/problem/form.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
  const ss_weak_form *form;
  ss_connected_components components;
  double (*bounds)[6]; /* the largest of each coordinate, and of its negative */
  double (*gram)[6][6];
  int64_t *tags;      /* the least of each body's cells; INT64_MAX for a gap in the numbers */
  int32_t *free_mode; /* one that is free, or -1 */
  int32_t *pinned;    /* for each entity, whether a body that is held has it */
} singularity_test;

static void corner_position(const starsolve_mesh *mesh, const ss_cells *cells, int32_t cell,
                            int32_t node, double x[3]) {
  const double *given =
      cells->coordinates + ((int64_t)cell * cells->nodes + node) * mesh->dimension;
  for (int32_t i = 0; i < 3; i++)
    x[i] = i < mesh->dimension ? given[i] : 0;
}

static void measure_components(const singularity_test *work) {
  const starsolve_mesh *mesh = work->form->space->mesh;
  for (int32_t component = 0; component < work->components.count; component++) {
    work->tags[component] = INT64_MAX;
    for (int32_t i = 0; i < 6; i++)
      work->bounds[component][i] = -INFINITY;
  }
  for (int32_t list = 0; list < mesh->lists; list++) {
    const ss_cells *cells = &mesh->cells[list];
    for (int32_t cell = 0; cell < cells->count; cell++) {
      const int32_t component = work->components.cells[list][cell];
      work->tags[component] = SS_MIN(work->tags[component], cells->tags[cell]);
      /* Two opposite nodes of each cell tell the size well enough. */
      for (int32_t node = 0; node < cells->nodes; node += cells->nodes - 1) {
        double x[3], *bounds = work->bounds[component];
        corner_position(mesh, cells, cell, node, x);
        for (int32_t i = 0; i < 3; i++) {
          bounds[i] = SS_MAX(bounds[i], x[i]);
          bounds[3 + i] = SS_MAX(bounds[3 + i], -x[i]);
        }
      }
    }
  }
  ss_ranks_all_reduce(mesh->context, SS_REDUCE_MAX, *work->bounds,
                      6 * (int64_t)work->components.count);
  ss_ranks_all_reduce_integers(mesh->context, SS_REDUCE_MIN, work->tags, work->components.count);
}

static void add_vertex(const singularity_test *work, int32_t component, uint32_t fixed,
                       double x[3]) {
  const int32_t count = ss_motion_count(work->form);
  const double *bounds = work->bounds[component];
  double size = 0, values[6];
  for (int32_t i = 0; i < 3; i++)
    size = SS_MAX(size, bounds[i] + bounds[3 + i]);
  for (int32_t i = 0; i < 3; i++)
    x[i] = (x[i] - (bounds[i] - bounds[3 + i]) / 2) / size;
  for (int32_t c = 0; c < work->form->space->components; c++) {
    if (!(fixed >> c & 1))
      continue;
    ss_motions_at(work->form, x, c, values);
    for (int32_t i = 0; i < count; i++)
      for (int32_t j = 0; j < count; j++)
        work->gram[component][i][j] += values[i] * values[j];
  }
}

static void add_list(const singularity_test *work, int32_t list) {
  const starsolve_space *space = work->form->space;
  const ss_cells *cells = &space->mesh->cells[list];
  int32_t nodes[SS_MOST_CORNERS];
  for (int32_t corner = 0; corner < cells->corners; corner++)
    ss_part_nodes(cells->shape, (uint8_t)(1 << corner), space->mesh->degree, &nodes[corner]);
  for (int32_t cell = 0; cell < cells->count; cell++) {
    const int32_t component = work->components.cells[list][cell];
    for (int32_t corner = 0; work->free_mode[component] >= 0 && corner < cells->corners; corner++) {
      const int32_t vertex = ss_topology_cell(&space->topology, list, cell)[corner];
      const uint32_t fixed = work->pinned && work->pinned[vertex] ? ~0U : work->form->fixed[vertex];
      double x[3];
      if (!fixed)
        continue;
      corner_position(space->mesh, cells, cell, nodes[corner], x);
      add_vertex(work, component, fixed, x);
    }
  }
}

/* The first motion that, at the fixed vertices, is a combination of those before it; or -1. Points
 * that are within about a millionth of the body's size of a line count as on it. */
static int32_t first_free_mode(int32_t count, double gram[6][6]) {
  double trace = 0;
  for (int32_t k = 0; k < count; k++)
    trace += gram[k][k];
  for (int32_t k = 0; k < count; k++) {
    if (!(gram[k][k] > 1e-13 * trace))
      return k;
    for (int32_t i = k + 1; i < count; i++)
      for (int32_t j = k + 1; j < count; j++)
        gram[i][j] -= gram[i][k] * gram[k][j] / gram[k][k];
  }
  return -1;
}

/* Returns how many more bodies are held. */
static int32_t find_free_modes(const singularity_test *work) {
  const starsolve_mesh *mesh = work->form->space->mesh;
  double *sums = &work->gram[0][0][0];
  int32_t gained = 0;
  for (int64_t k = 0; k < 36 * (int64_t)work->components.count; k++)
    sums[k] = 0;
  for (int32_t list = 0; list < mesh->lists; list++)
    add_list(work, list);
  ss_ranks_all_reduce(mesh->context, SS_REDUCE_SUM, sums, 36 * (int64_t)work->components.count);
  for (int32_t component = 0; component < work->components.count; component++)
    if (work->free_mode[component] >= 0) {
      work->free_mode[component] =
          first_free_mode(ss_motion_count(work->form), work->gram[component]);
      gained += work->free_mode[component] < 0;
    }
  return gained;
}

static starsolve_status pin_constrained(singularity_test *work) {
  const starsolve_space *space = work->form->space;
  const starsolve_status status =
      work->pinned ? STARSOLVE_SUCCESS : SS_NEW_ZEROED(work->pinned, space->topology.count);
  for (int32_t list = 0; !status && list < space->mesh->lists; list++)
    for (int32_t cell = 0; cell < space->mesh->cells[list].count; cell++)
      for (int32_t corner = 0; corner < space->mesh->cells[list].corners; corner++)
        work->pinned[ss_topology_cell(&space->topology, list, cell)[corner]] |=
            work->free_mode[work->components.cells[list][cell]] < 0;
  return ss_topology_max(&space->topology, status, 1, work->pinned);
}

/* Success if no body is loose. */
static starsolve_status report(const singularity_test *work) {
  int32_t singular = -1, components = 0;
  for (int32_t component = 0; component < work->components.count; component++) {
    components += work->tags[component] != INT64_MAX;
    if (work->tags[component] != INT64_MAX && work->free_mode[component] >= 0 &&
        (singular < 0 || work->tags[component] < work->tags[singular]))
      singular = component;
  }
  if (singular < 0)
    return STARSOLVE_SUCCESS;
  const int32_t free_mode = work->free_mode[singular];
  if (work->form->equation == STARSOLVE_POISSON)
    ss_error_set_detail("has no Dirichlet condition, so the problem is singular: any constant may "
                        "be added to u. Fix u on a group of it; a point will do");
  else if (free_mode < work->form->space->components)
    ss_error_set_detail("has no Dirichlet condition along %c, so the problem is singular: it may "
                        "shift as a rigid body. Fix that component on a group of it",
                        "xyz"[free_mode]);
  else
    ss_error_set_detail("is not held against rotation, so the problem is singular: it may turn as "
                        "a rigid body. Give it Dirichlet conditions on more points or components");
  if (components == 1)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the domain %s", starsolve_error_detail());
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "the mesh falls into %d parts, and the one with cell %" PRId64 " %s", components,
                  work->tags[singular], starsolve_error_detail());
}

static starsolve_status allocate(singularity_test *work) {
  SS_CHECK(SS_NEW(work->bounds, work->components.count));
  SS_CHECK(SS_NEW(work->gram, work->components.count));
  SS_CHECK(SS_NEW(work->tags, work->components.count));
  return SS_NEW_ZEROED(work->free_mode, work->components.count);
}

starsolve_status ss_form_check_nonsingular(const ss_weak_form *form) {
  const starsolve_space *space = form->space;
  const bool has_hinges = form->equation == STARSOLVE_ELASTICITY;
  starsolve_status status = STARSOLVE_SUCCESS;
  singularity_test work = {.form = form};
  SS_TRY(ss_connected_components_find(&space->topology, has_hinges ? space->mesh->dimension - 1 : 0,
                                      &work.components));
  SS_TRY(ss_ranks_agree(space->context, allocate(&work)));
  measure_components(&work);
  while (find_free_modes(&work) > 0 && has_hinges && report(&work))
    SS_TRY(pin_constrained(&work));
  status = ss_ranks_agree(space->context, report(&work));
done:
  ss_free(work.components.cells[0]);
  ss_free(work.bounds);
  ss_free(work.gram);
  ss_free(work.tags);
  ss_free(work.free_mode);
  ss_free(work.pinned);
  return status;
}
