/* The sparsity pattern of an operator's cells, in the local numbering of their rows and columns. It
 * counts in nodes of `unit` adjacent rows, and each part of the rows has its own. */
#ifndef SS_OPERATOR_SPARSITY_H
#define SS_OPERATOR_SPARSITY_H

#include "src/operator/element_matrix.h"

/* The rows of x or of y that any term's cells have. */
typedef struct ss_operator_side {
  ss_ghosts rows;    /* not connected */
  bool *constrained; /* for each of them */
} ss_operator_side;

typedef struct ss_sparsity_part {
  int32_t first, count; /* of its nodes */
  int64_t *start;       /* of each one's neighbours, and their end */
  int32_t *neighbours;  /* increasing; those with no free column are left out */
  int32_t *offsets;     /* the free columns of the neighbours before each */
} ss_sparsity_part;

typedef struct ss_sparsity {
  int32_t unit, term_count;
  const ss_linearization *terms;
  ss_operator_side sides[2];
  ss_sparsity_part parts[SS_MOST_ROW_PARTS];
} ss_sparsity;

/* The components of a node if all terms are on spaces with as many, and else 1. */
int32_t ss_sparsity_unit(const ss_operator *op);

/* Completes one that has its unit and its terms. It is to be freed also after a failure. Not
 * collective. */
starsolve_status ss_sparsity_create(const starsolve_matrix *matrix, ss_sparsity *pattern);
void ss_sparsity_free(ss_sparsity *pattern);

/* Lists a cell's nodes on one side, and returns their count. Component c of the k-th is value
 * c * count + k of the cell. `signs` may be NULL. */
int32_t ss_sparsity_cell(const ss_sparsity *pattern, const ss_term *term, ss_side side,
                         int32_t cell, int32_t *nodes, int32_t *signs);

/* How many of a node's rows are not constrained. */
static inline int32_t ss_sparsity_free_rows(const ss_sparsity *pattern, ss_side side,
                                            int64_t node) {
  int32_t count = 0;
  for (int32_t c = 0; c < pattern->unit; c++)
    count += !pattern->sides[side].constrained[node * pattern->unit + c];
  return count;
}

#endif
