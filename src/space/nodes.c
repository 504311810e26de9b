/* Numbers the nodes. Inside an edge or a face they run from its lowest global vertex, towards the
 * lower of that one's neighbours, which every cell and every rank sees alike. */
#include "src/space/nodes.h"

#include "src/base/memory.h"
#include "src/operator/element/restriction.h"
#include "src/operator/term/host.h"

#include <inttypes.h>
#include <starsolve/matrix.h>

static int32_t nodes_inside(starsolve_cell shape, int32_t degree) {
  int32_t count = 1;
  for (int32_t k = 1; k <= ss_shape_dimension(shape); k++)
    count = ss_shape_is_simplex(shape) ? count * (degree - k) / k : count * (degree - 1);
  return count;
}

/* A cell's node inside one of its parts, and its steps along that part's first two axes. */
typedef struct {
  int32_t node, i, j;
} inner_node;

typedef struct {
  ss_nodes *nodes;
  int32_t list;
  int32_t corners[SS_MOST_SLOTS][SS_MOST_CORNERS]; /* in each part's own order */
  int32_t start[SS_MOST_SLOTS + 1];                /* in `inner` */
  inner_node *inner;
} lattice;

static starsolve_status describe(lattice *work) {
  const ss_slots *slots = &work->nodes->topology->slots[work->list];
  const starsolve_cell shape = work->nodes->topology->mesh->cells[work->list].shape;
  const int32_t degree = work->nodes->degree, size = work->nodes->sizes[work->list];
  int32_t *on_part = NULL, count = 0;
  SS_CHECK(SS_NEW(work->inner, size));
  SS_CHECK(SS_NEW(on_part, size));
  for (int32_t slot = 0; slot < slots->count; slot++) {
    const uint8_t part = slots->parts[slot];
    const int32_t found = ss_part_nodes(shape, part, degree, on_part);
    ss_part_nodes(shape, part, 1, work->corners[slot]);
    for (int32_t k = 0; k < found; k++) {
      int32_t steps[3] = {0, 0, 0};
      if (slots->shapes[slot] != SS_CELL_POINT)
        ss_shape_steps((starsolve_cell)slots->shapes[slot], degree, k, steps);
      if (ss_shape_support(shape, degree, on_part[k]) == part)
        work->inner[count++] = (inner_node){on_part[k], steps[0], steps[1]};
    }
    work->start[slot + 1] = count;
  }
  ss_free(on_part);
  return STARSOLVE_SUCCESS;
}

static void number_edge(const int64_t v[2], int32_t p, const inner_node *inner, int32_t count,
                        int32_t first, int32_t *numbers) {
  for (int32_t k = 0; k < count; k++)
    numbers[inner[k].node] = first + (v[0] < v[1] ? inner[k].i : p - inner[k].i) - 1;
}

static void number_quadrilateral(const int64_t v[4], int32_t p, const inner_node *inner,
                                 int32_t count, int32_t first, int32_t *numbers) {
  int32_t origin = 0;
  for (int32_t k = 1; k < 4; k++)
    origin = v[k] < v[origin] ? k : origin;
  const bool swapped = v[origin ^ 2] < v[origin ^ 1];
  for (int32_t k = 0; k < count; k++) {
    const int32_t i = (origin & 1 ? p - inner[k].i : inner[k].i) - 1;
    const int32_t j = (origin & 2 ? p - inner[k].j : inner[k].j) - 1;
    numbers[inner[k].node] = first + (swapped ? j + i * (p - 1) : i + j * (p - 1));
  }
}

static void number_triangle(const int64_t v[3], int32_t p, const inner_node *inner, int32_t count,
                            int32_t first, int32_t *numbers) {
  for (int32_t k = 0; k < count; k++) {
    const int32_t towards[3] = {p - inner[k].i - inner[k].j, inner[k].i, inner[k].j};
    int32_t sorted[3] = {0, 0, 0};
    for (int32_t c = 0; c < 3; c++)
      sorted[(v[c] > v[(c + 1) % 3]) + (v[c] > v[(c + 2) % 3])] = towards[c] - 1;
    numbers[inner[k].node] =
        first + sorted[2] * (p - 2) - sorted[2] * (sorted[2] - 1) / 2 + sorted[1];
  }
}

static void number_cell(const lattice *work, int32_t cell) {
  const ss_nodes *nodes = work->nodes;
  const ss_slots *slots = &nodes->topology->slots[work->list];
  const ss_cells *cells = &nodes->topology->mesh->cells[work->list];
  const int32_t *entities = ss_topology_cell(nodes->topology, work->list, cell);
  int32_t *numbers = nodes->cells[work->list] + (int64_t)cell * nodes->sizes[work->list];
  for (int32_t slot = 0; slot < slots->count; slot++) {
    const inner_node *inner = work->inner + work->start[slot];
    const int32_t count = work->start[slot + 1] - work->start[slot];
    const int32_t first = nodes->start[entities[slot]];
    const starsolve_cell shape = (starsolve_cell)slots->shapes[slot];
    if (count < 2 || shape == cells->shape) {
      for (int32_t k = 0; k < count; k++)
        numbers[inner[k].node] = first + k;
      continue;
    }
    int64_t v[4] = {0, 0, 0, 0};
    for (int32_t k = 0; k < ss_shape_corners(shape); k++)
      v[k] = cells->vertices[(int64_t)cell * cells->corners + work->corners[slot][k]];
    if (shape == STARSOLVE_CELL_LINE)
      number_edge(v, nodes->degree, inner, count, first, numbers);
    else if (shape == STARSOLVE_CELL_TRIANGLE)
      number_triangle(v, nodes->degree, inner, count, first, numbers);
    else
      number_quadrilateral(v, nodes->degree, inner, count, first, numbers);
  }
}

static starsolve_status number_cells(const void *argument, ss_range run) {
  for (int32_t cell = run.begin; cell < run.end; cell++)
    number_cell(argument, cell);
  return STARSOLVE_SUCCESS;
}

static starsolve_status number_list(ss_nodes *nodes, int32_t list) {
  const starsolve_mesh *mesh = nodes->topology->mesh;
  const int32_t count = (int32_t)mesh->cells[list].count;
  starsolve_status status = STARSOLVE_SUCCESS;
  lattice work = {.nodes = nodes, .list = list};
  const int32_t size = nodes->sizes[list] = ss_shape_nodes(mesh->cells[list].shape, nodes->degree);
  /* A restriction and an operator each hold these indices again. */
  SS_TRY(ss_memory_check_fits(24.0 * count * size, "the space"));
  SS_TRY(SS_NEW(nodes->cells[list], (int64_t)count * size));
  SS_TRY(describe(&work));
  SS_TRY(ss_for_items(mesh->context, count, size, number_cells, &work));
done:
  ss_free(work.inner);
  return status;
}

/* Leaves each entity's count in the next one's start. */
static starsolve_status count_inside(const void *argument, ss_range run) {
  const ss_nodes *nodes = argument;
  int32_t inside[STARSOLVE_CELL_TETRAHEDRON + 1];
  for (int32_t shape = 0; shape < SS_LENGTH(inside); shape++)
    inside[shape] = nodes_inside((starsolve_cell)shape, nodes->degree);
  for (int32_t entity = run.begin; entity < run.end; entity++)
    nodes->start[entity + 1] = inside[ss_topology_shape(nodes->topology, entity)];
  return STARSOLVE_SUCCESS;
}

static starsolve_status number_own(ss_nodes *nodes) {
  const ss_topology *topology = nodes->topology;
  int64_t count = 0;
  SS_CHECK(SS_NEW(nodes->start, (int64_t)topology->count + 1));
  SS_CHECK(ss_for_items(topology->mesh->context, topology->count, 2, count_inside, nodes));
  nodes->start[0] = 0;
  for (int32_t *start = nodes->start + 1, *end = start + topology->count; start < end; start++) {
    count += *start;
    *start = (int32_t)SS_MIN(count, INT32_MAX);
  }
  if (count > INT32_MAX)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "%" PRId64 " nodes are too many for one rank; use more ranks", count);
  for (int32_t list = 0; list < topology->mesh->lists; list++)
    SS_CHECK(number_list(nodes, list));
  return STARSOLVE_SUCCESS;
}

static starsolve_status list_ghosts(ss_nodes *nodes) {
  const ss_topology *topology = nodes->topology;
  const int32_t own = (int32_t)topology->ghosts.layout.own;
  int64_t *first = NULL;
  starsolve_status status = SS_NEW(first, topology->count);
  for (int32_t entity = 0; !status && entity < own; entity++)
    first[entity] = nodes->ghosts.layout.first + nodes->start[entity];
  SS_TRY(ss_ranks_agree(nodes->ghosts.context, status));
  SS_TRY(ss_ghosts_fetch(&topology->ghosts, status, sizeof *first, first));
  for (int32_t entity = own; entity < topology->count; entity++)
    for (int32_t k = 0; k < nodes->start[entity + 1] - nodes->start[entity]; k++)
      SS_TRY(ss_row_set_add(&nodes->ghosts.list, first[entity] + k));
done:
  ss_free(first);
  return status;
}

starsolve_status ss_nodes_create(const ss_topology *topology, int32_t degree, ss_nodes *nodes) {
  starsolve_context *context = topology->mesh->context;
  *nodes = (ss_nodes){.topology = topology, .degree = degree, .ghosts.context = context};
  SS_CHECK(ss_ranks_agree(context, number_own(nodes)));
  SS_CHECK(ss_layout_create(context, STARSOLVE_SUCCESS, nodes->start[topology->ghosts.layout.own],
                            &nodes->ghosts.layout));
  return ss_ghosts_connect(&nodes->ghosts,
                           context->ranks > 1 ? list_ghosts(nodes) : STARSOLVE_SUCCESS);
}

void ss_nodes_free(ss_nodes *nodes) {
  ss_free(nodes->start);
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++)
    ss_free(nodes->cells[list]);
  ss_ghosts_free(&nodes->ghosts);
}

typedef struct {
  const ss_nodes *nodes;
  int32_t list, components;
  int64_t *rows;
} offsets;

static starsolve_status find_rows(const void *argument, ss_range run) {
  const offsets *work = argument;
  const ss_ghosts *ghosts = &work->nodes->ghosts;
  const int64_t size = work->nodes->sizes[work->list], own = ghosts->layout.own;
  for (int64_t k = run.begin * size; k < run.end * size; k++) {
    const int32_t node = work->nodes->cells[work->list][k];
    work->rows[k] = work->components *
                    (node < own ? ghosts->layout.first + node : ghosts->list.rows[node - own]);
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_nodes_restriction(const ss_nodes *nodes, int32_t list, int32_t components,
                                      starsolve_restriction **restriction) {
  starsolve_context *context = nodes->ghosts.context;
  const int64_t cells = nodes->topology->mesh->cells[list].count, size = nodes->sizes[list];
  offsets work = {nodes, list, components, NULL};
  starsolve_status status = SS_NEW(work.rows, cells * size);
  if (!status)
    status = ss_for_items(context, (int32_t)cells, size, find_rows, &work);
  SS_CHECK(ss_restriction_of_space(context, status, nodes->topology->mesh->cells[list].shape,
                                   nodes->degree, cells, components,
                                   nodes->ghosts.layout.own * components, work.rows, restriction));
  (*restriction)->mesh = ss_mesh_retain(nodes->topology->mesh);
  (*restriction)->list = list;
  return STARSOLVE_SUCCESS;
}
