/* Matrix-free finite-element operators.
 *
 * An operator is a starsolve_matrix: starsolve_matrix_apply(), _get_shape() and
 * _destroy() take it, and so does any iterative solver. */
#ifndef STARSOLVE_OPERATOR_H
#define STARSOLVE_OPERATOR_H

#include <starsolve/basis.h>
#include <starsolve/function.h>
#include <starsolve/restriction.h>

/** Where the function's field `name` comes from, or goes to.
 *
 * Without a basis the restriction's nodes are the quadrature points, or an input has one node and
 * is constant on each cell. Without a vector the field is active: x as an input, y as an output.
 * With one it is passive: every application reads it, or writes it like y.
 *
 * The field "geometry" has the nodes' coordinates, f32 or f64, with a component for each axis.
 * They are copied. */
typedef struct starsolve_field {
  const char *name;
  const starsolve_restriction *restriction;
  const starsolve_basis *basis;
  starsolve_vector *vector;
} starsolve_field;

/** Creates an operator, f32 or f64, checks its cells and compiles its kernel. `options` is NULL, or
 * overrides the context's: geometry, kernel, repeatable, device, blocks.
 *
 * A row that is constrained in both x and y is a row of the identity. */
STARSOLVE_API starsolve_status starsolve_operator_create(
    const starsolve_function *function, starsolve_scalar scalar, int64_t field_count,
    const starsolve_field *fields, const char *options, starsolve_matrix **op);

/** Creates the sum of `count` operators, which follows later changes to them. What one of them
 * constrains is constrained in all. It takes device and blocks from the first. */
STARSOLVE_API starsolve_status starsolve_operator_create_sum(int64_t count,
                                                             starsolve_matrix *const *parts,
                                                             starsolve_matrix **op);

/** Creates the interpolation from one Lagrange space to another on the same cells, and its
 * transpose. The fields' names and vectors are ignored. Constrained rows count as zero and are set
 * to zero. Either output may be NULL. */
STARSOLVE_API starsolve_status starsolve_operator_create_transfer(
    const starsolve_field *from, const starsolve_field *to, starsolve_scalar scalar,
    const char *options, starsolve_matrix **interpolation, starsolve_matrix **transpose);

/** Sets the first `count` of the function's 256 parameters from a host array, without compiling
 * anything. For a user's function they start as zeros. */
STARSOLVE_API starsolve_status starsolve_operator_set_parameters(starsolve_matrix *op,
                                                                 int64_t count,
                                                                 const double *values);

/** Tells the operator's solvers that a passive vector has changed, so that they set up again. */
STARSOLVE_API starsolve_status starsolve_operator_update(starsolve_matrix *op);

/** y = op(x), linear or not. x or y is NULL if there is no such active field. */
STARSOLVE_API starsolve_status starsolve_operator_apply(const starsolve_matrix *op,
                                                        const starsolve_vector *x,
                                                        starsolve_vector *y);

/** y += op(x), and likewise for passive outputs. */
STARSOLVE_API starsolve_status starsolve_operator_apply_add(const starsolve_matrix *op,
                                                            const starsolve_vector *x,
                                                            starsolve_vector *y);

/** The square blocks of `size` rows on a linear operator's diagonal, each stored by rows, one after
 * another, in a vector of `size` times its rows. A size of 1 gives the diagonal. */
STARSOLVE_API starsolve_status starsolve_operator_get_diagonal(const starsolve_matrix *op,
                                                               int64_t size,
                                                               starsolve_vector *diagonal);

/** Creates the sparse matrix of a linear operator as it is now. */
STARSOLVE_API starsolve_status starsolve_operator_assemble(const starsolve_matrix *op,
                                                           starsolve_matrix **matrix);

/** Reads a statistic of this rank: "cells"; of those, "cells.affine", "cells.recomputed",
 * "cells.stored" by their geometry, and "cells.interpreted", "cells.cpu", "cells.cuda" by their
 * kernel; "bytes" of indices and point data that an application reads; "seconds.setup", and
 * within it "seconds.compile". */
STARSOLVE_API starsolve_status starsolve_operator_get_stat(const starsolve_matrix *op,
                                                           const char *name, double *value);

#endif
