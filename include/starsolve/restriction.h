/* Restrictions: which rows of a vector belong to each cell. */
#ifndef STARSOLVE_RESTRICTION_H
#define STARSOLVE_RESTRICTION_H

#include <starsolve/core.h>

/** It never changes. Each rank has its own cells, which may use the rows of any rank. */
typedef struct starsolve_restriction starsolve_restriction;

/** Creates a restriction for vectors of which this rank has `rows` rows. Component c at node n of
 * cell e is the global row offsets[e * nodes + n] + c * component_stride. `layout` may hold
 * STARSOLVE_INDEX64 and STARSOLVE_ONE_BASED. */
STARSOLVE_API starsolve_status starsolve_restriction_create(starsolve_context *context,
                                                            int64_t cells, int64_t nodes,
                                                            int64_t components,
                                                            int64_t component_stride, int64_t rows,
                                                            const void *offsets, uint32_t layout,
                                                            starsolve_restriction **restriction);

/** Creates one for values that no cells share, such as data at quadrature points. A vector has
 * cells * nodes * components rows on this rank, among which that value is number
 * e * cell_stride + n * node_stride + c * component_stride. Three strides of 0 mean
 * (e * components + c) * nodes + n, the fastest order. */
STARSOLVE_API starsolve_status
starsolve_restriction_create_strided(starsolve_context *context, int64_t cells, int64_t nodes,
                                     int64_t components, int64_t cell_stride, int64_t node_stride,
                                     int64_t component_stride, starsolve_restriction **restriction);

/** Creates one like `base`, whose node n of cell e is multiplied by signs[e * nodes + n], which is
 * 1 or -1: the orientation of an edge or a face. */
STARSOLVE_API starsolve_status starsolve_restriction_create_oriented(
    const starsolve_restriction *base, const int8_t *signs, starsolve_restriction **restriction);

/** Creates one like `base`, in which `count` more global `rows` are constrained: cells read them as
 * zero and add nothing to them. Any rank may name any row, also more than once. */
STARSOLVE_API starsolve_status starsolve_restriction_create_constrained(
    const starsolve_restriction *base, int64_t count, const void *rows, uint32_t layout,
    starsolve_restriction **restriction);

/** Drops the caller's reference. */
STARSOLVE_API starsolve_status starsolve_restriction_destroy(starsolve_restriction *restriction);

/** The sizes, of which `cells` and `rows` are this rank's. Any output may be NULL. */
STARSOLVE_API starsolve_status
starsolve_restriction_get_shape(const starsolve_restriction *restriction, int64_t *cells,
                                int64_t *nodes, int64_t *components, int64_t *rows);

/** Copies x to the cells: row (e * components + c) * nodes + n of this rank's part of y. */
STARSOLVE_API starsolve_status starsolve_restriction_apply(const starsolve_restriction *restriction,
                                                           const starsolve_vector *x,
                                                           starsolve_vector *y);

/** The transpose: sets each row of y to the sum of the cells' values for it in x. */
STARSOLVE_API starsolve_status starsolve_restriction_apply_transpose(
    const starsolve_restriction *restriction, const starsolve_vector *x, starsolve_vector *y);

/** Sets each row to the number of times that cells use it, constrained or not. */
STARSOLVE_API starsolve_status starsolve_restriction_get_multiplicity(
    const starsolve_restriction *restriction, starsolve_vector *multiplicity);

#endif
