/* The table of Krylov methods. */
#include "src/base/memory.h"
#include "src/krylov/krylov.h"

/* X(NAME) stands for ss_NAME_method. method=auto takes the first for the matrix's class. */
// clang-format off
#define METHODS(X) \
  X(cg) \
  X(minres) \
  X(gmres) \
  X(fgmres) \
  X(bicgstab)
// clang-format on

#define DECLARE(name) extern const ss_krylov_method ss_##name##_method;
#define ADDRESS(name) &ss_##name##_method,
METHODS(DECLARE)
static const ss_krylov_method *const table[] = {METHODS(ADDRESS)};

const ss_krylov_method *ss_krylov_method_of(int32_t value) {
  const int32_t index = value - SS_METHOD_FIRST_KRYLOV;
  return index >= 0 && index < SS_LENGTH(table) ? table[index] : NULL;
}

const ss_krylov_method *ss_krylov_method_for(ss_matrix_class matrix) {
  int32_t index = 0;
  while (index < SS_LENGTH(table) - 1 && table[index]->needs != matrix)
    index++;
  return table[index];
}
