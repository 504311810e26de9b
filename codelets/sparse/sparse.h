/* Operations on a sparse matrix in compressed rows. */
#ifndef SS_CODELETS_SPARSE_H
#define SS_CODELETS_SPARSE_H

#include "codelets/sparse/arguments.h"
#include "src/runtime/jobs.h"
#include "src/runtime/task.h"

typedef struct ss_csr {
  ss_csr_shape shape;
  ss_slab start, index, values;
} ss_csr;

/* Stored entry p is the sum of the caller's values named by source[q], for q = p alone or, with
 * duplicates, from start[p] to start[p+1] - 1. A source is twice the caller's position, plus 1 if
 * the value is reflected. No `source` means that the two orders are the same. */
typedef struct ss_origins {
  ss_mirror mirror;
  uint32_t *source;
  int32_t *start;
  ss_slab source_slab, start_slab;
} ss_origins;

static inline double ss_csr_bytes(ss_csr_shape shape) {
  return 4.0 * shape.rows + (double)shape.nnz * (double)(4 + ss_scalar_size(shape.scalar));
}

static inline void ss_csr_use(ss_task *task, const ss_csr *matrix) {
  const ss_slab slabs[] = {matrix->start, matrix->index, matrix->values};
  ss_task_use_all(task, slabs, 3, STARPU_R);
}

/* y = A x. */
starsolve_status ss_product_submit(ss_queue queue, const ss_csr *matrix, int64_t vectors, ss_slab x,
                                   ss_slab y);

/* r = b - A x for a square A, with one ss_residual_norms for each vector. */
starsolve_status ss_residual_submit(ss_queue queue, const ss_csr *matrix, int64_t vectors,
                                    bool scales_rows, ss_slab x, ss_slab b, ss_slab r,
                                    ss_slab norms);

/* Writes one ss_inspection of a square matrix. */
starsolve_status ss_inspect_submit(ss_queue queue, const ss_csr *matrix, bool mirrored,
                                   ss_slab inspection);

/* Sets the matrix's values from the caller's: in a slab, as a task; or on the host, at once. */
starsolve_status ss_gather_submit(ss_queue queue, const ss_csr *matrix, const ss_origins *origins,
                                  ss_slab given);
void ss_gather_now(ss_jobs *jobs, ss_csr_shape shape, const ss_origins *origins, const void *given,
                   void *values);

#endif
