/* Sparse matrices, and what can be done with a matrix of any kind.
 *
 * On a context of several ranks, each rank has a run of the rows, in the ranks' order, and indices
 * are global. Every call is then collective, except destroy and those that get sizes, statistics or
 * compressed rows; threads must make collective calls in the same order on all ranks. */
#ifndef STARSOLVE_MATRIX_H
#define STARSOLVE_MATRIX_H

#include <starsolve/core.h>
#include <starsolve/vector.h>

/** How the caller's arrays are laid out; combine them with |.
 * 0 means int32_t indices that count from 0, and every entry stored. */
enum starsolve_layout {
  STARSOLVE_INDEX64 = 1 << 0,   /**< both index arrays are int64_t */
  STARSOLVE_ONE_BASED = 1 << 1, /**< indices count from 1, in the arrays and in messages */
  STARSOLVE_LOWER = 1 << 2,     /**< only the lower triangle is stored: A(j,i) = conj(A(i,j)) */
  STARSOLVE_UPPER = 1 << 3,     /**< likewise, only the upper triangle */
  STARSOLVE_SYMMETRIC = 1 << 4, /**< with a triangle: A(j,i) = A(i,j), even if complex */
  STARSOLVE_SKEW = 1 << 5,      /**< with a triangle, without its diagonal: A(j,i) = -A(i,j) */
  STARSOLVE_OWN_SIZES = 1 << 6  /**< both sizes are this rank's shares, and not the totals */
};

/** Which matrix multiplies. */
typedef enum starsolve_transposition {
  STARSOLVE_PLAIN = 0,      /**< A */
  STARSOLVE_TRANSPOSED = 1, /**< A(j,i) */
  STARSOLVE_ADJOINT = 2     /**< conj(A(j,i)) */
} starsolve_transposition;

/** Creates a matrix from compressed rows: row i holds entries row_start[i] to row_start[i+1] - 1.
 * In all three forms, entries may come in any order, duplicates are summed and zeros are kept.
 * On several ranks, `rows` counts this rank's rows and `columns` all columns. These are spread like
 * the rows if the matrix is square, and otherwise evenly. */
STARSOLVE_API starsolve_status starsolve_matrix_create_csr(starsolve_context *context,
                                                           starsolve_scalar scalar, int64_t rows,
                                                           int64_t columns, const void *row_start,
                                                           const void *column_index,
                                                           const void *values, uint32_t layout,
                                                           starsolve_matrix **matrix);

/** Creates a matrix from compressed columns. On several ranks, `columns` counts this rank's columns
 * and `rows` all rows, which are spread like the columns or evenly. */
STARSOLVE_API starsolve_status
starsolve_matrix_create_csc(starsolve_context *context, starsolve_scalar scalar, int64_t rows,
                            int64_t columns, const void *column_start, const void *row_index,
                            const void *values, uint32_t layout, starsolve_matrix **matrix);

/** Creates a matrix from `entries` triples (row, column, value). On several ranks, both sizes are
 * totals, which are spread evenly, and any rank may give any entry. Duplicates are summed in the
 * order of the ranks, and within one in the order given. */
STARSOLVE_API starsolve_status starsolve_matrix_create_coo(
    starsolve_context *context, starsolve_scalar scalar, int64_t rows, int64_t columns,
    int64_t entries, const void *row_index, const void *column_index, const void *values,
    uint32_t layout, starsolve_matrix **matrix);

/** Creates a model problem: "lap2d:K", "lap3d:K" or "block3d:K", which are positive definite;
 * "shifted3d:K" or "saddle3d:K", which are symmetric and indefinite; or "convection3d:K", which is
 * unsymmetric. Ranks get even shares of the nodes. */
STARSOLVE_API starsolve_status starsolve_matrix_create_model(starsolve_context *context,
                                                             starsolve_scalar scalar,
                                                             const char *name,
                                                             starsolve_matrix **matrix);

/** Reads a Matrix Market, Harwell-Boeing or Rutherford-Boeing file, gzip or not; the content tells
 * which. Messages about the matrix then count from 1. The first rank reads, and the rows are
 * spread evenly. */
STARSOLVE_API starsolve_status starsolve_matrix_read(starsolve_context *context,
                                                     starsolve_scalar scalar, const char *path,
                                                     starsolve_matrix **matrix);

/** The same for the matrix of a linear system. Before it takes memory for the rows, it refuses one
 * that is not square, and one with fewer entries than rows, which is STARSOLVE_ERROR_SINGULAR
 * unless the context has singular=solve. */
STARSOLVE_API starsolve_status starsolve_matrix_read_for_solver(starsolve_context *context,
                                                                starsolve_scalar scalar,
                                                                const char *path,
                                                                starsolve_matrix **matrix);

/** Writes a Matrix Market coordinate file that reads back to the same bits, compressed if `path`
 * ends in ".gz". A matrix given as a triangle is written as one. A regular file is replaced whole
 * or not at all. The first rank writes. */
STARSOLVE_API starsolve_status starsolve_matrix_write(const starsolve_matrix *matrix,
                                                      const char *path);

/** Drops the caller's reference. */
STARSOLVE_API starsolve_status starsolve_matrix_destroy(starsolve_matrix *matrix);

/** The type, and this rank's rows and columns: the sizes of y and x in y = A x. Any output may be
 * NULL. */
STARSOLVE_API starsolve_status starsolve_matrix_get_shape(const starsolve_matrix *matrix,
                                                          starsolve_scalar *scalar, int64_t *rows,
                                                          int64_t *columns);

/** Where this rank's rows and columns start, counting from 0, and how many all ranks have. Any
 * output may be NULL. */
STARSOLVE_API starsolve_status starsolve_matrix_get_range(const starsolve_matrix *matrix,
                                                          int64_t *first_row, int64_t *first_column,
                                                          int64_t *total_rows,
                                                          int64_t *total_columns);

/** Reads a statistic: "nnz", the stored entries of both triangles after summing duplicates, on all
 * ranks; "nnz.own", those in this rank's rows; "entries", how many values
 * starsolve_matrix_set_values() takes on this rank. */
STARSOLVE_API starsolve_status starsolve_matrix_get_stat(const starsolve_matrix *matrix,
                                                         const char *name, double *value);

/** Copies out this rank's rows of a sparse matrix, sorted and with both triangles: rows + 1 starts,
 * "nnz.own" global columns and values. `layout` may hold STARSOLVE_INDEX64 and STARSOLVE_ONE_BASED.
 * Any output may be NULL. */
STARSOLVE_API starsolve_status starsolve_matrix_get_csr(const starsolve_matrix *matrix,
                                                        uint32_t layout, void *row_start,
                                                        void *column_index, void *values);

/** Replaces the values and keeps the pattern. `values` is laid out like the array the matrix was
 * created from; for a file or a model problem, like that of starsolve_matrix_get_csr().
 * Solvers of this matrix refactor at their next use, and report NaN or asymmetry then. */
STARSOLVE_API starsolve_status starsolve_matrix_set_values(starsolve_matrix *matrix,
                                                           const void *values);

/** y = A x, column by column. x and y must not overlap. */
STARSOLVE_API starsolve_status starsolve_matrix_apply(const starsolve_matrix *matrix,
                                                      const starsolve_vector *x,
                                                      starsolve_vector *y);

/** The same with A, its transpose or its adjoint. Unless a sparse matrix is known to equal that, it
 * keeps a transposed copy of itself from the first such call. */
STARSOLVE_API starsolve_status starsolve_matrix_apply_as(const starsolve_matrix *matrix,
                                                         starsolve_transposition transposition,
                                                         const starsolve_vector *x,
                                                         starsolve_vector *y);

/** r = b - A x. r must overlap neither x nor b. */
STARSOLVE_API starsolve_status starsolve_matrix_residual(const starsolve_matrix *matrix,
                                                         const starsolve_vector *b,
                                                         const starsolve_vector *x,
                                                         starsolve_vector *r);

/** The 1, infinity or Frobenius norm. An entry that is not finite is an error that names it. */
STARSOLVE_API starsolve_status starsolve_matrix_norm(const starsolve_matrix *matrix,
                                                     starsolve_norm norm, double *value);

/** Copies the diagonal of a square matrix into a vector of one column. */
STARSOLVE_API starsolve_status starsolve_matrix_get_diagonal(const starsolve_matrix *matrix,
                                                             starsolve_vector *diagonal);

/** Gives a reference to this rank's rows in this rank's columns, as a sparse matrix of one rank
 * with indices from 0. It shares the values, so it and its solvers follow every change. Only on one
 * rank, where a sparse matrix is its own block, can it be changed itself. */
STARSOLVE_API starsolve_status starsolve_matrix_get_block(const starsolve_matrix *matrix,
                                                          starsolve_matrix **block);

/** Multiplies every entry by a number. Solvers treat it as they do new values. */
STARSOLVE_API starsolve_status starsolve_matrix_scale(starsolve_matrix *matrix, double real,
                                                      double imaginary);

/** A(i,j) becomes left(i) A(i,j) right(j). Either vector may be NULL, for ones. A matrix given as a
 * triangle stays known as symmetric if it is real and `left` is `right`. */
STARSOLVE_API starsolve_status starsolve_matrix_scale_sides(starsolve_matrix *matrix,
                                                            const starsolve_vector *left,
                                                            const starsolve_vector *right);

/** Tells multigrid what a square matrix nearly annihilates, such as an elastic body's rigid
 * motions: the columns of `modes`, at most 32, which are copied. Each point has `point_size`
 * unknowns, which are consecutive rows of one rank. With `modes` NULL they are the constants, one
 * for each unknown of a point. Iterative solvers set up again at their next use. */
STARSOLVE_API starsolve_status starsolve_matrix_set_near_null_space(starsolve_matrix *matrix,
                                                                    int64_t point_size,
                                                                    const starsolve_vector *modes);

/** Declares the null space of a square matrix (STARSOLVE_PLAIN) or of its adjoint
 * (STARSOLVE_ADJOINT): the span of the columns of `basis`, at most 1024, which are copied. NULL
 * withdraws it. For a Hermitian matrix either serves for both. Every Krylov method then removes
 * from b its part along the adjoint's, refuses a system where that part exceeds the option
 * inconsistency, and gives the solution of least norm. Direct methods find the null space
 * themselves, and ignore this. */
STARSOLVE_API starsolve_status starsolve_matrix_set_null_space(
    starsolve_matrix *matrix, starsolve_transposition transposition, const starsolve_vector *basis);

/** Gives precond=field_split its two fields: for each of this rank's rows, 0 for the first, such as
 * a velocity, or 1 for the second, such as the pressure. The array is copied. NULL, on every rank,
 * returns to the options. */
STARSOLVE_API starsolve_status starsolve_matrix_set_fields(starsolve_matrix *matrix,
                                                           const int32_t *fields);

#endif
