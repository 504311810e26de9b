/* The public forest, as the files of this folder see it. */
#ifndef SS_COMM_FOREST_FOREST_H
#define SS_COMM_FOREST_FOREST_H

#include "src/comm/forest/plan.h"
#include "src/comm/forest/scatter.h"
#include "src/vector/vector.h"

typedef enum ss_forest_call {
  SS_BROADCAST,
  SS_REDUCE,
  SS_FETCH,
  SS_GATHER,
  SS_SCATTER
} ss_forest_call;

/* One public operation. Its vectors are copies of their descriptions, since the caller may destroy
 * them before the end; they are used again only once the caller has shown equal ones. */
typedef struct ss_forest_operation {
  ss_forest_call kind;
  starsolve_op op;
  int64_t block;
  starsolve_vector roots, leaves, fetched;
} ss_forest_operation;

static inline bool ss_goes_to_leaves(const ss_forest_operation *operation) {
  return operation->kind == SS_BROADCAST || operation->kind == SS_SCATTER;
}

/* The buffers and the channel for one operation in progress, which later ones use again, like a
 * PetscSFLink. All ranks have the same links, in one order. */
typedef struct ss_forest_link {
  struct ss_forest_link *next;
  starsolve_scalar scalar;
  int64_t block;
  bool over_slots;
  ss_scatter *scatter;
  ss_queue queue;
  ss_column slots;               /* for a fetch */
  int64_t serial;                /* 0 while it is free, and else its operation's number */
  ss_forest_operation operation; /* in progress */
  starsolve_status status;       /* of that one's begin */
} ss_forest_link;

struct starsolve_forest {
  ss_forest_graph *graph;
  ss_forest_graph *slots; /* made at first use, as is the next */
  ss_routes slots_to_roots;
  ss_forest_link *links;
  int64_t operations_begun;
};

/* create.c. Takes leaves that are in range, in any order, and frees them. Messages count from
 * `base`. Collective; it agrees on `status` first. */
starsolve_status ss_forest_from_edges(starsolve_context *context, starsolve_status status,
                                      int64_t roots, int64_t places, ss_forest_edge *leaves,
                                      int64_t count, int32_t base, starsolve_forest **forest);

/* links.c. Both are collective, and agree on `status` first; they take checked arguments. `name`
 * is the public calls' without _begin or _end. */
starsolve_status ss_forest_begin(starsolve_forest *forest, starsolve_status status,
                                 const ss_forest_operation *operation);
starsolve_status ss_forest_end(starsolve_forest *forest, starsolve_status status,
                               const ss_forest_operation *operation, const char *name);
void ss_forest_destroy_links(starsolve_forest *forest);

/* operations.c. Refuses an operation that a type and a block size do not have. */
starsolve_status ss_op_check(starsolve_op op, starsolve_scalar scalar, int64_t block);

#endif
