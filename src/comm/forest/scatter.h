/* A scatter, like PETSc's VecScatter, moves values between columns along a star forest, across
 * blocks and ranks. It is the door of this folder. */
#ifndef SS_COMM_FOREST_SCATTER_H
#define SS_COMM_FOREST_SCATTER_H

#include "src/task/context.h"

#include <starsolve/forest.h>

/* The forest whose leaf k, at place k, has the global row index[k] as its root. Collective; it
 * agrees on `status` first. starsolve_forest_destroy() is not collective. */
starsolve_status ss_forest_of_ghosts(starsolve_context *context, starsolve_status status,
                                     int64_t rows, int64_t ghosts, const void *index,
                                     uint32_t flags, starsolve_forest **forest);

/* It owns its buffers and its channel, and carries one operation at a time. Those of one forest
 * with the same cuts and place share their index lists, so a second one is cheap. */
typedef struct ss_scatter ss_scatter;

/* The cuts are those of the columns that it will be given, so they count values: `block` of them
 * for each root or place, and no block of a cut may split those. They may differ between ranks, as
 * may `place`. Collective; it agrees on `status` first. It keeps the forest alive. */
starsolve_status ss_scatter_open(starsolve_forest *forest, starsolve_status status,
                                 starsolve_scalar scalar, int64_t block, ss_place place,
                                 const ss_cut *roots, const ss_cut *leaves, ss_scatter **scatter);
/* ss_scatter_open() for the forest whose leaf k has the global row index[k] as its root. */
starsolve_status ss_scatter_open_ghosts(starsolve_context *context, starsolve_status status,
                                        const int64_t *index, starsolve_scalar scalar,
                                        ss_place place, const ss_cut *roots, const ss_cut *leaves,
                                        ss_scatter **scatter);
/* ss_scatter_open() for a graph. */
struct ss_forest_graph;
starsolve_status ss_scatter_open_graph(struct ss_forest_graph *graph, starsolve_status status,
                                       starsolve_scalar scalar, int64_t block, ss_place place,
                                       const ss_cut *roots, const ss_cut *leaves,
                                       ss_scatter **scatter);

/* Changes the place between two operations, if there is memory for that. Not
 * collective. */
void ss_scatter_relocate(ss_scatter *scatter, ss_place place);

/* Waits for its tasks and messages. Not collective. NULL does nothing. */
void ss_scatter_close(ss_scatter *scatter);

typedef enum ss_direction {
  SS_TO_LEAVES, /* broadcast: the source is the roots */
  SS_TO_ROOTS   /* reduce: the source is the leaves */
} ss_direction;

/* target = target op source. Every rank calls both, in the same order as the others, and either can
 * be recorded. The source is read as it is at the begin. The target is complete after the end, and
 * tasks that use its slabs in between may wait for messages. The two may overlap.
 *
 * With STARSOLVE_OP_REPLACE, a slab of the target that is overwritten whole needs no value yet.
 * Nothing is submitted on a rank that has nothing to move. The tasks go to the scatter's place and
 * to their blocks, whatever `queue` says. Messages go even if a task cannot be submitted; after a
 * failed begin the end may be left out. */
starsolve_status ss_scatter_begin(ss_scatter *scatter, ss_queue queue, ss_direction direction,
                                  starsolve_op op, const ss_column *source,
                                  const ss_column *target);
starsolve_status ss_scatter_end(ss_scatter *scatter, ss_queue queue);

#endif
