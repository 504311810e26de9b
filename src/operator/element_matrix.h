/* The element matrices of a linear term, or their diagonals, on the host and in double
 * precision. */
#ifndef SS_OPERATOR_ELEMENT_MATRIX_H
#define SS_OPERATOR_ELEMENT_MATRIX_H

#include "src/operator/element/row_parts.h"
#include "src/operator/term/sum.h"

/* A cell's values on one side are those of its active fields, one after another. */
typedef enum ss_entries_form {
  SS_WHOLE_CELL, /* entry (i, j) is at [j * rows + i] */
  /* These need the term's `pair`. Components (a, b) of node n are at
   * [(a * components + b) * nodes + n]; in the second form just those with a = b are set. */
  SS_NODE_BLOCKS,
  SS_NODE_DIAGONALS
} ss_entries_form;

/* What all threads share while they compute a term's entries. */
typedef struct ss_linearization {
  const ss_summand *summand;
  const ss_term *term;
  const ss_qfunction *qfunction;
  ss_entries_form form;
  int32_t counts[2];                  /* of a cell's columns and of its rows */
  int64_t size;                       /* of a cell's entries */
  double *passive[SS_MOST_ARGUMENTS]; /* in the local numbering */
  int32_t *places, active;            /* of the active numbers in `in`, and their count */
  double *reference;                  /* NULL, or the integrals of affine_cell.c */
  ss_row_parts parts;                 /* of the operator's rows */
} ss_linearization;

/* Its parts start at multiples of `unit`. Collective; it agrees on `status` first, and on the
 * result. It is to be closed also after a failure. */
starsolve_status ss_linearization_open(const ss_summand *summand, starsolve_status status,
                                       ss_entries_form form, int64_t unit, ss_linearization *work);
void ss_linearization_close(ss_linearization *work);

/* The entries have neither the signs nor the constraints. */
typedef starsolve_status (*ss_cell_visitor)(void *argument, int32_t cell, const double *entries);

/* Shows each cell of a part to `visit`, in order and on the calling thread. It refuses a function
 * that is not linear in its active inputs. */
starsolve_status ss_linearization_visit(const ss_linearization *work, int32_t part,
                                        ss_cell_visitor visit, void *argument);

/* One of a cell's values. */
typedef struct ss_cell_row {
  int64_t global;
  int32_t binding, sign; /* which is 0 if the row is constrained */
} ss_cell_row;

void ss_summand_list_rows(const ss_summand *summand, ss_side side, int32_t cell, ss_cell_row *rows);

int32_t ss_term_active_size(const ss_term *term, ss_side side);

/* Refuses an operator that has no matrix. */
starsolve_status ss_operator_check_entries(const starsolve_matrix *matrix);

/* A component's numbers are those of its value and then of its derivative, as far as it has them.
 */
static inline int32_t ss_binding_numbers(const ss_binding *binding) {
  return binding->basis ? binding->basis->tables.value_size + binding->basis->tables.derivative_size
                        : 1;
}

/* Where a number is in `in` or `out`, or -1. */
static inline int32_t ss_binding_place(const ss_binding *binding, int32_t component,
                                       int32_t number) {
  const int32_t values = binding->basis ? binding->basis->tables.value_size : 1;
  const int32_t at = number < values ? binding->value_at : binding->derivative_at;
  if (at < 0)
    return -1;
  return number < values
             ? at + component * values + number
             : at + component * (ss_binding_numbers(binding) - values) + number - values;
}

/* affine_cell.c. The first sets `reference`, if the term is one that can use it. The second is then
 * for its affine cells, with `scratch` of the doubles that the third gives. */
starsolve_status ss_affine_prepare(ss_linearization *work);
void ss_affine_entries(const ss_linearization *work, int32_t cell, double *scratch,
                       double *entries);
int64_t ss_affine_scratch(const ss_linearization *work);

#endif
