/* The preconditioners' operations. Those on columns submit one task for each block. Their `scale`
 * is an inverse diagonal S, or NULL for the identity. */
#ifndef SS_CODELETS_PRECOND_H
#define SS_CODELETS_PRECOND_H

#include "codelets/precond/arguments.h"
#include "codelets/sparse/sparse.h"
#include "src/task/task.h"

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

/* Multiplies each `size` rows of x by a square matrix. Those of a block lie in one of `matrices`,
 * one after another, each stored by columns. */
starsolve_status ss_points_submit(ss_queue queue, int32_t size, const ss_slab *matrices,
                                  const ss_column *x, const ss_column *y);

/* v(i) = a fixed random number for the row first_row + i, over the root of |S(i)|. */
starsolve_status ss_seed_submit(ss_queue queue, int64_t first_row, const ss_column *scale,
                                const ss_column *v);

/* w = source - factor v, and then u^H |S| w, as an ss_number for each block. Any of the four may be
 * the same column, but u must have a value already. */
typedef struct ss_projection {
  ss_number factor;
  const ss_column *scale, *source, *v, *w, *u;
} ss_projection;

starsolve_status ss_project_submit(ss_queue queue, ss_projection step, const ss_slab *sums);

/* Both slabs of sizes hold values of the matrices' type, one for each row of their level. */
starsolve_status ss_coarse_sizes_submit(ss_queue queue, ss_null_range null,
                                        const ss_csr *restriction, ss_slab fine_sizes,
                                        const ss_csr *coarse, ss_slab sizes);

typedef struct ss_sweeps {
  ss_sweeps_shape shape;
  ss_slab tables[SS_SWEEP_TABLES], work;
} ss_sweeps;

/* Solves with both triangles, for one block. */
starsolve_status ss_sweeps_submit(ss_queue queue, const ss_sweeps *sweeps, ss_span b, ss_span x);

#endif
