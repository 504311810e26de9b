/* The element matrices of a linear term, or their diagonals, on the host and in double
 * precision. */
#ifndef SS_OPERATOR_ELEMENT_MATRIX_H
#define SS_OPERATOR_ELEMENT_MATRIX_H

#include "src/operator/term/sum.h"

/* A cell's values on one side are those of its active fields, one after another. */
typedef enum ss_entries_form {
  SS_WHOLE_CELL, /* entry (i, j) is at [j * rows + i] */
  /* These need the term's `pair`. Components (a, b) of node n are at
   * [(a * components + b) * nodes + n]; in the second form just those with a = b are set. */
  SS_NODE_BLOCKS,
  SS_NODE_DIAGONALS
} ss_entries_form;

/* One of a cell's values. */
typedef struct ss_cell_row {
  int64_t global;
  int32_t binding, sign; /* which is 0 if the row is constrained */
} ss_cell_row;

typedef struct ss_cell_entries {
  int32_t counts[2];    /* of the columns and of the rows */
  ss_cell_row *rows[2]; /* likewise */
  const double *values; /* without the signs */
} ss_cell_entries;

typedef starsolve_status (*ss_cell_visitor)(void *argument, const ss_cell_entries *cell);

int32_t ss_term_active_size(const ss_term *term, ss_side side);

/* Shows each cell to `visit`, in order and on the calling thread. It refuses a function that is not
 * linear in its active inputs. Collective; it agrees on `status` first, and on the result. */
starsolve_status ss_summand_linearize(const ss_summand *summand, starsolve_status status,
                                      ss_entries_form form, ss_cell_visitor visit, void *argument);

/* Refuses an operator that has no matrix. */
starsolve_status ss_operator_check_entries(const starsolve_matrix *matrix);

#endif
