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

#endif
