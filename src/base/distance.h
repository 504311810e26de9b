/* The edit distance by which a mistyped name finds the nearest. It needs only the C library, so the
 * program includes it too. */
#ifndef SS_BASE_DISTANCE_H
#define SS_BASE_DISTANCE_H

#include "src/base/range.h"

#include <ctype.h>
#include <string.h>

/* The restricted Damerau-Levenshtein distance: the insertions, deletions, replacements and swaps of
 * neighbours that turn the first `length` characters of `typed`, in lower case, into `known`. Only
 * the first 63 of each count. */
static inline int32_t ss_edit_distance(const char *typed, size_t length, const char *known) {
  enum { SIZE = 64 };
  const int32_t m = (int32_t)SS_MIN(length, SIZE - 1), n = (int32_t)strnlen(known, SIZE - 1);
  int32_t d[SIZE][SIZE] = {{0}}, a[SIZE] = {0};
  for (int32_t i = 0; i < m; i++)
    a[i] = tolower((unsigned char)typed[i]);
  for (int32_t i = 0; i <= m; i++)
    for (int32_t j = 0; j <= n; j++) {
      d[i][j] = i + j;
      if (i > 0 && j > 0)
        d[i][j] = SS_MIN(SS_MIN(d[i - 1][j], d[i][j - 1]) + 1,
                         d[i - 1][j - 1] + (a[i - 1] != known[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] == known[j - 2] && a[i - 2] == known[j - 1])
        d[i][j] = SS_MIN(d[i][j], d[i - 2][j - 2] + 1);
    }
  return d[m][n];
}

#endif
