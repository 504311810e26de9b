/* Copies between real columns that differ in precision or in their blocks. */
#ifndef SS_CODELETS_MULTIGRID_CAST_H
#define SS_CODELETS_MULTIGRID_CAST_H

#include "src/task/task.h"

/* y = scale x, multiplied in double precision. They have the same number of rows. */
starsolve_status ss_cast_submit(ss_queue queue, double scale, const ss_column *x,
                                const ss_column *y);

#endif
