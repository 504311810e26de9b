/* Moves a column into or out of the workspace of a factor that serves as a map. */
#ifndef SS_CODELETS_DENSE_STAGE_H
#define SS_CODELETS_DENSE_STAGE_H

#include "codelets/common/portable.h"

typedef enum ss_staging { SS_STAGING_COPY, SS_STAGING_NARROW, SS_STAGING_WIDEN } ss_staging;

typedef struct ss_stage_arguments {
  ss_staging how;
  int64_t count; /* of bytes to copy, or of real numbers to convert */
  double scale;  /* for widening */
} ss_stage_arguments;

SS_SHARED double ss_stage_unit(double peak) {
  return peak >= DBL_MIN ? peak : 1;
}

SS_CUDA_IMPLEMENTATION(ss_stage_cuda);

#ifndef __CUDACC__
#include "src/task/task.h"

/* `peak` holds a double, and is NULL for a copy. */
starsolve_status ss_stage_submit(ss_queue queue, ss_stage_arguments arguments, ss_span x, ss_span y,
                                 ss_slab peak);
#endif

#endif
