/* A mesh's *entities*: its vertices, edges, faces and cells, each with one owner. A rank numbers
 * those of its cells: first its own, in order of first appearance, then the ghosts. A *slot* is an
 * entity's local number in a cell, and a *use* is one slot of one cell. */
#ifndef SS_SPACE_TOPOLOGY_H
#define SS_SPACE_TOPOLOGY_H

#include "src/mesh/mesh.h"
#include "src/vector/ghosts.h"

enum { SS_MOST_SLOTS = 27 };

/* The parts of one list's cells that count as entities. The corners come first, in order. */
typedef struct ss_slots {
  int32_t count;
  int32_t base; /* where the list begins in `entities` */
  uint8_t parts[SS_MOST_SLOTS], shapes[SS_MOST_SLOTS];
} ss_slots;

typedef struct ss_topology {
  starsolve_mesh *mesh;
  ss_slots slots[SS_MOST_SHAPES];
  int32_t *entities; /* [list][cell][slot] */
  int32_t uses;      /* the length of that */
  int32_t count;     /* of the entities, with the ghosts */
  int32_t *first;    /* for each, where it first appears in `entities` */
  ss_ghosts ghosts;
} ss_topology;

/* A place in `entities`. */
typedef struct ss_slot_position {
  int32_t list, cell, slot;
} ss_slot_position;

/* Finds the vertices, and the entities of each dimension d that has the bit 1 << d in `dimensions`.
 * Collective. It starts from zeros, and is to be freed also after a failure. */
starsolve_status ss_topology_create(const starsolve_mesh *mesh, uint32_t dimensions,
                                    ss_topology *topology);
void ss_topology_free(ss_topology *topology);

/* owners.c: gives owners to entities that each rank has numbered alone. It agrees on `status`. */
starsolve_status ss_topology_assign_owners(ss_topology *topology, starsolve_status status);

/* Gives each entity's `width` numbers the largest value that any rank has for them. Collective; it
 * agrees on `status` first. */
starsolve_status ss_topology_max(const ss_topology *topology, starsolve_status status,
                                 int32_t width, int32_t *values);

static inline int32_t ss_topology_use(const ss_topology *topology, int32_t list, int32_t cell) {
  return topology->slots[list].base + cell * topology->slots[list].count;
}

static inline const int32_t *ss_topology_cell(const ss_topology *topology, int32_t list,
                                              int32_t cell) {
  return topology->entities + ss_topology_use(topology, list, cell);
}

static inline ss_slot_position ss_topology_place(const ss_topology *topology, int32_t use) {
  const int32_t list = topology->mesh->lists > 1 && use >= topology->slots[1].base;
  const ss_slots *slots = &topology->slots[list];
  return (ss_slot_position){list, (use - slots->base) / slots->count,
                            (use - slots->base) % slots->count};
}

static inline starsolve_cell ss_topology_shape(const ss_topology *topology, int32_t entity) {
  const ss_slot_position place = ss_topology_place(topology, topology->first[entity]);
  return (starsolve_cell)topology->slots[place.list].shapes[place.slot];
}

#endif
