/* Where the submission of a factorization has got to. */
#ifndef SS_DIRECT_NUMERIC_SITE_H
#define SS_DIRECT_NUMERIC_SITE_H

#include "src/direct/numeric/factor.h"

typedef struct ss_site {
  ss_factor *factor;
  const ss_plan *plan;
  ss_sequence *sequence;
  ss_slab values;
  const ss_piece *piece;
  int32_t turn; /* how many pieces this rank has had to itself before */
} ss_site;

/* factorize.c */

/* For the tasks that write a panel of the piece, or bring it something. */
ss_queue ss_site_queue(const ss_site *at, int32_t part);
/* For the task that works on columns from `origin` of the piece, and reports for `part`. */
ss_factor_common ss_site_common(const ss_site *at, int32_t origin, int32_t part);
/* All of a piece whose children's blocks are here. It discards those. */
starsolve_status ss_site_submit(const ss_site *at);

/* factorize_grid.c: eliminates the pivots of an assembled front on a grid. */
void ss_site_eliminate(const ss_site *at);

#endif
