/* Numbers for the nodes of degree 2. Such a node is the middle of a part, so its vertices name it.
 */
#include "src/mesh/build.h"
#include "src/mesh/keys.h"

enum { KEY = 4 };

/* A hexahedron's middle is named by its rank and its place there. */
static void key_of_node(const starsolve_mesh *mesh, ss_group_member node, int64_t key[KEY]) {
  if (node.part != 0xff) {
    ss_key_of_part(ss_member_vertices(mesh, node), node.part, KEY, key);
    return;
  }
  key[0] = ss_member_vertices(mesh, node)[0];
  key[1] = node.cell;
  key[2] = mesh->context->rank;
  key[3] = -2;
}

static starsolve_status number_own(const starsolve_mesh *mesh, int32_t degree, ss_keys *keys,
                                   int32_t *numbers[SS_MOST_SHAPES]) {
  for (int32_t list = 0; list < mesh->lists; list++) {
    const ss_cells *cells = &mesh->cells[list];
    const int32_t nodes = ss_shape_nodes(cells->shape, degree);
    uint8_t parts[SS_MOST_GEOMETRY_NODES];
    for (int32_t node = 0; node < nodes; node++)
      parts[node] = ss_shape_support(cells->shape, degree, node);
    SS_CHECK(SS_NEW_ZEROED(numbers[list], cells->count * nodes));
    int32_t *number = numbers[list];
    for (int32_t cell = 0; cell < cells->count; cell++)
      for (int32_t node = 0; node < nodes; node++) {
        int64_t key[KEY];
        key_of_node(mesh, (ss_group_member){cell, (uint8_t)list, parts[node]}, key);
        SS_CHECK(ss_keys_add(keys, key, number++));
      }
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_mesh_number_own_nodes(const starsolve_mesh *mesh, int32_t degree,
                                          int32_t *numbers[SS_MOST_SHAPES], int64_t *count) {
  ss_keys keys = {.width = degree == 1 ? 1 : KEY};
  const starsolve_status status = number_own(mesh, degree, &keys, numbers);
  *count = keys.count;
  ss_keys_free(&keys);
  return status;
}

/* The rank that numbers a node, or -1 for a vertex, which has its number. */
static int32_t owner_of(const starsolve_mesh *mesh, const int64_t *key) {
  return key[1] < 0 ? -1 : (int32_t)(key[0] / (mesh->vertex_bound / mesh->context->ranks + 1));
}

/* Sorts the keys by keeper, and notes in place[k] where key k has gone. */
static starsolve_status sort_requests(const starsolve_mesh *mesh, const ss_keys *keys,
                                      int64_t *place, ss_by_rank *requests) {
  const int32_t ranks = mesh->context->ranks;
  int64_t *sorted = NULL;
  SS_CHECK(SS_NEW_ZEROED(requests->start, ranks + 2));
  SS_CHECK(SS_NEW(sorted, (int64_t)keys->count * KEY));
  requests->items = sorted;
  int64_t *next = requests->start + 1;
  for (int64_t k = 0; k < keys->count; k++)
    next[owner_of(mesh, keys->keys + k * KEY) + 1]++;
  next[0] = 0;
  for (int32_t rank = 0; rank < ranks; rank++)
    next[rank + 1] += next[rank];
  for (int64_t k = 0; k < keys->count; k++) {
    const int32_t owner = owner_of(mesh, keys->keys + k * KEY);
    place[k] = owner < 0 ? -1 : next[owner]++;
    for (int32_t word = 0; word < KEY && owner >= 0; word++)
      sorted[place[k] * KEY + word] = keys->keys[k * KEY + word];
  }
  return STARSOLVE_SUCCESS;
}

/* Collective. Numbers the keys that have come, and sends the numbers back. */
static starsolve_status reply(const starsolve_mesh *mesh, ss_by_rank received, ss_by_rank *replies,
                              int64_t *added) {
  const starsolve_context *context = mesh->context;
  const int64_t count = received.start[context->ranks];
  starsolve_status status = STARSOLVE_SUCCESS;
  int64_t *words = received.items, *starts = NULL;
  ss_keys distinct = {.width = KEY};
  for (int64_t k = 0; k < count && !status; k++) {
    int32_t number = (int32_t)k; /* as one rank asks for nothing twice */
    if (context->ranks > 1)
      status = ss_keys_add(&distinct, words + k * KEY, &number);
    words[k] = number;
  }
  SS_TRY(ss_ranks_starts(context, status, context->ranks > 1 ? distinct.count : count, &starts));
  for (int64_t k = 0; k < count; k++)
    words[k] += mesh->vertex_bound + starts[context->rank];
  *added = starts[context->ranks];
  SS_TRY(ss_ranks_all_to_all(context, status, sizeof *words, received, replies));
done:
  ss_keys_free(&distinct);
  ss_free(starts);
  return status;
}

starsolve_status ss_mesh_number_midpoints(const starsolve_mesh *mesh, starsolve_status status,
                                          int64_t *numbers[SS_MOST_SHAPES], int64_t *added) {
  ss_keys keys = {.width = KEY};
  ss_by_rank requests = {0}, received = {0}, replies = {0};
  int32_t *own[SS_MOST_SHAPES] = {0};
  int64_t *place = NULL, uses[SS_MOST_SHAPES] = {0};
  for (int32_t list = 0; list < mesh->lists && !status; list++) {
    uses[list] = mesh->cells[list].count * ss_shape_nodes(mesh->cells[list].shape, 2);
    status = SS_NEW(numbers[list], uses[list]);
  }
  status = status ? status : number_own(mesh, 2, &keys, own);
  status = status ? status : SS_NEW_ZEROED(place, keys.count);
  status = status ? status : sort_requests(mesh, &keys, place, &requests);
  const starsolve_status shared =
      ss_ranks_all_to_all(mesh->context, status, sizeof(int64_t[KEY]), requests, &received);
  SS_TRY(shared ? shared : status);
  ss_by_rank_free(&requests);
  SS_TRY(reply(mesh, received, &replies, added));
  const int64_t *global = replies.items;
  for (int32_t list = 0; list < mesh->lists; list++)
    for (int64_t use = 0; use < uses[list]; use++) {
      const int64_t k = own[list][use];
      /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each use has added its key */
      numbers[list][use] = place[k] < 0 ? keys.keys[k * KEY] : global[place[k]];
    }
done:
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++)
    ss_free(own[list]);
  ss_free(place);
  ss_keys_free(&keys);
  ss_by_rank_free(&requests);
  ss_by_rank_free(&received);
  ss_by_rank_free(&replies);
  return status;
}
