/* multiply, interior: y = A x, and perhaps conj(x) . y.
 * boundary: y(rows) += A ghosts, and perhaps the same is added to that dot product.
 * Buffers: A (3, R), its tiles (R), x or ghosts (R), y (W; boundary: RW); boundary: rows (R); with
 * the dot product: an ss_number (W; boundary: RW, and then x, R).
 * Sums are in double precision. */
#include "codelets/sparse/sparse.h"
#include "src/base/memory.h"
#include "src/task/parallel.h"

#define SS_TEMPLATE "codelets/sparse/multiply_cpu.h"
#include "codelets/common/instantiate.h"

int32_t ss_csr_find_tiles(int32_t rows, const int32_t *start, ss_csr_tile *tiles) {
  int32_t count = 0;
  for (int32_t row = 0; row < rows; count++) {
    if (tiles)
      tiles[count] = (ss_csr_tile){row, start[row]};
    const int32_t base = start[row] - start[row] % SS_CSR_TILE_ALIGNMENT;
    int32_t last = row + SS_MIN(rows - row, SS_CSR_TILE_ROWS);
    for (row++; row < last;) {
      const int32_t middle = last - (last - row) / 2;
      if (start[middle] - base <= SS_CSR_TILE_ENTRIES)
        row = middle;
      else
        last = middle - 1;
    }
  }
  if (tiles)
    tiles[count] = (ss_csr_tile){rows, start[rows]};
  return count;
}

/* A row counts for two entries. */
static int32_t first_row(int32_t rows, const int32_t *start, int32_t parts, int32_t part) {
  const int64_t work = (start[rows] + 2 * (int64_t)rows) * part / parts;
  int32_t low = 0;
  for (int32_t high = rows; low < high;) {
    const int32_t middle = low + (high - low) / 2;
    if (start[middle] + 2 * (int64_t)middle < work)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

ss_range ss_csr_part(int32_t rows, const int32_t *start, int32_t parts, int32_t part) {
  return (ss_range){first_row(rows, start, parts, part), first_row(rows, start, parts, part + 1)};
}

static double bytes_of(ss_csr_shape shape) {
  return ss_csr_bytes(shape) + 2.0 * shape.rows * (double)ss_scalar_size(shape.scalar);
}

typedef struct {
  ss_csr_shape shape;
  ss_csr_multiply_buffers on;
  int32_t parts;
  ss_number *dots; /* of each part */
} multiplication;

static void multiply_part(void *argument, int32_t part) {
  static ss_number (*const typed[])(const ss_csr_multiply_buffers *, ss_range) =
      SS_TYPED_TABLE(, multiply);
  const multiplication *work = argument;
  work->dots[part] = typed[work->shape.scalar](
      &work->on, ss_csr_part(work->shape.rows, work->on.start, work->parts, part));
}

static void multiply_cpu(const void *arguments, void *const *buffers) {
  const ss_csr_multiply_arguments *task = arguments;
  ss_number dots[SS_MOST_PARTS];
  multiplication work = {task->shape, ss_csr_multiply_buffers_of(task, buffers),
                         ss_parallel_parts(bytes_of(task->shape)), dots};
  ss_parallel_for(work.parts, multiply_part, &work);
  if (!task->dots)
    return;
  ss_number sum = task->adds ? *work.on.dot : (ss_number){0, 0};
  for (int32_t part = 0; part < work.parts; part++)
    sum = (ss_number){sum.real + dots[part].real, sum.imaginary + dots[part].imaginary};
  *work.on.dot = sum;
}

#define CODELET(called, shade)                                                                     \
  {                                                                                                \
    .name = (called), .colour = (shade), .cpu = multiply_cpu,                                      \
    .cuda = SS_IF_CUDA(ss_csr_multiply_cuda), .teamed = true                                       \
  }

static ss_codelet whole_codelet = CODELET("multiply", 0x66aa66);
static ss_codelet interior_codelet = CODELET("interior", 0x66aa66);
static ss_codelet boundary_codelet = CODELET("boundary", 0x227755);

static ss_task *begin_task(ss_codelet *codelet, const ss_csr *matrix, ss_span x, bool dots) {
  const ss_csr_multiply_arguments arguments = {
      matrix->shape, matrix->tile_count, matrix->longest_row, codelet == &boundary_codelet, dots};
  ss_task *task = ss_task_create(codelet, &arguments, sizeof arguments, 9);
  ss_csr_use(task, matrix);
  ss_task_use(task, matrix->tiles, STARPU_R);
  ss_task_use_span(task, x, STARPU_R);
  return task;
}

static ss_cost cost_of(ss_csr_shape shape) {
  return (ss_cost){2.0 * shape.nnz * ss_scalar_flops(shape.scalar), bytes_of(shape), 1};
}

starsolve_status ss_csr_multiply_submit(ss_queue queue, const ss_csr *matrix, bool interior,
                                        ss_span x, ss_span y, const ss_span *dot) {
  /* An empty x may never have been written, so it is not fetched. */
  ss_task *task = begin_task(interior ? &interior_codelet : &whole_codelet, matrix,
                             matrix->shape.columns > 0 ? x : ss_span_of(matrix->start), dot);
  ss_task_use_span(task, y, STARPU_W);
  if (dot)
    ss_task_use_span(task, *dot, STARPU_W);
  return ss_task_submit(task, queue, cost_of(matrix->shape));
}

starsolve_status ss_csr_boundary_submit(ss_queue queue, const ss_csr *matrix, ss_slab rows,
                                        ss_span ghosts, ss_span x, ss_span y, const ss_span *dot) {
  ss_task *task = begin_task(&boundary_codelet, matrix, ghosts, dot);
  ss_task_use_span(task, y, STARPU_RW);
  ss_task_use(task, rows, STARPU_R);
  if (dot) {
    ss_task_use_span(task, *dot, STARPU_RW);
    ss_task_use_span(task, x, STARPU_R);
  }
  return ss_task_submit(task, queue, cost_of(matrix->shape));
}
