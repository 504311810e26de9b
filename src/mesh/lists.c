/* Checks and copies a caller's lists of nodes. */
#include "src/mesh/lists.h"

#include "src/base/memory.h"
#include "src/vector/indices.h"

#include <inttypes.h>

static starsolve_status copy_lengths(const ss_node_lists *given, const void *start, int32_t longest,
                                     int32_t *lengths, int64_t *total) {
  const int64_t base = ss_index_base(given->flags);
  if (given->count > 0 && ss_index_at(start, given->flags, 0) != base)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s must begin with %" PRId64 ", not %" PRId64,
                    given->start_name, base, ss_index_at(start, given->flags, 0));
  for (int64_t k = 0; k < given->count; k++) {
    const int64_t from = base + *total, to = ss_index_at(start, given->flags, k + 1);
    if (to <= from || to > from + longest)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "%s goes from %" PRId64 " to %" PRId64 " at %s %" PRId64
                      ", but a %s has 1 to %d nodes",
                      given->start_name, from, to, given->noun, k + base, given->noun, longest);
    lengths[k] = (int32_t)(to - from);
    *total += lengths[k];
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_node_lists_copy(const ss_node_lists *given, int32_t longest, int64_t bound,
                                    int32_t **lengths, int64_t **nodes, int64_t *total) {
  const int64_t count = given->count, base = ss_index_base(given->flags);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_array start = {0}, listed = {0};
  *total = 0;
  if (count < 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "there cannot be %" PRId64 " %ss", count,
                    given->noun);
  SS_TRY(SS_NEW_ZEROED(*lengths, count));
  SS_TRY(ss_indices_open(given->start, count ? count + 1 : 0, given->flags, given->start_name,
                         &start));
  SS_TRY(copy_lengths(given, start.data, longest, *lengths, total));
  SS_TRY(ss_indices_open(given->nodes, *total, given->flags, given->nodes_name, &listed));
  SS_TRY(SS_NEW(*nodes, *total));
  for (int64_t k = 0, at = 0; k < count; k++)
    for (const int64_t end = at + (*lengths)[k]; at < end; at++) {
      const int64_t node = ss_index_at(listed.data, given->flags, at);
      if (node < base || node - base >= bound)
        SS_TRY(SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                        "%s %" PRId64 " has node %" PRId64 ", but the nodes are %" PRId64
                        " to %" PRId64,
                        given->noun, k + base, node, base, bound - 1 + base));
      (*nodes)[at] = node - base;
    }
done:
  ss_free(start.copy);
  ss_free(listed.copy);
  return status;
}
