/* Dense matrices. The calls of matrix.h and solver.h take them too. */
#ifndef STARSOLVE_DENSE_H
#define STARSOLVE_DENSE_H

#include <starsolve/matrix.h>

/** A layout flag for dense arrays: the values of a row lie together, as in C, and not those of a
 * column, as in LAPACK. */
#define STARSOLVE_ROW_MAJOR (1 << 8)

/** Creates a dense matrix on a context of one rank. A(i,j) is values[i + j * stride], or with
 * STARSOLVE_ROW_MAJOR values[i * stride + j]. A stride of 0 means that there are no gaps.
 *
 * With STARSOLVE_LOWER or STARSOLVE_UPPER the array keeps its full size, and what it holds outside
 * that triangle does not matter; with STARSOLVE_SKEW, neither does its diagonal.
 * STARSOLVE_ONE_BASED sets the numbering in messages.
 * starsolve_matrix_set_values() takes an array of the same stride and layout. */
STARSOLVE_API starsolve_status starsolve_matrix_create_dense(starsolve_context *context,
                                                             starsolve_scalar scalar, int64_t rows,
                                                             int64_t columns, int64_t stride,
                                                             const void *values, uint32_t layout,
                                                             starsolve_matrix **matrix);

/** Copies out every value of a dense matrix. `layout` is 0 or STARSOLVE_ROW_MAJOR. */
STARSOLVE_API starsolve_status starsolve_matrix_get_dense(const starsolve_matrix *matrix,
                                                          uint32_t layout, int64_t stride,
                                                          void *values);

#endif
