/* The passes of the set-up are loops over independent items, such as rows. A header of passes is
 * compiled for the cores as C and for a GPU as CUDA, so the two make the same choices.
 *
 * Such a header may use the names of common/instantiate.h, and these, which items_cpu.h and
 * items.cuh define:
 *   SS_PASS, SS_HELPER         what a pass, and a function that it calls, are declared as
 *   SS_EACH(pass, count, work) calls pass(on, items) for runs that cover `count` items, which take
 *                              `work` steps in all; one thread has a whole item
 *   SS_EACH_IN_LANES(...)      the same, but on a GPU several threads share an item
 *   SS_SUM_UP(array, count)    replaces integers by their running sums, which stop at INT32_MAX
 *   SS_CLEAR(array, count)     zeroes values
 *   LANE, LANES                this thread among those of its item, and their number
 *   LANE_SUM(x), LANE_MAX(x)   over these threads, which must all ask
 *   RAISE(address, value)      an atomic maximum of unsigned integers
 *   TAKE_NEXT(address)         an atomic increment, which gives the number before it
 *   WIDEN(x), NARROW(x)        a WIDE and a T, from either or from a double */
#ifndef SS_CODELETS_AMG_ITEMS_H
#define SS_CODELETS_AMG_ITEMS_H

#include "codelets/sparse/arguments.h"
#include "src/base/range.h"

#include <string.h>

/* The first member of a task's arguments. The addresses of its buffers come next, in their order.
 */
typedef struct ss_operands {
  uint32_t present; /* a bit for each; the others stay NULL */
  starsolve_scalar scalar;
} ss_operands;

/* Copies a task's arguments to `on`, and fills in the addresses. */
static inline void ss_operands_bind(void *on, const void *arguments, size_t size,
                                    void *const *buffers) {
  char *address = (char *)memcpy(on, arguments, size) + sizeof(ss_operands);
  for (uint32_t left = ((const ss_operands *)on)->present; left;
       left >>= 1, address += sizeof *buffers)
    if (left & 1)
      memcpy(address, buffers++, sizeof *buffers);
}

/* The row that has entry p. */
SS_SHARED int32_t ss_row_of_entry(const int32_t *start, int32_t rows, int32_t p) {
  int32_t low = 0;
  for (int32_t count = rows; count > 1; count -= count / 2)
    low += start[low + count / 2] <= p ? count / 2 : 0;
  return low;
}

#endif
