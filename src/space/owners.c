/* An entity that several ranks have belongs to the lowest of them. They learn of each other at a
 * rank that the entity's lowest vertices choose. */
#include "src/base/memory.h"
#include "src/space/topology.h"

#include <string.h>

/* An answer has the least value that any rank gave for the same vertices. */
typedef struct {
  int64_t vertices[3], value;
} note;

typedef struct {
  int64_t count;
  int32_t *entities;
  note *notes;
} questions;

static uint64_t hash_of(const note *item) {
  uint64_t hash = 0;
  for (int32_t k = 0; k < 3; k++) {
    hash = (hash + (uint64_t)item->vertices[k]) * 0x9e3779b97f4a7c15U;
    hash ^= hash >> 29;
  }
  return hash;
}

static int32_t meeting_rank(const starsolve_context *context, const note *item) {
  return (int32_t)((hash_of(item) >> 32) % (uint64_t)context->ranks);
}

/* Sets each answer to that least value, or to -1 if no other note has the vertices. */
static starsolve_status answer(note *notes, int64_t count, int64_t **answers) {
  const int64_t size = 2 * count + 1;
  int64_t *table = NULL; /* 0, or one more than the first note; negated once there is a second */
  SS_CHECK(SS_NEW(*answers, count));
  SS_CHECK(SS_NEW_ZEROED(table, size));
  for (int64_t k = 0; k < count; k++) {
    int64_t at = (int64_t)(hash_of(&notes[k]) % (uint64_t)size);
    for (; table[at]; at = (at + 1) % size) {
      const int64_t found = SS_MAX(table[at], -table[at]);
      note *first = &notes[found - 1];
      if (memcmp(first->vertices, notes[k].vertices, sizeof first->vertices) == 0) {
        first->value = SS_MIN(first->value, notes[k].value);
        table[at] = -found;
        break;
      }
    }
    if (!table[at])
      table[at] = k + 1;
    (*answers)[k] = at;
  }
  for (int64_t k = 0; k < count; k++) {
    const int64_t found = table[(*answers)[k]];
    (*answers)[k] = found > 0 ? -1 : notes[-found - 1].value;
  }
  ss_free(table);
  return STARSOLVE_SUCCESS;
}

/* `places` says where each note went. */
static starsolve_status address(const starsolve_context *context, const questions *asked,
                                ss_by_rank *mail, int64_t **places) {
  note *sorted = NULL;
  SS_CHECK(SS_NEW(*places, asked->count));
  SS_CHECK(SS_NEW_ZEROED(mail->start, context->ranks + 2));
  SS_CHECK(SS_NEW(sorted, asked->count));
  mail->items = sorted;
  for (int64_t k = 0; k < asked->count; k++)
    mail->start[meeting_rank(context, &asked->notes[k]) + 2]++;
  for (int32_t rank = 0; rank < context->ranks; rank++)
    mail->start[rank + 2] += mail->start[rank + 1];
  for (int64_t k = 0; k < asked->count; k++) {
    (*places)[k] = mail->start[meeting_rank(context, &asked->notes[k]) + 1]++;
    sorted[(*places)[k]] = asked->notes[k];
  }
  return STARSOLVE_SUCCESS;
}

/* Replaces each note's value by its answer. Collective. */
static starsolve_status ask(const starsolve_context *context, starsolve_status status,
                            const questions *asked) {
  ss_by_rank sent = {0}, received = {0}, replies = {0};
  int64_t *places = NULL, *answers = NULL;
  SS_TRY(ss_ranks_agree(context, status ? status : address(context, asked, &sent, &places)));
  SS_TRY(ss_ranks_all_to_all(context, status, sizeof(note), sent, &received));
  status = answer(received.items, received.start[context->ranks], &answers);
  SS_TRY(ss_ranks_all_to_all(context, status, sizeof *answers,
                             (ss_by_rank){answers, received.start}, &replies));
  for (int64_t k = 0; k < asked->count; k++)
    asked->notes[k].value = ((const int64_t *)replies.items)[places[k]];
done:
  ss_by_rank_free(&sent);
  ss_by_rank_free(&received);
  ss_by_rank_free(&replies);
  ss_free(places);
  ss_free(answers);
  return status;
}

/* Whether other ranks may have it: any vertex may, or else one whose vertices are all `shared`. */
static bool describe(const ss_topology *topology, int32_t entity, const bool *shared, note *item) {
  const ss_use_place place = ss_topology_place(topology, topology->first[entity]);
  const ss_cells *cells = &topology->mesh->cells[place.list];
  const uint8_t part = topology->slots[place.list].parts[place.slot];
  *item = (note){{INT64_MAX, INT64_MAX, INT64_MAX}, topology->mesh->context->rank};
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

static starsolve_status collect(const ss_topology *topology, const bool *shared, questions *asked) {
  int64_t capacities[2] = {0, 0};
  note item;
  ss_free(asked->entities);
  ss_free(asked->notes);
  *asked = (questions){0};
  for (int32_t entity = 0; entity < topology->count; entity++)
    if (describe(topology, entity, shared, &item)) {
      SS_CHECK(SS_GROW(asked->entities, capacities[0], asked->count + 1));
      SS_CHECK(SS_GROW(asked->notes, capacities[1], asked->count + 1));
      asked->entities[asked->count] = entity;
      asked->notes[asked->count++] = item;
    }
  return STARSOLVE_SUCCESS;
}

/* Moves the ghosts to the end. `numbers` is -1 for them, and the notes have their global ones. */
static starsolve_status renumber(ss_topology *topology, const questions *asked, int32_t *numbers) {
  int32_t *first = NULL;
  for (int64_t k = 0; k < asked->count; k++)
    if (numbers[asked->entities[k]] < 0)
      SS_CHECK(ss_rows_add(&topology->ghosts.list, asked->notes[k].value));
  ss_rows_settle(&topology->ghosts.list);
  for (int64_t k = 0; k < asked->count; k++)
    if (numbers[asked->entities[k]] < 0)
      numbers[asked->entities[k]] =
          (int32_t)ss_ghosts_local(&topology->ghosts, asked->notes[k].value);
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
  questions asked = {0};
  bool *shared = NULL;
  int32_t *numbers = NULL, own = 0;
  starsolve_status status = SS_NEW_ZEROED(shared, topology->count);
  if (!status)
    status = SS_NEW_ZEROED(numbers, topology->count);
  SS_TRY(ask(context, status ? status : collect(topology, NULL, &asked), &asked));
  for (int64_t k = 0; k < asked.count; k++)
    shared[asked.entities[k]] = asked.notes[k].value >= 0;

  SS_TRY(ask(context, collect(topology, shared, &asked), &asked));
  for (int64_t k = 0; k < asked.count; k++)
    if (asked.notes[k].value >= 0 && asked.notes[k].value != context->rank)
      numbers[asked.entities[k]] = -1;
  for (int32_t entity = 0; entity < topology->count; entity++)
    numbers[entity] = numbers[entity] < 0 ? -1 : own++;
  SS_TRY(ss_layout_create(context, status, own, &topology->ghosts.layout));

  for (int64_t k = 0; k < asked.count; k++) {
    const int32_t number = numbers[asked.entities[k]];
    asked.notes[k].value = number < 0 ? INT64_MAX : topology->ghosts.layout.first + number;
  }
  SS_TRY(ask(context, status, &asked));
  status = ss_ranks_agree(context, renumber(topology, &asked, numbers));
done:
  ss_free(asked.entities);
  ss_free(asked.notes);
  ss_free(shared);
  ss_free(numbers);
  return status;
}

starsolve_status ss_topology_share(ss_topology *topology, starsolve_status status) {
  const starsolve_context *context = topology->mesh->context;
  SS_CHECK(ss_ranks_agree(context, status));
  SS_CHECK(context->ranks > 1
               ? find_owners(topology)
               : ss_layout_create(context, status, topology->count, &topology->ghosts.layout));
  return ss_ghosts_connect(&topology->ghosts, STARSOLVE_SUCCESS);
}

starsolve_status ss_topology_unite(const ss_topology *topology, starsolve_status status,
                                   int32_t width, int32_t *values) {
  const ss_ghosts *ghosts = &topology->ghosts;
  const int64_t size = width * (int64_t)sizeof *values, *asked = ghosts->asked.items;
  ss_by_rank received;
  SS_CHECK(ss_ranks_agree(ghosts->context, status));
  SS_CHECK(ss_ranks_all_to_all(ghosts->context, status, size,
                               (ss_by_rank){values + ghosts->layout.own * width, ghosts->start},
                               &received));
  const int32_t *theirs = received.items;
  for (int64_t k = 0; k < ghosts->asked.start[ghosts->context->ranks]; k++)
    for (int32_t j = 0; j < width; j++) {
      int32_t *value = &values[(asked[k] - ghosts->layout.first) * width + j];
      *value = SS_MAX(*value, theirs[k * width + j]);
    }
  ss_by_rank_free(&received);
  return ss_ghosts_fetch(ghosts, STARSOLVE_SUCCESS, size, values);
}
