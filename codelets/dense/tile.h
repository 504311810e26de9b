/* Tiles, which are blocks of a column-major array, and the kernels that the dense codelets are
 * written in. There is a table of them for each scalar type on cores, and one for a GPU. */
#ifndef SS_CODELETS_DENSE_TILE_H
#define SS_CODELETS_DENSE_TILE_H

#include "codelets/common/portable.h"

#include <math.h>

typedef struct ss_tile {
  starsolve_scalar scalar;
  int32_t rows, columns, stride;
  void *values;
} ss_tile;

static inline ss_tile ss_tile_packed(starsolve_scalar scalar, int32_t rows, int32_t columns,
                                     void *values) {
  const ss_tile tile = {scalar, rows, columns, rows > 0 ? rows : 1, values};
  return tile;
}

/* These two take up to `count` of them, from `first` on. */
static inline ss_tile ss_tile_rows(ss_tile tile, int64_t first, int64_t count) {
  tile.values = (char *)tile.values + first * ss_scalar_size(tile.scalar);
  tile.rows = (int32_t)(count < tile.rows - first ? count : tile.rows - first);
  return tile;
}

static inline ss_tile ss_tile_columns(ss_tile tile, int64_t first, int64_t count) {
  tile.values = (char *)tile.values + first * tile.stride * ss_scalar_size(tile.scalar);
  tile.columns = (int32_t)(count < tile.columns - first ? count : tile.columns - first);
  return tile;
}

static inline ss_tile ss_tile_below(ss_tile tile, int32_t first) {
  return ss_tile_rows(tile, first, tile.rows);
}

typedef enum ss_tile_form { SS_AS_IS, SS_AS_TRANSPOSE, SS_AS_ADJOINT } ss_tile_form;

/* C = alpha A B + beta C, with A and B in the given forms. Beta is 0 or 1. */
typedef struct ss_tile_product {
  ss_tile_form a_form, b_form;
  double alpha, beta;
  ss_tile a, b, c;
} ss_tile_product;

/* B = L^-1 B or L^-H B, with L's diagonal or with ones; B = U^-1 B or U^-H B; or, on cores
 * alone, B = B L^-H. */
typedef enum ss_trsm_kind {
  SS_BY_LOWER,
  SS_BY_UNIT_LOWER,
  SS_BY_LOWER_ADJOINT,
  SS_BY_UNIT_LOWER_ADJOINT,
  SS_BY_UPPER,
  SS_BY_UPPER_ADJOINT,
  SS_RIGHT_BY_LOWER_ADJOINT
} ss_trsm_kind;

static inline bool ss_trsm_is_upper(ss_trsm_kind how) {
  return how == SS_BY_UPPER || how == SS_BY_UPPER_ADJOINT;
}

static inline bool ss_trsm_is_unit(ss_trsm_kind how) {
  return how == SS_BY_UNIT_LOWER || how == SS_BY_UNIT_LOWER_ADJOINT;
}

static inline bool ss_trsm_is_adjoint(ss_trsm_kind how) {
  return how != SS_BY_LOWER && how != SS_BY_UNIT_LOWER && how != SS_BY_UPPER;
}

/* What a panel's diagonal shows: the first pivot that failed, or the sum of log |pivot|. */
typedef struct ss_pivot_report {
  double log_sum;
  int32_t failed; /* -1 if none did */
  bool overflowed;
  double half_turns; /* the angle of the determinant over pi, with the swaps */
} ss_pivot_report;

/* Exact for a real number. */
SS_SHARED double ss_half_turns(double real, double imaginary) {
  return imaginary == 0 ? real < 0 : atan2(imaginary, real) / 3.14159265358979323846;
}

/* A panel of w columns keeps 3 w + 1 integers: LAPACK's pivots; the same as moves, which a GPU can
 * make at once; and LAPACK's status. Each group of SS_SWAP_GROUP swaps has its own moves: for its
 * swap k, row k takes the value of row moves[2 k], and row pivots[k] - 1 that of moves[2 k + 1]. */
enum { SS_SWAP_GROUP = 256 };

/* Finds the two moves of swap k, by undoing its group's swaps. */
SS_SHARED void ss_trace_swaps(const int32_t *pivots, int32_t width, int32_t k, int32_t *moves) {
  const int32_t first = k / SS_SWAP_GROUP * SS_SWAP_GROUP;
  int32_t upper = k, lower = pivots[k] - 1;
  for (int32_t s = first + SS_SWAP_GROUP < width ? first + SS_SWAP_GROUP : width; s-- > first;) {
    const int32_t other = pivots[s] - 1;
    upper = upper == s ? other : upper == other ? s : upper;
    lower = lower == s ? other : lower == other ? s : lower;
  }
  moves[0] = upper;
  moves[1] = lower;
}

/* Each takes the worker, which is NULL on a core. An empty tile is fine. */
typedef struct ss_tile_kernels {
  starsolve_status (*multiply)(ss_device_worker *worker, ss_tile_product product);
  /* The lower triangle of C -= A A^H. The upper one is undefined afterwards. */
  starsolve_status (*herk)(ss_device_worker *worker, ss_tile a, ss_tile c);
  /* A triangular solve, in place. */
  starsolve_status (*trsm)(ss_device_worker *worker, ss_trsm_kind how, ss_tile triangle, ss_tile b);
  /* P A = L U for a tall tile, or [A11; A21] = [L11; L21] L11^H. The latter may also overwrite the
   * padding of each column, up to the stride. */
  starsolve_status (*factor)(ss_device_worker *worker, bool pivoted, ss_tile a, int32_t *pivots,
                             void *workspace, ss_pivot_report *report);
  /* B = P B, or P^T B to `undo`, for the pivots of a panel of `width` columns. */
  starsolve_status (*swap)(ss_device_worker *worker, bool undo, const int32_t *pivots,
                           int32_t width, ss_tile b);
  /* B = A, or B += A. */
  starsolve_status (*copy)(ss_device_worker *worker, bool add, ss_tile a, ss_tile b);
  /* B = conj(B). */
  starsolve_status (*conjugate)(ss_device_worker *worker, ss_tile b);
} ss_tile_kernels;

const ss_tile_kernels *ss_tile_kernels_for(const ss_device_worker *worker, starsolve_scalar scalar);

/* The triangular solve on the calling core alone. */
void ss_tile_trsm(ss_trsm_kind how, ss_tile triangle, ss_tile b);

SS_C_LINKAGE const ss_tile_kernels *ss_tile_cuda_kernels(void);

/* The bytes of workspace that a GPU needs for the LU of a tile of this shape. */
SS_C_LINKAGE starsolve_status ss_tile_cuda_workspace(ss_device_worker *worker, ss_tile a,
                                                     int64_t *bytes);

#endif
