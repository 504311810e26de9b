/* multiply, interior: y = A x, and perhaps conj(x) . y.
 * product: y = A x for several packed vectors.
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

typedef struct {
  ss_csr_shape shape;
  int64_t vectors;
  ss_csr_multiply_buffers on;
  int32_t parts;
  ss_number *dots; /* of each part */
} multiplication;

typedef ss_number (*multiply_kernel)(const ss_csr_multiply_buffers *on, ss_range rows);

static void multiply_part(void *argument, int32_t part) {
  static const multiply_kernel typed[] = SS_TYPED_TABLE(, multiply);
  const multiplication *work = argument;
  const ss_csr_shape shape = work->shape;
  const multiply_kernel kernel = typed[shape.scalar];
  const ss_range rows = ss_csr_part(shape.rows, work->on.start, work->parts, part);
  ss_csr_multiply_buffers on = work->on;
  for (int64_t vector = 0; vector < work->vectors; vector++) {
    work->dots[part] = kernel(&on, rows);
    on.x = (const char *)on.x + shape.columns * ss_scalar_size(shape.scalar);
    on.y = (char *)on.y + shape.rows * ss_scalar_size(shape.scalar);
  }
}

static void multiply_cpu(const void *arguments, void *const *buffers) {
  const ss_csr_multiply_arguments *task = arguments;
  ss_number dots[SS_MOST_PARTS];
  multiplication work = {task->shape, task->vectors, ss_csr_multiply_buffers_of(task, buffers),
                         ss_parallel_parts(ss_csr_product_cost(task->shape, task->vectors).bytes),
                         dots};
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
static ss_codelet many_codelet = CODELET("product", 0x66aa66);
static ss_codelet interior_codelet = CODELET("interior", 0x66aa66);
static ss_codelet boundary_codelet = CODELET("boundary", 0x227755);

static ss_task *begin_task(ss_codelet *codelet, const ss_csr *matrix, int64_t vectors, ss_span x,
                           bool dots) {
  const ss_csr_multiply_arguments arguments = {
      matrix->shape, vectors, matrix->tile_count, matrix->longest_row, codelet == &boundary_codelet,
      dots};
  ss_task *task = ss_task_create(codelet, &arguments, sizeof arguments, 9);
  ss_csr_use(task, matrix);
  ss_task_use(task, matrix->tiles, STARPU_R);
  /* An empty x may never have been written, so it is not fetched. */
  ss_task_use_span(task, matrix->shape.columns > 0 ? x : ss_span_of(matrix->start), STARPU_R);
  return task;
}

starsolve_status ss_csr_multiply_submit(ss_queue queue, const ss_csr *matrix, bool interior,
                                        ss_span x, ss_span y, const ss_span *dot) {
  ss_task *task = begin_task(interior ? &interior_codelet : &whole_codelet, matrix, 1, x, dot);
  ss_task_use_span(task, y, STARPU_W);
  if (dot)
    ss_task_use_span(task, *dot, STARPU_W);
  return ss_task_submit(task, queue, ss_csr_product_cost(matrix->shape, 1));
}

starsolve_status ss_csr_multiply_many_submit(ss_queue queue, const ss_csr *matrix, int64_t vectors,
                                             ss_slab x, ss_slab y) {
  ss_task *task = begin_task(&many_codelet, matrix, vectors, ss_span_of(x), false);
  ss_task_use(task, y, STARPU_W);
  return ss_task_submit(task, queue, ss_csr_product_cost(matrix->shape, vectors));
}

starsolve_status ss_csr_boundary_submit(ss_queue queue, const ss_csr *matrix, ss_slab rows,
                                        ss_span ghosts, ss_span x, ss_span y, const ss_span *dot) {
  ss_task *task = begin_task(&boundary_codelet, matrix, 1, ghosts, dot);
  ss_task_use_span(task, y, STARPU_RW);
  ss_task_use(task, rows, STARPU_R);
  if (dot) {
    ss_task_use_span(task, *dot, STARPU_RW);
    ss_task_use_span(task, x, STARPU_R);
  }
  return ss_task_submit(task, queue, ss_csr_product_cost(matrix->shape, 1));
}
