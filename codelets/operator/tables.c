/* Applies a basis, or its transpose, to one cell. A tensor-product basis goes by sum
 * factorization (Orszag), one direction at a time; any other by a product with its full table. */
#include "codelets/operator/tables.h"

#include "codelets/common/blas.h"
#include "src/base/memory.h"

#include <string.h>

static int64_t largest_stage(const ss_tables *tables) {
  return SS_MAX(tables->nodes, tables->points);
}

int64_t ss_tables_scratch(const ss_tables *tables) {
  return tables ? 2 * largest_stage(tables) + (int64_t)tables->nodes_1d * tables->points_1d : 0;
}

/* out[o][i][k] = sum over j of matrix[i][j] in[o][j][k], for `outer` values of o and `inner` of k.
 */
typedef struct {
  int64_t outer, from, to, inner;
} contraction;

static SS_ALWAYS_INLINE double row_times(int64_t from, const double *row, const double *in,
                                         int64_t step) {
  double sum = row[0] * in[0];
#pragma GCC unroll 10
  for (int64_t j = 1; j < from; j++)
    sum += row[j] * in[j * step];
  return sum;
}

static SS_ALWAYS_INLINE void contract_as(contraction shape, int64_t from,
                                         const double *restrict matrix, const double *restrict in,
                                         double *restrict out) {
  const int64_t to = shape.to, inner = shape.inner;
  for (int64_t o = 0; inner == 1 && o < shape.outer; o++)
    for (int64_t i = 0; i < to; i++)
      out[o * to + i] = row_times(from, matrix + i * from, in + o * from, 1);
  for (int64_t o = 0; inner > 1 && o < shape.outer; o++)
    for (int64_t i = 0; i < to; i++)
      for (int64_t k = 0; k < inner; k++)
        out[(o * to + i) * inner + k] =
            row_times(from, matrix + i * from, in + o * from * inner + k, inner);
}

/* A constant length keeps a row in registers. */
SS_VECTORIZED static void contract(contraction shape, const double *restrict matrix,
                                   const double *restrict in, double *restrict out) {
  if (shape.from == 2)
    contract_as(shape, 2, matrix, in, out);
  else if (shape.from == 3)
    contract_as(shape, 3, matrix, in, out);
  else if (shape.from == 4)
    contract_as(shape, 4, matrix, in, out);
  else if (shape.from == 5)
    contract_as(shape, 5, matrix, in, out);
  else if (shape.from == 6)
    contract_as(shape, 6, matrix, in, out);
  else if (shape.from == 8)
    contract_as(shape, 8, matrix, in, out);
  else if (shape.from == 10)
    contract_as(shape, 10, matrix, in, out);
  else
    contract_as(shape, shape.from, matrix, in, out);
}

/* That along the first axis, of a tensor with `size` numbers. */
static contraction first_axis(int64_t size, int64_t from, int64_t to) {
  return (contraction){size / from, from, to, 1};
}

static contraction next_axis(contraction last) {
  return (contraction){last.outer / last.from, last.from, last.to, last.inner * last.to};
}

static const double *table_of(const ss_tables *tables, int32_t number) {
  const int64_t size = (int64_t)tables->points * tables->nodes;
  return number < tables->value_size ? tables->values + number * size
                                     : tables->derivatives + (number - tables->value_size) * size;
}

static const double *factor_of(const ss_tables *tables, int32_t number, int32_t axis) {
  return number == 1 + axis ? tables->derivatives : tables->values;
}

static void evaluate_number(const ss_tables *tables, int32_t number, const double *nodal,
                            double *at_points, double *scratch) {
  const int64_t nodes = tables->nodes;
  if (!tables->nodes_1d) {
    contract(first_axis(nodes, nodes, tables->points), table_of(tables, number), nodal, at_points);
    return;
  }
  contraction shape = first_axis(nodes, tables->nodes_1d, tables->points_1d);
  for (int32_t axis = 0; axis < tables->dimension; axis++) {
    double *next =
        axis + 1 == tables->dimension ? at_points : scratch + axis * largest_stage(tables);
    contract(shape, factor_of(tables, number, axis), nodal, next);
    shape = next_axis(shape);
    nodal = next;
  }
}

void ss_tables_evaluate(const ss_tables *tables, bool derivative, const double *nodal,
                        double *at_points, double *scratch) {
  const int32_t count = derivative ? tables->derivative_size : tables->value_size;
  for (int32_t k = 0; k < count; k++)
    evaluate_number(tables, k + (derivative ? tables->value_size : 0), nodal,
                    at_points + (int64_t)k * tables->points, scratch);
}

SS_VECTORIZED static void integrate_dense(const ss_tables *tables, int32_t first, int32_t second,
                                          const double *at_points, double *restrict nodal) {
  const int64_t nodes = tables->nodes;
  const double *a = table_of(tables, first), *b = second < 0 ? NULL : table_of(tables, second);
  for (int64_t q = 0; !b && q < tables->points; q++)
    for (int64_t n = 0; n < nodes; n++)
      nodal[n] += at_points[q] * a[q * nodes + n];
  for (int64_t q = 0; b && q < tables->points; q++)
    for (int64_t n = 0; n < nodes; n++)
      nodal[n] += at_points[q] * a[q * nodes + n] * b[q * nodes + n];
}

void ss_tables_integrate(const ss_tables *tables, int32_t first, int32_t second,
                         const double *at_points, double *nodal, double *scratch) {
  if (!tables->nodes_1d) {
    integrate_dense(tables, first, second, at_points, nodal);
    return;
  }
  const int64_t from = tables->points_1d, to = tables->nodes_1d;
  double *matrix = scratch + 2 * largest_stage(tables);
  contraction shape = first_axis(tables->points, from, to);
  for (int32_t axis = 0; axis < tables->dimension; axis++) {
    const double *a = factor_of(tables, first, axis), *b = factor_of(tables, second, axis);
    for (int64_t n = 0; n < to; n++)
      for (int64_t q = 0; q < from; q++)
        matrix[n * from + q] = a[q * to + n] * (second < 0 ? 1 : b[q * to + n]);
    double *next = scratch + axis % 2 * largest_stage(tables);
    contract(shape, matrix, at_points, next);
    shape = next_axis(shape);
    at_points = next;
  }
  for (int64_t n = 0; n < tables->nodes; n++)
    nodal[n] += at_points[n];
}

void ss_operand_evaluate(const ss_kernel_operand *operand, int32_t points, const double *nodal,
                         double *in, double *scratch) {
  const ss_tables *basis = operand->basis;
  for (int64_t c = 0; c < operand->components; c++, nodal += operand->nodes) {
    for (int32_t q = 0; !basis && q < points; q++)
      in[(operand->value_at + c) * points + q] = nodal[operand->nodes == 1 ? 0 : q];
    if (basis && operand->value_at >= 0)
      ss_tables_evaluate(basis, false, nodal,
                         in + (operand->value_at + c * basis->value_size) * points, scratch);
    if (basis && operand->derivative_at >= 0)
      ss_tables_evaluate(basis, true, nodal,
                         in + (operand->derivative_at + c * basis->derivative_size) * points,
                         scratch);
  }
}

void ss_operand_integrate(const ss_kernel_operand *operand, int32_t points, const double *out,
                          double *nodal, double *scratch) {
  const ss_tables *basis = operand->basis;
  const size_t bytes = sizeof *nodal * operand->components * operand->nodes;
  if (!basis) {
    memcpy(nodal, out + (int64_t)operand->value_at * points, bytes);
    return;
  }
  memset(nodal, 0, bytes);
  for (int64_t c = 0; c < operand->components; c++, nodal += operand->nodes) {
    for (int32_t k = 0; operand->value_at >= 0 && k < basis->value_size; k++)
      ss_tables_integrate(basis, k, -1,
                          out + (operand->value_at + c * basis->value_size + k) * points, nodal,
                          scratch);
    for (int32_t k = 0; operand->derivative_at >= 0 && k < basis->derivative_size; k++)
      ss_tables_integrate(basis, basis->value_size + k, -1,
                          out + (operand->derivative_at + c * basis->derivative_size + k) * points,
                          nodal, scratch);
  }
}
