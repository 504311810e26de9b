/* An entity that several ranks have belongs to the lowest of them. They learn of each other at a
 * rank that the entity's lowest vertices choose. */
#include "src/base/memory.h"
#include "src/space/topology.h"

#include <string.h>

/* An answer has the least value that any rank gave for the same vertices. */
typedef struct {
  int64_t vertices[3], value;
} entity_record;

typedef struct {
  int64_t count;
  int32_t *entities;
  entity_record *records;
} requests;

static uint64_t hash_of(const entity_record *item) {
  uint64_t hash = 0;
  for (int32_t k = 0; k < 3; k++) {
    hash = (hash + (uint64_t)item->vertices[k]) * 0x9e3779b97f4a7c15U;
    hash ^= hash >> 29;
  }
  return hash;
}

static int32_t rendezvous_rank(const starsolve_context *context, const entity_record *item) {
  return (int32_t)((hash_of(item) >> 32) % (uint64_t)context->ranks);
}

/* Sets each answer to that least value, or to -1 if no other note has the vertices. */
static starsolve_status find_minima(entity_record *records, int64_t count, int64_t **minima) {
  const int64_t size = 2 * count + 1;
  int64_t *table = NULL; /* 0, or one more than the first note; negated once there is a second */
  SS_CHECK(SS_NEW(*minima, count));
  SS_CHECK(SS_NEW_ZEROED(table, size));
  for (int64_t k = 0; k < count; k++) {
    int64_t at = (int64_t)(hash_of(&records[k]) % (uint64_t)size);
    for (; table[at]; at = (at + 1) % size) {
      const int64_t found = SS_MAX(table[at], -table[at]);
      entity_record *first = &records[found - 1];
      if (memcmp(first->vertices, records[k].vertices, sizeof first->vertices) == 0) {
        first->value = SS_MIN(first->value, records[k].value);
        table[at] = -found;
        break;
      }
    }
    if (!table[at])
      table[at] = k + 1;
    (*minima)[k] = at;
  }
  for (int64_t k = 0; k < count; k++) {
    const int64_t found = table[(*minima)[k]];
    (*minima)[k] = found > 0 ? -1 : records[-found - 1].value;
  }
  ss_free(table);
  return STARSOLVE_SUCCESS;
}

/* `places` says where each note went. */
static starsolve_status sort_by_rank(const starsolve_context *context, const requests *request,
                                     ss_by_rank *sorted_records, int64_t **places) {
  entity_record *sorted = NULL;
  SS_CHECK(SS_NEW(*places, request->count));
  SS_CHECK(SS_NEW_ZEROED(sorted_records->start, context->ranks + 2));
  SS_CHECK(SS_NEW(sorted, request->count));
  sorted_records->items = sorted;
  for (int64_t k = 0; k < request->count; k++)
    sorted_records->start[rendezvous_rank(context, &request->records[k]) + 2]++;
  for (int32_t rank = 0; rank < context->ranks; rank++)
    sorted_records->start[rank + 2] += sorted_records->start[rank + 1];
  for (int64_t k = 0; k < request->count; k++) {
    (*places)[k] = sorted_records->start[rendezvous_rank(context, &request->records[k]) + 1]++;
    sorted[(*places)[k]] = request->records[k];
  }
  return STARSOLVE_SUCCESS;
}

/* Replaces each note's value by its answer. Collective. */
static starsolve_status rendezvous(const starsolve_context *context, starsolve_status status,
                                   const requests *request) {
  ss_by_rank sent = {0}, received = {0}, replies = {0};
  int64_t *places = NULL, *minima = NULL;
  SS_TRY(ss_ranks_agree(context, status ? status : sort_by_rank(context, request, &sent, &places)));
  SS_TRY(ss_ranks_all_to_all(context, status, sizeof(entity_record), sent, &received));
  status = find_minima(received.items, received.start[context->ranks], &minima);
  SS_TRY(ss_ranks_all_to_all(context, status, sizeof *minima, (ss_by_rank){minima, received.start},
                             &replies));
  for (int64_t k = 0; k < request->count; k++)
    request->records[k].value = ((const int64_t *)replies.items)[places[k]];
done:
  ss_by_rank_free(&sent);
  ss_by_rank_free(&received);
  ss_by_rank_free(&replies);
  ss_free(places);
  ss_free(minima);
  return status;
}

/* Whether other ranks may have it: any vertex may, or else one whose vertices are all `shared`. */
static bool describe(const ss_topology *topology, int32_t entity, const bool *shared,
                     entity_record *item) {
  const ss_slot_position place = ss_topology_place(topology, topology->first[entity]);
  const ss_cells *cells = &topology->mesh->cells[place.list];
  const uint8_t part = topology->slots[place.list].parts[place.slot];
  *item = (entity_record){{INT64_MAX, INT64_MAX, INT64_MAX}, topology->mesh->context->rank};
  if (part == ss_shape_whole(cells->shape) || (!shared && place.slot >= cells->corners))
    return false;
  for (int32_t corner = 0; corner < cells->corners; corner++) {
    int64_t vertex = cells->vertices[(int64_t)place.cell * cells->corners + corner];
    if (!(part >> corner & 1))
      continue;
    if (shared && !shared[ss_topology_cell(topology, place.list, place.cell)[corner]])
      return false;
    for (int32_t k = 0; k < 3; k++) {
      const int64_t larger = SS_MAX(item->vertices[k], vertex);
      item->vertices[k] = SS_MIN(item->vertices[k], vertex);
      vertex = larger;
    }
  }
  return true;
}

static starsolve_status collect(const ss_topology *topology, const bool *shared,
                                requests *request) {
  int64_t capacities[2] = {0, 0};
  entity_record item;
  ss_free(request->entities);
  ss_free(request->records);
  *request = (requests){0};
  for (int32_t entity = 0; entity < topology->count; entity++)
    if (describe(topology, entity, shared, &item)) {
      SS_CHECK(SS_GROW(request->entities, capacities[0], request->count + 1));
      SS_CHECK(SS_GROW(request->records, capacities[1], request->count + 1));
      request->entities[request->count] = entity;
      request->records[request->count++] = item;
    }
  return STARSOLVE_SUCCESS;
}

/* Moves the ghosts to the end. `numbers` is -1 for them, and the notes have their global ones. */
static starsolve_status renumber(ss_topology *topology, const requests *request, int32_t *numbers) {
  int32_t *first = NULL;
  for (int64_t k = 0; k < request->count; k++)
    if (numbers[request->entities[k]] < 0)
      SS_CHECK(ss_row_set_add(&topology->ghosts.list, request->records[k].value));
  ss_row_set_sort(&topology->ghosts.list);
  for (int64_t k = 0; k < request->count; k++)
    if (numbers[request->entities[k]] < 0)
      numbers[request->entities[k]] =
          (int32_t)ss_ghosts_local(&topology->ghosts, request->records[k].value);
  SS_CHECK(SS_NEW(first, topology->count));
  for (int32_t entity = 0; entity < topology->count; entity++)
    first[numbers[entity]] = topology->first[entity];
  for (int32_t use = 0; use < topology->uses; use++)
    topology->entities[use] = numbers[topology->entities[use]];
  ss_free(topology->first);
  topology->first = first;
  return STARSOLVE_SUCCESS;
}

static starsolve_status find_owners(ss_topology *topology) {
  const starsolve_context *context = topology->mesh->context;
  requests request = {0};
  bool *shared = NULL;
  int32_t *numbers = NULL, own = 0;
  starsolve_status status = SS_NEW_ZEROED(shared, topology->count);
  if (!status)
    status = SS_NEW_ZEROED(numbers, topology->count);
  SS_TRY(rendezvous(context, status ? status : collect(topology, NULL, &request), &request));
  for (int64_t k = 0; k < request.count; k++)
    shared[request.entities[k]] = request.records[k].value >= 0;

  SS_TRY(rendezvous(context, collect(topology, shared, &request), &request));
  for (int64_t k = 0; k < request.count; k++)
    if (request.records[k].value >= 0 && request.records[k].value != context->rank)
      numbers[request.entities[k]] = -1;
  for (int32_t entity = 0; entity < topology->count; entity++)
    numbers[entity] = numbers[entity] < 0 ? -1 : own++;
  SS_TRY(ss_layout_create(context, status, own, &topology->ghosts.layout));

  for (int64_t k = 0; k < request.count; k++) {
    const int32_t number = numbers[request.entities[k]];
    request.records[k].value = number < 0 ? INT64_MAX : topology->ghosts.layout.first + number;
  }
  SS_TRY(rendezvous(context, status, &request));
  status = ss_ranks_agree(context, renumber(topology, &request, numbers));
done:
  ss_free(request.entities);
  ss_free(request.records);
  ss_free(shared);
  ss_free(numbers);
  return status;
}

starsolve_status ss_topology_assign_owners(ss_topology *topology, starsolve_status status) {
  const starsolve_context *context = topology->mesh->context;
  SS_CHECK(ss_ranks_agree(context, status));
  SS_CHECK(context->ranks > 1
               ? find_owners(topology)
               : ss_layout_create(context, status, topology->count, &topology->ghosts.layout));
  return ss_ghosts_connect(&topology->ghosts, STARSOLVE_SUCCESS);
}

starsolve_status ss_topology_max(const ss_topology *topology, starsolve_status status,
                                 int32_t width, int32_t *values) {
  const ss_ghosts *ghosts = &topology->ghosts;
  const int64_t size = width * (int64_t)sizeof *values, *request = ghosts->requested.items;
  ss_by_rank received;
  SS_CHECK(ss_ranks_agree(ghosts->context, status));
  SS_CHECK(ss_ranks_all_to_all(ghosts->context, status, size,
                               (ss_by_rank){values + ghosts->layout.own * width, ghosts->start},
                               &received));
  const int32_t *theirs = received.items;
  for (int64_t k = 0; k < ghosts->requested.start[ghosts->context->ranks]; k++)
    for (int32_t j = 0; j < width; j++) {
      int32_t *value = &values[(request[k] - ghosts->layout.first) * width + j];
      *value = SS_MAX(*value, theirs[k * width + j]);
    }
  ss_by_rank_free(&received);
  return ss_ghosts_fetch(ghosts, STARSOLVE_SUCCESS, size, values);
}
