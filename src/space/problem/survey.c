/* Finds the hard cells of a form, from their shapes and materials. A lone sliver costs conjugate
 * gradients little, so only walls and layers count: a vertex is hard if at least half of its cells
 * are. The subdomain has all the cells at hard vertices, which gives it one cell of overlap. */
#include "src/base/memory.h"
#include "src/operator/term/host.h"
#include "src/space/problem/form.h"

#include <math.h>

/* The iterations from which a cell is hard, and the most that are ever expected. */
enum { HARD = 50, HOPELESS = 5000 };

typedef struct {
  const ss_weak_form *form;
  int32_t list, corners[SS_MOST_CORNERS]; /* among the geometry's nodes */
  float *iterations[SS_MOST_SHAPES];      /* of each cell, if the mesh were made of such cells */
  int32_t *votes;                         /* of each vertex: its hard cells less its others */
} inspection;

/* The cell's edges at its first corner; of a box, the means of the parallel ones. */
static void find_edges(const inspection *work, int64_t cell, double edges[3][3]) {
  const starsolve_mesh *mesh = work->form->space->mesh;
  const ss_cells *cells = &mesh->cells[work->list];
  const int64_t d = mesh->dimension;
  const double *x = cells->coordinates + cell * cells->nodes * d;
  const bool is_simplex = ss_shape_is_simplex(cells->shape);
  for (int32_t j = 0; j < d; j++)
    for (int32_t corner = 0; corner < (is_simplex ? 1 : cells->corners); corner++) {
      const int32_t other = is_simplex ? j + 1 : corner | 1 << j;
      for (int32_t i = 0; i < d; i++)
        edges[j][i] += x[work->corners[other] * d + i] - x[work->corners[corner] * d + i];
    }
}

static double square(const double a[3]) {
  return a[0] * a[0] + a[1] * a[1] + a[2] * a[2];
}

/* The longest of those edges over the least height. */
static double aspect_ratio(const inspection *work, int32_t cell) {
  const int32_t d = work->form->space->mesh->dimension;
  double edges[3][3] = {{0}, {0}, {0, 0, d == 2}}, longest = 0, widest = 0, volume = 0;
  find_edges(work, cell, edges);
  for (int32_t j = 0; j < d; j++) {
    const double *a = edges[(j + 1) % 3], *b = edges[(j + 2) % 3];
    const double normal[] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                             a[0] * b[1] - a[1] * b[0]};
    volume = normal[0] * edges[j][0] + normal[1] * edges[j][1] + normal[2] * edges[j][2];
    longest = SS_MAX(longest, square(edges[j]));
    widest = SS_MAX(widest, square(normal));
  }
  const double ratio = sqrt(longest) * sqrt(widest) / fabs(volume);
  return isfinite(ratio) ? ratio : 1; /* the size may be beyond the range of its powers */
}

static starsolve_status rate_cells(const void *argument, ss_range run) {
  const inspection *work = argument;
  for (int32_t cell = run.begin; cell < run.end; cell++) {
    const double iterations = work->form->equation->iterations(
        aspect_ratio(work, cell), ss_form_factors(work->form, work->list, cell));
    work->iterations[work->list][cell] = (float)SS_MIN(iterations, HOPELESS);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status rate_lists(inspection *work, int64_t *hard) {
  const starsolve_mesh *mesh = work->form->space->mesh;
  for (work->list = 0; work->list < mesh->lists; work->list++) {
    const ss_cells *cells = &mesh->cells[work->list];
    for (int32_t corner = 0; corner < cells->corners; corner++)
      ss_part_nodes(cells->shape, (uint8_t)(1 << corner), mesh->degree, &work->corners[corner]);
    SS_CHECK(SS_NEW(work->iterations[work->list], cells->count));
    SS_CHECK(ss_for_items(mesh->context, (int32_t)cells->count, 32, rate_cells, work));
    for (int32_t cell = 0; cell < cells->count; cell++)
      *hard += work->iterations[work->list][cell] >= HARD;
  }
  return STARSOLVE_SUCCESS;
}

/* Leaves a hard vertex with positive votes. On a border between ranks, either side may find it so.
 */
static starsolve_status vote(inspection *work) {
  const ss_topology *topology = &work->form->space->topology;
  const starsolve_status status = SS_NEW_ZEROED(work->votes, topology->count);
  for (int32_t list = 0; !status && list < SS_MOST_SHAPES && work->iterations[list]; list++) {
    const ss_cells *cells = &topology->mesh->cells[list];
    for (int32_t cell = 0; cell < cells->count; cell++) {
      const int32_t *vertices = ss_topology_cell(topology, list, cell);
      const int32_t ballot = work->iterations[list][cell] >= HARD ? 1025 : -1024; /* wins a tie */
      for (int32_t corner = 0; corner < cells->corners; corner++)
        work->votes[vertices[corner]] =
            SS_MAX(SS_MIN(work->votes[vertices[corner]] + ballot, 1 << 30), -(1 << 30));
    }
  }
  return ss_topology_max(topology, status, 1, work->votes);
}

static bool has_hard_vertex(const inspection *work, int32_t list, int32_t cell) {
  const ss_topology *topology = &work->form->space->topology;
  const int32_t *vertices = ss_topology_cell(topology, list, cell);
  bool found = false;
  for (int32_t corner = 0; corner < topology->mesh->cells[list].corners; corner++)
    found |= work->votes[vertices[corner]] > 0;
  return found;
}

/* The mean over the hard cells at hard vertices. A few of them only add a few iterations. */
static double expect_iterations(const inspection *work) {
  const starsolve_mesh *mesh = work->form->space->mesh;
  const double few = fmin(100, (double)(mesh->cells[0].total + mesh->cells[1].total) / 8);
  double sums[2] = {0, 0};
  for (int32_t list = 0; list < mesh->lists; list++)
    for (int32_t cell = 0; cell < mesh->cells[list].count; cell++)
      if (work->iterations[list][cell] >= HARD && has_hard_vertex(work, list, cell)) {
        sums[0] += work->iterations[list][cell];
        sums[1]++;
      }
  ss_ranks_all_reduce(mesh->context, SS_REDUCE_SUM, sums, 2);
  return sums[0] / fmax(sums[1], few);
}

static starsolve_status mark_subdomain(const inspection *work, bool **in_subdomain) {
  const ss_topology *topology = &work->form->space->topology;
  int32_t *marks = NULL;
  starsolve_status status = SS_NEW(*in_subdomain, topology->count);
  status = status ? status : SS_NEW_ZEROED(marks, topology->count);
  for (int32_t list = 0; !status && list < topology->mesh->lists; list++)
    for (int32_t cell = 0; cell < topology->mesh->cells[list].count; cell++)
      if (has_hard_vertex(work, list, cell))
        for (int32_t slot = 0; slot < topology->slots[list].count; slot++)
          marks[ss_topology_cell(topology, list, cell)[slot]] = 1;
  SS_TRY(ss_ranks_agree(topology->mesh->context, status));
  SS_TRY(ss_topology_max(topology, status, 1, marks));
  for (int32_t entity = 0; entity < topology->count; entity++)
    (*in_subdomain)[entity] = marks[entity];
done:
  ss_free(marks);
  return status;
}

starsolve_status ss_form_survey(ss_weak_form *form) {
  const starsolve_context *context = form->space->context;
  ss_survey *survey = &form->survey;
  inspection work = {.form = form};
  starsolve_status status = STARSOLVE_SUCCESS;
  int64_t hard = 0;
  SS_TRY(ss_ranks_agree(context, rate_lists(&work, &hard)));
  if (ss_ranks_combine(context, SS_REDUCE_SUM, hard) == 0)
    goto done;
  SS_TRY(vote(&work));
  survey->iterations = expect_iterations(&work);
  if (survey->iterations < HARD)
    goto done;
  SS_TRY(mark_subdomain(&work, &survey->in_subdomain));
  SS_TRY(ss_form_estimate_factor(form, survey->in_subdomain, &survey->subdomain));
  SS_TRY(ss_form_estimate_factor(form, NULL, &survey->whole));
done:
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++)
    ss_free(work.iterations[list]);
  ss_free(work.votes);
  return status;
}
