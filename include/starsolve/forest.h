/* Star forests, and vectors with ghosts.
 *
 * Each rank of a forest has `roots` roots and a row of `places`. Some of the places, or all, are
 * leaves, and each leaf is tied to one root of any rank. A root may have any number of leaves.
 *
 * The values are in vectors of one type and one number of columns. A root or a place is `block`
 * rows in a run, so the vectors have block x roots and block x places rows on each rank. They may
 * be views of one vector, and even overlap: every value is read before any is written. One vector
 * given for both sides need only be long enough for each.
 *
 * Every call but the starsolve_forest_get_ ones is collective, and fails on all ranks or on none.
 * An operation has a begin and an end, neither of which waits for the values. Between the two the
 * source may be used in any way, and the rows that the operation writes must be left alone. Any
 * number may be in flight, and they may end in any order that is the same on all ranks. */
#ifndef STARSOLVE_FOREST_H
#define STARSOLVE_FOREST_H

#include <starsolve/core.h>
#include <starsolve/matrix.h>

/** How a value that arrives is combined with the one that is there. Integers wrap around. */
typedef enum starsolve_op {
  STARSOLVE_OP_REPLACE = 0, /**< any type */
  STARSOLVE_OP_SUM = 1,     /**< any type but bytes */
  STARSOLVE_OP_PRODUCT = 2,
  STARSOLVE_OP_MIN = 3, /**< real numbers and integers; a NaN wins */
  STARSOLVE_OP_MAX = 4,
  STARSOLVE_OP_LOGICAL_AND = 5, /**< integers; the result is 0 or 1 */
  STARSOLVE_OP_LOGICAL_OR = 6,
  STARSOLVE_OP_LOGICAL_XOR = 7,
  STARSOLVE_OP_BITWISE_AND = 8, /**< integers and bytes */
  STARSOLVE_OP_BITWISE_OR = 9,
  STARSOLVE_OP_BITWISE_XOR = 10,
  /** As MIN and MAX, on pairs of rows (value, location), so `block` is even. Of equal values the
   * one with the lower location wins. */
  STARSOLVE_OP_MINLOC = 11,
  STARSOLVE_OP_MAXLOC = 12
} starsolve_op;

/** Creates a forest in which leaf k, at place leaf_place[k], is tied to root root_index[k] of rank
 * root_rank[k]. No place may be named twice; a NULL `leaf_place` puts leaf k at place k.
 * `layout` may hold STARSOLVE_INDEX64 and STARSOLVE_ONE_BASED, for the places and the indices;
 * ranks count from 0. A rank may have up to 2^31 - 1 roots, places, and leaves of its roots. */
STARSOLVE_API starsolve_status starsolve_forest_create(starsolve_context *context, int64_t roots,
                                                       int64_t places, int64_t leaves,
                                                       const void *leaf_place,
                                                       const int32_t *root_rank,
                                                       const void *root_index, uint32_t layout,
                                                       starsolve_forest **forest);

/** Likewise, with the roots numbered through all the ranks, in their order. */
STARSOLVE_API starsolve_status starsolve_forest_create_global(
    starsolve_context *context, int64_t roots, int64_t places, int64_t leaves,
    const void *leaf_place, const void *root_index, uint32_t layout, starsolve_forest **forest);

/** Drops the caller's reference. An operation that was begun and not ended leaves the rows that it
 * writes with unspecified values. */
STARSOLVE_API starsolve_status starsolve_forest_destroy(starsolve_forest *forest);

/** This rank's sizes. Any output may be NULL. */
STARSOLVE_API starsolve_status starsolve_forest_get_shape(const starsolve_forest *forest,
                                                          int64_t *roots, int64_t *places,
                                                          int64_t *leaves);

/** Copies out this rank's leaves, in the order of their places. Any output may be NULL. */
STARSOLVE_API starsolve_status starsolve_forest_get_graph(const starsolve_forest *forest,
                                                          uint32_t layout, void *leaf_place,
                                                          int32_t *root_rank, void *root_index);

/** How many leaves each root of this rank has, and the sum of those. Either may be NULL. */
STARSOLVE_API starsolve_status starsolve_forest_get_degrees(const starsolve_forest *forest,
                                                            int64_t *degrees, int64_t *sum);

/** leaf = leaf op root, for every leaf. */
STARSOLVE_API starsolve_status starsolve_forest_broadcast_begin(starsolve_forest *forest,
                                                                starsolve_op op, int64_t block,
                                                                const starsolve_vector *roots,
                                                                starsolve_vector *leaves);

/** Ends the broadcast that was begun with these vectors. */
STARSOLVE_API starsolve_status starsolve_forest_broadcast_end(starsolve_forest *forest,
                                                              const starsolve_vector *roots,
                                                              starsolve_vector *leaves);

/** root = root op leaf, for every leaf. A root takes the leaves of its own rank first and then
 * those of the others, by rank and by place, so the result has the same bits on every run. */
STARSOLVE_API starsolve_status starsolve_forest_reduce_begin(starsolve_forest *forest,
                                                             starsolve_op op, int64_t block,
                                                             const starsolve_vector *leaves,
                                                             starsolve_vector *roots);

/** Ends the reduce that was begun with these vectors. */
STARSOLVE_API starsolve_status starsolve_forest_reduce_end(starsolve_forest *forest,
                                                           const starsolve_vector *leaves,
                                                           starsolve_vector *roots);

/** Fetch-and-op: for each leaf in turn, by rank and by place, fetched = root and then
 * root = root op leaf. `fetched` is shaped like `leaves`, and may be `leaves`, but not `roots`. */
STARSOLVE_API starsolve_status starsolve_forest_fetch_begin(starsolve_forest *forest,
                                                            starsolve_op op, int64_t block,
                                                            const starsolve_vector *leaves,
                                                            starsolve_vector *roots,
                                                            starsolve_vector *fetched);

/** Ends the fetch-and-op that was begun with these vectors. */
STARSOLVE_API starsolve_status starsolve_forest_fetch_end(starsolve_forest *forest,
                                                          const starsolve_vector *leaves,
                                                          starsolve_vector *roots,
                                                          starsolve_vector *fetched);

/** Copies every leaf to its root's rank. `gathered` has block x (the sum of the degrees) rows: the
 * leaves of root 0, by rank and by place, then those of root 1, and so on. */
STARSOLVE_API starsolve_status starsolve_forest_gather_begin(starsolve_forest *forest,
                                                             int64_t block,
                                                             const starsolve_vector *leaves,
                                                             starsolve_vector *gathered);

/** Ends the gather that was begun with these vectors. */
STARSOLVE_API starsolve_status starsolve_forest_gather_end(starsolve_forest *forest,
                                                           const starsolve_vector *leaves,
                                                           starsolve_vector *gathered);

/** The reverse of a gather: each leaf gets a value of its own. */
STARSOLVE_API starsolve_status starsolve_forest_scatter_begin(starsolve_forest *forest,
                                                              int64_t block,
                                                              const starsolve_vector *gathered,
                                                              starsolve_vector *leaves);

/** Ends the scatter that was begun with these vectors. */
STARSOLVE_API starsolve_status starsolve_forest_scatter_end(starsolve_forest *forest,
                                                            const starsolve_vector *gathered,
                                                            starsolve_vector *leaves);

/** Creates the forest whose broadcast is that of `first` and then that of `second`, whose roots
 * are the places of `first`. A leaf of `second` whose root is no leaf of `first` is left out. */
STARSOLVE_API starsolve_status starsolve_forest_compose(const starsolve_forest *first,
                                                        const starsolve_forest *second,
                                                        starsolve_forest **composed);

/** Creates the forest in which roots and places have changed parts. No root may have two leaves. */
STARSOLVE_API starsolve_status starsolve_forest_invert(const starsolve_forest *forest,
                                                       starsolve_forest **inverse);

/** Creates a forest with the same roots and places, and only the leaves that are tied to the
 * `count` roots of this rank. The list may have any order, and repeats. */
STARSOLVE_API starsolve_status starsolve_forest_restrict_roots(const starsolve_forest *forest,
                                                               int64_t count, const void *roots,
                                                               uint32_t layout,
                                                               starsolve_forest **restricted);

/** Likewise, with only the leaves that are at the `count` places. */
STARSOLVE_API starsolve_status starsolve_forest_restrict_leaves(const starsolve_forest *forest,
                                                                int64_t count, const void *places,
                                                                uint32_t layout,
                                                                starsolve_forest **restricted);

/** Creates a vector of zeros that has, beside this rank's `rows`, copies of `ghosts` rows of any
 * rank, with the global numbers ghost_index[k]. Every other call sees the own rows alone. */
STARSOLVE_API starsolve_status starsolve_vector_create_ghosted(
    starsolve_context *context, starsolve_scalar scalar, int64_t rows, int64_t columns,
    int64_t ghosts, const void *ghost_index, uint32_t layout, starsolve_vector **vector);

/** Creates a view of this rank's rows followed by its ghosts. It belongs to this rank alone, and
 * this call is not collective. The caller destroys it. */
STARSOLVE_API starsolve_status starsolve_vector_create_local_view(starsolve_vector *vector,
                                                                  starsolve_vector **view);

/** Sets each ghost to the row that it copies. */
STARSOLVE_API starsolve_status starsolve_vector_update_ghosts_begin(starsolve_vector *vector);

/** Ends that update; the ghosts may then be used. */
STARSOLVE_API starsolve_status starsolve_vector_update_ghosts_end(starsolve_vector *vector);

/** row = row op ghost, for every ghost, in the order of a reduce. The ghosts keep their values. */
STARSOLVE_API starsolve_status starsolve_vector_reduce_ghosts_begin(starsolve_vector *vector,
                                                                    starsolve_op op);

/** Ends that reduce; the rows may then be used. */
STARSOLVE_API starsolve_status starsolve_vector_reduce_ghosts_end(starsolve_vector *vector);

#endif
