/* The product of two sparse matrices, row by row (Gustavson). A symbolic pass counts the entries of
 * each row, and a numeric pass sums them in double precision. */
#include "src/matrix/sparse/product.h"
#include "src/base/memory.h"

#include <stdlib.h>

typedef struct {
  ss_host_product product;
  ss_host_csr *result;
} multiplication;

/* The workspace of a run of rows. Column j of the present row is summed at place(j) - 1 - the row's
 * start, unless that is negative. */
typedef struct {
  int32_t *place, *found;
  void *sums;
} workspace;

static int compare_columns(const void *first, const void *second) {
  return *(const int32_t *)first - *(const int32_t *)second;
}

/* Short rows are ranked by counting, which has no branch to mispredict. */
static void sort_columns(const int32_t *found, int32_t count, int32_t *sorted) {
  const int32_t longest_counted = 256;
  for (int32_t k = 0; k < count; k++) {
    int32_t rank = count > longest_counted ? k : 0;
    for (int32_t other = 0; count <= longest_counted && other < count; other++)
      rank += found[other] < found[k];
    sorted[rank] = found[k];
  }
  if (count > longest_counted)
    qsort(sorted, (size_t)count, sizeof *sorted, compare_columns);
}

#define SS_TEMPLATE "src/matrix/sparse/product_cpu.h"
#include "codelets/common/instantiate.h"

static starsolve_status count_rows(const void *argument, ss_range rows) {
  const multiplication *work = argument;
  const ss_host_product task = work->product;
  const ss_host_csr left = *task.left, right = *task.right;
  int32_t *seen_in = NULL;
  SS_CHECK(SS_NEW_ZEROED(seen_in, right.columns));
  for (int32_t i = rows.begin; i < rows.end; i++) {
    int32_t count = 0;
    for (int32_t p = left.start[i], last = left.start[i + 1]; p < last; p++) {
      for (int32_t q = right.start[left.index[p]], end = right.start[left.index[p] + 1]; q < end;
           q++) {
        count += seen_in[right.index[q]] != i + 1;
        seen_in[right.index[q]] = i + 1;
      }
    }
    work->result->start[i + 1] = count;
  }
  ss_free(seen_in);
  return STARSOLVE_SUCCESS;
}

static starsolve_status sum_rows(const void *argument, ss_range rows) {
  static void (*const typed[])(const multiplication *, workspace, ss_range) =
      SS_TYPED_TABLE(, sum_rows);
  const multiplication *work = argument;
  const ss_host_csr *result = work->result;
  int64_t longest = 0;
  for (int32_t i = rows.begin; i < rows.end; i++)
    longest = SS_MAX(longest, result->start[i + 1] - result->start[i]);
  workspace scratch = {NULL, NULL, NULL};
  starsolve_status status = STARSOLVE_SUCCESS;
  double *sums = NULL;
  SS_TRY(SS_NEW_ZEROED(scratch.place, result->columns));
  SS_TRY(SS_NEW(scratch.found, longest + 1));
  SS_TRY(SS_NEW_ZEROED(sums,
                       longest * result->height * result->width * ss_scalar_parts(result->scalar)));
  scratch.sums = sums;
  typed[result->scalar](work, scratch, rows);
done:
  ss_free(scratch.place);
  ss_free(scratch.found);
  ss_free(sums);
  return status;
}

starsolve_status ss_host_csr_multiply(starsolve_context *context, ss_host_product product,
                                      ss_host_csr *result) {
  const ss_host_csr *left = product.left, *right = product.right;
  const multiplication work = {product, result};
  const int64_t steps =
      (int64_t)left->start[left->rows] * (right->start[right->rows] / (right->rows + 1) + 1);
  SS_CHECK(ss_host_csr_begin(right, left->rows, result));
  result->height *= left->height;
  SS_CHECK(ss_jobs_run_loop(context, "count product", left->rows, steps, count_rows, &work));
  SS_CHECK(ss_host_csr_allocate(result));
  return ss_jobs_run_loop(context, "sum product", left->rows,
                          steps * result->height * result->width, sum_rows, &work);
}
