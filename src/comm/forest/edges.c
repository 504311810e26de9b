/* Sorts edges by a least-significant-digit radix sort. */
#include "src/comm/forest/edges.h"

#include "src/base/memory.h"

#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

static int32_t key_of(ss_forest_edge edge, ss_edge_key key) {
  return key == SS_BY_TARGET ? edge.to : edge.group;
}

static void sort_by_digit(const ss_forest_edge *source, int64_t count, ss_edge_key key,
                          int32_t shift, ss_forest_edge *target) {
  int64_t next[DIGITS + 1] = {0};
  for (int64_t q = 0; q < count; q++)
    next[(key_of(source[q], key) >> shift & (DIGITS - 1)) + 1]++;
  for (int32_t digit = 0; digit < DIGITS; digit++)
    next[digit + 1] += next[digit];
  for (int64_t q = 0; q < count; q++)
    target[next[key_of(source[q], key) >> shift & (DIGITS - 1)]++] = source[q];
}

starsolve_status ss_forest_sort_edges(ss_forest_edge *edges, int64_t count, ss_edge_key key) {
  int64_t largest = 0;
  bool sorted = true;
  for (int64_t q = 0; q < count; q++) {
    sorted &= key_of(edges[q], key) >= largest;
    largest = SS_MAX(largest, key_of(edges[q], key));
  }
  if (sorted)
    return STARSOLVE_SUCCESS;
  ss_forest_edge *spare = NULL, *current = edges;
  SS_CHECK(SS_NEW(spare, count));
  for (int32_t shift = 0; largest >> shift > 0; shift += DIGIT_BITS) {
    ss_forest_edge *other = current == edges ? spare : edges;
    sort_by_digit(current, count, key, shift, other);
    current = other;
  }
  if (current != edges)
    memcpy(edges, current, (size_t)count * sizeof *edges);
  ss_free(spare);
  return STARSOLVE_SUCCESS;
}
