/* Sparse matrices. */
#ifndef STARSOLVE_MATRIX_H
#define STARSOLVE_MATRIX_H

#include <starsolve/core.h>

/** How the caller's arrays are laid out; combine them with |.
 * 0 means int32_t indices that count from 0, and every entry stored. */
enum starsolve_layout {
  STARSOLVE_INDEX64 = 1 << 0,   /**< both index arrays are int64_t */
  STARSOLVE_ONE_BASED = 1 << 1, /**< indices count from 1, in the arrays and in messages */
  STARSOLVE_LOWER = 1 << 2,     /**< only the lower triangle is stored: A(j,i) = conj(A(i,j)) */
  STARSOLVE_UPPER = 1 << 3,     /**< likewise, only the upper triangle */
  STARSOLVE_SYMMETRIC = 1 << 4, /**< with a triangle: A(j,i) = A(i,j), even if complex */
  STARSOLVE_SKEW = 1 << 5       /**< with a triangle, without its diagonal: A(j,i) = -A(i,j) */
};

/** Creates a matrix from compressed rows: row i holds entries row_start[i] to row_start[i+1] - 1.
 * In all three forms, entries may come in any order, duplicates are summed and zeros are kept. */
STARSOLVE_API starsolve_status starsolve_matrix_create_csr(starsolve_context *context,
                                                           starsolve_scalar scalar, int64_t rows,
                                                           int64_t columns, const void *row_start,
                                                           const void *column_index,
                                                           const void *values, uint32_t layout,
                                                           starsolve_matrix **matrix);

/** Creates a matrix from compressed columns. */
STARSOLVE_API starsolve_status
starsolve_matrix_create_csc(starsolve_context *context, starsolve_scalar scalar, int64_t rows,
                            int64_t columns, const void *column_start, const void *row_index,
                            const void *values, uint32_t layout, starsolve_matrix **matrix);

/** Creates a matrix from `entries` triples (row, column, value). */
STARSOLVE_API starsolve_status starsolve_matrix_create_coo(
    starsolve_context *context, starsolve_scalar scalar, int64_t rows, int64_t columns,
    int64_t entries, const void *row_index, const void *column_index, const void *values,
    uint32_t layout, starsolve_matrix **matrix);

/** Creates a model problem: "lap2d:K", "lap3d:K" or "block3d:K". */
STARSOLVE_API starsolve_status starsolve_matrix_create_model(starsolve_context *context,
                                                             starsolve_scalar scalar,
                                                             const char *name,
                                                             starsolve_matrix **matrix);

/** Reads a Matrix Market, Harwell-Boeing or Rutherford-Boeing file, gzip or not; the content tells
 * which. Messages about the matrix then count from 1. */
STARSOLVE_API starsolve_status starsolve_matrix_read(starsolve_context *context,
                                                     starsolve_scalar scalar, const char *path,
                                                     starsolve_matrix **matrix);

/** Writes a Matrix Market coordinate file that reads back to the same bits, compressed if `path`
 * ends in ".gz". A matrix given as a triangle is written as one. A regular file is replaced whole
 * or not at all. */
STARSOLVE_API starsolve_status starsolve_matrix_write(const starsolve_matrix *matrix,
                                                      const char *path);

/** Drops the caller's reference. */
STARSOLVE_API starsolve_status starsolve_matrix_destroy(starsolve_matrix *matrix);

/** The type and the sizes. Any output may be NULL. */
STARSOLVE_API starsolve_status starsolve_matrix_get_shape(const starsolve_matrix *matrix,
                                                          starsolve_scalar *scalar, int64_t *rows,
                                                          int64_t *columns);

/** Reads a statistic: "nnz", the stored entries of both triangles after summing duplicates;
 * "entries", how many values starsolve_matrix_set_values() takes. */
STARSOLVE_API starsolve_status starsolve_matrix_get_stat(const starsolve_matrix *matrix,
                                                         const char *name, double *value);

/** Copies out both triangles as sorted compressed rows: rows + 1 starts, "nnz" columns and values.
 * `layout` may hold STARSOLVE_INDEX64 and STARSOLVE_ONE_BASED. Any output may be NULL. */
STARSOLVE_API starsolve_status starsolve_matrix_get_csr(const starsolve_matrix *matrix,
                                                        uint32_t layout, void *row_start,
                                                        void *column_index, void *values);

/** Replaces the values and keeps the pattern. `values` is laid out like the array the matrix was
 * created from; for a file or a model problem, like that of starsolve_matrix_get_csr().
 * Solvers of this matrix refactor at their next use, and report NaN or asymmetry then. */
STARSOLVE_API starsolve_status starsolve_matrix_set_values(starsolve_matrix *matrix,
                                                           const void *values);

/** y = A x, column by column. x and y are different vectors. */
STARSOLVE_API starsolve_status starsolve_matrix_apply(const starsolve_matrix *matrix,
                                                      const starsolve_vector *x,
                                                      starsolve_vector *y);

#endif
