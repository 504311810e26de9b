/* What the generators of CPU and of CUDA kernels have in common. */
#ifndef SS_OPERATOR_GENERATOR_GENERATOR_H
#define SS_OPERATOR_GENERATOR_GENERATOR_H

#include "codelets/operator/kernel.h"
#include "src/jit/sources.h"

#include <math.h>

typedef struct ss_constant {
  const char *name;
  int64_t value;
} ss_constant;

/* Writes `before` name `between` value `after`, for each constant. */
static inline void ss_emit_constants(ss_text *text, const char *before, const char *between,
                                     const char *after, int32_t count,
                                     const ss_constant constants[]) {
  for (int32_t i = 0; i < count; i++)
    ss_text_add(text, "%s%s%s%lld%s", before, constants[i].name, between,
                (long long)constants[i].value, after);
}

/* Whether it is a hexahedron's basis whose functions of one direction are (1 - x) / 2 and (1 + x)
 * / 2. */
static inline bool ss_is_trilinear(const ss_tables *basis) {
  bool linear = basis->dimension == 3 && basis->nodes_1d == 2;
  for (int64_t q = 0; linear && q < basis->points_1d; q++)
    linear = fabs(basis->values[2 * q] + basis->values[2 * q + 1] - 1) < 1e-14 &&
             (!basis->derivatives || fabs(basis->derivatives[2 * q + 1] - 0.5) < 1e-14);
  return linear;
}

#endif
