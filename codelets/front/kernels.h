/* The typed CPU kernels under the factorization codelets, and their handling of failure. The dense
 * Cholesky factorization runs on them too. */
#ifndef SS_CODELETS_FRONT_KERNELS_H
#define SS_CODELETS_FRONT_KERNELS_H

#include "codelets/front/front.h"

/* Columns origin to origin + columns - 1 of a front, as strips of a triangle of `order` rows. */
typedef struct ss_target_panel {
  void *values;
  int32_t origin, columns, order, width;
} ss_target_panel;

/* A running product of L's diagonal. Its logarithm is taken only when it nears overflow. */
typedef struct ss_tally {
  double product;
  ss_report report;
} ss_tally;

#define SS_EMPTY_TALLY ((ss_tally){1, ss_report_empty()})

/* C = C - A B^H, or -A B^H to `overwrite`. If `lower`, C is undefined above its diagonal. */
typedef struct ss_product {
  int32_t rows, columns, depth;
  const void *a, *b;
  void *c;
  int32_t a_stride, b_stride, c_stride;
  bool overwrite, lower;
} ss_product;

typedef struct ss_front_kernels {
  /* factor[place] = values[value] for each entry. */
  void (*scatter)(const ss_entry *entries, int32_t count, const void *values, void *factor);
  /* Adds the source's columns that fall in the target. */
  void (*extend_add)(const ss_contribution *source, const void *block, const int32_t *maps,
                     const ss_target_panel *target);
  /* [A11; A21] becomes [L11; L21], where A11 = L11 L11^H and A21 = L21 L11^H. */
  void (*factor)(int32_t rows, int32_t columns, void *panel, int32_t stride, int32_t first_column,
                 ss_tally *tally);
  /* The same for a pivoted form, with a panel for each side. */
  void (*factor_pivoted)(const ss_factor_common *task, int32_t rows, int32_t columns,
                         void *const panels[2], ss_spare_rows spare, ss_pivot_record *records);
  /* The `rows` rows under a tile, on one side, become those of its factor. `inverse` is the other
   * side's tile. */
  void (*divide)(ss_form form, int32_t side, int32_t rows, int32_t order, const void *inverse,
                 int32_t inverse_stride, void *below, int32_t stride, ss_pivot_record *records);
  /* The product as the form has it: with the signs in B's `records`, or without conjugation. */
  void (*update)(ss_form form, const ss_pivot_record *records, const ss_product *product);
} ss_front_kernels;

const ss_front_kernels *ss_front_kernels_for(starsolve_scalar scalar);

/* Factors a front's pivot columns in the task's form, and adds their pivots to the tally. */
void ss_front_factor(const ss_factor_common *task, int32_t rows, int32_t columns,
                     int32_t first_column, void *const panels[2], ss_spare_rows spare,
                     ss_pivot_record *records, ss_tally *tally);

/* Fronts of a cluster of subtrees, whose entries of A start at `entry`. */
typedef struct ss_singletons {
  const ss_front *fronts;
  int32_t count, entry;
  const ss_entry *entries;
  const void *values;
  void *sides[2];
} ss_singletons;

/* For LU: factors the leading fronts that are a single entry of A, of ordinary size. Returns their
 * number. */
int32_t ss_singletons_factor(starsolve_scalar scalar, const ss_singletons *run, ss_tally *tally);

/* Writes a task's reports from its tally. */
void ss_tally_report(const ss_tally *tally, const ss_factor_common *task);

/* The hooks of ss_codelet, for arguments that start with an ss_factor_common. */
bool ss_factor_skip(const void *arguments);
void ss_factor_note_failure(const void *arguments);

#endif
