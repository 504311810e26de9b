/* A body is held if none of its motions vanishes at all its fixed vertices, that is, if their Gram
 * matrix there is definite. Elastic cells make one body only if they share sides, since a vertex or
 * an edge is a hinge; but a body that is held fixes such vertices for its neighbours. */
#include "src/base/memory.h"
#include "src/space/bodies.h"
#include "src/space/form.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
  const ss_weak_form *form;
  ss_bodies bodies;
  double (*reach)[6]; /* the largest of each coordinate, and of its negative */
  double (*gram)[6][6];
  int64_t *tags;   /* the least of each body's cells; INT64_MAX for a gap in the numbers */
  int32_t *motion; /* one that is free, or -1 */
  int32_t *pinned; /* for each entity, whether a body that is held has it */
} survey;

static void corner_position(const starsolve_mesh *mesh, const ss_cells *cells, int32_t cell,
                            int32_t node, double x[3]) {
  const double *given =
      cells->coordinates + ((int64_t)cell * cells->nodes + node) * mesh->dimension;
  for (int32_t i = 0; i < 3; i++)
    x[i] = i < mesh->dimension ? given[i] : 0;
}

static void measure_bodies(const survey *work) {
  const starsolve_mesh *mesh = work->form->space->mesh;
  for (int32_t body = 0; body < work->bodies.count; body++) {
    work->tags[body] = INT64_MAX;
    for (int32_t i = 0; i < 6; i++)
      work->reach[body][i] = -INFINITY;
  }
  for (int32_t list = 0; list < mesh->lists; list++) {
    const ss_cells *cells = &mesh->cells[list];
    for (int32_t cell = 0; cell < cells->count; cell++) {
      const int32_t body = work->bodies.cells[list][cell];
      work->tags[body] = SS_MIN(work->tags[body], cells->tags[cell]);
      /* Two opposite nodes of each cell tell the size well enough. */
      for (int32_t node = 0; node < cells->nodes; node += cells->nodes - 1) {
        double x[3], *reach = work->reach[body];
        corner_position(mesh, cells, cell, node, x);
        for (int32_t i = 0; i < 3; i++) {
          reach[i] = SS_MAX(reach[i], x[i]);
          reach[3 + i] = SS_MAX(reach[3 + i], -x[i]);
        }
      }
    }
  }
  ss_ranks_all_reduce(mesh->context, SS_REDUCE_MAX, *work->reach, 6 * (int64_t)work->bodies.count);
  ss_ranks_all_reduce_integers(mesh->context, SS_REDUCE_MIN, work->tags, work->bodies.count);
}

static void add_vertex(const survey *work, int32_t body, uint32_t fixed, double x[3]) {
  const int32_t count = ss_motion_count(work->form);
  const double *reach = work->reach[body];
  double size = 0, values[6];
  for (int32_t i = 0; i < 3; i++)
    size = SS_MAX(size, reach[i] + reach[3 + i]);
  for (int32_t i = 0; i < 3; i++)
    x[i] = (x[i] - (reach[i] - reach[3 + i]) / 2) / size;
  for (int32_t c = 0; c < work->form->space->components; c++) {
    if (!(fixed >> c & 1))
      continue;
    ss_motions_at(work->form, x, c, values);
    for (int32_t i = 0; i < count; i++)
      for (int32_t j = 0; j < count; j++)
        work->gram[body][i][j] += values[i] * values[j];
  }
}

static void add_list(const survey *work, int32_t list) {
  const starsolve_space *space = work->form->space;
  const ss_cells *cells = &space->mesh->cells[list];
  int32_t nodes[SS_MOST_CORNERS];
  for (int32_t corner = 0; corner < cells->corners; corner++)
    ss_part_nodes(cells->shape, (uint8_t)(1 << corner), space->mesh->degree, &nodes[corner]);
  for (int32_t cell = 0; cell < cells->count; cell++) {
    const int32_t body = work->bodies.cells[list][cell];
    for (int32_t corner = 0; work->motion[body] >= 0 && corner < cells->corners; corner++) {
      const int32_t vertex = ss_topology_cell(&space->topology, list, cell)[corner];
      const uint32_t fixed = work->pinned && work->pinned[vertex] ? ~0U : work->form->fixed[vertex];
      double x[3];
      if (!fixed)
        continue;
      corner_position(space->mesh, cells, cell, nodes[corner], x);
      add_vertex(work, body, fixed, x);
    }
  }
}

/* The first motion that, at the fixed vertices, is a combination of those before it; or -1. Points
 * that are within about a millionth of the body's size of a line count as on it. */
static int32_t free_motion(int32_t count, double gram[6][6]) {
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
static int32_t judge(const survey *work) {
  const starsolve_mesh *mesh = work->form->space->mesh;
  double *sums = &work->gram[0][0][0];
  int32_t gained = 0;
  for (int64_t k = 0; k < 36 * (int64_t)work->bodies.count; k++)
    sums[k] = 0;
  for (int32_t list = 0; list < mesh->lists; list++)
    add_list(work, list);
  ss_ranks_all_reduce(mesh->context, SS_REDUCE_SUM, sums, 36 * (int64_t)work->bodies.count);
  for (int32_t body = 0; body < work->bodies.count; body++)
    if (work->motion[body] >= 0) {
      work->motion[body] = free_motion(ss_motion_count(work->form), work->gram[body]);
      gained += work->motion[body] < 0;
    }
  return gained;
}

static starsolve_status pin_held(survey *work) {
  const starsolve_space *space = work->form->space;
  const starsolve_status status =
      work->pinned ? STARSOLVE_SUCCESS : SS_NEW_ZEROED(work->pinned, space->topology.count);
  for (int32_t list = 0; !status && list < space->mesh->lists; list++)
    for (int32_t cell = 0; cell < space->mesh->cells[list].count; cell++)
      for (int32_t corner = 0; corner < space->mesh->cells[list].corners; corner++)
        work->pinned[ss_topology_cell(&space->topology, list, cell)[corner]] |=
            work->motion[work->bodies.cells[list][cell]] < 0;
  return ss_topology_unite(&space->topology, status, 1, work->pinned);
}

/* Success if no body is loose. */
static starsolve_status report(const survey *work) {
  int32_t loose = -1, bodies = 0;
  for (int32_t body = 0; body < work->bodies.count; body++) {
    bodies += work->tags[body] != INT64_MAX;
    if (work->tags[body] != INT64_MAX && work->motion[body] >= 0 &&
        (loose < 0 || work->tags[body] < work->tags[loose]))
      loose = body;
  }
  if (loose < 0)
    return STARSOLVE_SUCCESS;
  const int32_t motion = work->motion[loose];
  if (work->form->equation == STARSOLVE_POISSON)
    ss_error_set_detail("has no Dirichlet condition, so the problem is singular: any constant may "
                        "be added to u. Fix u on a group of it; a point will do");
  else if (motion < work->form->space->components)
    ss_error_set_detail("has no Dirichlet condition along %c, so the problem is singular: it may "
                        "shift as a rigid body. Fix that component on a group of it",
                        "xyz"[motion]);
  else
    ss_error_set_detail("is not held against rotation, so the problem is singular: it may turn as "
                        "a rigid body. Give it Dirichlet conditions on more points or components");
  if (bodies == 1)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the domain %s", starsolve_error_detail());
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "the mesh falls into %d parts, and the one with cell %" PRId64 " %s", bodies,
                  work->tags[loose], starsolve_error_detail());
}

static starsolve_status allocate(survey *work) {
  SS_CHECK(SS_NEW(work->reach, work->bodies.count));
  SS_CHECK(SS_NEW(work->gram, work->bodies.count));
  SS_CHECK(SS_NEW(work->tags, work->bodies.count));
  return SS_NEW_ZEROED(work->motion, work->bodies.count);
}

starsolve_status ss_form_check_held(const ss_weak_form *form) {
  const starsolve_space *space = form->space;
  const bool has_hinges = form->equation == STARSOLVE_ELASTICITY;
  starsolve_status status = STARSOLVE_SUCCESS;
  survey work = {.form = form};
  SS_TRY(
      ss_bodies_find(&space->topology, has_hinges ? space->mesh->dimension - 1 : 0, &work.bodies));
  SS_TRY(ss_ranks_agree(space->context, allocate(&work)));
  measure_bodies(&work);
  while (judge(&work) > 0 && has_hinges && report(&work))
    SS_TRY(pin_held(&work));
  status = ss_ranks_agree(space->context, report(&work));
done:
  ss_free(work.bodies.cells[0]);
  ss_free(work.reach);
  ss_free(work.gram);
  ss_free(work.tags);
  ss_free(work.motion);
  ss_free(work.pinned);
  return status;
}
