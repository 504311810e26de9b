/* The preconditioners' operations. Those on columns submit one task for each block. Their `scale`
 * is an inverse diagonal S, or NULL for the identity. */
#ifndef SS_CODELETS_PRECOND_H
#define SS_CODELETS_PRECOND_H

#include "codelets/precond/arguments.h"
#include "src/runtime/task.h"

/* scale = 1 / diagonal, or 1 / |diagonal|; but 1 for an entry that is zero or too small to invert.
 */
starsolve_status ss_reciprocal_submit(ss_queue queue, bool of_magnitudes, const ss_column *diagonal,
                                      const ss_column *scale);

/* next = current + momentum (current - previous) + weight S (b - product). */
typedef struct ss_relaxation {
  double momentum, weight;
  const ss_column *scale, *b;
  const ss_column *current, *product; /* both NULL for zero */
  const ss_column *previous;          /* NULL for zero, as it must be without `current` */
  const ss_column *next;              /* may be `current` or `previous` */
} ss_relaxation;

starsolve_status ss_relax_submit(ss_queue queue, ss_relaxation step);

#endif
