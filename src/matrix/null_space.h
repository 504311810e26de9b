/* What near-null spaces and declared null spaces are made with. */
#ifndef SS_MATRIX_NULL_SPACE_H
#define SS_MATRIX_NULL_SPACE_H

#include "src/matrix/matrix.h"

/* A packed copy on the host of a vector whose layout has been checked. It must be finite, and
 * `name` is for the message. The caller frees it, also after a failure. Not collective. */
starsolve_status ss_matrix_copy_columns(const starsolve_matrix *matrix,
                                        const starsolve_vector *columns, const char *name,
                                        void **values);

/* Replaces any columns by an orthonormal basis of their span. Collective; it agrees on `status`
 * first. */
starsolve_status ss_null_space_orthonormalize(const starsolve_matrix *matrix,
                                              starsolve_status status, ss_null_space *space);

#endif
