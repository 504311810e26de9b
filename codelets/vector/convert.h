/* Conversion of real numbers between single and double precision, with a scaling that keeps them
 * in the range of single precision. */
#ifndef SS_CODELETS_VECTOR_CONVERT_H
#define SS_CODELETS_VECTOR_CONVERT_H

#include "codelets/common/portable.h"

/* How a column's norm enters the factor of a conversion. */
typedef enum ss_normalization {
  SS_NO_NORM,       /* scale */
  SS_OVER_NORM,     /* scale / norm */
  SS_OVER_NEW_NORM, /* the same, after norm = max |x(i)|; for one column in double precision */
  SS_TIMES_NORM     /* scale norm */
} ss_normalization;

/* y = factor x, or y += factor x, computed in double precision. */
typedef struct ss_conversion {
  bool from_single, to_single, adds;
  int64_t reals, columns; /* the columns are packed, and a complex value counts as two reals */
  double scale;
  ss_normalization normalization;
  int32_t norm_stride; /* doubles from one column's norm to the next */
} ss_conversion;

/* `norms` is NULL for SS_NO_NORM. A norm that is too small to divide by counts as 1. */
SS_SHARED double ss_conversion_factor(ss_conversion task, const double *norms, int64_t column) {
  if (!norms || !(norms[column * task.norm_stride] >= DBL_MIN))
    return task.scale;
  const double norm = norms[column * task.norm_stride];
  return task.normalization == SS_TIMES_NORM ? task.scale * norm : task.scale / norm;
}

SS_CUDA_IMPLEMENTATION(ss_convert_cuda);

#ifndef __CUDACC__
#include "src/task/task.h"

/* `norms` is NULL for SS_NO_NORM. */
starsolve_status ss_convert_submit(ss_queue queue, ss_conversion conversion, ss_span x, ss_span y,
                                   ss_slab norms);
#endif

#endif
