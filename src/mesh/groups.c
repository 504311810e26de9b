/* A mesh's list of groups, and finding one by name or number. */
#include "src/mesh/build.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

starsolve_status ss_mesh_append_group(starsolve_mesh *mesh, const char *name, int64_t number,
                                      int32_t dimension) {
  SS_CHECK(ss_memory_resize(&mesh->groups, mesh->group_count + 1, sizeof *mesh->groups));
  ss_group group = {.number = number, .dimension = dimension};
  SS_CHECK(ss_memory_copy_text(name, &group.name));
  mesh->groups[mesh->group_count++] = group;
  return STARSOLVE_SUCCESS;
}

void ss_group_free(ss_group *group) {
  ss_free(group->name);
  ss_free(group->members);
}

static int64_t place_of(const ss_group_member *member) {
  return (int64_t)member->list << 40 | (int64_t)member->cell << 8 | member->part;
}

static int compare_members(const void *a, const void *b) {
  return (place_of(a) > place_of(b)) - (place_of(a) < place_of(b));
}

void ss_group_sort(ss_group *group) {
  if (group->count == 0)
    return;
  qsort(group->members, (size_t)group->count, sizeof *group->members, compare_members);
  int64_t kept = 1;
  for (int64_t k = 1; k < group->count; k++)
    if (place_of(&group->members[k]) != place_of(&group->members[kept - 1]))
      group->members[kept++] = group->members[k];
  group->count = kept;
}

bool ss_group_includes(const ss_group *whole, const ss_group *group) {
  for (int64_t k = 0; k < group->count; k++)
    if (whole->count == 0 || !bsearch(&group->members[k], whole->members, (size_t)whole->count,
                                      sizeof *group->members, compare_members))
      return false;
  return true;
}

static const char *noun_of(int32_t dimension) {
  static const char *const nouns[] = {"points", "lines", "surfaces", "volumes"};
  return nouns[dimension];
}

/* Those of the wanted dimensions come first, since a long list is cut off. */
static starsolve_status refuse_unknown(const starsolve_mesh *mesh, const char *key, int32_t lowest,
                                       int32_t highest) {
  char list[760] = "";
  size_t length = 0;
  int32_t listed = 0;
  for (int32_t pass = 0; pass < 2; pass++)
    for (int32_t index = 0; index < mesh->group_count && length < sizeof list - 128; index++) {
      const ss_group *group = &mesh->groups[index];
      const char *quote = *group->name ? "'" : "";
      if ((group->dimension < lowest || group->dimension > highest) != pass)
        continue;
      length +=
          (size_t)snprintf(list + length, sizeof list - length, "%s%s%.64s%s%s%" PRId64 " (%s)",
                           listed++ ? ", " : "", quote, group->name, quote,
                           *group->name ? " = " : "", group->number, noun_of(group->dimension));
    }
  if (listed < mesh->group_count)
    snprintf(list + length, sizeof list - length, " and %d more", mesh->group_count - listed);
  if (mesh->group_count == 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "unknown group '%.80s': the mesh has no groups", key);
  char wanted[64] = "";
  for (int32_t dimension = highest; dimension >= lowest; dimension--)
    snprintf(wanted + strlen(wanted), sizeof wanted - strlen(wanted), "%s%s",
             dimension == highest  ? ""
             : dimension == lowest ? " or "
                                   : ", ",
             noun_of(dimension));
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "unknown group '%.80s' of %s; the mesh has %s", key,
                  wanted, list);
}

/* `key` is NULL to match by number. */
static starsolve_status match(const starsolve_mesh *mesh, const char *key, int64_t number,
                              int32_t dimension, const ss_group *found[4], int32_t *count) {
  const int32_t before = *count;
  for (int32_t index = 0; index < mesh->group_count; index++) {
    const ss_group *group = &mesh->groups[index];
    if (group->dimension != dimension ||
        (key ? !*key || strcmp(group->name, key) != 0 : group->number != number))
      continue;
    if (*count > before)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "the groups %" PRId64 " and %" PRId64
                      " both have the name '%.80s'; give a number",
                      found[before]->number, group->number, group->name);
    found[(*count)++] = group;
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_mesh_find_groups(const starsolve_mesh *mesh, const char *key, int32_t lowest,
                                     int32_t highest, const ss_group *found[4], int32_t *count) {
  const bool digits = *key && strlen(key) <= 18 && !key[strspn(key, "0123456789")];
  *count = 0;
  for (int32_t dimension = highest; dimension >= lowest; dimension--)
    SS_CHECK(match(mesh, key, 0, dimension, found, count));
  for (int32_t dimension = highest; dimension >= lowest && digits && *count == 0; dimension--)
    SS_CHECK(match(mesh, NULL, strtoll(key, NULL, 10), dimension, found, count));
  if (*count == 0)
    return refuse_unknown(mesh, key, lowest, highest);
  int64_t members = 0;
  for (int32_t k = 0; k < *count; k++) {
    members += found[k]->total;
    if (found[k]->orphans)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "the group '%.80s' cannot be used: its element %" PRId64
                      " is no part of any cell (%" PRId64 " such in all)",
                      key, found[k]->orphan_tag, found[k]->orphans);
  }
  if (members == 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the group '%.80s' is empty", key);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_mesh_get_group(const starsolve_mesh *mesh, int64_t index,
                                          const char **name, int64_t *number, int64_t *dimension,
                                          int64_t *members) {
  SS_REQUIRE(mesh);
  if (index < 0 || index >= mesh->group_count)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the mesh has %d groups, so none at index %" PRId64,
                    mesh->group_count, index);
  const ss_group *group = &mesh->groups[index];
  if (name)
    *name = group->name;
  ss_give(number, group->number);
  ss_give(dimension, group->dimension);
  ss_give(members, group->total);
  return STARSOLVE_SUCCESS;
}
