/* below: the triangular solve  L21 = A21 R11^-H S,  in place, for a slice below a factored
 * diagonal block. The slice gets a copy of the block's pivot records, with its own largest
 * entries.
 * Buffers: the diagonal block of each side (R), the slice of each side (RW). */
#include "codelets/dense/tile.h"
#include "codelets/distributed_front/distributed_front.h"
#include "codelets/front/kernels.h"
#include "src/base/memory.h"

#include <string.h>

/* SS_STEP columns at a time. */
static void solve_side(const ss_trsm_arguments *task, int32_t side, char *diagonal, char *slice,
                       ss_pivot_record *records) {
  const starsolve_scalar scalar = task->common.scalar;
  const ss_front_kernels *kernels = ss_front_kernels_for(scalar);
  const ss_form form = task->common.form;
  const int32_t rows = task->rows, order = task->columns;
  const int64_t size = ss_scalar_size(scalar);
  for (int32_t j = 0; j < order; j += SS_STEP) {
    const int32_t count = SS_MIN(SS_STEP, order - j);
    const ss_tile tile = {scalar, count, count, order, diagonal + size * j * (order + 1)};
    const ss_tile below = ss_tile_packed(scalar, rows, count, slice + size * j * rows);
    if (form == SS_CHOLESKY)
      ss_tile_trsm(SS_RIGHT_BY_LOWER_ADJOINT, tile, below);
    else
      kernels->divide(form, side, rows, count, tile.values, order, below.values, rows, records + j);
    for (int32_t p = j; form != SS_CHOLESKY && p < j + count; p++) {
      const int32_t row = records[p].is_delayed ? ss_trsm_spare_row(task, records, p) : -1;
      if (row >= 0)
        ss_scalar_store(scalar, slice, row + (int64_t)p * rows,
                        (ss_number){ss_delay_coupling(&records[p]), 0});
    }
    const ss_update_arguments trail = ss_trsm_trail(task, j / SS_STEP);
    if (trail.columns > 0)
      kernels->update(form, (const ss_pivot_record *)(diagonal + trail.records * size),
                      &(ss_product){rows, trail.columns, trail.depth, slice + trail.a.offset * size,
                                    diagonal + trail.b.offset * size, slice + trail.c.offset * size,
                                    rows, order, rows, false, false});
  }
}

static void trsm_cpu(const void *arguments, void *const *buffers) {
  const ss_trsm_arguments *task = arguments;
  const int32_t sides = ss_form_sides(task->common.form);
  const int64_t order = task->columns, size = ss_scalar_size(task->common.scalar);
  void *records = NULL;
  if (task->common.form != SS_CHOLESKY) {
    records = (char *)buffers[sides] + ss_records_start(task->rows * order) * size;
    memcpy(records, (const char *)buffers[0] + ss_records_start(order * order) * size,
           (size_t)order * sizeof(ss_pivot_record));
  }
  for (int32_t side = 0; side < sides; side++)
    solve_side(task, side, buffers[sides - 1 - side], buffers[sides + side], records);
}

static ss_codelet codelet = {.name = "below",
                             .colour = 0xe76f51,
                             .cpu = trsm_cpu,
                             .cuda = SS_IF_CUDA(ss_trsm_cuda),
                             .urgent = true,
                             .skip = ss_factor_skip};

starsolve_status ss_trsm_submit(ss_queue queue, const ss_trsm_arguments *arguments,
                                const ss_slab *slabs) {
  const starsolve_scalar scalar = arguments->common.scalar;
  const int32_t sides = ss_form_sides(arguments->common.form);
  const double values = (double)sides * arguments->rows * arguments->columns;
  ss_task *task = ss_task_create(&codelet, arguments, sizeof *arguments, 2 * sides);
  ss_task_use_all(task, slabs, sides, STARPU_R);
  ss_task_use_all(task, slabs + sides, sides, STARPU_RW);
  return ss_task_submit(task, queue,
                        (ss_cost){values * arguments->columns * ss_scalar_flops(scalar),
                                  6 * values * (double)ss_scalar_size(scalar),
                                  2.0 * sides * arguments->columns / SS_STEP});
}
