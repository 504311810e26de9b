/* The plan of a block substitution: the tables that codelets/blocks/arguments.h describes, and the
 * phases of form.h. */
#ifndef SS_DIRECT_BLOCKS_SUBSTITUTION_H
#define SS_DIRECT_BLOCKS_SUBSTITUTION_H

#include "codelets/blocks/arguments.h"
#include "src/direct/blocks/form.h"
#include "src/direct/plan/plan.h"

typedef struct ss_substitution {
  int32_t n, stages, small, group_count, coupling_count;
  int32_t all_rows[2];    /* 0 and n */
  ss_block_phase *phases; /* the small blocks that follow each stage, from 0 */
  int32_t *first_sweep;   /* of each stage, from 0, and then their count */
  ss_block_row *rows;
  int32_t *groups;
  /* For B, and for B^H. The adjoint's couplings are listed when they are first needed. */
  int32_t *order[2], *start[2];
  ss_coupling *couplings[2];
  bool has_adjoint;
} ss_substitution;

/* Gives a finished plan its `substitution`. After a failure, free the plan. */
starsolve_status ss_substitution_plan(const ss_block_form *form, const starsolve_matrix *matrix,
                                      ss_factor_plan *plan);
void ss_substitution_free(ss_substitution *substitution);
void ss_substitution_list_adjoint(ss_substitution *substitution);

/* The clusters of the small blocks, which come first. */
static inline int32_t ss_substitution_clusters(const ss_factor_plan *plan) {
  const int32_t sweeps = plan->substitution ? plan->substitution->first_sweep[1] : 0;
  return sweeps > 0 ? plan->sweeps[sweeps - 1].clusters.end : 0;
}

#endif
