/* Numbers the nodes of degree 2, on one rank or on all. Such a node is the middle of an edge, a
 * face or a cell, whose sorted vertices are its key. */
#include "src/mesh/build.h"
#include "src/mesh/keys.h"
#include "src/mesh/rendezvous.h"

enum { KEY = SS_RECORD_WORDS };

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

typedef struct {
  const starsolve_mesh *mesh;
  int64_t added;
} numbering;

/* The rank that numbers a node, or -1 for a vertex, which has its number. */
static int32_t owner_of(const void *argument, const int64_t *key) {
  const starsolve_mesh *mesh = ((const numbering *)argument)->mesh;
  return key[1] < 0 ? -1 : (int32_t)(key[0] / (mesh->vertex_bound / mesh->context->ranks + 1));
}

/* Numbers the distinct keys that have come, after those of the lower ranks. */
static starsolve_status number_received(void *argument, const int64_t *keys, int64_t count,
                                        int64_t *numbers) {
  numbering *work = argument;
  const starsolve_context *context = work->mesh->context;
  starsolve_status status = STARSOLVE_SUCCESS;
  int64_t *starts = NULL;
  ss_keys distinct = {.width = KEY};
  for (int64_t k = 0; k < count && !status; k++) {
    int32_t number = (int32_t)k; /* one rank sends no key twice */
    if (context->ranks > 1)
      status = ss_keys_add(&distinct, keys + k * KEY, &number);
    numbers[k] = number;
  }
  SS_TRY(ss_ranks_starts(context, status, context->ranks > 1 ? distinct.count : count, &starts));
  for (int64_t k = 0; k < count; k++)
    numbers[k] += work->mesh->vertex_bound + starts[context->rank];
  work->added = starts[context->ranks];
done:
  ss_keys_free(&distinct);
  ss_free(starts);
  return status;
}

starsolve_status ss_mesh_number_midpoints(const starsolve_mesh *mesh, starsolve_status status,
                                          int64_t *numbers[SS_MOST_SHAPES], int64_t *added) {
  ss_keys keys = {.width = KEY};
  numbering work = {mesh, 0};
  int32_t *own[SS_MOST_SHAPES] = {0};
  int64_t uses[SS_MOST_SHAPES] = {0};
  for (int32_t list = 0; list < mesh->lists && !status; list++) {
    uses[list] = mesh->cells[list].count * ss_shape_nodes(mesh->cells[list].shape, 2);
    status = SS_NEW(numbers[list], uses[list]);
  }
  SS_TRY(ss_ranks_agree(mesh->context, status ? status : number_own(mesh, 2, &keys, own)));
  /* The first word of each key becomes its number, as it is for a vertex already. */
  SS_TRY(ss_rendezvous_run(mesh->context, status, (ss_rendezvous){owner_of, number_received, &work},
                           keys.keys, keys.count, keys.keys, KEY));
  *added = work.added;
  for (int32_t list = 0; list < mesh->lists; list++)
    for (int64_t use = 0; use < uses[list]; use++)
      /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each use has added its key */
      numbers[list][use] = keys.keys[(int64_t)own[list][use] * KEY];
done:
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++)
    ss_free(own[list]);
  ss_keys_free(&keys);
  return status;
}
