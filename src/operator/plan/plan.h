/* An operator laid out for one kind of worker and one partition of its rows into blocks.
 *
 * An interior cell, whose rows are all in its block, works on the vectors themselves. The others
 * work on the block's halos: copies of just the rows that they use, which a star forest fills
 * and adds back while the interior cells run. */
#ifndef SS_OPERATOR_PLAN_PLAN_H
#define SS_OPERATOR_PLAN_PLAN_H

#include "src/operator/term/sum.h"

#include <starsolve/forest.h>

/* A vector that is read or written. Numbers SS_IN and SS_OUT are x and y. */
typedef struct ss_plan_vector {
  ss_side side;
  const starsolve_vector *passive; /* NULL for x and y; otherwise it has one block */
  ss_layout layout;
  ss_cut cut, halo_cut;
  ss_row_set halos[SS_MOST_BLOCKS];
  starsolve_forest *forest; /* from the rows to the halos; NULL if no rank has any */
} ss_plan_vector;

/* The cells of one term and one block that do, or do not, work on halos. */
typedef struct ss_cell_set {
  const ss_summand *summand;
  int32_t block, geometry, count;
  bool on_halos;
  bool accumulates;                  /* an earlier cell set writes to the same place */
  int32_t vectors[SS_MOST_OPERANDS]; /* of the operands; -1 for packed ones */
  ss_cell_loop loop;
  ss_host_array cells, arrays[SS_MOST_OPERANDS];
  int64_t bytes;
} ss_cell_set;

typedef struct ss_operator_plan {
  struct ss_operator_plan *next;
  ss_place wanted, place; /* the latter is the cores if no kernel runs on a GPU */
  starsolve_context *context;
  int32_t blocks, vector_count, set_count;
  ss_plan_vector *vectors;
  ss_cell_set *sets;
  ss_host_array identity_rows[SS_MOST_BLOCKS]; /* as bits, if the operator has any */
  double seconds, compile_seconds;
} ss_operator_plan;

ss_map_use ss_plan_default_use(const starsolve_matrix *matrix);

/* The operator's plan for a use, made now if it has none. Collective. */
starsolve_status ss_plan_find(const starsolve_matrix *matrix, ss_map_use use,
                              const ss_operator_plan **plan);
/* Waits for its tasks. */
void ss_plan_destroy(ss_operator_plan *plan);

/* The number of a binding's vector. */
int32_t ss_plan_vector_of(const ss_operator_plan *plan, ss_side side, const ss_binding *binding);

/* Whether a binding needs no indices, and so no halo. */
static inline bool ss_binding_is_strided(const ss_binding *binding) {
  const starsolve_restriction *r = binding->restriction;
  return binding->vector && !r->offsets && !r->signs && !r->constrained;
}

/* divide.c: makes the cell sets, up to their counts, and the halos. `lists[p]` gets the cells of
 * cell set p, which the caller frees. */
starsolve_status ss_plan_divide(const ss_operator *op, ss_operator_plan *plan, int32_t **lists);

/* cell_set.c: completes a cell set. */
starsolve_status ss_cell_set_build(ss_operator_plan *plan, ss_cell_set *set, const int32_t *cells);
void ss_cell_set_free(ss_cell_set *set);

#endif
