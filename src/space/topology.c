/* Finds the entities of a rank's cells. Each edge and face is recognised at its lowest vertex,
 * among the few cells there, so the vertices can be taken in parallel. */
#include "src/space/topology.h"

#include "src/base/memory.h"
#include "src/mesh/matching.h"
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

/* A loop over the cells of one list. */
typedef struct {
  ss_topology *topology;
  int32_t list;
  atomic_int *least; /* for each vertex, INT32_MAX less its first use; 0 for none */
  int32_t *next;     /* for each corner, the same vertex's next use, or 0 */
} stars;

static starsolve_status for_cells(stars work, ss_run_body body) {
  const starsolve_mesh *mesh = work.topology->mesh;
  for (work.list = 0; work.list < mesh->lists; work.list++)
    SS_CHECK(ss_for_items(mesh->context, (int32_t)mesh->cells[work.list].count,
                          4 * (int64_t)work.topology->slots[work.list].count, body, &work));
  return STARSOLVE_SUCCESS;
}

static starsolve_status claim_vertices(const void *argument, ss_range run) {
  const stars *work = argument;
  const ss_cells *cells = &work->topology->mesh->cells[work->list];
  for (int32_t cell = run.begin; cell < run.end; cell++)
    for (int32_t corner = 0; corner < cells->corners; corner++) {
      atomic_int *least = &work->least[cells->vertices[(int64_t)cell * cells->corners + corner]];
      const int own = INT32_MAX - (ss_topology_use(work->topology, work->list, cell) + corner);
      int held = atomic_load_explicit(least, memory_order_relaxed);
      while (own > held && !atomic_compare_exchange_weak(least, &held, own))
        continue;
    }
  return STARSOLVE_SUCCESS;
}

static starsolve_status look_up_vertices(const void *argument, ss_range run) {
  const stars *work = argument;
  const ss_cells *cells = &work->topology->mesh->cells[work->list];
  for (int32_t cell = run.begin; cell < run.end; cell++)
    for (int32_t corner = 0; corner < cells->corners; corner++) {
      atomic_int *least = &work->least[cells->vertices[(int64_t)cell * cells->corners + corner]];
      work->topology->entities[ss_topology_use(work->topology, work->list, cell) + corner] =
          INT32_MAX - atomic_load_explicit(least, memory_order_relaxed);
    }
  return STARSOLVE_SUCCESS;
}

static bool key_of_vertex(const void *topology, int64_t use, int64_t *key) {
  const ss_slot_position place = ss_topology_place(topology, (int32_t)use);
  const ss_cells *cells = &((const ss_topology *)topology)->mesh->cells[place.list];
  if (place.slot < cells->corners)
    *key = cells->vertices[(int64_t)place.cell * cells->corners + place.slot];
  return place.slot < cells->corners;
}

/* Vertices are looked up by their global numbers if those are dense enough, and otherwise hashed.
 */
static starsolve_status match_vertices(ss_topology *topology) {
  const starsolve_mesh *mesh = topology->mesh;
  if (mesh->vertex_bound > 2 * (int64_t)topology->uses)
    return ss_match_keys(mesh->context, topology->uses, 1, key_of_vertex, topology,
                         topology->entities);
  starsolve_status status = STARSOLVE_SUCCESS;
  stars work = {.topology = topology};
  SS_TRY(SS_NEW_ZEROED(work.least, mesh->vertex_bound));
  SS_TRY(for_cells(work, claim_vertices));
  SS_TRY(for_cells(work, look_up_vertices));
done:
  ss_free(work.least);
  return status;
}

/* An edge or a face at a vertex: its next two vertices, and its first use. */
typedef struct {
  int32_t second, third, use;
} entity_key;

/* Where a corner is in `next`. The first list's cells have the most. */
static int64_t corner_index(const starsolve_mesh *mesh, ss_slot_position place) {
  return (place.cell + (place.list ? mesh->cells[0].count : 0)) * mesh->cells[0].corners +
         place.slot;
}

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
    use = work->next[corner_index(topology->mesh, place)];
  } while (use);
  return STARSOLVE_SUCCESS;
}

static starsolve_status match_run(const void *argument, ss_range run) {
  const stars *work = argument;
  starsolve_status status = STARSOLVE_SUCCESS;
  entity_key *seen = NULL;
  int64_t capacity = 0;
  const int32_t corners = work->topology->mesh->cells[work->list].corners;
  for (int32_t cell = run.begin; cell < run.end; cell++)
    for (int32_t use = ss_topology_use(work->topology, work->list, cell), end = use + corners;
         !status && use < end; use++)
      if (work->topology->entities[use] == use)
        status = match_at_vertex(work, use, &seen, &capacity);
  ss_free(seen);
  return status;
}

static starsolve_status match_others(ss_topology *topology) {
  const starsolve_mesh *mesh = topology->mesh;
  stars work = {.topology = topology};
  SS_CHECK(SS_NEW_ZEROED(work.next,
                         (mesh->cells[0].count + mesh->cells[1].count) * mesh->cells[0].corners));
  for (int32_t list = mesh->lists; list-- > 0;)
    for (int32_t cell = (int32_t)mesh->cells[list].count; cell-- > 0;)
      for (int32_t corner = mesh->cells[list].corners; corner-- > 0;) {
        const int32_t use = ss_topology_use(topology, list, cell) + corner;
        if (topology->entities[use] == use)
          continue;
        int32_t *head =
            &work.next[corner_index(mesh, ss_topology_place(topology, topology->entities[use]))];
        work.next[corner_index(mesh, (ss_slot_position){list, cell, corner})] = *head;
        *head = use;
      }
  const starsolve_status status = for_cells(work, match_run);
  ss_free(work.next);
  return status;
}

/* Entities are numbered by a prefix sum over chunks of the uses. */
enum { CHUNK = 4096 };

typedef struct {
  ss_topology *topology;
  int32_t *start; /* of each chunk's entities */
} numbering;

static ss_range uses_of(const numbering *work, ss_range chunks) {
  return (ss_range){chunks.begin * CHUNK,
                    (int32_t)SS_MIN((int64_t)chunks.end * CHUNK, work->topology->uses)};
}

static starsolve_status count_first_uses(const void *argument, ss_range run) {
  const numbering *work = argument;
  for (int32_t chunk = run.begin; chunk < run.end; chunk++) {
    const ss_range uses = uses_of(work, (ss_range){chunk, chunk + 1});
    int32_t count = 0;
    for (int32_t use = uses.begin; use < uses.end; use++)
      count += work->topology->entities[use] == use;
    work->start[chunk + 1] = count;
  }
  return STARSOLVE_SUCCESS;
}

/* A first use gets the complement of its number, which tells it from the others. */
static starsolve_status number_first_uses(const void *argument, ss_range run) {
  const numbering *work = argument;
  const ss_range uses = uses_of(work, run);
  for (int32_t use = uses.begin, entity = work->start[run.begin]; use < uses.end; use++)
    if (work->topology->entities[use] == use) {
      work->topology->first[entity] = use;
      work->topology->entities[use] = ~entity++;
    }
  return STARSOLVE_SUCCESS;
}

static starsolve_status number_other_uses(const void *argument, ss_range run) {
  const numbering *work = argument;
  const ss_range uses = uses_of(work, run);
  int32_t *entities = work->topology->entities;
  for (int32_t use = uses.begin; use < uses.end; use++)
    if (entities[use] >= 0)
      entities[use] = ~entities[entities[use]];
  return STARSOLVE_SUCCESS;
}

static starsolve_status restore_first_uses(const void *argument, ss_range run) {
  const numbering *work = argument;
  for (int32_t entity = work->start[run.begin]; entity < work->start[run.end]; entity++)
    work->topology->entities[work->topology->first[entity]] = entity;
  return STARSOLVE_SUCCESS;
}

static starsolve_status number(ss_topology *topology) {
  static const ss_run_body passes[] = {number_first_uses, number_other_uses, restore_first_uses};
  starsolve_context *context = topology->mesh->context;
  const int32_t chunks = (int32_t)(((int64_t)topology->uses + CHUNK - 1) / CHUNK);
  starsolve_status status = STARSOLVE_SUCCESS;
  numbering work = {topology, NULL};
  SS_TRY(SS_NEW_ZEROED(work.start, chunks + 1));
  SS_TRY(ss_for_items(context, chunks, CHUNK, count_first_uses, &work));
  for (int32_t chunk = 0; chunk < chunks; chunk++)
    work.start[chunk + 1] += work.start[chunk];
  SS_TRY(SS_NEW(topology->first, work.start[chunks]));
  topology->count = work.start[chunks];
  for (int32_t pass = 0; pass < SS_LENGTH(passes); pass++)
    SS_TRY(ss_for_items(context, chunks, CHUNK, passes[pass], &work));
done:
  ss_free(work.start);
  return status;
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
