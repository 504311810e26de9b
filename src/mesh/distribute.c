/* Partitions a mesh on the first rank and scatters its cells and groups to all. */
#include "src/mesh/build.h"

#include <string.h>

/* What is the same on every rank: the sizes, the shapes and the groups without their members. */
static starsolve_status broadcast_header(starsolve_mesh *mesh) {
  const starsolve_context *context = mesh->context;
  const bool first = context->rank == 0;
  starsolve_mesh whole;
  memcpy(&whole, mesh, sizeof whole);
  ss_ranks_broadcast(context, 0, &whole, sizeof whole);
  ss_mesh_copy_header(&whole, mesh);
  for (int32_t list = 0; list < whole.lists && !first; list++)
    mesh->cells[list] = (ss_cells){.shape = whole.cells[list].shape,
                                   .corners = whole.cells[list].corners,
                                   .nodes = whole.cells[list].nodes};
  for (int32_t index = 0; index < whole.group_count; index++) {
    const ss_group *own = first ? &mesh->groups[index] : &mesh->boundary;
    int64_t header[] = {own->number, own->dimension, own->orphans, own->orphan_tag,
                        (int64_t)strlen(own->name) + 1};
    ss_ranks_broadcast(context, 0, header, sizeof header);
    char *name = NULL;
    starsolve_status status = ss_ranks_agree(context, SS_NEW(name, header[4]));
    if (!status)
      ss_ranks_broadcast(context, 0, first ? own->name : name, header[4]);
    if (!status && !first)
      status = ss_mesh_append_group(mesh, name, header[0], (int32_t)header[1]);
    ss_free(name);
    SS_CHECK(ss_ranks_agree(context, status));
    mesh->groups[index].orphans = header[2];
    mesh->groups[index].orphan_tag = header[3];
  }
  return STARSOLVE_SUCCESS;
}

/* Sorts the cells by rank. Rank r's of a list are then start[list][r] to start[list][r + 1] - 1. */
static starsolve_status sort_by_rank(starsolve_mesh *mesh, const int32_t *neighbours,
                                     int64_t *const start[SS_MOST_SHAPES]) {
  const int32_t ranks = mesh->context->ranks, cells = ss_mesh_own_cells(mesh);
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *order = NULL;
  SS_CHECK(SS_NEW(order, (int64_t)cells + ranks + 1));
  int32_t *runs = order + cells;
  SS_TRY(ss_mesh_partition(mesh, neighbours, ranks, order, runs));
  for (int32_t rank = 0; rank < ranks; rank++) {
    for (int32_t list = 0; list < SS_MOST_SHAPES; list++)
      start[list][rank + 1] = start[list][rank];
    for (int32_t k = runs[rank]; k < runs[rank + 1]; k++)
      start[ss_mesh_cell(mesh, order[k]).list][rank + 1]++;
  }
  SS_TRY(ss_mesh_permute(mesh, order));
done:
  ss_free(order);
  return status;
}

/* Replaces the array at `address` by this rank's share of the first rank's. */
static starsolve_status scatter_array(const starsolve_context *context, starsolve_status status,
                                      int64_t *start, int64_t size, void *address, int64_t *count) {
  ss_by_rank sent = {NULL, start}, received;
  memcpy(&sent.items, address, sizeof sent.items);
  SS_CHECK(ss_ranks_all_to_all(context, status, size, sent, &received));
  memcpy(address, &received.items, sizeof received.items);
  *count = received.start[context->ranks];
  ss_free(sent.items);
  ss_free(received.start);
  return STARSOLVE_SUCCESS;
}

static starsolve_status scatter_group(const starsolve_context *context,
                                      int64_t *const start[SS_MOST_SHAPES], int64_t *member_start,
                                      ss_group *group) {
  ss_group_member *by_rank = NULL;
  const starsolve_status status = SS_NEW(by_rank, group->count);
  int64_t next[SS_MOST_SHAPES] = {0}, count = 0;
  while (next[1] < group->count && group->members[next[1]].list == 0)
    next[1]++;
  const int64_t end[SS_MOST_SHAPES] = {next[1], group->count};
  for (int32_t rank = 0; rank < context->ranks && !status; rank++) {
    for (int32_t list = 0; list < SS_MOST_SHAPES; list++)
      while (next[list] < end[list] && group->members[next[list]].cell < start[list][rank + 1]) {
        by_rank[count] = group->members[next[list]++];
        by_rank[count++].cell -= (int32_t)start[list][rank];
      }
    member_start[rank + 1] = count;
  }
  ss_free(group->members);
  group->members = by_rank;
  return scatter_array(context, status, member_start, sizeof *by_rank, &group->members,
                       &group->count);
}

starsolve_status ss_mesh_distribute(starsolve_mesh *mesh, const int32_t *neighbours) {
  const starsolve_context *context = mesh->context;
  const int64_t length = context->ranks + 1, word = 8;
  int64_t *starts = NULL;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_ranks_agree(context, SS_NEW_ZEROED(starts, 3 * length)));
  int64_t *const start[SS_MOST_SHAPES] = {starts, starts + length};
  SS_TRY(broadcast_header(mesh));
  status = context->rank == 0 ? sort_by_rank(mesh, neighbours, start) : STARSOLVE_SUCCESS;
  for (int32_t list = 0; list < SS_MIN(mesh->lists, SS_MOST_SHAPES); list++) {
    ss_cells *cells = &mesh->cells[list];
    SS_TRY(scatter_array(context, status, start[list], word, &cells->tags, &cells->count));
    SS_TRY(scatter_array(context, status, start[list], word * cells->corners, &cells->vertices,
                         &cells->count));
    SS_TRY(scatter_array(context, status, start[list], word * cells->nodes * mesh->dimension,
                         &cells->coordinates, &cells->count));
  }
  for (int32_t index = -1; index < mesh->group_count; index++)
    SS_TRY(scatter_group(context, start, starts + 2 * length, ss_mesh_group(mesh, index)));
done:
  ss_free(starts);
  return status;
}
