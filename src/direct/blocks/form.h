/* The block triangular form of B, which is A with LU's matching on its diagonal. Only the diagonal
 * blocks are factored. The entries outside them, the couplings, are used as they are, in a block
 * substitution (Duff and Reid).
 *
 * A small block fits one tile, and is solved with inside that substitution. The large blocks form
 * stages, each of which is solved with by the sweeps of the multifrontal method. A solve goes
 * through phases: phase 2s - 1 is stage s, counted from 1, and phase 2s has the small blocks that
 * follow it. The factor has all small blocks first, as its stage 0. */
#ifndef SS_DIRECT_BLOCKS_FORM_H
#define SS_DIRECT_BLOCKS_FORM_H

#include "src/direct/symbolic/supernodes.h"
#include "src/matrix/matrix.h"

typedef struct ss_block_form {
  int32_t n;
  int32_t stages, small; /* the latter counts the unknowns in small blocks */
  int32_t levels;        /* the blocks in the longest chain */
  int32_t couplings;     /* if B is to be factored whole, this and all else is 0 */
  int32_t *order;        /* small blocks, each after those it depends on, and then the stages */
  /* Of each unknown. A stage counts as one block, and a block is named by its start in `order`. */
  int32_t *block_of, *phase_of, *level_of;
} ss_block_form;

/* Row v of B is rows[v] of A. Stored zeros count as entries. It replaces `form`, which may be all
 * zero. After a failure, free the result all the same. */
starsolve_status ss_block_form_find(const starsolve_matrix *matrix, const int32_t *rows,
                                    bool needs_gpu, ss_block_form *form);
void ss_block_form_free(ss_block_form *form);

/* Whether one stage has three quarters of the unknowns. */
bool ss_block_form_has_giant(const ss_block_form *form);

/* Puts the blocks in the form's order, and the unknowns of each in the given one. */
starsolve_status ss_block_form_arrange(const ss_block_form *form, const int32_t *given,
                                       int32_t *order);
/* In the tree of such an order, makes each small block a dense one, and so a single front. */
void ss_block_form_fill_small(const ss_block_form *form, ss_elimination *tree);

/* A stable counting sort of `count` items, whose keys[item] are below `limit`. If `start` is not
 * NULL, it gets limit + 1 values: where each key begins. */
starsolve_status ss_sort_by_key(const int32_t *keys, int32_t limit, int32_t count, int32_t *items,
                                int32_t *start);

#endif
