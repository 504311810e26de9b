/* A factorization in the form of the textbooks,  P A Q = T0 D T1^H,  with unit lower triangles T0
 * and T1. If the matrix is complex symmetric, read every adjoint here as a transpose.
 *
 * What is stored differs from that by block-diagonal matrices C0 and C1, which take in the scales
 * and the roots of the pivots. With P0 = P and P1 = Q^T, for each side s:
 *   D = C0 S C1^H,   the forward sweep is W = Cs^-1 Ts^-1 Ps,   the backward sweep is W^H S. */
#ifndef SS_DIRECT_QUERY_EXPORT_H
#define SS_DIRECT_QUERY_EXPORT_H

#include "src/base/scalar_complex.h"
#include "src/direct/numeric/factor.h"
#include "src/direct/plan/distribution.h"
#include "src/engine/engine.h"

/* Row k of a block-diagonal matrix: the entries in column k and in the column of k's partner. */
typedef struct ss_block_row {
  double complex own, other;
} ss_block_row;

typedef struct ss_pivot_side {
  int32_t *order; /* the row or the column of A that each pivot is in */
  int32_t *place; /* where that was in the plan's order */
  ss_block_row *c;
} ss_pivot_side;

/* All but the triangles, on the host, and whole on every rank. */
typedef struct ss_pivot_table {
  ss_form form;
  int32_t n;
  int32_t *partner; /* in a 2 x 2 block, or else the pivot itself */
  int8_t *signs;
  ss_pivot_side sides[2]; /* the same arrays, unless the form has two */
} ss_pivot_table;

static inline double complex ss_form_mirror(ss_form form, double complex value) {
  return form == SS_LDLT ? value : conj(value);
}

/* The order and the scales of A's rows, on side 0, or of its columns. */
static inline const int32_t *ss_plan_side_order(const ss_factor_plan *plan, int32_t side) {
  return plan->form == SS_LU && side == 0 ? plan->row_order : plan->order;
}

static inline double ss_plan_side_scale(const ss_factor_plan *plan, int32_t side, int32_t index) {
  return plan->form == SS_CHOLESKY ? 1 : plan->scales[(int64_t)side * plan->n + index];
}

/* Where a front keeps its column j: row i of it is at `offset` + i in the part. */
typedef struct ss_stored_column {
  int32_t part, stride;
  int64_t offset;
} ss_stored_column;

static inline ss_stored_column ss_plan_column(const ss_factor_plan *plan, int32_t f, int32_t j) {
  const ss_front *front = &plan->fronts[f];
  const ss_front_cluster *cluster = &plan->clusters[plan->tree[f].cluster];
  const int32_t panel = j / cluster->panel_width, top = panel * cluster->panel_width;
  const int32_t stride = front->rows - top;
  return (ss_stored_column){cluster->factor.begin + panel, stride,
                            front->factor + (int64_t)(j - top) * stride - top};
}

/* export_pivots.c. After a failure of either, free the table. */

/* With P = Q = S = C0 = C1 = I. */
starsolve_status ss_pivot_table_create(ss_form form, int32_t n, ss_pivot_table *table);
/* Reads only the pivots' own entries of a sparse factor, wherever it is. Collective over the plan's
 * group. */
starsolve_status ss_pivot_table_read(starsolve_solver *solver, ss_pivot_table *table);
void ss_pivot_table_free(ss_pivot_table *table);

/* Row k of the inverse of a block, given its row and its partner's, which may be the same. */
static inline ss_block_row ss_block_invert(ss_block_row row, ss_block_row partner, bool is_pair) {
  if (!is_pair)
    return (ss_block_row){1 / row.own, 0};
  const double unit = cabs(row.own) + cabs(row.other);
  const double complex rest = row.own / unit * partner.own - row.other / unit * partner.other;
  return (ss_block_row){partner.own / rest / unit, -row.other / rest / unit};
}

/* export.c */

/* The pivot that each entry of the plan's maps stands for. The caller frees the array. */
starsolve_status ss_plan_list_rows(const ss_factor_plan *plan, int32_t **rows);

/* T0 for side 0, and T1^H for side 1, as a matrix with the context and the row layout of `like`.
 * Collective. */
starsolve_status ss_factor_export(starsolve_solver *solver, const ss_pivot_table *table,
                                  int32_t side, const starsolve_matrix *like,
                                  starsolve_matrix **matrix);

/* export_triplets.c: entries on their way into a sparse matrix. Zeros and other ranks' rows are
 * left out. */
typedef struct ss_triplets {
  const starsolve_matrix *like;
  int64_t count, capacities[3];
  int32_t *rows, *columns;
  char *values;
} ss_triplets;

/* Reserves capacity for `more` additions. */
starsolve_status ss_triplets_reserve(ss_triplets *triplets, int64_t more);
/* The same, but first refuses a matrix of so many that would be too large. */
starsolve_status ss_triplets_expect(ss_triplets *triplets, double entries);
void ss_triplets_add(ss_triplets *triplets, int32_t row, int32_t column, double complex value);
/* Frees them. Collective; it agrees on `status` first. */
starsolve_status ss_triplets_finish(ss_triplets *triplets, starsolve_status status,
                                    starsolve_matrix **matrix);

#endif
