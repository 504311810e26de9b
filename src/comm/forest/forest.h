/* The public forest, as the files of this folder see it. */
#ifndef SS_COMM_FOREST_FOREST_H
#define SS_COMM_FOREST_FOREST_H

#include "src/comm/forest/plan.h"
#include "src/comm/forest/scatter.h"
#include "src/vector/vector.h"

typedef enum ss_errand_kind {
  SS_BROADCAST,
  SS_REDUCE,
  SS_FETCH,
  SS_GATHER,
  SS_SCATTER
} ss_errand_kind;

/* One public operation. Its vectors are copies of their descriptions, since the caller may destroy
 * them before the end; they are used again only once the caller has shown equal ones. */
typedef struct ss_errand {
  ss_errand_kind kind;
  starsolve_op op;
  int64_t block;
  starsolve_vector roots, leaves, fetched;
} ss_errand;

static inline bool ss_errand_goes_to_leaves(const ss_errand *errand) {
  return errand->kind == SS_BROADCAST || errand->kind == SS_SCATTER;
}

/* A scatter that public operations take in turn. All ranks have the same lanes, in one order. */
typedef struct ss_lane {
  struct ss_lane *next;
  starsolve_scalar scalar;
  int64_t block;
  bool over_slots;
  ss_scatter *scatter;
  ss_queue queue;
  ss_column slots;         /* for a fetch */
  int64_t ticket;          /* 0 while it is free, and else its errand's number */
  ss_errand errand;        /* in flight */
  starsolve_status status; /* of that one's begin */
} ss_lane;

struct starsolve_forest {
  ss_forest_graph *graph;
  ss_forest_graph *slots; /* made at first use, as is the next */
  ss_routes slots_to_roots;
  ss_lane *lanes;
  int64_t tickets;
};

/* create.c. Takes leaves that are in range, in any order, and frees them. Messages count from
 * `base`. Collective; it agrees on `status` first. */
starsolve_status ss_forest_from_links(starsolve_context *context, starsolve_status status,
                                      int64_t roots, int64_t places, ss_forest_edge *leaves,
                                      int64_t count, int32_t base, starsolve_forest **forest);

/* create.c. The forest of a vector with ghosts. */
starsolve_status ss_forest_of_ghosts(starsolve_context *context, starsolve_status status,
                                     int64_t rows, int64_t ghosts, const void *index,
                                     uint32_t flags, starsolve_forest **forest);

/* scatter.c. ss_scatter_open() for a graph. */
starsolve_status ss_scatter_open_graph(ss_forest_graph *graph, starsolve_status status,
                                       starsolve_scalar scalar, int64_t block, ss_place place,
                                       const ss_cut *roots, const ss_cut *leaves,
                                       ss_scatter **scatter);

/* scatter.c. Changes the place between two operations, if there is memory for that. Not
 * collective. */
void ss_scatter_relocate(ss_scatter *scatter, ss_place place);

/* lanes.c. Both are collective, and agree on `status` first; they take checked arguments. `name`
 * is the public calls' without _begin or _end. */
starsolve_status ss_errand_begin(starsolve_forest *forest, starsolve_status status,
                                 const ss_errand *errand);
starsolve_status ss_errand_end(starsolve_forest *forest, starsolve_status status,
                               const ss_errand *errand, const char *name);
void ss_lanes_destroy(starsolve_forest *forest);

/* operations.c. Refuses an operation that a type and a block size do not have. */
starsolve_status ss_op_check(starsolve_op op, starsolve_scalar scalar, int64_t block);

#endif
