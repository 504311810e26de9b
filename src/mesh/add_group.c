/* A group from the caller's arrays. Every rank looks for every member among its own cells, and the
 * lowest rank that has one takes it. */
#include "src/base/hash.h"
#include "src/mesh/incidence.h"
#include "src/mesh/lists.h"
#include "src/vector/indices.h"

#include <inttypes.h>
#include <string.h>

static starsolve_status check(const starsolve_mesh *mesh, const char *name, int64_t dimension) {
  SS_REQUIRE(name);
  if (!mesh->from_arrays)
    return SS_ERROR(STARSOLVE_ERROR_STATE,
                    "a group can be added only to a mesh made by starsolve_mesh_create(), whose "
                    "nodes the caller has numbered; add it before refining");
  if (dimension < 0 || dimension > mesh->dimension)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a group has dimension 0 to %d, not %" PRId64,
                    mesh->dimension, dimension);
  for (int32_t index = 0; index < mesh->group_count && *name; index++)
    if (mesh->groups[index].dimension == dimension && strcmp(mesh->groups[index].name, name) == 0)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "there is a group '%.80s' already", name);
  return STARSOLVE_SUCCESS;
}

/* Collective. Gives every rank all ranks' members, as their corners padded with -1. */
static starsolve_status gather_members(const starsolve_mesh *mesh, const ss_node_lists *given,
                                       int64_t **all, int64_t *count) {
  const starsolve_context *context = mesh->context;
  int32_t *lengths = NULL;
  int64_t *nodes = NULL, *starts = NULL, total = 0;
  starsolve_status status =
      ss_node_lists_copy(given, SS_MOST_CORNERS, mesh->vertex_bound, &lengths, &nodes, &total);
  SS_TRY(ss_ranks_starts(context, status, given->count, &starts));
  *count = starts[context->ranks];
  SS_TRY(ss_ranks_agree(context, SS_NEW_ZEROED(*all, *count * SS_MOST_CORNERS)));
  int64_t *own = *all + starts[context->rank] * SS_MOST_CORNERS;
  for (int64_t k = 0, at = 0; k < given->count; k++)
    for (int32_t corner = 0; corner < SS_MOST_CORNERS; corner++)
      *own++ = corner < lengths[k] ? nodes[at++] : -1;
  ss_ranks_all_reduce_integers(context, SS_REDUCE_SUM, *all, *count * SS_MOST_CORNERS);
done:
  ss_free(lengths);
  ss_free(nodes);
  ss_free(starts);
  return status;
}

/* Collective; it agrees on `status` first. */
static starsolve_status claim_members(const starsolve_mesh *mesh, starsolve_status status,
                                      const int64_t *all, int64_t count, int32_t base,
                                      ss_group *group) {
  static const char *const nouns[] = {"a corner", "an edge", "a face", "a cell"};
  const starsolve_context *context = mesh->context;
  ss_incidence incidence = {0};
  int64_t *owner = NULL;
  status = status ? status : ss_incidence_create(mesh, NULL, &incidence);
  status = status ? status : SS_NEW(group->members, count);
  SS_TRY(ss_ranks_agree(context, status ? status : SS_NEW(owner, count)));
  for (int64_t k = 0; k < count; k++) {
    const int64_t *corners = all + k * SS_MOST_CORNERS;
    int32_t length = 0;
    while (length < SS_MOST_CORNERS && corners[length] >= 0)
      length++;
    owner[k] =
        ss_incidence_find(&incidence, group->dimension, corners, length, 1, &group->members[k])
            ? context->rank
            : context->ranks;
  }
  ss_ranks_all_reduce_integers(context, SS_REDUCE_MIN, owner, count);
  for (int64_t k = 0; k < count; k++) {
    if (owner[k] == context->ranks)
      SS_TRY(SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "member %" PRId64 " of the group '%.80s', which starts with node %" PRId64
                      ", is not %s of the mesh",
                      k + base, group->name, all[k * SS_MOST_CORNERS] + base,
                      nouns[group->dimension == mesh->dimension ? 3 : group->dimension]));
    if (owner[k] == context->rank)
      group->members[group->count++] = group->members[k];
  }
  ss_group_sort(group);
  group->total = ss_ranks_combine(context, SS_REDUCE_SUM, group->count);
done:
  ss_incidence_free(&incidence);
  ss_free(owner);
  return status;
}

starsolve_status starsolve_mesh_add_group(starsolve_mesh *mesh, const char *name, int64_t dimension,
                                          int64_t count, const void *start, const void *corners,
                                          uint32_t flags) {
  SS_REQUIRE(mesh);
  const ss_node_lists given = {"member", "start", "corners", count, start, corners, flags};
  const int64_t common[] = {dimension, ss_hash(0, name, name ? strlen(name) : 0)};
  const int32_t index = mesh->group_count;
  int64_t *all = NULL, members = 0;
  starsolve_status status = check(mesh, name, dimension);
  SS_TRY(ss_ranks_agree_on(mesh->context, status, "the group's dimension and name", common, 2));
  SS_TRY(gather_members(mesh, &given, &all, &members));
  status = ss_mesh_append_group(mesh, name, index + 1, (int32_t)dimension);
  SS_TRY(claim_members(mesh, status, all, members, ss_index_base(flags),
                       status ? NULL : &mesh->groups[index]));
done:
  if (status && mesh->group_count > index)
    ss_group_free(&mesh->groups[--mesh->group_count]);
  ss_free(all);
  return status;
}
