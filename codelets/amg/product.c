/* The product C = A B of two sparse matrices, in three stages: the length of each row of C, its
 * columns, and its values. New values take the last alone. The cores go row by row (Gustavson).
 * Buffers: the patterns of A and B (R), perhaps A's strength (R), the cores' workspace (W), and
 *   count: the starts of C (W) and their total (W);
 *   list: the starts (R) and the indices (W) of C;
 *   sum: the values of A and B (R), perhaps a Jacobi step (2, R), C's pattern (R) and values (W).
 */
#include "codelets/amg/items_cpu.h"
#include "codelets/sparse/sparse.h"
#include "src/task/parallel.h"

#define SS_TEMPLATE "codelets/amg/product_cpu.h"
#include "codelets/common/instantiate.h"

/* seen_in(j) is 1 more than the last row that had column j. */
static void count_rows(const ss_sparse_product_arguments *given, int32_t *seen_in, ss_range rows) {
  const ss_sparse_product_arguments on = *given;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    int32_t count = 0;
    for (int32_t p = on.left_start[i], last = on.left_start[i + 1]; p < last; p++) {
      if (!ss_product_takes(&on, p))
        continue;
      const int32_t *run = on.right_start + on.left_index[p];
      for (int32_t q = run[0], end = run[1]; q < end; q++) {
        count += seen_in[on.right_index[q]] != i + 1;
        seen_in[on.right_index[q]] = i + 1;
      }
    }
    on.start[i + 1] = count;
  }
}

/* A row is left once it is full, so the store need not be a branch. */
static void list_rows(const ss_sparse_product_arguments *given, int32_t *seen_in, ss_range rows) {
  const ss_sparse_product_arguments on = *given;
  for (int32_t i = rows.begin; i < rows.end; i++) {
    int32_t *found = on.index + on.start[i], count = 0;
    const int32_t length = on.start[i + 1] - on.start[i];
    for (int32_t p = on.left_start[i]; count < length; p++) {
      if (!ss_product_takes(&on, p))
        continue;
      const int32_t *run = on.right_start + on.left_index[p];
      for (int32_t q = run[0], end = run[1]; q < end && count < length; q++) {
        const int32_t column = found[count] = on.right_index[q];
        count += seen_in[column] != i + 1;
        seen_in[column] = i + 1;
      }
    }
    ss_items_sort(found, length);
  }
}

static void run_part(void *argument, int32_t part) {
  static void (*const typed[])(const ss_sparse_product_arguments *, int32_t *, ss_range) =
      SS_TYPED_TABLE(, sum_rows);
  const ss_sparse_product_arguments *on = argument;
  const ss_range rows = ss_csr_part(on->rows, on->left_start, on->parts, part);
  int32_t *places = on->places + (int64_t)part * on->columns;
  if (on->stage == SS_PRODUCT_SUM) {
    typed[on->operands.scalar](on, places, rows);
    return;
  }
  SS_CLEAR(places, on->columns);
  (on->stage == SS_PRODUCT_COUNT ? count_rows : list_rows)(on, places, rows);
}

static void product_cpu(const void *arguments, void *const *buffers) {
  ss_sparse_product_arguments on;
  ss_operands_bind(&on, arguments, sizeof on, buffers);
  ss_parallel_for(on.parts, run_part, &on);
  if (on.stage != SS_PRODUCT_COUNT)
    return;
  on.start[0] = 0;
  ss_items_sum_up(on.start, on.rows + 1);
  *on.total = on.start[on.rows];
}

#define CODELET(called)                                                                            \
  {                                                                                                \
    .name = (called), .colour = 0xaa77cc, .cpu = product_cpu,                                      \
    .cuda = SS_IF_CUDA(ss_amg_product_cuda), .teamed = true                                        \
  }

static ss_codelet count_codelet = CODELET("count_product");
static ss_codelet list_codelet = CODELET("list_product");
static ss_codelet sum_codelet = CODELET("sum_product");

static int64_t work_of(const ss_sparse_product *product) {
  return (int64_t)product->left->nnz * (product->right->nnz / (product->right->rows + 1) + 1);
}

/* The workspace has no more numbers than the product takes steps. */
int32_t ss_sparse_product_parts(ss_queue queue, const ss_sparse_product *product) {
  const int64_t least_part = 20000, work = work_of(product);
  const int64_t parts = SS_MIN(work / (product->right->columns + least_part),
                               4 * (int64_t)ss_runtime_machine()->cpu_workers);
  return queue.place == SS_ON_CUDA ? 0 : (int32_t)SS_MAX(SS_MIN(parts, SS_MOST_PARTS), 1);
}

starsolve_status ss_sparse_product_submit(ss_queue queue, const ss_sparse_product *product,
                                          ss_product_stage stage, const ss_block_rows *result,
                                          ss_slab workspace, ss_slab total) {
  const ss_block_rows *left = product->left, *right = product->right;
  const bool counts = stage == SS_PRODUCT_COUNT, sums = stage == SS_PRODUCT_SUM;
  ss_sparse_product_arguments on = {
      {0, left->scalar},      .stage = stage,
      .rows = left->rows,     .columns = right->columns,
      .left_nnz = left->nnz,  .nnz = result->nnz,
      .width = right->width,  .parts = ss_sparse_product_parts(queue, product),
      .least = product->least};
  const ss_operand operands[] = {{left->start, STARPU_R},
                                 {left->index, STARPU_R},
                                 {sums ? left->values : NULL, STARPU_R},
                                 {product->strength, STARPU_R},
                                 {sums ? product->step.weight : NULL, STARPU_R},
                                 {sums ? product->step.centre : NULL, STARPU_R},
                                 {right->start, STARPU_R},
                                 {right->index, STARPU_R},
                                 {sums ? right->values : NULL, STARPU_R},
                                 {result->start, counts ? STARPU_W : STARPU_R},
                                 {counts ? NULL : result->index, sums ? STARPU_R : STARPU_W},
                                 {sums ? result->values : NULL, STARPU_W},
                                 {workspace, STARPU_W},
                                 {counts ? total : NULL, STARPU_W}};
  ss_codelet *codelet = counts ? &count_codelet : sums ? &sum_codelet : &list_codelet;
  return SS_SUBMIT(*codelet, queue, on, operands, work_of(product));
}
