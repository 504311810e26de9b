/* The one array that holds a kernel's bases and weights, each in the order that its file in
 * codelets/operator/cuda reads it. */
#include "src/operator/cuda/plan.h"

#include "src/base/memory.h"

#include <inttypes.h>

enum { MOST_ENTRIES = 1 << 28 };

/* The nodes of a dense output that each row of threads has. */
static int32_t row_nodes_of(const ss_cuda_plan *plan, const ss_cuda_field *field) {
  return ss_cuda_divide_up(field->operand->nodes, plan->rows);
}

static int64_t size_of(const ss_cuda_plan *plan, const ss_cuda_field *field) {
  const ss_kernel_operand *operand = field->operand;
  switch (field->kind) {
  case SS_CUDA_TRILINEAR:
    return plan->kernel->points_1d;
  case SS_CUDA_TENSOR:
    return (int64_t)plan->kernel->points_1d * operand->basis->nodes_1d;
  case SS_CUDA_DENSE:
    return (int64_t)ss_cuda_numbers(operand) * plan->rows *
           (field->is_output ? (int64_t)plan->kernel->points * row_nodes_of(plan, field)
                             : (int64_t)operand->nodes * plan->depth);
  default:
    return 0;
  }
}

static int32_t weight_count(const ss_kernel *kernel) {
  return kernel->weight_at < 0 ? 0 : kernel->points_1d > 0 ? kernel->points_1d : kernel->points;
}

/* Fields do not share a table: the compiler would hold its entries in registers from an input to
 * an output, all through the points. */
starsolve_status ss_cuda_place_tables(ss_cuda_plan *plan) {
  int64_t size = weight_count(plan->kernel);
  plan->weights = 0;
  for (ss_cuda_field *field = plan->fields; field < plan->fields + plan->field_count; field++) {
    field->table = ss_cuda_divide_up((int32_t)size, 4) * 4;
    size = field->table + size_of(plan, field);
    if (size > MOST_ENTRIES)
      return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                      "the bases have %" PRId64 " entries, and a GPU kernel takes %d", size,
                      MOST_ENTRIES);
  }
  plan->table_size = (int32_t)size;
  return STARSOLVE_SUCCESS;
}

static void set(const ss_cuda_plan *plan, void *tables, int64_t at, double value) {
  ss_scalar_store(plan->kernel->scalar, tables, at, (ss_number){value, 0});
}

/* Entry (q, n) of M' in contraction.cuh: the signed mean of four mirrored entries of M. */
static double split_entry(const ss_tables *basis, int32_t q, int32_t n) {
  const int32_t nodes = basis->nodes_1d, points = basis->points_1d;
  const bool odd_q = 2 * q >= points, odd_n = 2 * n >= nodes;
  const double *table = odd_q == odd_n ? basis->values : basis->derivatives;
  double sum = 0;
  for (int32_t mirror = 0; mirror < 4; mirror++) {
    const bool same_q = mirror & 1, same_n = mirror & 2;
    const double entry =
        table[(same_q ? q : points - 1 - q) * nodes + (same_n ? n : nodes - 1 - n)];
    sum += (same_q && odd_q) != (same_n && odd_n) ? -entry : entry;
  }
  return sum / 4;
}

static void fill_dense(const ss_cuda_plan *plan, const ss_cuda_field *field, void *tables) {
  const ss_tables *basis = field->operand->basis;
  const int64_t numbers = ss_cuda_numbers(field->operand), rows = plan->rows;
  const int64_t values = field->operand->value_at >= 0 ? basis->value_size : 0;
  const int64_t points = basis->points, nodes = basis->nodes, row_nodes = row_nodes_of(plan, field);
  for (int64_t k = 0; k < numbers; k++) {
    const double *from = k < values ? basis->values + k * points * nodes
                                    : basis->derivatives + (k - values) * points * nodes;
    for (int64_t q = 0; q < points; q++)
      for (int64_t n = 0; n < nodes; n++) {
        const int64_t at = field->is_output
                               ? ((k * points + q) * rows + n % rows) * row_nodes + n / rows
                               : ((n * numbers + k) * rows + q % rows) * plan->depth + q / rows;
        set(plan, tables, field->table + at, from[q * nodes + n]);
      }
  }
}

void ss_cuda_fill_tables(const ss_cuda_plan *plan, void *tables) {
  for (int32_t q = 0; q < weight_count(plan->kernel); q++)
    set(plan, tables, plan->weights + q, plan->kernel->weights[q]);
  for (int32_t f = 0; f < plan->field_count; f++) {
    const ss_cuda_field *field = &plan->fields[f];
    const ss_tables *basis = field->operand->basis;
    if (field->kind == SS_CUDA_DENSE)
      fill_dense(plan, field, tables);
    else if (field->kind == SS_CUDA_TRILINEAR)
      for (int64_t q = 0; q < basis->points_1d; q++)
        set(plan, tables, field->table + q, basis->values[2 * q + 1] - basis->values[2 * q]);
    else if (field->kind == SS_CUDA_TENSOR)
      for (int32_t at = 0; at < basis->points_1d * basis->nodes_1d; at++)
        set(plan, tables, field->table + at,
            split_entry(basis, at / basis->nodes_1d, at % basis->nodes_1d));
  }
}
