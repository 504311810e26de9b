/* Minima, maxima and ranges of indices. */
#ifndef SS_BASE_RANGE_H
#define SS_BASE_RANGE_H

#include <stdint.h>

#define SS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SS_LENGTH(array) ((int32_t)(sizeof(array) / sizeof((array)[0])))

/* The indices from begin to end - 1. */
typedef struct ss_range {
  int32_t begin, end;
} ss_range;

static inline int32_t ss_range_size(ss_range range) {
  return range.end - range.begin;
}

/* How many of `count` sorted numbers are less than `value`, by a bisection without a branch. */
static inline int64_t ss_count_less(const int64_t *sorted, int64_t count, int64_t value) {
  int64_t low = 0;
  for (; count > 0; count /= 2)
    low += sorted[low + count / 2] < value ? count - count / 2 : 0;
  return low;
}

/* For qsort(). */
static inline int ss_compare_int64(const void *first, const void *second) {
  const int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
  return (a > b) - (a < b);
}

#endif
