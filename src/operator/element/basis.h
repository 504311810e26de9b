/* A basis, as the rest of the library sees it. */
#ifndef SS_OPERATOR_ELEMENT_BASIS_H
#define SS_OPERATOR_ELEMENT_BASIS_H

#include "codelets/operator/kernel.h"
#include "src/operator/element/quadrature.h"

#include <starsolve/basis.h>
#include <stdatomic.h>

struct starsolve_basis {
  atomic_int references;
  starsolve_continuity continuity;
  starsolve_cell cell; /* 0 for a user's tables */
  int32_t degree;
  ss_tables tables;
  ss_tables dense; /* the same without the tensor product; no values if they would be too many */
  ss_rule rule;    /* of a tensor basis */
  double *weights, *node_positions, *point_positions; /* of the whole cell */
  double *storage[2];                                 /* of `tables` and of `dense` */
};

/* It has the sizes of `shape`, space for the weights, the positions and `storage[0]`, and the
 * pointers in `tables`; a builder fills these in, and finishes it. */
starsolve_status ss_basis_begin(ss_tables shape, starsolve_basis **basis);
starsolve_status ss_basis_finish(starsolve_basis *basis);

starsolve_basis *ss_basis_retain(const starsolve_basis *basis);

/* The functions of one Lagrange basis, with the nodes of another on the same cell as the points. */
starsolve_status ss_basis_at_nodes(const starsolve_basis *functions, const starsolve_basis *nodes,
                                   starsolve_basis **basis);

/* The Lagrange functions of a degree, with the evenly spaced nodes of shape.h as the points. */
starsolve_status ss_basis_on_lattice(starsolve_cell cell, int32_t degree, int32_t lattice_degree,
                                     starsolve_basis **basis);

/* An H1 basis's gradients at its first point: by reference axis, then by node. The caller frees
 * them, also after a failure. */
starsolve_status ss_basis_first_gradients(const starsolve_basis *basis, double **gradients);

/* The form in which the host's plain loops apply it fastest. */
static inline const ss_tables *ss_basis_host_tables(const starsolve_basis *basis) {
  return basis->dense.values && basis->tables.nodes <= 9 && basis->tables.points <= 27
             ? &basis->dense
             : &basis->tables;
}

#endif
