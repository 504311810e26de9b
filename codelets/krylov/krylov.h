/* The tasks of the Krylov methods. A vector step works on one block of a rank's rows. */
#ifndef SS_CODELETS_KRYLOV_H
#define SS_CODELETS_KRYLOV_H

#include "codelets/krylov/arguments.h"
#include "src/task/task.h"

/* What every vector step of one block needs. */
typedef struct ss_krylov_block {
  ss_queue queue;
  starsolve_scalar scalar;
  int64_t rows;
  ss_slab state, sums;
} ss_krylov_block;

/* A task with the block's two first buffers, which takes `more` besides. */
static inline ss_task *ss_krylov_task(ss_codelet *codelet, const void *arguments, size_t size,
                                      const ss_krylov_block *block, int32_t more) {
  ss_task *task = ss_task_create(codelet, arguments, size, 2 + more);
  ss_task_use(task, block->state, STARPU_R);
  ss_task_use(task, block->sums, STARPU_RW);
  return task;
}

/* The cost of a step that reads or writes so many vectors, with a multiply-add for each. */
static inline ss_cost ss_krylov_cost(const ss_krylov_block *block, double vectors) {
  const double values = vectors * (double)block->rows;
  return (ss_cost){2 * values * ss_scalar_flops(block->scalar),
                   values * (double)ss_scalar_size(block->scalar), 1};
}

/* `spans` has y, the terms and the dots' other factors. The type and the size are the block's. */
starsolve_status ss_krylov_combine_submit(const ss_krylov_block *block,
                                          ss_krylov_combine_arguments arguments,
                                          const ss_span *spans);

/* `weights` may be NULL, for ones. */
starsolve_status ss_cg_residual_submit(const ss_krylov_block *block, ss_span r, ss_span q,
                                       const ss_span *weights);
starsolve_status ss_cg_direction_submit(const ss_krylov_block *block, ss_span x, ss_span p,
                                        ss_span z, const ss_span *weights);

/* The values from one column of a basis to the next. */
static inline int64_t ss_basis_stride(int64_t rows) {
  return (rows + 63) / 64 * 64;
}

/* `v` is NULL unless the operation extends the basis. */
starsolve_status ss_basis_submit(const ss_krylov_block *block, ss_basis_operation operation,
                                 int32_t restart, ss_slab basis, ss_span w, ss_slab table,
                                 const ss_span *v);

/* These three need no state. `sizes` has a double for each row.
 * The first writes an ss_measures in place of the sums. `x` is NULL for zero. */
starsolve_status ss_measure_submit(const ss_krylov_block *block, double scale, double unit,
                                   ss_span sizes, ss_span b, ss_span r, const ss_span *x,
                                   ss_slab measures);
/* sizes += |y|. */
starsolve_status ss_add_sizes_submit(const ss_krylov_block *block, ss_span y, ss_span sizes);
/* weights = sqrt(1 + (factor / sizes)^2). */
starsolve_status ss_weigh_rows_submit(const ss_krylov_block *block, double factor, ss_span sizes,
                                      ss_span weights);

/* A method's scalar recurrences, on a core and on a GPU. */
typedef struct ss_recurrence {
  void (*cpu)(ss_recur_arguments task, ss_krylov_state *state, const ss_number *sums,
              ss_number *table);
  ss_device_function cuda;
} ss_recurrence;

/* `table` is NULL unless the method keeps a basis. */
starsolve_status ss_recur_submit(ss_queue queue, const ss_recurrence *recurrence,
                                 ss_recur_arguments arguments, ss_slab state, ss_slab sums,
                                 ss_slab table);

/* Adds the first `count` sums of the other blocks to those of the first. */
starsolve_status ss_total_submit(ss_queue queue, const ss_slab *sums, int32_t blocks,
                                 int32_t count);

#endif
