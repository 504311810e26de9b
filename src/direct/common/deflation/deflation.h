/* What makes a solver of the factor of a singular or nearly singular sparse matrix.
 *
 * The factor is that of M = A + E, where E holds the replacements of null pivots and the rounding
 * errors. M^-1 is a good inverse except on a small subspace. Deflation finds that subspace, and
 * there works with A itself. Some of its directions are null; the others are called regular.
 *
 * All of it is done for the equilibrated matrix S = R A C. Side 0 is S, with the right subspace V,
 * and side 1 is S^H, with the left one, U. A Hermitian matrix has one side, which serves as both.
 *
 * Functions fail as those of block.h do. STARSOLVE_ERROR_TOLERANCE means that the subspace cannot
 * be resolved, and its detail says why. */
#ifndef SS_DIRECT_COMMON_DEFLATION_DEFLATION_H
#define SS_DIRECT_COMMON_DEFLATION_DEFLATION_H

#include "src/direct/common/deflation/block.h"
#include "src/direct/common/refine.h"

enum {
  SS_MOST_DEFLATED = 1024, /* directions */
  SS_DEFLATION_WIDTH = 32  /* the most columns of a work block */
};

/* The work blocks. All but the last two are the operators' own. */
enum { SS_WORK_X, SS_WORK_B, SS_WORK_R, SS_WORK_STEP, SS_WORK_IN, SS_WORK_OUT, SS_WORK_BLOCKS };

typedef struct ss_deflation {
  ss_algebra on;
  ss_refinement method; /* for M^-1 */
  int32_t sides;
  starsolve_matrix *adjoint;   /* A^H, if there are two sides */
  starsolve_vector *scales[2]; /* C and R, in powers of two */
  double middle[2];            /* the geometric mean of each one's extremes */

  /* Unknowns whose rows and columns are zero. The bases leave them out. */
  int32_t unused;
  bool *is_used;
  starsolve_vector *mask; /* NULL if there are none, or 0 for them and 1 for the others */

  /* V and U: `regular` columns, then `nullity` orthonormal ones. U^H S V is diagonal, and
   * `ritz_values` has its entries in the former. */
  starsolve_vector *bases[2], *ritz_values;
  int32_t regular, nullity;
  int32_t negative;                 /* eigenvalues of a Hermitian A, or -1 if in doubt */
  starsolve_vector *null_spaces[2]; /* NULL until needed: orthonormal in A's own units */

  starsolve_vector *work[SS_WORK_BLOCKS], *coefficients;
  starsolve_vector *norms; /* which a residual writes, and nothing reads */
  int64_t width;
  bool weighs; /* corrections weigh each row by its terms, as in solve.c */
} ss_deflation;

static inline int32_t ss_deflation_other(const ss_deflation *deflation, int32_t side) {
  return (side + 1) % deflation->sides;
}

static inline int32_t ss_deflation_side(const ss_deflation *deflation, ss_transposition how) {
  return (how != SS_PLAIN) % deflation->sides;
}

/* Of the whole null space. */
static inline int32_t ss_deflation_dimension(const ss_deflation *deflation) {
  return deflation->nullity + deflation->unused;
}

/* The directions that have not been found regular. There must be some. */
static inline ss_block ss_deflation_null(const ss_deflation *deflation, int32_t side) {
  return ss_block_columns(ss_block_of(deflation->bases[side]), deflation->regular,
                          deflation->nullity);
}

/* A work block with as many columns as `like`. */
static inline ss_block ss_deflation_work(const ss_deflation *deflation, int32_t which,
                                         ss_block like) {
  return ss_block_columns(ss_block_of(deflation->work[which]), 0, like.extent.columns);
}

static inline starsolve_status ss_deflation_give_up(void) {
  return SS_ERROR(STARSOLVE_ERROR_TOLERANCE,
                  "the rounding errors of its factor hide its null space");
}

/* deflation.c. The solver's state has the counts of the factor's pivots. */
starsolve_status ss_deflation_create(starsolve_solver *solver, const ss_refinement *method,
                                     ss_deflation **deflation);
void ss_deflation_destroy(ss_deflation *deflation);
/* The first column that has a fair share in the null space, from 0. */
int64_t ss_deflation_dependent_column(const ss_deflation *deflation);

/* unused.c. None of it is collective. */

/* The caller frees `is_used`. */
starsolve_status ss_find_used_unknowns(const starsolve_matrix *matrix, bool **is_used,
                                       int32_t *unused);
starsolve_status ss_deflation_find_unused(ss_deflation *deflation);
/* Zeroes the rows of unused unknowns. */
void ss_deflation_mask(const ss_deflation *deflation, ss_block x);
/* Puts their ones in the columns of a caller's basis that follow the first `nullity`. */
void ss_deflation_write_unit_vectors(const ss_deflation *deflation, const starsolve_vector *basis);

/* equilibrate.c: sets the scales. Not collective. */
starsolve_status ss_deflation_equilibrate(ss_deflation *deflation);

/* operators.c. Blocks have at most `width` columns, and a result may be an operand. */

/* Makes the work blocks fit the subspace, and sets `width` to `columns` or the most there can be.
 */
starsolve_status ss_deflation_reserve(ss_deflation *deflation, int64_t columns);
/* r = b - S x, where a NULL b is zero. */
void ss_deflation_residual(const ss_deflation *deflation, int32_t side, const ss_block *b,
                           ss_block x, ss_block r);
/* r = epsilon sign(u) |S| |v|, where a NULL u is positive. */
void ss_deflation_perturb(const ss_deflation *deflation, int32_t side, const ss_block *u,
                          ss_block v, ss_block r);
/* x = M^-1 b. */
void ss_deflation_solve(const ss_deflation *deflation, int32_t side, ss_block b, ss_block x);
/* basis^H x, in `coefficients`. */
ss_block ss_deflation_coefficients(const ss_deflation *deflation, ss_block basis, ss_block x);
/* x -= basis basis^H x. */
void ss_deflation_project(const ss_deflation *deflation, ss_block basis, ss_block x);
/* x = G b, for the generalized inverse G. b is destroyed, and is not x. */
void ss_deflation_invert(const ss_deflation *deflation, int32_t side, ss_block b, ss_block x);
/* x += G (b - S x), which leaves the correction in SS_WORK_OUT. */
void ss_deflation_correct(const ss_deflation *deflation, int32_t side, const ss_block *b,
                          ss_block x);

/* search.c: finds the subspace. */
starsolve_status ss_deflation_search(ss_deflation *deflation);

/* rank.c */

/* Starts afresh, and finds regular only the directions whose Ritz values are well above epsilon. */
starsolve_status ss_deflation_split_coarsely(ss_deflation *deflation);
/* After that: settles which directions are null. */
starsolve_status ss_deflation_settle_rank(ss_deflation *deflation);

/* inertia.c: sets `negative`. */
starsolve_status ss_deflation_count_negative(ss_deflation *deflation);

/* solve.c */

/* Makes null_spaces[side], unless it is there or the nullity is 0. */
starsolve_status ss_deflation_find_null_space(ss_deflation *deflation, int32_t side);
/* Changes `method`, so that it gives the solution of least norm for this many columns. */
starsolve_status ss_deflation_apply_to(ss_deflation *deflation, int64_t columns,
                                       ss_refinement *method);
/* Refuses a b that has more than the share `tolerance` outside the range of A, beyond rounding
 * errors. x is the result of refinement. */
starsolve_status ss_deflation_check_consistency(const ss_deflation *deflation, ss_transposition how,
                                                const starsolve_vector *b,
                                                const starsolve_vector *x, double tolerance);

#endif
