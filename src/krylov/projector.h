/* The orthogonal projector I - N N^H, for orthonormal columns N that are distributed by rows. */
#ifndef SS_KRYLOV_PROJECTOR_H
#define SS_KRYLOV_PROJECTOR_H

#include "src/matrix/matrix.h"

typedef struct ss_projector ss_projector;

/* For columns of the matrix's type with this cut. It copies the basis. Collective, and agreed. It
 * is to be destroyed after a failure too. */
starsolve_status ss_projector_create(const starsolve_matrix *matrix, ss_queue queue,
                                     const ss_cut *cut, ss_null_space basis,
                                     ss_projector **projector);
/* Waits for its tasks. Not collective. NULL does nothing. */
void ss_projector_destroy(ss_projector *projector);

/* Submits x = (I - N N^H) x. Collective, and fit to be recorded. A NULL projector does nothing. */
starsolve_status ss_projector_submit(ss_projector *projector, ss_queue queue, const ss_column *x);

/* Submits x = a fixed combination of all columns of N, of unit norm. x must have a value. */
starsolve_status ss_projector_submit_sample(ss_projector *projector, ss_queue queue,
                                            const ss_column *x);

/* Once a projection has succeeded: the norm of what it removed, |N^H x|. */
double ss_projector_removed(const ss_projector *projector);

#endif
