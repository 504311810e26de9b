/* Checks that the Dirichlet conditions make the operator nonsingular. A connected component of
 * the mesh is constrained if no combination of the null modes vanishes at all its fixed
 * vertices, that is, if their Gram matrix there is definite.
 *
 * Where an equation has hinges, cells are connected only through their sides. A constrained
 * component then fixes the vertices that it shares with its neighbours, and the test is
 * repeated. */
#include "src/base/memory.h"
#include "src/space/connected.h"
#include "src/space/problem/form.h"

#include <inttypes.h>

typedef struct {
  const ss_weak_form *form;
  ss_connected_components connected;
  double (*boxes)[6];
  double (*gram)[SS_MOST_NULL_MODES][SS_MOST_NULL_MODES];
  int64_t *tags;      /* the least of each component's cells; INT64_MAX for a gap in the numbers */
  int32_t *free_mode; /* one that is free, or -1 */
  int32_t *pinned;    /* for each entity, whether a constrained component has it */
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
  for (int32_t label = 0; label < work->connected.count; label++) {
    work->tags[label] = INT64_MAX;
    ss_box_clear(work->boxes[label]);
  }
  if (work->connected.count == 1) { /* no message then names a cell */
    work->tags[0] = 0;
    ss_box_add(work->boxes[0], mesh->low);
    ss_box_add(work->boxes[0], mesh->high);
    return;
  }
  for (int32_t list = 0; list < mesh->lists; list++) {
    const ss_cells *cells = &mesh->cells[list];
    for (int32_t cell = 0; cell < cells->count; cell++) {
      const int32_t label = work->connected.cells[list][cell];
      work->tags[label] = SS_MIN(work->tags[label], cells->tags[cell]);
      /* Two opposite nodes of each cell tell the size well enough. */
      for (int32_t node = 0; node < cells->nodes; node += cells->nodes - 1) {
        double x[3];
        corner_position(mesh, cells, cell, node, x);
        ss_box_add(work->boxes[label], x);
      }
    }
  }
  ss_ranks_all_reduce(mesh->context, SS_REDUCE_MAX, *work->boxes,
                      6 * (int64_t)work->connected.count);
  ss_ranks_all_reduce_integers(mesh->context, SS_REDUCE_MIN, work->tags, work->connected.count);
}

static void add_vertex(const singularity_test *work, int32_t label, uint32_t fixed,
                       const double x[3]) {
  const int32_t count = ss_form_mode_count(work->form);
  double values[SS_MOST_NULL_MODES];
  for (int32_t c = 0; c < work->form->space->components; c++) {
    if (!(fixed >> c & 1))
      continue;
    ss_form_modes_at(work->form, work->boxes[label], x, c, values);
    for (int32_t i = 0; i < count; i++)
      for (int32_t j = 0; j < count; j++)
        work->gram[label][i][j] += values[i] * values[j];
  }
}

static void add_list(const singularity_test *work, int32_t list) {
  const starsolve_space *space = work->form->space;
  const ss_cells *cells = &space->mesh->cells[list];
  int32_t nodes[SS_MOST_CORNERS];
  for (int32_t corner = 0; corner < cells->corners; corner++)
    ss_part_nodes(cells->shape, (uint8_t)(1 << corner), space->mesh->degree, &nodes[corner]);
  for (int32_t cell = 0; cell < cells->count; cell++) {
    const int32_t label = work->connected.cells[list][cell];
    for (int32_t corner = 0; work->free_mode[label] >= 0 && corner < cells->corners; corner++) {
      const int32_t vertex = ss_topology_cell(&space->topology, list, cell)[corner];
      const uint32_t fixed = work->pinned && work->pinned[vertex] ? ~0U : work->form->fixed[vertex];
      double x[3];
      if (!fixed)
        continue;
      corner_position(space->mesh, cells, cell, nodes[corner], x);
      add_vertex(work, label, fixed, x);
    }
  }
}

/* The first mode that, at the fixed vertices, is a combination of those before it; or -1. Points
 * that are within about a millionth of the component's size of a line count as on it. */
static int32_t first_free_mode(int32_t count, double gram[SS_MOST_NULL_MODES][SS_MOST_NULL_MODES]) {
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

/* Returns how many more components are constrained. */
static int32_t find_free_modes(const singularity_test *work) {
  const starsolve_mesh *mesh = work->form->space->mesh;
  double *sums = &work->gram[0][0][0];
  int32_t gained = 0;
  const int64_t count = (int64_t)work->connected.count * SS_MOST_NULL_MODES * SS_MOST_NULL_MODES;
  for (int64_t k = 0; k < count; k++)
    sums[k] = 0;
  for (int32_t list = 0; list < mesh->lists; list++)
    add_list(work, list);
  ss_ranks_all_reduce(mesh->context, SS_REDUCE_SUM, sums, count);
  for (int32_t label = 0; label < work->connected.count; label++)
    if (work->free_mode[label] >= 0) {
      work->free_mode[label] = first_free_mode(ss_form_mode_count(work->form), work->gram[label]);
      gained += work->free_mode[label] < 0;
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
            work->free_mode[work->connected.cells[list][cell]] < 0;
  return ss_topology_max(&space->topology, status, 1, work->pinned);
}

/* Success if every component is constrained. */
static starsolve_status report(const singularity_test *work) {
  int32_t singular = -1, components = 0;
  for (int32_t label = 0; label < work->connected.count; label++) {
    components += work->tags[label] != INT64_MAX;
    if (work->tags[label] != INT64_MAX && work->free_mode[label] >= 0 &&
        (singular < 0 || work->tags[label] < work->tags[singular]))
      singular = label;
  }
  if (singular < 0)
    return STARSOLVE_SUCCESS;
  work->form->equation->refuse_mode(work->form->space->mesh->dimension, work->free_mode[singular]);
  if (components == 1)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the domain %s", starsolve_error_detail());
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "the mesh falls into %d parts, and the one with cell %" PRId64 " %s", components,
                  work->tags[singular], starsolve_error_detail());
}

static starsolve_status allocate(singularity_test *work) {
  SS_CHECK(SS_NEW(work->boxes, work->connected.count));
  SS_CHECK(SS_NEW(work->gram, work->connected.count));
  SS_CHECK(SS_NEW(work->tags, work->connected.count));
  return SS_NEW_ZEROED(work->free_mode, work->connected.count);
}

starsolve_status ss_form_check_nonsingular(const ss_weak_form *form) {
  const starsolve_space *space = form->space;
  const bool has_hinges = form->equation->has_hinges;
  if (ss_form_mode_count(form) == 0)
    return STARSOLVE_SUCCESS;
  starsolve_status status = STARSOLVE_SUCCESS;
  singularity_test work = {.form = form};
  SS_TRY(ss_connected_components_find(&space->topology, has_hinges ? space->mesh->dimension - 1 : 0,
                                      &work.connected));
  SS_TRY(ss_ranks_agree(space->context, allocate(&work)));
  measure_components(&work);
  while (find_free_modes(&work) > 0 && has_hinges && report(&work))
    SS_TRY(pin_constrained(&work));
  status = ss_ranks_agree(space->context, report(&work));
done:
  ss_free(work.connected.cells[0]);
  ss_free(work.boxes);
  ss_free(work.gram);
  ss_free(work.tags);
  ss_free(work.free_mode);
  ss_free(work.pinned);
  return status;
}
