/* Assigns each mesh entity to the lowest rank that has it, and gives the ghosts their global
 * numbers. The ranks that share an entity meet in a rendezvous, at a rank chosen by a hash of
 * its vertices. */
#include "src/base/memory.h"
#include "src/mesh/keys.h"
#include "src/mesh/rendezvous.h"
#include "src/space/topology.h"

#include <string.h>

/* A record is an entity's three lowest vertices, which identify it, and a value. */
enum { VALUE = 3 };

typedef struct {
  int64_t count;
  int32_t *entities;
  int64_t (*records)[SS_RECORD_WORDS];
} requests;

static int32_t rendezvous_rank(const void *ranks, const int64_t *record) {
  return (int32_t)((ss_key_hash(record, VALUE) >> 32) % (uint64_t) * (const int32_t *)ranks);
}

/* Replies with the least value of the records of the same entity, or with -1 if there is just one.
 */
static starsolve_status find_minima(void *argument, const int64_t *records, int64_t count,
                                    int64_t *replies) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_keys entities = {.width = VALUE};
  struct {
    int64_t least, count;
  } *found = NULL;
  (void)argument;
  SS_TRY(SS_NEW_ZEROED(found, count));
  for (int64_t k = 0; k < count; k++, records += SS_RECORD_WORDS) {
    int32_t entity = 0;
    SS_TRY(ss_keys_add(&entities, records, &entity));
    if (found[entity].count++ == 0 || records[VALUE] < found[entity].least)
      found[entity].least = records[VALUE];
    replies[k] = entity;
  }
  for (int64_t k = 0; k < count; k++)
    replies[k] = found[replies[k]].count > 1 ? found[replies[k]].least : -1;
done:
  ss_keys_free(&entities);
  ss_free(found);
  return status;
}

/* Replaces each record's value by that reply. Collective. */
static starsolve_status rendezvous(const starsolve_context *context, starsolve_status status,
                                   const requests *request) {
  int32_t ranks = context->ranks;
  int64_t *words = (int64_t *)request->records;
  return ss_rendezvous_run(context, status, (ss_rendezvous){rendezvous_rank, find_minima, &ranks},
                           words, request->count, words ? words + VALUE : NULL, SS_RECORD_WORDS);
}

/* Whether other ranks may have it: any vertex may, or else one whose vertices are all `shared`. */
static bool describe(const ss_topology *topology, int32_t entity, const bool *shared,
                     int64_t *record) {
  const ss_slot_position place = ss_topology_place(topology, topology->first[entity]);
  const ss_cells *cells = &topology->mesh->cells[place.list];
  const uint8_t part = topology->slots[place.list].parts[place.slot];
  if (part == ss_shape_whole(cells->shape) || (!shared && place.slot >= cells->corners))
    return false;
  for (int32_t corner = 0; shared && corner < cells->corners; corner++)
    if (part >> corner & 1 && !shared[ss_topology_cell(topology, place.list, place.cell)[corner]])
      return false;
  ss_key_of_part(cells->vertices + (int64_t)place.cell * cells->corners, part, VALUE, record);
  record[VALUE] = topology->mesh->context->rank;
  return true;
}

static starsolve_status collect(const ss_topology *topology, const bool *shared,
                                requests *request) {
  int64_t capacities[2] = {0, 0};
  int64_t record[SS_RECORD_WORDS];
  ss_free(request->entities);
  ss_free(request->records);
  *request = (requests){0};
  for (int32_t entity = 0; entity < topology->count; entity++)
    if (describe(topology, entity, shared, record)) {
      SS_CHECK(SS_GROW(request->entities, capacities[0], request->count + 1));
      SS_CHECK(SS_GROW(request->records, capacities[1], request->count + 1));
      request->entities[request->count] = entity;
      memcpy(request->records[request->count++], record, sizeof record);
    }
  return STARSOLVE_SUCCESS;
}

/* Moves the ghosts to the end. `numbers` is -1 for them, and the records have their global ones. */
static starsolve_status renumber(ss_topology *topology, const requests *request, int32_t *numbers) {
  int32_t *first = NULL;
  for (int64_t k = 0; k < request->count; k++)
    if (numbers[request->entities[k]] < 0)
      SS_CHECK(ss_row_set_add(&topology->ghosts.list, request->records[k][VALUE]));
  ss_row_set_sort(&topology->ghosts.list);
  for (int64_t k = 0; k < request->count; k++)
    if (numbers[request->entities[k]] < 0)
      numbers[request->entities[k]] =
          (int32_t)ss_ghosts_local(&topology->ghosts, request->records[k][VALUE]);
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
  SS_TRY(ss_ranks_agree(context, status ? status : collect(topology, NULL, &request)));
  SS_TRY(rendezvous(context, status, &request));
  for (int64_t k = 0; k < request.count; k++)
    shared[request.entities[k]] = request.records[k][VALUE] >= 0;

  SS_TRY(rendezvous(context, collect(topology, shared, &request), &request));
  for (int64_t k = 0; k < request.count; k++)
    if (request.records[k][VALUE] >= 0 && request.records[k][VALUE] != context->rank)
      numbers[request.entities[k]] = -1;
  for (int32_t entity = 0; entity < topology->count; entity++)
    numbers[entity] = numbers[entity] < 0 ? -1 : own++;
  SS_TRY(ss_layout_create(context, status, own, &topology->ghosts.layout));

  for (int64_t k = 0; k < request.count; k++) {
    const int32_t number = numbers[request.entities[k]];
    request.records[k][VALUE] = number < 0 ? INT64_MAX : topology->ghosts.layout.first + number;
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
