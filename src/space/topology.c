/* Finds the entities of a rank's cells. Each edge and face is recognised at its lowest vertex,
 * among the few cells there, so the vertices can be taken in parallel. */
#include "src/space/topology.h"

#include "src/base/memory.h"
#include "src/mesh/keys.h"
#include "src/operator/term/host.h"

#include <inttypes.h>

static starsolve_status list_slots(ss_topology *topology, uint32_t dimensions) {
  const starsolve_mesh *mesh = topology->mesh;
  int64_t uses = 0;
  for (int32_t list = 0; list < mesh->lists; list++) {
    const ss_cells *cells = &mesh->cells[list];
    ss_slots *slots = &topology->slots[list];
    for (; slots->count < cells->corners; slots->count++)
      slots->parts[slots->count] = (uint8_t)(1 << slots->count);
    for (int32_t d = 1; d <= mesh->dimension; d++) {
      uint8_t parts[12];
      const int32_t count = dimensions >> d & 1 ? ss_shape_parts(cells->shape, d, parts) : 0;
      for (int32_t k = 0; k < count; k++) {
        slots->shapes[slots->count] = (uint8_t)ss_part_shape(cells->shape, parts[k]);
        slots->parts[slots->count++] = parts[k];
      }
    }
    slots->base = (int32_t)uses;
    uses += cells->count * slots->count;
    if (uses > INT32_MAX)
      return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                      "%" PRId64 " cells are too many for a space on one rank; use more ranks",
                      cells->count);
  }
  topology->uses = (int32_t)uses;
  return SS_NEW(topology->entities, uses);
}

/* Until they are numbered, `entities` holds the first use of each. */

/* Vertices are looked up by their global numbers if those are dense enough, and otherwise hashed.
 */
static starsolve_status match_vertices(ss_topology *topology) {
  const starsolve_mesh *mesh = topology->mesh;
  starsolve_status status = STARSOLVE_SUCCESS;
  int64_t corners = 0;
  for (int32_t list = 0; list < mesh->lists; list++)
    corners += mesh->cells[list].count * mesh->cells[list].corners;
  const bool is_dense = mesh->vertex_bound <= SS_MIN(2 * corners, INT32_MAX);
  ss_keys vertices = {.width = 1};
  int32_t *first_use = NULL; /* plus 1 */
  SS_TRY(SS_NEW_ZEROED(first_use, is_dense ? mesh->vertex_bound : corners));
  for (int32_t list = 0; list < mesh->lists; list++) {
    const ss_cells *cells = &mesh->cells[list];
    const int64_t *vertex = cells->vertices;
    for (int32_t cell = 0; cell < cells->count; cell++)
      for (int32_t corner = 0; corner < cells->corners; corner++, vertex++) {
        const int32_t use = ss_topology_use(topology, list, cell) + corner;
        int32_t number = (int32_t)*vertex;
        if (!is_dense)
          SS_TRY(ss_keys_add(&vertices, vertex, &number));
        if (!first_use[number])
          first_use[number] = use + 1;
        topology->entities[use] = first_use[number] - 1;
      }
  }
done:
  ss_keys_free(&vertices);
  ss_free(first_use);
  return status;
}

/* An edge or a face at a vertex: its next two vertices, and its first use. */
typedef struct {
  int32_t second, third, use;
} entity_key;

typedef struct {
  ss_topology *topology;
  int32_t *next; /* the same vertex's next use, or 0; -1 for a use that is no corner */
} stars;

static entity_key key_of(const int32_t *vertices, uint32_t others, int32_t use) {
  entity_key seen = {INT32_MAX, INT32_MAX, use};
  for (; others; others &= others - 1) {
    const int32_t vertex = vertices[__builtin_ctz(others)];
    seen.third = SS_MIN(seen.third, SS_MAX(seen.second, vertex));
    seen.second = SS_MIN(seen.second, vertex);
  }
  return seen;
}

static starsolve_status match_at_vertex(const stars *work, int32_t vertex, entity_key **seen,
                                        int64_t *capacity) {
  ss_topology *topology = work->topology;
  int32_t count = 0, use = vertex;
  do {
    const ss_slot_position place = ss_topology_place(topology, use);
    const ss_slots *slots = &topology->slots[place.list];
    const ss_cells *cells = &topology->mesh->cells[place.list];
    int32_t *of_cell = topology->entities + use - place.slot;
    const uint32_t corner = 1U << place.slot, whole = ss_shape_whole(cells->shape);
    uint32_t lower = 0;
    for (int32_t k = 0; k < cells->corners; k++)
      lower |= (uint32_t)(of_cell[k] < vertex) << k;
    if (*capacity < count + SS_MOST_SLOTS)
      SS_CHECK(ss_memory_grow(seen, capacity, count + SS_MOST_SLOTS, sizeof **seen));
    for (int32_t slot = cells->corners; slot < slots->count; slot++) {
      const uint32_t part = slots->parts[slot];
      if ((part & (corner | lower)) != corner)
        continue;
      const entity_key now = key_of(of_cell, part & ~corner, use - place.slot + slot);
      int32_t k = 0;
      (*seen)[count] = now;
      while ((*seen)[k].second != now.second || (*seen)[k].third != now.third)
        k++;
      of_cell[slot] = part == whole ? now.use : (*seen)[k].use;
      count += k == count && part != whole;
    }
    use = work->next[use];
  } while (use);
  return STARSOLVE_SUCCESS;
}

static starsolve_status match_run(const void *argument, ss_range run) {
  const stars *work = argument;
  starsolve_status status = STARSOLVE_SUCCESS;
  entity_key *seen = NULL;
  int64_t capacity = 0;
  for (int32_t use = run.begin; !status && use < run.end; use++)
    if (work->next[use] >= 0 && work->topology->entities[use] == use)
      status = match_at_vertex(work, use, &seen, &capacity);
  ss_free(seen);
  return status;
}

static starsolve_status match_others(ss_topology *topology) {
  const starsolve_mesh *mesh = topology->mesh;
  stars work = {topology, NULL};
  SS_CHECK(SS_NEW_ZEROED(work.next, topology->uses));
  for (int32_t list = mesh->lists; list-- > 0;)
    for (int32_t cell = (int32_t)mesh->cells[list].count; cell-- > 0;)
      for (int32_t slot = topology->slots[list].count; slot-- > 0;) {
        const int32_t use = ss_topology_use(topology, list, cell) + slot;
        if (slot >= mesh->cells[list].corners) {
          work.next[use] = -1;
        } else if (topology->entities[use] != use) {
          work.next[use] = work.next[topology->entities[use]];
          work.next[topology->entities[use]] = use;
        }
      }
  const starsolve_status status = ss_for_items(mesh->context, topology->uses, 4, match_run, &work);
  ss_free(work.next);
  return status;
}

static starsolve_status number(ss_topology *topology) {
  int32_t *entities = topology->entities, count = 0;
  for (int32_t use = 0; use < topology->uses; use++)
    count += entities[use] == use;
  SS_CHECK(SS_NEW(topology->first, count));
  for (int32_t use = 0; use < topology->uses; use++)
    if (entities[use] == use) {
      topology->first[topology->count] = use;
      entities[use] = topology->count++;
    } else {
      entities[use] = entities[entities[use]];
    }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_topology_create(const starsolve_mesh *mesh, uint32_t dimensions,
                                    ss_topology *topology) {
  starsolve_status status = STARSOLVE_SUCCESS;
  topology->mesh = ss_mesh_retain(mesh);
  topology->ghosts.context = mesh->context;
  SS_TRY(list_slots(topology, dimensions));
  SS_TRY(match_vertices(topology));
  if (topology->slots[0].count > mesh->cells[0].corners)
    SS_TRY(match_others(topology));
  SS_TRY(number(topology));
done:
  return ss_topology_assign_owners(topology, status);
}

void ss_topology_free(ss_topology *topology) {
  ss_free(topology->entities);
  ss_free(topology->first);
  ss_ghosts_free(&topology->ghosts);
  starsolve_mesh_destroy(topology->mesh);
}
