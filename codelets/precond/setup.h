/* The arithmetic of the preconditioners' set-up, which runs on the host. */
#ifndef SS_CODELETS_PRECOND_SETUP_H
#define SS_CODELETS_PRECOND_SETUP_H

#include "src/base/scalar.h"
#include "src/task/jobs.h"

/* What stopped an elimination. */
typedef enum ss_pivot_fault {
  SS_PIVOT_FINE,
  SS_PIVOT_ZERO, /* to working precision */
  SS_PIVOT_NOT_POSITIVE,
  SS_PIVOT_NOT_FINITE
} ss_pivot_fault;

enum { SS_LARGEST_POINT = 32 };

/* Replaces a dense matrix B, stored by rows, with its inverse, stored by columns. If that must be
 * `definite`, and B is not, it is the inverse of |B|, the root of B^H B. */
ss_pivot_fault ss_point_invert(starsolve_scalar scalar, int32_t size, bool definite, void *values);

/* The positions of a row's entries that lie in its diagonal block. */
typedef struct ss_incomplete_row {
  int32_t begin, diagonal, end;
} ss_incomplete_row;

/* L D U on the pattern of a sparse matrix's diagonal blocks; L and U have unit diagonals. */
typedef struct ss_incomplete {
  starsolve_scalar scalar;
  const int32_t *start, *index;
  const void *given;
  ss_incomplete_row *rows;
  /* NULL, or the matrix is Hermitian, and this is the position of each entry's transpose. An entry
   * with none, -1, is left at zero. U is then L^H exactly, and D is replaced by its magnitude. */
  int32_t *mirror;
  bool positive; /* every pivot must be */
  /* NULL, or for each row 0, or what replaces its pivot if the elimination leaves that negligible.
   */
  const double *estimates;
  int32_t *where; /* a workspace, with an item for each row */
  void *values;   /* at the positions of `given`: L, -1 / D and U */
} ss_incomplete;

/* Factors one block, with its diagonal multiplied by 1 + shift. `row` is where it stopped. */
ss_pivot_fault ss_incomplete_factor(const ss_incomplete *factors, ss_range block, double shift,
                                    int32_t *row);

#endif
