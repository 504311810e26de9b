/* What a direct solver's factorization can tell: its factors, the condition number, the
 * diagonal of the inverse, and the null space.
 *
 * Each call first factors the matrix's present values, unless that is done, and fails as that does.
 * A solver with precision=mixed moves to full precision, and stays there until its options change.
 * LDL and LU may factor once more, if the values have changed since they were scaled.
 * An iterative solver gives STARSOLVE_ERROR_STATE. On several ranks every call is collective. */
#ifndef STARSOLVE_FACTORS_H
#define STARSOLVE_FACTORS_H

#include <starsolve/matrix.h>
#include <starsolve/solver.h>

/** The factors of  P A Q = L D U,  for every direct method.
 *
 * With "cholesky" and "ldlt", Q is P^T and U is L^H, or L^T if A is complex symmetric. With
 * "cholesky", D is diagonal and positive, and the Cholesky factor is L D^(1/2). New values may
 * change P and Q too. */
typedef enum starsolve_factor {
  STARSOLVE_FACTOR_P = 1, /**< a permutation */
  STARSOLVE_FACTOR_L = 2, /**< lower triangular, with ones on its diagonal */
  STARSOLVE_FACTOR_D = 3, /**< diagonal; with "ldlt" it may have 2 x 2 blocks, where L has I */
  STARSOLVE_FACTOR_U = 4, /**< upper triangular, with ones on its diagonal */
  STARSOLVE_FACTOR_Q = 5  /**< a permutation */
} starsolve_factor;

/** Copies a factor into a new matrix, with the type and the spread of A. It is sparse, even
 * if A is dense, and stores no zero. */
STARSOLVE_API starsolve_status starsolve_solver_get_factor(starsolve_solver *solver,
                                                           starsolve_factor factor,
                                                           starsolve_matrix **matrix);

/** Copies out P and Q as lists: entry (i,j) of P A Q is A(rows[i], columns[j]). Each rank gets the
 * part for its own rows. `layout` may hold STARSOLVE_INDEX64 and STARSOLVE_ONE_BASED. Either output
 * may be NULL. */
STARSOLVE_API starsolve_status starsolve_solver_get_permutations(starsolve_solver *solver,
                                                                 uint32_t layout, void *rows,
                                                                 void *columns);

/** Solves F x = b for every column of b, where F is one factor, its transpose or its adjoint.
 * x may be b. Unlike a whole solve, this one is neither checked nor refined. */
STARSOLVE_API starsolve_status starsolve_solver_solve_factor(starsolve_solver *solver,
                                                             starsolve_factor factor,
                                                             starsolve_transposition transposition,
                                                             const starsolve_vector *b,
                                                             starsolve_vector *x);

/** Estimates |A| |A^-1| in the 1-norm or the infinity norm, with at most eleven solves. Apart from
 * rounding the estimate is never too large, and it is rarely under a third of the truth. It is
 * infinite if a solution overflows. */
STARSOLVE_API starsolve_status starsolve_solver_estimate_condition(starsolve_solver *solver,
                                                                   starsolve_norm norm,
                                                                   double *condition);

/** Computes the diagonal of A^-1 into a vector of one column. For a sparse matrix that takes about
 * twice the flops of the factorization, or far more if LU's matrix lacks much of its diagonal.
 *
 * Where LDL or LU has taken small pivots, some values are compared with checked solves. If they
 * differ in the first half of their digits, even with a second and more careful factorization, the
 * vector is set and the status is STARSOLVE_ERROR_TOLERANCE. */
STARSOLVE_API starsolve_status starsolve_solver_get_inverse_diagonal(starsolve_solver *solver,
                                                                     starsolve_vector *diagonal);

/** Creates a vector whose columns are an orthonormal basis of the null space of A, of its transpose
 * or of its adjoint. It has n - rank columns, so none if A is nonsingular. The call works whatever
 * the option singular is, and after a refusal it uses the factor that was refused. A null space of
 * over 1024 dimensions, apart from unknowns whose rows and columns are zero, gives
 * STARSOLVE_ERROR_SINGULAR. */
STARSOLVE_API starsolve_status starsolve_solver_get_null_space(
    starsolve_solver *solver, starsolve_transposition transposition, starsolve_vector **basis);

#endif
