/* A restriction, as the rest of the library sees it. */
#ifndef SS_OPERATOR_ELEMENT_RESTRICTION_H
#define SS_OPERATOR_ELEMENT_RESTRICTION_H

#include "src/operator/element/shape.h"
#include "src/vector/ghosts.h"

#include <starsolve/mesh.h>
#include <starsolve/restriction.h>

/* One that is made from another shares what it does not replace. */
struct starsolve_restriction {
  atomic_int references;
  starsolve_restriction *base;
  int32_t cells, nodes, components;
  int64_t cell_stride, node_stride, component_stride;
  int64_t *offsets;  /* global, from 0; NULL if it is strided */
  ss_ghosts ghosts;  /* with the context and the layout */
  int8_t *signs;     /* NULL, or for each node of each cell */
  bool *constrained; /* NULL on all ranks, or for each row in the local numbering */
  int64_t *fresh;    /* NULL, or each cell's first row: kernels skip those before it, and ghosts */
  int32_t corner_count, corners[SS_MOST_CORNERS]; /* of a space: a cell's nodes at its corners */
  starsolve_mesh
      *mesh;    /* NULL, or with a reference: that of the space whose own numbering it has */
  int32_t list; /* of that mesh's cells */
};

/* The restriction of a continuous Lagrange space, which takes `offsets` over, after a failure too.
 * Collective; it agrees on `status` first. */
starsolve_status ss_restriction_of_space(starsolve_context *context, starsolve_status status,
                                         starsolve_cell shape, int32_t degree, int64_t cells,
                                         int32_t components, int64_t rows, int64_t *offsets,
                                         starsolve_restriction **restriction);

/* One in which a kernel meets each of a space's rows in one cell alone. It takes `fresh` over,
 * after a failure too. Not collective. */
starsolve_status ss_restriction_without_repeats(const starsolve_restriction *base, int64_t *fresh,
                                                starsolve_restriction **restriction);

/* A node's components are then adjacent rows from a multiple of their number, no cell has a node
 * twice unless it is constrained, and cells that share any node share a corner. */
static inline bool ss_restriction_is_of_space(const starsolve_restriction *r) {
  return r->corner_count > 0;
}

starsolve_restriction *ss_restriction_retain(const starsolve_restriction *restriction);

/* What it was made from in the end: the same without signs and constraints. */
static inline const starsolve_restriction *ss_restriction_root(const starsolve_restriction *r) {
  while (r->base)
    r = r->base;
  return r;
}

static inline int64_t ss_restriction_row(const starsolve_restriction *r, int64_t cell, int64_t node,
                                         int64_t component) {
  return component * r->component_stride +
         (r->offsets ? r->offsets[cell * r->nodes + node]
                     : r->ghosts.layout.first + cell * r->cell_stride + node * r->node_stride);
}

static inline int32_t ss_restriction_sign(const starsolve_restriction *r, int64_t cell,
                                          int64_t node) {
  return r->signs ? r->signs[cell * r->nodes + node] : 1;
}

static inline int32_t ss_restriction_cell_size(const starsolve_restriction *r) {
  return r->nodes * r->components;
}

/* Whether cells see the same values through both, constraints apart. */
static inline bool ss_restrictions_match(const starsolve_restriction *a,
                                         const starsolve_restriction *b) {
  return ss_restriction_root(a) == ss_restriction_root(b) && a->signs == b->signs &&
         a->fresh == b->fresh;
}

/* One cell's values, component after component, from an array in the local numbering. */
void ss_restriction_gather(const starsolve_restriction *restriction, int32_t cell,
                           const double *local, double *nodal);

/* The multiplicity of the own rows. Collective. The caller frees it, also after a failure. */
starsolve_status ss_restriction_multiplicity(const starsolve_restriction *restriction,
                                             starsolve_status status, double **multiplicity);

/* Whether, in some cell, two nodes of these restrictions of one vector have rows in the same run of
 * `size`. */
starsolve_status ss_restrictions_collide(const starsolve_restriction *const *list, int32_t count,
                                         int64_t size, bool *collide);

/* Refuses a vector, called `name`, unless it is one real column with these rows, and free to be
 * read or written. */
starsolve_status ss_check_real_column(const starsolve_vector *vector, const char *name,
                                      ss_layout layout, bool writes);

#endif
