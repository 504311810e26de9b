/* Operations on whole slabs of `count` values. */
#ifndef SS_CODELETS_VECTOR_H
#define SS_CODELETS_VECTOR_H

#include "src/runtime/scalar.h"
#include "src/runtime/task.h"

starsolve_status ss_fill_submit(ss_queue queue, starsolve_scalar scalar, int64_t count,
                                ss_number value, ss_slab target);

starsolve_status ss_copy_submit(ss_queue queue, starsolve_scalar scalar, int64_t count,
                                ss_slab source, ss_slab target);

/* Between double and single precision, over `columns` columns of `reals` real numbers. Narrowing
 * overwrites and widening adds. `norms` may be NULL. */
starsolve_status ss_convert_submit(ss_queue queue, bool widen, int64_t reals, int64_t columns,
                                   double scale, ss_slab source, ss_slab target, ss_slab norms);

#endif
