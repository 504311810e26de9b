#include "src/comm/forest/links.h"

#include "src/base/memory.h"

#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

static int32_t key_of(ss_forest_edge link, ss_link_key key) {
  return key == SS_BY_TARGET ? link.to : link.group;
}

static void sort_by_digit(const ss_forest_edge *source, int64_t count, ss_link_key key,
                          int32_t shift, ss_forest_edge *target) {
  int64_t next[DIGITS + 1] = {0};
  for (int64_t q = 0; q < count; q++)
    next[(key_of(source[q], key) >> shift & (DIGITS - 1)) + 1]++;
  for (int32_t digit = 0; digit < DIGITS; digit++)
    next[digit + 1] += next[digit];
  for (int64_t q = 0; q < count; q++)
    target[next[key_of(source[q], key) >> shift & (DIGITS - 1)]++] = source[q];
}

starsolve_status ss_links_sort(ss_forest_edge *links, int64_t count, ss_link_key key) {
  int64_t largest = 0;
  bool sorted = true;
  for (int64_t q = 0; q < count; q++) {
    sorted &= key_of(links[q], key) >= largest;
    largest = SS_MAX(largest, key_of(links[q], key));
  }
  if (sorted)
    return STARSOLVE_SUCCESS;
  ss_forest_edge *spare = NULL, *current = links;
  SS_CHECK(SS_NEW(spare, count));
  for (int32_t shift = 0; largest >> shift > 0; shift += DIGIT_BITS) {
    ss_forest_edge *other = current == links ? spare : links;
    sort_by_digit(current, count, key, shift, other);
    current = other;
  }
  if (current != links)
    memcpy(links, current, (size_t)count * sizeof *links);
  ss_free(spare);
  return STARSOLVE_SUCCESS;
}
