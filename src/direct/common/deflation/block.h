/* Linear algebra on blocks of columns, which are whole on every rank of a solver's group.
 *
 * A function without a status only submits tasks, and leaves its failure in the solver's sequence.
 * The others are collective and agreed. Where they wait, they report such a failure. */
#ifndef SS_DIRECT_COMMON_DEFLATION_BLOCK_H
#define SS_DIRECT_COMMON_DEFLATION_BLOCK_H

#include "codelets/dense/tile.h"
#include "src/base/memory.h"
#include "src/direct/common/state.h"

#include <complex.h>

typedef struct ss_block {
  ss_extent extent;
  ss_panel panel;
} ss_block;

/* Where the work goes. */
typedef struct ss_algebra {
  starsolve_solver *solver;
  ss_queue queue;
} ss_algebra;

static inline ss_block ss_block_of(const starsolve_vector *vector) {
  return (ss_block){ss_vector_extent(vector), ss_vector_panel(vector)};
}

/* Up to `count` of them, from `first` on. */
static inline ss_block ss_block_columns(ss_block block, int64_t first, int64_t count) {
  const int64_t pitch = block.panel.stride * ss_scalar_size(block.extent.scalar);
  count = SS_MIN(count, block.extent.columns - first);
  if (count < block.extent.columns)
    block.panel.span = ss_span_within(block.panel.span, first * pitch);
  block.extent.columns = count;
  return block;
}

/* Creates a vector of the matrix's type, unless `*kept` has this shape. */
starsolve_status ss_block_keep(ss_algebra on, int64_t rows, int64_t columns,
                               starsolve_vector **kept);
/* Fills a vector with numbers between -size and size. */
void ss_block_draw(uint64_t *state, double size, const starsolve_vector *vector);

void ss_block_fill(ss_algebra on, double value, ss_block y);
/* y = a x + b y. */
void ss_block_add(ss_algebra on, double a, ss_block x, double b, ss_block y);
/* y = x, with each row multiplied or divided by its entry of `diagonal`. */
void ss_block_scale(ss_algebra on, ss_pointwise operation, ss_block x,
                    const starsolve_vector *diagonal, ss_block y);
/* c = a^H b. */
void ss_block_inner(ss_algebra on, ss_block a, ss_block b, ss_block c);
/* c = alpha a b + beta c, where beta is 0 or 1. */
void ss_block_multiply(ss_algebra on, double alpha, ss_block a, ss_block b, double beta,
                       ss_block c);

/* For each column: the 2-norm; the real part of x^H y. */
starsolve_status ss_block_norms(ss_algebra on, ss_block x, double *norms);
starsolve_status ss_block_dots(ss_algebra on, ss_block x, ss_block y, double *dots);

/* A small matrix as  left diag(values) right^H,  with the values in falling magnitude: its singular
 * values or, if it is Hermitian, its eigenvalues. */
typedef struct ss_decomposition {
  double *values;
  double complex *vectors[2]; /* right and left, by columns; only the first if Hermitian */
} ss_decomposition;

typedef enum ss_decomposing {
  SS_GENERAL_MATRIX,
  SS_HERMITIAN_MATRIX,
  /* D H D for the diagonal D that equilibrates a Hermitian H. It has the inertia of H, and resolves
   * the small eigenvalues of a graded one. The vectors are multiplied by D. */
  SS_GRADED_MATRIX,
  SS_GRAM_MATRIX /* the same, with the D that makes the diagonal 1 */
} ss_decomposing;

/* decompose.c. Values that have overflowed give STARSOLVE_ERROR_TOLERANCE. Free the result even
 * after a failure. */
starsolve_status ss_decompose(ss_algebra on, const starsolve_vector *matrix, ss_decomposing how,
                              ss_decomposition *found);
void ss_decomposition_free(ss_decomposition *found);

/* Decomposes x^H y. */
starsolve_status ss_block_decompose(ss_algebra on, ss_block x, ss_block y, ss_decomposing how,
                                    ss_decomposition *found);
/* y = x W, for a matrix W on the host, by columns. y may be x. */
starsolve_status ss_block_transform(ss_algebra on, ss_block x, const double complex *w, ss_block y);
/* One pass of SVQB (Stathopoulos and Wu). The columns come out orthonormal if they `were_near`
 * that. Otherwise their condition number has shrunk by up to the root of epsilon. */
starsolve_status ss_block_orthonormalize(ss_algebra on, ss_block x, bool *were_near);

#endif
