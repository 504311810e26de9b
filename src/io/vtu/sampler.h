/* Takes a cell's polynomial from the nodes of starsolve/basis.h to an evenly spaced lattice, whose
 * degree is no lower. */
#ifndef SS_IO_VTU_SAMPLER_H
#define SS_IO_VTU_SAMPLER_H

#include "src/mesh/mesh.h"

/* It applies one matrix along each axis, or once to a whole simplex. */
typedef struct ss_sampler {
  int32_t passes, rows, columns;
  int32_t inputs; /* the nodes that it reads */
  double *matrix;
  double *values, *spare; /* the caller fills `values` before each use */
} ss_sampler;

/* Free it even if this fails. */
starsolve_status ss_sampler_create(starsolve_context *context, starsolve_cell shape, int32_t from,
                                   int32_t to, ss_sampler *sampler);
void ss_sampler_free(ss_sampler *sampler);

/* The result is valid until the next use. */
const double *ss_sampler_apply(const ss_sampler *sampler);

#endif
