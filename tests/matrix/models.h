/* The model problems as dense matrices by rows, from their definitions. K is one digit. */
#ifndef TESTS_MATRIX_MODELS_H
#define TESTS_MATRIX_MODELS_H

#include "tests/matrix/problem.h"

#include <lapacke.h>

static inline bool is_model(const char *name, const char *family) {
  return strncmp(name, family, strlen(family)) == 0;
}

static inline int64_t side_of(const char *name) {
  return name[strlen(name) - 1] - '0';
}

static inline double model_entry(const char *name, int64_t unknowns, int64_t i, int64_t j) {
  const int64_t side = side_of(name), u = i % unknowns, v = j % unknowns;
  int64_t at[3], step[3], sum = 0, most = 0;
  for (int64_t d = 0, p = i / unknowns, q = j / unknowns; d < 3; d++, p /= side, q /= side) {
    at[d] = p % side;
    step[d] = q % side - at[d];
    sum += llabs(step[d]);
    most = SS_MAX(most, llabs(step[d]));
  }
  if ((is_model(name, "block3d") ? most : sum) > 1)
    return 0;
  if (is_model(name, "saddle3d") && u < 3 && v == 3)
    return sum == 0 ? 1 : -(step[u] == 1);
  if (is_model(name, "saddle3d") && u == 3 && v < 3)
    return sum == 0 ? 1 : -(step[v] == -1);
  if (is_model(name, "saddle3d"))
    return -(u == v && u < 3);
  int64_t flow = 0;
  for (int d = 0; d < 3 && is_model(name, "convection3d"); d++)
    flow += 4 * step[d] * (at[(d + 1) % 3] - at[(d + 2) % 3]);
  return (double)flow / (double)(2 * side + 1) - 1;
}

static inline double *dense_model(const char *name, int64_t n, int64_t unknowns, double diagonal) {
  double *dense = zeroed(n * n, sizeof *dense);
  for (int64_t at = 0; at < n * n; at++) {
    const double entry = model_entry(name, unknowns, at / n, at % n);
    dense[at] = at / n == at % n && entry != 0 ? diagonal : entry;
  }
  return dense;
}

/* Whether the symmetric part has no eigenvalue near 0, and as many below as theory says. */
static inline bool has_known_inertia(const char *name, int64_t n, const double *dense) {
  const int64_t side = side_of(name);
  int64_t negative = is_model(name, "saddle3d") ? n / 4 : 0;
  for (int64_t mode = 0; mode < n && is_model(name, "shifted3d"); mode++) {
    double eigenvalue = 4.7;
    for (int64_t d = 0, rest = mode; d < 3; d++, rest /= side)
      eigenvalue -= 2 * cos(acos(-1) * (double)(rest % side + 1) / (double)(side + 1));
    negative += eigenvalue < 0;
  }
  double *part = zeroed(n * n + n, sizeof *part), *spectrum = part + n * n;
  for (int64_t at = 0; at < n * n; at++)
    part[at] = (dense[at] + dense[at % n * n + at / n]) / 2;
  bool known =
      !LAPACKE_dsyev(LAPACK_COL_MAJOR, 'N', 'L', (lapack_int)n, part, (lapack_int)n, spectrum);
  for (int64_t k = 0; k < n; k++)
    known = known && (k < negative ? spectrum[k] < -1e-3 : spectrum[k] > 1e-3);
  free(part);
  return known;
}

#endif
