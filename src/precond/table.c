/* The table of preconditioners. */
#include "src/base/memory.h"
#include "src/precond/precond.h"

/* X(NAME) stands for ss_NAME_precond. */
// clang-format off
#define PRECONDITIONERS(X) \
  X(jacobi) \
  X(point_block) \
  X(chebyshev) \
  X(ic) \
  X(ilu) \
  X(block_jacobi) \
  X(amg) \
  X(pmg) \
  X(field_split)
// clang-format on

#define DECLARE(name) extern const ss_precond ss_##name##_precond;
#define ADDRESS(name) &ss_##name##_precond,
PRECONDITIONERS(DECLARE)
static const ss_precond none = {.name = "none"};
static const ss_precond *const table[] = {&none, PRECONDITIONERS(ADDRESS)};

const ss_precond *ss_precond_of(int32_t value) {
  return value > SS_PRECOND_AUTO && value <= SS_LENGTH(table) ? table[value - 1] : NULL;
}

const ss_precond *ss_precond_for(const starsolve_matrix *matrix) {
  const ss_precond *best = &none;
  for (int32_t k = 0; k < SS_LENGTH(table); k++)
    if (table[k]->preference > best->preference && ss_precond_suits(table[k], matrix))
      best = table[k];
  return best;
}
