/* Moves of values along lists of edges. */
#ifndef SS_CODELETS_SCATTER_MOVE_H
#define SS_CODELETS_SCATTER_MOVE_H

#include "codelets/scatter/arguments.h"
#include "src/task/task.h"

/* The codelets differ only in their names, but for a fetch, which also writes its source. */
typedef enum ss_move_role {
  SS_MOVE_PACK,
  SS_MOVE_UNPACK,
  SS_MOVE_LOCAL,
  SS_MOVE_FETCH
} ss_move_role;

typedef struct ss_move {
  ss_move_role role;
  starsolve_op op;
  starsolve_scalar scalar;
  int64_t block; /* the values that an edge moves */
  ss_edges edges;
  ss_slab list; /* of int32_t, if an end is listed */
} ss_move;

/* No value may be both read from `source` and written in `target`. A replacement whose `target` is
 * not partial drops the values that it does not write. */
starsolve_status ss_move_submit(ss_queue queue, const ss_move *move, ss_span source,
                                ss_span target);

#endif
