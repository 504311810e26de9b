/* Template: the CPU kernel of dots. */
#include "codelets/vector/dot_cpu.h"

static void Typed(dots)(const void *arguments, void *const *columns, int64_t first, int32_t count,
                        ss_number *sums) {
  for (int32_t k = 1; k < ((const ss_panel_shape *)arguments)->count; k++)
    Typed(add_dot)(count, (const T *)columns[k] + first, (const T *)columns[0] + first,
                   &sums[k - 1]);
}
