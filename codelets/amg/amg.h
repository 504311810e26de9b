/* The set-up of smoothed aggregation, and the sparse products and transposes that it takes. The
 * patterns and the aggregates are the same on cores and GPUs, and no result depends on the order in
 * which threads run. */
#ifndef SS_CODELETS_AMG_H
#define SS_CODELETS_AMG_H

#include "codelets/amg/arguments.h"
#include "src/task/task.h"

/* Sorted compressed rows, whose entries are blocks of 1 x `width` values. */
typedef struct ss_block_rows {
  starsolve_scalar scalar;
  int32_t rows, columns, nnz, width;
  ss_slab start, index, values;
} ss_block_rows;

/* Writes SS_FINDINGS uint64_t about a square matrix. `tolerance` is that of A(i,j) - conj(A(j,i)),
 * against A(j,i) and A(j,j), or negative to leave them out. */
starsolve_status ss_survey_submit(ss_queue queue, const ss_block_rows *matrix, double tolerance,
                                  ss_slab findings);

/* Writes a uint64_t, which is 0 only if these are sorted rows without duplicates, within the
 * sizes, whose values are finite. The indices may be anything. */
starsolve_status ss_check_rows_submit(ss_queue queue, const ss_block_rows *matrix,
                                      ss_slab is_faulty);

/* Of doubles that are not negative: writes the bits of the largest, and the complement of those of
 * the least. Both are 0 if there are none. */
starsolve_status ss_extremes_submit(ss_queue queue, int32_t count, ss_slab numbers, ss_slab bits);

/* Lanczos's method on A S, where S is a positive diagonal, or NULL for the identity. */
typedef struct ss_lanczos {
  const ss_column *scale;
  int64_t first_row;
  ss_column basis[2], scaled, product; /* the caller multiplies `scaled` by A before an odd slot */
  ss_slab tables[SS_MOST_BLOCKS];      /* of doubles */
} ss_lanczos;

/* Sets a slot of each block's table to the block's part of a sum. The earlier slots must have the
 * whole sums. */
starsolve_status ss_lanczos_submit(ss_queue queue, const ss_lanczos *work, int32_t slot);

/* A level's rows, and what is known of them. Columns from `rows` on are ghosts. */
typedef struct ss_level_rows {
  ss_block_rows matrix;
  int32_t point_size, mode_count;
  ss_slab ghosts; /* NULL, or their global numbers */
  ss_slab modes;  /* columns of `rows` values, or NULL for constants; a lone one has ghosts */
  ss_slab inverse_roots; /* a double for each column: 1 / sqrt |A(j,j)| */
  ss_slab strength;      /* a byte for each entry */
  ss_slab aggregate;     /* of each point */
  double threshold;
} ss_level_rows;

/* Sets the inverse roots of the own columns. */
starsolve_status ss_inverse_roots_submit(ss_queue queue, const ss_level_rows *level);

/* Sets the strength, and makes each point isolated or free. */
starsolve_status ss_strength_submit(ss_queue queue, const ss_level_rows *level);

/* The step of damped Jacobi that smooths the prolongation: row i has centre(i) on the diagonal,
 * and weight(i) times the other entries of the filtered matrix. */
typedef struct ss_jacobi_step {
  ss_slab weight, centre;
} ss_jacobi_step;

/* The step's omega is damping / largest, where that is about the largest eigenvalue of D^-1 A.
 * `drift` is NULL, or gets an ss_drift. */
starsolve_status ss_jacobi_weights_submit(ss_queue queue, const ss_level_rows *level,
                                          double damping, double largest, ss_jacobi_step step,
                                          ss_slab drift);

/* For each entry of both matrices `neighbours` has an int32_t, and `weights` a byte. For each point
 * `bids` has a uint64_t, `stands` a byte and the others an int32_t. */
typedef struct ss_aggregate_workspace {
  ss_slab neighbours, degree, joined, bids, weights, stands;
} ss_aggregate_workspace;

/* Puts every free point in an aggregate of this rank's points. Sets the starts of the tentative
 * prolongation's rows, and an ss_aggregate_totals. `adjoint` is NULL, or its strong entries count
 * too. */
starsolve_status ss_aggregate_submit(ss_queue queue, const ss_level_rows *level,
                                     const ss_level_rows *adjoint, ss_aggregate_workspace workspace,
                                     ss_slab tentative_start, ss_slab totals);

/* Makes T the modes, in the columns of each row's aggregate. */
starsolve_status ss_restrict_modes_submit(ss_queue queue, const ss_level_rows *level,
                                          const ss_block_rows *tentative);

/* Gives that T orthonormal or zero columns, and finds C, by columns, such that T C is what T was.
 * `members` is the pattern of its transpose. */
starsolve_status ss_factor_modes_submit(ss_queue queue, const ss_block_rows *tentative,
                                        const ss_block_rows *members, ss_slab coarse_modes);

/* Makes the diagonal 1 where T has a column of zeros, and real if the matrix is `hermitian`. */
starsolve_status ss_coarse_diagonal_submit(ss_queue queue, const ss_block_rows *coarse,
                                           int32_t mode_count, ss_slab coarse_modes,
                                           bool hermitian);

/* The inverse of a Hermitian matrix, less `shift` times the larger of its diagonal and of `sizes`,
 * which may be NULL. The workspace has two dense matrices in double precision. The int32_t
 * `has_failed` tells whether a pivot was not positive. */
starsolve_status ss_invert_level_submit(ss_queue queue, const ss_block_rows *matrix, double shift,
                                        ss_slab sizes, ss_slab workspace,
                                        const ss_block_rows *inverse, ss_slab has_failed);

/* The pattern of the transpose, by blocks. `slots` has an int32_t for each entry, and `cursors` for
 * each column. */
starsolve_status ss_transpose_submit(ss_queue queue, const ss_block_rows *matrix,
                                     const ss_block_rows *result, ss_slab slots, ss_slab cursors);

/* The pattern of single entries, if each entry is a block of height x width. */
starsolve_status ss_expand_submit(ss_queue queue, const ss_block_rows *matrix, int32_t height,
                                  int32_t width, const ss_block_rows *result);

/* The values of the adjoint, or of minus that, whose pattern of single entries is known. */
starsolve_status ss_adjoint_submit(ss_queue queue, const ss_block_rows *matrix, bool negates,
                                   const ss_block_rows *result);

static inline int32_t ss_tiled_runs(int32_t rows) {
  return rows / SS_TILED_RUN + (rows % SS_TILED_RUN > 0);
}

/* A tile is full of rows, or ends a run, or has with the next row more entries than fit. */
static inline int64_t ss_most_tiles(int32_t rows, int32_t nnz) {
  return rows / SS_CSR_TILE_ROWS + ss_tiled_runs(rows) +
         2 * (int64_t)nnz / (SS_CSR_TILE_ENTRIES - SS_CSR_TILE_ALIGNMENT);
}

/* The tiles of ss_csr with their end, and an ss_tile_totals. `run_start` is a workspace of an
 * int32_t for each run, and one more. */
starsolve_status ss_tiles_submit(ss_queue queue, const ss_block_rows *matrix, ss_slab run_start,
                                 ss_slab tiles, ss_slab totals);

/* left times right, where the entries of `left` are single. */
typedef struct ss_sparse_product {
  const ss_block_rows *left, *right;
  /* NULL, or left's entries whose strength is below `least` are left out. */
  ss_slab strength;
  uint8_t least;
  ss_jacobi_step step; /* both NULL, or `left` stands for this step */
} ss_sparse_product;

/* The cores need a workspace of an int32_t for each column, so many times over. */
int32_t ss_sparse_product_parts(ss_queue queue, const ss_sparse_product *product);

/* The stages set the result's starts, its indices and its values. The first also writes the number
 * of its entries to `total`, or INT32_MAX if they are more. */
starsolve_status ss_sparse_product_submit(ss_queue queue, const ss_sparse_product *product,
                                          ss_product_stage stage, const ss_block_rows *result,
                                          ss_slab workspace, ss_slab total);

#endif
