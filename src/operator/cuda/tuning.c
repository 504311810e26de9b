/* The choices that decide a kernel's speed. They were measured on an H100. */
#include "src/operator/cuda/plan.h"

#include "src/base/memory.h"

enum { SMALL_BLOCK = 128, LARGE_BLOCK = 256, MOST_REGISTERS = 255 };

/* A cell's rows seldom fill whole warps. More cells waste fewer lanes, but in a larger block more
 * warps wait at each barrier. */
static int32_t choose_tensor_cells(int32_t rows, int32_t most_threads) {
  int32_t best = 1;
  double highest = 0;
  for (int32_t cells = 1; cells * rows <= most_threads; cells++) {
    const int32_t threads = ss_cuda_divide_up(cells * rows, SS_WARP) * SS_WARP;
    const double worth = threads > SMALL_BLOCK ? 0.85 : threads < 2 * SS_WARP ? 0.9 : 1;
    const double score = worth * cells * rows / threads;
    if (score >= highest) {
      highest = score;
      best = cells;
    }
  }
  return best;
}

/* A power of two, and a whole warp for each row if the block is not too large then. */
static int32_t choose_dense_cells(int32_t rows) {
  int32_t cells = SMALL_BLOCK;
  while (cells * rows > (cells > SS_WARP ? SMALL_BLOCK : 2 * LARGE_BLOCK))
    cells /= 2;
  return cells;
}

/* Enough for a thread's lines at the points, and for the next batch's loads. */
static int32_t choose_registers(const ss_cuda_plan *plan, bool has_trilinear) {
  const int32_t values = plan->widest * plan->depth;
  if (plan->widest == 1 && !has_trilinear && plan->kernel->in_size <= 4)
    return 40 + 7 * SS_MIN(plan->depth, 16);
  /* With the nodes for points there are no sums to hold. */
  if (has_trilinear && values <= 15 && plan->kernel->inputs[0].basis &&
      plan->kernel->inputs[0].basis->is_identity)
    return 96;
  return values <= 30 ? 128 : values <= 48 ? 168 : MOST_REGISTERS;
}

/* Loading ahead pays unless it takes the registers of long streams of data at the points. */
static int32_t choose_ahead(const ss_cuda_plan *plan, bool has_trilinear) {
  if (!plan->unrolled || plan->kernel->points_1d == 0)
    return 0;
  if (has_trilinear)
    return plan->depth < 10 ? 2 : 0;
  return plan->widest != 3 || plan->depth < 8;
}

ss_cuda_tuning ss_cuda_tune(const ss_cuda_plan *plan) {
  bool has_trilinear = false;
  for (int32_t f = 0; f < plan->field_count; f++)
    has_trilinear |= plan->fields[f].kind == SS_CUDA_TRILINEAR;
  const int32_t registers = choose_registers(plan, has_trilinear);
  const int32_t most_threads = registers > 128 ? SMALL_BLOCK : LARGE_BLOCK;
  return (ss_cuda_tuning){.cells = plan->cells_first
                                       ? choose_dense_cells(plan->rows)
                                       : choose_tensor_cells(plan->rows, most_threads),
                          .registers = registers,
                          .ahead = choose_ahead(plan, has_trilinear),
                          .preloaded = 12,
                          .pass_width = 3};
}
